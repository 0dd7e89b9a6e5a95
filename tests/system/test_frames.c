/* Stack frames, against the plain compiler's -fstack-usage. */
#include "support/test.h"

#define BIG "clang-22 -O2 -c \"$TESTS/data/big_frame.c\""
/* Compares the first column of `info frames` in the file frames with the plain compiler's list. */
#define SAME_AS(list)                                                                              \
    "diff <(awk '$2 ~ /^B/ {print $NF, $1}' frames | sort)"                                        \
    " <(sed 's/.*://' " list " | awk '{print $1, $2}' | sort)"

static void frames_are_those_of_the_plain_compiler(void **state)
{
    struct sandbox *box = *state;
    const char *const setups[][2] = {{"clang-22", ""},
                                     {"clang-19", ""},
                                     {"clang-22", "--advisor evict"},
                                     {"clang-22 -fno-omit-frame-pointer", "--no-plugin"}};
    for (size_t i = 0; i < COUNT_OF(setups); i++)
        shell(box, 0,
              "cat pressure.c \"$TESTS/data/big_frame.c\" > 'a:b.c'; cc='%s -O2 -c a:b.c';"
              "$cc -o listed.o -fstack-usage; $cc -o plain.o; test -s listed.su;"
              "mlgodb %s --batch --ex 'info frames' --ex complete -- $cc -o ours.o > frames;"
              "cmp ours.o plain.o; test ! -e ours.su;" SAME_AS(
                  "listed.su") ";"
                               "mlgodb replay --batch --ex 'info frames' > frames;" SAME_AS(
                                   "listed.su"),
              setups[i][0], setups[i][1]);
}

static void keeping_a_call_lowers_the_frame(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          "mlgodb --batch --ex 'break parse' --ex continue --ex never --ex 'info frames entry'"
          " -- " BIG);
    assert_contains(box->out, "616 B  1336 B    -720  entry\n");
    assert_contains(box->out, "712 B in parse (-624)");
    shell(box, 0, "mlgodb --batch --ex 'break parse' --ex continue --ex whatif -- " BIG);
    assert_contains(box->out, "frame     1336 B -> 616 B  entry");
}

static void the_largest_frame_can_be_the_objective(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0, "mlgodb run --objective frame --policy never --baseline --json -- " BIG);
    assert_int_equal(integer_at(box, "baseline_size"), 1336);
    assert_int_equal(integer_at(box, "size"), 712);
    shell(box, 0,
          "mkdir src; cp \"$TESTS/data/big_frame.c\" src; echo 'int x;' > src/none.c;"
          "mlgodb corpus src --flags -O2 --objective frame --policy never --out out --json");
    assert_int_equal(integer_at(box, "modules.0.size"), 0);
    assert_int_equal(integer_at(box, "modules.1.size"), 712);
    shell(box, 0, "mlgodb corpus --merge out");
    assert_contains(box->out, "largest frame 712 B against 1336 B (-624)");
}

static void a_dynamic_frame_is_marked_and_the_own_list_stays(void **state)
{
    struct sandbox *box = *state;
    write_text("d.c", "void fill(char *);\nvoid grows(int n) { char b[n]; fill(b); }\n");
    shell(box, 0,
          "clang-22 -O2 -c d.c -fstack-usage; mv d.su plain.su;"
          "mlgodb run --objective frame --baseline -- clang-22 -O2 -c d.c -fstack-usage;"
          "cmp d.su plain.su");
    assert_contains(box->err, " B+dynamic in grows (+0)");
}

static void unknown_frames_are_not_guessed(void **state)
{
    struct sandbox *box = *state;
    shell(box, 125, "mlgodb run --objective frame -- " BIG " -flto");
    assert_contains(box->err, "--objective frame needs");
    shell(box, 125, "mlgodb run --objective frame -- " BIG " pressure.c");
    shell(box, 125, "mlgodb run --objective frame -- " BIG " -fsanitize=address");
    assert_contains(box->err, "add -fstack-usage");
    shell(box, 0,
          "mlgodb run --objective frame --json -- " BIG " -fsanitize=address -fstack-usage");
    int64_t largest = integer_at(box, "size");
    shell(box, 0, BIG " -fsanitize=address -fstack-usage; cut -f2 big_frame.su | sort -rn");
    assert_int_equal(largest, strtoll(box->out, NULL, 10));
    shell(box, 0, "mlgodb --batch --ex 'info frames' -- " BIG " -flto || true");
    assert_contains(box->err, "the stack frames are unknown");
    shell(box, 0, "mlgodb replay --batch --ex 'info frames' $TESTS/data/version-1.trace || true");
    assert_contains(box->err, "the stack frames are unknown");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(frames_are_those_of_the_plain_compiler),
        sandbox_test(keeping_a_call_lowers_the_frame),
        sandbox_test(the_largest_frame_can_be_the_objective),
        sandbox_test(a_dynamic_frame_is_marked_and_the_own_list_stays),
        sandbox_test(unknown_frames_are_not_guessed),
    };
    return RUN_TESTS(tests);
}
