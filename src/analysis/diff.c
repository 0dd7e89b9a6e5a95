#include "mlgodb/analysis/diff.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A feature that two headers share. */
struct link {
    const struct tensor_spec *specs[DIFF_SIDES];
    size_t feature;
};

/* The links between the headers that an advisor's last pair of decisions had. */
struct links {
    const struct schema *schemas[DIFF_SIDES];
    struct link *items;
    size_t count;
};

struct comparison {
    struct diff *diff;
    const struct diff_options *options;
    struct names keys; /* of the diff's features */
    size_t capacity;
    struct links links[ADVISOR_KINDS];
    struct decision decisions[DIFF_SIDES];
};

bool diff_numbers(struct number left, struct number right, double tolerance)
{
    if (left.kind != NUMBER_REAL && right.kind != NUMBER_REAL)
        return left.kind != right.kind || left.large != right.large;
    double one = number_to_real(left);
    double other = number_to_real(right);
    if (!isfinite(one) || !isfinite(other))
        return one != other && !(isnan(one) && isnan(other));
    return fabs(one - other) > tolerance * fmax(1, fmax(fabs(one), fabs(other)));
}

bool diff_tensors(const struct tensor_spec *left_spec, const void *left,
                  const struct tensor_spec *right_spec, const void *right, double tolerance)
{
    if (left_spec->count != right_spec->count)
        return true;
    if (left_spec->type == right_spec->type && memcmp(left, right, left_spec->size) == 0)
        return false;
    for (size_t i = 0; i < left_spec->count; i++)
        if (diff_numbers(tensor_get(left_spec, left, i), tensor_get(right_spec, right, i),
                         tolerance))
            return true;
    return false;
}

static void count_at(struct diff_count *count, int64_t index)
{
    if (count->count++ == 0)
        count->first = index;
}

/* Headers */

static bool same_layout(const struct tensor_spec *left, const struct tensor_spec *right)
{
    return left->type == right->type && left->rank == right->rank &&
           memcmp(left->shape, right->shape, left->rank * sizeof *left->shape) == 0;
}

static size_t find_or_add(struct comparison *comparison, enum advisor_kind kind, const char *name)
{
    struct diff *diff = comparison->diff;
    char *key = string_format("%d %s", kind, name);
    size_t number = names_add(&comparison->keys, key, strlen(key));
    free(key);
    if (number == diff->feature_count) {
        diff->features =
            memory_grow(diff->features, &comparison->capacity, number + 1, sizeof *diff->features);
        diff->features[diff->feature_count++] = (struct diff_feature){.advisor = kind};
    }
    return number;
}

static bool has_advisor(const struct timeline *timeline, const struct advisor *advisor)
{
    for (size_t i = 0; i < timeline_schema_count(timeline); i++)
        if (timeline_schema(timeline, i)->advisor == advisor)
            return true;
    return false;
}

/* An advisor that the other side lacks shows as unpaired decisions, not as features. */
static void list_features(struct comparison *comparison, struct timeline *timelines[DIFF_SIDES],
                          enum diff_side side)
{
    for (size_t i = 0; i < timeline_schema_count(timelines[side]); i++) {
        const struct schema *schema = timeline_schema(timelines[side], i);
        if (!has_advisor(timelines[!side], schema->advisor))
            continue;
        for (size_t j = 0; j < schema->feature_count; j++) {
            const struct tensor_spec *spec = &schema->header.features[j];
            size_t number = find_or_add(comparison, schema->advisor->kind, spec->name);
            struct diff_feature *feature = &comparison->diff->features[number];
            if (feature->specs[side])
                continue;
            feature->specs[side] = spec;
            feature->reshaped = feature->specs[!side] && !same_layout(feature->specs[!side], spec);
        }
    }
}

static void add_link(struct comparison *comparison, struct links *links,
                     const struct tensor_spec *left, const struct tensor_spec *right)
{
    if (!left || !right)
        return;
    size_t number = find_or_add(comparison, links->schemas[DIFF_LEFT]->advisor->kind, left->name);
    struct diff_feature *feature = &comparison->diff->features[number];
    bool reshaped = !same_layout(left, right);
    if (!feature->specs[DIFF_LEFT] || (reshaped && !feature->reshaped)) {
        feature->specs[DIFF_LEFT] = left;
        feature->specs[DIFF_RIGHT] = right;
        feature->reshaped = reshaped;
    }
    if (left->count == right->count)
        links->items[links->count++] = (struct link){.specs = {left, right}, .feature = number};
}

static const struct links *links_for(struct comparison *comparison, const struct schema *left,
                                     const struct schema *right)
{
    struct links *links = &comparison->links[left->advisor->kind];
    if (links->schemas[DIFF_LEFT] == left && links->schemas[DIFF_RIGHT] == right)
        return links;
    free(links->items);
    *links = (struct links){.schemas = {left, right}};
    links->items = memory_allocate(left->feature_count + 1, sizeof *links->items);
    for (size_t i = 0; i < left->feature_count; i++) {
        const struct tensor_spec *spec = &left->header.features[i];
        add_link(comparison, links, spec, header_find(&right->header, spec->name));
    }
    add_link(comparison, links, left->header.score, right->header.score);
    return links;
}

/* Decisions */

/* NULL where the value is not known. */
static const uint8_t *bytes_of(const struct decision *decision, const struct tensor_spec *spec)
{
    if (spec == decision->schema->header.score)
        return decision->score;
    return spec == decision->overwritten ? NULL : decision->features + spec->offset;
}

