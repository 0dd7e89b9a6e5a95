/* What a run owes its surroundings: no file touched, no process left, and the true cause named. */
#include "support/test.h"

#include "mlgodb/base/file.h"
#include "support/run_host.h"

/* Bash functions. A process that has ended may linger as a zombie where init does not reap. */
#define WAITING                                                                                    \
    "alive() { grep -qs '^State:.[^Z]' /proc/$1/status; }\n"                                       \
    "await() { until \"$@\"; do sleep 0.01; done; }\n"                                             \
    "ends() { for _ in {1..2000}; do alive $1 || return 0; sleep 0.01; done; kill -9 $1; false; "  \
    "}\n"

static void only_the_real_run_writes_outside_scratch(void **state)
{
    struct sandbox *box = *state;
    write_text("logger", "case \"$*\" in *channel-base*) echo run >>log; : >\"$TMPDIR\"/t;; esac\n"
                         "exec \"$@\"\n");
    shell(box, 0,
          "mlgodb run --launcher 'sh logger' -- clang-22 -O2 -c mandatory.c; rm \"$TMPDIR\"/t\n"
          "mlgodb verify; mlgodb replay --batch --ex whatif\n"
          "test $(wc -l <log) = 1; test -z \"$(ls -A \"$TMPDIR\")\"\n"
          "MLGODB_NO_LANDLOCK=1 mlgodb verify; test $(wc -l <log) = 2");
}

static void a_refused_write_is_trouble_and_names_the_file(void **state)
{
    struct sandbox *box = *state;
    write_text("strict",
               "case \"$*\" in *channel-base*) echo run >>my.log || exit;; esac; exec \"$@\"\n");
    shell(box, 0, "mlgodb run --launcher 'sh strict' -- clang-22 -O2 -c mandatory.c");
    shell(box, 2, "mlgodb verify 2>&1");
    assert_contains(box->out, "only in its scratch folder");
    assert_contains(box->out, "my.log: Permission denied");
}

static void a_harmless_refusal_does_not_hide_a_compile_error(void **state)
{
    struct run_host host;
    write_text("logger", "echo run >>log; exec \"$@\"\n");
    shell(*state, 0, "echo oops >>mandatory.c");
    run_host_plan(
        &host, "clang-22 -O2 -c mandatory.c",
        (struct recording){.launcher = {.items = (char *[]){"sh", "logger", NULL}, .count = 2}});
    run_host_start(&host, ROLE_SIDE);
    run_host_finish(&host);
    assert_contains(buffer_text(&host.printed[2]), "Permission denied");
    assert_int_equal(host.outcome->ending, ENDING_EXITED);
    assert_null(host.outcome->message);
    run_host_release(&host, NULL);
}

static void the_compiler_sees_the_users_kind_of_output(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0, "python3 \"$TESTS\"/tools/stdout_kinds.py -- clang-22 -O2 -S mandatory.c -o -");
    assert_string_equal(box->out, "pipe\nfile\nsocket\nterminal\ndevice\n");
    shell(box, 0,
          "python3 \"$TESTS\"/tools/stdout_kinds.py --json -- clang-22 -O2 -S mandatory.c -o -");
    assert_string_equal(box->out, "pipe\npipe\npipe\npipe\npipe\n");
}

static void standard_output_is_measured_where_it_is_the_compilers_alone(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          "clang-22 -O2 -c mandatory.c -o plain.o; size=$(size plain.o | awk 'END { print $1 }')\n"
          "run() { mlgodb run -- clang-22 -O2 -c mandatory.c -o -; }\n"
          "size() { mlgodb replay --batch --ex 'info size'; }\n"
          "run | cmp - plain.o; size | grep \" $size B\"\n"
          "run >out.o; cmp out.o plain.o; size | grep \" $size B\"; mlgodb verify\n"
          "{ echo first; clang-22 -O2 -c mandatory.c -o -; } >plain\n"
          "{ echo first; run; } >out; cmp out plain; echo =; size");
    assert_lacks(strstr(box->out, "\n=\n"), " B");
    shell(box, 0,
          "mlgodb --trace a --batch --ex 'print callee' --ex continue --"
          "  clang-22 -O2 -S mandatory.c -o - >out\n"
          "mlgodb run --trace b -- clang-22 -O2 -S mandatory.c -o - >out 2>&1\n"
          "for trace in a b; do mlgodb replay $trace --batch --ex 'info size'; done | grep yours");
    assert_string_equal(box->out, "yours: unknown\nyours: unknown\n");
}

/* Each notes the compiler's number, and starts a daemon that has the compiler's arguments. */
static const char escaping[] =
    "case \"$*\" in *-###*) exec \"$@\";; *channel-base*waiting.c*|*waiting.c*channel-base*) ;;\n"
    "*) exec \"$@\";; esac\n"
    "setsid timeout 60 sh -c 'echo $$ >daemon; sleep 60; :' \"$@\" </dev/null >/dev/null 2>&1 &\n"
    "setsid timeout 60 sh -c 'echo $$ >compiler; exec \"$@\"' sh \"$@\"\n";

