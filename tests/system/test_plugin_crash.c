/* A plugin that crashes costs only what it would have reported. */
#include "support/test.h"

#include "mlgodb/compiler/tool/plugin.h"

#define CRASH "*(volatile int *)0 = 0;"

/* A copy of mlgodb takes the source that lies beside it. This one crashes on any call of `wrap`,
 * and on all that the allocator does in `f`. */
static void install_faulty_plugin(struct sandbox *box)
{
    unsetenv(PLUGIN_CACHE_VARIABLE);
    shell(box, 0,
          "own=$(dirname \"$(command -v mlgodb)\"); mkdir bin\n"
          "cp \"$own\"/mlgodb{,-devmode,-preload.so} bin\n"
          "sed -e '/^ *addStack(record, call);/i if (callee.getName() == \"wrap\") " CRASH "' "
          "-e '/^ *Register original = allocation.map/i "
          "if (allocation.function.getName() == \"f\") " CRASH "' "
          "-e '/^ *double counts.Free/i if (function.getName() == \"f\") " CRASH "' "
          "\"$own\"/mlgodb-plugin.cpp >bin/mlgodb-plugin.cpp\n"
          "test $(grep -cF '" CRASH "' bin/mlgodb-plugin.cpp) = 3");
}

static void the_compile_goes_on_and_says_so(void **state)
{
    struct sandbox *box = *state;
    install_faulty_plugin(box);
    shell(box, 0,
          "cat mandatory.c pressure.c >both.c; clang-22 -O2 -c both.c -o plain.o\n"
          "bin/mlgodb run --advisor inline,evict,priority --trace t -- clang-22 -O2 -c both.c\n"
          "cmp both.o plain.o");
    assert_contains(box->err, "plugin crashed");
    assert_lacks(strstr(box->err, "plugin crashed") + 1, "plugin crashed");
    shell(box, 0,
          "bin/mlgodb dump --format jsonl t | jq -s '{"
          "callees: [.[] | select(.advisor == \"inline\") | .site.callee] | unique | tostring,"
          "lost: [.[] | select(.context == \"f\") | .range] | unique | tostring,"
          "kept: [.[] | select(.context == \"top\") | .range.class] | all,"
          "by: [.[].default_by | values] | unique | tostring}'");
    assert_contains(text_at(box, "callees"), "[null,\"");
    assert_lacks(text_at(box, "callees"), "wrap");
    assert_string_equal(text_at(box, "lost"), "[null]");
    assert_true(json_is_true(json_at(box, "kept")));
    assert_string_equal(text_at(box, "by"), "[\"llvm\"]");

    /* Advice that goes by the site must not be dropped in silence. */
    shell(box, 0, "mlgodb run --no-plugin --policy always --trace all -- clang-22 -O2 -c both.c");
    shell(box, 125, "bin/mlgodb run --policy trace:all -- clang-22 -O2 -c both.c");
    assert_contains(box->err, "its call site is needed, and cannot be had: the plugin failed");

    /* opt and llc have no handler of their own, and a score without one function is no score. */
    shell(box, 0,
          "clang-22 -O2 -Xclang -disable-llvm-passes -emit-llvm -c both.c\n"
          "bin/mlgodb run -- opt-22 -O2 both.bc -o inlined.bc\n"
          "bin/mlgodb run --objective allocation --json -- llc-22 -O2 inlined.bc");
    assert_true(json_is_null(json_at(box, "size")));
    shell(box, 125,
          "bin/mlgodb-devmode llc-22 -O2 inlined.bc -regalloc-enable-advisor=development"
          " -regalloc-training-log=log");
    assert_contains(box->err, "no allocation score");
    shell(box, 0, "test ! -e log");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(the_compile_goes_on_and_says_so),
    };
    return RUN_TESTS(tests);
}
