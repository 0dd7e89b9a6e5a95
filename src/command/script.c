#include "script.h"

#include <stdlib.h>
#include <string.h>

#include "mlgodb/base/file.h"
#include "mlgodb/base/text.h"

enum {
    LARGEST_SCRIPT = 16 << 20,
    DEEPEST_SCRIPT = 16,
};

void line_free(struct line *line)
{
    if (!line)
        return;
    free(line->text);
    free(line->origin);
    free(line);
}

void script_add(struct script *script, const char *text, const char *origin, int depth)
{
    char *copy = string_copy(text);
    const char *trimmed = text_trim(copy);
    if (*trimmed && *trimmed != '#') {
        struct line *line = memory_allocate(1, sizeof *line);
        *line = (struct line){
            .text = string_copy(trimmed), .origin = string_copy(origin), .depth = depth};
        *(script->last ? &script->last->next : &script->first) = line;
        script->last = line;
    }
    free(copy);
}

static bool read_text(const char *path, struct buffer *text, struct error *error)
{
    if (!file_read(path, LARGEST_SCRIPT, text, error))
        return false;
    if (strlen(buffer_text(text)) != text->length)
        return FAIL(error, "%s holds a NUL byte; a script must be UTF-8 text", path);
    buffer_consume(text, text_mark_length(buffer_text(text)));
    return true;
}

bool script_add_file(struct script *script, const char *path, int depth, struct error *error)
{
    if (depth > DEEPEST_SCRIPT)
        return FAIL(error, "scripts are nested more than %d deep at %s", DEEPEST_SCRIPT, path);
    struct buffer content = {0};
    bool read = read_text(path, &content, error);
    const char *at = read ? buffer_text(&content) : "";
    for (size_t number = 1; *at; number++) {
        char *text = string_copy_part(at, strcspn(at, "\r\n"));
        char *origin = string_format("%s:%zu", path, number);
        script_add(script, text, origin, depth);
        at += strlen(text);
        at += text_starts_with(at, "\r\n") ? 2 : *at != '\0';
        free(text);
        free(origin);
    }
    buffer_release(&content);
    return read;
}

void script_prepend(struct script *script, struct script *front)
{
    if (!front->first)
        return;
    front->last->next = script->first;
    script->first = front->first;
    if (!script->last)
        script->last = front->last;
    *front = (struct script){0};
}

struct line *script_take(struct script *script)
{
    struct line *line = script->first;
    if (line)
        script->first = line->next;
    if (!script->first)
        script->last = NULL;
    return line;
}

void script_clear(struct script *script)
{
    while (script->first)
        line_free(script_take(script));
}
