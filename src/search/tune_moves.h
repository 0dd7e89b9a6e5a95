/* The changes that the search for inlining advice tries. */
#ifndef MLGODB_SEARCH_TUNE_MOVES_H
#define MLGODB_SEARCH_TUNE_MOVES_H

#include "tune_base.h"

/* It goes by name, so that it still applies once another base is the best. */
struct move {
    const char *name; /* a call's key, or with `whole_callee` a symbol; interned by the caller */
    bool whole_callee;
    bool inlined;
    bool loose; /* in a batch, the default may follow it up within its footprint */
};

/* Zero-initialise it, and free its items. */
struct moves {
    struct move *items;
    size_t count;
    size_t capacity;
};

void moves_add(struct moves *moves, struct move move);

/* The number of its call or function in this base, or -1. */
ptrdiff_t move_target(const struct move *move, const struct tune_base *base);
bool move_changes(const struct move *move, const struct tune_base *base);
/* Of a move that has a target. */
size_t move_callee(const struct move *move, const struct tune_base *base);

/* These add the moves that a base allows, with their names in `pool`. */
void moves_list_callees(struct moves *moves, const struct tune_base *base, struct names *pool);
void moves_list_flips(struct moves *moves, const struct tune_base *base, bool only_overrides,
                      struct names *pool);

#endif
