#include "support/test.h"

#define TUNABLE "cp \"$TESTS/data/tunable.c\" .; "
/* The budget is never reached: the search ends when nothing helps. */
#define TUNE "mlgodb tune --budget 500 --json "

static void assert_overrides(struct sandbox *box, const char *trace, const char *expected)
{
    shell(box, 0,
          "mlgodb dump %s --format jsonl --where 'advice != default' |"
          " sed 's/.*\"caller\":\"\\([a-z]*\\)\",\"callee\":\"\\([a-z]*\\)\".*/\\1>\\2/' | xargs",
          trace);
    assert_string_equal(box->out, expected);
}

static void the_calls_of_one_callee_are_inlined_together(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0, TUNABLE TUNE "--trace best.trace -- clang-22 -Oz -c tunable.c");
    int64_t size = integer_at(box, "size");
    int64_t plain = integer_at(box, "baseline_size");
    assert_true(size < plain);
    assert_true(json_is_true(json_at(box, "converged")));
    assert_int_equal(integer_at(box, "status"), 0);
    assert_overrides(box, "best.trace", "add>mix subtract>mix\n");
    shell(box, 0,
          "mv tunable.o tuned.o; mlgodb verify best.trace >&2;"
          "mlgodb run --policy trace:best.trace --json -- clang-22 -Oz -c tunable.c;"
          "cmp tunable.o tuned.o");
    assert_int_equal(integer_at(box, "size"), size);

    /* No single flip would have found it. */
    for (int index = 0; index < 6; index++) {
        shell(box, 0,
              "mlgodb run --policy 'expr:index == %d ? !default : default' --json --"
              " clang-22 -Oz -c tunable.c",
              index);
        assert_true(integer_at(box, "size") > plain);
    }
}

static void the_result_is_the_same_however_it_is_run(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          TUNABLE TUNE "--jobs 1 --no-checkpoints --trace a -- clang-22 -Oz -c tunable.c;" TUNE
                       "--jobs 4 --trace b -- clang-19 -Oz -c tunable.c; mlgodb verify b");
    assert_overrides(box, "a", "add>mix subtract>mix\n");
    assert_overrides(box, "b", "add>mix subtract>mix\n");
}

/* Inlining `pick` adds code, and saves only the table. */
static void a_gain_that_sketches_miss_is_found(void **state)
{
    struct sandbox *box = *state;
    write_text("a.c", "void use(int, int);\n"
                      "static const char table[1000] = {1, 2, [999] = 3};\n"
                      "static void pick(int k, int x) {\n"
                      "    if (k == 9) use(table[x], 0);\n"
                      "    use(x, 1); use(x, 2); use(x, 3); use(x, 4); use(x, 5); use(x, 6);\n"
                      "    use(x, 7); use(x, 8); use(x, 9); use(x, 10); use(x, 11); use(x, 12);\n"
                      "}\n"
                      "void one(int x) { pick(0, x); }\n"
                      "void two(int x) { pick(20, x); }\n"
                      "void three(int x) { pick(30, x); }\n");
    shell(box, 0, TUNE "--trace a.trace -- clang-22 -Oz -c a.c");
    assert_true(integer_at(box, "size") < integer_at(box, "baseline_size") - 500);
    assert_overrides(box, "a.trace", "one>pick two>pick\n"); /* LLVM inlines a last call */
}

static void sketches_do_not_change_the_result(void **state)
{
    static const char *const flags[] = {"-g", "-Xclang -fmerge-functions",
                                        "--target=aarch64-linux-gnu"};
    struct sandbox *box = *state;
    shell(box, 0,
          TUNABLE "echo 'int jump(int x) { static void *to[] = {&&a, &&b}; goto *to[x];"
                  " a: return 1; b: return 7; }"
                  " int own(void) { return 3; } int too(void) __attribute__((alias(\"own\")));'"
                  " >> tunable.c");
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        shell(box, 0, TUNE "--no-plugin -- clang-22 -Oz %s -c tunable.c", flags[i]);
        int64_t size = integer_at(box, "size");
        shell(box, 0, TUNE "-- clang-22 -Oz %s -c tunable.c", flags[i]);
        assert_int_equal(integer_at(box, "size"), size);
        shell(box, 0, "mlgodb verify");
    }
}

