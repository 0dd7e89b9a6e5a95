/* Any other header. Its advice is a tensor of which only the type and shape are known. */
#include "advisors.h"

static bool recognise(struct schema *schema)
{
    (void)schema;
    return true;
}

static bool default_advice(const struct schema *schema, const void *features, struct buffer *advice)
{
    (void)schema, (void)features, (void)advice;
    return false;
}

static bool parse(const struct schema *schema, const char *text, struct buffer *advice,
                  struct error *error)
{
    if (!schema->advice)
        return FAIL(error, "this header has no advice");
    return tensor_parse(schema->advice, text, advice, error);
}

static void label(const struct schema *schema, const void *advice, struct buffer *out)
{
    if (schema->advice)
        tensor_format(schema->advice, advice, out);
}

/* Nothing says what is legal, and a guess could miscompile. */
static size_t alternatives(const struct schema *schema, const void *features, const void *usual,
                           struct buffer *advices)
{
    (void)usual;
    (void)schema, (void)features;
    buffer_clear(advices);
    return 0;
}

const struct advisor advisor_unknown = {
    .kind = ADVISOR_UNKNOWN,
    .name = "unknown",
    .stage = STAGE_UNKNOWN,
    .random_bits = 1, /* 0 and 1 are the likeliest values to be legal */
    .recognise = recognise,
    .default_advice = default_advice,
    .check = advice_accept_any,
    .saturate = advice_leave_unchanged,
    .parse = parse,
    .label = label,
    .alternatives = alternatives,
};
