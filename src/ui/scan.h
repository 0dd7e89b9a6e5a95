/* What is worked out from every decision: the contexts, the spread of each feature and the rows
 * that pass the filter. It is done in slices of a few milliseconds, so that keys never wait. */
#ifndef MLGODB_UI_SCAN_H
#define MLGODB_UI_SCAN_H

#include "mlgodb/analysis/stats.h"
#include "mlgodb/session/session.h"

#define SLICE_SECONDS 0.003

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
    bool is_caller;
};

enum {
    SPREAD_BINS = 120
};

/* One feature's statistics. They take a sort to find, so frames use a copy that may lag. */
struct spread {
    struct feature_summary summary; /* its spec is NULL until it has been found */
    int64_t bins[SPREAD_BINS];
    int64_t rows; /* that had been scanned then */
};

/* Zero-initialise these two; they own what they point to. */
struct survey {
    struct scan scan;
    struct stats *stats; /* of the answered decisions that pass the filter */
    char *filter;        /* NULL while there is none */
    int64_t counted;
    struct spread *spreads; /* numbered as the stats number their features */
    size_t spread_count;
    size_t turn; /* the spread to refresh next */
    unsigned slices;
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

/* NULL for a feature that has not come yet. */
const struct spread *survey_spread(const struct survey *survey, enum advisor_kind kind,
                                   const char *feature);
/* The number of the stretch that holds the decision, or of the last one before it. */
int64_t survey_find(const struct survey *survey, int64_t index);
/* How many matches come before the index. */
int64_t sieve_find(const struct sieve *sieve, int64_t index);
/* From 0 to 99, or -1 if so little is left that it is not worth telling. */
int scan_percent(const struct scan *scan);

#endif
