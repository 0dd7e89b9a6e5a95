#include "support/traces.h"

#include "mlgodb/base/hash.h"

static void a_decision_is_the_documented_json(void **state)
{
    (void)state;
    struct timeline *timeline = traces_create(NULL);
    traces_observe(timeline, 3, false);
    assert_decision_has(timeline, 0, "\"site\":null,");
    assert_decision_has(timeline, 0, "\"default\":1,\"advice\":null,\"by\":null,\"recount\":null}");
    traces_name(timeline, 0, "f", "g");
    traces_advise(timeline, 0, DECISION_BY_HAND);
    assert_decision_has(
        timeline, 0,
        "{\"index\":0,\"advisor\":\"inline\",\"module\":0,\"context\":\"\",\"observation\":0,"
        "\"site\":{\"caller\":\"f\",\"callee\":\"g\",\"file\":\"a.c\",\"line\":0,\"column\":9,"
        "\"cost\":null,\"threshold\":null,\"stack\":null},"
        "\"features\":{\"callee_basic_block_count\":7,\"callee_users\":3,\"inlining_default\":1},"
        "\"default\":1,\"advice\":0,\"by\":\"hand\",\"recount\":null}");
    assert_false(timeline_advise(timeline, &(int64_t){0}, NULL, "hand", NULL));
    traces_close(timeline);
}

static void a_misplaced_default_is_put_right(void **state)
{
    (void)state;
    struct timeline *timeline = traces_create(NULL);
    traces_observe(timeline, 3, true);
    assert_decision_has(timeline, 0,
                        "count\":null,\"callee_users\":3,\"inlining_default\":1},\"default\":1");
    assert_decision_has(timeline, 0, "\"overwritten\":[\"callee_basic_block_count\"]");
    assert_true(timeline_set_block_count(timeline, 0, 12, NULL));
    assert_decision_has(timeline, 0, "count\":12,\"callee_users\":3,\"inlining_default\":1}");
    struct decision decision = {0};
    assert_true(timeline_get(timeline, 0, &decision, NULL));
    assert_null(decision.overwritten);
    assert_memory_equal(decision.raw, ((int64_t[]){1, 3, 0}), 3 * sizeof(int64_t));
    decision_release(&decision);
    traces_close(timeline);
}

static void a_site_gains_detail_and_never_loses_it(void **state)
{
    (void)state;
    struct timeline *timeline = traces_create(NULL);
    traces_fill(timeline, 1);
    traces_name(timeline, 0, "f", "g");
    struct site site = {.caller = "f", .callee = "g", .reason = "cost 5"};
    assert_true(timeline_set_site(timeline, 0, &site, NULL));
    traces_name(timeline, 0, "f", "g");
    assert_decision_has(timeline, 0,
                        "\"a.c\",\"line\":0,\"column\":9,\"reason\":\"cost 5\","
                        "\"cost\":null,\"threshold\":null,\"stack\":null}");
    assert_false(timeline_set_site(timeline, 1, &site, NULL));
    traces_close(timeline);
}

static void a_branch_shares_the_past(void **state)
{
    (void)state;
    struct timeline *timeline = traces_create(NULL);
    traces_fill(timeline, 5);
    uint64_t before = timeline_path_hash(timeline, 2);
    uint64_t after = timeline_path_hash(timeline, 3);
    assert_true(timeline_start_branch(timeline, 2, NULL));
    assert_int_equal(timeline_count(timeline), 3);
    assert_int_equal(timeline_answered(timeline), 2);
    traces_advise(timeline, 1, DECISION_BY_HAND);
    traces_observe(timeline, 99, false);
    traces_name(timeline, 2, "late", "g");
    traces_name(timeline, 3, "own", "g");
    assert_int_equal(timeline_path_hash(timeline, 2), before);
    assert_int_not_equal(timeline_path_hash(timeline, 3), after);

    assert_true(timeline_start_branch(timeline, 2, NULL));
    traces_advise(timeline, 0, DECISION_BY_HAND);
    assert_int_equal(timeline_path_hash(timeline, 3), after);
    assert_int_equal(timeline_branch(timeline, 2).parent, 1);

    timeline_select_branch(timeline, 0);
    assert_decision_has(timeline, 2, "\"late\"");
    assert_decision_has(timeline, 2, "\"advice\":0,\"by\":\"default\"");
    assert_decision_has(timeline, 3, "\"site\":null");
    traces_close(timeline);
}

static void an_outcome_lapses_when_the_compile_goes_on(void **state)
{
    (void)state;
    struct timeline *timeline = traces_create(NULL);
    struct outcome *outcome = outcome_new();
    traces_observe(timeline, 0, false);
    assert_true(timeline_set_outcome(timeline, outcome, NULL));
    traces_name(timeline, 0, "f", "g");
    assert_non_null(timeline_outcome(timeline));
    traces_advise(timeline, 0, "default");
    assert_null(timeline_outcome(timeline));
    outcome_free(outcome);
    traces_close(timeline);
}

