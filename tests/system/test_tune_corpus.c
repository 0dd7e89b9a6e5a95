/* tune --corpus. The budget of 500 s is never reached: a search ends when nothing helps. */
#include "support/test.h"

#define TUNE "mlgodb tune --corpus compile_commands.json --json "
#define LINK "ld.lld-22 -shared --gc-sections"
#define SIZE_OF "llvm-size-22 %s | awk 'NR > 1 {sum += $1} END {print sum}'"

static void make_database(struct sandbox *box, const char *compiler, const char *sources)
{
    shell(box, 0,
          "for file in %s; do jq -n --arg file $file"
          " '{directory: env.PWD, file: $file, command: \"%s -Oz -fPIC -c \\($file)\"}'; done |"
          " jq -s . > compile_commands.json",
          sources, compiler);
}

/* Two modules that gain alike, and one without a decision. */
static void make_project(struct sandbox *box)
{
    shell(box, 0,
          "cp \"$TESTS/data/tunable.c\" a.c; cp a.c b.c; echo 'int none(void) { return 1; }' >c.c");
    make_database(box, "clang-22", "?.c");
}

static int64_t gain(struct sandbox *box)
{
    return integer_at(box, "baseline_size") - integer_at(box, "size");
}

static int64_t gain_of_one(struct sandbox *box)
{
    shell(box, 0, "mlgodb tune --budget 500 --json -- clang-22 -Oz -fPIC -c a.c; rm a.o");
    assert_true(gain(box) > 0);
    return gain(box);
}

static void every_module_is_tuned_and_the_compiler_alone_repeats_it(void **state)
{
    struct sandbox *box = *state;
    make_project(box);
    int64_t each = gain_of_one(box);
    shell(box, 0, TUNE "--budget 500 --exportable --out r; test ! -e a.o");
    assert_int_equal(gain(box), 2 * each);
    assert_true(json_is_true(json_at(box, "converged")));
    assert_true(json_number_value(json_at(box, "seconds")) < 500);
    int64_t size = integer_at(box, "size");
    shell(box, 0,
          "mlgodb verify r/a.c.trace >&2; mlgodb replay r --batch >&2;"
          "clang-22 $(mlgodb export r --format replay -o replay) -Oz -fPIC -c ?.c;" SIZE_OF,
          "?.o");
    assert_int_equal(strtoll(box->out, NULL, 10), size);
    shell(box, 0, "test -z \"$(ls -A \"$TMPDIR\")\"");
}

static void a_second_run_keeps_what_the_first_found(void **state)
{
    struct sandbox *box = *state;
    make_project(box);
    shell(box, 0, TUNE "--budget 0 --out r; cp r/a.c.result first");
    assert_int_equal(gain(box), 0);
    assert_true(json_is_false(json_at(box, "converged")));
    shell(box, 0, TUNE "--budget 500 --out r");
    int64_t both = gain(box);
    assert_true(both > 0);
    shell(box, 0, TUNE "--budget 0 --out r");
    assert_int_equal(gain(box), both);

    /* As after a kill between a trace and its result. */
    shell(box, 0, "cp first r/a.c.result;" TUNE "--budget 0 --out r");
    assert_int_equal(gain(box), both);
    shell(box, 0,
          "cp r/b.c.trace found; echo 'int more;' >> b.c;" TUNE
          "--budget 0 --out r; cmp found r/b.c.trace.~1~");
    assert_int_equal(gain(box), both / 2);
    assert_contains(box->err, "1 of 3 modules start afresh");
    shell(box, 2, "mlgodb corpus . --out r");
    assert_contains(box->err, "r holds what 'mlgodb tune' has found");
    shell(box, 2, TUNE "--budget 0 --exportable --out r");
    assert_contains(box->err, "other settings (tune); --force");
    shell(box, 0, "mlgodb corpus --merge r --json");
    assert_int_equal(gain(box), both / 2);
    shell(box, 0, TUNE "--budget 0 --exportable --force --out r");
    assert_int_equal(gain(box), 0);
}

/* The score's script changes once the folder has a gain, and with it the settings. */
static void the_report_is_of_what_was_found(void **state)
{
    struct sandbox *box = *state;
    make_project(box);
    write_text("score.sh", "if grep -qs '\"overrides\": *[1-9]' r/*.result; then echo >> $0; fi\n"
                           "llvm-size-22 \"$1\" | awk 'NR == 2 {print \"all\", $1}'\n");
    shell(box, 0, TUNE "--budget 500 --score 'sh score.sh' --out r --shard 1/3");
    int64_t found = gain(box);
    assert_true(found > 0);
    shell(box, 0, "jq '.baseline_size - .size' r/a.c.result");
    assert_int_equal(strtoll(box->out, NULL, 10), found);
}

