#include "support/test.h"

/* Under `never`, decisions 1, 3 and 5 are overrides, which leave calls of first, third and second.
 */
#define NEVER(compiler)                                                                            \
    "cp \"$TESTS/data/tunable.c\" .; mlgodb run --policy never --trace never.trace -- " compiler   \
    " -Oz -c tunable.c; rm tunable.o; "

static void assert_culprits(struct sandbox *box, const char *expected)
{
    char *culprits = json_dumps(json_at(box, "culprits"), JSON_COMPACT);
    assert_string_equal(culprits, expected);
    free(culprits);
}

static void one_override_is_blamed_for_the_size(void **state)
{
    struct sandbox *box = *state;
    shell(box, 1, NEVER("clang-22") "mlgodb bisect --trace one.trace --json");
    assert_contains(box->err, "clang-22 -Oz -c tunable.c");
    assert_int_equal(json_array_size(json_at(box, "culprits")), 1);
    assert_int_equal(integer_at(box, "overrides"), 3);
    int64_t culprit = integer_at(box, "culprits.0");
    int64_t size = integer_at(box, "size");
    assert_true(size > integer_at(box, "baseline_size"));
    shell(box, 0,
          "test ! -e tunable.o; mlgodb verify one.trace >&2;"
          "mlgodb dump one.trace --format jsonl --where 'advice != default'");
    assert_int_equal(integer_at(box, "index"), culprit);
    shell(box, 0, "mlgodb run --policy trace:one.trace --json -- clang-22 -Oz -c tunable.c");
    assert_int_equal(integer_at(box, "size"), size);

    shell(box, 2, "mlgodb bisect never.trace --trace one.trace");
    assert_contains(box->err, "--force");
}

static void two_overrides_that_only_fail_together_are_found(void **state)
{
    struct sandbox *box = *state;
    write_text("test.sh", "test \"$(llvm-nm-22 \"$1\" | grep -c -e first -e second)\" != 2\n");
    shell(box, 1, NEVER("clang-22") "mlgodb bisect --test 'sh test.sh' --json");
    assert_culprits(box, "[1,5]");
    shell(box, 1,
          "rm never.trace;" NEVER("clang-19") "mlgodb bisect --test 'sh test.sh' --json --jobs 1 "
                                              "--no-checkpoints");
    assert_culprits(box, "[1,5]");
}

static void the_test_follows_git_bisect(void **state)
{
    struct sandbox *box = *state;
    write_text("test.sh", "symbols=$(llvm-nm-22 \"$2\")\n"
                          "case $symbols in *third*) exit 1;; *second*) exit \"$1\";; esac\n");
    write_text("late.sh", "case $(llvm-nm-22 \"$1\") in *first*) exit 130;; esac\n");
    shell(box, 1, NEVER("clang-22") "mlgodb bisect never.trace --test 'sh test.sh 125' --json");
    assert_culprits(box, "[3]");
    assert_int_equal(integer_at(box, "skipped"), 1);
    shell(box, 2, "mlgodb bisect never.trace --test 'sh late.sh'");
    assert_contains(box->err, "status 130");
    shell(box, 2, "mlgodb bisect never.trace --test ./missing");
    assert_contains(box->err, "could not be run");
    shell(box, 0, "mlgodb bisect never.trace --test true --json");
    assert_culprits(box, "[]");
    shell(box, 1, "mlgodb bisect never.trace --test false");
    assert_contains(box->out, "no decision is to blame");
}

static void the_size_cap_is_blamed_when_no_override_is_needed(void **state)
{
    struct sandbox *box = *state;
    shell(box, 1,
          "mlgodb run --policy always -- clang-22 -O2 -c \"$TESTS/data/capped.c\";"
          "mlgodb bisect --json");
    assert_culprits(box, "[]");
    assert_string_equal(text_at(box, "blame"), "size-cap");
    shell(box, 1, "mlgodb bisect");
    assert_contains(box->out, "the size cap is to blame, not a decision");
}

static void a_score_replaces_the_size(void **state)
{
    struct sandbox *box = *state;
    write_text("score.sh", "echo all \"$(llvm-nm-22 \"$1\" | grep -c third)\"\n");
    shell(box, 1, NEVER("clang-22") "mlgodb bisect --score 'sh score.sh' --json");
    assert_culprits(box, "[3]");
    assert_int_equal(integer_at(box, "size"), 1);
    assert_int_equal(integer_at(box, "baseline_size"), 0);
}

static void the_inliner_can_be_compared_with_a_policy_that_keeps_state(void **state)
{
    struct sandbox *box = *state;
    write_text("yes.sh", "while read -r _; do echo 1; done\n");
    shell(box, 1, NEVER("clang-22") "mlgodb bisect --policy 'exec:sh yes.sh' --json");
    assert_int_equal(integer_at(box, "overrides"), 6);
    assert_int_equal(json_array_size(json_at(box, "culprits")), 1);
    int64_t reference = integer_at(box, "baseline_size");
    shell(box, 0, "mlgodb run --policy always --json -- clang-22 -Oz -c tunable.c");
    assert_int_equal(integer_at(box, "size"), reference);
}