static void no_budget_gives_the_plain_build(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          TUNABLE "clang-22 -Oz -c tunable.c -o plain.o;"
                  "mlgodb tune --advisor inline --budget 0 --json -- clang-22 -Oz -c tunable.c\n"
                  "cmp plain.o tunable.o");
    assert_int_equal(integer_at(box, "overrides"), 0);
    assert_true(json_is_false(json_at(box, "converged")));
    shell(box, 0, TUNE "-- clang-22 -O2 -c pressure.c");
    assert_int_equal(integer_at(box, "size"), integer_at(box, "baseline_size"));
}

/* Keeping `mix` called from `add` alone takes a move of the whole callee, whose other overrides
 * must then be dropped. The second wish needs the first to stay in place. */
static void a_score_is_minimised_with_only_the_overrides_that_help(void **state)
{
    struct sandbox *box = *state;
    write_text("a.c", "int other(int);\n"
                      "static int leaf(int x) { return other(x) + 1; }\n"
                      "static int late(int x) { return other(x) * 5; }\n"
                      "int one(int x) { return leaf(x); }\n"
                      "int two(int x) { return leaf(x + 1); }\n"
                      "int three(int x) { return leaf(x + 2) + late(x); }\n");
    write_text("score.sh",
               "echo missing $((2 - $(llvm-nm-22 \"$1\" | grep -c -e leaf -e late)))\n");
    shell(box, 0, TUNE "--score 'sh score.sh' -- clang-22 -O2 -c a.c; sh score.sh a.o >&2");
    assert_string_equal(box->err, "missing 0\n");
    assert_int_equal(integer_at(box, "overrides"), 2);
}

/* The calls of `same` look alike to the inliner, so trials guess their sites wrongly whenever a
 * change to `wrapper` shifts them. */
static void overrides_stay_on_their_sites_when_earlier_advice_changes(void **state)
{
    struct sandbox *box = *state;
    write_text("a.c", "int other(int);\n"
                      "static int pa(int x) { return other(x) + 1; }\n"
                      "static int pb(int x) { return other(x) + 2; }\n"
                      "static int pc(int x) { return other(x) + 3; }\n"
                      "static int pd(int x) { return other(x) + 4; }\n"
                      "static int wrapper(int x) { return pa(x) * pb(x); }\n"
                      "int top(int x) { return wrapper(x) + pc(x) + pd(x); }\n");
    write_text("score.sh", "symbols=$(llvm-nm-22 -j \"$1\" | grep '^p' | xargs)\n"
                           "case $symbols in '') n=3;; pd) n=2;; 'pa pd') n=1;; *) n=9;; esac\n"
                           "echo all $n\n");
    shell(box, 0,
          TUNE "--score 'sh score.sh' --trace t -- clang-22 -O2 -c a.c; sh score.sh a.o >&2");
    assert_string_equal(box->err, "all 1\n");
    assert_overrides(box, "t", "wrapper>pa top>pd top>pa\n");
}

static void the_debugger_keeps_earlier_answers_and_adds_a_branch(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          TUNABLE
          "mlgodb --batch --trace t --ex step --ex 'advise no' --ex 'goto 0' --ex 'advise yes'"
          " --ex 'advise no' --ex 'tune 500' --ex continue -- clang-22 -Oz -c tunable.c");
    assert_overrides(box, "t", "add>mix add>first subtract>mix\n");
}

static void trouble_gives_status_two(void **state)
{
    struct sandbox *box = *state;
    shell(box, 2, TUNE "--advisor inline,evict -- clang-22 -Oz -c reader.c");
    assert_contains(box->err, "either inline or evict");
    shell(box, 2, "echo 'int x = ;' > bad.c;" TUNE "-- clang-22 -Oz -c bad.c");
    assert_contains(box->err, "expected expression");
    assert_int_equal(integer_at(box, "status"), 1);
    shell(box, 2, TUNE "-- clang-22 -Oz -x c -c - < mandatory.c");
    assert_contains(box->err, "cannot be repeated");
    shell(box, 2, "clang-22 -O2 -c -emit-llvm pressure.c;" TUNE "-- llc-22 pressure.bc");
    assert_contains(box->err, "evictions only with --objective allocation");
}

