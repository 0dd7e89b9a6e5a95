/* Stepping, breakpoints and scripts, in a live session, a trace and a log. */
#include "support/script.h"

#define COMPILE "clang-22 -Oz -c reader.c"
#define LIVE "debug -- " COMPILE

static void record(struct sandbox *box)
{
    shell(box, 0, "mlgodb run --trace t -- " COMPILE "; mlgodb dump t --format log >log");
}

static void the_waiting_decision_is_named(void **state)
{
    static const char *const ways[] = {LIVE, LIVE " -flto", "debug --no-checkpoints -- " COMPILE,
                                       "debug -- clang-19 -Oz -c reader.c"};
    struct sandbox *box = *state;
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        script(box, 0, ways[i], "print callee;step 4;advise yes;print callee;goto 0;info decision");
        assert_contains(box->out, "get8\ntwice\n");
        assert_contains(box->out,
                        "caller: get16\ncallee: get8\nat: reader.c:9:15\ndefault: no (cost");
        assert_contains(box->out, "compiler pid: ");
    }
    shell(box, 0, "test ! -e reader.o");
}

static void motion_is_the_same_live_and_replayed(void **state)
{
    static const char *const ways[] = {LIVE, "replay t"};
    struct sandbox *box = *state;
    record(box);
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        script(box, 0, ways[i],
               "s 3;p index;finish;p index;finish;p index;rs 2;p index;previous-context;p index;"
               "previous-context;p index;goto 9;p index;c;rs;p index;rc;p index");
        assert_string_equal(box->out, "3\n4\n7\n5\n4\n2\n9\n9\n0\n");
    }
}

static void breakpoints_stop_both_ways(void **state)
{
    static const char *const ways[] = {LIVE, "replay t"};
    struct sandbox *box = *state;
    record(box);
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        script(box, 0, ways[i],
               "break tw*;c;p index;c;p index;rc;p index;delete 1;break reader.c:15;rc;p index;"
               "delete;tbreak get32 if caller == \"sum\";c;p index;goto 0;watch caller;c;p index;"
               "info breakpoints");
        assert_contains(box->out, "5\n9\n5\n3\n8\n2\n");
        assert_contains(box->out, "watch");
        assert_lacks(box->out, "tbreak");
    }
}

static void a_line_can_be_spelt_in_many_ways(void **state)
{
    struct sandbox *box = *state;
    record(box);
    script(box, 0, "replay t",
           "tb 15;c;p index;g 0;tb ./reader.c:15;c;p index;g 0;b reader.c:21:27;c;p(callee)");
    assert_string_equal(box->out, "3\n3\nget16\n");
}

static void a_watch_starts_afresh_at_advice(void **state)
{
    struct sandbox *box = *state;
    script(box, 0, LIVE, "watch caller;goto 2;advise no");
    assert_lacks(box->err, "Watch 1 at");
}

static void a_policy_sees_every_decision_however_fast_the_hand(void **state)
{
    struct sandbox *box = *state;
    write_text("policy", "while read -r line; do echo \"$line\" | jq .index >>asked; echo 1; done");
    script(box, 0, "debug --policy 'exec:sh policy' -- " COMPILE, "a no;a no;a no;rs;p suggested");
    assert_string_equal(box->out, "1\n");
    shell(box, 0, "head -3 asked");
    assert_string_equal(box->out, "0\n1\n2\n");
}

static void a_failed_policy_stops_the_next_motion(void **state)
{
    struct sandbox *box = *state;
    write_text("policy", "test -e died || { touch died; exit 3; }; exec jq --unbuffered .default");
    script(box, 2, "debug --policy 'exec:sh policy' -- " COMPILE, "info decision;continue");
    assert_contains(box->err, "script:2: decision 0");
}

