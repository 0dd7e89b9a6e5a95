/* Commands about the call at the cursor: its stack, its IR and its cost. */
#include "catalog.h"

#include <inttypes.h>
#include <stdlib.h>

#include "mlgodb/base/text.h"
#include "mlgodb/session/inspection.h"
#include "mlgodb/trace/recount.h"

static void append_frame(size_t number, const struct frame *frame, struct buffer *out)
{
    buffer_printf(out, "#%zu  ", number);
    append_full_name(out, frame->function);
    if (frame->file)
        buffer_printf(out, " at %s:%" PRId64 ":%" PRId64, frame->file, frame->line, frame->column);
    buffer_append_byte(out, '\n');
}

static bool append_stack(struct call *call, const struct decision *decision)
{
    const struct site *site = &decision->site;
    if (!decision->schema->advisor->has_sites)
        return FAIL(call->error, "only inlining decisions have a stack");
    if (!decision->has_site)
        return FAIL(call->error, "the call site of this decision is not known");
    for (size_t i = 0; i < site->depth; i++)
        append_frame(i, &site->stack[i], call->out);
    if (site->depth)
        return true;
    append_frame(0, &(struct frame){site->caller, site->file, site->line, site->column}, call->out);
    buffer_append_text(call->out, "Whether the call came there by inlining is unknown, since ");
    if (site->file)
        session_explain_no_inliner_plugin(call->session, call->out);
    else
        buffer_append_text(call->out, "it has no source location");
    buffer_append_text(call->out, ".\n");
    return true;
}

static enum command_result backtrace(struct call *call)
{
    if (call->cancelled || !session_fetch_row(call->session, USES_SITE))
        return COMMAND_WAITING;
    struct decision decision = {0};
    bool found =
        session_current(call->session, &decision, call->error) && append_stack(call, &decision);
    decision_release(&decision);
    return command_result_of(found);
}

/* Leaves `*found` NULL unless there is code to show. */
static enum command_result fetch(struct call *call, const struct inspection **found)
{
    *found = NULL;
    if (call->first && !session_start_ir(call->session, call->error))
        return COMMAND_FAILED;
    const struct inspection *inspection = session_inspection(call->session);
    if (call->cancelled || !inspection)
        return COMMAND_DONE;
    if (inspection->failure)
        return command_result_of(FAIL(call->error, "no IR: %s", inspection->failure));
    *found = inspection->call ? inspection : NULL;
    return *found ? COMMAND_DONE : COMMAND_WAITING;
}

static void append_function(const char *title, const struct ir_function *function,
                            struct buffer *out)
{
    buffer_printf(out, "; %s\n", title);
    for (const struct ir_line *line = function->lines; line < function->lines + function->count;
         line++)
        buffer_printf(out, "%s%s\n", line->text, line->role == LINE_CALL ? "  ; <- this call" : "");
}

static void append_blocks(struct call *call, const struct inspection *inspection)
{
    struct decision decision = {0};
    const struct tensor_spec *spec =
        session_current(call->session, &decision, NULL) ? decision.schema->block_count : NULL;
    struct recount *recount = inspection->call->is_exact ? decision_recount(&decision) : NULL;
    const struct recounted *item = spec ? recount_find(recount, spec->name) : NULL;
    buffer_append_text(call->out, "callee_basic_block_count: ");
    if (!spec || spec == decision.overwritten)
        buffer_append_text(call->out, "overwritten");
    else
        tensor_format(spec, decision.features + spec->offset, call->out);
    buffer_printf(call->out, "; counted in the IR: %.0f%s\n",
                  item ? *item->counted : (double)inspection->dumped_blocks,
                  item && item->verdict == RECOUNT_DIFFERS ? " (MISMATCH)" : "");
    recount_free(recount);
    decision_release(&decision);
}

static enum command_result info_ir(struct call *call)
{
    const struct inspection *inspection;
    enum command_result result = fetch(call, &inspection);
    if (!inspection)
        return result;
    const struct call_code *code = inspection->call;
    if (!code->is_exact) {
        buffer_append_text(call->out, "; This IR may be stale, so it checks no feature: ");
        session_explain_no_inliner_plugin(call->session, call->out);
        buffer_append_byte(call->out, '\n');
    }
    append_function("The callee", &code->callee, call->out);
    append_function(code->is_exact ? "The caller" : "The caller, as the inliner entered it",
                    &code->caller, call->out);
    append_blocks(call, inspection);
    return COMMAND_DONE;
}

static void append_costs(const struct call_code *code, struct buffer *out)
{
    for (size_t i = 0; i < code->callee.count; i++) {
        const struct ir_line *line = &code->callee.lines[i];
        if (line->role == LINE_COSTED)
            buffer_printf(out, "%7" PRId64 " ", line->cost);
        else if (*line->text)
            buffer_printf(out, "%7s ", line->role == LINE_UNREACHED ? "dead" : "");
        buffer_printf(out, "%s%s%s\n", line->text, line->folds_to ? "  ; folds to " : "",
                      line->folds_to ? line->folds_to : "");
    }
    buffer_printf(out, "Instructions that fold at this call: %zu; that it cannot reach: %zu\n",
                  code->folded, code->unreached);
    if (!code->has_cost) {
        buffer_append_text(out, "LLVM's heuristic goes by a rule here, and not by the cost.\n");
        return;
    }
    for (enum cost_part part = 0; part < COST_PARTS; part++)
        if (code->parts[part] || part == COST_INSTRUCTIONS)
            buffer_printf(out, "%7" PRId64 " %s\n", code->parts[part], cost_part_meaning(part));
    buffer_printf(out, "cost %" PRId64 ", threshold %" PRId64 "\n", code->cost, code->threshold);
}

static enum command_result info_cost(struct call *call)
{
    const struct inspection *inspection;
    enum command_result result = fetch(call, &inspection);
    if (!inspection)
        return result;
    if (inspection->call->is_exact) {
        append_costs(inspection->call, call->out);
        return COMMAND_DONE;
    }
    struct buffer reason = {0};
    session_explain_no_inliner_plugin(call->session, &reason);
    error_set(call->error, "the cost cannot be itemised, since %s", buffer_text(&reason));
    buffer_release(&reason);
    return COMMAND_FAILED;
}

static const struct command commands[] = {
    {.name = "backtrace",
     .alias = "bt",
     .usage = "",
     .summary = "Show the inlinings by which the call came into its caller.",
     .yields = true,
     .traits = TRAIT_AT_CURSOR,
     .run = backtrace},
    {.name = "info ir",
     .usage = "",
     .summary = "Show the callee's IR and the caller's, with the call marked.",
     .traits = TRAIT_AT_CURSOR,
     .run = info_ir},
    {.name = "info cost",
     .usage = "",
     .summary = "Show how the call's cost arises, and which instructions fold.",
     .yields = true,
     .traits = TRAIT_AT_CURSOR,
     .run = info_cost},
};

const struct command_group inliner_commands = {.commands = commands, .count = COUNT_OF(commands)};
