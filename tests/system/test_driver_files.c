/* Only the real run writes the user's files, and it writes what the plain compiler does. */
#include "support/compiles.h"

#include "mlgodb/base/child.h"

#define UNCONFINED "MLGODB_NO_LANDLOCK=1"

static void check_both_ways(struct sandbox *box, const char *settings, const char *command)
{
    char *unconfined = string_format(UNCONFINED " %s", settings);
    assert_same_as_plain(box, settings, command);
    assert_same_as_plain(box, unconfined, command);
    free(unconfined);
}

static void write_library(void)
{
    write_text("library.c", "static int square(int x) { return x * x; }\n"
                            "int _start(int x) { return square(x) + square(x + 1); }\n");
}

static void known_outputs_of_other_tools_are_left_alone(void **state)
{
    write_library();
    check_both_ways(
        *state, "VARYING='listing*'",
        "clang-22 -O2 -c mandatory.c -fno-integrated-as -Wa,-adhln=listing,--MD,listing.d");
    check_both_ways(*state, "",
                    "clang-22 -O2 --target=x86_64-w64-windows-gnu -fuse-ld=lld -nostdlib -shared "
                    "library.c -o x.dll -Wl,-e,_start,--no-insert-timestamp,--output-def,x.def");
    check_both_ways(*state, "", "clang-22 -O2 -shared library.c -Wl,--gc-sections,-z,now -lm");
}

/* The linker has an option of its own, which no table can know. */
static void unknown_outputs_are_never_written(void **state)
{
    static const char *const options[] = {"--ledger=book", "--ledger,book"};
    struct sandbox *box = *state;
    write_text("../own-ld", "#!/bin/bash\nset -e; words=()\n"
                            "while (($#)); do case $1 in\n"
                            "  --ledger) echo linked >\"$2\"; shift;;\n"
                            "  --ledger=*) echo linked >\"${1#*=}\";;\n"
                            "  *) words+=(\"$1\");;\n"
                            "esac; shift; done; exec ld \"${words[@]}\"\n");
    write_library();
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        shell(box, 0,
              "chmod +x ../own-ld; mlgodb run -- clang-22 -O2 -shared library.c "
              "--ld-path=\"$PWD\"/../own-ld -Wl,%s; grep linked book; echo mine >book",
              options[i]);
        shell(box, 2, UNCONFINED " mlgodb verify 2>&1");
        assert_contains(box->out, "--ledger");
        shell(box, 2, "mlgodb verify 2>&1");
        assert_contains(box->out, child_can_confine() ? "book: Permission denied" : "--ledger");
        shell(box, 0, "grep mine book; rm book");
    }
    shell(box, 2,
          "mlgodb run -- clang-22 -O2 -c mandatory.c -fno-integrated-as -Wa,--M=rule; rm "
          "rule\n" UNCONFINED " mlgodb verify 2>&1");
    assert_contains(box->out, "--M=rule");
}

static void compilation_databases_are_the_plain_compilers(void **state)
{
    struct sandbox *box = *state;
    assert_same_as_plain(box, "", "clang-22 -O2 -c mandatory.c pressure.c -MJ entry.json");
    assert_same_as_plain(box, "TMPDIR=\"$(mkdir ../é\\\"; echo \"$PWD\"/../é\\\")\"",
                         "clang-19 -O2 -flto=thin -c mandatory.c -MJentry.json");
    shell(box, 0,
          "compile='clang-22 -O2 -c mandatory.c -gen-cdb-fragment-path parts'\n"
          "$compile; mv parts plain; mlgodb run --baseline -- $compile; cmp parts/* plain/*");
}

static void hidden_options_are_seen(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          "mkdir settings; printf '# -MJ other\\n@inner\\n' >settings/own.cfg\n"
          "printf -- '-MJ \\\\\\n entry.json' >settings/inner\n"
          "echo '-MJ entry.json --serialize-diagnostics é.dia' | iconv -f UTF-8 -t UTF-16 >wide");
    check_both_ways(box, "", "clang-22 -O2 -c mandatory.c --config settings/own.cfg");
    check_both_ways(box, "", "clang-22 -O2 -c mandatory.c @wide");
    check_both_ways(box,
                    "CCC_OVERRIDE_OPTIONS='# +-MJ +entry.json +--serialize-diagnostics +x.dia'",
                    "clang-22 -O2 -c mandatory.c");
    check_both_ways(box, "",
                    "env CCC_OVERRIDE_OPTIONS=#+-MJentry.json clang-22 -O2 -c mandatory.c");
}

