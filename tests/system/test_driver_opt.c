/* opt and llc of each release in $MLGODB_TEST_LLVM, a list of patterns in which % stands for the
 * tool's name, such as "%-22 /opt/llvm-17/bin/%". */
#include "support/compiles.h"

typedef void release_check(struct sandbox *box);

static void set_tool(const char *variable, const char *pattern, const char *name)
{
    const char *mark = strchr(pattern, '%');
    assert_non_null(mark);
    char *program = string_format("%.*s%s%s", (int)(mark - pattern), pattern, name, mark + 1);
    setenv(variable, program, 1);
    free(program);
}

/* Runs the check with $OPT and $LLC set for each release. */
static void on_each_release(struct sandbox *box, release_check *check)
{
    const char *given = getenv("MLGODB_TEST_LLVM");
    struct strings patterns = {0};
    assert_true(strings_split(&patterns, given ? given : "%-22 %-19", NULL));
    assert_true(patterns.count > 0);
    shell(box, 0, "cp \"$TESTS\"/data/calls.ll .; chmod u+w calls.ll");
    for (size_t i = 0; i < patterns.count; i++) {
        set_tool("OPT", patterns.items[i], "opt");
        set_tool("LLC", patterns.items[i], "llc");
        check(box);
    }
    strings_release(&patterns);
}

static void check_outputs(struct sandbox *box)
{
    assert_same_as_plain(box, "", "\"$OPT\" '-passes=default<O2>' calls.ll -o calls.bc");
    assert_int_equal(integer_at(box, "decisions"), 6);
    assert_same_as_plain(box, "VARYING=own.yaml",
                         "\"$OPT\" -passes scc-oz-module-inliner -S calls.ll -o=out.ll "
                         "-pass-remarks-output own.yaml");
    assert_same_as_plain(box, "", "\"$OPT\" -O2 -o calls.bc -- calls.ll");
    shell(box, 0,
          "\"$OPT\" -O2 -S <calls.ll >plain.ll\n"
          "mlgodb run -- \"$OPT\" -O2 -S <calls.ll | cmp - plain.ll");
}

static void opt_gives_the_plain_output(void **state)
{
    on_each_release(*state, check_outputs);
}

static void check_advisor_pass(struct sandbox *box)
{
    static const char run[] =
        "mlgodb run --json --policy never %s -- \"$OPT\" -passes=inliner-ml-advisor-release "
        "calls.ll -o %s";
    shell(box, 0, run, "--no-plugin", "without.bc");
    int64_t decisions = integer_at(box, "decisions");
    assert_true(decisions > 0);
    shell(box, 0, run, "", "with.bc; cmp with.bc without.bc");
    assert_int_equal(integer_at(box, "decisions"), decisions);
}

static void the_pass_of_llvms_own_tests_asks_the_policy(void **state)
{
    on_each_release(*state, check_advisor_pass);
}

static void check_features(struct sandbox *box)
{
    shell(box, 0,
          "mlgodb run -- \"$OPT\" -O2 calls.ll -o calls.bc\n"
          "mlgodb dump --format jsonl | grep '\"caller\":\"first\",\"callee\":\"three\"'");
    assert_int_equal(integer_at(box, "features.callee_basic_block_count"), 3);
    assert_int_equal(integer_at(box, "features.inlining_default"), 1);
    assert_int_equal(integer_at(box, "default"), 1);
}

static void the_default_and_the_block_count_are_right(void **state)
{
    on_each_release(*state, check_features);
}

static void check_faults(struct sandbox *box)
{
    shell(box, 0, "mlgodb doctor --json \"$OPT\"");
    assert_true(json_is_true(json_at(box, "compilers.0.probed")));
    assert_int_equal(json_array_size(json_at(box, "compilers.0.faults")),
                     integer_at(box, "compilers.0.llvm") <= 20);
}

static void the_probe_finds_the_fault_up_to_20(void **state)
{
    on_each_release(*state, check_faults);
}

static void check_allocator(struct sandbox *box)
{
    /* Older releases know neither the newer attributes nor the newer flags of instructions. */
    shell(box, 0,
          "clang-19 -O2 -S -emit-llvm pressure.c -o - | sed -E 's/ (nneg|disjoint|nuw|nsw)//g; "
          "/^attributes/d; s/ #[0-9]+//' >pressure.ll; clang-22 pressure.c -o plain\n"
          "for seed in 1 2 3; do\n"
          "  mlgodb run --advisor evict,priority --policy random:$seed -- \"$LLC\" -O2 "
          "-relocation-model=pic -filetype=obj pressure.ll\n"
          "  clang-22 pressure.o -o advised; test $(./advised) = $(./plain)\n"
          "done; rm pressure.o; mlgodb verify; test ! -e pressure.o");
    shell(box, 0, "mlgodb run --json --baseline -- \"$LLC\" -filetype obj pressure.ll");
    assert_true(integer_at(box, "decisions") > 0);
    assert_true(integer_at(box, "baseline_size") > 0);
    int64_t size = integer_at(box, "size");
    assert_int_equal(size, size_of(box, "pressure.o"));
    shell(box, 0, "mlgodb dump --format jsonl | sed -n 1p");
    assert_string_equal(json_string_value(json_at(box, "advisor")), "evict");
}

static void llc_keeps_the_checksum_under_random_advice(void **state)
{
    on_each_release(*state, check_allocator);
}

static void check_silence(struct sandbox *box)
{
    assert_silent(box, 0, "-- \"$OPT\" -passes=inline calls.ll -o calls.bc", "ignores the advisor");
    assert_silent(box, 0, "-- \"$LLC\" -O0 calls.ll", "-O0");
    shell(box, 125, "mlgodb run --advisor inline -- \"$LLC\" calls.ll");
    assert_contains(box->err, "llc has no inliner");
    shell(box, 125, "mlgodb run --advisor evict -- \"$OPT\" -O2 calls.ll");
    assert_contains(box->err, "opt has no register allocator");
}

static void silence_is_explained(void **state)
{
    on_each_release(*state, check_silence);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(opt_gives_the_plain_output),
        sandbox_test(the_pass_of_llvms_own_tests_asks_the_policy),
        sandbox_test(the_default_and_the_block_count_are_right),
        sandbox_test(the_probe_finds_the_fault_up_to_20),
        sandbox_test(llc_keeps_the_checksum_under_random_advice),
        sandbox_test(silence_is_explained),
    };
    return RUN_TESTS(tests);
}
