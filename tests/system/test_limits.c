/* Input past each stated limit, under a memory cap; and a locale with a decimal comma. */
#include "support/test.h"

/* ASan reserves terabytes of addresses, so there the cap is on each allocation. */
#ifdef __SANITIZE_ADDRESS__
#define CAPPED "export ASAN_OPTIONS=max_allocation_size_mb=48; "
#else
#define CAPPED "ulimit -v 98304; "
#endif

#define SPEC "{\"name\":\"a\",\"type\":\"int64_t\",\"port\":0,\"shape\":[%s]}"

static void a_header_past_a_limit_is_refused_by_name(void **state)
{
    static const char *const cases[][2] = {
        {"9000000", "64 MiB"},
        {"4294967296,4294967296", "64 MiB"},
        {"1,1,1,1,1,1,1,1,1", "rank"},
    };
    struct sandbox *box = *state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        shell(box, 2, "echo '{\"features\":[" SPEC "]}' >log; " CAPPED "mlgodb dump log",
              cases[i][0]);
        assert_contains(box->err, cases[i][1]);
    }
    shell(box, 2,
          "jq -nc '{features: [range(4097) as $i | " SPEC " | .name += \"\\($i)\"]}' >log; " CAPPED
          "mlgodb dump log",
          "1");
    assert_contains(box->err, "4,096");
}

static void a_long_line_is_refused_before_it_is_read(void **state)
{
    struct sandbox *box = *state;
    shell(box, 2,
          "{ printf '{\"features\":['; head -c 5M /dev/zero | tr '\\0' ' '; } >log;"
          "truncate -s 8G log; " CAPPED "mlgodb dump log");
    assert_contains(box->err, "4 MiB");
}

static void a_large_model_and_a_deep_expression_are_refused(void **state)
{
    struct sandbox *box = *state;
    shell(box, 2,
          ": >log; truncate -s 257M m.tflite; " CAPPED "mlgodb eval log --policy model:m.tflite");
    assert_contains(box->err, "256 MiB");
    shell(box, 2, CAPPED "mlgodb dump log --where \"$(printf '(%%.0s' {1..50000})1\"");
    assert_contains(box->err, "256");
}

static void a_decimal_comma_changes_nothing(void **state)
{
    shell(*state, 0,
          "mkdir locales; localedef -i de_DE -f UTF-8 locales/de_DE.UTF-8; export LOCPATH=locales;"
          "test \"$(LC_ALL=de_DE.UTF-8 /usr/bin/printf %%.1f 1)\" = 1,0;"
          "for name in C.UTF-8 de_DE.UTF-8; do (export LC_ALL=$name;"
          "  mlgodb run --force --trace t --json --baseline --timeout 99.5 --advisor priority"
          "    --policy 'expr:li_size * 0.5 + 0.25' -- clang-22 -O2 -c pressure.c;"
          "  mlgodb dump t --format jsonl; mlgodb dump t --format csv; mlgodb stats t;"
          "  mlgodb replay t --batch --ex 'print weight + 1.5' --ex 'info size') >out.$name; done;"
          "grep -q '\"advice\":[0-9]*\\.25' out.C.UTF-8; cmp out.C.UTF-8 out.de_DE.UTF-8");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(a_header_past_a_limit_is_refused_by_name),
        sandbox_test(a_long_line_is_refused_before_it_is_read),
        sandbox_test(a_large_model_and_a_deep_expression_are_refused),
        sandbox_test(a_decimal_comma_changes_nothing),
    };
    return RUN_TESTS(tests);
}