static void an_option_may_read_a_pipe(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          "more() { echo 'int more(void) { return 1; }'; }\n"
          "for option in -include '-fno-temp-file -Xclang -include -Xclang'; do\n"
          "  clang-22 -O2 -c mandatory.c $option <(more) -o plain.o\n"
          "  mlgodb run --baseline -- clang-22 -O2 -c mandatory.c $option <(more) 2>said\n"
          "  cmp plain.o mandatory.o; grep 'no baseline.*is a pipe' said\n"
          "done\n"
          "mlgodb run --baseline -- clang-22 -O2 pressure.c -Wl,--version-script=<(echo '{};')");
    assert_contains(box->err, "is a pipe");
}

/* The probe and --version would read it too. */
static void default_configuration_files_are_seen(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          "mkdir ../bin; cp \"$(realpath \"$(command -v clang-22)\")\" ../bin/clang\n"
          "echo '-MJ entry.json -MD -MF rule' >../bin/clang.cfg");
    check_both_ways(box, "", "../bin/clang -O2 -c mandatory.c");
    shell(box, 0,
          "echo mine | tee entry.json >rule; rm -r \"$XDG_CACHE_HOME\"/mlgodb\n" UNCONFINED
          " mlgodb verify ../trace; grep mine entry.json; grep mine rule");
}

static void logs_are_written_once(void **state)
{
    struct sandbox *box = *state;
    write_text("local.h", "#include <stddef.h>\n#warning local\n");
    check_both_ways(box, "CC_PRINT_HEADERS=1 CC_PRINT_HEADERS_FILE=headers",
                    "clang-22 -O2 -c mandatory.c -include local.h");
    assert_same_as_plain(
        box,
        "CC_PRINT_HEADERS_FORMAT=json CC_PRINT_HEADERS_FILTERING=only-direct-system "
        "CC_PRINT_HEADERS_FILE=headers CC_LOG_DIAGNOSTICS=1 "
        "CC_LOG_DIAGNOSTICS_FILE=diagnostics",
        "clang-22 -O2 -c mandatory.c -include local.h");
    assert_same_as_plain(box, "",
                         "env CC_PRINT_HEADERS=1 CC_PRINT_HEADERS_FILE=headers clang-22 -O2 -c "
                         "mandatory.c -include local.h");
    shell(box, 0,
          "export CC_PRINT_OPTIONS=1 CC_PRINT_OPTIONS_FILE=options CC_PRINT_PROC_STAT=1 "
          "CC_PRINT_PROC_STAT_FILE=times " UNCONFINED "; rm -r \"$XDG_CACHE_HOME\"/mlgodb\n"
          "mlgodb run --baseline -- clang-22 -O2 -c mandatory.c; mlgodb verify\n"
          "test $(grep -c -e -cc1 options) = 1; test $(wc -l <times) = 1");
    shell(box, 0,
          "echo '#include \"local.h\"' >>mandatory.c\n"
          "compile='clang-22 -O2 -c mandatory.c -H -w'; $compile 2>plain\n"
          "mlgodb run --baseline -- $compile 2>&1 | grep -v ^mlgodb: | cmp - plain");
}

static void a_wrapper_may_keep_its_own_log(void **state)
{
    write_text("../logging-cc", "#!/bin/sh -e\necho called >>../calls\nexec clang-22 \"$@\"\n");
    shell(*state, 0, "chmod +x ../logging-cc");
    assert_same_as_plain(*state, "", "../logging-cc -O2 -c mandatory.c");
}

static void a_launcher_may_insist_on_its_log(void **state)
{
    struct sandbox *box = *state;
    write_text("logger", "echo called >>calls; exec \"$@\"\n");
    static const char *const commands[] = {"-c mandatory.c", "pressure.c"};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        shell(box, 0, "mlgodb run --json --baseline --launcher 'sh -e logger' -- clang-22 -O2 %s",
              commands[i]);
        assert_int_equal(integer_at(box, "baseline_size"), integer_at(box, "size"));
        assert_contains(box->err, "without the launcher");
        shell(box, 0, "mlgodb verify; test $(wc -l <calls) = 1; rm calls");
    }
    write_text("logger", "case $* in *'-###'*) echo no licence >&2; exit 3;; esac; exec \"$@\"\n");
    shell(box, 0, "mlgodb run --baseline --launcher 'sh logger' -- clang-22 -O2 -c mandatory.c");
    assert_contains(box->err, "did not list its jobs (status 3): no licence");
}

