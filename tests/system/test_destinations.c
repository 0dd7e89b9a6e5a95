/* Nothing that mlgodb writes may destroy what the work in hand depends on. */
#include "support/test.h"

#define COMPILE "clang-22 -Oz -MD -c reader.c"

static void assert_refused(struct sandbox *box, int status, const char *command, const char *file,
                           const char *use)
{
    shell(box, 0, "cp %s before", file);
    shell(box, status, "%s", command);
    assert_contains(box->err, use);
    shell(box, 0, "cmp %s before", file);
}

static void an_open_recording_is_never_replaced(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          "mlgodb run --trace t -- " COMPILE
          "; cp t u; ln t hard; ln -s t soft; mlgodb pack t -o p");
    assert_refused(box, 2, "mlgodb replay t --batch --ex 'screenshot ./t'", "t", "session's trace");
    assert_refused(box, 2, "mlgodb replay t --batch --ex 'screenshot soft'", "t",
                   "session's trace");
    assert_refused(box, 2, "mlgodb replay p --batch --ex 'screenshot p'", "p", "session's trace");
    assert_refused(box, 2, "mlgodb dump t -o hard", "t", "being read");
    shell(box, 2, "mlgodb --batch --trace live --ex step --ex 'screenshot live' -- " COMPILE);
    shell(box, 0, "mlgodb verify live");

    /* Another mlgodb, started by the policy while this one records. */
    shell(box, 125,
          "mlgodb run --trace busy --policy 'exec:mlgodb dump u -o busy 2>said' -- " COMPILE);
    shell(box, 0, "grep 'has open' said; mlgodb verify busy");
    shell(box, 0, "mlgodb pack u -o u --force; mlgodb verify u; mlgodb dump t -o u");
}

static void an_input_is_never_replaced(void **state)
{
    struct sandbox *box = *state;
    static const struct {
        int status;
        const char *command;
    } writers[] = {
        {125, "mlgodb run --force --trace reader.c -- " COMPILE},
        {2, "mlgodb tune --force --trace reader.c -- " COMPILE},
        {2, "mlgodb --batch --ex 'screenshot reader.c' -- " COMPILE},
        {2, "mlgodb replay t --batch --ex 'screenshot reader.c'"},
        {2, "mlgodb replay t --batch --ex 'write reader.c'"},
        {2, "mlgodb dump t -o reader.c"},
        {2, "mlgodb pack t --force -o reader.c"},
        {2, "mlgodb bisect t --force --trace reader.c"},
    };
    shell(box, 0, "mlgodb run --policy never --trace t -- " COMPILE);
    for (size_t i = 0; i < COUNT_OF(writers); i++)
        assert_refused(box, writers[i].status, writers[i].command, "reader.c", "an input");
    assert_refused(box, 2, "mlgodb collect -o reader.c -- " COMPILE, "reader.c", "command");
}

static void nothing_goes_where_the_compiler_will_write(void **state)
{
    struct sandbox *box = *state;
    static const char *const commands[] = {
        "reader.o -- " COMPILE,
        "../work/reader.d -- " COMPILE,
        "x -- " COMPILE " -o x",
        "x -- " COMPILE " -MF x",
        "a.out -- clang-22 -Oz -shared -fPIC reader.c",
    };
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        shell(box, 125, "mlgodb run --trace %s", commands[i]);
        assert_contains(box->err, "an output of the compile");
        shell(box, 0, "test ! -e x -a ! -e reader.o -a ! -e reader.d -a ! -e a.out");
    }
    shell(box, 2, "mlgodb --batch --ex 'screenshot reader.o' -- " COMPILE);
    assert_contains(box->err, "an output of the compile");
}

static void a_home_that_cannot_be_written_costs_only_a_note(void **state)
{
    struct sandbox *box = *state;
    static const char home[] = "unset XDG_DATA_HOME XDG_CACHE_HOME; export HOME=/dev/null/home;";
    shell(box, 0, "%s mlgodb run -- " COMPILE "; test -s reader.o", home);
    assert_contains(box->err, "/dev/null");
    assert_contains(box->err, "; recording in ");
    shell(box, 0, "%s mlgodb verify; mlgodb demo; mkdir src; cp reader.c src; mlgodb corpus src",
          home);
    assert_contains(box->out, "the output is identical");

    /* Anyone could have made that folder. */
    shell(box, 125, "%s chmod 777 \"$TMPDIR\"/mlgodb.*; mlgodb run -- " COMPILE, home);
    assert_contains(box->err, "not a private folder");
    shell(box, 0, "rm -r \"$TMPDIR\"/mlgodb.*");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(an_open_recording_is_never_replaced),
        sandbox_test(an_input_is_never_replaced),
        sandbox_test(nothing_goes_where_the_compiler_will_write),
        sandbox_test(a_home_that_cannot_be_written_costs_only_a_note),
    };
    return RUN_TESTS(tests);
}
