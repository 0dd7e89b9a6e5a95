#include <string.h>

#include "mlgodb/trace/recount.h"
#include "state.h"

bool inspector_is_running(const struct session *session)
{
    const struct inspector *inspector = &session->inspector;
    if (inspector->fetch)
        return !instructions_fetch_result(inspector->fetch)->finished;
    return inspector->dump ? !ir_fetch_result(inspector->dump)->finished : inspector->awaits_site;
}

void inspector_cancel(struct session *session)
{
    struct inspector *inspector = &session->inspector;
    instructions_fetch_free(inspector->fetch);
    ir_fetch_free(inspector->dump);
    call_code_free(inspector->call);
    range_instructions_free(inspector->instructions);
    *inspector = (struct inspector){0};
}

static bool is_at_cursor(const struct session *session)
{
    return session->inspector.started && session->inspector.index == session->cursor;
}

static void begin(struct session *session, bool is_call)
{
    inspector_cancel(session);
    session->inspector =
        (struct inspector){.started = true, .index = session->cursor, .is_call = is_call};
}

void inspector_advance(struct session *session)
{
    struct inspector *inspector = &session->inspector;
    if (!inspector->awaits_site || !compiles_fetch_sites(session, inspector->index))
        return;
    inspector->awaits_site = false;
    inspector->dump = ir_fetch_start(session->options.loop, session->plan, session->timeline,
                                     inspector->index, &inspector->failure);
    inspector->result.failure = inspector->dump ? NULL : inspector->failure.message;
}

static void take_text(struct inspector *inspector, const char *text)
{
    if (inspector->is_call)
        inspector->call = call_code_parse(text, strlen(text), &inspector->failure);
    else
        inspector->instructions = range_instructions_parse(text, strlen(text), &inspector->failure);
    bool parsed = inspector->call || inspector->instructions;
    inspector->result = (struct inspection){.call = inspector->call,
                                            .instructions = inspector->instructions,
                                            .failure = parsed ? NULL : inspector->failure.message};
}

static void collect_recount(struct session *session)
{
    struct inspector *inspector = &session->inspector;
    if (!inspector->fetch || inspector->recounted || inspector_is_running(session))
        return;
    const struct instructions_result *fetched = instructions_fetch_result(inspector->fetch);
    struct error error;
    inspector->recounted = true;
    if (!fetched->failure && *fetched->recount &&
        !timeline_set_recount(session->timeline, inspector->index, fetched->recount, &error))
        session_say(session, "the recount is not kept: %s", error.message);
}

/* Code is large, so it is parsed and kept only once someone looks at it. */
static void collect_code(struct session *session)
{
    struct inspector *inspector = &session->inspector;
    struct inspection *result = &inspector->result;
    struct error error;
    if (inspector_is_running(session) || result->call || result->instructions || result->failure)
        return;
    if (inspector->dump) {
        const struct ir_result *dumped = ir_fetch_result(inspector->dump);
        if (!dumped->failure)
            inspector->call = call_code_from_dump(dumped->callee, dumped->caller);
        *result = (struct inspection){.call = inspector->call,
                                      .failure = dumped->failure,
                                      .dumped_blocks = dumped->counted_blocks};
        return;
    }
    const struct instructions_result *fetched = instructions_fetch_result(inspector->fetch);
    result->failure = fetched->failure;
    if (!fetched->failure)
        take_text(inspector, fetched->text);
    if (!result->failure &&
        !timeline_set_instructions(session->timeline, inspector->index, fetched->text, &error))
        session_say(session, "the code is not kept: %s", error.message);
}

static bool load_kept(struct session *session)
{
    bool in_trace = timeline_kind(session->timeline) == TIMELINE_TRACE &&
                    session->cursor < timeline_count(session->timeline);
    const char *kept = in_trace ? timeline_instructions(session->timeline, session->cursor) : NULL;
    if (!kept || !timeline_get(session->timeline, session->cursor, &session->row, NULL))
        return false;
    begin(session, session->row.schema->advisor->has_sites);
    take_text(&session->inspector, kept);
    return true;
}

const struct inspection *session_inspection(struct session *session)
{
    collect_recount(session);
    if (!is_at_cursor(session) && !load_kept(session))
        return NULL;
    collect_code(session);
    return &session->inspector.result;
}

/* A motion may be waiting for the recount. */
static void on_fetched(void *data)
{
    struct session *session = data;
    collect_recount(session);
    timer_start(&session->resume_timer, session->options.loop, 0, session_advance, session);
}

static bool start_fetch(struct session *session, bool is_call, struct error *error)
{
    struct build_options options = compiles_trial_options(session);
    begin(session, is_call);
    struct inspector *inspector = &session->inspector;
    inspector->fetch = instructions_fetch_start(&options, session->cursor, on_fetched, session,
                                                &inspector->failure);
    if (inspector->fetch)
        return true;
    inspector->result.failure = inspector->failure.message;
    return FAIL(error, "%s", inspector->failure.message);
}

static bool is_started(struct session *session)
{
    const struct inspection *known = session_inspection(session);
    return known && !known->failure;
}

bool session_start_ir(struct session *session, struct error *error)
{
    if (!session_current(session, &session->row, error))
        return false;
    if (!session->row.schema->advisor->has_sites)
        return FAIL(error, "only inlining decisions have IR to show");
    if (is_started(session))
        return true;
    if (!compiles_prepare(session, error))
        return false;
    if (plan_recording(session->plan)->inliner_plugin)
        return start_fetch(session, true, error);
    begin(session, true);
    session->inspector.awaits_site = true;
    inspector_advance(session);
    return true;
}

bool session_start_mir(struct session *session, struct error *error)
{
    struct decision_subject *subject = rows_current_subject(session, error);
    bool described = subject != NULL;
    subject_free(subject);
    return described && (is_started(session) ||
                         (compiles_prepare(session, error) && start_fetch(session, false, error)));
}

bool session_fetch_recount(struct session *session, bool at_rest)
{
    collect_recount(session);
    if (is_at_cursor(session))
        return !inspector_is_running(session);
    struct decision *row = &session->row;
    if (!session->plan || plan_facts(session->plan)->no_side_runs ||
        session->cursor >= timeline_count(session->timeline) ||
        !timeline_get(session->timeline, session->cursor, row, NULL) || recount_is_whole(row))
        return true;
    bool is_call = row->schema->advisor->has_sites;
    if (is_call ? !plan_recording(session->plan)->inliner_plugin : !row->subject)
        return true;
    if (at_rest && (session->rest_timer.loop || session_is_busy(session)))
        return false;
    return !start_fetch(session, is_call, NULL);
}

void session_explain_no_inliner_plugin(const struct session *session, struct buffer *out)
{
    const struct recording *recording = timeline_recording(session->timeline);
    const char *reason = session->plan ? plan_facts(session->plan)->no_inliner_plugin : NULL;
    if (reason)
        buffer_printf(out, "there is no plugin: %s", reason);
    else if (!recording)
        buffer_append_text(out, "only a trace has what the plugin reports");
    else if (recording->channel)
        buffer_append_text(out, "with --channel, the plugin is not loaded");
    else
        buffer_append_text(out, "the compile was recorded without the plugin; 'mlgodb doctor' "
                                "says whether its compiler can have it");
}
