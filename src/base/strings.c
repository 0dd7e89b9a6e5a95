#include "mlgodb/base/strings.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

void strings_release(struct strings *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i]);
    free(list->items);
    *list = (struct strings){0};
}

static void add_owned(struct strings *list, char *text)
{
    list->items = memory_grow(list->items, &list->capacity, list->count + 2, sizeof(char *));
    list->items[list->count++] = text;
    list->items[list->count] = NULL;
}

void strings_add(struct strings *list, const char *text)
{
    add_owned(list, string_copy(text));
}

void strings_add_format(struct strings *list, const char *format, ...)
{
    struct buffer text = {0};
    va_list values;
    va_start(values, format);
    buffer_vprintf(&text, format, values);
    va_end(values);
    add_owned(list, buffer_take(&text));
}

void strings_add_all(struct strings *list, const struct strings *more)
{
    for (size_t i = 0; i < more->count; i++)
        strings_add(list, more->items[i]);
}

void strings_add_shell(struct strings *list, const char *line, const char *file)
{
    strings_split(list, "/bin/sh -c", NULL);
    strings_add_format(list, "%s%s", line, file ? " \"$1\"" : "");
    strings_add(list, "sh");
    if (file)
        strings_add(list, file);
}

void strings_add_options(struct strings *command, size_t program, const struct strings *options)
{
    size_t at = program;
    while (at < command->count && strcmp(command->items[at], "--") != 0)
        at++;
    for (size_t i = 0; i < options->count; i++, at++) {
        strings_add(command, options->items[i]);
        char *added = command->items[command->count - 1];
        memmove(command->items + at + 1, command->items + at,
                (command->count - 1 - at) * sizeof(char *));
        command->items[at] = added;
    }
}

void strings_remove(struct strings *list, size_t position)
{
    free(list->items[position]);
    memmove(list->items + position, list->items + position + 1,
            (list->count - position) * sizeof(char *));
    list->count--;
}

static int compare(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

void strings_sort(struct strings *list)
{
    if (list->count)
        qsort(list->items, list->count, sizeof(char *), compare);
}

bool strings_contain(const struct strings *list, const char *text)
{
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i], text) == 0)
            return true;
    return false;
}

/* Returns the end of the word, or NULL if a quote is left open. */
static const char *read_word(const char *at, struct buffer *word)
{
    char quote = '\0';
    for (; *at && (quote || !isspace((unsigned char)*at)); at++) {
        if (*at == '\\' && at[1] && (!quote || (quote == '"' && strchr("\"\\$`", at[1]))))
            buffer_append_byte(word, *++at);
        else if (*at == quote)
            quote = '\0';
        else if (!quote && (*at == '"' || *at == '\''))
            quote = *at;
        else
            buffer_append_byte(word, *at);
    }
    return quote ? NULL : at;
}

bool strings_split(struct strings *list, const char *line, struct error *error)
{
    for (const char *at = line; *at;) {
        if (isspace((unsigned char)*at)) {
            at++;
            continue;
        }
        struct buffer word = {0};
        at = read_word(at, &word);
        if (!at) {
            buffer_release(&word);
            return FAIL(error, "a quote is not closed in: %s", line);
        }
        add_owned(list, buffer_take(&word));
    }
    return true;
}

void strings_quote_word(const char *word, struct buffer *out)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                "0123456789_-+=/.,:@%";
    if (*word && word[strspn(word, plain)] == '\0') {
        buffer_append_text(out, word);
        return;
    }
    buffer_append_byte(out, '\'');
    for (; *word; word++) {
        if (*word == '\'')
            buffer_append_text(out, "'\\''");
        else
            buffer_append_byte(out, *word);
    }
    buffer_append_byte(out, '\'');
}

void strings_quote(const struct strings *list, struct buffer *out)
{
    for (size_t i = 0; i < list->count; i++) {
        if (i)
            buffer_append_byte(out, ' ');
        strings_quote_word(list->items[i], out);
    }
}
