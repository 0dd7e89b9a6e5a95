#include "support/test.h"

static void random_kills_lose_nothing_and_leave_nothing(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0, "python3 \"$TESTS\"/tools/kill_trials.py 200");
    assert_int_equal(integer_at(box, "trials"), 200);
    /* The kills must have come where there was something to lose. */
    assert_true(integer_at(box, "midway") >= 20);
    assert_true(integer_at(box, "with_plugin") >= 20);
    assert_true(integer_at(box, "several_compilers") >= 20);
    assert_true(integer_at(box, "stale") >= 10);
    assert_true(integer_at(box, "fifos") >= 20);
}

/* The launcher holds the real run back until the side run with -g has been stopped. */
static void a_kill_costs_no_subject_that_waits_for_its_names(void **state)
{
    struct sandbox *box = *state;
    write_text("hold", "case \"$*\" in *channel-base*)\n"
                       "    until [ -e go ]; do sleep 0.01; done;;\n"
                       "esac\n"
                       "exec \"$@\"\n");
    shell(box, 0,
          "mlgodb run --advisor evict --trace t --launcher 'sh hold' -- "
          "clang-22 -O2 -c pressure.c & host=$!\n"
          "until namer=$(pgrep -P $host -f stop-before=prologepilog); do sleep 0.01; done\n"
          "kill -STOP $namer; touch go\n"
          "until [ -e pressure.o ]; do sleep 0.01; done\n"
          "kill -KILL $host; wait $host || true\n"
          "mlgodb dump --format jsonl t | jq -s '{all: length, kept: map(.range | values) | "
          "length}'");
    assert_true(integer_at(box, "all") > 50);
    assert_int_equal(integer_at(box, "kept"), integer_at(box, "all"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(random_kills_lose_nothing_and_leave_nothing),
        sandbox_test(a_kill_costs_no_subject_that_waits_for_its_names),
    };
    return RUN_TESTS(tests);
}
