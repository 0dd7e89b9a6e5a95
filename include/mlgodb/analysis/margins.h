/* `margin` in a breakpoint, a filter or --where. */
#ifndef MLGODB_ANALYSIS_MARGINS_H
#define MLGODB_ANALYSIS_MARGINS_H

#include "mlgodb/policy/model_policy.h"

/* Has the expression, which may be NULL, take its margins from the model that `policies` has for
 * each advisor, or else from the one with which the timeline was recorded. `policies` may be NULL.
 * It borrows both, and reads `*timeline` anew each time, but that must keep its recording. */
void margins_supply(struct expression *expression, const struct policies *policies,
                    struct timeline *const *timeline);

#endif
