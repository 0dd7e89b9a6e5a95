/* The search for advice that lowers the cost: for evictions where they are advised and the
 * objective is the allocation score, and otherwise for inlining. It works on the caller's loop,
 * with side runs only. */
#ifndef MLGODB_SEARCH_TUNE_H
#define MLGODB_SEARCH_TUNE_H

#include "mlgodb/compiler/run/checkpoint.h"

enum {
    TUNE_DEFAULT_BUDGET = 60
};

struct tune;

struct tune_progress {
    int round; /* from 1; 0 until the default advice has been built */
    int64_t trials;
    int64_t overrides; /* in the best advice, after the fixed decisions */
    double seconds;
    double start_cost; /* with the default after the fixed decisions; both are 0 in round 0 */
    double best_cost;
    bool ended;
    bool converged; /* no move improves on the best */
};

/* All that it points to must outlive the search. */
struct tune_options {
    struct loop *loop;
    struct plan *plan;
    struct timeline *timeline;       /* only read; it may change once tune_start has returned */
    int64_t fixed;                   /* how many of its decisions, all answered, stay as they are */
    struct checkpoints *checkpoints; /* NULL to re-execute */
    double budget;  /* seconds; the default advice is built however long it takes */
    size_t jobs;    /* 0 for one on each processor */
    double timeout; /* of one trial; 0 for none */
};

struct tune *tune_start(const struct tune_options *options, struct error *error);
/* Ends the search at once and keeps the best so far. */
void tune_stop(struct tune *tune);
/* Accepts NULL. */
void tune_free(struct tune *tune);

struct tune_progress tune_progress(const struct tune *tune);
/* The best advice so far: a whole compile from decision 0, with its sites and timeline_outcome. It
 * is NULL until the default has been built. It belongs to the search, and lasts until the loop's
 * next turn, or once the search has ended, until tune_free. */
struct timeline *tune_best(const struct tune *tune);
/* Why the search could not go on, or NULL. There may still be a best. */
const char *tune_failure(const struct tune *tune);

#endif
