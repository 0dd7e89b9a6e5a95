/* Finds faults in LLVM's feature extraction, in one pass over the decisions. */
#ifndef MLGODB_ANALYSIS_LINT_H
#define MLGODB_ANALYSIS_LINT_H

#include "mlgodb/analysis/vocabulary.h"
#include "mlgodb/policy/policy.h"

enum severity {
    SEVERITY_ERROR,
    SEVERITY_WARNING,
    SEVERITY_NOTE,
    SEVERITIES,
};

struct finding {
    const char *check; /* a stable name */
    enum severity severity;
    enum advisor_kind advisor;
    char *feature; /* NULL where no one feature is to blame */
    int64_t count; /* of decisions affected */
    int64_t first; /* the index of the first, counting on from file to file */
    char *message;
};

/* Zero-initialise it. It owns its findings. */
struct findings {
    struct finding *items;
    size_t count;
    size_t capacity;
};

void findings_release(struct findings *findings);
const char *severity_name(enum severity severity);

/* Both are borrowed, and may be NULL. */
struct lint_options {
    const struct vocabulary *vocabulary;
    const struct policies *policies; /* the inputs of any model among them are checked */
};

struct lint;

struct lint *lint_new(const struct lint_options *options);
/* Takes every decision, in order. */
void lint_add(struct lint *lint, const struct decision *decision);
/* What follows is another file's, whose decisions are numbered from `first` in the findings. */
void lint_start_file(struct lint *lint, int64_t first);
/* Fills in the findings, the most severe first, and frees the lint. */
void lint_finish(struct lint *lint, struct findings *findings);

#endif
