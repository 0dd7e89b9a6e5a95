/* Comparing two timelines: which decisions correspond, and where they differ. */
#ifndef MLGODB_ANALYSIS_DIFF_H
#define MLGODB_ANALYSIS_DIFF_H

#include "mlgodb/trace/timeline.h"

enum diff_side {
    DIFF_LEFT,
    DIFF_RIGHT,
    DIFF_SIDES,
};

/* Pairs the decisions of two current branches, as they are now: by site where both have one, else
 * by advisor, module, context and number. It keeps no pointer to the timelines. */
struct alignment;

struct alignment *alignment_new(struct timeline *left, struct timeline *right, struct error *error);
void alignment_free(struct alignment *alignment);
/* The other side's index for the decision at `index` on `side`, or -1 if it has no partner. */
int64_t alignment_partner(const struct alignment *alignment, enum diff_side side, int64_t index);
/* How many pairs were made by site. */
int64_t alignment_by_site(const struct alignment *alignment);

/* Whether two values differ. NaN equals NaN. Integers are compared exactly. Reals are equal within
 * `tolerance`, which is absolute up to a magnitude of 1 and relative above. */
bool diff_numbers(struct number left, struct number right, double tolerance);
/* The same for whole tensors; `left` and `right` are their own first bytes. */
bool diff_tensors(const struct tensor_spec *left_spec, const void *left,
                  const struct tensor_spec *right_spec, const void *right, double tolerance);

/* How often something happened, and the index of the first decision where it did. */
struct diff_count {
    int64_t count;
    int64_t first;
};

struct diff_feature {
    enum advisor_kind advisor;
    /* The left's is NULL for a feature that was added, the right's for one that was removed. */
    const struct tensor_spec *specs[DIFF_SIDES];
    bool reshaped;               /* its type or shape changed */
    struct diff_count different; /* pairs, by the left's index */
    int64_t compared;            /* pairs */
    int64_t unknown;             /* pairs that were not compared, since a value was overwritten */
};

const char *diff_feature_name(const struct diff_feature *feature);
/* "added", "removed", "reshaped" or NULL. */
const char *diff_feature_change(const struct diff_feature *feature);

/* The specs in it belong to the timelines; diff_release frees the rest. */
struct diff {
    bool same;
    int64_t pairs;
    int64_t pairs_by_site;
    int64_t different_pairs;
    struct diff_count unpaired[DIFF_SIDES];
    struct diff_count advice;      /* pairs where both sides have advice, and it differs */
    struct diff_feature *features; /* and the score, where both sides have one */
    size_t feature_count;

    /* The first divergence. An index is -1 on a side that lacks that decision; both are if nothing
     * differs, or only the headers, whose changed features are then the ones named. */
    int64_t first[DIFF_SIDES];
    struct strings first_features;
    bool first_advice_differs;
};

struct diff_pair {
    const struct decision *decisions; /* one for each side */
    bool advice_differs;
    size_t different_features;
};

struct diff_options {
    double tolerance;
    void (*on_pair)(void *data, const struct diff_pair *pair); /* may be NULL */
    void *data;
};

/* The caller releases the diff, even on failure. */
bool diff_compare(struct diff *diff, struct timeline *left, struct timeline *right,
                  const struct diff_options *options, struct error *error);
void diff_release(struct diff *diff);

#endif
