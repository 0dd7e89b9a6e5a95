/* What each subcommand makes of a closed trace with a changed byte. */
#include "support/traces.h"

static void check_subcommands(struct sandbox *box, int64_t decisions)
{
    static const char *const commands[] = {
        "dump bad --format csv",        "stats bad",         "lint bad",
        "eval bad --policy never",      "diff bad bad",      "diff good bad",
        "eval good --policy trace:bad", "pack bad -o sound",
    };
    struct timeline *timeline = traces_create("good");
    traces_fill(timeline, decisions);
    traces_close(timeline);
    shell(box, 0,
          "cp good bad; printf '\\125\\252' | "
          "dd of=bad bs=1 seek=$(($(stat -c %%s good) / 2)) conv=notrunc");
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        shell(box, 2, "mlgodb %s >out", commands[i]);
        assert_contains(box->err, "bad is damaged in the record at byte");
    }
    /* The decisions before the damage are all there, and right. */
    shell(box, 0, "mlgodb diff --json sound good || true");
    assert_int_equal(integer_at(box, "different_pairs"), 0);
    assert_in_range(integer_at(box, "pairs"), decisions * 4 / 10, decisions * 6 / 10);
}

static void a_small_trace_gives_status_2(void **state)
{
    check_subcommands(*state, 200);
}

static void so_does_one_that_the_debugger_opens_unchecked(void **state)
{
    struct sandbox *box = *state;
    check_subcommands(box, 120000);
    shell(box, 0, "test $(stat -c %%s bad) -gt $((8 << 20))");
    shell(box, 2, "mlgodb replay bad --batch --ex 'break if callee_users < 0' --ex continue");
    assert_contains(box->err, "bad is damaged in the record at byte");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(a_small_trace_gives_status_2),
        sandbox_test(so_does_one_that_the_debugger_opens_unchecked),
    };
    return RUN_TESTS(tests);
}
