/* What is worked out from every decision: the contexts, the spread of each feature and the rows
 * that pass the filter. It is done in slices of a few milliseconds, so that keys never wait. */
#ifndef MLGODB_UI_SCAN_H
#define MLGODB_UI_SCAN_H

#include "mlgodb/analysis/stats.h"
#include "mlgodb/session/session.h"

#define SLICE_SECONDS 0.004

/* A pass over the rows of one branch. */
struct scan {
    const struct timeline *timeline;
    int branch;
    int64_t next;
    int64_t end;
    int64_t doubtful; /* the first row that lacked its site or a correction, or -1 */
    struct decision decision;
};

/* Consecutive decisions of one function: the caller, or the allocator's context. */
struct stretch {
    const char *name; /* belongs to the timeline; empty if it is unknown */
    int64_t module;
    int64_t first;
    int64_t count;
    int64_t overrides;
    bool inlining;
};

/* Zero-initialise these two; they own what they point to. */
struct survey {
    struct scan scan;
    struct stats *stats; /* of the answered decisions */
    struct stretch *stretches;
    size_t count;
    size_t capacity;
};

struct sieve {
    struct scan scan;
    char *filter; /* NULL while there is none */
    char *failure;
    int64_t *matches; /* ascending */
    size_t count;
    size_t capacity;
    int64_t firm; /* rows from here on may yet change */
    uint64_t revision;
};

/* Both do one slice, and say whether more is left. */
bool survey_update(struct survey *survey, struct session *session);
bool sieve_update(struct sieve *sieve, struct session *session);
void survey_release(struct survey *survey);
void sieve_release(struct sieve *sieve);

/* The number of the stretch that holds the decision, or of the last one before it. */
int64_t survey_find(const struct survey *survey, int64_t index);
/* How many matches come before the index. */
int64_t sieve_find(const struct sieve *sieve, int64_t index);
/* From 0 to 99, or -1 if so little is left that it is not worth telling. */
int scan_percent(const struct scan *scan);

#endif
