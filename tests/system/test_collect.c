#include "support/test.h"

#define STAND_IN "\"$TESTS\"/tools/training-clang"

static void the_log_is_summarised_by_context(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0, "mlgodb collect -o 'a log' --launcher nice -- " STAND_IN);
    assert_contains(box->err, "-enable-ml-inliner=development -training-log=/");
    assert_string_equal(box->out, "a log: 3 decisions in 2 contexts\n"
                                  "decisions  score  context\n"
                                  "        2    1.5  first()\n"
                                  "        1     -2  second\n");
    shell(box, 0, "mlgodb collect --json -o 'a log' -- " STAND_IN);
    assert_int_equal(integer_at(box, "contexts.0.decisions"), 2);
    shell(box, 0, "mlgodb dump --format jsonl 'a log' | wc -l; ls a*");
    assert_string_equal(box->out, "3\na log\n");
}

static void flags_follow_the_advisor_or_the_log_flag(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0, "mlgodb collect --advisor priority -o log -- " STAND_IN);
    assert_contains(box->err, "-regalloc-enable-priority-advisor=development "
                              "-regalloc-priority-training-log=/");
    shell(box, 0,
          "mlgodb collect --log-flag -regalloc-lr-encoder-training-log -o log -- " STAND_IN);
    assert_contains(box->err,
                    "-regalloc-enable-advisor=development -regalloc-training-log=/dev/null "
                    "-regalloc-lr-encoder-training-log=/");
    shell(box, 2, "mlgodb collect --advisor inline,evict -o log -- " STAND_IN);
    shell(box, 2, "mlgodb collect -- " STAND_IN);
}

static void a_missing_log_is_an_empty_result(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0, "echo stale >log; mlgodb collect -o log -- " STAND_IN " silent; test ! -s log");
    assert_string_equal(box->out, "log: 0 decisions in 0 contexts\n");
}

static void failures_leave_an_earlier_log(void **state)
{
    struct sandbox *box = *state;
    shell(box, 2, "echo earlier >log; mlgodb collect -o log -- " STAND_IN " fail");
    assert_contains(box->err, "failed with status 3");
    assert_contains(box->err, "the log so far is in");
    shell(box, 2, "mlgodb collect --timeout 0.2 -o log -- " STAND_IN " hang");
    assert_contains(box->err, "timed out");
    shell(box, 130,
          "rm -f hanging; set -m; mlgodb collect -o log -- " STAND_IN " hang &\n"
          "until test -e hanging; do sleep 0.02; done; kill -INT $!; wait $!");
    assert_contains(box->err, "interrupted");
    shell(box, 0, "grep -x earlier log");
}

static void a_stock_compiler_gives_the_same_log_as_devmode(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0, "mlgodb collect --launcher nice --json -o log -- clang-22 -O2 -c mandatory.c");
    assert_string_equal(box->err, "");
    assert_true(integer_at(box, "decisions") > 0);
    shell(box, 0,
          "mlgodb-devmode clang-22 -O2 -c mandatory.c -mllvm -enable-ml-inliner=development"
          " -mllvm -training-log=direct; cmp log direct");
    shell(box, 0,
          "ln -s \"$(command -v llc-22)\" renamed; clang-22 -O2 -c -emit-llvm pressure.c\n"
          "mlgodb collect --json -o log -- nice -n 1 ./renamed pressure.bc -o pressure.s");
    assert_true(json_number_value(json_at(box, "contexts.0.score")) > 0);

    shell(box, 2, "rm log; mlgodb collect --advisor evict -o log -- clang-19 -O2 -c pressure.c");
    assert_contains(box->err, "needs the plugin");
    shell(box, 2,
          "mlgodb collect --log-flag -regalloc-lr-encoder-training-log -o log"
          " -- clang-22 -O2 -c pressure.c");
    assert_contains(box->err, "built without training logs");
    shell(box, 0, "test -z \"$(find . -name 'log*')\"");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(the_log_is_summarised_by_context),
        sandbox_test(flags_follow_the_advisor_or_the_log_flag),
        sandbox_test(a_missing_log_is_an_empty_result),
        sandbox_test(failures_leave_an_earlier_log),
        sandbox_test(a_stock_compiler_gives_the_same_log_as_devmode),
    };
    return RUN_TESTS(tests);
}
