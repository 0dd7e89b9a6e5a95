/* The cost in a remark is cut short: LLVM stops counting once it is past the threshold. */
#ifndef MLGODB_BUILD_WHOLE_COST_H
#define MLGODB_BUILD_WHOLE_COST_H

#include "mlgodb/trace/timeline.h"

/* timeline_set_site for a site from a remark. It puts the whole cost in the place of that one, and
 * says so where a cost or a threshold is only a bound. */
bool whole_cost_set_site(struct timeline *timeline, int64_t index, const struct site *site,
                         struct error *error);

#endif
