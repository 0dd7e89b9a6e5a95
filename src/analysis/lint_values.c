/* Values that lie outside a range: the one that LLVM's code can give, or the vocabulary's. */
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "lint_checks.h"
#include "mlgodb/advisor/glossary.h"

/* The share of values outside the vocabulary, beyond the training data's own, that is drift. */
#define DRIFT_MARGIN 0.1

struct watched {
    const struct tensor_spec *spec;
    double least;
    double most;
    struct affected outside;
    struct number example; /* the first value outside */

    const char *range;
    struct affected nans;
    struct affected infinities;

    size_t boundaries;
    int64_t values_outside;
};

struct state {
    struct watched *items;
    size_t count;
};

static struct state *state_new(const struct schema *schema)
{
    struct state *state = memory_allocate(1, sizeof *state);
    state->items = memory_allocate(schema->header.feature_count + 1, sizeof *state->items);
    return state;
}

static void state_free(struct state *state)
{
    free(state->items);
    free(state);
}

/* NaN is not within. LLVM's two types have loops of their own, without branches, since this is
 * where large logs spend their time. */
static inline bool all_within(const struct watched *watched, const uint8_t *bytes)
{
    const struct tensor_spec *spec = watched->spec;
    bool within = true;
    if (spec->type == ELEMENT_INT64) {
        for (size_t i = 0; i < spec->count; i++) {
            int64_t value;
            memcpy(&value, bytes + i * sizeof value, sizeof value);
            within &= ((double)value >= watched->least) & ((double)value <= watched->most);
        }
    } else if (spec->type == ELEMENT_FLOAT) {
        for (size_t i = 0; i < spec->count; i++) {
            float value;
            memcpy(&value, bytes + i * sizeof value, sizeof value);
            within &= (value >= watched->least) & (value <= watched->most);
        }
    } else {
        for (size_t i = 0; i < spec->count; i++) {
            double value = number_to_real(tensor_get(spec, bytes, i));
            within &= (value >= watched->least) & (value <= watched->most);
        }
    }
    return within;
}

static void classify(struct watched *watched, const uint8_t *bytes, const struct decision *decision)
{
    bool has_nan = false;
    bool has_infinity = false;
    int64_t outside = 0;
    for (size_t i = 0; i < watched->spec->count; i++) {
        struct number number = tensor_get(watched->spec, bytes, i);
        double value = number_to_real(number);
        has_nan |= isnan(value) != 0;
        has_infinity |= isinf(value) != 0;
        if (!isfinite(value) || (value >= watched->least && value <= watched->most))
            continue;
        if (outside++ == 0 && affected_add(&watched->outside, decision))
            watched->example = number;
    }
    watched->values_outside += outside;
    if (has_nan)
        affected_add(&watched->nans, decision);
    if (has_infinity)
        affected_add(&watched->infinities, decision);
}

static void add(void *data, const struct decision *decision)
{
    struct state *state = data;
    for (size_t i = 0; i < state->count; i++) {
        struct watched *watched = &state->items[i];
        const uint8_t *bytes = watched->spec == decision->schema->header.score
                                   ? decision->score
                                   : decision->features + watched->spec->offset;
        if (bytes && !all_within(watched, bytes))
            classify(watched, bytes, decision);
    }
}

/* nan, inf and impossible */

static void watch_range(struct state *state, const struct tensor_spec *spec,
                        const struct glossary_entry *entry)
{
    enum feature_range range = entry ? entry->range : RANGE_ANY;
    const struct range_bounds *bounds = glossary_bounds(range);
    if (range != RANGE_ANY || element_type_is_real(spec->type))
        state->items[state->count++] = (struct watched){.spec = spec,
                                                        .least = fmax(bounds->least, -DBL_MAX),
                                                        .most = fmin(bounds->most, DBL_MAX),
                                                        .range = bounds->text};
}

static void *start_values(struct subject *subject)
{
    const struct header *header = &subject->schema->header;
    struct state *state = state_new(subject->schema);
    for (size_t i = 0; i < header->feature_count; i++)
        watch_range(state, &header->features[i],
                    glossary_find(subject->schema->advisor->kind, header->features[i].name));
    if (header->score)
        watch_range(state, header->score, NULL);
    return state;
}

static void finish_values(void *data, struct subject *subject)
{
    struct state *state = data;
    struct buffer example = {0};
    for (size_t i = 0; i < state->count; i++) {
        const struct watched *watched = &state->items[i];
        const char *name = watched->spec->name;
        buffer_clear(&example);
        number_format(watched->example, &example);
        subject_report(subject, "impossible", SEVERITY_ERROR, name, watched->outside,
                       "holds %s, where LLVM's code gives %s", example.data, watched->range);
        subject_report(subject, "nan", SEVERITY_WARNING, name, watched->nans, "holds NaN");
        subject_report(subject, "inf", SEVERITY_WARNING, name, watched->infinities,
                       "holds an infinity");
    }
    buffer_release(&example);
    state_free(state);
}

const struct check_family check_values = {
    .start = start_values, .add = add, .finish = finish_values};

/* drift */

static void *start_drift(struct subject *subject)
{
    const struct schema *schema = subject->schema;
    struct state *state = state_new(schema);
    for (size_t i = 0; i < schema->feature_count; i++) {
        const struct tensor_spec *spec = &schema->header.features[i];
        const struct buckets *buckets = vocabulary_find(subject->options->vocabulary, spec->name);
        if (!buckets)
            continue;
        float least = buckets->boundaries[0];
        float most = buckets->boundaries[buckets->count - 1];
        /* A value of a wider type may be the very boundary, before that was rounded. */
        double slack = spec->type == ELEMENT_FLOAT ? 0 : FLT_EPSILON;
        state->items[state->count++] = (struct watched){
            .spec = spec,
            .least = least * (1 - copysign(slack, least)),
            .most = most * (1 + copysign(slack, most)),
            .boundaries = buckets->count,
        };
    }
    return state;
}

/* N quantiles cut the training data into N + 1 equal parts, of which two lie outside them. */
static void finish_drift(void *data, struct subject *subject)
{
    struct state *state = data;
    for (size_t i = 0; i < state->count; i++) {
        const struct watched *watched = &state->items[i];
        double values = (double)subject->all.count * (double)watched->spec->count;
        double share = (double)watched->values_outside / values;
        double usual = fmin(2 / ((double)watched->boundaries + 1), 0.5);
        if (share <= usual)
            continue;
        subject_report(subject, "drift",
                       share > usual + DRIFT_MARGIN ? SEVERITY_WARNING : SEVERITY_NOTE,
                       watched->spec->name, watched->outside,
                       "%.3g%% of its values lie outside the vocabulary's %g to %g, against at "
                       "most about %.2g%% in training",
                       100 * share, watched->least, watched->most, 100 * usual);
    }
    state_free(state);
}

const struct check_family check_drift = {.start = start_drift, .add = add, .finish = finish_drift};
