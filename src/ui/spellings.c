#include "spellings.h"

#include <stdlib.h>
#include <string.h>

void spellings_release(struct spellings *spellings)
{
    for (size_t i = 0; i < spellings->mangled.count; i++) {
        free(spellings->items[i].full);
        free(spellings->items[i].compact);
        free(spellings->items[i].brief);
    }
    free(spellings->items);
    names_release(&spellings->mangled);
    *spellings = (struct spellings){0};
}

/* The length of an operator that has angle brackets of its own. */
static size_t count_operator(const char *text)
{
    static const char *const operators[] = {"<=>", "<<", ">>", "->", "<", ">"};
    for (size_t i = 0; i < COUNT_OF(operators); i++)
        if (text_starts_with(text, operators[i]))
            return strlen(operators[i]);
    return 0;
}

static char *fold_templates(const char *name, const char *remnant)
{
    struct buffer out = {0};
    int depth = 0;
    for (const char *at = name; *at;) {
        size_t length = 1;
        if (text_starts_with(at, "operator"))
            length = strlen("operator") + count_operator(at + strlen("operator"));
        else if (text_starts_with(at, "->"))
            length = 2;
        /* A Rust name may open with <Type as Trait>, which is no list of arguments. */
        if (*at == '<' && at != name && depth++ == 0)
            buffer_append_text(&out, remnant);
        if (!depth)
            buffer_append(&out, at, length);
        if (*at == '>' && depth)
            depth--;
        at += length;
    }
    return buffer_take(&out);
}

struct spelling spellings_get(struct spellings *spellings, const char *mangled)
{
    mangled = mangled ? mangled : "?";
    struct spelling *spelling =
        NAMES_ENTRY(&spellings->mangled, spellings->items, mangled, strlen(mangled));
    if (!spelling->full) {
        char *full = text_demangle(mangled, true);
        char *bare = text_demangle(mangled, false);
        *spelling = (struct spelling){.full = full,
                                      .compact = fold_templates(full, "<…>"),
                                      .brief = fold_templates(bare, "")};
        free(bare);
    }
    return *spelling;
}

void line_add_scoped(struct line *line, unsigned style, const char *name, int width)
{
    for (const char *scope; cells_needed(name) > width && (scope = strstr(name, "::"));)
        name = scope + 2;
    line_add_name(line, style, name, width);
}

void spellings_add_brief(struct spellings *spellings, struct line *line, unsigned style,
                         const char *mangled, int width)
{
    line_add_scoped(line, style, spellings_get(spellings, mangled).brief, width);
}

void spellings_add_fullest(struct spellings *spellings, struct line *line, unsigned style,
                           const char *mangled, int width)
{
    struct spelling spelling = spellings_get(spellings, mangled);
    if (cells_needed(spelling.full) <= width)
        line_add(line, style, spelling.full);
    else if (cells_needed(spelling.compact) <= width)
        line_add(line, style, spelling.compact);
    else
        spellings_add_brief(spellings, line, style, mangled, width);
}
