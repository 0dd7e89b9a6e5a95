#include "support/test.h"

#include <signal.h>

#include "mlgodb/base/file.h"

static void run_confined(struct capture *capture, const char *line)
{
    struct strings command = {0};
    struct strings folders = {0};
    strings_add_shell(&command, line, NULL);
    strings_add(&folders, "inside");
    struct child_options options = {.command = &command, .writable = &folders};
    assert_true(capture_run(capture, &options, 60, NULL));
    strings_release(&command);
    strings_release(&folders);
}

static void a_confined_child_changes_only_its_folders(void **state)
{
    static const char *const refused[] = {
        "echo >kept",     "echo >>kept",     "echo >new",
        "rm kept",        "mkdir new",       "mkfifo new",
        "ln -s kept new", "mv kept inside",  "rmdir empty",
        "ln kept inside", "mv inside/b/f .", "ln -s ../kept inside/l; echo >inside/l",
    };
    struct capture capture = {0};
    shell(*state, 0, "mkdir inside empty; echo text >kept");
    assert_true(child_can_confine());
    run_confined(&capture, "set -e; cd inside; mkdir a b; echo >a/f; echo >a/f; ln a/f b/f;"
                           "rm -r a; echo >/dev/null; cat ../kept");
    assert_string_equal(buffer_text(&capture.out), "text\n");
    for (size_t i = 0; i < COUNT_OF(refused); i++) {
        run_confined(&capture, refused[i]);
        assert_int_not_equal(capture.status, 0);
    }
    shell(*state, 0, "test $(cat kept) = text; test -d empty; test ! -e new; test ! -e f");

    setenv("MLGODB_NO_LANDLOCK", "1", 1);
    assert_false(child_can_confine());
    run_confined(&capture, "echo >new");
    unsetenv("MLGODB_NO_LANDLOCK");
    assert_true(file_exists("new"));
    capture_release(&capture);
}

static void a_shortage_is_named_only_where_it_is_known(void **state)
{
    (void)state;
    const char *full = "fatal error: IO failure on output stream: No space left on device\n";
    assert_string_equal(shortage_cause(1, full, -1), "the disk is full");
    assert_null(shortage_cause(0, full, -1));
    assert_contains(shortage_cause(128 + SIGXFSZ, "", -1), "ulimit -f");
    assert_contains(shortage_cause(134, "LLVM ERROR: out of memory\n", -1), "memory ran out");
    assert_null(shortage_cause(1,
                               "a.c:1:2: error: No space left on device\n"
                               "    1 | puts(\"out of memory\")\n",
                               -1));
    assert_true(shortage_count_kills() >= 0);
    assert_null(shortage_cause(128 + SIGKILL, "", shortage_count_kills()));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(a_confined_child_changes_only_its_folders),
        cmocka_unit_test(a_shortage_is_named_only_where_it_is_known),
    };
    return RUN_TESTS(tests);
}
