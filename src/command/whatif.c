/* The whatif command's report, and taking the "never" that it offers. */
#include "catalog.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "mlgodb/base/text.h"
#include "mlgodb/build/frames.h"
#include "mlgodb/build/merging.h"
#include "mlgodb/build/report.h"
#include "mlgodb/session/changes.h"

enum {
    CHANGES_SHOWN = 20
};

static void append_change(const struct function_change *change, struct buffer *out)
{
    bool gone = change->after < 0;
    if (change->before < 0 || gone)
        buffer_append_text(out, gone ? "    vanished  " : "    appeared  ");
    else
        buffer_printf(out, "    changed   %" PRId64 " -> ", change->before);
    buffer_printf(out, "%s  ", text_size(gone ? change->before : change->after, false).text);
    append_full_name(out, change->name);
    buffer_append_byte(out, '\n');
}

static void append_frames(const struct alternative *alternative, const struct outcome *reference,
                          struct buffer *out)
{
    for (size_t i = 0, shown = 0; i < alternative->change_count && shown < CHANGES_SHOWN; i++) {
        const char *symbol = alternative->changes[i].name;
        if (!frames_differ(reference, alternative->outcome, symbol))
            continue;
        buffer_append_text(out, "    frame     ");
        frames_format_change(reference, alternative->outcome, symbol, out);
        buffer_append_text(out, "  ");
        append_full_name(out, symbol);
        buffer_append_byte(out, '\n');
        shown++;
    }
}

static void append_merging(struct merging merging, struct buffer *out)
{
    if (merging.gains || merging.losses)
        buffer_printf(out,
                      "    of all that, %+" PRId64 " B in what the linker may merge or drop%s\n",
                      merging.losses - merging.gains,
                      merging_could_turn(merging) ? "; linking could turn this" : "");
}

static void append_cost(const struct alternative *alternative, const struct alternative *reference,
                        struct buffer *out)
{
    const struct allocation_cost *cost = &alternative->cost;
    buffer_printf(out, ", allocation score %.6g", cost->score);
    if (!alternative->reference && !isnan(reference->cost.score))
        buffer_printf(out, " (%+.6g)", cost->score - reference->cost.score);
    buffer_printf(out, ", %" PRId64 " spill%s, %" PRId64 " reload%s", cost->spills,
                  cost->spills == 1 ? "" : "s", cost->reloads, cost->reloads == 1 ? "" : "s");
}

static void append_alternative(const struct whatif_result *result, size_t number,
                               const struct recording *recording, struct buffer *out)
{
    const struct alternative *alternative = &result->alternatives[number];
    const struct outcome *reference = result->alternatives[0].outcome;
    const struct outcome *outcome = alternative->outcome;
    buffer_printf(out, "if %s: ", alternative->spelling);
    if (!outcome_succeeded(outcome)) {
        buffer_printf(out, "%s\n", outcome->message ? outcome->message : "the compile fails");
        return;
    }
    if (outcome->size >= 0)
        buffer_append_text(out, text_size(outcome->size, false).text);
    else
        buffer_append_text(out, "no output to measure");
    if (alternative->reference)
        buffer_append_text(out, " (the present choice)");
    else if (outcome->size >= 0 && outcome_succeeded(reference) && reference->size >= 0)
        buffer_printf(out, " (%+" PRId64 ")", outcome->size - reference->size);
    if (!isnan(alternative->cost.score))
        append_cost(alternative, &result->alternatives[0], out);
    report_cost(recording, outcome, alternative->reference ? NULL : reference, out);
    buffer_append_text(out, outcome->capped ? ", at the size cap\n" : "\n");
    if (alternative->inlined_later)
        buffer_printf(out,
                      "    decision %" PRId64 " inlines the same call later; "
                      "'never' says never, for this call\n",
                      alternative->inlined_later);
    if (result->by_allocation)
        return;
    for (size_t i = 0; i < alternative->change_count && i < CHANGES_SHOWN; i++)
        append_change(&alternative->changes[i], out);
    int64_t rest = 0;
    for (size_t i = CHANGES_SHOWN; i < alternative->change_count; i++)
        rest += change_difference(&alternative->changes[i]);
    if (alternative->change_count > CHANGES_SHOWN)
        buffer_printf(out, "    and %zu more (%+" PRId64 ")\n",
                      alternative->change_count - CHANGES_SHOWN, rest);
    for (size_t i = 0; i < alternative->part_count; i++)
        buffer_printf(out, "    besides   %+" PRId64 " B  %s\n", alternative->parts[i].difference,
                      alternative->parts[i].name);
    append_frames(alternative, reference, out);
    append_merging(merging_between(outcome, reference), out);
}