static void response_files_may_be_pipes(void **state)
{
    static const char *const ways[] = {
        "$run @<(echo -DX=7)",
        "echo -DX=7 | $run @/dev/stdin",
        "echo -DX=7 >flags; $run @/dev/stdin <flags; rm flags",
        "mkfifo fifo; echo -DX=7 >fifo & $run @fifo",
        "echo @/dev/fd/7 >outer; $run @outer 7< <(echo -DX=7)",
    };
    struct sandbox *box = *state;
    write_text("x.c", "static int get(void) { return X; }\nint top(void) { return get(); }\n");
    shell(box, 0, "clang-22 -O2 -c x.c -DX=7 -o plain.o");
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        shell(box, 0,
              "run='mlgodb run --json --baseline -- clang-22 -O2 -c x.c'; %s\n"
              "cmp x.o plain.o; rm x.o; mlgodb verify >&2",
              ways[i]);
        assert_contains(box->err, "identical");
        int64_t size = integer_at(box, "baseline_size");
        assert_int_equal(size, size_of(box, "plain.o"));
    }
    shell(
        box, 0,
        "same() { \"$@\" $flags -o plain; mlgodb run -- \"$@\" @<(echo \"$flags\") "
        "-o advised\n cmp plain advised; mlgodb verify; }\n"
        "clang-22 -O2 -fPIC -flto=thin -c mandatory.c\n"
        "flags='-O2 mandatory.o' same opt-22; flags='-shared mandatory.o' same ld.lld-22\n"
        "mlgodb run -- llc-22 @<(echo mandatory.o -o piped.s); mlgodb verify; grep top piped.s\n"
        "mlgodb run -- clang-22 -O2 -shared mandatory.c -Wl,@<(echo -soname piped); mlgodb verify\n"
        "grep piped a.out");
}

static void linked_files_keep_their_names(void **state)
{
    static const char *const targets[] = {
        "arm64-apple-macos -dynamiclib",
        "arm64-apple-macos -Wl,-e,__start,-map,out/map",
        ("x86_64-pc-windows-msvc -mno-incremental-linker-compatible -shared "
         "-Wl,/NOENTRY,/export:_start,/Brepro"),
        "x86_64-w64-windows-gnu -shared -Wl,-e,_start,--no-insert-timestamp",
        "wasm32",
        "x86_64-linux-gnu -shared -flto=thin -Wl,--lto-obj-path=out/kept.o",
    };
    struct sandbox *box = *state;
    write_library();
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        shell(
            box, 0,
            "mkdir -p out; link='clang-22 -O2 -nostdlib -fuse-ld=lld library.c -o out/x.dll "
            "--target=%s'\n"
            "$link; cp out/x.dll plain; mlgodb run --trace ../trace --force -- $link\n"
            "cmp plain out/x.dll; rm out/*; " UNCONFINED " mlgodb verify ../trace\n"
            "mlgodb replay --batch --ex 'goto 0' --ex 'advise no' --ex 'goto 0' --ex 'advise yes' "
            "--ex continue --ex write ../trace\n"
            "cmp plain out/x.dll; test $(ls out) = x.dll",
            targets[i]);
        assert_contains(box->out, "identical");
    }
}

static void versions_that_hold_the_path_rule_out_side_runs(void **state)
{
    struct sandbox *box = *state;
    write_text("named", "V1 { global: top; };\n");
    write_text("unnamed", "/* V1 */ # V2\n{ global: top; };\n");
    assert_same_as_plain(box, "", "clang-22 -O2 -shared mandatory.c -Wl,--version-script=named");
    assert_same_as_plain(
        box, "", "clang-22 -O2 -shared mandatory.c -fuse-ld=lld -Wl,--version-script,unnamed");
    shell(box, 2,
          "mlgodb run -- clang-22 -O2 -shared mandatory.c -fuse-ld=lld -Wl,--version-script=named\n"
          "mlgodb verify");
    assert_contains(box->err, "-soname");
}

static void time_stamps_leave_sizes_to_compare(void **state)
{
    struct sandbox *box = *state;
    write_library();
    shell(box, 0,
          "link='clang-22 -O2 -g -nostdlib -fuse-ld=lld library.c -o x.dll -shared "
          "--target=x86_64-pc-windows-msvc -Wl,/noentry,/export:_start'\n"
          "mlgodb run -- $link; rm x.*; mlgodb verify\n"
          "mlgodb --batch --ex continue --ex 'goto 0' --ex 'advise no' --ex continue --ex write -- "
          "$link\n"
          "grep -F \"$PWD/x.pdb\" x.dll");
    assert_contains(box->out, "its bytes cannot be compared");
}

