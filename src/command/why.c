/* Commands about every call, also those that the advisor is not asked about. */
#include "catalog.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "mlgodb/session/why.h"

/* The call at the cursor, as a location; NULL after a failure. The caller frees it. */
static char *spell_current(struct call *call)
{
    struct decision decision = {0};
    const struct site *site = &decision.site;
    char *text = NULL;
    if (session_current(call->session, &decision, NULL) && decision.has_site)
        text = site->file
                   ? string_format("%s:%" PRId64 ":%" PRId64, site->file, site->line, site->column)
                   : string_format("%s -> %s", site->caller, site->callee);
    else
        error_set(call->error, "there is no call at the cursor; try why NAME or why FILE:LINE");
    decision_release(&decision);
    return text;
}

static enum command_result explain(struct call *call, const char *text)
{
    struct location location;
    enum command_result result = COMMAND_FAILED;
    if (location_parse(&location, text, call->error) &&
        session_start_census(call->session, call->error)) {
        const struct census_result *census = session_census(call->session);
        if (!census->finished)
            result = COMMAND_WAITING;
        else if (census->failure)
            error_set(call->error, "%s", census->failure);
        else if (why_report(&census->calls, &location, text,
                            timeline_answered(session_timeline(call->session)), call->out,
                            call->error))
            result = COMMAND_DONE;
    }
    location_release(&location);
    return result;
}

static enum command_result why(struct call *call)
{
    if (call->cancelled || session_is_indexing(call->session))
        return COMMAND_WAITING;
    if (*call->argument)
        return explain(call, call->argument);
    if (!session_fetch_row(call->session, USES_SITE))
        return COMMAND_WAITING;
    if (!session_status(call->session).rows)
        return explain(call, "*");
    char *text = spell_current(call);
    enum command_result result = text ? explain(call, text) : COMMAND_FAILED;
    free(text);
    return result;
}

static enum command_result unasked(struct call *call)
{
    bool shown =
        *call->argument ? strcmp(call->argument, "on") == 0 : !session_shows_unasked(call->session);
    if (*call->argument && !shown && strcmp(call->argument, "off") != 0)
        return command_result_of(FAIL(call->error, "expected on or off, not '%s'", call->argument));
    if (shown && !session_start_census(call->session, call->error))
        return COMMAND_FAILED;
    session_show_unasked(call->session, shown);
    buffer_printf(call->aside, "The calls that the advisor is not asked about are %s.\n",
                  shown ? "shown" : "hidden");
    return COMMAND_DONE;
}

static void complete_switch(struct call *call, struct strings *words)
{
    (void)call;
    strings_split(words, "on off", NULL);
}

static const struct command commands[] = {
    {.name = "why",
     .usage = "[NAME|CALLER -> CALLEE|FILE:LINE]",
     .summary = "Say what became of those calls, asked about or not.",
     .yields = true,
     .bare_traits = TRAIT_AT_CURSOR,
     .run = why},
    {.name = "unasked",
     .usage = "[on|off]",
     .summary = "List among the decisions the calls that the advisor is not asked about.",
     .yields = true,
     .run = unasked,
     .complete = complete_switch},
};

const struct command_group why_commands = {.commands = commands, .count = COUNT_OF(commands)};
