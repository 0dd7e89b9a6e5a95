#include "mlgodb/analysis/stats.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "mlgodb/base/names.h"
#include "sketch.h"
#include "tally.h"

struct feature {
    struct schema *schema; /* held, since it owns the spec */
    const struct tensor_spec *spec;
    bool is_answer;
    struct tally tally;
    struct feature_summary summary;
    int64_t summarised_at; /* the number of decisions then */
};

/* For the header that an advisor used last, the feature that each of its tensors feeds. */
struct route {
    struct schema *schema;
    size_t *features;
    ptrdiff_t advice; /* each is -1 until one has come */
    ptrdiff_t score;
};

struct stats {
    bool with_padding;
    struct names keys; /* advisor, type and name */
    struct feature *features;
    size_t capacity;
    struct route routes[ADVISOR_KINDS];
    int64_t decisions[ADVISOR_KINDS];
    uint32_t *legal; /* positions, in the decision being added */
    size_t legal_capacity;
};

struct stats *stats_new(void)
{
    return memory_allocate(1, sizeof(struct stats));
}

struct stats *stats_new_with_padding(void)
{
    struct stats *stats = stats_new();
    stats->with_padding = true;
    return stats;
}

static void release_route(struct route *route)
{
    schema_drop(route->schema);
    free(route->features);
}

void stats_free(struct stats *stats)
{
    if (!stats)
        return;
    for (size_t i = 0; i < stats->keys.count; i++) {
        schema_drop(stats->features[i].schema);
        tally_release(&stats->features[i].tally);
    }
    for (size_t kind = 0; kind < ADVISOR_KINDS; kind++)
        release_route(&stats->routes[kind]);
    names_release(&stats->keys);
    free(stats->features);
    free(stats->legal);
    free(stats);
}

static size_t find_or_add(struct stats *stats, const struct schema *schema,
                          const struct tensor_spec *spec)
{
    size_t known = stats->keys.count;
    char *key = string_format("%d %d %s", schema->advisor->kind, spec->type, spec->name);
    size_t number = names_add(&stats->keys, key, strlen(key));
    free(key);
    if (number < known)
        return number;
    stats->features =
        memory_grow(stats->features, &stats->capacity, known + 1, sizeof *stats->features);
    struct feature *feature = &stats->features[number];
    *feature = (struct feature){.schema = schema_hold(schema), .spec = spec};
    tally_start(&feature->tally, spec->type,
                known > schema->feature_count ? known : schema->feature_count);
    return number;
}

static void make_route(struct stats *stats, struct route *route, const struct schema *schema)
{
    release_route(route);
    *route = (struct route){.schema = schema_hold(schema), .advice = -1, .score = -1};
    route->features = memory_allocate(schema->feature_count + 1, sizeof *route->features);
    for (size_t i = 0; i < schema->feature_count; i++)
        route->features[i] = find_or_add(stats, schema, &schema->header.features[i]);
}

static size_t find_legal(struct stats *stats, const struct decision *decision)
{
    const struct schema *schema = decision->schema;
    stats->legal = memory_grow(stats->legal, &stats->legal_capacity, schema->mask->count,
                               sizeof *stats->legal);
    return schema_legal_positions(schema, decision->features, stats->legal);
}

/* One int64, as each of the inliner's features is, takes less time to count than to pass on. */
static inline void add_tensor(struct tally *tally, const struct tensor_spec *spec,
                              const uint8_t *bytes)
{
    if (spec->count != 1 || spec->type != ELEMENT_INT64) {
        tally_add(tally, bytes, NULL, spec->count);
        return;
    }
    uint64_t key;
    memcpy(&key, bytes, sizeof key);
    tally_add_key(tally, key);
}

static void add_whole(struct stats *stats, ptrdiff_t *number, const struct schema *schema,
                      const struct tensor_spec *spec, const uint8_t *bytes)
{
    if (*number < 0) {
        *number = (ptrdiff_t)find_or_add(stats, schema, spec);
        stats->features[*number].is_answer = true;
    }
    add_tensor(&stats->features[*number].tally, spec, bytes);
}