static void strays_end_with_the_run_and_daemons_do_not(void **state)
{
    /* A compiler that includes a FIFO never comes to its channel. */
    static const char *const sources[] = {"mandatory.c", "fifo"};
    static const char *const endings[] = {"kill -9 $host", "kill -TERM $host"};
    struct sandbox *box = *state;
    write_text("escaping", escaping);
    shell(box, 0, "mkfifo fifo");
    for (size_t i = 0; i < 2 * COUNT_OF(sources); i++)
        shell(box, 0,
              WAITING "rm -f compiler daemon; echo '#include \"%s\"' >waiting.c\n"
                      "mlgodb run --policy 'exec:sleep 60' --launcher 'sh escaping' --"
                      "  clang-22 -O2 -c waiting.c & host=$!\n"
                      "ready() { test -s daemon && test -s compiler &&"
                      "  ls -l /proc/$(<compiler)/%s | grep %s; }\n"
                      "await ready; %s; wait $host || true; ends $(<compiler)\n"
                      "alive $(<daemon); kill $(cut -d' ' -f4 /proc/$(<daemon)/stat)",
              sources[i / 2], i / 2 ? "exe" : "fd", i / 2 ? "clang" : "inline.in", endings[i % 2]);
}

static void no_stray_outlasts_a_session_or_a_timeout(void **state)
{
    shell(*state, 0,
          "cp mandatory.c stray$$.c; mkfifo fifo; echo '#include \"fifo\"' >stalled$$.c\n"
          "mlgodb --batch --ex step -- timeout 60 clang-22 -O2 -c stray$$.c\n"
          "mlgodb run --timeout 0.5 -- timeout 60 setsid clang-22 -O2 -c stalled$$.c || test $? = "
          "124\n"
          "test -z \"$(grep -lsaE \"(stray|stalled)$$[.]c\" /proc/[0-9]*/cmdline)\"");
}

static void a_compiler_started_by_hand_ends_when_mlgodb_is_killed(void **state)
{
    shell(*state, 0,
          WAITING "mlgodb run --channel 'c[1]' --policy 'exec:sleep 60' & host=$!\n"
                  "await test -p 'c[1].out'\n"
                  "timeout 60 clang-22 -O2 -c mandatory.c -mllvm -enable-ml-inliner=release"
                  "  -mllvm '-inliner-interactive-channel-base=c[1]' & compiler=$!\n"
                  "ready() { ls -l /proc/$(xargs </proc/$compiler/task/$compiler/children)/fd |"
                  "  grep -F 'c[1].out'; }\n"
                  "await ready; kill -9 $host; wait $compiler || test $? = 143");
}

static void a_file_size_limit_is_named(void **state)
{
    struct sandbox *box = *state;
    write_text("large.c", "#include \"mandatory.c\"\nchar large[4 << 20] = {1};\n");
    shell(box, 0,
          "mlgodb run --trace t -- clang-22 -O2 -c large.c; ulimit -c 0 -f 1024\n"
          "plain=0; clang-22 -O2 -c large.c 2>/dev/null || plain=$?; test $plain != 0\n"
          "status=0; mlgodb run -- clang-22 -O2 -c large.c || status=$?; test $status = $plain\n"
          "status=0; mlgodb verify t 2>&1 || status=$?; test $status = 2");
    assert_contains(box->err, "ulimit -f");
    assert_contains(box->out, "ulimit -f");
}

/* The launcher sets the limit, since the sanitizers leave mlgodb itself no room for one. */
static void a_lack_of_memory_is_named(void **state)
{
    write_text("tight", "case \"$*\" in *channel-base*) ulimit -c 0; ulimit -d 100000;; esac\n"
                        "exec \"$@\"\n");
    write_text("large.c", "char large[1 << 28] = {[(1 << 28) - 1] = 1};\n");
    (void)state;
    for (enum role role = ROLE_REAL; role <= ROLE_SIDE; role++) {
        struct run_host host;
        run_host_plan(
            &host, "clang-22 -O2 -c large.c -fno-crash-diagnostics",
            (struct recording){.launcher = {.items = (char *[]){"sh", "tight", NULL}, .count = 2}});
        run_host_start(&host, role);
        run_host_finish(&host);
        assert_non_null(host.outcome->message);
        assert_contains(host.outcome->message, "memory ran out");
        assert_int_equal(host.outcome->ending == ENDING_FAILED, role == ROLE_SIDE);
        run_host_release(&host, NULL);
    }
}

static void the_baseline_names_functions_inlined_into_themselves(void **state)
{
    static const char *const cases[][2] = {
        {"clang-22 -O2 -c self_call.c",
         "LLVM's heuristic inlines emit into itself, which its ML advisor refuses without asking"},
        {"clang-19 -O2 -c self_call.c",
         "LLVM's heuristic inlines emit into itself, which its ML advisor refuses without asking"},
        {"clang-22 -O2 -c mandatory.c", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct run_host host;
        struct digest plain;
        shell(*state, 0, "%s -o plain.o", cases[i][0]);
        assert_true(digest_file("plain.o", &plain, NULL));
        run_host_plan(&host, cases[i][0], (struct recording){0});
        run_host_start(&host, ROLE_BASELINE);
        run_host_finish(&host);
        assert_string_equal(host.outcome->message ? host.outcome->message : "", cases[i][1]);
        assert_string_equal(host.outcome->digest.text, plain.text);
        run_host_release(&host, NULL);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(only_the_real_run_writes_outside_scratch),
        sandbox_test(a_refused_write_is_trouble_and_names_the_file),
        sandbox_test(a_harmless_refusal_does_not_hide_a_compile_error),
        sandbox_test(the_compiler_sees_the_users_kind_of_output),
        sandbox_test(standard_output_is_measured_where_it_is_the_compilers_alone),
        sandbox_test(strays_end_with_the_run_and_daemons_do_not),
        sandbox_test(no_stray_outlasts_a_session_or_a_timeout),
        sandbox_test(a_compiler_started_by_hand_ends_when_mlgodb_is_killed),
        sandbox_test(a_file_size_limit_is_named),
        sandbox_test(a_lack_of_memory_is_named),
        sandbox_test(the_baseline_names_functions_inlined_into_themselves),
    };
    return RUN_TESTS(tests);
}
