/* clang's commands give the plain build's files under mlgodb, and side runs touch none of them. */
#include "support/compiles.h"

#define ALL_ADVISORS "--advisor inline,evict,priority"

static void write_main(void)
{
    write_text("main.c", "int top(int);\n"
                         "static int square(int x) { return x * x; }\n"
                         "int other(int x) { return square(x) + 3; }\n"
                         "int main(int count, char **words) { return top(count) == 0; }\n");
}

static void check_flags(struct sandbox *box, const char *settings, const char *flags)
{
    char *command = string_format("clang-22 -O2 mandatory.c %s", flags);
    assert_same_as_plain(box, settings, command);
    free(command);
}

static void objects_match(void **state)
{
    check_flags(*state, "", "-c");
    assert_int_equal(integer_at(*state, "decisions"), 4);
    check_flags(*state, "", "-c -g");
    check_flags(*state, "", "-c -g -gsplit-dwarf -o split.o");
    check_flags(*state, "", "-c -fsanitize=address,undefined");
    check_flags(*state, "", "-c -fpseudo-probe-for-profiling");
    assert_same_as_plain(*state, "", "clang-19 -Oz -c mandatory.c");
    assert_same_as_plain(*state, "", "clang++-22 -O2 -x c++ -c mandatory.c");
}

static void outputs_that_vary_still_verify(void **state)
{
    static const char *const flags[] = {"-frecord-command-line", "-fembed-bitcode=all",
                                        "-g -save-temps=obj", "-S -g -grecord-command-line",
                                        "-g --target=x86_64-pc-windows-msvc"};
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        shell(*state, 0, "mlgodb run --json -- clang-22 -O2 -c mandatory.c %s; mlgodb verify >&2",
              flags[i]);
        assert_int_equal(integer_at(*state, "decisions"), 4);
    }
}

static void ir_and_assembly_match(void **state)
{
    check_flags(*state, "", "-c -flto");
    check_flags(*state, "", "-c -flto=thin -g -Xclang -fthin-link-bitcode=thin.bc");
    check_flags(*state, "", "-S -emit-llvm");
    check_flags(*state, "", "-S");
}

/* A record tells of the advisor that decided, and a trace of the time, so their bytes vary. */
static void by_products_are_the_real_runs_alone(void **state)
{
    check_flags(*state, "VARYING='*.opt.*'", "-c -fsave-optimization-record");
    check_flags(*state, "VARYING='*.opt.*'", "-c -flto -fsave-optimization-record=bitstream");
    check_flags(*state, "", "-c --coverage -fstack-usage --serialize-diagnostics notes.dia");
    check_flags(*state, "VARYING=mandatory.json", "-c -ftime-trace -MJ entry.json");
    check_flags(*state, "", "-c -save-temps");
}

static void dependency_files_match(void **state)
{
    write_text("local.h", "#include <stddef.h>\n");
    check_flags(*state, "", "-c -include local.h -MD");
    check_flags(*state, "", "-c -include local.h -MMD -MP -MF own.d");
    check_flags(*state, "", "-c -include local.h -Wp,-MMD,own.d");
}

static void module_caches_are_left_alone(void **state)
{
    struct sandbox *box = *state;
    write_text("local.h", "#include <stddef.h>\n");
    shell(box, 0,
          "mlgodb run -- clang-22 -O2 -c -include local.h -fmodules -fmodules-cache-path=cache "
          "mandatory.c; test -d cache; rm -r cache; mlgodb verify; test ! -e cache");
}

static void several_jobs_match(void **state)
{
    write_main();
    check_flags(*state, "", "-c main.c");
    assert_int_equal(integer_at(*state, "decisions"), 5);
    check_flags(*state, "VARYING='link.*'", "main.c -Wl,-Map,link.map,--dependency-file=link.d");
    check_flags(*state, "", "-c -fno-integrated-cc1 -fno-integrated-as");
}

