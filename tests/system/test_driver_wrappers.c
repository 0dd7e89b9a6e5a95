/* Compilers that are renamed, wrapped or only imitated. */
#include "support/compiles.h"

#define BARE "\"$TESTS\"/tools/bare_compiler.py"

static void write_script(struct sandbox *box, const char *name, const char *body)
{
    char *text = string_format("#!/bin/sh\n%s\n", body);
    write_text(name, text);
    shell(box, 0, "chmod +x %s", name);
    free(text);
}

static void the_compiler_is_found_behind_prefixes_and_interpreters(void **state)
{
    struct sandbox *box = *state;
    write_text("../wrap.sh", "exec clang-19 \"$@\"\n");
    write_script(box, "../wrap", "exec clang-22 \"$@\"");
    shell(box, 0, "ln -s \"$(command -v clang-19)\" ../renamed");
    assert_same_as_plain(box, "", "timeout 100 ../renamed -O2 -c mandatory.c");
    assert_same_as_plain(box, "", "env UNUSED=1 sh -e ../wrap.sh -O2 -c mandatory.c");
    assert_same_as_plain(box, "", "nice -n 1 ../wrap -O2 -x c++ -c mandatory.c");
}

static void ccache_under_the_compilers_name_writes_nothing(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0, "mkdir ../bin; ln -s \"$(command -v ccache)\" ../bin/clang-22");
    assert_same_as_plain(box, "", "../bin/clang-22 -O2 -c mandatory.c");
}

static void a_wrapper_that_hides_its_jobs_is_still_advised(void **state)
{
    struct sandbox *box = *state;
    write_script(box, "quiet", "exec clang-19 \"$@\" 2>/dev/null");
    shell(box, 0, "mlgodb run --json -- ./quiet -O2 -funroll-loops -c mandatory.c");
    assert_int_equal(integer_at(box, "decisions"), 4);
    shell(box, 0, "mlgodb dump --format jsonl | sed -n 1p");
    assert_int_equal(integer_at(box, "default"), 1);
}

static void a_program_that_only_speaks_the_protocol_is_hosted(void **state)
{
    static const char *const starts[] = {"-- " BARE, "-- python3 " BARE,
                                         "--launcher 'python3 -u' -- " BARE};
    struct sandbox *box = *state;
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        shell(box, 0, "mlgodb run --json --baseline --policy always %s -O2 -c mandatory.c -o out",
              starts[i]);
        assert_int_equal(integer_at(box, "decisions"), 2);
        assert_int_equal(integer_at(box, "overrides"), 1);
        assert_int_equal(integer_at(box, "size"), strlen("start\ninlined\ninlined\n"));
        assert_int_equal(integer_at(box, "baseline_size"), strlen("start\n"));
        assert_contains(box->err, "does not answer --version");
        shell(box, 0, "rm out; mlgodb verify; test ! -e out");
    }
    shell(box, 0, "script -qec 'mlgodb run -- " BARE " -o out' /dev/null; test -s out");
    shell(box, 2, "mlgodb run -- " BARE " -MD -o out; mlgodb verify");
    assert_contains(box->err, "cannot be repeated");
}

static void an_imitation_of_clang_gets_no_dry_run_of_the_command(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          "export VERSION='clang version 22.1.0' STARTS=starts\n"
          "mlgodb run -- " BARE " -O2 -c mandatory.c -o out\n"
          "test $(grep -c mandatory.c starts) = 1; mlgodb dump --format jsonl | sed -n 1p");
    assert_int_equal(integer_at(box, "features.callee_basic_block_count"), 7);
    assert_int_equal(integer_at(box, "default"), 0);
}