/* The first changed function that the glob matches, with its alternative; or NULL. */
static const char *select_function(const struct whatif_result *result, const char *glob,
                                   size_t *alternative)
{
    for (size_t place = 0; place < result->count; place++) {
        *alternative = result->ranking[place];
        const struct alternative *candidate = &result->alternatives[*alternative];
        for (size_t i = 0; i < candidate->change_count; i++)
            if (symbol_matches(glob, candidate->changes[i].name))
                return candidate->changes[i].name;
    }
    return NULL;
}

static enum command_result report(struct call *call, const struct whatif_result *result)
{
    size_t chosen = 0;
    const char *function = select_function(result, *call->argument ? call->argument : "*", &chosen);
    if (!function && *call->argument)
        return command_result_of(
            FAIL(call->error, "no alternative changes a function called %s", call->argument));
    const struct code *code =
        function ? session_fetch_whatif_code(call->session, chosen, function) : NULL;
    if (code && !code->finished)
        return COMMAND_WAITING;
    for (size_t i = 0; i < result->count; i++)
        append_alternative(result, result->ranking[i],
                           timeline_recording(session_timeline(call->session)), call->out);
    if (code && (code->count || code->renamed || code->failure)) {
        char *name = text_demangle(function, true);
        buffer_printf(call->out, "--- %s, if %s\n+++ %s, if %s\n", name,
                      result->alternatives[0].spelling, name,
                      result->alternatives[chosen].spelling);
        code_append_text(call->session, code, call->out);
        free(name);
    }
    return COMMAND_DONE;
}

static enum command_result whatif(struct call *call)
{
    if (call->first && !session_start_whatif(call->session, call->error))
        return COMMAND_FAILED;
    const struct whatif_result *result = session_whatif(call->session);
    /* The screen shows the result as it comes, and the user goes on meanwhile. */
    if (call->cancelled || !result || (session_is_interactive(call->session) && !*call->argument))
        return COMMAND_DONE;
    return result->finished ? report(call, result) : COMMAND_WAITING;
}

static enum command_result never(struct call *call)
{
    struct session *session = call->session;
    int64_t *index = call->state;
    if (!index && !call->cancelled) {
        if (!session_fetch_row(session, USES_SITE))
            return COMMAND_WAITING;
        int64_t cursor = session_status(session).cursor;
        if (!session_refuse_call(session, call->error))
            return COMMAND_FAILED;
        call->state = index = memory_copy(&cursor, sizeof cursor);
    }
    if (!call->cancelled && session_is_busy(session))
        return COMMAND_WAITING;
    bool done = call->cancelled || (!session_take_failure(session, call->error) &&
                                    session_ban_call(session, *index, call->error));
    if (done && !call->cancelled)
        buffer_printf(call->aside,
                      "The call of decision %" PRId64 " gets no wherever it comes up again.\n",
                      *index);
    free(index);
    call->state = NULL;
    return command_result_of(done);
}

static const struct command commands[] = {
    {.name = "whatif",
     .alias = "w",
     .usage = "[FUNCTION]",
     .summary = "Finish the compile under each alternative here, and compare the code.",
     .traits = TRAIT_AT_CURSOR,
     .run = whatif},
    {.name = "never",
     .usage = "",
     .summary = "Answer no for this call, also wherever inlining copies it.",
     .yields = true,
     .traits = TRAIT_AT_CURSOR | TRAIT_AWAITED,
     .run = never},
};

const struct command_group whatif_commands = {.commands = commands, .count = COUNT_OF(commands)};
