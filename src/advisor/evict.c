/* Eviction: which position of the allocation order to clear. The last position stands for the
 * live range being allocated, so choosing it evicts nothing. */
#include <inttypes.h>
#include <math.h>
#include <strings.h>

#include "advisors.h"

static bool recognise(struct schema *schema)
{
    if (!spec_is_scalar(schema->advice, "index_to_evict", ELEMENT_INT64) || !schema->mask)
        return false;
    const struct tensor_spec *weights = header_find(&schema->header, "use_def_density");
    if (weights && weights->count == schema->mask->count)
        schema->stand_in_source = weights;
    return true;
}

static size_t width(const struct schema *schema)
{
    return schema->mask->count;
}

static double weight_at(const struct schema *schema, const void *features, size_t position)
{
    if (!schema->stand_in_source)
        return 0;
    double weight = number_to_real(feature_get(schema->stand_in_source, features, position));
    return isnan(weight) ? INFINITY : weight;
}

/* The first of the lightest legal positions. */
static bool default_advice(const struct schema *schema, const void *features, struct buffer *advice)
{
    int64_t best = -1;
    double lightest = INFINITY;
    for (size_t position = 0; position < width(schema); position++) {
        if (!position_is_legal(schema, features, position))
            continue;
        double weight = weight_at(schema, features, position);
        if (best < 0 || weight < lightest) {
            best = (int64_t)position;
            lightest = weight;
        }
    }
    if (best >= 0)
        advice_assign_integer(advice, best);
    return best >= 0;
}

/* Such as "the legal positions are 0-3, 7, 32 (none)". */
static void describe_legal(const struct schema *schema, const void *features, struct buffer *out)
{
    size_t none = width(schema) - 1;
    const char *separator = "the legal positions are ";
    for (size_t first = 0; first <= none; first++) {
        if (!position_is_legal(schema, features, first))
            continue;
        size_t last = first;
        while (last + 1 < none && position_is_legal(schema, features, last + 1))
            last++;
        buffer_printf(out, "%s%zu%s", separator, first, first == none ? " (none)" : "");
        if (last > first)
            buffer_printf(out, "-%zu", last);
        separator = ", ";
        first = last;
    }
    if (out->length == 0)
        buffer_append_text(out, "no position is legal");
}

static bool check(const struct schema *schema, const void *features, const void *advice,
                  struct error *error)
{
    int64_t position = advice_integer(advice);
    bool in_range = position >= 0 && (uint64_t)position < width(schema);
    if (in_range && position_is_legal(schema, features, (size_t)position))
        return true;

    struct buffer legal = {0};
    describe_legal(schema, features, &legal);
    if (in_range)
        error_set(error, "position %" PRId64 " is masked; %s", position, legal.data);
    else
        error_set(error, "position %" PRId64 " is out of range (0 to %zu); %s", position,
                  width(schema) - 1, legal.data);
    buffer_release(&legal);
    return false;
}

static bool parse(const struct schema *schema, const char *text, struct buffer *advice,
                  struct error *error)
{
    if (strcasecmp(text, "none") == 0)
        advice_assign_integer(advice, (int64_t)width(schema) - 1);
    else if (!tensor_parse(schema->advice, text, advice, NULL))
        return FAIL(error, "eviction advice is a position from 0 to %zu, or none, not '%s'",
                    width(schema) - 1, text);
    return true;
}

static void label(const struct schema *schema, const void *advice, struct buffer *out)
{
    if (advice_integer(advice) == (int64_t)width(schema) - 1)
        buffer_append_text(out, "none");
    else
        tensor_format(schema->advice, advice, out);
}

static size_t alternatives(const struct schema *schema, const void *features, const void *usual,
                           struct buffer *advices)
{
    (void)usual;
    buffer_clear(advices);
    for (size_t position = 0; position < width(schema); position++)
        if (position_is_legal(schema, features, position))
            advice_append_integer(advices, (int64_t)position);
    return advices->length / sizeof(int64_t);
}

/* LLVM lists the ranges in the way unit by unit, and does not drop the repeats. */
#define SUMMED " Counted once for each register unit, and scaled."