static bool compare_link(struct comparison *comparison, const struct link *link)
{
    struct diff_feature *feature = &comparison->diff->features[link->feature];
    const uint8_t *left = bytes_of(&comparison->decisions[DIFF_LEFT], link->specs[DIFF_LEFT]);
    const uint8_t *right = bytes_of(&comparison->decisions[DIFF_RIGHT], link->specs[DIFF_RIGHT]);
    if (!left || !right) {
        feature->unknown++;
        return false;
    }
    feature->compared++;
    if (!diff_tensors(link->specs[DIFF_LEFT], left, link->specs[DIFF_RIGHT], right,
                      comparison->options->tolerance))
        return false;
    count_at(&feature->different, comparison->decisions[DIFF_LEFT].index);
    return true;
}

static bool advice_differs(const struct decision *left, const struct decision *right,
                           double tolerance)
{
    return left->advice && right->advice &&
           diff_tensors(left->schema->advice, left->advice, right->schema->advice, right->advice,
                        tolerance);
}

static void compare_pair(struct comparison *comparison)
{
    struct diff *diff = comparison->diff;
    const struct decision *left = &comparison->decisions[DIFF_LEFT];
    const struct decision *right = &comparison->decisions[DIFF_RIGHT];
    const struct links *links = links_for(comparison, left->schema, right->schema);
    bool first = diff->first[DIFF_LEFT] < 0 && diff->first[DIFF_RIGHT] < 0;
    bool differs = advice_differs(left, right, comparison->options->tolerance);
    struct diff_pair pair = {.decisions = comparison->decisions, .advice_differs = differs};
    if (differs) {
        count_at(&diff->advice, left->index);
        diff->first_advice_differs |= first;
    }
    for (size_t i = 0; i < links->count; i++) {
        if (!compare_link(comparison, &links->items[i]))
            continue;
        differs = true;
        pair.different_features++;
        if (first)
            strings_add(&diff->first_features, links->items[i].specs[DIFF_LEFT]->name);
    }
    if (comparison->options->on_pair)
        comparison->options->on_pair(comparison->options->data, &pair);
    diff->pairs++;
    diff->different_pairs += differs;
    if (differs && first) {
        diff->first[DIFF_LEFT] = left->index;
        diff->first[DIFF_RIGHT] = right->index;
    }
}

static void count_unpaired(struct diff *diff, enum diff_side side, int64_t index)
{
    count_at(&diff->unpaired[side], index);
    if (diff->first[DIFF_LEFT] < 0 && diff->first[DIFF_RIGHT] < 0)
        diff->first[side] = index;
}

/* It walks both sides in step, so that the first divergence is the earliest on either. */
static bool compare_all(struct comparison *comparison, struct timeline *left,
                        struct timeline *right, const struct alignment *alignment,
                        struct error *error)
{
    for (int64_t i = 0; i < timeline_count(left) || i < timeline_count(right); i++) {
        int64_t partner = alignment_partner(alignment, DIFF_LEFT, i);
        if (partner < 0 && i < timeline_count(left))
            count_unpaired(comparison->diff, DIFF_LEFT, i);
        if (alignment_partner(alignment, DIFF_RIGHT, i) < 0 && i < timeline_count(right))
            count_unpaired(comparison->diff, DIFF_RIGHT, i);
        if (partner < 0)
            continue;
        if (!timeline_get(left, i, &comparison->decisions[DIFF_LEFT], error) ||
            !timeline_get(right, partner, &comparison->decisions[DIFF_RIGHT], error))
            return false;
        compare_pair(comparison);
    }
    return true;
}

const char *diff_feature_change(const struct diff_feature *feature)
{
    if (!feature->specs[DIFF_LEFT] || !feature->specs[DIFF_RIGHT])
        return feature->specs[DIFF_LEFT] ? "removed" : "added";
    return feature->reshaped ? "reshaped" : NULL;
}

const char *diff_feature_name(const struct diff_feature *feature)
{
    return feature->specs[feature->specs[DIFF_LEFT] ? DIFF_LEFT : DIFF_RIGHT]->name;
}

static void conclude(struct diff *diff)
{
    diff->same = diff->first[DIFF_LEFT] < 0 && diff->first[DIFF_RIGHT] < 0;
    if (!diff->same)
        return;
    for (size_t i = 0; i < diff->feature_count; i++)
        if (diff_feature_change(&diff->features[i]))
            strings_add(&diff->first_features, diff_feature_name(&diff->features[i]));
    diff->same = diff->first_features.count == 0;
}

bool diff_compare(struct diff *diff, struct timeline *left, struct timeline *right,
                  const struct diff_options *options, struct error *error)
{
    *diff = (struct diff){.first = {-1, -1}};
    struct alignment *alignment = alignment_new(left, right, error);
    if (!alignment)
        return false;
    diff->pairs_by_site = alignment_by_site(alignment);
    struct comparison comparison = {.diff = diff, .options = options};
    struct timeline *timelines[DIFF_SIDES] = {left, right};
    list_features(&comparison, timelines, DIFF_LEFT);
    list_features(&comparison, timelines, DIFF_RIGHT);
    bool fine = compare_all(&comparison, left, right, alignment, error);
    conclude(diff);

    for (size_t kind = 0; kind < ADVISOR_KINDS; kind++)
        free(comparison.links[kind].items);
    for (size_t side = 0; side < DIFF_SIDES; side++)
        decision_release(&comparison.decisions[side]);
    names_release(&comparison.keys);
    alignment_free(alignment);
    return fine;
}

void diff_release(struct diff *diff)
{
    free(diff->features);
    strings_release(&diff->first_features);
    *diff = (struct diff){0};
}
