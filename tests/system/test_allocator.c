/* The register allocator through the plugin: LLVM's own choice, and names. */
#include "support/test.h"

#define EVICT "mlgodb run --force --advisor evict "
#define COUNT(filter) "mlgodb dump --format jsonl | jq -s 'map(select(" filter ")) | length'"

static void assert_plain(struct sandbox *box, const char *advisors, const char *command)
{
    shell(box, 0, "OPTIONS='--advisor %s' \"$TESTS\"/tools/same-as-plain %s", advisors, command);
    assert_int_equal(integer_at(box, "overrides"), 0);
    shell(
        box, 0,
        "jq -se 'map(select(.advisor != \"inline\")) | (map(.advisor) | unique | length) == 2 and "
        "all(.default_by == \"llvm\" and .range.class)' ../decisions");
}

static void every_default_gives_the_plain_build_on_each_target(void **state)
{
    struct sandbox *box = *state;
    static const char *const targets[] = {"x86_64", "aarch64", "riscv64", "thumbv7m-none-eabi"};
    shell(box, 0, "cp \"$TESTS\"/data/wide.c .");
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        char *command = string_format("clang-22 --target=%s -O2 -c wide.c", targets[i]);
        assert_plain(box, "inline,evict,priority", command);
        free(command);
    }
}

static void it_works_under_llc_and_lld(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          "clang-22 -O2 -g -fPIC -emit-llvm -c pressure.c; clang-22 -O2 -fPIC -flto=thin -c "
          "pressure.c hot_loop.c");
    assert_plain(box, "evict,priority", "llc-22 -O2 -filetype=obj pressure.bc -o llc.o");
    shell(box, 0, "jq -se 'any(.range.variables | length > 0)' ../decisions");
    assert_plain(box, "evict,priority", "ld.lld-22 -shared pressure.o hot_loop.o -o thin.so");
    assert_plain(box, "evict,priority", "clang-22 -O2 -flto -fuse-ld=lld -fPIC -shared pressure.c");
}

static void names_come_from_a_side_run_without_debug_information(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          "names() { mlgodb dump --format jsonl | jq -c '[.range, .candidates]'; };" EVICT
          "-- clang-22 -O2 -g -c pressure.c; names >with;" EVICT
          "-- clang-22 -O2 -c pressure.c; names | cmp - with; ! grep -q debug_info pressure.o");
    assert_string_equal(box->err, "");
    shell(box, 0, COUNT(".range.variables | length > 0"));
    assert_true(strtol(box->out, NULL, 10) > 40);
}

static void names_pass_through_intermediate_files(void **state)
{
    struct sandbox *box = *state;
    static const char *const ways[] = {"-c -save-temps", "-flto=thin -fuse-ld=lld"};
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        shell(box, 0, EVICT "-- clang-22 -O2 %s pressure.c -o out; ! grep -q debug_info out",
              ways[i]);
        shell(box, 0, COUNT(".range.variables | length > 0"));
        assert_true(strtol(box->out, NULL, 10) > 20);
    }
}

static void a_back_end_out_of_reach_is_named(void **state)
{
    struct sandbox *box = *state;
    static const char *const advisors[] = {"evict", "inline,evict"};
    for (size_t i = 0; i < COUNT_OF(advisors); i++) {
        shell(box, 0, "mlgodb run --advisor %s -- clang-22 -O2 -fembed-bitcode -c pressure.c",
              advisors[i]);
        assert_contains(box->err, "under -fembed-bitcode");
        shell(box, 0, "mlgodb verify");
    }
    shell(box, 125,
          "mlgodb run --objective allocation -- clang-22 -O2 -fembed-bitcode -c pressure.c");
}