/* LLVM gives an advisor's remarks no cost and no inlining stack. */
static void the_users_remarks_stay_readable(void **state)
{
    static const char *const commands[] = {
        "clang-22 -Os -c calls.c -Rpass=inline -Rpass-missed=inline -Rpass-analysis=inline",
        "clang-19 -Os -c calls.c -Rpass='.*' -Rpass-missed=inl -fcolor-diagnostics",
        "opt-22 -Os calls.bc -o out.bc -pass-remarks=inline -pass-remarks-missed=inline",
    };
    struct sandbox *box = *state;
    write_text("calls.c", "void out(int);\n"
                          "#define THRICE(x) out(x), out(x + 1), out(x + 2)\n"
                          "#define CALL(x) big(x)\n"
                          "static void f1(int x) { out(x); }\n"
                          "void big(int x) { THRICE(x), THRICE(x * 5), THRICE(x * 9); }\n"
                          "void top(int x) { f1(x); CALL(x); }\n"
                          "void other(int x) { f1(x); }\n");
    shell(box, 0, "clang-22 -Os -c -emit-llvm -Xclang -disable-llvm-passes calls.c");
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        shell(box, 0,
              "%s 2>&1 | sed -E 's/ with \\(cost=[^)]*\\)( at callsite [^;]*;)?//' >plain\n"
              "grep \"'f1' inlined into 'other'\" plain; mlgodb run -- %s 2>&1 | diff plain -",
              commands[i], commands[i]);
    shell(box, 0, "mlgodb run --policy never -- %s", commands[0]);
    assert_contains(box->err, "'f1' not inlined into 'top' on advice [-Rpass-missed=inline]\n");
    shell(box, 0, "mlgodb run -- clang-22 -O2 -S mandatory.c -Rpass=inline");
    assert_contains(box->err, "remark: 'twice' inlined [-Rpass=inline]\n");
    assert_lacks(box->err, "inline-ml");
}

static void shortages_are_named_and_not_cached(void **state)
{
    struct sandbox *box = *state;
#ifndef __SANITIZE_ADDRESS__ /* which cannot start under such a limit */
    shell(box, 125, "ulimit -v 100000; mlgodb run -- clang-22 -O2 -c mandatory.c");
    assert_contains(box->err, "ulimit -v");
#endif
    write_text("../full-cc", "#!/bin/sh\n"
                             "case \"$*\" in *$FULL_AT*) test -z \"$FULL_AT\" || {\n"
                             "  echo 'error: No space left on device' >&2; exit 1; };; esac\n"
                             "exec clang-22 \"$@\"\n");
    shell(box, 125,
          "chmod +x ../full-cc; FULL_AT=probe.c mlgodb run -- ../full-cc -O2 -c mandatory.c");
    assert_contains(box->err, "the disk is full");
    shell(box, 1, "ls \"$XDG_CACHE_HOME\"/mlgodb | grep probe");
    shell(box, 125, "FULL_AT='-###' mlgodb run -- ../full-cc -O2 -c mandatory.c");
    assert_contains(box->err, "the disk is full");
    assert_same_as_plain(box, "", "../full-cc -O2 -c mandatory.c");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(known_outputs_of_other_tools_are_left_alone),
        sandbox_test(unknown_outputs_are_never_written),
        sandbox_test(compilation_databases_are_the_plain_compilers),
        sandbox_test(hidden_options_are_seen),
        sandbox_test(an_option_may_read_a_pipe),
        sandbox_test(default_configuration_files_are_seen),
        sandbox_test(logs_are_written_once),
        sandbox_test(a_wrapper_may_keep_its_own_log),
        sandbox_test(a_launcher_may_insist_on_its_log),
        sandbox_test(response_files_may_be_pipes),
        sandbox_test(linked_files_keep_their_names),
        sandbox_test(versions_that_hold_the_path_rule_out_side_runs),
        sandbox_test(time_stamps_leave_sizes_to_compare),
        sandbox_test(the_users_remarks_stay_readable),
        sandbox_test(shortages_are_named_and_not_cached),
    };
    return RUN_TESTS(tests);
}
