/* Runs the commands of the pages that walk through a task, and looks for the output they show. */
#include "support/test.h"

#include <unistd.h>

#include "mlgodb/base/file.h"
#include "mlgodb/base/text.h"

static void follow(struct sandbox *box, const char *name, size_t least_checked)
{
    struct buffer page = {0};
    struct buffer command = {0};
    char *path = tests_path(name);
    assert_true(file_read(path, SIZE_MAX, &page, NULL));
    assert_true(folder_make("empty", 0700, NULL));
    assert_int_equal(chdir("empty"), 0);

    size_t commands = 0;
    size_t checked = 0;
    bool in_example = false;
    bool has_run = false; /* a command of this example */
    for (char *rest = page.data, *line = NULL; (line = strsep(&rest, "\n"));) {
        if (*line == '.') {
            in_example = text_starts_with(line, ".Bd");
            has_run = false;
        } else if (in_example && (command.length || text_starts_with(line, "$ "))) {
            buffer_append_text(&command, line + 2);
            if (text_ends_with(line, "\\e")) {
                buffer_truncate(&command, command.length - 2);
                continue;
            }
            shell(box, 0, "%s", command.data);
            buffer_clear(&command);
            commands++;
            has_run = true;
        } else if (has_run) {
            assert_contains(box->out, line);
            checked++;
        }
    }
    assert_true(commands >= 10 && checked >= least_checked);
    buffer_release(&command);
    buffer_release(&page);
    free(path);
}

static void the_tutorial_is_true(void **state)
{
    follow(*state, "../man/mlgodb-tutorial.7", 10);
}

static void a_corpus_leads_to_a_training_log(void **state)
{
    follow(*state, "../man/mlgodb-devmode.1", 5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {sandbox_test(the_tutorial_is_true),
                                       sandbox_test(a_corpus_leads_to_a_training_log)};
    return RUN_TESTS(tests);
}
