/* `mlgodb run` and `verify` on real compilers. */
#include "support/test.h"

#define COMPILE "clang-22 -Oz -c reader.c"

static void defaults_give_the_plain_build_in_silence(void **state)
{
    struct sandbox *box = *state;
    for (int version = 19; version <= 22; version += 3) {
        shell(box, 0,
              "clang-%d -Oz -c reader.c -o plain.o; mlgodb run -- clang-%d -Oz -c reader.c;"
              "cmp plain.o reader.o",
              version, version);
        assert_string_equal(box->out, "");
        assert_string_equal(box->err, "");
    }
}

static void the_size_cap_is_lifted_unless_it_is_asked_for(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          "clang++-22 -O2 -c regex.cpp -o plain.o & mlgodb run --json -- clang++-22 -O2 -c "
          "regex.cpp; wait $!; cmp plain.o regex.o");
    int64_t decisions = integer_at(box, "decisions");
    shell(box, 0, "mlgodb dump --format jsonl | jq -s 'map(select(.site)) | length'");
    assert_int_equal(integer_at(box, ""), decisions);
    shell(box, 0, "mlgodb run --json --size-cap -- clang++-22 -O2 -c regex.cpp");
    assert_in_range(integer_at(box, "decisions"), 1, decisions - 1);
    assert_contains(box->err, "size cap");
}

static void the_report_matches_llvm_size(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          COMPILE " -o plain.o; mlgodb run --policy never --baseline --json -- " COMPILE " >json;"
                  "size() { llvm-size-22 $1 | awk 'NR == 2 { print $1 }'; };"
                  "jq -e --argjson a $(size reader.o) --argjson b $(size plain.o) "
                  "'.size == $a and .baseline_size == $b and $a != $b and .overrides == 2 and "
                  "(.reward - (1 - ($a + 1e-4) / ($b + 1e-4)) | fabs) < 1e-9' json");
}

static void llvm_19_gets_both_its_default_and_its_count(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          "mlgodb run -- clang-19 -Oz -c reader.c; mlgodb dump --format jsonl | "
          "jq -j '\"\\(.default)/\\(.features.callee_basic_block_count) \"'");
    assert_string_equal(box->out, "0/4 0/4 0/1 0/1 0/1 1/1 0/1 0/4 0/1 1/1 ");
    shell(box, 0,
          "mlgodb run -- clang-19 -Oz -c -x c - -o out.o <reader.c;"
          "mlgodb dump --format jsonl | jq -s '.[5]'");
    assert_int_equal(integer_at(box, "default"), 1);
    assert_true(json_is_null(json_at(box, "features.callee_basic_block_count")));
}

static void illegal_advice_fails_the_run(void **state)
{
    struct sandbox *box = *state;
    shell(box, 125, "mlgodb run --advisor evict --policy expr:99 -- clang-22 -O2 -c pressure.c");
    assert_contains(box->err, "decision 0");
    assert_contains(box->err, "illegal");
    shell(box, 0, "test ! -e pressure.o");
    shell(box, 125, "mlgodb run --advisor evict --max-decisions 3 -- clang-22 -O2 -c pressure.c");
    assert_contains(box->err, "decision 3");
    assert_contains(box->err, "eviction loop");
}

static void a_policys_priority_is_saturated_and_counted(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0, "mlgodb run --json --advisor priority --policy expr:-1 -- " COMPILE);
    assert_true(integer_at(box, "decisions") > 0);
    assert_int_equal(integer_at(box, "saturated"), integer_at(box, "decisions"));
    assert_contains(box->err, "saturated");
    shell(box, 0, "mlgodb dump --format jsonl | jq -se 'all(.advice == 0)'");
}

