/* What a `model:` policy can say beyond its advice. Each `policy` must be such a one. */
#ifndef MLGODB_POLICY_MODEL_POLICY_H
#define MLGODB_POLICY_MODEL_POLICY_H

#include "mlgodb/expr/expression.h"
#include "mlgodb/policy/policy.h"

/* Zero-initialise it, fill it any number of times, then release it. */
struct model_scores {
    double *values; /* one for each advice: no and yes, or each eviction position */
    size_t count;
    size_t capacity;
    /* The position that the argmax took. -1 for a model without one, such as a priority model,
     * whose values are then its output. */
    ptrdiff_t chosen;
    bool lowest_wins; /* the model ends in an argmin */
    bool sampled;     /* the advice is drawn, and these show only its likeliest value */
};

/* The file that model:PATH reads, which the caller frees. Unless that is a tarball, any
 * output_spec.json lies beside it. */
NEVER_NULL char *model_file_of(const char *path);
/* Accepts NULL. */
bool policy_is_model(const struct policy *policy);

/* Runs the model on a decision, leaving no mark, and gives what goes into its final argmax. */
bool model_policy_scores(struct policy *policy, const struct decision *decision,
                         struct model_scores *scores, struct error *error);
void model_scores_release(struct model_scores *scores);
/* The legal position that ranks next after that one, or for -1 the best; -1 if there is none. */
ptrdiff_t model_scores_next(const struct model_scores *scores, const struct decision *decision,
                            ptrdiff_t after);
/* The lead of that position over the best other legal one, which is infinite if there is none. */
double model_scores_lead(const struct model_scores *scores, const struct decision *decision,
                         ptrdiff_t position);
/* Sets the value to the lead of the model's choice. It leaves it as it is for a model that does not
 * choose, and where the model would read a feature whose value is lost. */
bool model_policy_margin(struct policy *policy, const struct decision *decision,
                         struct value *value, struct error *error);
/* One line, such as "*yes 0.75  no -1.25", best first and without illegal advice. It shows at most
 * `most` scores. */
void model_scores_format(const struct model_scores *scores, const struct decision *decision,
                         size_t most, struct buffer *out);

/* The outputs that output_spec.json lists after the advice, as the features of a header, each under
 * its logging_name. There may be none. It belongs to the policy. */
const struct header *model_policy_further(struct policy *policy, struct error *error);
/* Appends their bytes for a decision of the timeline, laid out as that header says. It leaves no
 * mark, and gives the same at any time. */
bool model_policy_further_values(struct policy *policy, const struct timeline *timeline,
                                 const struct decision *decision, struct buffer *out,
                                 struct error *error);

/* Whether the model has an input for that feature. */
bool model_policy_reads(const struct policy *policy, const char *feature);
/* Adds the names of the features that the model needs and the schema lacks. */
void model_policy_missing(const struct policy *policy, const struct schema *schema,
                          struct strings *names);

#endif