static void a_signal_keeps_the_best_so_far_and_writes_no_object(void **state)
{
    struct sandbox *box = *state;
    write_text("score.sh", "echo >> calls; if test \"$(wc -l < calls)\" -gt 4; then\n"
                           "  touch stalled; exec sleep 600\n"
                           "fi; llvm-size-22 \"$1\" | awk 'NR == 2 {print \"all\", $1}'\n");
    shell(box, 143,
          TUNABLE TUNE "--jobs 1 --score 'sh score.sh' --trace t -- clang-22 -Oz -c tunable.c &"
                       "until test -e stalled; do sleep 0.05; done; kill $!; wait $!");
    assert_contains(box->err, "the best advice so far is in");
    shell(box, 0, "test ! -e tunable.o; test -z \"$(ls -A \"$TMPDIR\")\"");
    assert_overrides(box, "t", "add>mix subtract>mix\n");
}

static void a_policy_gives_the_start_but_never_a_worse_result(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          TUNABLE "mlgodb tune --budget 0 --policy 'expr:default || callee == \"mix\"' --json"
                  " --trace t -- clang-22 -Oz -c tunable.c");
    assert_true(integer_at(box, "size") < integer_at(box, "baseline_size"));
    assert_overrides(box, "t", "add>mix subtract>mix\n");
    shell(box, 0, "mlgodb tune --budget 0 --policy never --json -- clang-22 -Oz -c tunable.c");
    assert_int_equal(integer_at(box, "overrides"), 0);
    shell(box, 0, TUNE "--policy never --trace u -- clang-22 -Oz -c tunable.c");
    assert_overrides(box, "u", "add>mix subtract>mix\n");
    shell(box, 2, TUNE "--policy exec:false -- clang-22 -Oz -c tunable.c");
    assert_contains(box->err, "under the policy");
}

/* The macro's calls have one place, and the score wants just one of them inlined. */
static void an_exportable_search_keeps_the_calls_of_one_place_together(void **state)
{
    struct sandbox *box = *state;
    write_text("a.c", "int other(int);\n"
                      "int leaf(int x) { return other(x) + other(x + 1) * other(x + 2); }\n"
                      "#define BOTH(x) (leaf(x) * leaf(x + 7))\n"
                      "int top(int x) { return BOTH(x); }\n");
    write_text("score.sh", "case $(llvm-objdump-22 -r \"$1\" | grep -c leaf) in\n"
                           "  1) echo all 1;; 0) echo all 2;; *) echo all 3;; esac\n");
    shell(box, 0, TUNE "--score 'sh score.sh' --trace any -- clang-22 -Oz -c a.c");
    assert_int_equal(integer_at(box, "size"), 1);
    shell(box, 1, "mlgodb export any --format replay -o replay");
    shell(box, 0, TUNE "--exportable --score 'sh score.sh' --trace t -- clang-22 -Oz -c a.c");
    assert_int_equal(integer_at(box, "size"), 2);
    shell(box, 0,
          "clang-22 $(mlgodb export t --format replay -o whole) -Oz -c a.c -o alone.o;"
          "cmp a.o alone.o");
    shell(box, 0,
          TUNE "--exportable --policy trace:any --score 'sh score.sh' -- clang-22 -Oz -c a.c");
    assert_int_equal(integer_at(box, "size"), 2);
    shell(box, 2, TUNE "--exportable --no-plugin -- clang-22 -Oz -c a.c");
    assert_contains(box->err, "needs the plugin");
    shell(box, 2, TUNE "--exportable --objective allocation -- clang-22 -O2 -c pressure.c");
    assert_contains(box->err, "only inlining advice");
}

static void the_largest_frame_is_minimised(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          "cp \"$TESTS/data/big_frame.c\" .;" TUNE
          "--objective frame -- clang-22 -O2 -fstack-usage -c big_frame.c;"
          "cut -f 2 big_frame.su | sort -n | tail -n 1 >&2");
    assert_int_equal(integer_at(box, "baseline_size"), 1336);
    assert_true(integer_at(box, "size") < 1024);
    assert_int_equal(integer_at(box, "size"), strtoll(box->err, NULL, 10));
}

