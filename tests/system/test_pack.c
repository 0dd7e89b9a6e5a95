#include "support/test.h"

/* A project whose object depends on the paths of its files, and on a header that is only tested
 * for. It is built in "p 1/build". */
static void make_project(struct sandbox *box)
{
    shell(box, 0,
          "mkdir -p 'p 1'/{build,src,include,empty}; cd 'p 1'; : > include/optional.h\n"
          "echo 'static inline const char *where(void) { return __FILE__; }' > include/where.h\n"
          "cat > src/a.c <<'END'\n"
          "#include <stdio.h>\n"
          "#include \"where.h\"\n"
          "#if __has_include(\"optional.h\")\n"
          "static int triple(int x) { return x * 3; }\n"
          "#endif\n"
          "int main(int count, char **words) {\n"
          "  puts(__FILE__); return triple(puts(where())); /* the call */\n"
          "}\n"
          "END");
}

static void record_and_pack(struct sandbox *box, const char *arguments)
{
    make_project(box);
    shell(box, 0,
          "top=$PWD; cd 'p 1/build'; p=$(dirname \"$PWD\"); %s\n"
          "mlgodb pack -o \"$top/bug\"; cd \"$top\"; rm -r 'p 1' \"$XDG_DATA_HOME/mlgodb\"",
          arguments);
}

static void assert_verifies(struct sandbox *box)
{
    shell(box, 0,
          "test -n \"$(mlgodb dump bug --format jsonl)\"; mkdir away; cd away\n"
          "mlgodb verify ../bug --json; test -z \"$(ls -A)\"; test ! -e '../p 1'");
    assert_true(json_is_true(json_at(box, "same")));
}

static void assert_shows_source(struct sandbox *box)
{
    shell(box, 0, "mlgodb replay bug --batch --ex 'screenshot -'");
    assert_contains(box->out, "puts(where())");
}

static void absolute_paths_give_the_same_object(void **state)
{
    struct sandbox *box = *state;
    record_and_pack(box, "mlgodb run -- clang-22 -g -Oz -I\"$p/include\" -c \"$p/src/a.c\"");
    assert_lacks(box->err, "only its size");
    assert_verifies(box);
    assert_shows_source(box);
}

static void relative_paths_give_the_same_object(void **state)
{
    struct sandbox *box = *state;
    record_and_pack(box, "echo '-g -gsplit-dwarf -O2 -MD' > flags\n"
                         "mlgodb run --advisor inline,priority -- clang-19 @flags"
                         " -I../empty/../include -c ../src/a.c");
    assert_verifies(box);
    assert_shows_source(box);
}

static void bitcode_is_the_same_too(void **state)
{
    record_and_pack(*state, "mlgodb run -- clang-22 -flto -O2 -I../include -c \"$p/src/a.c\"");
    assert_verifies(*state);
}

static void a_precompiled_header_is_packed(void **state)
{
    record_and_pack(*state,
                    "echo '#include <stdio.h>' > all.h; touch -d 2020-01-01 all.h\n"
                    "clang-22 -O2 -x c-header all.h -o all.pch\n"
                    "mlgodb run -- clang-22 -O2 -include-pch all.pch -I../include -c ../src/a.c");
    assert_verifies(*state);
}

static void a_compile_and_link_is_packed(void **state)
{
    record_and_pack(*state, "mlgodb run -- clang-22 -g -O2 -I\"$p/include\" ../src/a.c -o a");
    assert_verifies(*state);
}

static void opt_is_packed(void **state)
{
    record_and_pack(
        *state,
        "clang-22 -g -O2 -Xclang -disable-llvm-passes -emit-llvm -I../include -c ../src/a.c\n"
        "mlgodb run -- opt-22 -passes='default<Oz>' \"$PWD/a.bc\" -o out.bc");
    assert_verifies(*state);
    assert_shows_source(*state);
}

static void llc_is_packed(void **state)
{
    record_and_pack(*state, "clang-22 -O2 -emit-llvm -c \"$top/pressure.c\"\n"
                            "mlgodb run -- llc-22 -O2 -filetype=obj \"$PWD/pressure.bc\"");
    assert_verifies(*state);
}

static void branches_and_notes_travel_and_new_branches_build(void **state)
{
    struct sandbox *box = *state;
    record_and_pack(box,
                    "mlgodb --batch --ex continue --ex 'goto 0' --ex 'note odd one'"
                    " --ex 'advise no' --ex continue -- clang-22 -Oz -I../include -c ../src/a.c");
    assert_verifies(box);
    shell(box, 0, "mlgodb replay bug --batch --ex 'info notes'");
    assert_contains(box->out, "odd one");
    shell(box, 0,
          "mlgodb replay bug --batch --ex 'branch 0' --ex 'goto 1' --ex 'advise no' --ex continue"
          " --ex 'write new.o'; llvm-nm-22 new.o");
    assert_contains(box->out, " t triple");
    assert_lacks(box->out, " t where");
}

static void an_edited_input_is_left_out(void **state)
{
    struct sandbox *box = *state;
    shell(box, 1,
          "mlgodb run -- clang-22 -O2 -c mandatory.c; echo '// secret' >> mandatory.c\n"
          "mlgodb pack -o bug");
    assert_contains(box->err, "mandatory.c has changed");
    shell(box, 0, "test \"$(zcat bug | grep -ac secret)\" = 0; mlgodb dump bug");
    shell(box, 2, "mlgodb verify bug");
    assert_contains(box->err, "mandatory.c had changed when it was packed");
}

static void a_compile_from_stdin_only_replays(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0, "mlgodb run -- clang-22 -O2 -xc -c - < mandatory.c; mlgodb pack -o bug");
    assert_contains(box->err, "cannot be re-executed");
    shell(box, 0, "test \"$(mlgodb dump bug --format jsonl | wc -l)\" = 4");
    shell(box, 2, "mlgodb verify bug");
    assert_contains(box->err, "standard input");
}

static void mistakes_are_refused(void **state)
{
    struct sandbox *box = *state;
    shell(box, 2, "mlgodb run -- clang-22 -O2 -c mandatory.c; mlgodb pack");
    assert_contains(box->err, "-o FILE");
    shell(box, 2, "mlgodb pack -o pressure.c");
    assert_contains(box->err, "--force");
    shell(box, 2, "mlgodb pack \"$TESTS/data/priority.stream\" -o bug");
    assert_contains(box->err, "only a trace");
}

static void packing_again_takes_in_a_note(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          "mlgodb run -- clang-22 -O2 -c mandatory.c; mlgodb pack -o bug; rm mandatory.c\n"
          "mlgodb replay bug --batch --ex 'note look here'; mlgodb pack bug -o again\n"
          "rm bug; mlgodb verify again; mlgodb dump again");
    assert_contains(box->out, "# note: look here");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(absolute_paths_give_the_same_object),
        sandbox_test(relative_paths_give_the_same_object),
        sandbox_test(bitcode_is_the_same_too),
        sandbox_test(a_precompiled_header_is_packed),
        sandbox_test(a_compile_and_link_is_packed),
        sandbox_test(opt_is_packed),
        sandbox_test(llc_is_packed),
        sandbox_test(branches_and_notes_travel_and_new_branches_build),
        sandbox_test(an_edited_input_is_left_out),
        sandbox_test(a_compile_from_stdin_only_replays),
        sandbox_test(mistakes_are_refused),
        sandbox_test(packing_again_takes_in_a_note),
    };
    return RUN_TESTS(tests);
}
