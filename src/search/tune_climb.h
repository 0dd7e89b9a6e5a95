/* The search's strategy: which moves to try next, and what to make of a trial. It runs nothing.
 *
 * A climb starts from the default and goes in rounds, each of which tries every move once. It keeps
 * a result that is cheaper, or as cheap with fewer overrides, so a round that finds nothing proves
 * that each override helps. The first climb begins with batches, for speed. Where a climb ends
 * depends on the order of its moves, so others follow, in other orders, while that pays. */
#ifndef MLGODB_SEARCH_TUNE_CLIMB_H
#define MLGODB_SEARCH_TUNE_CLIMB_H

#include "tune_trial.h"

/* The caller zero-initialises it, and may read the first members. */
struct climber {
    struct tune_base *best;    /* of all climbs */
    struct tune_base *current; /* from which the next trial starts */
    int round;
    bool converged; /* no move improves on the best */
    bool batching;
    bool pruning;

    struct tune_base *start;
    bool can_batch;
    uint64_t climb;     /* from 0 */
    uint64_t paid;      /* the last climb that improved on the best */
    bool improved;      /* in this round */
    struct names pool;  /* of the moves' names */
    struct names tried; /* each move that failed alone, with its base */
    struct moves pending;
    struct moves promising; /* to be confirmed, together if that works */
    bool confirming;        /* one trial at a time, or each would outdate the other */
    size_t confirm_width;
};

/* Takes over the reference. Batches are judged by functions' sizes, so they need `by_size`. */
void climber_begin(struct climber *climber, struct tune_base *start, bool by_size);
void climber_release(struct climber *climber);

/* Gives an idle trial its base and moves. False if this round has none for now. */
bool climber_next(struct climber *climber, struct trial *trial);
bool climber_judge(struct climber *climber, const struct trial *trial, struct error *error);
/* Takes back the moves of a trial that was cancelled, to be tried next. */
void climber_take_back(struct climber *climber, const struct trial *trial);
/* Once a round has no more trials, starts the next round or climb. False if the search is over. */
bool climber_advance(struct climber *climber);
/* From now on, only tries to drop overrides; with `hurry`, in batches. */
void climber_prune(struct climber *climber, bool hurry);

#endif
