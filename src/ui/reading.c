/* Each of these turns a pane to what was asked for, and without a terminal prints it too. */
#include "reading.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "mlgodb/expr/symbols.h"
#include "mlgodb/session/code.h"
#include "screen.h"
#include "syntax.h"

enum {
    ROWS_IN_A_SLICE = 2000
};

/* A search for a function: among the callees, and then in the code's debug information. */
struct lookup {
    int64_t next;
    bool disassembles;
    struct symbols symbols;
    struct decision decision;
    struct definition found;
};

bool definition_of_callee(struct definition *definition, const struct site *site)
{
    if (site->callee_file)
        *definition = (struct definition){.function = string_copy(site->callee),
                                          .folder = string_copy(site->folder),
                                          .file = string_copy(site->callee_file),
                                          .line = site->callee_line};
    return site->callee_file != NULL;
}

void definition_release(struct definition *definition)
{
    free(definition->function);
    free(definition->folder);
    free(definition->file);
    *definition = (struct definition){0};
}

static struct pane *focus_on(struct ui *ui, const struct pane_type *type)
{
    int id = 0;
    while (id + 1 < PANES && ui->panes[id].type != type)
        id++;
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
    char *name = text_demangle(definition->function, true);
    buffer_printf(call->out, "%s at %s:%" PRId64 "\n", name, definition->file, definition->line);
    free(name);
    for (int64_t number = definition->line; number <= last; number++) {
        size_t size = 0;
        const char *bytes = source_line(text, number, &size);
        buffer_printf(call->out, "%" PRId64 "\t%.*s\n", number, (int)size, bytes);
    }
    return true;
}

static enum command_result search_callees(struct call *call, struct lookup *lookup)
{
    struct session_status status = session_status(call->session);
    struct decision *decision = &lookup->decision;
    for (int left = ROWS_IN_A_SLICE; left && lookup->next < status.rows; left--, lookup->next++) {
        if (!session_row(call->session, lookup->next, decision, call->error))
            return COMMAND_FAILED;
        if (decision_lacks_site(decision) && status.background)
            return COMMAND_WAITING;
        if (decision->has_site &&
            symbols_match(&lookup->symbols, call->argument, decision->site.callee) &&
            definition_of_callee(&lookup->found, &decision->site))
            return COMMAND_DONE;
    }
    if (lookup->next < status.rows)
        ui_wake(call->data);
    return lookup->next < status.rows || status.background ? COMMAND_WAITING : COMMAND_DONE;
}

static enum command_result search_code(struct call *call, struct lookup *lookup)
{
    if (!lookup->disassembles &&
        !session_start_disassembly(call->session, call->argument, call->error))
        return COMMAND_FAILED;
    lookup->disassembles = true;
    const struct code *code = session_fetch_disassembly(call->session);
    if (code && !code->finished)
        return COMMAND_WAITING;
    for (size_t i = 0; code && i < code->count; i++) {
        const struct assembly_row *row = code->lines[i].row;
        const struct assembly_frame *own =
            row->frame_count ? &row->frames[row->frame_count - 1] : NULL;
        int64_t line = !own ? 0 : own->start ? own->start : own->line;
        if (line && (!lookup->found.file || line < lookup->found.line)) {
            definition_release(&lookup->found);
            lookup->found = (struct definition){.function = string_copy(code->function),
                                                .file = string_copy(own->file),
                                                .line = line};
        }
    }
    return command_result_of(
        lookup->found.file ||
        FAIL(call->error, "cannot tell where that is defined: %s",
             code && code->failure ? code->failure : "its code has no source lines"));
}

/* At the allocator's decisions, which have no callee, it is the function being allocated. */
static enum command_result search_here(struct call *call, struct lookup *lookup)
{
    if (!session_fetch_row(call->session, USES_SITE))
        return COMMAND_WAITING;
    view_refresh(call->data);
    const struct ui *ui = call->data;
    const struct decision *decision = ui->view.decision;
    if (!decision)
        return command_result_of(FAIL(call->error, "there is no decision here; name a function"));
    return command_result_of(
        !decision->schema->advisor->has_sites ||
        (decision->has_site && definition_of_callee(&lookup->found, &decision->site)) ||
        FAIL(call->error, "the compiler did not say where the callee is defined"));
}

static enum command_result list(struct call *call)
{
    struct lookup *lookup = call->state ? call->state : memory_allocate(1, sizeof *lookup);
    enum command_result result = COMMAND_DONE;
    if (!call->cancelled && !lookup->disassembles)
        result = *call->argument ? search_callees(call, lookup) : search_here(call, lookup);
    bool is_callee = lookup->found.file && !*call->argument;
    if (!call->cancelled && result == COMMAND_DONE && !lookup->found.file)
        result = search_code(call, lookup);
    call->state = result == COMMAND_WAITING ? lookup : NULL;
    if (call->state)
        return result;
    if (lookup->found.file) {
        if (prints(call->data))
            result = command_result_of(print_definition(call, &lookup->found));
        struct pane *pane = focus_on(call->data, &pane_source);
        if (is_callee)
            source_show_callee(pane, false);
        else
            source_show_definition(pane, &lookup->found);
    }
    symbols_release(&lookup->symbols);
    decision_release(&lookup->decision);
    definition_release(&lookup->found);
    free(lookup);
    return result;
}

static enum command_result flip(struct call *call)
{
    struct ui *ui = call->data;
    source_show_callee(&ui->panes[PANE_SOURCE], true);
    if (ui->has_terminal ? !ui->panes[PANE_SOURCE].area.width : ui->guest != NO_PANE)
        focus_on(ui, &pane_source);
    return COMMAND_DONE;
}

static enum command_result disassemble(struct call *call)
{
    if (call->cancelled)
        return COMMAND_DONE;
    if (call->first)
        disassembly_show(focus_on(call->data, &pane_disassembly), call->argument);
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
    char *name = text_demangle(code->function, true);
    buffer_printf(call->out, "%s%s:\n", name,
                  code->projected ? ", with the rest as suggested" : "");
    free(name);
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
