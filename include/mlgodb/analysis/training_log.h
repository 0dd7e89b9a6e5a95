/* The training log of `dump`, for a caller that knows more than the timeline does. */
#ifndef MLGODB_ANALYSIS_TRAINING_LOG_H
#define MLGODB_ANALYSIS_TRAINING_LOG_H

#include "mlgodb/analysis/selection.h"

/* What a model gave beside its advice. Everything is borrowed. */
struct further_outputs {
    const struct tensor_spec *specs;
    size_t count;
    const char *bytes; /* every output of each selected decision, end to end */
};

/* Appends the log, which is empty if no decision is selected. */
bool training_log_make(const struct selection *selection, const struct further_outputs *further,
                       struct buffer *out, struct error *error);

#endif
