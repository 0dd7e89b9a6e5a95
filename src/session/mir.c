#include "mlgodb/session/mir.h"

#include <string.h>

#include "state.h"

bool mir_is_running(const struct session *session)
{
    return session->mir.fetch && !instructions_fetch_result(session->mir.fetch)->finished;
}

void mir_cancel(struct session *session)
{
    instructions_fetch_free(session->mir.fetch);
    range_instructions_free(session->mir.instructions);
    session->mir = (struct mir){0};
}

static void take_text(struct mir *mir, const char *text)
{
    mir->instructions = range_instructions_parse(text, strlen(text), &mir->failure);
    mir->result = (struct mir_result){.instructions = mir->instructions,
                                      .failure = mir->instructions ? NULL : mir->failure.message};
}

static void collect(struct session *session)
{
    struct mir *mir = &session->mir;
    if (!mir->fetch || mir_is_running(session))
        return;
    const struct instructions_result *fetched = instructions_fetch_result(mir->fetch);
    struct error error;
    if (fetched->failure) {
        error_set(&mir->failure, "%s", fetched->failure);
        mir->result.failure = mir->failure.message;
    } else {
        take_text(mir, fetched->text);
    }
    if (mir->instructions &&
        !timeline_set_instructions(session->timeline, mir->index, fetched->text, &error))
        session_say(session, "the instructions are not kept: %s", error.message);
    instructions_fetch_free(mir->fetch);
    mir->fetch = NULL;
}

const struct mir_result *session_mir(struct session *session)
{
    struct mir *mir = &session->mir;
    collect(session);
    if (mir->started && mir->index == session->cursor)
        return &mir->result;
    bool in_trace = timeline_kind(session->timeline) == TIMELINE_TRACE &&
                    session->cursor < timeline_count(session->timeline);
    const char *kept = in_trace ? timeline_instructions(session->timeline, session->cursor) : NULL;
    if (!kept)
        return NULL;
    mir_cancel(session);
    *mir = (struct mir){.started = true, .index = session->cursor};
    take_text(mir, kept);
    return &mir->result;
}

bool session_start_mir(struct session *session, struct error *error)
{
    const struct mir_result *known = session_mir(session);
    if (known && !known->failure)
        return true;
    struct decision_subject *subject = rows_current_subject(session, error);
    bool described = subject != NULL;
    subject_free(subject);
    struct build_options options;
    if (!described || !session_prepare_trials(session, &options, error))
        return false;
    mir_cancel(session);
    struct instructions_fetch *fetch = instructions_fetch_start(&options, session->cursor, error);
    session->mir = (struct mir){.started = fetch != NULL, .index = session->cursor, .fetch = fetch};
    return fetch != NULL;
}
