/* Where each value lost its register, worked out from the allocator's decisions in their order.
 * Zero-initialise it; it owns what it points to. */
#ifndef MLGODB_SESSION_LOSSES_H
#define MLGODB_SESSION_LOSSES_H

#include "mlgodb/session/spills.h"

struct losses {
    struct names function_names;
    struct allocated_function *functions;
    struct names piece_keys;
    struct piece *pieces;
    struct names value_keys;
    struct loss *values;
};

void losses_release(struct losses *losses);
void losses_add(struct losses *losses, const struct decision *decision);
/* Call it after the last decision, and before losses_find. */
void losses_conclude(struct losses *losses);
/* For a value that was spilled; `original` is as in struct spill. */
struct loss losses_find(const struct losses *losses, const char *function, int64_t original);

#endif