static void a_derived_timeline_outlasts_its_parents_branch(void **state)
{
    (void)state;
    struct timeline *parent = traces_create(NULL);
    traces_fill(parent, 4);
    assert_null(timeline_derive(parent, 5, NULL));
    struct timeline *child = timeline_derive(parent, 3, NULL);
    assert_true(timeline_start_branch(parent, 1, NULL));
    traces_advise(parent, 0, DECISION_BY_HAND);
    /* Enough to move it from memory to a file. */
    traces_fill(child, 20000);
    struct timeline *grandchild = timeline_derive(child, 10, NULL);
    traces_fill(grandchild, 2);
    assert_decision_has(grandchild, 1, "\"advice\":1,\"by\":\"default\"");
    assert_decision_has(grandchild, 7, "\"callee_users\":7,");
    assert_int_equal(timeline_path_hash(grandchild, 12), timeline_path_hash(child, 12));
    assert_int_equal(timeline_count(parent), 2);

    assert_true(timeline_save(grandchild, "saved", false, NULL));
    assert_false(timeline_save(grandchild, "saved", false, NULL));
    struct timeline *saved = traces_open("saved");
    assert_null(timeline_warning(saved));
    assert_string_equal(timeline_recording(saved)->command.items[2], "a b.c");
    assert_int_equal(timeline_path_hash(saved, 12), timeline_path_hash(child, 12));
    traces_close(saved);
    traces_close(grandchild);
    traces_close(child);
    traces_close(parent);
}

static void assert_key(struct timeline *timeline, int64_t index, bool sure, const char *expected)
{
    struct buffer key = {0};
    assert_int_equal(timeline_key(timeline, index, &key), sure);
    assert_string_equal(buffer_text(&key), expected);
    buffer_release(&key);
}

static void keys_count_occurrences_of_a_call(void **state)
{
    (void)state;
    struct timeline *timeline = traces_create(NULL);
    traces_fill(timeline, 4);
    assert_key(timeline, 3, false, "inline 0 0: 0 3");
    traces_name(timeline, 3, "f.llvm.123", "g");
    assert_key(timeline, 3, true, "call 0 1:f 1:g 0");
    traces_name(timeline, 0, "f", "g.llvm.9");
    traces_name(timeline, 2, "f", "g.llvm.x");
    assert_key(timeline, 3, true, "call 0 1:f 1:g 1");
    assert_key(timeline, 2, true, "call 0 1:f 8:g.llvm.x 0");
    traces_close(timeline);
}

/* Grows, branches, derives and names at random, and checks each key against a plain count. */
static void keys_hold_on_any_path(void **state)
{
    (void)state;
    enum {
        DEPTH = 4,
        STEPS = 300
    };
    struct timeline *timelines[DEPTH] = {0};
    struct decision decision = {0};
    for (uint64_t step = 0; step < (uint64_t)DEPTH * STEPS; step++) {
        size_t depth = step / STEPS;
        if (step % STEPS == 0)
            timelines[depth] = depth
                                   ? timeline_derive(timelines[depth - 1],
                                                     timeline_count(timelines[depth - 1]) / 2, NULL)
                                   : traces_create(NULL);
        uint64_t random = hash_mix(step);
        struct timeline *timeline = timelines[random % (depth + 1)];
        traces_fill(timeline, 1);
        int64_t index = (int64_t)((random >> 8) % (uint64_t)timeline_count(timeline));
        if ((random >> 32) % 40 == 0) {
            assert_true(timeline_start_branch(timeline, index, NULL));
            traces_advise(timeline, 1, DECISION_BY_HAND);
        }
        traces_name(timeline, index, "f", (random >> 40) % 2 ? "g" : "h");
        assert_true(timeline_get(timeline, index, &decision, NULL));
        if (!decision.has_site)
            continue;
        const char *callee = decision.site.callee;
        int earlier = 0;
        for (int64_t other = 0; other < index; other++) {
            assert_true(timeline_get(timeline, other, &decision, NULL));
            earlier += decision.has_site && strcmp(decision.site.callee, callee) == 0;
        }
        char *expected = string_format("call 0 1:f 1:%s %d", callee, earlier);
        assert_key(timeline, index, true, expected);
        free(expected);
    }
    decision_release(&decision);
    for (size_t depth = DEPTH; depth--;)
        traces_close(timelines[depth]);
}

static void edited_and_removed_inputs_are_found(void **state)
{
    struct inputs inputs = {0};
    struct strings changed = {0};
    shell(*state, 0, "mkdir d; echo 1 > d/kept; echo 1 > d/edited; echo 1 > d/gone; mkfifo d/pipe");
    const char *names[] = {"kept", "edited", "gone", "pipe", "absent", "kept"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        inputs_add_file(&inputs, "d", names[i]);
    assert_int_equal(inputs.paths.count, 3);
    assert_false(inputs_find_changed(&inputs, "d", &changed));
    shell(*state, 0, "touch d/kept; echo 2 > d/edited; rm d/gone");
    assert_true(inputs_find_changed(&inputs, "d", &changed));
    assert_int_equal(changed.count, 2);
    assert_true(strings_contain(&changed, "edited") && strings_contain(&changed, "gone"));
    strings_release(&changed);
    inputs_release(&inputs);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_decision_is_the_documented_json),
        cmocka_unit_test(a_misplaced_default_is_put_right),
        cmocka_unit_test(a_site_gains_detail_and_never_loses_it),
        cmocka_unit_test(a_branch_shares_the_past),
        cmocka_unit_test(an_outcome_lapses_when_the_compile_goes_on),
        cmocka_unit_test(keys_count_occurrences_of_a_call),
        cmocka_unit_test(keys_hold_on_any_path),
        sandbox_test(a_derived_timeline_outlasts_its_parents_branch),
        sandbox_test(edited_and_removed_inputs_are_found),
    };
    return RUN_TESTS(tests);
}
