/* The bound on memory: its setting, and sessions that are measured from outside. */
#include "support/test.h"

#include <stdio.h>

#include "mlgodb/base/gauge.h"
#include "mlgodb/base/loop.h"

enum {
    MEBIBYTE = 1 << 20
};

static void the_bound_follows_the_cgroup_the_jobs_and_the_user(void **state)
{
    unsetenv(GAUGE_VARIABLE);
    assert_in_range(gauge_bound(".", 1), 1, 2048L * MEBIBYTE);
    shell(*state, 0,
          "mkdir -p proc/self sys/fs/cgroup/job; echo 0::/job >proc/self/cgroup\n"
          "echo %d >sys/fs/cgroup/job/memory.max",
          400 * MEBIBYTE);
    assert_int_equal(gauge_bound(".", 1), 200 * MEBIBYTE);
    assert_int_equal(gauge_bound(".", 64), 200 * MEBIBYTE);
    setenv(GAUGE_VARIABLE, "300", 1);
    assert_int_equal(gauge_bound(".", 64), 300 * MEBIBYTE);
    setenv(GAUGE_VARIABLE, "100000", 1);
    assert_int_equal(gauge_bound(".", 1), 400 * MEBIBYTE);
    assert_int_equal(gauge_bound("none", 1), 100000L * MEBIBYTE);
    unsetenv(GAUGE_VARIABLE);
}

static void a_bad_bound_is_refused_before_anything_is_compiled(void **state)
{
    struct sandbox *box = *state;
    static const char *const values[] = {"0", "-5", "2G", "1.5", "99999999999999999"};
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        shell(box, 0,
              "if " GAUGE_VARIABLE "=%s mlgodb run -- clang-22 -O2 -c reader.c; then exit 1; fi\n"
              "test ! -e reader.o",
              values[i]);
        assert_contains(box->err, GAUGE_VARIABLE " must be a positive number of mebibytes");
        assert_contains(box->err, values[i]);
    }
}

static size_t jobs_within(const char *bound, size_t jobs)
{
    setenv(GAUGE_VARIABLE, bound, 1);
    struct loop *loop = loop_new();
    jobs = gauge_jobs(loop_gauge(loop), jobs);
    loop_free(loop);
    unsetenv(GAUGE_VARIABLE);
    return jobs;
}

static void only_the_jobs_that_fit_may_start(void **state)
{
    (void)state;
    assert_int_equal(jobs_within("1", 8), 1);
    assert_int_equal(jobs_within("1000", 8), 3);
    assert_int_equal(jobs_within("1000", 2), 2);
}

static void a_corpus_waits_for_room(void **state)
{
    struct sandbox *box = *state;
    write_text("score", "mkdir busy || touch overlap; sleep 0.1; rmdir busy\n"
                        "echo all $(wc -c <\"$1\")\n");
    shell(box, 0,
          "for name in a b c; do cp reader.c $name.c; done\n"
          "jq -n '[(\"a\", \"b\", \"c\") | {file: \"\\(.).c\", "
          "command: \"clang-22 -Oz -c \\(.).c\"}]' >compile_commands.json\n"
          "export " GAUGE_VARIABLE "=1\n"
          "mlgodb corpus . -j3 --policy always --out out --score \"sh $PWD/score\"\n"
          "test ! -e overlap");
    assert_contains(box->out, "3 modules");
}

/* Changes an early decision from a late one, and gives the peak in MiB. */
static int travel(struct sandbox *box, int bound, const char *object)
{
    shell(box, 0,
          GAUGE_VARIABLE "=%d python3 \"$TESTS/support/process_memory.py\" mlgodb --batch "
                         "--no-plugin --ex 'goto 400' --ex 'info checkpoints' --ex 'goto 200' "
                         "--ex 'advise no' --ex complete -- clang-22 -Oz -w -c image.c -o %s",
          bound, object);
    const char *line = strstr(box->out, "peak: ");
    assert_non_null(line);
    return (int)strtol(line + strlen("peak: "), NULL, 10);
}

static void a_session_stays_within_its_bound_and_builds_the_same(void **state)
{
    struct sandbox *box = *state;
    int least = travel(box, 1, "least.o");
    assert_contains(box->out, "no checkpoints: the runs alone leave no room");
    assert_contains(box->out, "the bound is 1 MiB");
    int most = travel(box, 2000, "most.o");
    int bound = (least + most) / 2;
    assert_in_range(travel(box, bound, "bounded.o"), 1, bound);
    assert_contains(box->out, "checkpoints parked: ");
    assert_lacks(box->out, "parked: 0");
    shell(box, 0, "cmp least.o most.o; cmp bounded.o most.o");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(the_bound_follows_the_cgroup_the_jobs_and_the_user),
        sandbox_test(a_bad_bound_is_refused_before_anything_is_compiled),
        sandbox_test(only_the_jobs_that_fit_may_start),
        sandbox_test(a_corpus_waits_for_room),
        sandbox_test(a_session_stays_within_its_bound_and_builds_the_same),
    };
    return RUN_TESTS(tests);
}
