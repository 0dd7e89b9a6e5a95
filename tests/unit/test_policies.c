/* The set of policies, tables of choices and the state of `exec:`, on made-up traces. */
#include "support/traces.h"

#include <signal.h>

#include "mlgodb/policy/choices.h"

enum {
    INLINE = ADVISOR_BIT(ADVISOR_INLINE),
    ALL_KNOWN = ADVISOR_BIT(ADVISOR_UNKNOWN) - 1,
    PENDING = -1,
};

static void set(struct policies *policies, const char *spec, unsigned advisors)
{
    struct error error;
    assert_succeeds(policies_set(policies, spec, advisors, &error));
}

static void assert_described(const struct policies *policies, const char *expected)
{
    struct buffer text = {0};
    policies_describe(policies, ALL_KNOWN, &text);
    assert_string_equal(text.data, expected);
    buffer_release(&text);
}

static void assert_reported(struct policies *policies, const char *expected)
{
    struct buffer text = {0};
    policies_report(policies, &text);
    assert_string_equal(buffer_text(&text), expected);
    buffer_release(&text);
}

static void count_wake(void *data)
{
    ++*(int *)data;
}

/* The advice, or PENDING. With `wakes` it is a real question; without, a side run's. */
static int64_t ask(struct policies *policies, struct timeline *timeline, int64_t index, int *wakes)
{
    struct error error;
    struct decision decision = {0};
    struct buffer advice = {0};
    assert_succeeds(timeline_get(timeline, index, &decision, &error));
    struct question question = {.timeline = timeline,
                                .decision = &decision,
                                .side = !wakes,
                                .wake = count_wake,
                                .data = wakes};
    enum policy_result result = policies_ask(policies, &question, &advice, &error);
    assert_succeeds(result != POLICY_FAILED);
    int64_t answer = result == POLICY_PENDING
                         ? PENDING
                         : tensor_get(decision.schema->advice, advice.data, 0).integer;
    decision_release(&decision);
    buffer_release(&advice);
    return answer;
}

static int64_t guess(struct policies *policies, struct timeline *timeline, int64_t index)
{
    struct decision decision = {0};
    struct buffer advice = {0};
    assert_true(timeline_get(timeline, index, &decision, NULL));
    policies_guess(policies, &(struct question){.timeline = timeline, .decision = &decision},
                   &advice);
    int64_t answer = tensor_get(decision.schema->advice, advice.data, 0).integer;
    decision_release(&decision);
    buffer_release(&advice);
    return answer;
}

static void a_spec_serves_the_advisors_that_it_suits(void **state)
{
    (void)state;
    struct policies *policies = policies_new(NULL);
    assert_described(policies, "default");
    set(policies, "random:1", ALL_KNOWN);
    assert_described(policies, "random:1");
    assert_true(policies_keep_size_cap(policies));
    set(policies, "never", ALL_KNOWN);
    set(policies, "expr:stage == 1", ALL_KNOWN);
    assert_described(policies, "inline=never evict=random:1 priority=expr:stage == 1");
    assert_false(policies_keep_size_cap(policies));
    set(policies, "model:" TEST_SOURCE_FOLDER "/tests/models/evict", ALL_KNOWN);
    assert_string_equal(policies_get(policies, ADVISOR_EVICT, false)->operations->name, "model");
    set(policies, "evict=first-legal", ALL_KNOWN);
    set(policies, "expr:callee ~ 'f'", ALL_KNOWN);
    assert_described(policies,
                     "inline=expr:callee ~ 'f' evict=first-legal priority=expr:stage == 1");
    assert_true(policies_get(policies, ADVISOR_INLINE, false)->needs_site);
    policies_free(policies);
}

