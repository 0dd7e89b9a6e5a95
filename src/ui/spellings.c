#include "spellings.h"

#include <stdlib.h>
#include <string.h>

#include "figure.h"

enum {
    /* A letter on each side of an ellipsis. */
    LEAST_STEM = 3,
};

static void spelling_release(struct spelling *spelling)
{
    free(spelling->full);
    free(spelling->compact);
    free(spelling->scoped);
    free(spelling->brief);
}

void spellings_release(struct spellings *spellings)
{
    for (size_t i = 0; i < spellings->mangled.count; i++)
        spelling_release(&spellings->items[i]);
    free(spellings->items);
    free(spellings->owners);
    names_release(&spellings->mangled);
    names_release(&spellings->shown);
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

/* What follows the outermost scope, or NULL. The scope of a lambda has parameters, with scopes of
 * their own. */
static const char *shed_scope(const char *name)
{
    for (int depth = 0; *name; name++) {
        depth += (*name == '(' || *name == '{') - (*name == ')' || *name == '}');
        if (depth <= 0 && text_starts_with(name, "::"))
            return name + 2;
    }
    return NULL;
}

/* A class and its method say enough in a list, and one ellipsis is enough for a name. */
static char *make_brief(const char *scoped)
{
    const char *kept = scoped;
    for (const char *rest; (rest = shed_scope(kept)) && shed_scope(rest);)
        kept = rest;
    if (kept == scoped)
        return string_copy(scoped);
    char *plain = fold_templates(kept, "");
    char *brief = string_format("…%s", plain);
    free(plain);
    return brief;
}

static struct spelling spell(const char *full, const char *bare)
{
    char *scoped = fold_templates(bare, "<…>");
    return (struct spelling){.full = string_copy(full),
                             .compact = fold_templates(full, "<…>"),
                             .scoped = scoped,
                             .brief = make_brief(scoped)};
}

static struct spelling *find(struct spellings *spellings, const char *mangled)
{
    mangled = mangled ? mangled : "?";
    struct spelling *spelling =
        NAMES_ENTRY(&spellings->mangled, spellings->items, mangled, strlen(mangled));
    if (!spelling->full) {
        char *full = text_demangle(mangled, true);
        char *bare = text_demangle(mangled, false);
        *spelling = spell(full, bare);
        free(full);
        free(bare);
    }
    return spelling;
}

struct spelling spellings_get(struct spellings *spellings, const char *mangled)
{
    return *find(spellings, mangled);
}

/* Takes the middle out of a name, but spares a clone's suffix. */
static void add_cut(struct line *line, unsigned style, const char *name, int width)
{
    const char *suffix = text_symbol_suffix(name);
    if (width - cells_needed(suffix) < LEAST_STEM)
        suffix += strlen(suffix);
    char *stem = string_copy_part(name, (size_t)(suffix - name));
    line_add_name(line, style, stem, width - cells_needed(suffix));
    line_add(line, style, suffix);
    free(stem);
}

/* A name that is too long loses its last scope, and then its middle. */
static void add_fitted(struct line *line, unsigned style, const char *name, int width)
{
    if (cells_needed(name) <= width) {
        line_add(line, style, name);
        return;
    }
    const char *last = shed_scope(name);
    char *plain = fold_templates(last ? last : name, "");
    if (cells_needed(plain) >= width) {
        /* A name that just fits must still show that it lost something. */
        add_cut(line, style, plain, width - (cells_needed(plain) == width));
    } else {
        line_printf(line, style, last ? "…%s" : "%s…", plain);
    }
    free(plain);
}

/* Whether the cells from `start` on have stood for no other symbol. */
static bool claim(struct spellings *spellings, const struct spelling *spelling,
                  const struct line *line, int start)
{
    struct buffer text = {0};
    cells_format(line->cells + start, line->width - start, false, &text);
    size_t *owner =
        NAMES_ENTRY(&spellings->shown, spellings->owners, buffer_text(&text), text.length);
    buffer_release(&text);
    size_t item = (size_t)(spelling - spellings->items) + 1;
    *owner = *owner ? *owner : item;
    return *owner == item;
}

static struct figure number_of(const struct spelling *spelling)
{
    return spelling->number ? figure_printf("#%d", spelling->number) : (struct figure){0};
}

static const char *choose_form(const struct spelling *spelling, bool briefly, int room)
{
    return briefly                                   ? spelling->brief
           : cells_needed(spelling->compact) <= room ? spelling->compact
           : cells_needed(spelling->scoped) <= room  ? spelling->scoped
                                                     : spelling->brief;
}

static void add_distinct(struct spellings *spellings, struct spelling *spelling, struct line *line,
                         unsigned style, bool briefly, int width)
{
    int start = line->width;
    if (width <= 0)
        return;
    if (!spelling->number) {
        add_fitted(line, style, choose_form(spelling, briefly, width), width);
        if (claim(spellings, spelling, line, start))
            return;
        line->width = start;
        /* In so few cells most names are alike, which is no reason to number them for good. */
        if (width >= LEAST_STEM + cells_needed("#1"))
            spelling->number = ++spellings->numbered + 1;
    }
    struct figure number = number_of(spelling);
    int room = width - cells_needed(number.text);
    if (!spelling->number || room <= 0) {
        line_add(line, style, "…");
        return;
    }
    add_fitted(line, style, choose_form(spelling, briefly, room), room);
    line_add(line, style | STYLE_DIM, number.text);
}

void spellings_add_brief(struct spellings *spellings, struct line *line, unsigned style,
                         const char *mangled, int width)
{
    add_distinct(spellings, find(spellings, mangled), line, style, true, width);
}

void spellings_add_fullest(struct spellings *spellings, struct line *line, unsigned style,
                           const char *mangled, int width)
{
    struct spelling *spelling = find(spellings, mangled);
    if (cells_needed(spelling->full) <= width)
        line_add(line, style, spelling->full);
    else
        add_distinct(spellings, spelling, line, style, false, width);
}

int spellings_brief_width(struct spellings *spellings, const char *mangled)
{
    const struct spelling *spelling = find(spellings, mangled);
    return cells_needed(spelling->brief) + cells_needed(number_of(spelling).text);
}
