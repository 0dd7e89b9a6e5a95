/* Chooses which overrides to undo next. It compiles nothing. */
#ifndef MLGODB_SEARCH_BLAME_PLAN_H
#define MLGODB_SEARCH_BLAME_PLAN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct suspect {
    int64_t index;
    size_t group;  /* numbered from 0 */
    double weight; /* a guess at its effect, above 0; only the order of the search depends on it */
};

/* A stretch of the suspects: whole groups, or a part of one. */
struct batch {
    size_t start;
    size_t end;
    size_t parent;
    bool measured;
    bool split;
    double saving; /* where its trial failed, its parent's */
};

/* Zero-initialise it. It owns all that it points to. */
struct blame_plan {
    struct suspect *suspects; /* the heaviest group first */
    size_t count;
    struct batch *batches; /* the first holds every suspect */
    size_t batch_count;
    size_t capacity;
    size_t handed_out;
    size_t last_split;
    bool reached_one; /* some suspect has been measured alone */
};

/* Takes over the array, which must not be empty. */
void blame_plan_set_up(struct blame_plan *plan, struct suspect *suspects, size_t count);
void blame_plan_release(struct blame_plan *plan);
/* The number of the next batch to undo. It is -1 while that depends on those that are out, and
 * when none is left. */
ptrdiff_t blame_plan_next(struct blame_plan *plan);
/* The saving is NaN if the trial failed. */
void blame_plan_enter(struct blame_plan *plan, size_t number, double saving);
/* Whether the batch is one whole group. */
bool blame_plan_is_group(const struct blame_plan *plan, const struct batch *batch);

#endif
