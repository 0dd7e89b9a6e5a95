/* Statistics of each feature, gathered one decision at a time in bounded memory.
 *
 * Every element of a tensor is one value. Eviction's masked positions are padding, so only `mask`
 * itself counts them. A feature that is marked as overwritten counts nothing. The advice and the
 * score are listed after the features, under their own names. */
#ifndef MLGODB_ANALYSIS_STATS_H
#define MLGODB_ANALYSIS_STATS_H

#include "mlgodb/trace/decision.h"

enum quantile {
    QUANTILE_5,
    QUANTILE_25,
    QUANTILE_50,
    QUANTILE_75,
    QUANTILE_95,
    QUANTILE_99,
    QUANTILES,
};

struct feature_summary {
    enum advisor_kind advisor;
    const struct tensor_spec *spec;
    bool is_answer; /* the advice or the score */
    int64_t count;  /* of values, finite or not */
    int64_t zeros;
    int64_t nans;
    int64_t infinities;
    /* The rest describes the finite values, and is zero if there are none. */
    int64_t finite;
    struct number least;
    struct number most;
    double mean;
    struct number quantiles[QUANTILES]; /* by nearest rank */
    int64_t distinct;
    /* There were too many distinct values to keep, so `quantiles`, `distinct` and the histogram
     * are estimates. */
    bool estimated;
};

/* A finite value, and how often it came. */
struct frequency {
    double value;
    int64_t count;
};

struct stats;

struct stats *stats_new(void);
/* Here the masked positions count too, as they do for a trainer. */
struct stats *stats_new_with_padding(void);
void stats_free(struct stats *stats);
void stats_add(struct stats *stats, const struct decision *decision);
int64_t stats_decisions(const struct stats *stats, enum advisor_kind kind);

/* Features are numbered in order of arrival; stats_find gives -1 for one that has not come. */
size_t stats_feature_count(const struct stats *stats);
ptrdiff_t stats_find(const struct stats *stats, enum advisor_kind kind, const char *name);
/* It belongs to the stats and lasts until the next stats_add; asking again before then is free. */
const struct feature_summary *stats_summary(struct stats *stats, size_t feature);
/* Counts the finite values in bins of equal width from the least to the most. */
void stats_histogram(struct stats *stats, size_t feature, int64_t *bins, size_t bin_count);
/* The finite values in ascending order, or their estimates. The caller frees the list. */
struct frequency *stats_frequencies(struct stats *stats, size_t feature, size_t *count);
/* From 0 to 1, the widest gap between the cumulative distributions of two features' finite values:
 * the Kolmogorov-Smirnov statistic. NaN if either has none. */
double stats_distance(struct stats *left, size_t left_feature, struct stats *right,
                      size_t right_feature);
/* The bin of a finite value; one outside the range gets the nearest. */
size_t stats_bin(const struct feature_summary *summary, double value, size_t bin_count);
/* 5 for QUANTILE_5. */
int quantile_percent(enum quantile quantile);

#endif
