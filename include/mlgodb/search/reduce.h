/* Delta debugging: shrinks a set that shows a fault until no single member can be dropped. */
#ifndef MLGODB_SEARCH_REDUCE_H
#define MLGODB_SEARCH_REDUCE_H

#include <stdint.h>

#include "mlgodb/base/error.h"

struct candidate {
    int64_t *members; /* ascending */
    size_t count;
    bool faulty;
    double severity; /* of two faulty halves, the search follows the more severe */
};

struct reducer {
    /* Fills in the verdicts, perhaps in parallel. It never sees a set twice, nor an empty one. */
    bool (*judge)(void *data, struct candidate *candidates, size_t count, struct error *error);
    void *data;
    size_t width; /* how many to offer at a time; the result does not depend on it */
};

/* The set, whose members the caller frees, must be faulty, and the empty one not. If a judge fails,
 * it is left as the smallest faulty set so far. */
bool reduce(struct candidate *set, const struct reducer *reducer, struct error *error);

#endif
