#include "support/test.h"

#include <fcntl.h>
#include <math.h>
#include <sched.h>
#include <signal.h>
#include <unistd.h>

#include "mlgodb/base/cgroup.h"
#include "mlgodb/base/file.h"
#include "mlgodb/base/hash.h"
#include "mlgodb/base/names.h"
#include "mlgodb/base/text.h"

static void buffers_grow_and_stay_terminated(void **state)
{
    (void)state;
    struct buffer buffer = {0};
    assert_string_equal(buffer_text(&buffer), "");
    buffer_printf(&buffer, "%0500d|%s", 7, "end");
    assert_int_equal(buffer.length, 504);
    buffer_consume(&buffer, 499);
    assert_string_equal(buffer.data, "7|end");
    buffer_release(&buffer);
}

static void quoting_and_splitting_are_inverse(void **state)
{
    (void)state;
    static const char *const words[] = {"plain", "",       "two words",
                                        "it's",  "\"$x\\", "caf\xc3\xa9\n"};
    struct strings list = {0};
    struct strings again = {0};
    struct buffer line = {0};
    struct error error;
    for (size_t i = 0; i < COUNT_OF(words); i++)
        strings_add(&list, words[i]);
    strings_quote(&list, &line);
    assert_true(strings_split(&again, line.data, &error));
    assert_int_equal(again.count, COUNT_OF(words));
    for (size_t i = 0; i < COUNT_OF(words); i++)
        assert_string_equal(again.items[i], words[i]);
    assert_false(strings_split(&again, "a 'b", &error));
    assert_contains(error.message, "not closed");
    strings_release(&list);
    strings_release(&again);
    buffer_release(&line);
}

static void control_codes_are_spelt_out(void **state)
{
    (void)state;
    struct buffer out = {0};
    text_append_safe(&out, "a\x1b[2J\xc2\x9b \xc3\xa9 \xff\xc0\x80\n");
    assert_string_equal(out.data, "a\\x1b[2J\\xc2\\x9b \xc3\xa9 \\xff\\xc0\\x80\\x0a");
    buffer_clear(&out);
    text_append_last_lines(&out, "1\n2\n3\a\n\n", 8, 2);
    assert_string_equal(out.data, "2\n3\\x07");
    buffer_release(&out);
}

static void numbers_are_read_whole_and_grouped(void **state)
{
    (void)state;
    struct buffer out = {0};
    int64_t number = 0;
    assert_true(text_parse_integer("-9223372036854775808", &number));
    assert_true(number == INT64_MIN);
    assert_false(text_parse_integer("9223372036854775808", &number));
    assert_false(text_parse_integer("12x", &number));
    assert_false(text_parse_integer("", &number));
    text_append_grouped(&out, -123456);
    text_append_grouped(&out, 1234);
    assert_string_equal(out.data, "-123,4561,234");
    buffer_release(&out);
}

static void names_keep_their_numbers(void **state)
{
    (void)state;
    struct names names = {0};
    for (size_t i = 0; i < 1000; i++)
        assert_int_equal(names_add(&names, &i, sizeof i), i);
    for (size_t i = 0; i < 2000; i++)
        assert_int_equal(names_find(&names, &i, sizeof i), i < 1000 ? (ptrdiff_t)i : -1);
    names_release(&names);
}

static void hashes_have_their_published_values(void **state)
{
    (void)state;
    struct digest digest = digest_bytes("abc", 3);
    assert_string_equal(digest.text, "a9993e364706816aba3e25717850c26c9cd0d89d");
    digest = digest_bytes(NULL, 0);
    assert_string_equal(digest.text, "da39a3ee5e6b4b0d3255bfef95601890afd80709");
    /* The first output of SplitMix64 from seed 0. */
    assert_true(hash_mix(0) == 0xe220a8397b1dcdafU);
}

static void a_file_is_read_up_to_its_limit_and_digested(void **state)
{
    (void)state;
    struct buffer content = {0};
    struct error error;
    write_text("five", "12345");
    assert_false(file_read("five", 4, &content, &error));
    assert_contains(error.message, "five is larger");
    assert_true(file_read("five", 5, &content, &error));
    assert_string_equal(content.data, "12345");
    struct digest digest;
    assert_true(digest_file("five", &digest, &error));
    assert_string_equal(digest.text, "8cb2237d0679ca88db6464eac60da96345513964");
    assert_false(digest_file(".", &digest, &error));
    assert_contains(error.message, "cannot read .");
    buffer_release(&content);
}

struct rivals {
    struct timer first;
    struct timer second;
    int fired;
};

static void stop_both(void *data)
{
    struct rivals *rivals = data;
    rivals->fired++;
    timer_stop(&rivals->first);
    timer_stop(&rivals->second);
}

