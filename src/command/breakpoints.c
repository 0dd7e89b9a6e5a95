/* Commands that take expressions: breakpoints, watches, print and the filter. */
#include "catalog.h"

#include <inttypes.h>
#include <stdlib.h>

#include "mlgodb/base/table.h"
#include "mlgodb/base/text.h"
#include "mlgodb/session/why.h"

static const char *const kind_names[] = {[BREAKPOINT_LASTING] = "break",
                                         [BREAKPOINT_TEMPORARY] = "tbreak",
                                         [BREAKPOINT_WATCH] = "watch"};

static void warn_if_blind(struct call *call, const struct breakpoint *entry)
{
    const struct recording *recording = timeline_recording(session_timeline(call->session));
    if (!recording || recording->plugin)
        return;
    if ((entry->expression && expression_uses(entry->expression) & USES_VARIABLES) ||
        (entry->location.file && recording->advisors &&
         !(recording->advisors & advisors_with_sites())))
        buffer_append_text(call->aside, "Variables and lines are known only for the allocator's "
                                        "decisions with the plugin, and this compile has none.\n");
}

/* A script hears of a breakpoint that cannot stop before it goes on. A user need not wait. */
static enum command_result await_trial(struct call *call)
{
    return call->cancelled || session_try_breakpoints(call->session) ||
                   session_is_interactive(call->session)
               ? COMMAND_DONE
               : COMMAND_WAITING;
}

static enum command_result add(struct call *call, const char *text)
{
    enum breakpoint_kind kind = call->variant;
    struct breakpoints *list = session_breakpoints(call->session);
    const struct breakpoint *entry = breakpoints_add(list, kind, text, call->error);
    if (!entry)
        return COMMAND_FAILED;
    if (entry->expression && !session_check_names(call->session, entry->expression, call->error)) {
        breakpoints_delete(list, list->last_number--, NULL);
        return COMMAND_FAILED;
    }
    buffer_printf(call->aside, "%s %d: %s\n", kind == BREAKPOINT_WATCH ? "Watch" : "Breakpoint",
                  entry->number, entry->text);
    warn_if_blind(call, entry);
    return *call->argument ? await_trial(call) : COMMAND_DONE;
}

/* Without an argument it breaks here: on this callee, or this function of the allocator's. */
static enum command_result add_break(struct call *call)
{
    if (*call->argument)
        return call->first ? add(call, call->argument) : await_trial(call);
    if (call->cancelled || !session_fetch_row(call->session, USES_SITE))
        return COMMAND_WAITING;
    struct decision decision = {0};
    enum command_result result = COMMAND_FAILED;
    if (session_current(call->session, &decision, call->error)) {
        const char *name = decision.has_site ? decision.site.callee : decision.context;
        char *text =
            *name ? string_copy(name) : string_format("if index == %" PRId64, decision.index);
        result = add(call, text);
        free(text);
        /* The user has stopped here, so even a first `continue` moves on. */
        session_select(call->session, decision.index);
    }
    decision_release(&decision);
    return result;
}

static enum command_result delete_breakpoints(struct call *call)
{
    struct breakpoints *list = session_breakpoints(call->session);
    struct strings words = {0};
    bool deleted = strings_split(&words, call->argument, call->error);
    if (deleted && !words.count)
        breakpoints_release(list);
    for (size_t i = 0; deleted && i < words.count; i++) {
        int64_t number = 0;
        deleted = text_parse_integer(words.items[i], &number)
                      ? breakpoints_delete(list, number, call->error)
                      : FAIL(call->error, "'%s' is not a breakpoint's number", words.items[i]);
    }
    strings_release(&words);
    return command_result_of(deleted);
}

static enum command_result list_breakpoints(struct call *call)
{
    const struct breakpoints *list = session_breakpoints(call->session);
    struct table table = {.layout = "llrl"};
    if (list->count)
        strings_split(&table.cells, "Num Type Hits What", NULL);
    else
        buffer_append_text(call->out, "No breakpoints.\n");
    for (size_t i = 0; i < list->count; i++) {
        table_add(&table, "%d", list->items[i].number);
        table_add(&table, "%s", kind_names[list->items[i].kind]);
        table_add(&table, "%" PRId64, list->items[i].hits);
        table_add(&table, "%s", list->items[i].text);
    }
    table_take(&table, call->out);
    return COMMAND_DONE;
}

static bool print_value(struct call *call, struct expression *expression)
{
    struct decision decision = {0};
    struct buffer text = {0};
    struct value value;
    bool known = session_current(call->session, &decision, call->error) &&
                 expression_evaluate(expression, &decision, &value, call->error);
    if (known) {
        value_format(&value, &text);
        text_append_safe(call->out, buffer_text(&text));
        buffer_append_byte(call->out, '\n');
    }
    buffer_release(&text);
    decision_release(&decision);
    return known;
}

static enum command_result print(struct call *call)
{
    struct expression *expression = session_expression(call->session, call->argument, call->error);
    if (!expression)
        return COMMAND_FAILED;
    enum command_result result = COMMAND_WAITING;
    if (!call->cancelled && session_fetch_row(call->session, expression_uses(expression)))
        result = command_result_of(print_value(call, expression));
    expression_free(expression);
    return result;
}

static enum command_result filter(struct call *call)
{
    struct expression *expression = NULL;
    if (*call->argument) {
        expression = session_expression(call->session, call->argument, call->error);
        if (!expression)
            return COMMAND_FAILED;
    }
    session_set_filter(call->session, expression);
    return COMMAND_DONE;
}

static const struct command commands[] = {
    {.name = "break",
     .alias = "b",
     .usage = "[NAME|CALLER -> CALLEE|FILE:LINE] [if EXPR]",
     .summary = "Stop at a function, a line or a condition.",
     .bare_traits = TRAIT_AT_CURSOR,
     .variant = BREAKPOINT_LASTING,
     .run = add_break,
     .complete = complete_expression},
    {.name = "tbreak",
     .usage = "[NAME|CALLER -> CALLEE|FILE:LINE] [if EXPR]",
     .summary = "The same, but only once.",
     .bare_traits = TRAIT_AT_CURSOR,
     .variant = BREAKPOINT_TEMPORARY,
     .run = add_break,
     .complete = complete_expression},
    {.name = "watch",
     .usage = "EXPR",
     .summary = "Stop where a value changes.",
     .variant = BREAKPOINT_WATCH,
     .run = add_break,
     .complete = complete_expression},
    {.name = "delete",
     .alias = "d",
     .usage = "[N...]",
     .summary = "Delete those breakpoints, or all.",
     .run = delete_breakpoints},
    {.name = "info breakpoints",
     .usage = "",
     .summary = "List the breakpoints and watches.",
     .run = list_breakpoints},
    {.name = "print",
     .alias = "p",
     .usage = "EXPR",
     .summary = "Print a value at the cursor.",
     .traits = TRAIT_AT_CURSOR,
     .run = print,
     .complete = complete_expression},
    {.name = "filter",
     .usage = "[EXPR]",
     .summary = "List only the decisions for which it holds, or all again.",
     .run = filter,
     .complete = complete_expression},
};

const struct command_group breakpoint_commands = {.commands = commands,
                                                  .count = COUNT_OF(commands)};
