/* Each of these turns a pane to what was asked for, and without a terminal prints it too. */
#include "reading.h"

#include <inttypes.h>
#include <stdlib.h>

#include "mlgodb/session/code.h"
#include "screen.h"
#include "syntax.h"

static struct pane *focus_on(struct ui *ui, enum pane_id id)
{
    view_refresh(ui);
    layout_focus(ui, id);
    return &ui->panes[id];
}

static bool prints(const struct ui *ui)
{
    return !ui->has_terminal;
}

static bool print_definition(struct call *call, const struct definition *definition)
{
    const struct source_text *text =
        timeline_source(session_timeline(call->session), definition->folder, definition->file);
    if (*text->failure.message)
        return FAIL(call->error, "%s; say where it is with `directory`", text->failure.message);
    struct syntax syntax = {0};
    syntax_choose(&syntax, text, definition->file);
    int64_t last = syntax_find_end(&syntax, definition->line);
    syntax_release(&syntax);
    append_full_name(call->out, definition->function);
    buffer_printf(call->out, " at %s:%" PRId64 "\n", definition->file, definition->line);
    for (int64_t number = definition->line; number <= last; number++) {
        size_t size = 0;
        const char *bytes = source_line(text, number, &size);
        buffer_printf(call->out, "%" PRId64 "\t%.*s\n", number, (int)size, bytes);
    }
    return true;
}

/* At the allocator's decisions, which have no callee, it is the function being allocated. */
static enum command_result start_here(struct call *call)
{
    if (!session_fetch_row(call->session, USES_SITE))
        return COMMAND_WAITING;
    struct ui *ui = call->data;
    view_refresh(ui);
    const struct decision *decision = ui->view.decision;
    const char *function = !decision                               ? NULL
                           : !decision->schema->advisor->has_sites ? decision_function(decision)
                           : decision->has_site                    ? decision->site.callee
                                                                   : NULL;
    if (!function || !*function)
        return command_result_of(FAIL(call->error, "no function is known here, so name one"));
    struct definition definition = {0};
    if (!decision->has_site || !definition_of_callee(&definition, &decision->site)) {
        call->state = lookup_new(call->session, function);
        return COMMAND_DONE;
    }
    bool done = !prints(ui) || print_definition(call, &definition);
    source_show_callee(focus_on(ui, PANE_SOURCE), false);
    definition_release(&definition);
    return command_result_of(done);
}

static enum command_result list(struct call *call)
{
    if (!call->state && !call->cancelled) {
        if (*call->argument)
            call->state = lookup_new(call->session, call->argument);
        enum command_result result = call->state ? COMMAND_DONE : start_here(call);
        if (!call->state)
            return result;
    }
    struct definition definition = {0};
    enum lookup_state state =
        call->cancelled ? LOOKUP_FAILED : lookup_advance(call->state, &definition, call->error);
    if (state == LOOKUP_GOES_ON)
        ui_wake(call->data);
    if (state == LOOKUP_GOES_ON || state == LOOKUP_WAITS)
        return COMMAND_WAITING;
    lookup_free(call->state);
    call->state = NULL;
    struct ui *ui = call->data;
    disassembly_ask_again(&ui->panes[PANE_DISASSEMBLY]);
    if (state == LOOKUP_FAILED)
        return command_result_of(call->cancelled);
    bool done = !prints(call->data) || print_definition(call, &definition);
    source_show_definition(focus_on(call->data, PANE_SOURCE), &definition);
    return command_result_of(done);
}

static enum command_result flip(struct call *call)
{
    struct ui *ui = call->data;
    source_show_callee(&ui->panes[PANE_SOURCE], true);
    if (ui->has_terminal ? !ui->panes[PANE_SOURCE].area.width : ui->guest != NO_PANE)
        focus_on(ui, PANE_SOURCE);
    return COMMAND_DONE;
}

static enum command_result disassemble(struct call *call)
{
    if (call->cancelled)
        return COMMAND_DONE;
    if (call->first)
        disassembly_show(focus_on(call->data, PANE_DISASSEMBLY), call->argument);
    if (!prints(call->data))
        return COMMAND_DONE;
    if (!call->state) {
        if (!*call->argument && !session_fetch_row(call->session, USES_SITE))
            return COMMAND_WAITING;
        if (!session_start_disassembly(call->session, call->argument, call->error))
            return COMMAND_FAILED;
        call->state = call->data; /* only to say that it has started */
    }
    const struct code *code = session_fetch_disassembly(call->session);
    if (!code || code->failure)
        return command_result_of(FAIL(call->error, "%s", code ? code->failure : "interrupted"));
    if (!code->finished || !session_fetch_row(call->session, USES_SITE))
        return COMMAND_WAITING;
    append_full_name(call->out, code->function);
    buffer_printf(call->out, "%s:\n", code->projected ? ", with the rest as suggested" : "");
    code_append_text(call->session, code, call->out);
    return COMMAND_DONE;
}

static const struct command commands[] = {
    {.name = "list",
     .usage = "[FUNCTION]",
     .summary = "Show the source of the callee, or of that function.",
     .yields = true,
     .run = list},
    {.name = "flip",
     .usage = "",
     .summary = "Switch the Source pane between the call and the callee.",
     .immediate = true,
     .yields = true,
     .run = flip},
    {.name = "disassemble",
     .usage = "[FUNCTION]",
     .summary = "Show the assembly of the caller, or of that function, on this branch.",
     .yields = true,
     .run = disassemble},
};

void reading_add_commands(struct ui *ui)
{
    interpreter_add_commands(ui->interpreter, commands, COUNT_OF(commands), ui);
}