void stats_add(struct stats *stats, const struct decision *decision)
{
    const struct schema *schema = decision->schema;
    enum advisor_kind kind = schema->advisor->kind;
    struct route *route = &stats->routes[kind];
    if (route->schema != schema)
        make_route(stats, route, schema);
    stats->decisions[kind]++;

    const struct tensor_spec *mask =
        schema->advisor->has_candidates && !stats->with_padding ? schema->mask : NULL;
    size_t legal_count = mask ? find_legal(stats, decision) : 0;
    for (size_t i = 0; i < schema->feature_count; i++) {
        const struct tensor_spec *spec = &schema->header.features[i];
        struct tally *tally = &stats->features[route->features[i]].tally;
        const uint8_t *bytes = decision->features + spec->offset;
        if (spec == decision->overwritten)
            continue;
        if (mask && spec != mask && spec->count == mask->count)
            tally_add(tally, bytes, stats->legal, legal_count);
        else
            add_tensor(tally, spec, bytes);
    }
    if (decision->advice && schema_advice_is_separate(schema))
        add_whole(stats, &route->advice, schema, schema->advice, decision->advice);
    if (decision->score)
        add_whole(stats, &route->score, schema, schema->header.score, decision->score);
}

int64_t stats_decisions(const struct stats *stats, enum advisor_kind kind)
{
    return stats->decisions[kind];
}

size_t stats_feature_count(const struct stats *stats)
{
    return stats->keys.count;
}

ptrdiff_t stats_find(const struct stats *stats, enum advisor_kind kind, const char *name)
{
    for (size_t i = 0; i < stats->keys.count; i++) {
        const struct feature *feature = &stats->features[i];
        if (feature->schema->advisor->kind == kind && strcmp(feature->spec->name, name) == 0)
            return (ptrdiff_t)i;
    }
    return -1;
}

const struct feature_summary *stats_summary(struct stats *stats, size_t feature)
{
    struct feature *chosen = &stats->features[feature];
    enum advisor_kind kind = chosen->schema->advisor->kind;
    if (chosen->summarised_at != stats->decisions[kind]) {
        tally_summarise(&chosen->tally, &chosen->summary);
        chosen->summary.advisor = kind;
        chosen->summary.spec = chosen->spec;
        chosen->summary.is_answer = chosen->is_answer;
        chosen->summarised_at = stats->decisions[kind];
    }
    return &chosen->summary;
}

void stats_histogram(struct stats *stats, size_t feature, int64_t *bins, size_t bin_count)
{
    tally_histogram(&stats->features[feature].tally, stats_summary(stats, feature), bins,
                    bin_count);
}

struct frequency *stats_frequencies(struct stats *stats, size_t feature, size_t *count)
{
    return tally_frequencies(&stats->features[feature].tally, count);
}

double stats_distance(struct stats *left, size_t left_feature, struct stats *right,
                      size_t right_feature)
{
    const struct feature_summary *summaries[] = {stats_summary(left, left_feature),
                                                 stats_summary(right, right_feature)};
    if (summaries[0]->finite == 0 || summaries[1]->finite == 0)
        return NAN;
    size_t counts[2];
    struct frequency *lists[] = {stats_frequencies(left, left_feature, &counts[0]),
                                 stats_frequencies(right, right_feature, &counts[1])};
    /* Or a common value would be far from its own estimate. */
    const struct sketch *sketch = left->features[left_feature].tally.sketch;
    sketch = sketch ? sketch : right->features[right_feature].tally.sketch;
    for (size_t side = 0; sketch && side < 2; side++)
        for (size_t i = 0; i < counts[side]; i++)
            lists[side][i].value = sketch_round(sketch, lists[side][i].value);

    double widest = 0;
    size_t at[2] = {0};
    int64_t passed[2] = {0};
    while (at[0] < counts[0] && at[1] < counts[1]) {
        double value = fmin(lists[0][at[0]].value, lists[1][at[1]].value);
        for (size_t side = 0; side < 2; side++)
            for (; at[side] < counts[side] && lists[side][at[side]].value <= value; at[side]++)
                passed[side] += lists[side][at[side]].count;
        widest = fmax(widest, fabs((double)passed[0] / (double)summaries[0]->finite -
                                   (double)passed[1] / (double)summaries[1]->finite));
    }
    free(lists[0]);
    free(lists[1]);
    return widest;
}

size_t stats_bin(const struct feature_summary *summary, double value, size_t bin_count)
{
    /* Halved, so that the width of the widest range of doubles is finite. */
    double least = number_to_real(summary->least) / 2;
    double most = number_to_real(summary->most) / 2;
    if (!(value / 2 > least))
        return 0;
    double bin = value / 2 < most ? (value / 2 - least) / (most - least) * (double)bin_count
                                  : (double)bin_count;
    return bin < (double)bin_count ? (size_t)bin : bin_count - 1;
}

int quantile_percent(enum quantile quantile)
{
    static const int percents[QUANTILES] = {5, 25, 50, 75, 95, 99};
    return percents[quantile];
}
