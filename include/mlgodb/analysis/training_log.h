/* The training log of `dump`, as a compiler in development mode writes it. */
#ifndef MLGODB_ANALYSIS_TRAINING_LOG_H
#define MLGODB_ANALYSIS_TRAINING_LOG_H

#include "mlgodb/analysis/selection.h"
#include "mlgodb/policy/policy.h"

/* Appends the log of decisions that have that schema. Where the policy that answered is a model,
 * its further outputs are logged too. It fails if an allocation score is missing. */
bool training_log_make(const struct selection *selection, const struct schema *schema,
                       struct policy *policy, struct buffer *out, struct error *error);

#endif