static void the_allocator_is_compared_with_a_second_policy(void **state)
{
    struct sandbox *box = *state;
    const char *run = "mlgodb run --advisor evict --no-plugin --json";
    shell(box, 0, "%s --policy first-legal -- clang-22 -O2 -c pressure.c", run);
    int64_t reference = integer_at(box, "size");
    shell(box, 1,
          "%s --trace stand-in.trace -- clang-22 -O2 -c pressure.c >&2;"
          "mlgodb bisect --policy first-legal --trace few.trace --json",
          run);
    assert_int_equal(integer_at(box, "baseline_size"), reference);
    assert_true(integer_at(box, "size") > reference);
    assert_in_range(json_array_size(json_at(box, "culprits")), 1, 3);
    shell(box, 0, "mlgodb verify few.trace; mlgodb bisect stand-in.trace");
    assert_contains(box->out, "nothing to blame");
}

static void a_failing_link_is_a_fault_too(void **state)
{
    struct sandbox *box = *state;
    write_text("a.c", "void missing(void);\n"
                      "static int add(int x) { return x + 1; }\n"
                      "static int checked(int x) { if (x == 2) missing(); return x; }\n"
                      "int main(int count, char **words) { return add(count) + add(2) +\n"
                      "    checked(1) + checked(3); }\n");
    shell(box, 1,
          "mlgodb run --policy 'expr:callee == \"add\" || line == 4' -- clang-22 -O2 a.c ||"
          " true; mlgodb bisect");
    assert_contains(box->out, "the compiler fails");
    assert_contains(box->out, "main -> checked");
}

static void a_pack_gives_a_pack(void **state)
{
    struct sandbox *box = *state;
    shell(box, 1,
          NEVER("clang-22") "mlgodb pack -o bug; rm tunable.c; mlgodb bisect bug --trace small");
    assert_contains(box->out, "1 of 3 overrides");
    shell(box, 0, "mlgodb verify small");
}

static void edited_inputs_and_logs_are_refused(void **state)
{
    struct sandbox *box = *state;
    shell(box, 2, NEVER("clang-22") "echo 'int more;' >> tunable.c; mlgodb bisect");
    assert_contains(box->err, "tunable.c has changed");
    shell(box, 2, "mlgodb bisect \"$TESTS/models/inline/observations.log\"");
    assert_contains(box->err, "holds no command");
}

static void a_signal_ends_the_test_and_writes_nothing(void **state)
{
    struct sandbox *box = *state;
    write_text("test.sh", "echo $$ > pid.new; mv pid.new pid; exec sleep 600\n");
    shell(box, 143,
          NEVER("clang-22") "mlgodb bisect --test 'sh test.sh' --trace out.trace &"
                            "until test -e pid; do sleep 0.05; done; kill $!; wait $!");
    shell(box, 0,
          "while grep -qs '^State:.[^Z]' /proc/$(cat pid)/status; do sleep 0.05; done;"
          "test ! -e out.trace; test -z \"$(ls -A \"$TMPDIR\")\"");
}

static void replay_opens_at_the_culprit_under_its_new_number(void **state)
{
    struct sandbox *box = *state;
    write_text("late.c", "void put(int);\n"
                         "static void inner(int x) { put(x); }\n"
                         "void outer(int x) { inner(x); }\n"
                         "void target(int x) { put(-x); }\n"
                         "void first(int x) { outer(x); }\n"
                         "void last(int x) { target(x); put(0); }\n");
    write_text("test.sh", "! llvm-objdump-22 -dr \"$1\" | grep -q 'R_.*target'\n");
    shell(box, 0,
          "mlgodb run --trace t --policy 'expr:callee == \"outer\"' -- clang-22 -O2 "
          "-ffunction-sections -c late.c");
    shell(box, 1, "mlgodb bisect t --test 'sh test.sh' --json");
    int64_t old = integer_at(box, "culprits.0");
    int64_t new = integer_at(box, "culprits_in_trace.0");
    assert_int_not_equal(old, new);
    shell(box, 0,
          "mlgodb replay --batch --ex 'print callee' --ex 'print index' | xargs | grep -x 'target "
          "%lld'",
          (long long)new);
    char *note = string_format("decision %lld of t", (long long)old);
    assert_contains(box->err, note);
    free(note);
    shell(box, 1, "mlgodb bisect t --test 'sh test.sh'");
    assert_contains(box->out, "in the culprits' trace)");
}

/* The first four overrides are harmless, but add questions before the bad one. The second function
 * is a copy of the first. */
