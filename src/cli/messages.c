#include "mlgodb/cli/subcommand.h"

#include <stdio.h>
#include <string.h>

#include "mlgodb/base/file.h"
#include "mlgodb/base/text.h"

/* One write, so that the lines of parallel builds do not mingle. */
PRINTF_LIKE(1, 0) static void say(const char *format, va_list values)
{
    struct buffer text = {0};
    struct buffer line = {0};
    buffer_vprintf(&text, format, values);
    buffer_append_text(&line, "mlgodb: ");
    text_append_safe_lines(&line, text.data, text.length);
    if (!text_ends_with(line.data, "\n"))
        buffer_append_byte(&line, '\n');
    fflush(stdout);
    fputs(line.data, stderr);
    buffer_release(&text);
    buffer_release(&line);
}

void cli_say(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    say(format, values);
    va_end(values);
}

void cli_say_lines(const char *text)
{
    while (*text) {
        size_t length = strcspn(text, "\n");
        while (text[length] && text[length + 1] == ' ')
            length += 1 + strcspn(text + length + 1, "\n");
        cli_say("%.*s", (int)length, text);
        text += length + (text[length] != '\0');
    }
}

void cli_pass_output(void *data, int descriptor, const char *bytes, size_t size)
{
    (void)data;
    fflush(stdout);
    file_write_all(descriptor, bytes, size);
}

int cli_fail(int status, const struct error *error)
{
    cli_say("%s", error->message);
    return status;
}

int cli_usage_error(const struct arguments *arguments, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    say(format, values);
    va_end(values);
    const struct subcommand *subcommand = arguments->subcommand;
    fprintf(stderr, "usage: mlgodb %s %s\nTry 'mlgodb %s --help'.\n", subcommand->name,
            subcommand->usage, subcommand->name);
    return EXIT_TROUBLE;
}

void cli_print_json(json_t *object)
{
    json_dumpf(object, stdout, JSON_COMPACT | JSON_ENSURE_ASCII);
    putchar('\n');
    json_decref(object);
}

void cli_print_table(struct table *table)
{
    struct buffer lines = {0};
    table_take(table, &lines);
    fputs(buffer_text(&lines), stdout);
    buffer_release(&lines);
}