#define CROWDED "clang-22 --target=i386-linux-gnu -O1 -fno-pic -c \"$TESTS/data/crowded.c\""

static void evictions_are_tuned_in_every_function(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0, TUNE "--objective allocation --trace t -- " CROWDED);
    assert_true(json_is_true(json_at(box, "converged")));
    double score = json_number_value(json_at(box, "size"));
    assert_true(score < 0.8 * json_number_value(json_at(box, "baseline_size")));
    shell(box, 0,
          "mlgodb dump t --format jsonl --where 'advice != default' > overrides;"
          "grep -q '\"variables\":\\[\"' overrides; cut -d '\"' -f 12 overrides | uniq | xargs");
    assert_string_equal(box->out, "mix stir\n");
    shell(box, 0,
          "mv crowded.o tuned.o; mlgodb verify t >&2;"
          "mlgodb run --advisor evict --objective allocation --policy trace:t --json -- " CROWDED
          "; cmp crowded.o tuned.o");
    assert_true(json_number_value(json_at(box, "size")) == score);
}

static void evictions_start_from_the_plain_build(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          "clang-22 -O2 -c pressure.c -o plain.o;"
          "mlgodb tune --objective allocation --budget 0 --json -- clang-22 -O2 -c pressure.c\n"
          "cmp plain.o pressure.o");
    assert_true(integer_at(box, "decisions") > 0);
    assert_true(json_is_false(json_at(box, "plain")));
    shell(box, 0, TUNE "--objective allocation -- clang-22 -O2 -c mandatory.c");
    assert_int_equal(integer_at(box, "trials"), 1);
}

static void evictions_need_the_objective_and_the_plugin(void **state)
{
    struct sandbox *box = *state;
    shell(box, 2, TUNE "--advisor evict -- clang-22 -O2 -c pressure.c");
    assert_contains(box->err, "evictions only with --objective allocation");
    shell(box, 2, TUNE "--advisor priority --objective allocation -- clang-22 -O2 -c pressure.c");
    assert_contains(box->err, "either inline or evict");
    shell(box, 2, TUNE "--objective allocation --no-plugin -- clang-22 -O2 -c pressure.c");
    assert_contains(box->err, "needs the plugin: it is turned off");
}

static void a_tuned_branch_gains_the_names_that_trials_lack(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          "mlgodb --batch --advisor evict --objective allocation --trace t --ex 'tune 500' --ex "
          "complete -- " CROWDED ";"
          "mlgodb dump t --format jsonl | jq -c '[.range, .candidates]' >tuned;"
          "mlgodb replay t --batch --ex 'info spills' >>tuned");
    shell(box, 0, "mlgodb run --advisor evict --trace again --policy trace:t --json -- " CROWDED);
    assert_true(integer_at(box, "overrides") > 0);
    shell(box, 0,
          "mlgodb dump again --format jsonl | jq -c '[.range, .candidates]' >named;"
          "mlgodb replay again --batch --ex 'info spills' >>named; diff named tuned");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(the_calls_of_one_callee_are_inlined_together),
        sandbox_test(the_result_is_the_same_however_it_is_run),
        sandbox_test(a_gain_that_sketches_miss_is_found),
        sandbox_test(sketches_do_not_change_the_result),
        sandbox_test(no_budget_gives_the_plain_build),
        sandbox_test(a_score_is_minimised_with_only_the_overrides_that_help),
        sandbox_test(overrides_stay_on_their_sites_when_earlier_advice_changes),
        sandbox_test(the_debugger_keeps_earlier_answers_and_adds_a_branch),
        sandbox_test(trouble_gives_status_two),
        sandbox_test(a_signal_keeps_the_best_so_far_and_writes_no_object),
        sandbox_test(a_policy_gives_the_start_but_never_a_worse_result),
        sandbox_test(an_exportable_search_keeps_the_calls_of_one_place_together),
        sandbox_test(the_largest_frame_is_minimised),
        sandbox_test(evictions_are_tuned_in_every_function),
        sandbox_test(evictions_start_from_the_plain_build),
        sandbox_test(evictions_need_the_objective_and_the_plugin),
        sandbox_test(a_tuned_branch_gains_the_names_that_trials_lack),
    };
    return RUN_TESTS(tests);
}
