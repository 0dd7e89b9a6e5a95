/* Reading another's session: its summary, overrides and branches, and another compiler. */
#include "mlgodb/base/text.h"
#include "support/script.h"

#define COMPILE "clang-22 -Oz -c reader.c"
#define FLIPS(condition) "--policy 'expr:(" condition ") ? !default : default'"

static void record(struct sandbox *box)
{
    shell(box, 0, "mlgodb run --trace t " FLIPS("index == 2 || index == 5") " -- " COMPILE);
}

static void overrides_are_listed_and_visited(void **state)
{
    struct sandbox *box = *state;
    record(box);
    shell(box, 0, "mlgodb replay t --batch --ex 'info overrides' | awk '{ print $1, $4 }'");
    assert_string_equal(box->out, "Index By\n2 expr\n5 expr\n");
    script(box, 2, "replay t",
           "key };p index;next-override;p index;key {;p index;previous-override");
    assert_string_equal(box->out, "2\n5\n2\n");
    assert_contains(box->err, "no override before decision 2");
    script(box, 2, "replay t", "next");
    assert_contains(box->err, "did you mean 'step'");
}

static void a_trace_opens_at_what_was_done(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0, "mlgodb run --trace plain -- " COMPILE "; mlgodb replay plain --batch");
    assert_string_equal(box->out, "");
    record(box);
    script(box, 0, "replay t", "p index;goto 4;note look here;summary;p index");
    assert_true(text_starts_with(box->out, "0\n2 overrides:\n  decision 2: "));
    assert_contains(box->out, "1 note:\n  decision 4: look here\n2\n");
    shell(box, 0,
          ". \"$TESTS\"/tools/in-tmux; start 80 24 'mlgodb replay t'; await '4: look here'\n"
          "shows '▶  2'; press }; await '▶  5'; lacks '2 overrides'");
}

static void a_name_stays_with_its_branch(void **state)
{
    struct sandbox *box = *state;
    script(box, 0, "debug --trace t -- " COMPILE,
           "c;name first;goto 2;advise yes;c;name x;name big");
    shell(box, 0, "mlgodb pack t -o p; mlgodb verify p --branch first");
    script(box, 0, "replay p", "name first plain;info notes");
    assert_string_equal(box->out, "No notes.\n");
    script(box, 0, "replay p", "branch plain;branch;key r;screenshot -");
    assert_contains(box->out, "* branch 0 (plain): ");
    assert_contains(box->out, "  branch 1 (big): ");
    assert_contains(box->out, "1  big    branch 0 at 2");
    static const char *const mistakes[][2] = {{"name plain", "branch 0 is already called"},
                                              {"name 7", "not a number"},
                                              {"branch x", "no branch x"},
                                              {"compare big 1", "both are branch 1"}};
    for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
        script(box, 2, "replay p", mistakes[i][0]);
        assert_contains(box->err, mistakes[i][1]);
    }
}

static void a_comparison_agrees_with_the_objects(void **state)
{
    struct sandbox *box = *state;
    script(box, 0, "debug --trace t -- " COMPILE, "c;write 0.o;goto 2;advise yes;c;write 1.o");
    script(box, 0, "replay t", "compare");
    assert_contains(box->out, "Decisions: 2 shared, then ");
    assert_contains(box->out, "\n  2: no     2: yes ");
    shell(box, 0,
          "sizes() { llvm-nm-22 -S -t d $1 | awk '$3 ~ /[tT]/ { print $4, $2 + 0 }' | sort; }\n"
          "join <(sizes 0.o) <(sizes 1.o) | awk '$2 != $3' >expected; test -s expected\n"
          "mlgodb replay t --batch --ex 'compare 0 1' |\n"
          "awk '$2 $4 $6 == \"BBB\" && $1 != $3 { print $7, $1, $3 }' | sort | diff expected -");
    script(box, 0, "debug -- " COMPILE, "goto 4;goto 2;advise yes;compare");
    assert_contains(box->out, "unknown until branch 0 is finished");
}