static void a_function_that_differs_costs_only_its_own_names(void **state)
{
    struct sandbox *box = *state;
    write_text("after.c", "int after(volatile int *p) { int first = *p, second = *p; *p = first * "
                          "second; return first + second; }\n");
    shell(box, 0,
          "cat hot_loop.c after.c >both.c;"
          "compile='clang-22 --target=amdgcn-amd-amdhsa -mcpu=gfx900 -nogpulib -O2 -c both.c';"
          "$compile -o plain.o; mlgodb run --advisor priority -- $compile; cmp plain.o both.o");
    assert_contains(box->err, "variables have no names where -g changes a function's code");
    assert_string_equal(strchr(box->err, '\n'), "\n");
    shell(box, 0,
          "mlgodb dump --format jsonl | jq -sc 'all(.range.class), (map(.context + \" \" + "
          ".range.variables[]) | unique)'");
    assert_string_equal(box->out, "true\n[\"after first\",\"after p\",\"after second\"]\n");
    shell(box, 0,
          "mlgodb --batch --advisor priority --ex 'break if variable == \"second\"' --ex continue "
          "--ex 'advise 0' --ex reverse-step --ex 'info mir' --ex 'print variable' -- "
          "clang-22 --target=amdgcn-amd-amdhsa -mcpu=gfx900 -nogpulib -O2 -c both.c");
    assert_contains(box->out, "FLAT_LOAD_DWORD");
    assert_contains(box->out, "\nsecond\n");
}

static void a_launcher_may_run_one_compile_at_a_time(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0, "touch lock;" EVICT "-- flock lock clang-22 -O2 -c pressure.c");
    assert_string_equal(box->err, "");
    shell(box, 0, COUNT(".range.variables | length > 0"));
    assert_true(strtol(box->out, NULL, 10) > 40);
}

static void the_stand_in_remains(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          EVICT "--no-plugin --trace old -- clang-22 -O2 -c pressure.c -o old.o;" COUNT(
              ".default_by != \"stand-in\" or .range or .candidates"));
    assert_string_equal(box->out, "0\n");
    assert_string_equal(box->err, "");
    shell(box, 0,
          EVICT "--policy lightest --json -- clang-22 -O2 -c pressure.c; cmp old.o pressure.o");
    assert_true(integer_at(box, "overrides") > 0);
    shell(box, 0,
          "mlgodb verify; mlgodb verify old; mlgodb verify old -- clang-22 -O2 -c pressure.c");
}

static void a_missing_plugin_is_named_once(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0, EVICT "-- clang-19 -O2 -c pressure.c 2>&1");
    assert_contains(box->out, "a stand-in: LLVM 19 lacks");
    assert_string_equal(strchr(box->out, '\n'), "\n");
    shell(box, 125, EVICT "--objective allocation -- clang-19 -O2 -c pressure.c");
    assert_contains(box->err, "--objective allocation needs the plugin: LLVM 19");
    shell(box, 0, "mlgodb doctor --json clang-19");
    assert_int_equal(json_array_size(json_at(box, "compilers.0.plugin_advisors")), 1);
    assert_string_equal(text_at(box, "compilers.0.plugin_advisors.0"), "inline");
    assert_contains(text_at(box, "compilers.0.no_plugin"), "LLVM 19");
    shell(box, 0, "mlgodb doctor clang-22 | grep -x '  plugin  *yes'");
}

static void exact_priorities_do_not_repeat_without_it(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          "mlgodb run --advisor priority --trace priority -- clang-22 -O2 -c pressure.c;" EVICT
          "--trace evict -- clang-22 -O2 -c pressure.c");
    shell(box, 0, "MLGODB_PLUGIN_CACHE=/dev/null/none mlgodb verify evict");
    shell(box, 2, "MLGODB_PLUGIN_CACHE=/dev/null/none mlgodb verify priority");
    assert_contains(box->err, "repeat only with the plugin");
}

static void the_objective_takes_the_place_of_the_size(void **state)
{
    struct sandbox *box = *state;
    shell(
        box, 0,
        EVICT
        "--objective allocation --policy lightest --baseline --json -- clang-22 -O2 -c pressure.c");
    double ratio =
        json_number_value(json_at(box, "size")) / json_number_value(json_at(box, "baseline_size"));
    assert_true(ratio > 1.20 && ratio < 1.22);
    shell(box, 0,
          "echo 'int datum = 1;' >data.c; mlgodb run --objective allocation --json -- clang-22 -O2 "
          "-c data.c");
    assert_int_equal(integer_at(box, "size"), 0);
    shell(box, 0, "mlgodb run --objective allocation --json -- clang-22 -O0 -c pressure.c");
    assert_true(json_is_null(json_at(box, "size")));
    shell(box, 2, "mlgodb run --objective speed -- clang-22 -O2 -c data.c");
    shell(box, 2, "mlgodb run --objective size --score true -- clang-22 -O2 -c data.c");
    shell(box, 125, "mlgodb run --objective allocation -- clang-22 -O2 -flto -c data.c");
    assert_contains(box->err, "allocates no registers");
}

