#include "mlgodb/session/breakpoint.h"

#include <ctype.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "mlgodb/base/text.h"

static void release_entry(struct breakpoint *entry)
{
    free(entry->text);
    free(entry->function);
    free(entry->file);
    free(entry->watched);
    expression_free(entry->expression);
}

void breakpoints_release(struct breakpoints *list)
{
    for (size_t i = 0; i < list->count; i++)
        release_entry(&list->items[i]);
    free(list->items);
    list->items = NULL;
    list->count = list->capacity = 0;
}

/* The word `if`, which no function can be called. */
static char *find_condition(char *text)
{
    for (char *at = strstr(text, "if"); at; at = strstr(at + 1, "if"))
        if ((at == text || isspace((unsigned char)at[-1])) &&
            (!at[2] || isspace((unsigned char)at[2]) || at[2] == '('))
            return at;
    return NULL;
}

/* Cuts ":NUMBER" off the end of the text. */
static bool cut_number(char *text, int64_t *number)
{
    char *colon = strrchr(text, ':');
    if (!colon || colon == text || !text_parse_integer(colon + 1, number))
        return false;
    *colon = '\0';
    return true;
}

static void read_location(struct breakpoint *entry, char *text)
{
    size_t length = strlen(text);
    if (length >= 2 && strchr("'\"", *text) && text[length - 1] == *text) {
        text[length - 1] = '\0';
        text++;
    }
    int64_t last = 0;
    if (cut_number(text, &last)) {
        *(cut_number(text, &entry->line) ? &entry->column : &entry->line) = last;
        entry->file = string_copy(text + (text_starts_with(text, "./") ? 2 : 0));
    } else if (text_parse_integer(text, &entry->line)) {
        entry->file = string_copy("*");
    } else if (*text) {
        entry->function = string_copy(text);
    }
}

static bool read_entry(struct breakpoint *entry, struct error *error)
{
    char *text = string_copy(entry->text);
    char *condition = entry->kind == BREAKPOINT_WATCH ? text : find_condition(text);
    if (condition && entry->kind != BREAKPOINT_WATCH) {
        *condition = '\0';
        condition += strlen("if");
    }
    if (entry->kind != BREAKPOINT_WATCH)
        read_location(entry, text_trim(text));
    if (condition)
        entry->expression = expression_parse(text_trim(condition), error);
    free(text);
    return !condition || entry->expression;
}

struct breakpoint *breakpoints_add(struct breakpoints *list, enum breakpoint_kind kind,
                                   const char *text, struct error *error)
{
    struct breakpoint entry = {.kind = kind, .text = string_copy(text)};
    if (!read_entry(&entry, error)) {
        release_entry(&entry);
        return NULL;
    }
    entry.number = ++list->last_number;
    list->items = memory_grow(list->items, &list->capacity, list->count + 1, sizeof entry);
    list->items[list->count] = entry;
    return &list->items[list->count++];
}

bool breakpoints_delete(struct breakpoints *list, int64_t number, struct error *error)
{
    for (size_t i = 0; i < list->count; i++) {
        if (list->items[i].number != number)
            continue;
        release_entry(&list->items[i]);
        memmove(list->items + i, list->items + i + 1, (--list->count - i) * sizeof *list->items);
        return true;
    }
    return FAIL(error, "there is no breakpoint %" PRId64, number);
}

unsigned breakpoints_uses(const struct breakpoints *list)
{
    unsigned uses = 0;
    for (size_t i = 0; i < list->count; i++) {
        const struct breakpoint *entry = &list->items[i];
        if (entry->function || entry->file)
            uses |= USES_SITE;
        if (entry->expression)
            uses |= expression_uses(entry->expression);
    }
    return uses;
}

/* As in gdb, a name matches any whole number of a path's last components. */
static bool file_matches(const char *name, const char *path)
{
    for (const char *tail = path; tail; tail = strchr(tail, '/') ? strchr(tail, '/') + 1 : NULL)
        if (strcmp(name, tail) == 0 || fnmatch(name, tail, 0) == 0)
            return true;
    path += text_starts_with(path, "./") ? 2 : 0;
    return *name == '/' && *path != '/' && text_ends_with(name, path) &&
           name[strlen(name) - strlen(path) - 1] == '/';
}

