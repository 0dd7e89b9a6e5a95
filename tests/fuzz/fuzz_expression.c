/* Any text is refused or can be evaluated, and evaluating it twice gives the same value. */
#include <stdlib.h>
#include <string.h>

#include "mlgodb/expr/expression.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const char header[] =
    "{\"features\":[{\"name\":\"mask\",\"type\":\"int64_t\",\"port\":0,\"shape\":[1,3]},"
    "{\"name\":\"u\",\"type\":\"uint64_t\",\"port\":0,\"shape\":[1]},"
    "{\"name\":\"x\",\"type\":\"float\",\"port\":0,\"shape\":[3]}],"
    "\"advice\":{\"name\":\"index_to_evict\",\"type\":\"int64_t\",\"port\":0,\"shape\":[1]}}";

static const struct {
    int64_t mask[3];
    uint64_t u;
    float x[3];
} features = {.mask = {0, 1, 1}, .u = UINT64_MAX, .x = {-1, __builtin_nanf(""), 0.5F}};

static void describe(struct expression *expression, const struct decision *decision,
                     struct buffer *out)
{
    struct value value;
    struct error error;
    if (expression_evaluate(expression, decision, &value, &error))
        value_format(&value, out);
    else
        buffer_append_text(out, error.message);
}

static void exercise(struct expression *expression)
{
    struct schema *schema = schema_new(header, strlen(header), NULL);
    if (!schema)
        abort();
    struct error error;
    expression_check(expression, (const struct schema *[]){schema}, 1, 0, &error);
    struct decision decision = {
        .schema = schema,
        .context = "main",
        .features = (const uint8_t *)&features,
        .default_advice = (const uint8_t *)&features.mask[1],
        .has_site = true,
        .site = {.caller = "main", .callee = "_ZN1a1bEi.llvm.7"},
    };
    struct buffer first = {0};
    struct buffer second = {0};
    describe(expression, &decision, &first);
    describe(expression, &decision, &second);
    if (strcmp(buffer_text(&first), buffer_text(&second)) != 0)
        abort();
    bool holds;
    expression_test(expression, &decision, &holds, &error);
    buffer_release(&first);
    buffer_release(&second);
    schema_drop(schema);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = string_copy_part((const char *)data, size);
    struct error error;
    struct expression *expression = expression_parse(text, &error);
    if (expression)
        exercise(expression);
    else if (strncmp(error.message, "column ", strlen("column ")) != 0)
        abort();
    expression_free(expression);
    free(text);
    return 0;
}