/* The score hangs once the folder has a gain. */
static void a_kill_loses_nothing(void **state)
{
    struct sandbox *box = *state;
    make_project(box);
    write_text("score.sh", "if test ! -e stalled && grep -qs '\"overrides\": *[1-9]' r/*.result\n"
                           "then touch stalled; exec sleep 600; fi\n"
                           "llvm-size-22 \"$1\" | awk 'NR == 2 {print \"all\", $1}'\n");
    shell(box, 137,
          TUNE "--budget 500 --jobs 1 --score 'sh score.sh' --out r &"
               "until test -e stalled; do sleep 0.05; done; kill -KILL $!; wait $!");
    shell(box, 0, TUNE "--budget 0 --score 'sh score.sh' --out r");
    assert_true(gain(box) > 0);
}

static void shards_are_merged_and_a_policy_gives_the_start(void **state)
{
    struct sandbox *box = *state;
    make_project(box);
    int64_t each = gain_of_one(box);
    shell(box, 0,
          "for i in 1 2; do " TUNE "--budget 500 --shard $i/2 --out r$i >&2; done;"
          "mlgodb corpus --merge r1 r2 --json");
    assert_int_equal(gain(box), 2 * each);
    shell(box, 0,
          "mlgodb export r1 --format advice -o found >&2;" TUNE
          "--budget 0 --exportable --policy advice:found --out p");
    assert_true(gain(box) >= each);
    shell(box, 0, TUNE "--budget 500 --policy never --out q");
    assert_int_equal(gain(box), 2 * each);
}

/* Inlining tally() shrinks each object, but the linker keeps only one copy of it. */
static void a_link_refuses_gains_that_the_program_would_not_see(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0, "cp \"$TESTS\"/data/linked/* .; cp \"$TESTS/data/tunable.c\" .");
    make_database(box, "clang-22", "u?.cpp tunable.c");
    shell(box, 0,
          TUNE "--budget 500 --out r >&2; mlgodb corpus --merge r --json --link '" LINK "'");
    assert_true(gain(box) > 0);
    int64_t blind = integer_at(box, "linked_size");
    shell(box, 0, TUNE "--budget 500 --exportable --link '" LINK "' --out linked");
    int64_t size = integer_at(box, "linked_size");
    assert_true(size < integer_at(box, "linked_baseline_size") && size < blind);
    shell(box, 0,
          "clang-22 $(mlgodb export linked --format replay -o replay) -Oz -fPIC -c u?.cpp "
          "tunable.c;" LINK " u?.o tunable.o -o program;" SIZE_OF,
          "program");
    assert_int_equal(strtoll(box->out, NULL, 10), size);
    shell(box, 0,
          "for i in 1 2; do " TUNE "--budget 500 --link '" LINK
          "' --shard $i/2 --out r$i >&2; done;"
          "mlgodb corpus --merge r1 r2 --json");
    assert_int_equal(integer_at(box, "linked_size"), size);
    shell(box, 0, "mlgodb tune --budget 500 --json --link '" LINK "' -p . u4.cpp");
    assert_int_equal(integer_at(box, "overrides"), 0);
    shell(box, 2, TUNE "--budget 500 --link false --out bad");
    assert_contains(box->err, "the link command failed");
}

static void bad_input_is_named(void **state)
{
    struct sandbox *box = *state;
    make_project(box);
    shell(box, 2, TUNE);
    assert_contains(box->err, "needs --out");
    shell(box, 2, TUNE "--out r --trace t");
    assert_contains(box->err, "takes no --trace");
    shell(box, 2, TUNE "--out r -- clang-22 -c a.c");
    assert_contains(box->err, "none goes after --");
    shell(box, 2, "mlgodb tune --out r -- clang-22 -c a.c");
    assert_contains(box->err, "--out goes with --corpus");
    shell(box, 2, "mlgodb tune");
    assert_contains(box->err, "command is missing");
    shell(box, 1, "echo 'int x = ;' > b.c;" TUNE "--budget 500 --out r");
    assert_int_equal(integer_at(box, "failed"), 1);
    assert_true(gain(box) > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(every_module_is_tuned_and_the_compiler_alone_repeats_it),
        sandbox_test(a_second_run_keeps_what_the_first_found),
        sandbox_test(the_report_is_of_what_was_found),
        sandbox_test(a_kill_loses_nothing),
        sandbox_test(shards_are_merged_and_a_policy_gives_the_start),
        sandbox_test(a_link_refuses_gains_that_the_program_would_not_see),
        sandbox_test(bad_input_is_named),
    };
    return RUN_TESTS(tests);
}
