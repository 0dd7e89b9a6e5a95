/* How a decision of a repeated compile differs from the recorded one. */
#ifndef MLGODB_BUILD_DIVERGENCE_H
#define MLGODB_BUILD_DIVERGENCE_H

#include "mlgodb/trace/decision.h"

/* Returns whether they differ. Features are matched by name, and one that either side has lost is
 * passed over. It adds the names of those that differ, and a line for each difference. */
bool divergence_find(const struct decision *recorded, const struct decision *now,
                     struct strings *features, struct buffer *lines);
/* The same, without the details. */
bool divergence_exists(const struct decision *recorded, const struct decision *now);

#endif
