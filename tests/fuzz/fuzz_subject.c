/* The parsers of the plugin's records must survive any text, and what they accept must be usable:
 * it formats as JSON, and the parts of a priority or a cost add up to it. */
#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "mlgodb/trace/call_code.h"
#include "mlgodb/trace/recount.h"

#define SPEC(name, type, count)                                                                    \
    "{\"name\":\"" name "\",\"type\":\"" type "\",\"port\":0,\"shape\":[" #count "]}"

// clang-format off
static const char call_header[] =
    "{\"features\":[" SPEC("callee_users", "int64_t", 1) "," SPEC("node_count", "int64_t", 1) "],"
    "\"advice\":" SPEC("inlining_decision", "int64_t", 1) "}";
static const char eviction_header[] =
    "{\"features\":[" SPEC("mask", "int64_t", 4) "," SPEC("is_local", "int64_t", 4) ","
    SPEC("use_def_density", "float", 4) "],\"advice\":" SPEC("index_to_evict", "int64_t", 1) "}";
// clang-format on

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require(bool condition)
{
    if (!condition)
        abort();
}

static void require_json(struct buffer *text)
{
    json_t *read_back = json_loads(text->data, 0, NULL);
    require(read_back != NULL);
    json_decref(read_back);
    buffer_release(text);
}

static void use_call(const char *text, size_t size)
{
    struct site site;
    struct subject_storage *storage = site_parse(text, size, size % 2, &site, NULL);
    if (storage) {
        struct buffer json = {0};
        site_format_json(&site, &json);
        require_json(&json);
    }
    subject_storage_free(storage);

    struct call_code *code = call_code_parse(text, size, NULL);
    int64_t sum = 0;
    for (enum cost_part part = 0; code && part < COST_PARTS; part++)
        sum += code->parts[part];
    require(!code || sum == code->cost);
    call_code_free(code);
}

static void use_recount(const char *header, const char *text, size_t size)
{
    int64_t features[16] = {1, 0, 1, 1, 3};
    struct schema *schema = schema_new(header, strlen(header), NULL);
    char *copy = string_copy_part(text, size);
    require(schema && schema->advisor->kind != ADVISOR_UNKNOWN);
    struct decision decision = {.schema = schema, .features = (uint8_t *)features, .recount = copy};
    struct buffer json = {0};
    buffer_append_byte(&json, '[');
    recount_format_json(&decision, &json);
    buffer_append_byte(&json, ']');
    require_json(&json);
    struct recount *recount = decision_recount(&decision);
    if (recount)
        recount_correct(recount, (uint8_t *)features);
    recount_free(recount);
    free(copy);
    schema_drop(schema);
}

static void use_subject(const struct decision_subject *subject)
{
    static const uint32_t legal[] = {0, 1, 3, 7, 32};
    struct buffer text = {0};
    buffer_append_byte(&text, '[');
    subject_format_range(subject, &text);
    buffer_append_byte(&text, ',');
    subject_format_candidates(subject, legal, COUNT_OF(legal), 33, &text);
    buffer_append_byte(&text, ']');
    require_json(&text);

    subject_find_register(subject, "%RSI");
    struct priority_part parts[PRIORITY_MOST_PARTS];
    size_t count = subject_split_priority(subject, parts);
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += (uint64_t)parts[i].value << parts[i].shift;
    require(!count || sum == subject->facts.priority);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *text = (const char *)data;
    struct error error = {0};
    struct decision_subject *subject = subject_parse(text, size, &error);
    require(subject || *error.message);
    if (subject)
        use_subject(subject);
    subject_free(subject);
    use_call(text, size);
    use_recount(call_header, text, size);
    use_recount(eviction_header, text, size);

    struct range_instructions *instructions = range_instructions_parse(text, size, NULL);
    for (size_t i = 0; instructions && i < instructions->count; i++)
        require(strlen(instructions->items[i].text) <= size);
    range_instructions_free(instructions);

    struct allocation *allocation = allocation_parse(text, size, NULL);
    require(!allocation || (allocation->function && isfinite(allocation->score)));
    for (size_t i = 0; allocation && i < allocation->spill_count; i++)
        require(allocation->spills[i].kind < SPILL_KINDS);
    allocation_free(allocation);
    return 0;
}
