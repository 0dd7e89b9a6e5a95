/* Reading the plugin's records, whole or damaged. tests/system/test_plugin.c has real ones. */
#include "support/test.h"

#include <math.h>

#include "mlgodb/base/file.h"
#include "mlgodb/compiler/tool/plugin.h"
#include "mlgodb/trace/subject.h"

#define BARE "\"register\":7,\"class\":\"GR32\",\"weight\":null,\"uses\":1,\"live\":\"3\""
#define WITH(keys) "{\"range\":{" BARE keys "}}"
#define PRIORITY(keys) "{\"range\":{" BARE "}," keys "}"

static const char eviction[] =
    "{\"range\":{\"register\":172,\"original\":20,\"class\":\"GR64\",\"weight\":0.5,\"uses\":3,"
    "\"live\":\"8000000000000001\",\"variables\":[\"s\",\"\\u001b\"],\"file\":\"a.c\","
    "\"lines\":[8,17],\"later\":[{}]},\"order\":40,\"own\":35,\"candidates\":["
    "{\"position\":1,\"register\":\"rcx\",\"evicts\":[]},"
    "{\"position\":3,\"register\":\"rsi\",\"evicts\":[{" BARE "}]},"
    "{\"position\":35,\"register\":\"r35\",\"evicts\":[]}]}";

static struct decision_subject *parse(const char *text)
{
    struct error error;
    struct decision_subject *subject = subject_parse(text, strlen(text), &error);
    if (!subject)
        fail_msg("%s", error.message);
    return subject;
}

static void an_eviction_is_read_and_formatted(void **state)
{
    (void)state;
    struct decision_subject *subject = parse(eviction);
    assert_true(subject->range.live == (1ULL << 63) + 1);
    assert_int_equal(subject_find_register(subject, "%RSI")->position, 3);
    assert_null(subject_find_register(subject, "rdi"));
    assert_true(isinf(subject_at_position(subject, 3)->evicts[0].weight));
    assert_int_equal(subject_count_left_out(subject, 33), 8);
    assert_int_equal(subject_count_left_out(subject, 65), 0);

    struct buffer text = {0};
    subject_format_range(subject, &text);
    assert_string_equal(text.data, "{\"register\":\"%172\",\"original\":\"%20\",\"class\":\"GR64\","
                                   "\"variables\":[\"s\",\"\\u001b\"],\"file\":\"a.c\","
                                   "\"lines\":[8,17]}");
    buffer_clear(&text);
    subject_format_candidates(subject, (const uint32_t[]){3, 4, 32}, 3, 33, &text);
    assert_string_equal(text.data,
                        "[{\"position\":3,\"register\":\"rsi\",\"evicts\":[{\"register\":\"%7\","
                        "\"original\":\"%7\",\"class\":\"GR32\",\"variables\":[],\"file\":null,"
                        "\"lines\":[]}]},{\"position\":4,\"register\":null,\"evicts\":null}]");
    buffer_clear(&text);
    subject_format_range(NULL, &text);
    subject_format_candidates(NULL, NULL, 0, 33, &text);
    assert_string_equal(text.data, "nullnull");
    buffer_release(&text);
    subject_free(subject);
}

static void damage_is_named(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"", "not JSON"},
        {"[]", "\"range\""},
        {"{\"range\":{}}", "\"register\""},
        {WITH(",\"original\":-1"), "\"original\""},
        {WITH(",\"uses\":4294967296"), "\"uses\""},
        {WITH(",\"weight\":\"heavy\""), "\"weight\""},
        {WITH(",\"live\":\"10000000000000000\""), "\"live\""},
        {WITH(",\"variables\":[1]"), "\"variables\""},
        {WITH(",\"lines\":[3]"), "\"file\""},
        {WITH(",\"file\":\"a.c\",\"lines\":[3,3]"), "\"lines\""},
        {PRIORITY("\"priority\":1,\"size\":1,\"hinted\":1"), "\"hinted\""},
        {PRIORITY("\"order\":1,\"own\":1,\"candidates\":[]"), "\"own\""},
        {PRIORITY("\"order\":1,\"candidates\":[{\"position\":1,\"register\":\"a\",\"evicts\":[]}]"),
         "\"position\""},
    };
    struct error error;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_null(subject_parse(cases[i][0], strlen(cases[i][0]), &error));
        assert_contains(error.message, cases[i][1]);
    }
    for (size_t length = 0; length < strlen(eviction); length++)
        assert_null(subject_parse(eviction, length, NULL));
    assert_null(allocation_parse(eviction, strlen(eviction), NULL));
    assert_null(range_instructions_parse(eviction, strlen(eviction), NULL));
}

