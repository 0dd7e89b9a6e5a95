#include "mlgodb/analysis/attribution.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "mlgodb/base/table.h"

enum {
    MOST_SAMPLES = 20000,
    MOST_SAMPLE_BYTES = 32 << 20,
    SCORES_SHOWN = 5,
};

static bool same_header(const struct schema *left, const struct schema *right)
{
    return left == right || strcmp(left->header.text, right->header.text) == 0;
}

int64_t attribution_most_samples(const struct schema *schema)
{
    int64_t most = MOST_SAMPLE_BYTES / ((int64_t)schema->header.observation_size + 1) + 1;
    return most < MOST_SAMPLES ? most : MOST_SAMPLES;
}

/* Puts observations end to end. The decision itself stands in if the timeline has none like it. */
static bool sample(struct timeline *timeline, const struct decision *decision,
                   struct buffer *samples, int64_t *count, struct error *error)
{
    size_t size = decision->schema->header.observation_size;
    int64_t most = attribution_most_samples(decision->schema);
    int64_t total = timeline_count(timeline);
    int64_t wanted = total < most ? total : most;
    struct decision other = {0};
    bool read = true;
    *count = 0;
    for (int64_t i = 0; read && i < wanted; i++) {
        read = timeline_get(timeline, i * total / wanted, &other, error);
        if (read && same_header(other.schema, decision->schema)) {
            buffer_append(samples, other.features, size);
            ++*count;
        }
    }
    decision_release(&other);
    if (!*count) {
        buffer_append(samples, decision->features, size);
        *count = 1;
    }
    return read;
}

struct ranked {
    double value;
    const char *bytes;
};

static int compare_ranked(const void *left, const void *right)
{
    double mine = ((const struct ranked *)left)->value;
    double theirs = ((const struct ranked *)right)->value;
    return (mine > theirs) - (mine < theirs);
}

/* The lower median, so that it is a value that occurred. NaN counts only if there is no other. */
static void find_median(const struct tensor_spec *spec, size_t element,
                        const struct buffer *samples, size_t size, struct ranked *ranked,
                        char *medians)
{
    size_t width = element_type_size(spec->type);
    size_t count = 0;
    for (size_t at = spec->offset; at < samples->length; at += size) {
        double value = number_to_real(tensor_get(spec, samples->data + at, element));
        if (!isnan(value))
            ranked[count++] =
                (struct ranked){.value = value, .bytes = samples->data + at + element * width};
    }
    if (!count)
        return;
    qsort(ranked, count, sizeof *ranked, compare_ranked);
    memcpy(medians + spec->offset + element * width, ranked[(count - 1) / 2].bytes, width);
}

void attribution_find_medians(const struct schema *schema, const struct buffer *samples,
                              struct buffer *medians)
{
    const struct header *header = &schema->header;
    size_t size = header->observation_size;
    struct ranked *ranked = memory_allocate(size ? samples->length / size : 1, sizeof *ranked);
    buffer_assign(medians, buffer_text(samples), size);
    for (size_t i = 0; i < schema->feature_count; i++)
        for (size_t element = 0; element < header->features[i].count; element++)
            find_median(&header->features[i], element, samples, size, ranked, medians->data);
    free(ranked);
}

/* The lead of `chosen` over the best other advice that is legal in the real decision. */
static double margin_of(const struct model_scores *scores, ptrdiff_t chosen,
                        const struct decision *decision)
{
    if (chosen < 0) {
        double sum = 0;
        for (size_t i = 0; i < scores->count; i++)
            sum += scores->values[i];
        return sum;
    }
    return model_scores_lead(scores, decision, chosen);
}

static double magnitude(const struct feature_effect *effect)
{
    return isnan(effect->effect) ? INFINITY : fabs(effect->effect);
}

static int compare_effects(const void *left, const void *right)
{
    const struct feature_effect *mine = left;
    const struct feature_effect *theirs = right;
    if (magnitude(mine) != magnitude(theirs))
        return magnitude(mine) > magnitude(theirs) ? -1 : 1;
    return mine->feature < theirs->feature ? -1 : 1;
}

