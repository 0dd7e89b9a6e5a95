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
    size_t running; /* trials */
    bool ended;
    bool converged; /* no move improves on the best */
};

/* All that it points to must outlive the search. */
struct tune_options {
    struct loop *loop;
    struct plan *plan;
    struct timeline *timeline; /* only read; it may change once tune_start has returned */
    int64_t fixed;             /* how many of its decisions, all answered, stay as they are */
    /* A finished compile whose overrides the search starts from, or NULL. It is only read, by
     * tune_start. */
    struct timeline *start;
    bool exportable;                 /* only advice that LLVM's replay file can express */
    struct checkpoints *checkpoints; /* NULL to re-execute */
    double budget;  /* seconds; the default advice is built however long it takes */
    size_t jobs;    /* 0 for one on each processor */
    double timeout; /* of one trial; 0 for none */
    /* Either may be NULL, and neither may change the search. The first is told of each new best,
     * with the files that it made, and the second comes after each trial and at the deadline. */
    void (*improved)(void *data, struct timeline *best, const struct strings *outputs);
    loop_callback *judged;
    void *data;
};

/* Chooses the advisor that the objective calls for, and refuses one that cannot be searched. */
bool tune_settle_advisor(struct recording *recording, struct error *error);

struct tune *tune_start(const struct tune_options *options, struct error *error);
/* Lets the running trials end, and starts only those that secure a gain which is already known.
 * Once none runs, the checkpoints may be freed. The budget goes on being spent. */
void tune_pause(struct tune *tune);
/* Goes on with so many trials at a time, but no more than its options said. */
void tune_resume(struct tune *tune, size_t jobs, struct checkpoints *checkpoints);
/* Ends the search at once and keeps the best so far. */
void tune_stop(struct tune *tune);
/* Accepts NULL. */
void tune_free(struct tune *tune);

struct tune_progress tune_progress(const struct tune *tune);
/* The best advice so far: a whole compile from decision 0, with its sites and timeline_outcome. It
 * is NULL until the first has been built. It belongs to the search, and lasts until the loop's
 * next turn, or once the search has ended, until tune_free. */
struct timeline *tune_best(const struct tune *tune);
/* Why the search could not go on, or NULL. There may still be a best. */
const char *tune_failure(const struct tune *tune);

#endif
