/* Reading a session's decisions, and what is attached to them: notes, expressions, the filter. */
#include "state.h"

#include <inttypes.h>

#include "mlgodb/analysis/margins.h"
#include "mlgodb/build/consult.h"
#include "mlgodb/session/value.h"

bool session_row(struct session *session, int64_t index, struct decision *decision,
                 struct error *error)
{
    if (index < 0 || index >= session_status(session).rows)
        return FAIL(error, "there is no decision %" PRId64, index);
    if (index < timeline_count(session->timeline)) {
        if (!timeline_get(session->timeline, index, decision, error))
            return false;
        suggestion_fill(session, decision, NULL);
        return true;
    }
    if (!timeline_get(scout_timeline(session->scout), index, decision, error))
        return false;
    decision->suggested = decision->advice;
    decision->advice = NULL;
    decision->by = NULL;
    return true;
}

bool session_current(struct session *session, struct decision *decision, struct error *error)
{
    if (session->cursor < timeline_count(session->timeline))
        return session_row(session, session->cursor, decision, error);
    if (compiles_running(session))
        return FAIL(error, "the compiler has not reached its next decision");
    return FAIL(error, session->cursor ? "the cursor is past the last decision; use reverse-step"
                                       : "there are no decisions");
}

struct timeline *rows_timeline(const struct session *session)
{
    struct timeline *ahead = compiles_running(session) ? scout_timeline(session->scout) : NULL;
    return ahead && timeline_count(ahead) >= timeline_count(session->timeline) ? ahead
                                                                               : session->timeline;
}

struct decision_subject *rows_current_subject(struct session *session, struct error *error)
{
    if (!session_current(session, &session->row, error))
        return NULL;
    struct decision_subject *subject = decision_subject(&session->row);
    if (subject)
        return subject;
    struct buffer reason = {0};
    if (session->row.schema->advisor->stage == STAGE_ALLOCATOR)
        session_explain_no_subjects(session, &reason);
    else
        buffer_append_text(&reason, "only the register allocator's decisions concern a value");
    error_set(error, "%s", reason.data);
    buffer_release(&reason);
    return NULL;
}

bool session_fetch_row(struct session *session, unsigned uses)
{
    struct decision *row = &session->row;
    if (session->cursor >= timeline_answered(session->timeline) && compiles_running(session) &&
        !session->waiting)
        return false;
    if (session->cursor >= timeline_count(session->timeline) ||
        !timeline_get(session->timeline, session->cursor, row, NULL))
        return true;
    if (uses & USES_SUGGESTED && session->resuggest &&
        consult_needs_site(session->options.policies, row, true))
        uses |= USES_SITE;
    if (uses & USES_SITE && decision_lacks_site(row) &&
        !compiles_fetch_sites(session, session->cursor))
        return false;
    if (uses & USES_RECOUNT && !row->recount && !session_fetch_recount(session, false))
        return false;
    if (!(uses & (USES_SUGGESTED | USES_ADVICE)) || row->advice || !session->waiting)
        return true;
    return suggestion_fetch(session) >= SUGGESTION_READY;
}

unsigned session_advisors(const struct session *session)
{
    const struct recording *recording = timeline_recording(session->timeline);
    unsigned seen = timeline_advisors(session->timeline);
    if (recording && !recording->channel)
        return seen | recording->advisors;
    return seen ? seen : ADVISOR_BIT(ADVISOR_KINDS) - 1;
}

struct expression *session_expression(struct session *session, const char *text,
                                      struct error *error)
{
    struct expression *expression = expression_parse(text, error);
    if (expression && !session_check_names(session, expression, error)) {
        expression_free(expression);
        return NULL;
    }
    return expression;
}

bool session_check_names(struct session *session, struct expression *expression,
                         struct error *error)
{
    const struct timeline *timeline = session->timeline;
    margins_supply(expression, session->options.policies, &session->timeline);
    return expression_check(expression, timeline_schemas(timeline), timeline_schema_count(timeline),
                            session_advisors(session) & ~timeline_advisors(timeline), error);
}

struct expression *session_filter(const struct session *session)
{
    return session->filter;
}

void session_set_filter(struct session *session, struct expression *filter)
{
    expression_free(session->filter);
    session->filter = filter;
    session->revision++;
}

bool session_note(struct session *session, const char *text, struct error *error)
{
    if (!session_current(session, &session->row, error))
        return false;
    /* A file that cannot be written to keeps its notes beside it. */
    if (timeline_kind(session->timeline) == TIMELINE_TRACE && !session->plan)
        timeline_make_writable(session->timeline, NULL);
    return timeline_add_note(session->timeline, session->cursor, text, error);
}