static void wrappers_that_crash_or_hang_end_as_compilers_do(void **state)
{
    struct sandbox *box = *state;
    write_script(box, "crash", "echo last words >&2; kill -KILL $$");
    write_script(box, "hang", "touch hanging; exec sleep 1000");
    shell(box, 137, "mlgodb run -- ./crash -O2 -c mandatory.c");
    assert_contains(box->err, "last words");
    shell(box, 124, "timeout -s KILL 50 mlgodb run --timeout 0.2 -- ./hang -O2 -c mandatory.c");
    shell(box, 1,
          "mkdir in; cp \"$TESTS\"/data/calls.ll in\n"
          "timeout -s KILL 50 mlgodb corpus in --compiler ./hang --timeout 0.2 --out out");
    assert_contains(box->out, "timed out");
    shell(box, 143,
          "rm -f hanging; timeout -s KILL 50 mlgodb run -- ./hang -O2 -c mandatory.c &\n"
          "until test -e hanging; do sleep 0.02; done; kill $!; wait $!");
}

static void a_corpus_lists_a_wrappers_own_failure(void **state)
{
    struct sandbox *box = *state;
    write_script(box, "picky",
                 "case $* in *bad.ll*) echo 'error: not this one' >&2; exit 3 ;; esac\n"
                 "exec clang-22 \"$@\"");
    shell(box, 1,
          "mkdir in; cp \"$TESTS\"/data/calls.ll in/good.ll; cp in/good.ll in/bad.ll\n"
          "mlgodb corpus in --compiler ./picky --json");
    assert_int_equal(integer_at(box, "modules.0.decisions"), 6);
    assert_contains(text_at(box, "modules.1.error"), "not this one");
}

static void a_renamed_compiler_on_a_channel_has_its_fault_found(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          "ln -s \"$(command -v opt-19)\" renamed\n"
          "mlgodb run --channel base -- ./renamed -O2 \"$TESTS\"/data/calls.ll -o calls.bc "
          "-enable-ml-inliner=release -inliner-interactive-channel-base=base "
          "-inliner-interactive-include-default\n"
          "mlgodb dump --format jsonl | sed -n 1p");
    assert_int_equal(integer_at(box, "default"), 1);
}

/* mlgodb is held until the first module, which asks nothing, has come and gone. */
static void an_attached_compiler_is_found_between_its_modules(void **state)
{
    struct sandbox *box = *state;
    write_text("leaf.c", "int leaf(void) { return 0; }\n");
    shell(box, 0,
          "mkfifo gate.h; { echo '#include \"gate.h\"'; cat mandatory.c; } >second.c\n"
          "mlgodb run --json --channel base & host=$!\n"
          "until ls -l /proc/$host/fd | grep -c base.out >/dev/null; do sleep 0.02; done\n"
          "kill -STOP $host\n"
          "clang-22 -O2 -c leaf.c second.c -mllvm -enable-ml-inliner=release "
          "-mllvm -inliner-interactive-channel-base=base "
          "-mllvm -inliner-interactive-include-default & compiler=$!\n"
          "exec 9>gate.h; kill -CONT $host\n"
          "until ! test -p base.out || ls -l /proc/$host/fd | grep -c pidfd >/dev/null; do\n"
          "  sleep 0.02\n"
          "done; exec 9>&-; wait $compiler; wait $host");
    assert_int_equal(integer_at(box, "decisions"), 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(the_compiler_is_found_behind_prefixes_and_interpreters),
        sandbox_test(ccache_under_the_compilers_name_writes_nothing),
        sandbox_test(a_wrapper_that_hides_its_jobs_is_still_advised),
        sandbox_test(a_program_that_only_speaks_the_protocol_is_hosted),
        sandbox_test(an_imitation_of_clang_gets_no_dry_run_of_the_command),
        sandbox_test(wrappers_that_crash_or_hang_end_as_compilers_do),
        sandbox_test(a_corpus_lists_a_wrappers_own_failure),
        sandbox_test(a_renamed_compiler_on_a_channel_has_its_fault_found),
        sandbox_test(an_attached_compiler_is_found_between_its_modules),
    };
    return RUN_TESTS(tests);
}
