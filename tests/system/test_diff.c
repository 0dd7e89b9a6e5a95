#include "support/log_script.h"

static void assert_json(struct sandbox *box, const char *path, const char *expected)
{
    char *text = json_dumps(json_at(box, path), JSON_COMPACT | JSON_ENCODE_ANY);
    assert_string_equal(text, expected);
    free(text);
}

static void streams_of_two_versions_differ_in_the_misplaced_default(void **state)
{
    struct sandbox *box = *state;
    save_streams(box, "old", "inline", "clang-19 -O2 -c mandatory.c");
    save_streams(box, "new", "inline", "clang-22 -O2 -c mandatory.c");
    shell(box, 0, "mlgodb diff new/inline.out - --json < new/inline.out");
    assert_json(box, "same", "true");
    assert_json(box, "first", "null");
    shell(box, 1, "mlgodb diff old/inline.out new/inline.out --json");
    assert_json(box, "same", "false");
    assert_int_equal(integer_at(box, "first.index"), 0);
    assert_json(box, "first.features", "[\"inlining_default\"]");
}

static void a_trace_equals_its_stream_and_its_log(void **state)
{
    struct sandbox *box = *state;
    save_streams(box, ".", "inline", "clang-22 -O2 -c mandatory.c");
    shell(box, 0,
          "mlgodb run --trace a.trace -- clang-22 -O2 -c mandatory.c\n"
          "mlgodb dump a.trace --format log -o a.log\n"
          "mlgodb diff a.trace inline.out; mlgodb diff a.log a.trace; mlgodb diff a.trace a.trace");
    assert_string_equal(box->out, "same: 4 decisions paired by context and number\n"
                                  "same: 4 decisions paired by context and number\n"
                                  "same: 4 decisions paired by site\n");
}

static void sites_stay_paired_past_a_new_call(void **state)
{
    struct sandbox *box = *state;
    write_text("calls.c", "int g(int);\n"
                          "int one(int x) { return g(x) + 1; }\n"
                          "int two(int x) { return g(x) + 2; }\n"
                          "int f(int x) { return EXTRA + two(x) * two(x + 1); }\n");
    shell(box, 0,
          "mlgodb run --trace a --policy never -- clang-22 -O2 -c calls.c -DEXTRA=x\n"
          "mlgodb run --trace b --policy 'expr:index == 2' -- clang-22 -O2 -c calls.c"
          " '-DEXTRA=one(x)'");
    shell(box, 1, "mlgodb diff a b --json");
    assert_int_equal(integer_at(box, "pairs_by_site"), 2);
    assert_json(box, "only_b", "{\"count\":1,\"first\":0}");
    assert_json(box, "only_a", "{\"count\":0,\"first\":null}");
    assert_json(box, "advice", "{\"count\":1,\"first\":1}");
    assert_json(box, "first.a", "null");
    shell(box, 1, "mlgodb diff b a");
    assert_contains(box->out, "first divergence: decision 0 (f -> one at calls.c:4:");
    assert_contains(box->out, ", which is only in b\n");
}

static void only_floats_have_a_tolerance(void **state)
{
    struct sandbox *box = *state;
    log_script(box, "specs = [spec('real', 'double', 2), spec('big'), spec('last')]\n"
                    "rows = [([nan, 0.0], 2**62, 0), ([inf, 1e6], 2**62, 0)]\n"
                    "write_rows('a', specs, rows)\n"
                    "write_rows('same', specs, [([-nan, -0.0], 2**62, 0), rows[1]])\n"
                    "write_rows('near', specs, [rows[0], ([inf, 1e6 + 1], 2**62, 0)])\n"
                    "write_rows('far', specs, [rows[0], ([1e308, 1e6], 2**62 + 1, 0)])");
    shell(box, 0, "mlgodb diff a same");
    shell(box, 0, "mlgodb diff a near --tolerance 1e-5");
    shell(box, 1, "mlgodb diff a near --tolerance 1e-7");
    assert_contains(box->out, "first divergence: decision 1 ");
    assert_contains(box->out, "  real[1]  1000000.0  1000001.0\n");
    shell(box, 1, "mlgodb diff a far --tolerance 0.5 --json");
    assert_json(box, "first.features", "[\"real\",\"big\"]");
    assert_int_equal(integer_at(box, "features.1.count"), 1);
    assert_int_equal(integer_at(box, "features.1.first"), 1);
}

