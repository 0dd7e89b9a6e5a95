#include "support/test.h"

static void walk(struct sandbox *box, int seed, const char *compiler, const char *options)
{
    shell(box, 0,
          "cat mandatory.c pressure.c >both.c; python3 \"$TESTS\"/tools/random_walk.py %d %s "
          "both.c %s",
          seed, compiler, options);
    assert_true(integer_at(box, "branches") >= 3);
    assert_true(integer_at(box, "objects") >= 2);
    assert_true(integer_at(box, "checkpoints") >= 1);
}

static void checkpoints_change_nothing_on_clang_22(void **state)
{
    walk(*state, 1, "clang-22", "");
    assert_true(integer_at(*state, "stacks") > 0 && integer_at(*state, "ranges") > 0);
}

static void checkpoints_change_nothing_without_the_plugin(void **state)
{
    walk(*state, 1, "clang-22", "--no-plugin");
    assert_int_equal(integer_at(*state, "stacks") + integer_at(*state, "ranges"), 0);
}

static void checkpoints_change_nothing_on_clang_19_with_its_twin(void **state)
{
    walk(*state, 3, "clang-19", "");
    assert_true(integer_at(*state, "stacks") > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(checkpoints_change_nothing_on_clang_22),
        sandbox_test(checkpoints_change_nothing_without_the_plugin),
        sandbox_test(checkpoints_change_nothing_on_clang_19_with_its_twin),
    };
    return RUN_TESTS(tests);
}
