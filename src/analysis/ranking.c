#include "mlgodb/analysis/ranking.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "mlgodb/base/hash.h"
#include "mlgodb/base/names.h"

/* The decisions of one header. */
struct group {
    struct buffer samples;
    uint64_t seen;
    struct buffer medians;
    size_t *features; /* the ranking's number for each; NULL before the second pass */
};

struct ranking {
    place_writer *write_place;
    void *data;
    struct names headers;
    struct group *groups;
    struct names keys;
    struct ranked_feature *features; /* until the finish, a magnitude is a sum */
    int64_t decisions[ADVISOR_KINDS];
    struct attribution attribution;
};

struct ranking *ranking_new(place_writer *write_place, void *data)
{
    return memory_copy(&(struct ranking){.write_place = write_place, .data = data},
                       sizeof(struct ranking));
}

void ranking_free(struct ranking *ranking)
{
    for (size_t i = 0; i < ranking->headers.count; i++) {
        buffer_release(&ranking->groups[i].samples);
        buffer_release(&ranking->groups[i].medians);
        free(ranking->groups[i].features);
    }
    for (size_t i = 0; i < ranking->keys.count; i++) {
        free(ranking->features[i].name);
        free(ranking->features[i].place);
    }
    names_release(&ranking->headers);
    names_release(&ranking->keys);
    free(ranking->groups);
    free(ranking->features);
    attribution_release(&ranking->attribution);
    free(ranking);
}

static struct group *group_for(struct ranking *ranking, const struct schema *schema)
{
    const char *text = schema->header.text;
    return NAMES_ENTRY(&ranking->headers, ranking->groups, text, strlen(text));
}

/* Reservoir sampling: every decision so far is equally likely to be among the samples. */
void ranking_sample(struct ranking *ranking, const struct decision *decision)
{
    struct group *group = group_for(ranking, decision->schema);
    size_t size = decision->schema->header.observation_size;
    uint64_t most = (uint64_t)attribution_most_samples(decision->schema);
    group->seen++;
    uint64_t slot = hash_mix(group->seen) % group->seen;
    if (group->seen <= most)
        buffer_append(&group->samples, decision->features, size);
    else if (slot < most)
        memcpy(group->samples.data + slot * size, decision->features, size);
}

static void start_group(struct ranking *ranking, struct group *group,
                        const struct decision *decision)
{
    const struct schema *schema = decision->schema;
    if (group->seen == 0)
        ranking_sample(ranking, decision);
    attribution_find_medians(schema, &group->samples, &group->medians);
    buffer_release(&group->samples);
    group->features = memory_allocate(schema->feature_count + 1, sizeof *group->features);
    for (size_t i = 0; i < schema->feature_count; i++) {
        const struct tensor_spec *spec = &schema->header.features[i];
        if (spec == schema->mask)
            continue;
        char *key = string_format("%d %s", schema->advisor->kind, spec->name);
        struct ranked_feature *feature =
            NAMES_ENTRY(&ranking->keys, ranking->features, key, strlen(key));
        if (!feature->name)
            *feature = (struct ranked_feature){.advisor = schema->advisor->kind,
                                               .name = string_copy(spec->name)};
        group->features[i] = (size_t)(feature - ranking->features);
        free(key);
    }
}

static void add_effect(const struct ranking *ranking, struct ranked_feature *feature,
                       const struct feature_effect *effect, const struct decision *decision)
{
    bool is_lost = effect->feature == decision->overwritten;
    feature->is_input |= effect->is_input;
    feature->flips += effect->flips && !is_lost;
    /* A model's operators clamp an infinity to the largest float, which would swamp the mean. */
    if (is_lost || !(fabs(effect->effect) < FLT_MAX / 2) || isnan(ranking->attribution.margin)) {
        feature->unmeasured++;
        return;
    }
    feature->measured++;
    feature->magnitude += fabs(effect->effect);
    if (fabs(effect->effect) <= fabs(feature->largest))
        return;
    struct buffer place = {0};
    ranking->write_place(ranking->data, decision, &place);
    free(feature->place);
    feature->place = buffer_take(&place);
    feature->largest = effect->effect;
}

bool ranking_add(struct ranking *ranking, struct policy *policy, const struct decision *decision,
                 struct error *error)
{
    struct group *group = group_for(ranking, decision->schema);
    if (!group->features)
        start_group(ranking, group, decision);
    struct attribution *attribution = &ranking->attribution;
    if (!attribution_measure(attribution, policy, decision, group->medians.data, error))
        return false;
    ranking->decisions[decision->schema->advisor->kind]++;
    for (size_t i = 0; i < attribution->count; i++)
        if (attribution->effects[i].feature != decision->schema->mask)
            add_effect(ranking, &ranking->features[group->features[i]], &attribution->effects[i],
                       decision);
    return true;
}

int64_t ranking_decisions(const struct ranking *ranking, enum advisor_kind kind)
{
    return ranking->decisions[kind];
}

static int compare_features(const void *left, const void *right)
{
    const struct ranked_feature *one = left;
    const struct ranked_feature *other = right;
    double mine = one->measured > 0 ? one->magnitude : -1;
    double theirs = other->measured > 0 ? other->magnitude : -1;
    if (one->advisor != other->advisor)
        return one->advisor < other->advisor ? -1 : 1;
    if (mine != theirs)
        return mine > theirs ? -1 : 1;
    return strcmp(one->name, other->name);
}

const struct ranked_feature *ranking_finish(struct ranking *ranking, size_t *count)
{
    *count = ranking->keys.count;
    for (size_t i = 0; i < *count; i++) {
        struct ranked_feature *feature = &ranking->features[i];
        feature->magnitude =
            feature->measured > 0 ? feature->magnitude / (double)feature->measured : NAN;
    }
    if (*count > 0)
        qsort(ranking->features, *count, sizeof *ranking->features, compare_features);
    return ranking->features;
}
