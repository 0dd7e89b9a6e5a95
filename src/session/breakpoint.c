#include "mlgodb/session/breakpoint.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "mlgodb/base/text.h"

static void release_entry(struct breakpoint *entry)
{
    free(entry->text);
    location_release(&entry->location);
    free(entry->doubt);
    nearest_release(&entry->trial.nearest);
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

static bool read_entry(struct breakpoint *entry, struct error *error)
{
    char *text = string_copy(entry->text);
    char *condition = entry->kind == BREAKPOINT_WATCH ? text : find_condition(text);
    if (condition && entry->kind != BREAKPOINT_WATCH) {
        *condition = '\0';
        condition += strlen("if");
    }
    bool located = entry->kind == BREAKPOINT_WATCH || location_parse(&entry->location, text, error);
    if (located && condition)
        entry->expression = expression_parse(text_trim(condition), error);
    free(text);
    return located && (!condition || entry->expression);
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
        if (!location_is_everywhere(&entry->location))
            uses |= USES_SITE;
        if (entry->expression)
            uses |= expression_uses(entry->expression);
    }
    return uses;
}

bool breakpoint_applies(const struct breakpoint *entry, const struct decision *decision,
                        bool *holds, struct error *error)
{
    *holds = location_has_decision(&entry->location, decision);
    return !*holds || !entry->expression ||
           expression_test(entry->expression, decision, holds, error);
}

bool breakpoints_mark(const struct breakpoints *list, const struct decision *decision)
{
    bool holds = false;
    for (size_t i = 0; i < list->count && !holds; i++)
        if (list->items[i].kind != BREAKPOINT_WATCH &&
            !breakpoint_applies(&list->items[i], decision, &holds, NULL))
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
                    : breakpoint_applies(entry, decision, &holds, error)))
            return FAIL_PREFIX(error, "%s %d", watch ? "watch" : "breakpoint", entry->number);
        if (!holds && !change.length)
            continue;
        entry->hits++;
        entry->trial.over = true;
        free(entry->doubt);
        entry->doubt = NULL;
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
