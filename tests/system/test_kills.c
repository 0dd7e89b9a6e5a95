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

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(random_kills_lose_nothing_and_leave_nothing),
    };
    return RUN_TESTS(tests);
}
