#include "mlgodb/command/display.h"

#include <stdlib.h>
#include <string.h>

#include "mlgodb/base/text.h"

void displays_release(struct displays *displays)
{
    for (size_t i = 0; i < displays->count; i++)
        expression_free(displays->items[i].expression);
    free(displays->items);
    *displays = (struct displays){.last_number = displays->last_number};
}

bool displays_are_due(const struct displays *displays, struct session *session)
{
    if (!displays->count || session_is_interactive(session))
        return false;
    const struct timeline *timeline = session_timeline(session);
    int64_t cursor = session_status(session).cursor;
    return cursor < timeline_count(timeline) &&
           (cursor != displays->shown_cursor ||
            timeline_current_branch(timeline) != displays->shown_branch);
}

void display_format_value(const struct display *display, const struct decision *decision,
                          struct buffer *out)
{
    struct value value;
    struct error error;
    if (!decision)
        buffer_append_text(out, "<no decision>");
    else if (expression_evaluate(display->expression, decision, &value, &error))
        value_format(&value, out);
    else
        buffer_printf(out, "<%s>", error.message);
}

/* Prints those from `first` on. */
static enum command_result show(struct call *call, size_t first)
{
    struct displays *displays = call->data;
    unsigned uses = 0;
    for (size_t i = first; i < displays->count; i++)
        uses |= expression_uses(displays->items[i].expression);
    displays->shown_cursor = session_status(call->session).cursor;
    displays->shown_branch = timeline_current_branch(session_timeline(call->session));
    if (call->cancelled || !session_fetch_row(call->session, uses))
        return COMMAND_WAITING;
    struct decision decision = {0};
    bool found = session_current(call->session, &decision, NULL);
    for (const struct display *at = displays->items + first; at < displays->items + displays->count;
         at++) {
        buffer_printf(call->out, "%d: %s = ", at->number, expression_text(at->expression));
        display_format_value(at, found ? &decision : NULL, call->out);
        buffer_append_byte(call->out, '\n');
    }
    decision_release(&decision);
    return COMMAND_DONE;
}

static enum command_result display(struct call *call)
{
    struct displays *displays = call->data;
    if (*call->argument && call->first) {
        struct expression *expression =
            session_expression(call->session, call->argument, call->error);
        if (!expression)
            return COMMAND_FAILED;
        displays->items = memory_grow(displays->items, &displays->capacity, displays->count + 1,
                                      sizeof *displays->items);
        displays->items[displays->count++] =
            (struct display){.number = ++displays->last_number, .expression = expression};
    }
    if (!displays->count) {
        buffer_append_text(call->out, "No displays.\n");
        return COMMAND_DONE;
    }
    if (*call->argument && session_is_interactive(call->session))
        return COMMAND_DONE;
    return show(call, *call->argument ? displays->count - 1 : 0);
}

static bool remove_numbered(struct displays *displays, const char *word, struct error *error)
{
    int64_t number = 0;
    for (size_t i = 0; i < displays->count && text_parse_integer(word, &number); i++) {
        struct display *item = &displays->items[i];
        if (item->number != number)
            continue;
        expression_free(item->expression);
        memmove(item, item + 1, (--displays->count - i) * sizeof *item);
        return true;
    }
    return FAIL(error, "no display has the number %s; 'display' lists them", word);
}

static enum command_result undisplay(struct call *call)
{
    struct strings words = {0};
    bool removed = strings_split(&words, call->argument, call->error);
    if (removed && !words.count)
        displays_release(call->data);
    for (size_t i = 0; removed && i < words.count; i++)
        removed = remove_numbered(call->data, words.items[i], call->error);
    strings_release(&words);
    return command_result_of(removed);
}

static const struct command commands[] = {
    {.name = "display",
     .usage = "[EXPR]",
     .summary = "Show a value at every decision, or print those that are shown.",
     .yields = true,
     .run = display},
    {.name = "undisplay",
     .usage = "[N...]",
     .summary = "Stop showing those values, or all.",
     .yields = true,
     .run = undisplay},
};

void displays_add_commands(struct displays *displays, struct interpreter *interpreter)
{
    interpreter_add_commands(interpreter, commands, COUNT_OF(commands), displays);
}
