/* Priority: how soon a live range is allocated. LLVM truncates the float to 32 unsigned bits, and
 * a value outside them wraps. */
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "advisors.h"
#include "mlgodb/base/text.h"

/* The last float below 2^32. UINT32_MAX itself rounds up to 2^32, which would wrap to 0. */
#define HIGHEST 4294967040.0F

static float in_range(double value)
{
    if (isnan(value) || value < 0)
        return 0;
    return value > HIGHEST ? HIGHEST : (float)value;
}

static float advice_real(const void *advice)
{
    float value;
    memcpy(&value, advice, sizeof value);
    return value;
}

static void assign_in_range(struct buffer *advice, double value)
{
    float priority = in_range(value);
    buffer_assign(advice, &priority, sizeof priority);
}

static bool recognise(struct schema *schema)
{
    if (!spec_is_scalar(schema->advice, "priority", ELEMENT_FLOAT))
        return false;
    schema->stand_in_source = header_find(&schema->header, "li_size");
    return true;
}

static bool default_advice(const struct schema *schema, const void *features, struct buffer *advice)
{
    if (!schema->stand_in_source)
        return false;
    assign_in_range(advice, number_to_real(feature_get(schema->stand_in_source, features, 0)));
    return true;
}

static bool saturate(const struct schema *schema, void *advice)
{
    (void)schema;
    float given = advice_real(advice);
    float priority = in_range(given);
    memcpy(advice, &priority, sizeof priority);
    return priority != given;
}

static bool parse(const struct schema *schema, const char *text, struct buffer *advice,
                  struct error *error)
{
    (void)schema;
    double value;
    if (!text_parse_real(text, &value) || !(value >= 0 && value <= UINT32_MAX))
        return FAIL(error, "a priority is a number from 0 to 4294967295, not '%s'", text);
    assign_in_range(advice, value);
    return true;
}

/* A whole number in full; any other in the fewest digits that read back as the same float. */
static void label(const struct schema *schema, const void *advice, struct buffer *out)
{
    float value = advice_real(advice);
    if (!isfinite(value)) {
        tensor_format(schema->advice, advice, out);
        return;
    }
    if (value == truncf(value) && fabsf(value) <= HIGHEST) {
        buffer_printf(out, "%.0f", value);
        return;
    }
    char text[32];
    for (int digits = 1; digits <= FLT_DECIMAL_DIG; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, value);
        if ((float)strtod(text, NULL) == value)
            break;
    }
    buffer_append_text(out, text);
}

/* Allocating the range last, in its usual turn, and first. */
static size_t alternatives(const struct schema *schema, const void *features, const void *usual,
                           struct buffer *advices)
{
    (void)schema, (void)features;
    float middle = usual ? advice_real(usual) : 0;
    float highest = HIGHEST;
    assign_in_range(advices, 0);
    if (middle > 0 && middle < highest)
        buffer_append(advices, &middle, sizeof middle);
    buffer_append(advices, &highest, sizeof highest);
    return advices->length / sizeof(float);
}

static const struct glossary_entry glossary[] = {
    {"li_size", RANGE_COUNT,
     "The summed length of the live range's segments, in slot indexes: about 16 for each "
     "instruction."},
    {"stage", RANGE_COUNT,
     "How far the range has come, on the way from assignment through splitting to spilling. The "
     "numbers vary between versions."},
    {"weight", RANGE_COUNT,
     "The range's spill weight: its definitions and uses, weighted by how often they run, over "
     "li_size plus 400. A hint or a loop counter raises it, and a value that can be computed "
     "again halves it. It is infinite for a range that cannot be spilled."},
};

const struct advisor advisor_priority = {
    .kind = ADVISOR_PRIORITY,
    .name = "priority",
    .stage = STAGE_ALLOCATOR,
    .never_asked = "the greedy register allocator had no live range to allocate",
    .random_bits = FLT_MANT_DIG,
    .mode_flag = "-regalloc-enable-priority-advisor",
    .log_flag = "-regalloc-priority-training-log",
    .model_flag = "-regalloc-priority-model",
    .channel_flag = "-regalloc-priority-interactive-channel-base",
    .has_stand_in = true,
    .glossary = glossary,
    .glossary_size = COUNT_OF(glossary),
    .recognise = recognise,
    .default_advice = default_advice,
    .check = advice_accept_any,
    .saturate = saturate,
    .parse = parse,
    .label = label,
    .alternatives = alternatives,
};
