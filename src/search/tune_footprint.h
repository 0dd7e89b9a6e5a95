/* The functions whose size a move can change, which are known from the call graph. Moves whose
 * footprints are separate can be built together, and each judged by its own functions. */
#ifndef MLGODB_SEARCH_TUNE_FOOTPRINT_H
#define MLGODB_SEARCH_TUNE_FOOTPRINT_H

#include "tune_moves.h"

/* A set of one base's functions. */
struct footprint {
    size_t *members;
    size_t count;
    bool *holds;
};

struct footprint footprint_new(const struct tune_base *base);
void footprint_release(struct footprint *footprint);

/* Replaces it with that of the moves together. False if one of them does not change the base. */
bool footprint_find(struct footprint *footprint, const struct move *moves, size_t count,
                    const struct tune_base *base);
bool footprints_meet(const struct footprint *one, const struct footprint *other);
void footprint_add_all(struct footprint *footprint, const struct footprint *more);
/* Differs between two bases where one of its functions does. Never 0. */
uint64_t footprint_signature(const struct footprint *footprint, const struct tune_base *base);

#endif