static void a_bad_spec_changes_nothing(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"sometimes", "unknown policy 'sometimes'; choose from default, always"},
        {"evil=never", "unknown advisor 'evil'"},
        {"evict=always", "serves only the inline advisor"},
        {"first-legal", "serves only the evict advisor"},
        {"never:1", "takes no argument"},
        {"random", "random:SEED"},
        {"random:x", "the seed must be"},
        {"expr:1 +", "column 4: expected a value"},
        {"expr:!suggested", "column 2: a policy cannot use 'suggested'"},
        {"expr:calee_users", "column 1: unknown name 'calee_users'; did you mean 'callee_users'?"},
        {"model:/nowhere", "cannot open /nowhere"},
        {"model:" TEST_SOURCE_FOLDER "/tests/models/priority", "li_size, stage, weight"},
        {"trace:/nowhere", "/nowhere"},
    };
    struct policies *policies = policies_new(NULL);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct error error;
        assert_false(policies_set(policies, cases[i][0], INLINE, &error));
        assert_contains(error.message, cases[i][1]);
        assert_described(policies, "default");
    }
    set(policies, "expr:`callee_users2` + a_feature_of_my_own", INLINE);
    policies_free(policies);
}

/* Recorded experiments name their seeds, so these draws must never change. */
static void random_advice_is_fixed_by_seed_and_index(void **state)
{
    (void)state;
    struct timeline *timeline = traces_create(NULL);
    traces_fill(timeline, 64);
    struct policies *policies = policies_new(NULL);
    set(policies, "random:1", INLINE);
    for (int64_t index = 63; index >= 0; index--)
        assert_int_equal(ask(policies, timeline, index, NULL), 0xe505f7403a92cd3cU >> index & 1);
    policies_free(policies);
    traces_close(timeline);
}

/* One call from f to each letter. */
static struct timeline *calls(const char *callees)
{
    struct timeline *timeline = traces_create(NULL);
    for (int64_t i = 0; callees[i]; i++) {
        traces_observe(timeline, 2 * (int64_t)callees[i], false);
        traces_name(timeline, i, "f", (char[]){callees[i], '\0'});
        traces_advise(timeline, 0, "default");
    }
    return timeline;
}

static void choices_follow_callee_and_occurrence(void **state)
{
    (void)state;
    struct timeline *before = calls("dabac");
    struct timeline *after = calls("xaab");
    struct choices *choices = choices_from_timeline(before, NULL, 0, NULL);
    const int64_t yes = 1;
    assert_true(choices_add(choices, before, 3, &yes, NULL));
    assert_true(choices_add(choices, before, 4, &yes, NULL));
    assert_int_equal(choices_count(choices), 5);
    traces_close(before);
    struct policies *policies = policies_new(NULL);
    policies_adopt(policies, INLINE, choices_policy(choices, NULL));
    int wakes = 0;
    for (int64_t index = 0; index < 4; index++) {
        assert_int_equal(ask(policies, after, index, NULL), index == 2);
        assert_int_equal(ask(policies, after, index, &wakes), index == 2);
    }
    assert_reported(policies, "2 recorded choices (1 override) matched nothing:\n"
                              "  decision 4 (f -> c at a.c:4:9): yes, an override\n"
                              "  decision 0 (f -> d at a.c:0:9): no\n"
                              "1 decision had no recorded choice, so the default answered\n");
    policies_free(policies);
    traces_close(after);
}

static void a_partial_table_falls_back(void **state)
{
    (void)state;
    struct timeline *timeline = calls("abc");
    struct policies *fallback = policies_new(NULL);
    struct policies *policies = policies_new(NULL);
    set(fallback, "always", INLINE);
    struct choices *choices = choices_from_timeline(timeline, (int64_t[]){1}, 1, NULL);
    policies_adopt(policies, INLINE, choices_policy(choices, fallback));
    for (int64_t index = 0; index < 3; index++) {
        assert_int_equal(ask(policies, timeline, index, NULL), index != 1);
        assert_int_equal(guess(policies, timeline, index), index != 1);
    }
    policies_free(policies);
    policies_free(fallback);
    traces_close(timeline);
}