static void a_priority_of_another_layout_is_not_explained(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        size_t parts;
    } cases[] = {
        /* 0xe3000030 */
        {PRIORITY("\"priority\":3808428080,\"size\":48,\"hinted\":true,\"class_priority\":3"), 5},
        {PRIORITY("\"priority\":3808428080,\"size\":47,\"hinted\":true,\"class_priority\":3"), 0},
        {PRIORITY("\"priority\":3808428080,\"size\":48,\"class_priority\":3"), 0},
        {PRIORITY("\"priority\":3808428080,\"size\":48,\"hinted\":true"), 0},
        {PRIORITY("\"priority\":48,\"size\":48"), 2},
        {PRIORITY("\"priority\":48,\"size\":47"), 0},
        {eviction, 0},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct decision_subject *subject = parse(cases[i].text);
        struct priority_part parts[PRIORITY_MOST_PARTS];
        assert_int_equal(subject_split_priority(subject, parts), cases[i].parts);
        subject_free(subject);
    }
}

static struct schema *read_schema(const char *relative)
{
    char *path = tests_path(relative);
    struct buffer text = {0};
    assert_true(file_read(path, SIZE_MAX, &text, NULL));
    struct schema *schema = schema_new(text.data, strcspn(text.data, "\n"), NULL);
    assert_non_null(schema);
    buffer_release(&text);
    free(path);
    return schema;
}

static bool choose(const char *line, const struct schema *schema, const void *features,
                   struct buffer *advice)
{
    struct plugin_record record;
    assert_true(plugin_record_split(line, strlen(line), &record));
    return plugin_record_choice(&record, schema, features, advice);
}

static void only_a_legal_choice_becomes_advice(void **state)
{
    (void)state;
    struct schema *schema = read_schema("headers/llvm22-evict.json");
    char *features = memory_allocate(1, schema->header.observation_size);
    int64_t *mask = (void *)(features + schema->mask->offset);
    mask[3] = mask[32] = 1;
    struct buffer advice = {0};
    assert_true(choose("evict 3 {}", schema, features, &advice));
    assert_int_equal(plugin_expect_taken(schema, advice.data), 3);
    assert_true(choose("evict - {}", schema, features, &advice));
    assert_int_equal(*(int64_t *)advice.data, 32);
    assert_int_equal(plugin_expect_taken(schema, advice.data), PLUGIN_NONE);
    /* The 33rd register is not the last column. */
    static const char *const refused[] = {"evict 32 {}", "evict 4 {}", "evict ? {}", "taken 3 {}",
                                          "later 3 {}"};
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        assert_false(choose(refused[i], schema, features, &advice));
    static const char *const broken[] = {"",
                                         "evict",
                                         "evict 3",
                                         "evict  {}",
                                         "evict 3x {}",
                                         "evict -1 {}",
                                         "priority 4294967296 {}"};
    struct plugin_record record;
    for (size_t i = 0; i < COUNT_OF(broken); i++)
        assert_false(plugin_record_split(broken[i], strlen(broken[i]), &record));
    buffer_release(&advice);
    free(features);
    schema_drop(schema);
}

/* So LLVM's own priority, typed in full, also gives the exact number. */
static void a_priority_is_rounded_as_typed_advice_is(void **state)
{
    (void)state;
    struct schema *schema = read_schema("headers/llvm22-priority.json");
    static const char *const numbers[] = {"0", "16777217", "2684356942", "4294967168",
                                          "4294967295"};
    struct buffer own = {0};
    struct buffer typed = {0};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        char *line = string_format("priority %s {}", numbers[i]);
        assert_true(choose(line, schema, NULL, &own));
        assert_true(schema->advisor->parse(schema, numbers[i], &typed, NULL));
        assert_memory_equal(own.data, typed.data, sizeof(float));
        assert_true(*(float *)own.data < 4294967296.0);
        free(line);
    }
    buffer_release(&typed);
    buffer_release(&own);
    schema_drop(schema);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_eviction_is_read_and_formatted),
        cmocka_unit_test(damage_is_named),
        cmocka_unit_test(a_priority_of_another_layout_is_not_explained),
        cmocka_unit_test(only_a_legal_choice_becomes_advice),
        cmocka_unit_test(a_priority_is_rounded_as_typed_advice_is),
    };
    return RUN_TESTS(tests);
}