static void a_fork_and_a_fresh_compile_agree(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          EVICT "-- clang-22 -O2 -c hot_loop.c; mlgodb dump --format jsonl --where 'index == 9' |"
                "jq -r '.default as $own | [.candidates[] | select(.position != "
                "$own)][0].register' >register");
    shell(box, 0,
          "for how in --no-init --no-checkpoints; do mlgodb --batch $how --advisor evict --ex "
          "'goto 20' "
          "--ex 'goto 9' --ex \"advise $(cat register)\" --ex complete -- clang-22 -O2 -c "
          "hot_loop.c -o ./$how.o;"
          "mlgodb dump --format jsonl >./$how; done; cmp ./--no-init ./--no-checkpoints;"
          "cmp ./--no-init.o ./--no-checkpoints.o; ! cmp -s ./--no-init.o hot_loop.o");
    shell(box, 0,
          "jq -sr '.[9] | .advice as $it | .candidates[] | select(.position == $it).register' "
          "./--no-init | cmp - register");
    shell(box, 2,
          "mlgodb --batch --advisor evict --ex 'advise xmm3' -- clang-22 -O2 -c hot_loop.c");
    assert_contains(box->err,
                    "'xmm3' is no register that can be had here; the legal choices are 0 (rax)");
}

static void breakpoints_know_variables_and_lines(void **state)
{
    struct sandbox *box = *state;
    static const char *const cases[][2] = {
        {"if variable == \"e0\"", ".range.variables | index(\"e0\")"},
        {"if variable ~ \"[gh]0\"", ".range.variables | index(\"g0\") or index(\"h0\")"},
        {"hot_loop.c:12", ".range.lines | index(12)"},
    };
    shell(box, 0, EVICT "--trace t -- clang-22 -O2 -c hot_loop.c; mlgodb pack t -o packed");
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        shell(box, 0,
              "first=$(mlgodb dump t --format jsonl | jq -s 'map(select(%s))[0].index'); test "
              "$first -gt 0;"
              "stop() { mlgodb $1 --batch --ex 'break %s' --ex continue --ex 'print index' "
              "\"${@:2}\"; };"
              "test $(stop debug --advisor evict -- clang-22 -O2 -c hot_loop.c) = $first;"
              "test $(stop replay packed) = $first",
              cases[i][1], cases[i][0]);
    shell(box, 0,
          "mlgodb --batch --advisor evict --no-plugin --ex 'break hot_loop.c:12' -- clang-22 -O2 "
          "-c hot_loop.c");
    assert_contains(box->err, "with the plugin");
}

static void any_of_several_variables_matches(void **state)
{
    struct sandbox *box = *state;
    write_text(
        "two.c",
        "long g(long);\nlong f(long first) { long second = first; return g(1) * second; }\n");
    shell(
        box, 0,
        "mlgodb run --advisor priority --policy 'expr:variable == \"second\" ? 7 : default' -- "
        "clang-22 -O2 -c two.c;"
        "for name in first second; do mlgodb dump --format jsonl --where \"variable == '$name'\" |"
        "jq -se 'length > 0 and all(.advice == 7 and (.range.variables | length == 2))'; done");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(every_default_gives_the_plain_build_on_each_target),
        sandbox_test(it_works_under_llc_and_lld),
        sandbox_test(names_come_from_a_side_run_without_debug_information),
        sandbox_test(names_pass_through_intermediate_files),
        sandbox_test(a_back_end_out_of_reach_is_named),
        sandbox_test(a_function_that_differs_costs_only_its_own_names),
        sandbox_test(a_launcher_may_run_one_compile_at_a_time),
        sandbox_test(the_stand_in_remains),
        sandbox_test(a_missing_plugin_is_named_once),
        sandbox_test(exact_priorities_do_not_repeat_without_it),
        sandbox_test(the_objective_takes_the_place_of_the_size),
        sandbox_test(a_fork_and_a_fresh_compile_agree),
        sandbox_test(breakpoints_know_variables_and_lines),
        sandbox_test(any_of_several_variables_matches),
    };
    return RUN_TESTS(tests);
}