static void an_expression_guesses_from_callees_that_looked_the_same(void **state)
{
    (void)state;
    struct policies *policies = policies_new(NULL);
    set(policies, "expr:callee == 'b'", INLINE);
    struct timeline *timeline = calls("abc");
    for (const char *callee = "bab"; *callee; callee++) {
        traces_observe(timeline, 2 * (int64_t)*callee, false);
        assert_int_equal(guess(policies, timeline, timeline_count(timeline) - 1), *callee == 'b');
        traces_advise(timeline, 0, "scout");
    }
    policies_free(policies);
    traces_close(timeline);
}

static int64_t await(struct policies *policies, struct loop *loop, struct timeline *timeline,
                     int64_t index)
{
    int64_t answer = PENDING;
    for (int wakes = 0; (answer = ask(policies, timeline, index, &wakes)) == PENDING; wakes = 0)
        while (!wakes)
            loop_once(loop, -1);
    return answer;
}

/* The program replies yes to the odd questions that it reads, and no to the even ones. */
static void a_program_hears_each_decision_once(void **state)
{
    struct loop *loop = loop_new();
    struct policies *policies = policies_new(&(struct policy_options){.loop = loop});
    set(policies, "exec:n=0; while read -r _; do echo $(((n += 1) % 2)); done; echo $n >count",
        INLINE);
    struct timeline *timeline = calls("abcd");
    assert_int_equal(await(policies, loop, timeline, 0), 1);
    assert_int_equal(await(policies, loop, timeline, 0), 1);
    assert_int_equal(ask(policies, timeline, 1, NULL), 0);

    int cancelled = 0;
    assert_int_equal(ask(policies, timeline, 1, &cancelled), PENDING);
    policies_cancel(policies);
    assert_int_equal(await(policies, loop, timeline, 1), 0);
    assert_int_equal(ask(policies, timeline, 2, &cancelled), PENDING);
    policies_cancel(policies);
    assert_int_equal(await(policies, loop, timeline, 3), 0);
    assert_int_equal(cancelled, 0);

    policies_free(policies);
    shell(*state, 0, "test $(cat count) = 4");
    loop_free(loop);
    traces_close(timeline);
}

static void a_failed_program_starts_again(void **state)
{
    (void)state;
    struct loop *loop = loop_new();
    struct policies *policies = policies_new(&(struct policy_options){.loop = loop});
    set(policies, "exec:read -r _; test -e mended && echo 1", INLINE);
    struct timeline *timeline = calls("a");
    int wakes = 0;
    assert_int_equal(ask(policies, timeline, 0, &wakes), PENDING);
    while (!wakes)
        loop_once(loop, -1);
    struct error error;
    struct decision decision = {0};
    struct buffer advice = {0};
    assert_true(timeline_get(timeline, 0, &decision, NULL));
    struct question question = {.timeline = timeline, .decision = &decision};
    assert_int_equal(policies_ask(policies, &question, &advice, &error), POLICY_FAILED);
    assert_contains(error.message, "it exited with status 1");
    write_text("mended", "");
    assert_int_equal(await(policies, loop, timeline, 0), 1);
    decision_release(&decision);
    buffer_release(&advice);
    policies_free(policies);
    loop_free(loop);
    traces_close(timeline);
}

int main(void)
{
    signal(SIGPIPE, SIG_IGN);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_spec_serves_the_advisors_that_it_suits),
        cmocka_unit_test(a_bad_spec_changes_nothing),
        cmocka_unit_test(random_advice_is_fixed_by_seed_and_index),
        cmocka_unit_test(choices_follow_callee_and_occurrence),
        cmocka_unit_test(a_partial_table_falls_back),
        cmocka_unit_test(an_expression_guesses_from_callees_that_looked_the_same),
        sandbox_test(a_program_hears_each_decision_once),
        sandbox_test(a_failed_program_starts_again),
    };
    return RUN_TESTS(tests);
}
