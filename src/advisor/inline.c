/* The inliner: yes or no for one call site. */
#include <inttypes.h>
#include <strings.h>

#include "advisors.h"

static bool recognise(struct schema *schema)
{
    if (!spec_is_scalar(schema->advice, "inlining_decision", ELEMENT_INT64))
        return false;
    schema->default_feature = schema_find_integer(schema, "inlining_default");
    schema->block_count = schema_find_integer(schema, "callee_basic_block_count");
    return true;
}

static bool default_advice(const struct schema *schema, const void *features, struct buffer *advice)
{
    if (!schema->default_feature)
        return false;
    advice_assign_integer(advice, feature_get(schema->default_feature, features, 0).integer != 0);
    return true;
}

static bool check(const struct schema *schema, const void *features, const void *advice,
                  struct error *error)
{
    (void)schema, (void)features;
    int64_t value = advice_integer(advice);
    if (value != 0 && value != 1)
        return FAIL(error, "inlining advice is 0 (no) or 1 (yes), not %" PRId64, value);
    return true;
}

static bool parse(const struct schema *schema, const char *text, struct buffer *advice,
                  struct error *error)
{
    static const char *const words[][2] = {{"no", "yes"}, {"n", "y"}, {"false", "true"}};
    for (size_t pair = 0; pair < COUNT_OF(words); pair++) {
        for (int value = 0; value <= 1; value++) {
            if (strcasecmp(text, words[pair][value]) == 0) {
                advice_assign_integer(advice, value);
                return true;
            }
        }
    }
    if (!tensor_parse(schema->advice, text, advice, NULL))
        return FAIL(error, "inlining advice is yes, no, 1 or 0, not '%s'", text);
    return true;
}

static void label(const struct schema *schema, const void *advice, struct buffer *out)
{
    int64_t value = advice_integer(advice);
    if (value == 0 || value == 1)
        buffer_append_text(out, value ? "yes" : "no");
    else
        tensor_format(schema->advice, advice, out);
}

static size_t alternatives(const struct schema *schema, const void *features,
                           struct buffer *advices)
{
    (void)schema, (void)features;
    advice_assign_integer(advices, 0);
    advice_append_integer(advices, 1);
    return 2;
}

const struct advisor advisor_inline = {
    .kind = ADVISOR_INLINE,
    .name = "inline",
    .enable_flag = "-enable-ml-inliner=release",
    .channel_flag = "-inliner-interactive-channel-base",
    .recognise = recognise,
    .default_advice = default_advice,
    .check = check,
    .saturate = advice_leave_unchanged,
    .parse = parse,
    .label = label,
    .alternatives = alternatives,
};
