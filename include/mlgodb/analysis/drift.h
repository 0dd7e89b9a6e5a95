/* The diffs of many pairs of files, summed, and how each feature's distribution moved. */
#ifndef MLGODB_ANALYSIS_DRIFT_H
#define MLGODB_ANALYSIS_DRIFT_H

#include "mlgodb/analysis/diff.h"
#include "mlgodb/analysis/stats.h"
#include "mlgodb/base/names.h"

struct feature_drift {
    enum advisor_kind advisor;
    char *name;
    const char *change; /* "added", "removed" or "reshaped" in some pair of files; or NULL */
    int64_t compared;   /* pairs of decisions */
    int64_t different;
    int64_t unknown;
    /* drift_finish fills in the rest, from all decisions, paired or not. NaN is for unknown. */
    double means[DIFF_SIDES];
    double distance; /* as stats_distance gives it */
    bool estimated;
};

/* Zero-initialise it. It owns what it points to. */
struct drift {
    int64_t different_files;
    int64_t pairs;
    int64_t pairs_by_site;
    int64_t different_pairs;
    int64_t unpaired[DIFF_SIDES];
    struct names keys;
    struct feature_drift *features; /* one for each key */
    struct stats *stats[DIFF_SIDES];
};

bool drift_add(struct drift *drift, struct timeline *left, struct timeline *right,
               const struct diff_options *options, struct error *error);
/* Call it once, last. It puts the features in order: by advisor, the furthest moved first. */
void drift_finish(struct drift *drift);
void drift_release(struct drift *drift);

#endif