static void a_bad_eviction_is_found_among_harmless_ones(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          "{ cat pressure.c; sed -n '/noinline/,/^}/p' pressure.c | sed 's/ f(/ copy(/'; } > a.c;"
          "mlgodb run --advisor evict --objective allocation --baseline --json --trace t --policy"
          " 'expr:observation == 1 ? 8 : observation == 8 ? 9 : observation == 18 ? 1 :"
          " observation == 23 ? 7 : observation == 79 && context == \"copy\" ? 11 : default'"
          " -- clang-22 -O2 -c a.c");
    double score = json_number_value(json_at(box, "size"));
    double plain = json_number_value(json_at(box, "baseline_size"));
    assert_true(score > plain);
    shell(box, 1, "mlgodb bisect t --trace few --json");
    assert_int_equal(integer_at(box, "overrides"), 9);
    assert_int_equal(json_array_size(json_at(box, "culprits")), 1);
    assert_true(json_number_value(json_at(box, "size")) == score);
    assert_true(json_number_value(json_at(box, "baseline_size")) == plain);
    int culprit = (int)integer_at(box, "culprits.0");
    int64_t renumbered = integer_at(box, "culprits_in_trace.0");
    shell(box, 0, "mlgodb dump t --format jsonl --where 'index == %d'", culprit);
    assert_int_equal(integer_at(box, "observation"), 79);
    json_t *range = json_incref(json_at(box, "range"));
    shell(box, 0,
          "mlgodb verify few >&2; mlgodb dump few --format jsonl --where 'advice != default'");
    assert_int_equal(integer_at(box, "index"), renumbered);
    assert_true(integer_at(box, "observation") < 79);
    assert_string_equal(text_at(box, "range.original"),
                        json_string_value(json_object_get(range, "original")));
    char *value = string_format("%s, %s", json_string_value(json_object_get(range, "register")),
                                json_string_value(json_object_get(range, "class")));
    shell(box, 1, "mlgodb bisect few");
    assert_contains(box->out, value);
    free(value);
    json_decref(range);
}

static void an_objective_replaces_the_traces(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          "mlgodb run --policy never --objective allocation --baseline --json --trace scored --"
          " clang-22 -O2 -c mandatory.c");
    double plain = json_number_value(json_at(box, "baseline_size"));
    shell(box, 1,
          "mlgodb run --policy never --trace sized -- clang-22 -O2 -c mandatory.c;"
          "mlgodb bisect sized --objective allocation --json");
    assert_true(json_number_value(json_at(box, "baseline_size")) == plain);
    shell(box, 1, "mlgodb bisect scored --objective size");
    assert_contains(box->out, " B against ");
    shell(box, 2, "mlgodb bisect sized --objective size --score true");
    assert_contains(box->err, "contradict");

    /* The objective loads the plugin, but must not change what this trace's default means. */
    shell(box, 0,
          "mlgodb run --advisor evict --no-plugin --trace old -- clang-22 -O2 -c pressure.c;"
          "mlgodb bisect old --objective allocation");
    assert_contains(box->out, "does not show the fault (worse than mlgodb's stand-in");
}

static void the_culprits_share_is_told(void **state)
{
    struct sandbox *box = *state;
    shell(box, 1, NEVER("clang-22") "mlgodb bisect never.trace --json");
    double plain = (double)integer_at(box, "baseline_size");
    double share =
        ((double)integer_at(box, "size") - plain) / ((double)integer_at(box, "trace_size") - plain);
    assert_true(share < 1);
    assert_float_equal(json_real_value(json_at(box, "share")), share, 1e-6);
    char *words = string_format("explain %.0f%% of that; 'mlgodb blame'", 100 * share);
    shell(box, 1, "mlgodb bisect never.trace");
    assert_contains(box->out, words);
    assert_lacks(box->out, "--policy never");
    free(words);
    shell(box, 1, "mlgodb bisect never.trace --test false --json");
    assert_true(json_is_null(json_at(box, "share")));
}

static void never_finds_the_call_behind_a_frame_among_llvms_choices(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          "mlgodb run --trace t -- clang-22 -O2 -c \"$TESTS/data/big_frame.c\";"
          "mlgodb bisect t --objective frame");
    assert_contains(box->out, "--policy never");
    shell(box, 1, "mlgodb bisect t --objective frame --policy never");
    assert_contains(box->out, "1 of 4 overrides");
    assert_contains(box->out, "stage -> parse");
    assert_contains(box->out, "1336 B against 712 B");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(one_override_is_blamed_for_the_size),
        sandbox_test(two_overrides_that_only_fail_together_are_found),
        sandbox_test(the_test_follows_git_bisect),
        sandbox_test(the_size_cap_is_blamed_when_no_override_is_needed),
        sandbox_test(a_score_replaces_the_size),
        sandbox_test(the_inliner_can_be_compared_with_a_policy_that_keeps_state),
        sandbox_test(the_allocator_is_compared_with_a_second_policy),
        sandbox_test(a_failing_link_is_a_fault_too),
        sandbox_test(a_pack_gives_a_pack),
        sandbox_test(edited_inputs_and_logs_are_refused),
        sandbox_test(a_signal_ends_the_test_and_writes_nothing),
        sandbox_test(replay_opens_at_the_culprit_under_its_new_number),
        sandbox_test(a_bad_eviction_is_found_among_harmless_ones),
        sandbox_test(an_objective_replaces_the_traces),
        sandbox_test(the_culprits_share_is_told),
        sandbox_test(never_finds_the_call_behind_a_frame_among_llvms_choices),
    };
    return RUN_TESTS(tests);
}