static void conditions_and_notes_work_on_a_log(void **state)
{
    struct sandbox *box = *state;
    record(box);
    script(box, 0, "replay log", "break if cost_estimate < 0;c;p index;note look here;c;p advice");
    assert_string_equal(box->out, "5\n1\n");
    script(box, 0, "replay log", "info notes");
    assert_contains(box->out, "decision 5 of branch 0: look here");
    script(box, 2, "replay log", "advise yes");
    assert_contains(box->err, "no command");
    script(box, 2, "replay log --policy 'expr:line > 9'", "p suggested;b if suggested;c");
    assert_string_equal(box->out, "null\n");
    assert_contains(box->err, "its call site is needed");
}

static void a_log_without_features_opens(void **state)
{
    write_text("log", "{\"features\":[]}\n");
    script(*state, 0, "replay log", "info notes");
}

static void a_policy_can_be_stopped_where_it_disagrees(void **state)
{
    static const char *const ways[] = {"debug --policy never -- " COMPILE,
                                       "replay t --policy never", "replay log --policy never"};
    struct sandbox *box = *state;
    record(box);
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        script(box, 0, ways[i],
               "break if suggested != default;c;p index;p suggested;policy default;p suggested");
        assert_string_equal(box->out, "5\n0\n1\n");
    }
}

static void the_first_error_ends_a_script(void **state)
{
    static const char *const cases[][2] = {
        {"stpe", "did you mean 'step'"},
        {"re", "ambiguous: reverse-step, reverse-continue"},
        {"next", "did you mean 'step'"},
        {"info", "decision"},
        {"step x", "whole number"},
        {"continue 3", "usage: continue"},
        {"advise", "usage: advise VALUE"},
        {"advise 2", "decision 0"},
        {"reverse-step", "first decision"},
        {"goto 99", "no decision 99"},
        {"break if callee_user > 1", "callee_users"},
        {"policy expr:callee_user", "callee_users"},
        {"print 1 / 0", "zero"},
        {"delete 4", "no breakpoint 4"},
        {"branch 3", "no branch 3"},
        {"source script", "nested"},
    };
    struct sandbox *box = *state;
    record(box);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *commands = string_format("%s;print 7", cases[i][0]);
        script(box, 2, "replay t", commands);
        free(commands);
        assert_contains(box->err, cases[i][1]);
        assert_contains(box->err, "script:1: ");
        assert_string_equal(box->out, "");
    }
}

static void illegal_advice_by_hand_is_refused(void **state)
{
    struct sandbox *box = *state;
    script(box, 2, "debug --advisor evict -- clang-22 -O2 -c pressure.c", "advise 31");
    assert_contains(box->err, "legal");
    shell(box, 0, "mlgodb dump --format jsonl | jq -se 'length == 1 and .[0].advice == null'");
    script(box, 2, "debug --advisor priority -- " COMPILE, "advise -1");
    assert_contains(box->err, "4294967295");
}

static void a_site_that_cannot_be_had_is_an_error(void **state)
{
    struct sandbox *box = *state;
    script(box, 0, "debug -- clang-22 -Oz -c -x c - <reader.c", "break twice;c;p index");
    assert_string_equal(box->out, "5\n");
    script(box, 2, "debug --no-plugin -- clang-22 -Oz -c -x c - <reader.c",
           "step;p index;break twice;c");
    assert_string_equal(box->out, "1\n");
    assert_contains(box->err, "no side runs");
    assert_contains(box->err, "cannot be had");
}

static void the_init_file_comes_from_the_users_folder_alone(void **state)
{
    struct sandbox *box = *state;
    record(box);
    shell(box, 0,
          "mkdir mlgodb $XDG_CONFIG_HOME/mlgodb; echo 'print 1' >mlgodb/init;"
          "printf '\\xef\\xbb\\xbf# mine\\r\\n\\r\\n print 2 \\r\\nprint 3' "
          ">$XDG_CONFIG_HOME/mlgodb/init; mlgodb replay t --batch --ex 'print 4';"
          "mlgodb replay t --batch --no-init --ex 'print 5';"
          "XDG_CONFIG_HOME=. mlgodb replay t --batch");
    assert_string_equal(box->out, "2\n3\n4\n5\n");
}

