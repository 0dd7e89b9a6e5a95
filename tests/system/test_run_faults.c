/* Runs against a stand-in compiler: faults, odd shapes and --channel. */
#include "support/test.h"

#include <signal.h>
#include <zlib.h>

#include "mlgodb/base/file.h"
#include "support/run_host.h"

static void plan_scenario(struct run_host *host, const char *scenario)
{
    char *tool = tests_path("tools/faulty_compiler.py");
    char *command = string_format("python3 '%s' \"my channel\" %s", tool, scenario);
    run_host_plan(host, command, (struct recording){.channel = "my channel"});
    free(command);
    free(tool);
}

static void start_scenario(struct run_host *host, const char *scenario)
{
    plan_scenario(host, scenario);
    run_host_start(host, ROLE_REAL);
}

static void assert_ends(struct run_host *host, enum ending ending, int status, const char *part)
{
    run_host_finish(host);
    assert_contains(host->outcome->message ? host->outcome->message : "", part);
    assert_int_equal(host->outcome->ending, ending);
    assert_int_equal(host->outcome->status, status);
    assert_false(file_exists("my channel.in") || file_exists("my channel.out"));
    run_host_release(host, NULL);
}

static void a_broken_stream_fails_the_run(void **state)
{
    const char *cases[][2] = {
        {"garbage", "cannot follow the compiler's stream at decision 1"},
        {"cut", "cut off at decision 1"},
        {"overlap", "a second observation arrived while an observation was unanswered"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct run_host host;
        start_scenario(&host, cases[i][0]);
        assert_ends(&host, ENDING_FAILED, 125, cases[i][1]);
    }
    shell(*state, 0, "test -z \"$(ls -A \"$TMPDIR\")\"");
}

static void a_crash_keeps_the_last_output(void **state)
{
    (void)state;
    struct run_host host;
    start_scenario(&host, "crash");
    assert_int_equal(run_host_finish(&host), 1);
    assert_string_equal(buffer_text(&host.printed[2]), "about to crash\n");
    assert_ends(&host, ENDING_SIGNALLED, 128 + SIGKILL, "signal 9");
}

static void a_compiler_that_goes_while_it_waits_is_noticed(void **state)
{
    (void)state;
    struct run_host host;
    start_scenario(&host, "leave");
    assert_true(run_host_next(&host));
    run_host_answer(&host, &(int64_t){1});
    while (!host.outcome)
        loop_once(host.options.loop, -1);
    assert_ends(&host, ENDING_FAILED, 125, "went away while decision 1 waited");

    start_scenario(&host, "one_decision");
    assert_true(run_host_next(&host));
    assert_true(run_pid(host.run) > 0);
    kill(run_pid(host.run), SIGHUP);
    while (!host.outcome)
        loop_once(host.options.loop, -1);
    run_answer(host.run, &(int64_t){1});
    assert_ends(&host, ENDING_SIGNALLED, 128 + SIGHUP, "signal 1");
}

static void waiting_for_advice_does_not_count_towards_the_timeout(void **state)
{
    (void)state;
    struct run_host host;
    plan_scenario(&host, "stall");
    host.options.timeout = 3;
    run_host_start(&host, ROLE_REAL);
    assert_true(run_host_next(&host));
    for (double end = clock_now() + host.options.timeout; clock_now() < end;)
        loop_once(host.options.loop, 0.1);
    assert_null(host.outcome);
    assert_ends(&host, ENDING_TIMED_OUT, 124, "timed out after 3 s");
}

static void nor_does_time_for_which_mlgodb_is_suspended(void **state)
{
    struct run_host host;
    plan_scenario(&host, "two_modules");
    host.options.timeout = 3;
    run_host_start(&host, ROLE_REAL);
    assert_true(run_host_next(&host));
    run_host_answer(&host, &(int64_t){1});
    shell(*state, 0, "sleep %g", host.options.timeout);
    assert_true(run_host_next(&host));
    pid_t compiler = run_pid(host.run);
    kill(compiler, SIGSTOP);
    run_host_answer(&host, &(int64_t){1});
    loop_once(host.options.loop, 0);
    loop_once(host.options.loop, 0);
    assert_null(host.outcome);
    kill(compiler, SIGCONT);
    assert_ends(&host, ENDING_EXITED, 0, "");
}

static void advice_larger_than_a_pipe_arrives_whole(void **state)
{
    (void)state;
    enum {
        SIZE = 1 << 20
    };
    struct run_host host;
    struct buffer expected = {0};
    uint8_t *advice = memory_allocate(SIZE, 1);
    start_scenario(&host, "large_advice");
    while (run_host_next(&host)) {
        for (size_t i = 0; i < SIZE; i++)
            advice[i] = (uint8_t)hash_mix(i + (uint64_t)host.index);
        buffer_printf(&expected, "crc %lu\n", crc32(0, advice, SIZE));
        run_host_answer(&host, advice);
    }
    assert_int_equal(host.index, 1);
    assert_string_equal(buffer_text(&host.printed[1]), expected.data);
    assert_ends(&host, ENDING_EXITED, 0, "");
    buffer_release(&expected);
    free(advice);
}

static void odd_shapes_pass_through(void **state)
{
    (void)state;
    struct run_host host;
    start_scenario(&host, "all_types");
    assert_true(run_host_next(&host));
    const struct header *header = &host.observation->schema->header;
    assert_int_equal(header->feature_count, 10);
    for (const struct tensor_spec *spec = header->features; spec < header->features + 10; spec++)
        assert_true(number_to_real(tensor_get(spec, host.observation->bytes + spec->offset, 5)) ==
                    6);
    run_host_answer(&host, (float[]){0.5F, -2});
    run_host_finish(&host);
    assert_string_equal(buffer_text(&host.printed[1]), "0.5 -2.0\n");
    assert_ends(&host, ENDING_EXITED, 0, "");

    start_scenario(&host, "wide_eviction");
    assert_true(run_host_next(&host));
    assert_int_equal(host.observation->schema->advisor->kind, ADVISOR_EVICT);
    run_host_answer(&host, &(int64_t){64});
    run_host_finish(&host);
    assert_string_equal(buffer_text(&host.printed[1]), "64\n");
    assert_ends(&host, ENDING_EXITED, 0, "");
}

static void a_channel_never_replaces_a_file_or_one_in_use(void **state)
{
    struct sandbox *box = *state;
    struct run_host host;
    struct error error;
    plan_scenario(&host, "one_decision");
    write_text("my channel.out", "precious");
    assert_null(run_start(&host.options, &error));
    assert_contains(error.message, "my channel.out exists and is not a FIFO");
    shell(box, 0, "cat my*; rm my*; mkfifo -m 600 'my channel.in'");
    assert_string_equal(box->out, "precious");

    run_host_start(&host, ROLE_REAL);
    assert_null(run_start(&host.options, &error));
    assert_contains(error.message, "another mlgodb is using");
    shell(box, 0, "stat -c %%A my*");
    assert_string_equal(box->out, "prw-------\nprw-------\n");
    assert_ends(&host, ENDING_EXITED, 0, "");
}

static void start_by_hand(struct run_host *host, struct child *child, const char *script)
{
    run_host_plan(host, "", (struct recording){.channel = "my channel"});
    run_host_start(host, ROLE_REAL);
    struct strings command = {0};
    assert_true(strings_split(&command, "sh -c", NULL));
    strings_add(&command, script);
    assert_true(child_start(child, &(struct child_options){.command = &command}, NULL));
    strings_release(&command);
}

static void a_compiler_started_by_hand_is_followed_to_its_end(void **state)
{
    (void)state;
    struct run_host host;
    struct child child;
    start_by_hand(&host, &child,
                  "exec python3 \"$TESTS\"/tools/faulty_compiler.py 'my channel' two_modules");
    for (int64_t i = 0; i < 4; i++) {
        assert_true(run_host_next(&host));
        assert_int_equal(host.observation->module, i / 2);
        assert_int_equal(run_pid(host.run), child.pid);
        run_host_answer(&host, &i);
    }
    assert_ends(&host, ENDING_EXITED, 0, "");
    assert_int_equal(child_wait(&child, NULL), 0);
    child_release(&child, false);
}

static void a_driver_started_by_hand_is_followed_through_its_modules(void **state)
{
    struct run_host host;
    struct child child;
    shell(*state, 0, "cp mandatory.c second.c");
    start_by_hand(&host, &child,
                  "exec clang-22 -O2 -c mandatory.c second.c -mllvm -enable-ml-inliner=release "
                  "-mllvm -inliner-interactive-include-default "
                  "-mllvm '-inliner-interactive-channel-base=my channel'");
    assert_int_equal(run_host_finish(&host), 8);
    assert_ends(&host, ENDING_EXITED, 0, "");
    assert_int_equal(child_wait(&child, NULL), 0);
    child_release(&child, false);
}

static void an_abandoned_compiler_is_not_left_spinning(void **state)
{
    (void)state;
    struct run_host host;
    struct child child;
    start_by_hand(&host, &child,
                  "exec python3 \"$TESTS\"/tools/faulty_compiler.py 'my channel' stall");
    assert_true(run_host_next(&host));
    run_host_release(&host, NULL);
    assert_int_equal(child_wait(&child, NULL), 128 + SIGTERM);
    child_release(&child, false);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(a_broken_stream_fails_the_run),
        sandbox_test(a_crash_keeps_the_last_output),
        sandbox_test(a_compiler_that_goes_while_it_waits_is_noticed),
        sandbox_test(waiting_for_advice_does_not_count_towards_the_timeout),
        sandbox_test(nor_does_time_for_which_mlgodb_is_suspended),
        sandbox_test(advice_larger_than_a_pipe_arrives_whole),
        sandbox_test(odd_shapes_pass_through),
        sandbox_test(a_channel_never_replaces_a_file_or_one_in_use),
        sandbox_test(a_compiler_started_by_hand_is_followed_to_its_end),
        sandbox_test(a_driver_started_by_hand_is_followed_through_its_modules),
        sandbox_test(an_abandoned_compiler_is_not_left_spinning),
    };
    return RUN_TESTS(tests);
}