static void changed_headers_are_reported(void **state)
{
    struct sandbox *box = *state;
    log_script(box, "write_rows('a', [spec('gone'), spec('wide', 'float', 2), spec('kept'),\n"
                    "                 spec('typed')], [(1, [1, 2], 5, 7)])\n"
                    "write_rows('b', [spec('kept'), spec('wide', 'float', 3), spec('new'),\n"
                    "                 spec('typed', 'float')], [(5, [1, 2, 3], 1, 7)])");
    shell(box, 1, "mlgodb diff a b --json");
    assert_json(box, "added", "[\"new\"]");
    assert_json(box, "removed", "[\"gone\"]");
    assert_json(box, "reshaped", "[\"wide\",\"typed\"]");
    assert_json(box, "first.features", "[\"gone\",\"wide\",\"typed\",\"new\"]");
    assert_int_equal(integer_at(box, "different_pairs"), 0);
    shell(box, 1, "mlgodb diff a b");
    assert_contains(box->out, "reshaped: wide float[2] -> float[3]\n");
}

static void contexts_are_paired_by_name_and_visit(void **state)
{
    struct sandbox *box = *state;
    log_script(box, "header = {'features': [spec('x')], 'score': spec('reward', 'float')}\n"
                    "def log(path, *rows):\n"
                    "    write(path, header, [Record(c, 0, {'x': x}, s) for c, x, s in rows])\n"
                    "log('a', ('f', 1, 0), ('g', 2, 0), ('f', 3, 0), ('h', 4, 0))\n"
                    "log('b', ('g', 2, 0), ('f', 1, 0), ('h', 4, 0), ('f', 3, 1))");
    shell(box, 1, "mlgodb diff a b --json");
    assert_int_equal(integer_at(box, "different_pairs"), 1);
    assert_json(box, "first",
                "{\"index\":2,\"features\":[\"reward\"],\"advice\":false,\"a\":2,\"b\":3}");
    shell(box, 1, ": > empty; mlgodb diff empty a --json");
    assert_json(box, "only_b", "{\"count\":4,\"first\":0}");
    shell(box, 0, "mlgodb diff empty empty");
    shell(box, 2, "mlgodb diff a absent");
    shell(box, 2, "mlgodb diff - - < a");
}

static void a_context_that_comes_back_is_paired_visit_by_visit(void **state)
{
    struct sandbox *box = *state;
    log_script(box, "for name, visits in ('a', [[1], [5, 6]]), ('b', [[1, 2], [5, 6]]):\n"
                    "    write(name, {'features': [spec('x')]}, [Record('f', i, {'x': x}, None)\n"
                    "          for visit in visits for i, x in enumerate(visit)])");
    shell(box, 1, "mlgodb diff --json a b");
    assert_int_equal(integer_at(box, "pairs"), 3);
    assert_int_equal(integer_at(box, "different_pairs"), 0);
    assert_int_equal(integer_at(box, "only_b.first"), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(streams_of_two_versions_differ_in_the_misplaced_default),
        sandbox_test(a_trace_equals_its_stream_and_its_log),
        sandbox_test(sites_stay_paired_past_a_new_call),
        sandbox_test(only_floats_have_a_tolerance),
        sandbox_test(changed_headers_are_reported),
        sandbox_test(contexts_are_paired_by_name_and_visit),
        sandbox_test(a_context_that_comes_back_is_paired_visit_by_visit),
    };
    return RUN_TESTS(tests);
}
