/* `screenshot`: the screen as text, with or without a terminal. */
#include <stdlib.h>
#include <string.h>

#include "glyphs.h"
#include "mlgodb/base/file.h"
#include "screen.h"

enum {
    LARGEST_SIDE = 1000
};

static bool parse_side(const char *text, int *side)
{
    int64_t number = 0;
    if (!text || !text_parse_integer(text, &number) || number < 1 || number > LARGEST_SIDE)
        return false;
    *side = (int)number;
    return true;
}

/* Cuts a final WIDTHxHEIGHT off the argument, leaving the path. */
static bool take_size(char *argument, struct area *size, struct error *error)
{
    char *word = strrchr(argument, ' ');
    if (!word || word[1 + strspn(word + 1, "0123456789x")] || !strchr(word, 'x'))
        return true;
    char *cross = strchr(word, 'x');
    *word = '\0';
    *cross = '\0';
    return (parse_side(word + 1, &size->width) && parse_side(cross + 1, &size->height)) ||
           FAIL(error, "give the size as WIDTHxHEIGHT, each from 1 to %d", LARGEST_SIDE);
}

static bool write_screen(struct call *call, const char *path)
{
    const struct ui *ui = call->data;
    if (strcmp(path, "-") == 0) {
        grid_format(&ui->grid, glyphs_are_ascii(), call->out);
        return true;
    }
    struct buffer text = {0};
    grid_format(&ui->grid, glyphs_are_ascii(), &text);
    bool written = session_may_write(call->session, path, CONTENT_REPORT, call->error) &&
                   file_replace(path, text.data, text.length, call->error);
    buffer_release(&text);
    return written;
}

static enum command_result shoot(struct call *call, const char *path, struct area size)
{
    struct ui *ui = call->data;
    grid_reset(&ui->grid, size.width, size.height);
    /* Drawing may itself start work, such as for the IR. */
    if (ui_script_must_wait(ui))
        return COMMAND_WAITING;
    frame_draw(ui);
    if (ui_script_must_wait(ui) || (!ui->has_terminal && ui->awaiting))
        return COMMAND_WAITING;
    return command_result_of(write_screen(call, path));
}

static char *unquote(char *path)
{
    size_t length = strlen(path);
    if (length < 2 || !strchr("'\"", *path) || path[length - 1] != *path)
        return path;
    path[length - 1] = '\0';
    return path + 1;
}

enum command_result command_screenshot(struct call *call)
{
    const struct ui *ui = call->data;
    if (call->cancelled)
        return COMMAND_DONE;
    struct area size = {.width = ui->grid.width, .height = ui->grid.height};
    if (!ui->has_terminal && !parse_side(getenv("COLUMNS"), &size.width))
        size.width = DEFAULT_WIDTH;
    if (!ui->has_terminal && !parse_side(getenv("LINES"), &size.height))
        size.height = DEFAULT_HEIGHT;
    char *argument = string_copy(call->argument);
    enum command_result result = COMMAND_FAILED;
    if (take_size(argument, &size, call->error))
        result = shoot(call, unquote(text_trim(argument)), size);
    free(argument);
    return result;
}