static void another_compiler_works_in_a_copy(void **state)
{
    struct sandbox *box = *state;
    write_text("gone", "#!/bin/sh\nexec clang-22 \"$@\"\n");
    /* It sends the same observations, but its objects are larger. */
    write_text("padding", "#!/bin/sh\nexec clang-22 \"$@\" -mllvm -align-all-functions=6\n");
    shell(box, 0,
          "chmod +x gone padding; mlgodb run --baseline --trace t -- $PWD/gone -Oz -c reader.c\n"
          "mlgodb pack t -o p; rm gone; cp t before; ./padding -Oz -c reader.c -o plain.o\n"
          "mlgodb run --policy 'expr:index == 2 || default' -- ./padding -Oz -c reader.c -o new.o");
    script(box, 2, "replay t", "goto 2;advise yes");
    static const char *const files[] = {"replay t --compiler ./padding",
                                        "replay p --compiler ./padding"};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        script(box, 0, files[i], "goto 2;advise yes;c;write out.o;info size");
        shell(box, 0,
              "cmp out.o new.o; rm out.o; cmp t before; mlgodb verify\n"
              "size=$(llvm-size-22 plain.o | awk 'NR == 2 { print $1 }')\n"
              "mlgodb replay --batch --ex 'info size' | grep \"plain build: $size B\"");
    }
    script(box, 2, "replay t --compiler ./gone", "step");
    assert_contains(box->err, "cannot find the program ./gone");

    /* A compiler that was rebuilt in its place is another one, but an edited source is refused. */
    shell(box, 0, "cp padding gone");
    script(box, 2, "replay t", "goto 2;advise yes");
    assert_contains(box->err, "--compiler");
    script(box, 0, "replay t --compiler ./gone", "goto 2;advise yes;c;write out.o");
    shell(box, 0, "cmp out.o new.o; echo >>reader.c");
    script(box, 2, "replay t --compiler ./gone", "goto 2;advise yes");
    assert_contains(box->err, "reader.c has changed");
}

/* LLVM 19 sends its default in the place of a feature, and 22 does not. */
static void another_release_takes_over_where_it_asks_the_same(void **state)
{
    static const char *const compilers[] = {"clang-22", "clang-19"};
    struct sandbox *box = *state;
    shell(box, 0, "cp $TESTS/data/big_frame.c .");
    for (size_t i = 0; i < COUNT_OF(compilers); i++) {
        shell(
            box, 0,
            "old=%s new=%s; mlgodb run --force --trace t -- $old -O2 -c big_frame.c\n"
            "mlgodb run --force --trace own --policy 'expr:index != 2' -- $new -O2 -c big_frame.c\n"
            "mlgodb replay t --compiler $new --batch --ex 'goto 2' --ex 'advise no' --ex c \\\n"
            "  --ex 'write out.o' --ex 'goto 1' --ex 'info recount' 2>said\n"
            "cmp out.o big_frame.o; mlgodb verify\n"
            "if grep twin said; then exit 1; fi",
            compilers[i], compilers[1 - i]);
    }
}

static void a_pack_follows_the_umask(void **state)
{
    struct sandbox *box = *state;
    record(box);
    shell(box, 0,
          "umask 022; mlgodb pack t -o a; umask 007; mlgodb pack t -o b; stat -c %%a t a b");
    assert_string_equal(box->out, "600\n644\n660\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(overrides_are_listed_and_visited),
        sandbox_test(a_trace_opens_at_what_was_done),
        sandbox_test(a_name_stays_with_its_branch),
        sandbox_test(a_comparison_agrees_with_the_objects),
        sandbox_test(another_compiler_works_in_a_copy),
        sandbox_test(another_release_takes_over_where_it_asks_the_same),
        sandbox_test(a_pack_follows_the_umask),
    };
    return RUN_TESTS(tests);
}