/* The oracle is the stream that an independent host saved, printed by an independent reader. */
static void print_gives_the_text_of_llvms_host(void **state)
{
    static const char *const cases[][3] = {
        {"inline", "clang-22 -Oz -c reader.c",
         "-mllvm -enable-ml-inliner=release -mllvm -inliner-interactive-channel-base=ch "
         "-mllvm -inliner-interactive-include-default"},
        {"inline", "clang-19 -Oz -c reader.c",
         "-mllvm -enable-ml-inliner=release -mllvm -inliner-interactive-channel-base=ch "
         "-mllvm -inliner-interactive-include-default"},
        {"evict", "clang-22 -O2 -c pressure.c",
         "-mllvm -regalloc-enable-advisor=release -mllvm "
         "-regalloc-evict-interactive-channel-base=ch"},
        {"priority", "clang-22 -O2 -c pressure.c",
         "-mllvm -regalloc-enable-priority-advisor=release "
         "-mllvm -regalloc-priority-interactive-channel-base=ch"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        shell(*state, 0,
              "python3 \"$TESTS/support/refhost.py\" --save . %s %s;"
              "{ python3 \"$TESTS/tools/training_log.py\" %s.out; echo; } >expected;"
              "mlgodb run --channel ch --print --policy %s -- %s %s >printed;"
              "grep -q 'observation: 5' printed; cmp expected printed; test ! -e ch.in -a ! -e "
              "ch.out",
              cases[i][0], cases[i][1], cases[i][0], i == 1 ? "never" : "default", cases[i][1],
              cases[i][2]);
}

static void a_channel_passes_priorities_unchanged(void **state)
{
    shell(*state, 0,
          "mlgodb run --channel ch --policy expr:-1 -- " COMPILE
          " -mllvm -regalloc-enable-priority-advisor=release"
          " -mllvm -regalloc-priority-interactive-channel-base=ch;"
          "mlgodb dump --format jsonl | jq -se 'length > 0 and all(.advice == -1)'");
}

static void a_trace_is_not_replaced_without_force(void **state)
{
    struct sandbox *box = *state;
    shell(box, 125, "echo mine >t; mlgodb run --trace t -- " COMPILE);
    assert_contains(box->err, "--force");
    shell(box, 0, "grep -q mine t; mlgodb run --trace t --force -- " COMPILE "; mlgodb verify t");
}

static void a_full_disk_stops_the_session(void **state)
{
    static const char *const ways[] = {"run", "--batch --ex continue"};
    struct sandbox *box = *state;
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        shell(box, 125,
              "ulimit -S -f 40; mlgodb %s --force --trace t --advisor evict --launcher "
              "'prlimit --fsize=unlimited' -- clang-22 -O2 -c pressure.c",
              ways[i]);
        assert_contains(box->err, "File too large");
        shell(box, 0, "mlgodb dump t --format jsonl | jq -se 'length > 0'");
    }
}

static void verify_leaves_the_users_files_alone(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          "mlgodb run --policy random:3 --advisor inline,evict,priority -- " COMPILE " -g -MD;"
          "rm reader.o reader.d; ls >before; cd /; mlgodb verify; cd - >&2; ls | cmp - before");
    assert_contains(box->out, "identical");
    assert_contains(box->err, "running");
}

static void verify_names_the_first_divergence(void **state)
{
    struct sandbox *box = *state;
    shell(box, 1,
          "mlgodb run -- " COMPILE "; sed -i 's/value \\* 2/value * 2 + fail(0)/' reader.c;"
          "mlgodb verify");
    assert_contains(box->out, "input changed: ");
    assert_contains(box->out, "recorded ");
    assert_contains(box->out, "reader.c:");
    shell(box, 1, "mlgodb verify --json");
    assert_true(json_is_false(json_at(box, "same")));
    assert_in_range(integer_at(box, "first.index"), 0, 5);
    assert_true(json_array_size(json_at(box, "first.features")) > 0);
}

static void verify_compares_the_output_too(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0, "mlgodb run --trace t -- " COMPILE "; mlgodb verify t -- " COMPILE " -Wall");
    shell(box, 1, "sed -i 's/short/SHORT/' reader.c; mlgodb verify t");
    assert_contains(box->out, "the output differs");
    shell(box, 1, "mlgodb verify t -- clang-22 -O0 -c reader.c");
    assert_contains(box->out, "decision 0");
    shell(box, 2, "mlgodb verify t -- no-such-compiler");
}

static void verify_checks_as_much_as_was_recorded(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0, "mlgodb --batch --ex 'step 3' -- " COMPILE "; mlgodb verify");
    assert_contains(box->out, "same: 4 decisions; the recording stops there");
}

static void verify_tells_whether_a_crash_repeats(void **state)
{
    struct sandbox *box = *state;
    write_text("crash.c", "#pragma clang __debug crash\n");
    shell(box, 0, "mlgodb run -- " COMPILE " crash.c -fno-crash-diagnostics || mlgodb verify");
    assert_contains(box->out, "10 decisions, and the compile fails again");
    shell(box, 1, ": >crash.c; mlgodb verify");
    assert_contains(box->out, "is now 0");
}

static void closed_standard_streams_spoil_nothing(void **state)
{
    shell(*state, 0,
          "mlgodb run --baseline --trace t -- " COMPILE " -v <&- >&- 2>&-;"
          "mlgodb dump t >text 2>complaints; test -s text -a ! -s complaints");
}

static void only_lost_output_is_a_failure(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0, "mlgodb run --print --advisor evict -- clang-22 -O2 -c pressure.c | head -1");
    assert_string_equal(box->err, "");
    shell(box, 2, "mlgodb replay --batch --ex 'print 1' >/dev/full");
    assert_contains(box->err, "cannot write to standard output");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(defaults_give_the_plain_build_in_silence),
        sandbox_test(the_size_cap_is_lifted_unless_it_is_asked_for),
        sandbox_test(the_report_matches_llvm_size),
        sandbox_test(llvm_19_gets_both_its_default_and_its_count),
        sandbox_test(illegal_advice_fails_the_run),
        sandbox_test(a_policys_priority_is_saturated_and_counted),
        sandbox_test(print_gives_the_text_of_llvms_host),
        sandbox_test(a_channel_passes_priorities_unchanged),
        sandbox_test(a_trace_is_not_replaced_without_force),
        sandbox_test(a_full_disk_stops_the_session),
        sandbox_test(verify_leaves_the_users_files_alone),
        sandbox_test(verify_names_the_first_divergence),
        sandbox_test(verify_compares_the_output_too),
        sandbox_test(verify_checks_as_much_as_was_recorded),
        sandbox_test(verify_tells_whether_a_crash_repeats),
        sandbox_test(closed_standard_streams_spoil_nothing),
        sandbox_test(only_lost_output_is_a_failure),
    };
    return RUN_TESTS(tests);
}
