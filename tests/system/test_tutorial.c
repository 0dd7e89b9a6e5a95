/* Runs the tutorial's commands, and looks for the output that it shows. */
#include "support/test.h"

#include <unistd.h>

#include "mlgodb/base/file.h"
#include "mlgodb/base/text.h"

static void the_tutorial_is_true(void **state)
{
    struct sandbox *box = *state;
    struct buffer page = {0};
    struct buffer command = {0};
    char *path = tests_path("../man/mlgodb-tutorial.7");
    assert_true(file_read(path, SIZE_MAX, &page, NULL));
    assert_true(folder_make("empty", 0700, NULL));
    assert_int_equal(chdir("empty"), 0);

    size_t commands = 0;
    size_t checked = 0;
    bool in_example = false;
    for (char *rest = page.data, *line = NULL; (line = strsep(&rest, "\n"));) {
        if (*line == '.') {
            in_example = text_starts_with(line, ".Bd");
        } else if (in_example && (command.length || text_starts_with(line, "$ "))) {
            buffer_append_text(&command, line + 2);
            if (text_ends_with(line, "\\e")) {
                buffer_truncate(&command, command.length - 2);
                continue;
            }
            shell(box, 0, "%s", command.data);
            buffer_clear(&command);
            commands++;
        } else if (in_example) {
            assert_contains(box->out, line);
            checked++;
        }
    }
    assert_true(commands >= 10 && checked >= 10);
    buffer_release(&command);
    buffer_release(&page);
    free(path);
}

int main(void)
{
    const struct CMUnitTest tests[] = {sandbox_test(the_tutorial_is_true)};
    return RUN_TESTS(tests);
}
