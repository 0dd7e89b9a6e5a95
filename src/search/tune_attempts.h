/* What is known of each move, or of a few that go together. It outlasts the base on which it was
 * learnt, so a move is tried again only where its functions have changed, and the best first. */
#ifndef MLGODB_SEARCH_TUNE_ATTEMPTS_H
#define MLGODB_SEARCH_TUNE_ATTEMPTS_H

#include "tune_moves.h"

enum {
    MOST_MOVES_TOGETHER = 4
};

struct attempt {
    struct move moves[MOST_MOVES_TOGETHER];
    size_t count;
    double change; /* in bytes: as last measured, or else a guess */
    double bias;   /* what its functions failed to show when it was built alone */
    bool measured;
    unsigned tries;
    uint64_t signature; /* of its footprint when it was last tried, or 0 */
};

/* Zero-initialise it. */
struct attempts {
    struct names names;
    struct attempt *items; /* one for each name; they move as more are added */
    struct names pool;     /* of the moves' names */
};

/* Adds those that the base allows: each move alone, and the pairs that shift a function's edge. */
void attempts_add_all(struct attempts *attempts, const struct tune_base *base);
/* Fills in both together. False if they are too many, clash, or are known already. */
bool attempts_combine(const struct attempts *attempts, const struct tune_base *base,
                      const struct attempt *one, const struct attempt *other, struct attempt *both);
/* Returns its number. One that is known stays as it is, unless it has never been tried. */
size_t attempts_add(struct attempts *attempts, const struct attempt *attempt);
void attempts_release(struct attempts *attempts);

#endif
