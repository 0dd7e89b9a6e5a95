/* Finds the overrides in a trace that are to blame for a fault.
 *
 * An override is advice that differs from the reference policy's. A set of them is built in scratch
 * with each matched by its site or the allocator's question, and with the reference answering
 * everything else. */
#ifndef MLGODB_SEARCH_BISECT_H
#define MLGODB_SEARCH_BISECT_H

#include "mlgodb/compiler/run/checkpoint.h"
#include "mlgodb/policy/policy.h"

enum fault {
    FAULT_COST,    /* a size or score worse than the reference's */
    FAULT_TEST,    /* the test fails */
    FAULT_COMPILE, /* the compiler fails, crashes or times out */
};

enum blamed {
    BLAME_NOTHING, /* the trace does not show the fault */
    BLAME_OVERRIDES,
    BLAME_SIZE_CAP,
    BLAME_ELSEWHERE, /* it shows without any override, and not because of the cap */
};

/* Zero-initialise it. Costs are NaN where they are unknown. */
struct bisection {
    enum fault fault;
    enum blamed blame;
    size_t overrides; /* in the trace */
    size_t suspects;  /* in the smallest faulty set so far */
    size_t trials;
    size_t skipped;        /* of the trials: those that could not be judged */
    bool against_baseline; /* the reference is the plain build, not the reference policy's */
    double reference_cost;
    double trace_cost;
    int64_t *culprits;   /* their indexes in the trace, ascending */
    int64_t *renumbered; /* the index of each in `timeline`, or -1 */
    size_t culprit_count;
    /* A compile with the culprits alone; NULL if nothing is to blame. */
    struct timeline *timeline;
};

/* All of it is borrowed. */
struct bisect_options {
    struct loop *loop;
    struct plan *plan;
    struct timeline *trace;
    struct policy_source reference;
    struct checkpoints *checkpoints; /* NULL to re-execute */
    const char *test; /* a shell command that takes the output's path; NULL to compare costs */
    size_t jobs;      /* 0 for one on each processor */
    double timeout;   /* of one compile or test */
    int64_t max_decisions;
    /* For `bisect`, after each turn of the loop. Returning false stops the search, which then
     * fails. */
    bool (*proceed)(void *data, const struct bisection *so_far);
    void *data;
};

/* Drives the loop until it is done. The caller releases the result, even on failure. */
bool bisect(const struct bisect_options *options, struct bisection *result, struct error *error);
void bisection_release(struct bisection *bisection);

#endif
