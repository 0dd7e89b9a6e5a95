/* The IR behind the decision at the cursor, fetched on demand. */
#include "state.h"

static const struct ir_result *result_of(const struct inspector *inspector)
{
    return inspector->fetch ? ir_fetch_result(inspector->fetch) : &inspector->unfetched;
}

bool inspector_is_running(const struct session *session)
{
    return session->inspector.started && !result_of(&session->inspector)->finished;
}

void inspector_cancel(struct session *session)
{
    ir_fetch_free(session->inspector.fetch);
    session->inspector = (struct inspector){0};
}

void inspector_advance(struct session *session)
{
    struct inspector *inspector = &session->inspector;
    if (!inspector_is_running(session) || inspector->fetch ||
        !compiles_fetch_sites(session, inspector->index))
        return;
    inspector->fetch = ir_fetch_start(session->options.loop, session->plan, session->timeline,
                                      inspector->index, &inspector->failure);
    inspector->unfetched =
        (struct ir_result){.finished = true, .failure = inspector->failure.message};
}

bool session_start_inspection(struct session *session, struct error *error)
{
    if (session_inspection(session))
        return true;
    if (!session_current(session, &session->row, error))
        return false;
    if (!session->row.schema->advisor->has_sites)
        return FAIL(error, "only inlining decisions have IR to show");
    if (!compiles_prepare(session, error))
        return false;
    inspector_cancel(session);
    session->inspector = (struct inspector){.started = true, .index = session->cursor};
    inspector_advance(session);
    return true;
}

const struct ir_result *session_inspection(const struct session *session)
{
    const struct inspector *inspector = &session->inspector;
    return inspector->started && inspector->index == session->cursor ? result_of(inspector) : NULL;
}
