/* Lint's families of checks. Each sees the decisions that share one header. */
#ifndef MLGODB_SRC_ANALYSIS_LINT_CHECKS_H
#define MLGODB_SRC_ANALYSIS_LINT_CHECKS_H

#include "mlgodb/analysis/lint.h"

/* Some of the decisions. */
struct affected {
    int64_t count;
    int64_t first;
};

struct subject {
    struct schema *schema;
    const struct lint_options *options;
    struct affected all;
    /* The default and the block count are known to be wrong, so no more is said of them. */
    bool default_is_misplaced;
    struct findings *findings;
};

struct check_family {
    bool per_file; /* it starts afresh in each, since one file says nothing of another */
    /* Returns its state, or NULL if it has nothing to check. The subject outlives the state. */
    void *(*start)(struct subject *subject);
    void (*add)(void *state, const struct decision *decision); /* may be NULL */
    /* Reports, and frees the state. */
    void (*finish)(void *state, struct subject *subject);
};

extern const struct check_family check_default, check_values, check_drift, check_sameness,
    check_advice, check_numbering, check_model, check_recount;

/* Says whether that decision is the first. */
bool affected_add(struct affected *affected, const struct decision *decision);
/* Adds a finding, unless no decision is affected. `feature` may be NULL. */
void subject_report(struct subject *subject, const char *check, enum severity severity,
                    const char *feature, struct affected affected, const char *format, ...)
    PRINTF_LIKE(6, 7);

#endif