static void a_callback_can_stop_one_that_is_due(void **state)
{
    (void)state;
    struct loop *loop = loop_new();
    struct rivals rivals = {0};
    timer_start(&rivals.first, loop, 0, stop_both, &rivals);
    timer_start(&rivals.second, loop, 0, stop_both, &rivals);
    loop_once(loop, -1);
    assert_int_equal(rivals.fired, 1);
    loop_catch(loop, SIGUSR1);
    raise(SIGUSR1);
    loop_once(loop, -1);
    assert_true(loop_take_signal(loop, SIGUSR1));
    assert_false(loop_take_signal(loop, SIGUSR1));
    loop_free(loop);
}

static void run_script(struct capture *capture, const char *script, struct child_options options,
                       double seconds)
{
    struct strings command = {0};
    strings_split(&command, "bash -c", NULL);
    strings_add(&command, script);
    options.command = &command;
    assert_true(capture_run(capture, &options, seconds, NULL));
    strings_release(&command);
}

static void a_child_gets_crossed_descriptors_whole(void **state)
{
    (void)state;
    write_text("a", "A");
    write_text("b", "B");
    int a = open("a", O_RDONLY | O_CLOEXEC);
    int b = open("b", O_RDONLY | O_CLOEXEC);
    struct redirection crossed[] = {{.from = fcntl(a, F_DUPFD_CLOEXEC, 257), .to = 258},
                                    {.from = fcntl(b, F_DUPFD_CLOEXEC, 258), .to = 257}};
    struct capture capture = {0};
    run_script(&capture, "cat <&257; cat <&258",
               (struct child_options){.redirections = crossed, .redirection_count = 2}, 0);
    assert_string_equal(buffer_text(&capture.out), "BA");
    capture_release(&capture);
    close(a);
    close(b);
    close(crossed[0].from);
    close(crossed[1].from);
}

static void a_timeout_ends_the_program(void **state)
{
    (void)state;
    struct capture capture = {0};
    run_script(&capture, "sleep 1000 & wait", (struct child_options){0}, 0.05);
    assert_true(capture.timed_out);
    assert_int_equal(capture.status, 124);
    run_script(&capture, "echo out; echo err >&2; kill -SEGV $$", (struct child_options){0}, 0);
    assert_int_equal(capture.status, 128 + SIGSEGV);
    assert_string_equal(buffer_text(&capture.out), "out\n");
    assert_string_equal(buffer_text(&capture.err), "err\n");
    capture_release(&capture);
}

static void the_tightest_cgroup_counts(void **state)
{
    assert_true(isinf(cgroup_cores(".")) && isinf(cgroup_memory(".")));
    shell(*state, 0,
          "mkdir -p proc/self sys/fs/cgroup/jobs/one; echo 0::/jobs/one/gone >proc/self/cgroup\n"
          "cd sys/fs/cgroup/jobs; echo max >one/memory.max; echo max 100000 >one/cpu.max");
    assert_true(isinf(cgroup_cores(".")) && isinf(cgroup_memory(".")));
    shell(*state, 0,
          "cd sys/fs/cgroup/jobs; echo 5000 >memory.max; echo 7000 >one/memory.high\n"
          "echo 150000 100000 >cpu.max");
    assert_true(cgroup_cores(".") == 1.5 && cgroup_memory(".") == 5000);
    shell(*state, 0,
          "printf '4:memory:/a\\n3:cpuset:/b\\n1:cpu,cpuacct:/a\\n' >proc/self/cgroup\n"
          "cd sys/fs/cgroup; mkdir -p memory/a cpu/a cpu/b; echo 4096 "
          ">memory/a/memory.limit_in_bytes\n"
          "for group in . a b; do echo 1000 >cpu/$group/cpu.cfs_period_us; done\n"
          "echo -1 >cpu/a/cpu.cfs_quota_us; echo 1 >cpu/b/cpu.cfs_quota_us\n"
          "echo 3000 >cpu/cpu.cfs_quota_us");
    assert_true(cgroup_cores(".") == 3 && cgroup_memory(".") == 4096);
}

static void a_loop_on_one_core_never_spins(void **state)
{
    (void)state;
    cpu_set_t all;
    cpu_set_t one;
    assert_int_equal(sched_getaffinity(0, sizeof all, &all), 0);
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
    struct loop *loop = loop_new();
    bool spins = loop_expect_reply(loop);
    loop_free(loop);
    assert_int_equal(sched_setaffinity(0, sizeof all, &all), 0);
    assert_false(spins);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(buffers_grow_and_stay_terminated),
        cmocka_unit_test(quoting_and_splitting_are_inverse),
        cmocka_unit_test(control_codes_are_spelt_out),
        cmocka_unit_test(numbers_are_read_whole_and_grouped),
        cmocka_unit_test(names_keep_their_numbers),
        cmocka_unit_test(hashes_have_their_published_values),
        cmocka_unit_test(a_callback_can_stop_one_that_is_due),
        sandbox_test(a_file_is_read_up_to_its_limit_and_digested),
        sandbox_test(a_child_gets_crossed_descriptors_whole),
        sandbox_test(a_timeout_ends_the_program),
        sandbox_test(the_tightest_cgroup_counts),
        cmocka_unit_test(a_loop_on_one_core_never_spins),
    };
    return RUN_TESTS(tests);
}
