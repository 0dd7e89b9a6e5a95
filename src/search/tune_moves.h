/* The changes that the search tries, and how several are judged by one compile.
 *
 * A move mostly changes the size of a few functions, which are known from the call graph: its
 * footprint. So a batch of moves with separate footprints can be built together, and each judged by
 * its own functions. That is an estimate, which only picks the moves that are worth a trial. */
#ifndef MLGODB_SEARCH_TUNE_MOVES_H
#define MLGODB_SEARCH_TUNE_MOVES_H

#include "tune_base.h"

/* It goes by name, so that it still applies once another base is the best. */
struct move {
    const char *name; /* a call's key, or with `whole_callee` a symbol; interned by the caller */
    bool whole_callee;
    bool inlined;
};

/* Zero-initialise it, and free its items. */
struct moves {
    struct move *items;
    size_t count;
    size_t capacity;
};

void moves_add_all(struct moves *moves, const struct moves *more);

/* The number of its call or function in this base, or -1. */
ptrdiff_t move_target(const struct move *move, const struct tune_base *base);

/* These add the moves that a base allows, with their names in `pool`. */
void moves_list_callees(struct moves *moves, const struct tune_base *base, struct names *pool);
void moves_list_flips(struct moves *moves, const struct tune_base *base, bool only_overrides,
                      struct names *pool);
/* Those that make copies of a large function rarely help, and are slow to build. */
void moves_put_bulky_last(struct moves *moves, const struct tune_base *base);
/* Transfers the first `most` moves that change this base to `batch`, dropping those on the way that
 * do not. With `separate`, it passes over each whose footprint meets an earlier one's. */
void moves_take(struct moves *moves, const struct tune_base *base, size_t most, bool separate,
                struct moves *batch);
/* Adds those of a separate batch that seem to have helped in this outcome. */
void moves_pick_promising(const struct moves *batch, const struct tune_base *base,
                          const struct outcome *outcome, struct moves *promising);

#endif
