#include "support/test.h"

#include <math.h>

#include "mlgodb/advisor/advisor.h"

#define SPEC(name, type, shape)                                                                    \
    "{\"name\":\"" name "\",\"type\":\"" type "\",\"port\":0,\"shape\":[" shape "]}"
#define INTEGER(name) SPEC(name, "int64_t", "1")
#define CHANNEL(features, advice) "{\"features\":[" features "],\"advice\":" advice "}"
#define LOG(features) "{\"features\":[" features "]}"

#define INLINER CHANNEL(INTEGER("inlining_default"), INTEGER("inlining_decision"))
#define EVICTION                                                                                   \
    CHANNEL(SPEC("mask", "int64_t", "1,6") "," SPEC("use_def_density", "float", "1,6"),            \
            INTEGER("index_to_evict"))
#define PRIORITY CHANNEL(INTEGER("li_size"), SPEC("priority", "float", "1"))

struct candidates {
    int64_t mask[6];
    float weights[6];
};

struct fixture {
    struct schema *schema;
    struct buffer advice;
    struct buffer label;
    struct error error;
};

static int set_up(void **state)
{
    *state = memory_allocate(1, sizeof(struct fixture));
    return 0;
}

static int tear_down(void **state)
{
    struct fixture *fixture = *state;
    schema_drop(fixture->schema);
    buffer_release(&fixture->advice);
    buffer_release(&fixture->label);
    free(fixture);
    return 0;
}

static const struct advisor *use(struct fixture *fixture, const char *header)
{
    schema_drop(fixture->schema);
    fixture->schema = schema_new(header, strlen(header), &fixture->error);
    assert_non_null(fixture->schema);
    return fixture->schema->advisor;
}

static const char *label(struct fixture *fixture, const void *advice)
{
    buffer_clear(&fixture->label);
    fixture->schema->advisor->label(fixture->schema, advice, &fixture->label);
    return buffer_text(&fixture->label);
}

/* These three give the advice's label, or else the reason or "no default". */
static const char *typed(struct fixture *fixture, const char *text)
{
    return fixture->schema->advisor->parse(fixture->schema, text, &fixture->advice, &fixture->error)
               ? label(fixture, fixture->advice.data)
               : fixture->error.message;
}

static const char *checked(struct fixture *fixture, const void *features, int64_t advice)
{
    return fixture->schema->advisor->check(fixture->schema, features, &advice, &fixture->error)
               ? label(fixture, &advice)
               : fixture->error.message;
}

static const char *default_of(struct fixture *fixture, const void *features)
{
    return fixture->schema->advisor->default_advice(fixture->schema, features, &fixture->advice)
               ? label(fixture, fixture->advice.data)
               : "no default";
}

static void headers_are_recognised_by_their_advice(void **state)
{
    static const struct {
        const char *header;
        enum advisor_kind kind;
        size_t features;
    } cases[] = {
        {INLINER, ADVISOR_INLINE, 1},
        {EVICTION, ADVISOR_EVICT, 2},
        {PRIORITY, ADVISOR_PRIORITY, 1},
        {LOG(INTEGER("a") "," INTEGER("inlining_decision")), ADVISOR_INLINE, 1},
        {LOG(INTEGER("inlining_decision") "," INTEGER("a")), ADVISOR_UNKNOWN, 2},
        {LOG(""), ADVISOR_UNKNOWN, 0},
        {CHANNEL(INTEGER("a"), SPEC("inlining_decision", "int32_t", "1")), ADVISOR_UNKNOWN, 1},
        {CHANNEL(INTEGER("a"), SPEC("inlining_decision", "int64_t", "2")), ADVISOR_UNKNOWN, 1},
        {CHANNEL(INTEGER("a"), INTEGER("index_to_evict")), ADVISOR_UNKNOWN, 1},
        {CHANNEL(INTEGER("a"), INTEGER("priority")), ADVISOR_UNKNOWN, 1},
    };
    struct fixture *fixture = *state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_int_equal(use(fixture, cases[i].header)->kind, cases[i].kind);
        assert_int_equal(fixture->schema->feature_count, cases[i].features);
    }
}

static void inlining_is_yes_or_no(void **state)
{
    struct fixture *fixture = *state;
    use(fixture, INLINER);
    assert_string_equal(typed(fixture, "Y"), "yes");
    assert_string_equal(typed(fixture, "0"), "no");
    assert_contains(typed(fixture, "maybe"), "not 'maybe'");
    assert_string_equal(checked(fixture, NULL, 1), "yes");
    assert_contains(checked(fixture, NULL, 2), "0 (no) or 1 (yes), not 2");
    assert_contains(checked(fixture, NULL, -1), "not -1");
    assert_string_equal(default_of(fixture, &(int64_t){1}), "yes");
    assert_string_equal(default_of(fixture, &(int64_t){0}), "no");
    use(fixture, CHANNEL(INTEGER("a"), INTEGER("inlining_decision")));
    assert_string_equal(default_of(fixture, &(int64_t){1}), "no default");
}