static void response_files_and_cc1_match(void **state)
{
    struct sandbox *box = *state;
    write_text("outer.rsp", "\xef\xbb\xbf-O2\r\n\r\n@inner.rsp -o 'an object.o'");
    write_text("inner.rsp", "-c -flto \"mandatory.c\"");
    assert_same_as_plain(box, "", "clang-22 @outer.rsp");
    assert_same_as_plain(box, "", "clang-22 -cc1 -O2 -emit-obj mandatory.c");
    shell(box, 0, "clang-22 -O2 -c -emit-llvm -Xclang -disable-llvm-passes mandatory.c");
    assert_same_as_plain(box, "", "clang-22 -cc1 -O2 -emit-obj -x ir mandatory.bc -o from-ir.o");
    assert_same_as_plain(box, "", "clang-22 -O2 -c -- mandatory.c");
}

static void sizes_are_llvm_sizes_on_every_target(void **state)
{
    static const char *const targets[] = {"x86_64-linux-gnu",       "aarch64-linux-gnu",
                                          "powerpc64-linux-gnu",    "arm64-apple-macos",
                                          "x86_64-w64-windows-gnu", "wasm32"};
    struct sandbox *box = *state;
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        char *flags = string_format("-c --target=%s -o cross.o", targets[i]);
        check_flags(box, "", flags);
        int64_t size = integer_at(box, "size");
        shell(box, 0, "clang-22 -O2 mandatory.c %s", flags);
        assert_int_equal(size, size_of(box, "cross.o"));
        free(flags);
    }
}

static void standard_streams_pass_through(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          "clang-22 -O2 -x c -c - -o plain.o <mandatory.c\n"
          "mlgodb run -- clang-22 -O2 -x c -c - -o - <mandatory.c | cmp - plain.o\n"
          "mlgodb dump --format jsonl | grep -c '\"callee\":\"wrap\"'");
    assert_string_equal(box->out, "2\n");
    shell(box, 2, "mlgodb verify");
    assert_contains(box->err, "standard input");
    shell(box, 0,
          "clang-22 -O2 -S mandatory.c -o plain.s\n"
          "mlgodb run -- clang-22 -O2 -S mandatory.c -o - | cmp - plain.s; mlgodb verify");
}

static void launchers_and_wrappers_work(void **state)
{
    struct sandbox *box = *state;
    check_flags(box, "OPTIONS='--launcher nice'", "-c");
    assert_same_as_plain(box, "", "env -u UNUSED nice -n 3 clang-22 -O2 -c mandatory.c");
    /* The plain build fills the cache, which must not answer in the compiler's place. */
    assert_same_as_plain(box, "", "ccache clang-22 -O2 -c mandatory.c");
    write_text("../vendor-cc", "#!/bin/sh\nexec clang-19 \"$@\" -O2\n");
    shell(box, 0, "chmod +x ../vendor-cc");
    assert_same_as_plain(box, "", "../vendor-cc -c mandatory.c");
}

static void odd_paths_work(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          "mkdir \"it's \\\"é\\\" \\$x\" '../t m,p'; cp mandatory.c \"it's \\\"é\\\" \\$x/a b.c\"");
    assert_same_as_plain(box, "TMPDIR=\"$PWD/../t m,p\"",
                         "clang-22 -O2 -g -c it*/'a b.c' -o 'ü \\ .o' -MD");
}

static void a_working_directory_is_followed(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0, "mkdir inner; mv mandatory.c inner; touch inner/local.h; echo stale >out.o");
    check_flags(box, "", "-c -working-directory \"$PWD\"/inner -include local.h -o out.o");
    shell(box, 0, "echo >>inner/mandatory.c; echo >>inner/local.h; mlgodb verify ../trace");
    assert_contains(box->out, "mandatory.c");
    assert_contains(box->out, "local.h");
}

static void unknown_outputs_rule_out_side_runs(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          "mlgodb run --json --baseline -- clang-22 -O2 -c mandatory.c "
          "-mllvm -info-output-file=statistics.txt");
    assert_int_equal(integer_at(box, "decisions"), 4);
    assert_true(json_is_null(json_at(box, "baseline_size")));
    assert_contains(box->err, "-info-output-file");
}