bool attribution_measure(struct attribution *attribution, struct policy *policy,
                         const struct decision *decision, const void *medians, struct error *error)
{
    if (!model_policy_scores(policy, decision, &attribution->scores, error))
        return false;
    attribution->margin = margin_of(&attribution->scores, attribution->scores.chosen, decision);
    attribution->count = decision->schema->feature_count;
    attribution->effects =
        memory_resize(attribution->effects, attribution->count + 1, sizeof *attribution->effects);
    const struct header *header = &decision->schema->header;
    uint8_t *features = memory_copy(decision->features, header->observation_size);
    struct decision changed = *decision;
    changed.features = features;
    struct model_scores scores = {0};
    bool ran = true;
    for (size_t i = 0; i < attribution->count; i++) {
        const struct tensor_spec *spec = &header->features[i];
        struct feature_effect *effect = &attribution->effects[i];
        *effect = (struct feature_effect){.feature = spec,
                                          .is_input = model_policy_reads(policy, spec->name)};
        const char *median = (const char *)medians + spec->offset;
        if (!effect->is_input || memcmp(features + spec->offset, median, spec->size) == 0)
            continue;
        memcpy(features + spec->offset, median, spec->size);
        ran = model_policy_scores(policy, &changed, &scores, error);
        if (!ran)
            break;
        memcpy(features + spec->offset, decision->features + spec->offset, spec->size);
        double margin = margin_of(&scores, attribution->scores.chosen, decision);
        /* Subtraction would make NaN of an infinite margin that did not move. */
        bool same = margin == attribution->margin || (isnan(margin) && isnan(attribution->margin));
        effect->effect = same ? 0 : attribution->margin - margin;
        effect->flips = scores.chosen != attribution->scores.chosen;
    }
    model_scores_release(&scores);
    free(features);
    return ran;
}

bool attribution_compute(struct attribution *attribution, struct policy *policy,
                         struct timeline *timeline, const struct decision *decision,
                         struct error *error)
{
    attribution_release(attribution);
    if (!policy_is_model(policy))
        return FAIL(error, "only a model can be explained; choose one with 'policy model:PATH'");
    struct buffer samples = {0};
    bool sampled = sample(timeline, decision, &samples, &attribution->sampled, error);
    attribution_find_medians(decision->schema, &samples, &attribution->medians);
    buffer_release(&samples);
    if (!sampled ||
        !attribution_measure(attribution, policy, decision, attribution->medians.data, error)) {
        attribution_release(attribution);
        return false;
    }
    qsort(attribution->effects, attribution->count, sizeof *attribution->effects, compare_effects);
    return true;
}

/* Of a larger tensor, the element at the chosen position says most. */
static void add_cell(const struct tensor_spec *spec, const void *observation,
                     const struct model_scores *scores, struct table *table)
{
    bool by_position = scores->chosen >= 0 && spec->count == scores->count;
    if (spec->count != 1 && !by_position) {
        table_add(table, "...");
        return;
    }
    struct number number = tensor_get(spec, (const char *)observation + spec->offset,
                                      by_position ? (size_t)scores->chosen : 0);
    if (number.kind == NUMBER_INTEGER)
        table_add(table, "%" PRId64, number.integer);
    else
        table_add(table, "%.4g", number_to_real(number));
}

void attribution_format(const struct attribution *attribution, const struct decision *decision,
                        struct buffer *out)
{
    const struct model_scores *scores = &attribution->scores;
    buffer_append_text(out, scores->chosen < 0 ? "output: " : "scores: ");
    model_scores_format(scores, decision, SCORES_SHOWN, out);
    if (scores->chosen >= 0)
        buffer_printf(out, "; margin %.4g", attribution->margin);
    buffer_printf(out, "\nmedians of %" PRId64 " decision%s; a positive effect %s\n",
                  attribution->sampled, attribution->sampled == 1 ? "" : "s",
                  scores->chosen < 0 ? "raises the output" : "speaks for the choice");
    if (scores->chosen >= 0 && decision->schema->mask)
        buffer_append_text(out, "a feature is replaced whole, but shown at the chosen position\n");
    struct table table = {.layout = "lrrrl"};
    strings_split(&table.cells, "feature effect value median ''", NULL);
    for (size_t i = 0; i < attribution->count; i++) {
        const struct feature_effect *effect = &attribution->effects[i];
        table_add(&table, "%s", effect->feature->name);
        table_add(&table, effect->effect == 0 ? "%.0f" : "%+.4g", effect->effect);
        add_cell(effect->feature, decision->features, scores, &table);
        add_cell(effect->feature, attribution->medians.data, scores, &table);
        table_add(&table, "%s", effect->flips ? "flips" : effect->is_input ? "" : "unused");
    }
    table_take(&table, out);
}

void attribution_release(struct attribution *attribution)
{
    model_scores_release(&attribution->scores);
    free(attribution->effects);
    buffer_release(&attribution->medians);
    *attribution = (struct attribution){0};
}
