#include "prompt.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "mlgodb/base/file.h"
#include "mlgodb/base/text.h"

enum {
    HISTORY_LINES = 500,
    HISTORY_BYTES = 16 << 20,
};

void prompt_release(struct prompt *prompt)
{
    buffer_release(&prompt->text);
    buffer_release(&prompt->draft);
    strings_release(&prompt->history);
    free(prompt->history_path);
    *prompt = (struct prompt){0};
}

static void trim_history(struct prompt *prompt)
{
    struct strings kept = {0};
    struct buffer text = {0};
    for (size_t i = prompt->history.count - HISTORY_LINES; i < prompt->history.count; i++) {
        strings_add(&kept, prompt->history.items[i]);
        buffer_printf(&text, "%s\n", prompt->history.items[i]);
    }
    file_replace(prompt->history_path, text.data, text.length, NULL);
    buffer_release(&text);
    strings_release(&prompt->history);
    prompt->history = kept;
}

void prompt_keep_history(struct prompt *prompt, const char *path)
{
    free(prompt->history_path);
    prompt->history_path = string_copy(path);
    struct buffer text = {0};
    char *rest = NULL;
    if (file_read(path, HISTORY_BYTES, &text, NULL) && text.length)
        for (char *line = strtok_r(text.data, "\r\n", &rest); line;
             line = strtok_r(NULL, "\r\n", &rest))
            strings_add(&prompt->history, line);
    buffer_release(&text);
    if (prompt->history.count / 2 >= HISTORY_LINES)
        trim_history(prompt);
}

/* Appending lets sessions that run side by side share the file. */
static void remember(struct prompt *prompt)
{
    const char *line = buffer_text(&prompt->text);
    const struct strings *history = &prompt->history;
    if (!line[strspn(line, " ")] ||
        (history->count && strcmp(history->items[history->count - 1], line) == 0))
        return;
    strings_add(&prompt->history, line);
    if (!prompt->history_path)
        return;
    int file = open(prompt->history_path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
    char *entry = string_format("%s\n", line);
    if (file >= 0)
        file_write_all(file, entry, strlen(entry));
    free(entry);
    file_close(&file);
}

static void replace(struct prompt *prompt, size_t start, size_t end, const char *text)
{
    char *tail = string_copy(buffer_text(&prompt->text) + end);
    buffer_truncate(&prompt->text, start);
    buffer_append_text(&prompt->text, text);
    prompt->cursor = prompt->text.length;
    buffer_append_text(&prompt->text, tail);
    free(tail);
}

void prompt_open(struct prompt *prompt, const char *text)
{
    prompt->open = true;
    prompt->recalled = prompt->history.count;
    replace(prompt, 0, prompt->text.length, text);
}

static void recall(struct prompt *prompt, bool older)
{
    const struct strings *history = &prompt->history;
    if (prompt->recalled == history->count)
        buffer_assign(&prompt->draft, buffer_text(&prompt->text), prompt->text.length);
    const char *draft = buffer_text(&prompt->draft);
    for (size_t at = prompt->recalled; older ? at > 0 : at < history->count;) {
        at = older ? at - 1 : at + 1;
        const char *line = at < history->count ? history->items[at] : draft;
        if (text_starts_with(line, draft)) {
            prompt->recalled = at;
            replace(prompt, 0, prompt->text.length, line);
            return;
        }
    }
}

static bool continues_character(char byte)
{
    return ((unsigned char)byte & 0xc0) == 0x80;
}

static size_t character_before(const struct prompt *prompt)
{
    size_t at = prompt->cursor;
    while (at && continues_character(prompt->text.data[--at]))
        continue;
    return at;
}

static size_t character_after(const struct prompt *prompt)
{
    size_t at = prompt->cursor;
    while (at < prompt->text.length && continues_character(prompt->text.data[++at]))
        continue;
    return at;
}

static size_t word_before(const struct prompt *prompt)
{
    size_t at = prompt->cursor;
    while (at && prompt->text.data[at - 1] == ' ')
        at--;
    while (at && prompt->text.data[at - 1] != ' ')
        at--;
    return at;
}

static bool move(struct prompt *prompt, int key)
{
    if (key == PRESS_LEFT || key == CONTROL('b'))
        prompt->cursor = character_before(prompt);
    else if (key == PRESS_RIGHT || key == CONTROL('f'))
        prompt->cursor = character_after(prompt);
    else if (key == PRESS_HOME || key == CONTROL('a'))
        prompt->cursor = 0;
    else if (key == PRESS_END || key == CONTROL('e'))
        prompt->cursor = prompt->text.length;
    else if (key == PRESS_UP || key == CONTROL('p'))
        recall(prompt, true);
    else if (key == PRESS_DOWN || key == CONTROL('n'))
        recall(prompt, false);
    else
        return false;
    return true;
}

static void edit(struct prompt *prompt, int key)
{
    size_t start = prompt->cursor;
    size_t end = prompt->cursor;
    struct buffer typed = {0};
    if (key == PRESS_BACKSPACE)
        start = character_before(prompt);
    else if (key == PRESS_DELETE || key == CONTROL('d'))
        end = character_after(prompt);
    else if (key == CONTROL('w'))
        start = word_before(prompt);
    else if (key == CONTROL('u'))
        start = 0;
    else if (key == CONTROL('k'))
        end = prompt->text.length;
    else if (key == ' ')
        buffer_append_byte(&typed, ' ');
    else if (key_is_text(key))
        key_format(key, &typed);
    replace(prompt, start, end, buffer_text(&typed));
    buffer_release(&typed);
    prompt->recalled = prompt->history.count;
}

enum prompt_result prompt_key(struct prompt *prompt, int key)
{
    if (key == PRESS_TAB)
        return PROMPT_COMPLETE;
    if (key == PRESS_ENTER) {
        prompt->open = false;
        remember(prompt);
        return PROMPT_ENTERED;
    }
    if (key == PRESS_ESCAPE || key == CONTROL('c') || key == CONTROL('g') ||
        (!prompt->text.length && (key == PRESS_BACKSPACE || key == CONTROL('d')))) {
        prompt->open = false;
        return PROMPT_CANCELLED;
    }
    if (!move(prompt, key))
        edit(prompt, key);
    return PROMPT_EDITING;
}

void prompt_complete(struct prompt *prompt, size_t start, const struct strings *words)
{
    if (!words->count || start > prompt->cursor)
        return;
    const char *first = words->items[0];
    size_t length = strlen(first);
    for (size_t i = 1; i < words->count; i++)
        while (length &&
               (strncmp(first, words->items[i], length) != 0 || continues_character(first[length])))
            length--;
    if (length < prompt->cursor - start)
        return;
    bool whole = words->count == 1 && !text_ends_with(first, "/") && !text_ends_with(first, ":") &&
                 !text_ends_with(first, "=") && buffer_text(&prompt->text)[prompt->cursor] != ' ';
    char *word = string_format("%.*s%s", (int)length, first, whole ? " " : "");
    replace(prompt, start, prompt->cursor, word);
    free(word);
}