/* A live range is at each line that defines or uses it, whatever the column. */
static bool range_is_at(const struct breakpoint *entry, const struct decision *decision)
{
    struct decision_subject *subject = decision_range(decision);
    bool found = false;
    for (size_t i = 0; subject && subject->range.file && !found && i < subject->range.line_count;
         i++)
        found = subject->range.lines[i] == entry->line &&
                file_matches(entry->file, subject->range.file);
    subject_free(subject);
    return found;
}

static bool is_at(const struct breakpoint *entry, const struct decision *decision)
{
    const struct site *site = &decision->site;
    if (entry->file && decision->subject)
        return range_is_at(entry, decision);
    if (entry->file)
        return decision->has_site && site->file && site->line == entry->line &&
               (!entry->column || site->column == entry->column) &&
               file_matches(entry->file, site->file);
    if (!entry->function)
        return true;
    if (!decision->has_site)
        return *decision->context && symbol_matches(entry->function, decision->context);
    return symbol_matches(entry->function, site->callee) ||
           symbol_matches(entry->function, site->caller);
}

static bool applies(const struct breakpoint *entry, const struct decision *decision, bool *holds,
                    struct error *error)
{
    *holds = is_at(entry, decision);
    return !*holds || !entry->expression ||
           expression_test(entry->expression, decision, holds, error);
}

bool breakpoints_mark(const struct breakpoints *list, const struct decision *decision)
{
    bool holds = false;
    for (size_t i = 0; i < list->count && !holds; i++)
        if (list->items[i].kind != BREAKPOINT_WATCH &&
            !applies(&list->items[i], decision, &holds, NULL))
            holds = false;
    return holds;
}

/* A decision that does not have the value, being another advisor's, does not change it. */
static bool update_watch(struct breakpoint *entry, const struct decision *decision,
                         struct buffer *change, struct error *error)
{
    struct value value;
    struct buffer text = {0};
    if (!expression_evaluate(entry->expression, decision, &value, error))
        return false;
    if (value.kind == VALUE_UNKNOWN)
        return true;
    value_format(&value, &text);
    if (change && entry->watched && strcmp(entry->watched, buffer_text(&text)) != 0)
        buffer_printf(change, ": %s was %s, and is %s", entry->text, entry->watched,
                      buffer_text(&text));
    free(entry->watched);
    entry->watched = buffer_take(&text);
    return true;
}

void breakpoints_prime(struct breakpoints *list, const struct decision *decision)
{
    for (size_t i = 0; i < list->count; i++) {
        struct breakpoint *entry = &list->items[i];
        free(entry->watched);
        entry->watched = NULL;
        if (entry->kind == BREAKPOINT_WATCH && decision)
            update_watch(entry, decision, NULL, NULL);
    }
}

bool breakpoints_check(struct breakpoints *list, const struct decision *decision,
                       struct buffer *hits, struct error *error)
{
    for (size_t i = 0; i < list->count; i++) {
        struct breakpoint *entry = &list->items[i];
        struct buffer change = {0};
        bool watch = entry->kind == BREAKPOINT_WATCH;
        bool holds = false;
        if (!(watch ? update_watch(entry, decision, &change, error)
                    : applies(entry, decision, &holds, error)))
            return FAIL_PREFIX(error, "%s %d", watch ? "watch" : "breakpoint", entry->number);
        if (!holds && !change.length)
            continue;
        entry->hits++;
        buffer_printf(hits, "%s %d at ", watch ? "Watch" : "Breakpoint", entry->number);
        decision_describe(decision, hits);
        buffer_printf(hits, "%s\n", buffer_text(&change));
        buffer_release(&change);
        if (entry->kind == BREAKPOINT_TEMPORARY) {
            breakpoints_delete(list, entry->number, NULL);
            i--;
        }
    }
    return true;
}