static const struct glossary_entry glossary[] = {
    {"mask", RANGE_FLAG, "1 where the position is a legal choice."},
    {"is_free", RANGE_FLAG,
     "1 if no live range is in the way in this register. LLVM asks about a free one when it looks "
     "for a cheaper register than the one it found."},
    {"nr_urgent", RANGE_FRACTION,
     "Ranges that may be evicted only because the one being allocated cannot be spilled." SUMMED},
    {"nr_broken_hints", RANGE_FRACTION,
     "Evicted ranges that now have the register that they prefer." SUMMED},
    {"is_hint", RANGE_FLAG, "1 if the range being allocated prefers this register."},
    {"is_local", RANGE_COUNT,
     "Not a flag, but a count of the evicted ranges that lie within one block and have no other "
     "register to go to, once for each register unit. It is 0 unless the range being allocated "
     "lies within one block too."},
    {"nr_rematerializable", RANGE_FRACTION,
     "Evicted ranges whose value can be computed again instead of reloaded." SUMMED},
    {"nr_defs_and_uses", RANGE_FRACTION, "Operands that define or use the evicted ranges." SUMMED},
    {"weighed_reads_by_max", RANGE_FRACTION,
     "Instructions that only read the evicted ranges, weighted by how often they run." SUMMED},
    {"weighed_writes_by_max", RANGE_FRACTION,
     "Instructions that only write the evicted ranges, weighted by how often they run." SUMMED},
    {"weighed_read_writes_by_max", RANGE_FRACTION,
     "Instructions that both read and write the evicted ranges, weighted by how often they "
     "run." SUMMED},
    {"weighed_indvars_by_max", RANGE_FRACTION,
     "Writes to the evicted ranges that outlive a block that can leave a loop, as a counter's do, "
     "weighted by how often they run." SUMMED},
    {"hint_weights_by_max", RANGE_FRACTION,
     "Copies that give the evicted ranges a preferred register, weighted by how often they "
     "run." SUMMED},
    {"start_bb_freq_by_max", RANGE_FRACTION,
     "How often the block runs in which the earliest evicted range starts. Scaled."},
    {"end_bb_freq_by_max", RANGE_FRACTION,
     "How often the block runs in which the latest evicted range ends; if it is live out of that "
     "block, the next one in the layout. Scaled."},
    {"hottest_bb_freq_by_max", RANGE_FRACTION,
     "How often the busiest block runs that uses or defines an evicted range. Scaled."},
    {"liverange_size", RANGE_FRACTION,
     "The distance from the start of the earliest evicted range to the end of the latest. Scaled."},
    {"use_def_density", RANGE_FRACTION,
     "Not a density, but the largest spill weight among the evicted ranges. Scaled, so the "
     "infinite weight of a range that cannot be spilled becomes NaN, and all others 0."},
    {"max_stage", RANGE_COUNT,
     "The furthest stage that an evicted range has reached, on the way from assignment through "
     "splitting to spilling. The numbers vary between versions."},
    {"min_stage", RANGE_COUNT,
     "The earliest stage that an evicted range is in, numbered like max_stage."},
    {"progress", RANGE_COUNT,
     "Ranges still waiting, over the number at the start of the function. It falls towards 0, but "
     "splitting can raise it above 1."},
};

static const char *const leading_features[] = {"use_def_density",
                                               "liverange_size",
                                               "nr_defs_and_uses",
                                               "weighed_reads_by_max",
                                               "weighed_writes_by_max",
                                               "is_hint",
                                               "nr_broken_hints",
                                               "is_local",
                                               NULL};

const struct advisor advisor_evict = {
    .kind = ADVISOR_EVICT,
    .name = "evict",
    .stage = STAGE_ALLOCATOR,
    .never_asked = "the register allocator never had to evict: no function ran short of registers",
    .has_candidates = true,
    .mode_flag = "-regalloc-enable-advisor",
    .log_flag = "-regalloc-training-log",
    .model_flag = "-regalloc-model",
    .channel_flag = "-regalloc-evict-interactive-channel-base",
    .has_stand_in = true,
    .glossary = glossary,
    .glossary_size = COUNT_OF(glossary),
    .leading_features = leading_features,
    .recount_definition =
        "LLVM counts a range once for each register unit in which it is in the way",
    .recognise = recognise,
    .default_advice = default_advice,
    .check = check,
    .saturate = advice_leave_unchanged,
    .parse = parse,
    .label = label,
    .alternatives = alternatives,
};
