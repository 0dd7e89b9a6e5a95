/* What is said where accepting every default does not give the plain build. */
#include "support/test.h"

#define DIFFERS "with no override, this still differs from the plain build: "
#define CAUSE DIFFERS "LLVM's heuristic inlines emit into itself"

static void every_report_names_a_function_inlined_into_itself(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0, "mlgodb run --baseline --trace t -- clang-22 -O2 -c self_call.c");
    assert_contains(box->err, CAUSE);
    shell(box, 0, "mlgodb replay t --batch --ex 'info size'");
    assert_contains(box->out, CAUSE);
    shell(box, 0, "mlgodb --batch --ex 'info size' -- clang-22 -O2 -c self_call.c");
    assert_contains(box->out, CAUSE);
    shell(box, 0,
          "mlgodb replay t --batch --ex 'pane outcome' --ex zoom --ex 'screenshot - 200x20'");
    assert_contains(box->out, CAUSE);
    shell(box, 1, "mlgodb bisect t");
    assert_contains(box->out, CAUSE);
    shell(box, 0, "mkdir src; cp self_call.c src; mlgodb corpus src --out out");
    assert_contains(box->out, "self_call.c: " CAUSE);
    shell(box, 0, "mlgodb corpus --merge out --json");
    assert_contains(text_at(box, "modules.0.caveat"), CAUSE);
    shell(box, 0, "echo '{\"reset\":[\"clang-22\",\"-O2\",\"-c\",\"self_call.c\"]}' | mlgodb env");
    assert_contains(text_at(box, "caveat"), CAUSE);
}

static void nothing_is_said_of_an_equal_build_or_an_override(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          "mlgodb run --baseline -- clang-22 -Oz -c reader.c;"
          "mlgodb run --baseline --policy never -- clang-22 -Oz -c reader.c");
    assert_lacks(box->err, "no override");
    shell(box, 0,
          "mlgodb run --baseline --advisor evict --policy default -- clang-19 -O2 -c pressure.c");
    assert_contains(box->err, DIFFERS "the allocator's default is a stand-in");
}

static void tune_is_never_worse_than_the_plain_build(void **state)
{
    struct sandbox *box = *state;
    shell(
        box, 0,
        "clang-22 -Oz -c self_call.c -o plain.o;"
        "mlgodb tune --json --trace t -- clang-22 -Oz -MD -c self_call.c; cmp plain.o self_call.o;"
        "test -s self_call.d; mlgodb verify t >&2");
    assert_int_equal(integer_at(box, "size"), integer_at(box, "baseline_size"));
    assert_true(json_is_true(json_at(box, "plain")));
    assert_string_equal(text_at(box, "trace"), "t");
    assert_contains(box->err, "inlines emit into itself");
}

static void a_failed_baseline_shows_the_error(void **state)
{
    struct sandbox *box = *state;
    write_text("clang",
               "#!/bin/sh\ncase $* in *-enable-ml-inliner*|*'-###'*) ;;\n"
               "*reader.c*) echo 'error: no luck today' >&2; exit 3;; esac\nexec \"$@\"\n");
    shell(box, 0,
          "chmod +x clang; mlgodb run --baseline --trace t --launcher ./clang -- clang-22 -Oz -c "
          "reader.c");
    assert_contains(box->err, "the plain build failed with status 3: error: no luck today");
    shell(box, 0, "mlgodb replay t --batch --ex 'info size'");
    assert_contains(box->out, "no luck today");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(every_report_names_a_function_inlined_into_itself),
        sandbox_test(nothing_is_said_of_an_equal_build_or_an_override),
        sandbox_test(tune_is_never_worse_than_the_plain_build),
        sandbox_test(a_failed_baseline_shows_the_error),
    };
    return RUN_TESTS(tests);
}