static void options_that_only_sound_like_outputs_allow_side_runs(void **state)
{
    check_flags(*state, "", "-c -fno-builtin-log -mllvm -cache-line-size=64");
    check_flags(*state, "", "-c --target=riscv64-linux-gnu -mno-save-restore");
    check_flags(*state, "", "-c -Xclang -plugin-arg-style -Xclang check-stack-allocated");
    shell(*state, 2,
          "mlgodb run -- clang-22 -O2 -c mandatory.c -Xclang -plugin-arg-index -Xclang index.json\n"
          "mlgodb verify");
}

static void edits_to_any_input_are_noticed(void **state)
{
    struct sandbox *box = *state;
    write_text("flags", "-O2 -isystem system");
    shell(box, 0,
          "mkdir system; touch 'system/d\"p.h'; echo '#include <d\"p.h>' >local.h\n"
          "printf 'top:1:1\\n 1: 1\\n' >profile.txt\n"
          "mlgodb run -- clang-22 @flags -include local.h -fprofile-sample-use=profile.txt -c "
          "mandatory.c\n"
          "for file in flags local.h system/* profile.txt mandatory.c; do echo >>\"$file\"; done\n"
          "mlgodb verify || true");
    static const char *const files[] = {"flags", "local.h", "d\"p.h", "profile.txt", "mandatory.c"};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        assert_contains(box->out, files[i]);
}

static void only_listed_variables_are_recorded(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          "mkdir headers; touch headers/local.h\n"
          "CPATH=headers TOKEN=a-secret mlgodb run --trace ../trace -- clang-22 -O2 -c "
          "-include local.h mandatory.c\n"
          "mlgodb verify ../trace; grep -q CPATH=headers ../trace");
    shell(box, 1, "grep a-secret ../trace");
}

static void silence_is_explained(void **state)
{
    struct sandbox *box = *state;
    write_text("broken.c", "int f( {\n");
    write_text("leaf.c", "int main(void) { return 0; }\n");
    write_text("empty.s", "");
    assert_silent(box, 0, "-- clang-22 -c mandatory.c", "-O0");
    assert_silent(box, 0, "-- clang-22 -O2 -E mandatory.c -o out.i", "only preprocesses");
    assert_silent(box, 0, "-- clang-22 -O2 -fsyntax-only mandatory.c", "generates no code");
    assert_silent(box, 0, "-- clang-22 -O2 -c -Xclang -disable-llvm-passes mandatory.c",
                  "-disable-llvm-passes");
    assert_silent(box, 1, "-- clang-22 -O2 -c broken.c", "failed with an error");
    assert_silent(box, 1, "-- clang-22 -O2 -c absent.c", "failed with an error");
    assert_silent(box, 1, "--baseline -- clang-22 -O2 -c absent.c", "rejects the command: no such");
    assert_silent(box, 0, "-- clang-22 -O2 -c leaf.c", "about no call");
    assert_silent(box, 0, "-- clang-22 -Werror -O2 leaf.o -o leaf", "only links");
    assert_silent(box, 0, "-- clang-22 -Werror -c empty.s", "only assembles");
    assert_silent(box, 0, "-- clang-22 --version", "compiles nothing");
    assert_silent(box, 0, "--advisor evict -- clang-22 -O2 -c leaf.c", "never had to evict");
    assert_silent(box, 0, "--advisor evict -- clang-22 -O2 -c -flto pressure.c", "output is IR");
}

static void unusable_commands_are_refused(void **state)
{
    struct sandbox *box = *state;
    shell(box, 125, "mlgodb run -- gcc -O2 -c mandatory.c");
    assert_contains(box->err, "gcc is not one of LLVM's");
    shell(box, 125, "mlgodb run -- no-such-clang -O2 -c mandatory.c");
    assert_contains(box->err, "no such program");
    shell(box, 125, "mlgodb run -- \"$TESTS\"/tools/old-clang -O2 -c mandatory.c");
    assert_contains(box->err, "too old");
    shell(box, 125,
          "mlgodb run -- clang-22 -O2 -c mandatory.c -mllvm -inliner-interactive-channel-base=b");
    assert_contains(box->err, "--channel");
    shell(box, 0, "test ! -e mandatory.o");
}