static void a_trace_opens_without_its_compiler(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          "mlgodb --batch --ex 'step 4' --ex 'print callee' --trace t -- " COMPILE ";"
          "PATH=/nowhere $(which mlgodb) replay t --batch --ex c --ex 'print callee'");
    assert_string_equal(box->out, "get32\nget32\n");
    assert_lacks(box->err, "running");
}

static void a_large_unclosed_trace_is_read_before_the_first_command(void **state)
{
    struct sandbox *box = *state;
    script(box, 0, "debug --no-plugin --advisor evict --trace t -- clang-22 -O2 -c pressure.c",
           "complete;goto 0;advise 4;complete;goto 0;advise 5;complete;goto 0;advise 6;step");
    shell(box, 0, "head -c -8 t >cut; test $(stat -c %%s cut) -gt 4500000");
    script(box, 0, "replay cut", "print advice");
    assert_string_equal(box->out, "6\n");
}

static void the_compilers_status_is_passed_on(void **state)
{
    struct sandbox *box = *state;
    write_text("bad.c", "int f(void) { return }\n");
    script(box, 1, "debug -- clang-22 -Oz -c bad.c", "continue");
    assert_contains(box->err, "expected expression");
}

static void a_first_continue_can_stop_where_it_starts(void **state)
{
    struct sandbox *box = *state;
    static const struct {
        const char *commands;
        const char *indexes;
    } cases[] = {
        {"--ex 'break mix' --ex c --ex 'p index'", "0\n"},
        {"--ex 'break top' --ex c --ex 'p index' --ex c --ex 'p index'", "0\n1\n"},
        {"--ex 'tbreak if index < 2' --ex c --ex 'p index'", "0\n"},
        {"--ex 'break tiny' --ex c --ex 'p index'", "1\n"},
        {"--ex s --ex rs --ex 'break top' --ex c --ex 'p index'", "1\n"},
        {"--ex break --ex 'break tiny' --ex c --ex 'p index'", "1\n"},
    };
    shell(box, 0,
          "cp \"$TESTS\"/data/far_over.c .; mlgodb run --trace t -- clang-22 -Oz -c far_over.c");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        shell(box, 0, "mlgodb --batch %s -- clang-22 -Oz -c far_over.c", cases[i].commands);
        assert_string_equal(box->out, cases[i].indexes);
        shell(box, 0, "mlgodb replay t --batch %s", cases[i].commands);
        assert_string_equal(box->out, cases[i].indexes);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(the_waiting_decision_is_named),
        sandbox_test(motion_is_the_same_live_and_replayed),
        sandbox_test(breakpoints_stop_both_ways),
        sandbox_test(a_line_can_be_spelt_in_many_ways),
        sandbox_test(a_watch_starts_afresh_at_advice),
        sandbox_test(a_policy_sees_every_decision_however_fast_the_hand),
        sandbox_test(a_failed_policy_stops_the_next_motion),
        sandbox_test(a_large_unclosed_trace_is_read_before_the_first_command),
        sandbox_test(conditions_and_notes_work_on_a_log),
        sandbox_test(a_log_without_features_opens),
        sandbox_test(a_policy_can_be_stopped_where_it_disagrees),
        sandbox_test(the_first_error_ends_a_script),
        sandbox_test(illegal_advice_by_hand_is_refused),
        sandbox_test(a_site_that_cannot_be_had_is_an_error),
        sandbox_test(the_init_file_comes_from_the_users_folder_alone),
        sandbox_test(a_trace_opens_without_its_compiler),
        sandbox_test(the_compilers_status_is_passed_on),
        sandbox_test(a_first_continue_can_stop_where_it_starts),
    };
    return RUN_TESTS(tests);
}
