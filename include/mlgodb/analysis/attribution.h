/* `explain`: which features made a model give its advice.
 *
 * The margin is the lead of the model's choice over the best other legal advice; for a model
 * without an argmax it is the output. A feature's effect is how far the margin falls when that
 * feature alone is replaced by its median, so a positive effect speaks for the choice. */
#ifndef MLGODB_ANALYSIS_ATTRIBUTION_H
#define MLGODB_ANALYSIS_ATTRIBUTION_H

#include "mlgodb/policy/model_policy.h"

struct feature_effect {
    const struct tensor_spec *feature; /* belongs to the decision's schema */
    double effect;                     /* exactly 0 for a feature that the model ignores */
    bool flips;                        /* with the median, the model chooses otherwise */
    bool is_input;                     /* the model has an input of this name */
};

/* Zero-initialise it, fill it any number of times, then release it. */
struct attribution {
    struct model_scores scores;
    double margin;
    struct feature_effect *effects; /* the largest first, whatever its sign */
    size_t count;
    struct buffer medians; /* laid out as an observation */
    int64_t sampled;       /* how many decisions the medians come from */
};

/* How many observations of that header are enough for medians. */
int64_t attribution_most_samples(const struct schema *schema);
/* Of one or more observations, end to end. It replaces the content of `medians`. */
void attribution_find_medians(const struct schema *schema, const struct buffer *samples,
                              struct buffer *medians);

/* The medians are those of the timeline's decisions with the same header, element by element; a
 * very long timeline is sampled evenly. It fails, saying so, if the policy is not a model. */
bool attribution_compute(struct attribution *attribution, struct policy *policy,
                         struct timeline *timeline, const struct decision *decision,
                         struct error *error);
/* The same with medians that are known, and with the effects in the order of the features. */
bool attribution_measure(struct attribution *attribution, struct policy *policy,
                         const struct decision *decision, const void *medians, struct error *error);
/* Appends whole lines, safe for a terminal: the scores, then a row for each feature. */
void attribution_format(const struct attribution *attribution, const struct decision *decision,
                        struct buffer *out);
void attribution_release(struct attribution *attribution);

#endif