static void it_serves_as_a_launcher_under_make(void **state)
{
    struct sandbox *box = *state;
    write_main();
    write_text("Makefile", "CFLAGS = -O2 -Werror -MMD\n"
                           "all: program pressure\n"
                           "program: main.o mandatory.o\n\t$(CC) $^ -o $@\n");
    shell(box, 0,
          "unset MAKEFLAGS; make -s -j4 CC=clang-22; cksum program pressure *.o *.d >../sums\n"
          "rm program pressure *.o *.d; make -s -j4 CC='mlgodb run -- clang-22'\n"
          "cksum program pressure *.o *.d | diff ../sums -");
    assert_string_equal(box->out, "");
}

static void random_advice_keeps_the_checksum(void **state)
{
    shell(*state, 0,
          "sed 's/__attribute__((noinline))/static/' pressure.c >calls.c\n"
          "clang-22 -O0 calls.c -o plain; ./plain >expected\n"
          "for clang in clang-22 clang-19; do for seed in 1 2 3 4; do\n"
          "  mlgodb run " ALL_ADVISORS " --policy random:$seed -- $clang -O2 calls.c -o advised\n"
          "  ./advised | cmp - expected; cksum <advised >>sums\n"
          "  test $(mlgodb dump --format jsonl | cut -d, -f2 | sort -u | wc -l) = 3\n"
          "done; done; test $(sort -u sums | wc -l) -gt 2");
}

static void embeddings_arrive(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          "cp \"$TESTS\"/data/ir2vec-vocabulary.json vocabulary.json\n"
          "mlgodb run -- clang-22 -O2 -c mandatory.c -mllvm -ir2vec-vocab-path=vocabulary.json "
          "-mllvm -ml-inliner-ir2vec-vocab-file=vocabulary.json; mlgodb verify >&2\n"
          "mlgodb dump --format jsonl | sed -n 1p");
    assert_int_equal(json_array_size(json_at(box, "features.callee_embedding")), 3);
    assert_string_equal(json_string_value(json_at(box, "site.callee")), "call");
}

static void a_channel_gets_nothing_added(void **state)
{
    struct sandbox *box = *state;
    shell(
        box, 0,
        "flags='-mllvm -enable-ml-inliner=release -mllvm -inliner-interactive-channel-base=base'\n"
        "mlgodb run --channel base --policy never -- clang-19 -O2 -c mandatory.c $flags\n"
        "mlgodb dump --format jsonl >without; test -s without\n"
        "test $(grep -c inlining_default without) = 0\n"
        "mlgodb run --channel base -- clang-19 -O2 -c mandatory.c $flags "
        "-mllvm -inliner-interactive-include-default\n"
        "test ! -e base.in; mlgodb dump --format jsonl | sed -n 1p");
    assert_int_equal(integer_at(box, "default"), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(objects_match),
        sandbox_test(outputs_that_vary_still_verify),
        sandbox_test(ir_and_assembly_match),
        sandbox_test(by_products_are_the_real_runs_alone),
        sandbox_test(dependency_files_match),
        sandbox_test(module_caches_are_left_alone),
        sandbox_test(several_jobs_match),
        sandbox_test(response_files_and_cc1_match),
        sandbox_test(sizes_are_llvm_sizes_on_every_target),
        sandbox_test(standard_streams_pass_through),
        sandbox_test(launchers_and_wrappers_work),
        sandbox_test(odd_paths_work),
        sandbox_test(a_working_directory_is_followed),
        sandbox_test(unknown_outputs_rule_out_side_runs),
        sandbox_test(options_that_only_sound_like_outputs_allow_side_runs),
        sandbox_test(edits_to_any_input_are_noticed),
        sandbox_test(only_listed_variables_are_recorded),
        sandbox_test(silence_is_explained),
        sandbox_test(unusable_commands_are_refused),
        sandbox_test(it_serves_as_a_launcher_under_make),
        sandbox_test(random_advice_keeps_the_checksum),
        sandbox_test(embeddings_arrive),
        sandbox_test(a_channel_gets_nothing_added),
    };
    return RUN_TESTS(tests);
}