static void illegal_evictions_are_refused(void **state)
{
    struct fixture *fixture = *state;
    const struct advisor *advisor = use(fixture, EVICTION);
    struct candidates seen = {.mask = {1, 1, 1, 0, 1, 1}};
    assert_string_equal(checked(fixture, &seen, 4), "4");
    assert_string_equal(checked(fixture, &seen, 5), "none");
    assert_string_equal(checked(fixture, &seen, 3),
                        "position 3 is masked; the legal positions are 0-2, 4, 5 (none)");
    assert_contains(checked(fixture, &seen, 6), "out of range (0 to 5); the legal");
    assert_contains(checked(fixture, &seen, INT64_MIN), "out of range");
    assert_contains(checked(fixture, &(struct candidates){0}, 5), "no position is legal");
    assert_string_equal(typed(fixture, "none"), "none");
    assert_contains(typed(fixture, "1.5"), "from 0 to 5, or none");
    assert_int_equal(advisor->alternatives(fixture->schema, &seen, NULL, &fixture->advice), 5);
    assert_memory_equal(fixture->advice.data, ((int64_t[]){0, 1, 2, 4, 5}), 5 * sizeof(int64_t));
}

static void eviction_defaults_to_the_lightest_legal_position(void **state)
{
    struct fixture *fixture = *state;
    use(fixture, EVICTION);
    struct candidates mixed = {{0, 1, 1, 1, 1, 1}, {0, NAN, 0.5F, 0.25F, 0.25F, 1}};
    struct candidates all_nan = {{0, 0, 1, 1, 0, 0}, {0, 0, NAN, NAN, 0, 0}};
    assert_string_equal(default_of(fixture, &mixed), "3");
    assert_string_equal(default_of(fixture, &all_nan), "2");
    assert_string_equal(default_of(fixture, &(struct candidates){0}), "no default");
}

static void typed_priorities_never_wrap(void **state)
{
    struct fixture *fixture = *state;
    use(fixture, PRIORITY);
    assert_string_equal(typed(fixture, "4294967295"), "4294967040");
    assert_string_equal(typed(fixture, "0.1"), "0.1");
    assert_string_equal(typed(fixture, "1e3"), "1000");
    static const char *const refused[] = {"-1", "-0.5", "4294967296", "nan", "inf", "", "high"};
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        assert_contains(typed(fixture, refused[i]), "from 0 to 4294967295");
    assert_string_equal(default_of(fixture, &(int64_t){96}), "96");
    assert_string_equal(default_of(fixture, &(int64_t){INT64_MAX}), "4294967040");
}

static void a_policys_priorities_saturate(void **state)
{
    static const struct {
        float given;
        bool changed;
        const char *result;
    } cases[] = {{NAN, true, "0"},
                 {-1, true, "0"},
                 {0x1p32F, true, "4294967040"},
                 {INFINITY, true, "4294967040"},
                 {2.5F, false, "2.5"}};
    struct fixture *fixture = *state;
    const struct advisor *advisor = use(fixture, PRIORITY);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        float advice = cases[i].given;
        assert_true(advisor->check(fixture->schema, NULL, &advice, NULL));
        assert_int_equal(advisor->saturate(fixture->schema, &advice), cases[i].changed);
        assert_string_equal(label(fixture, &advice), cases[i].result);
    }
}

static void unknown_advice_is_any_tensor_of_its_type(void **state)
{
    struct fixture *fixture = *state;
    use(fixture, CHANNEL(INTEGER("a"), SPEC("b", "int8_t", "2")));
    assert_string_equal(typed(fixture, "[1, -2]"), "1,-2");
    assert_contains(typed(fixture, "1,300"), "300");
    assert_string_equal(default_of(fixture, &(int64_t){0}), "no default");
}

static void lists_of_advisors_read_back(void **state)
{
    struct fixture *fixture = *state;
    unsigned advisors = 0;
    assert_true(advisor_parse_list("priority, inline", &advisors, NULL));
    advisor_format_list(advisors, &fixture->label);
    assert_string_equal(fixture->label.data, "inline,priority");
    static const char *const refused[] = {"", "inline,", "unknown", "inliner"};
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        assert_false(advisor_parse_list(refused[i], &advisors, NULL));
}

#define advisor_test(function) cmocka_unit_test_setup_teardown(function, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        advisor_test(headers_are_recognised_by_their_advice),
        advisor_test(inlining_is_yes_or_no),
        advisor_test(illegal_evictions_are_refused),
        advisor_test(eviction_defaults_to_the_lightest_legal_position),
        advisor_test(typed_priorities_never_wrap),
        advisor_test(a_policys_priorities_saturate),
        advisor_test(unknown_advice_is_any_tensor_of_its_type),
        advisor_test(lists_of_advisors_read_back),
    };
    return RUN_TESTS(tests);
}
