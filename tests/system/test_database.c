/* Starting from a build: -p, a file alone, and build tools given as the command. */
#include "support/test.h"

/* The folder `out` has a database in which src/reader.c is compiled twice. */
static void make_build(struct sandbox *box)
{
    shell(box, 0,
          "mkdir -p src out a b; mv reader.c src; touch a/same.c b/same.c src/reader.h\n"
          "entry() { echo \"{\\\"directory\\\":\\\"$PWD/out\\\",\\\"file\\\":\\\"../$1\\\","
          "\\\"command\\\":\\\"$2 -c ../$1 -o $3\\\"}\"; }\n"
          "echo \"[$(entry src/reader.c 'clang-22 -Oz' small.o),"
          " $(entry src/reader.c 'clang-22 -O2' fast.o), $(entry a/same.c 'gcc -O2' a.o),"
          " $(entry b/same.c 'gcc -O2' b.o)]\" >out/compile_commands.json\n"
          "cd out; for o in z 2; do clang-22 -O$o -c ../src/reader.c -o O$o.o; done");
}

static void the_builds_command_runs_in_its_folder(void **state)
{
    struct sandbox *box = *state;
    make_build(box);
    shell(box, 0, "mlgodb run -p out src/reader.c; cmp out/small.o out/Oz.o; mlgodb verify");
    assert_contains(box->err, "compiled in 2 ways; this is the first, and 'src/reader.c#2'");
    shell(box, 0, "mlgodb run -p=out/compile_commands.json 'reader.c#2'; cmp out/{fast,O2}.o");
    shell(box, 0, "cd src; mlgodb run -p ../out reader.c --add-flag=-O2; cmp ../out/{small,O2}.o");
    shell(box, 0, "mlgodb -p out reader.c --batch --ex c; cmp out/{small,Oz}.o");
    shell(box, 0, "mlgodb why -p out twice reader.c");
    assert_contains(box->out, "area -> twice at ../src/reader.c:");
    assert_lacks(box->out, "get16");
}

static void a_file_alone_is_sought_here_and_in_build(void **state)
{
    struct sandbox *box = *state;
    make_build(box);
    shell(box, 2, "mlgodb run src/reader.c");
    assert_contains(box->err, "no compile_commands.json in . or build");
    shell(box, 0, "ln -s out build; mlgodb run src/reader.c; cmp out/{small,Oz}.o; rm out/small.o");
    shell(box, 0, "mv out/*.json .; mlgodb run src/reader.c; cmp out/{small,Oz}.o");
}

static void tune_says_how_to_repeat_it(void **state)
{
    struct sandbox *box = *state;
    make_build(box);
    shell(box, 0,
          "cp \"$TESTS\"/data/tunable.c src/reader.c; mlgodb tune -p out reader.c 2>said\n"
          "mv out/small.o tuned.o; eval \"$(sed -n 's/.*to build it again: //p' said)\"\n"
          "cmp out/small.o tuned.o");
}

static void mistakes_name_their_cause(void **state)
{
    static const char *const cases[][2] = {
        {"-p src reader.c", "no compile_commands.json in src; cmake"},
        {"-p out", "needs a source file"},
        {"-p out -- clang-22 -c image.c", "in place of a command"},
        {"-p out raeder.c", "did you mean"},
        {"-p out src/reader.h", "not a header"},
        {"-p out image.c", "no command compiles image.c"},
        {"-p out same.c", "a/same.c or "},
        {"old.trace", "mlgodb replay old.trace"},
        {"-- make x.o", "make CC='mlgodb run -- clang'"},
        {"-- make CC=clang-22 clang", "mlgodb -p BUILD FILE"},
        {"-- nice make x.o", "make runs a build"},
        {"-- cmake --build out", "cmake runs a build"},
        {"-- cargo build", "cargo build -v"},
    };
    struct sandbox *box = *state;
    make_build(box);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        shell(box, 2, "mlgodb run %s", cases[i][0]);
        assert_contains(box->err, cases[i][1]);
    }
}

static void a_compiler_may_be_named_or_launched_like_a_build_tool(void **state)
{
    struct sandbox *box = *state;
    write_text("make", "#!/bin/sh\nexec clang-22 \"$@\"\n");
    write_text("xmake", "#!/bin/sh\nshift; exec \"$@\"\n");
    static const char *const commands[] = {"./make", "./xmake run clang-22",
                                           "cmake -E env clang-22"};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        shell(box, 0, "chmod +x *make; mlgodb run --json -- %s -Oz -c reader.c", commands[i]);
        assert_int_equal(integer_at(box, "decisions"), 10);
    }
}

static void a_gcc_build_can_be_tried_with_clang(void **state)
{
    struct sandbox *box = *state;
    make_build(box);
    shell(box, 125, "mlgodb run -p out a/same.c");
    assert_contains(box->err, "the build uses gcc; --compiler");
    shell(box, 0, "mlgodb run -p out a/same.c --compiler clang-22; grep -q 'clang vers' out/a.o");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(the_builds_command_runs_in_its_folder),
        sandbox_test(a_file_alone_is_sought_here_and_in_build),
        sandbox_test(tune_says_how_to_repeat_it),
        sandbox_test(mistakes_name_their_cause),
        sandbox_test(a_compiler_may_be_named_or_launched_like_a_build_tool),
        sandbox_test(a_gcc_build_can_be_tried_with_clang),
    };
    return RUN_TESTS(tests);
}
