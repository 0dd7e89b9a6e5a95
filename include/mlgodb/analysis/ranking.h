/* `mlgodb explain`: the effects of attribution.h, summed over many decisions. It takes two passes,
 * the first for the medians of each header. */
#ifndef MLGODB_ANALYSIS_RANKING_H
#define MLGODB_ANALYSIS_RANKING_H

#include "mlgodb/analysis/attribution.h"

/* It owns its strings. */
struct ranked_feature {
    enum advisor_kind advisor;
    char *name;
    bool is_input;
    int64_t measured;   /* decisions in which its effect is finite */
    int64_t unmeasured; /* the others, and those in which its value is lost */
    double magnitude;   /* the mean size of the finite effects; NaN without any */
    int64_t flips;
    double largest; /* of the finite effects, by size */
    char *place;    /* of that one; NULL if all are 0 */
};

struct ranking;

/* Appends what to keep as a decision's place. */
typedef void place_writer(void *data, const struct decision *decision, struct buffer *out);

struct ranking *ranking_new(place_writer *write_place, void *data);
void ranking_free(struct ranking *ranking);
/* The first pass. Of very many decisions it keeps a sample, which is the same each time. */
void ranking_sample(struct ranking *ranking, const struct decision *decision);
/* The second. The policy is a model. */
bool ranking_add(struct ranking *ranking, struct policy *policy, const struct decision *decision,
                 struct error *error);
int64_t ranking_decisions(const struct ranking *ranking, enum advisor_kind kind);
/* Call it once, last. By advisor, the largest magnitude first; they belong to the ranking. An
 * eviction's mask is not among them, since it says what is legal and is no matter of judgement. */
const struct ranked_feature *ranking_finish(struct ranking *ranking, size_t *count);

#endif
