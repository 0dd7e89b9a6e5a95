#include "state.h"

#include <inttypes.h>
#include <stdlib.h>

#include "mlgodb/base/gauge.h"
#include "mlgodb/base/text.h"
#include "mlgodb/session/whatif.h"
#include "mlgodb/session/why.h"

/* Long enough that holding a key down starts no compiles. */
static const double rest_seconds = 0.3;

void session_say(struct session *session, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    buffer_vprintf(&session->notices, format, values);
    va_end(values);
    if (session->notices.length && !text_ends_with(session->notices.data, "\n"))
        buffer_append_byte(&session->notices, '\n');
}

/* Nobody has asked for this what-if, so it waits for room beside the other compiles. */
static void on_rest(void *data)
{
    struct session *session = data;
    size_t side_runs = (session->baseline.run != NULL) + scout_is_running(session->scout);
    size_t compiles = side_runs + 2;
    if (gauge_fit(loop_gauge(session->options.loop), compiles) < compiles) {
        if (side_runs)
            timer_start(&session->rest_timer, session->options.loop, rest_seconds, on_rest,
                        session);
    } else if (!session_is_busy(session) && session_current(session, &session->row, NULL) &&
               session->row.schema->advisor->stage == STAGE_INLINER) {
        session_start_whatif(session, NULL);
    }
}

static void cursor_moved(struct session *session)
{
    if (!session_whatif(session))
        whatif_cancel(session);
    checkpoints_focus(session->checkpoints, session->cursor);
    if (session->options.interactive && session->plan)
        timer_start(&session->rest_timer, session->options.loop, rest_seconds, on_rest, session);
}

static void clear_request(struct session *session)
{
    buffer_release(&session->request.place);
    buffer_release(&session->request.advice);
    strings_release(&session->request.places);
    session->request = (struct request){0};
}

void session_begin_request(struct session *session, enum request_kind kind)
{
    clear_request(session);
    session->request.kind = kind;
    session->request.origin = session->cursor;
    session->failed = false;
    session->has_moved |= kind != REQUEST_SETTLE;
    timer_stop(&session->rest_timer);
    /* Its compiles would hold up the ones that the user is waiting for. */
    if (whatif_is_running(session))
        whatif_cancel(session);
    if (inspector_is_running(session))
        inspector_cancel(session);
    timer_start(&session->resume_timer, session->options.loop, 0, session_advance, session);
}

void session_end_request(struct session *session, const struct error *failure)
{
    clear_request(session);
    if (failure) {
        session->failed = true;
        session->failure = *failure;
    }
    cursor_moved(session);
    timer_start(&session->resume_timer, session->options.loop, 0, session_advance, session);
}

static const char *why_no_forks(const struct session *session)
{
    const struct plan_facts *facts = plan_facts(session->plan);
    const char *reason = facts->no_side_runs ? facts->no_side_runs : facts->no_checkpoints;
    return reason ? reason : checkpoints_refusal(session->checkpoints);
}

bool session_awaits_checkpoint(const struct session *session)
{
    return session->checkpoints && !checkpoints_count(session->checkpoints) &&
           !why_no_forks(session) && session->scout && scout_is_running(session->scout);
}

void session_describe_checkpoints(const struct session *session, struct buffer *out)
{
    if (!session->plan)
        buffer_append_text(out, "no checkpoints: nothing has been run\n");
    else if (session->options.no_checkpoints)
        buffer_append_text(out, "no checkpoints: --no-checkpoints was given\n");
    else if (why_no_forks(session))
        buffer_printf(out, "no checkpoints: %s\n", why_no_forks(session));
    else
        buffer_printf(out, "checkpoints parked: %zu\n", checkpoints_count(session->checkpoints));
    if (!session->checkpoints)
        return;
    struct gauge_figures figures = gauge_measure(loop_gauge(session->options.loop));
    buffer_printf(out, "memory: %" PRId64 " MiB in %zu processes; the bound is %" PRId64 " MiB\n",
                  figures.bytes >> 20, figures.processes, figures.bound >> 20);
}

static void explain_missing(struct session *session)
{
    const struct plan_facts *facts = plan_facts(session->plan);
    struct buffer *out = &session->missing;
    bool inlines = plan_recording(session->plan)->advisors & advisors_with_sites();
    const char *no_forks = session->options.no_checkpoints ? NULL : why_no_forks(session);
    buffer_clear(out);
    if (facts->passes_through)
        return;
    if (facts->no_side_runs)
        buffer_printf(out, "no side runs, so no sites ahead, predictions, baseline or branches: %s",
                      facts->no_side_runs);
    else if (inlines && facts->no_sites)
        buffer_printf(out, "no call sites: %s", facts->no_sites);
    else if (session->scout_trouble && !facts->no_sites)
        buffer_printf(out, "no predictions: %s", session->scout_trouble);
    else if (no_forks)
        buffer_printf(out, "no checkpoints, so changes re-execute the compile: %s", no_forks);
    if (out->length && !session->told_missing && !session->options.interactive)
        session_say(session, "%s", out->data);
    session->told_missing |= out->length > 0;
}

/* What can wait while the cursor is on the move. */
static void rest(struct session *session)
{
    if (compiles_running(session))
        compiles_start_scout(session);
    session_try_breakpoints(session);
    if (!session->plan)
        return;
    explain_missing(session);
    if (session->waiting)
        suggestion_fetch(session);
    whatif_advance(session);
    inspector_advance(session);
    projections_advance(session);
    why_advance(session);
}

static bool has_settled(const struct session *session)
{
    if (compiles_running(session))
        return session->waiting;
    /* Only its last record tells how a trace ends, and on which branch. */
    return !session_is_indexing(session) || (timeline_kind(session->timeline) != TIMELINE_TRACE &&
                                             timeline_count(session->timeline));
}

void session_advance(void *data)
{
    struct session *session = data;
    if (session->request.kind == REQUEST_ADVISE)
        branching_advance(session);
    if (session->request.kind == REQUEST_MOTION)
        motion_advance(session);
    if (session->request.kind == REQUEST_SETTLE && has_settled(session))
        session_end_request(session, NULL);
    if (!session_is_busy(session))
        rest(session);
}

static void go_to_culprit(struct session *session)
{
    const struct timeline *timeline = session->timeline;
    const struct note *found = NULL;
    for (size_t i = 0; !session->has_moved && i < timeline_note_count(timeline); i++) {
        const struct note *note = timeline_note(timeline, i);
        if ((text_starts_with(note->text, NOTE_COSTLIEST) ||
             (!found && text_starts_with(note->text, NOTE_CULPRIT))) &&
            note->branch == timeline_current_branch(timeline) && note->index >= 0 &&
            note->index < timeline_count(timeline))
            found = note;
    }
    if (!found)
        return;
    session->cursor = found->index;
    session_say(session, "decision %lld here is the %s", (long long)found->index, found->text);
}

static void index_more(void *data)
{
    struct session *session = data;
    struct error error;
    if (timeline_progress(session->timeline) < 1 &&
        !timeline_index_more(session->timeline, &error)) {
        session_end_request(session, &error);
        return;
    }
    if (timeline_progress(session->timeline) < 1)
        timer_start(&session->index_timer, session->options.loop, 0, index_more, session);
    else if (timeline_warning(session->timeline))
        session_say(session, "warning: %s", timeline_warning(session->timeline));
    if (!session_is_indexing(session))
        go_to_culprit(session);
    session_advance(session);
}

struct session *session_new(const struct session_options *options, struct error *error)
{
    struct session *session = memory_allocate(1, sizeof *session);
    session->options = *options;
    session->timeline = options->timeline;
    session->plan = options->plan;
    session->resuggest = options->policy_given && !options->plan;
    session->recall.inner = options->policies;
    session_begin_request(session, REQUEST_SETTLE);
    suggestion_explain_stand_in(session);
    if (!options->plan) {
        timer_start(&session->index_timer, options->loop, 0, index_more, session);
        return session;
    }
    compiles_attach(session);
    if (!compiles_start(session, error)) {
        session_free(session);
        return NULL;
    }
    compiles_start_scout(session);
    return session;
}

void session_free(struct session *session)
{
    if (!session)
        return;
    compiles_release(session);
    spills_release(session);
    following_release(&session->following);
    clear_request(session);
    timer_stop(&session->resume_timer);
    timer_stop(&session->index_timer);
    timer_stop(&session->rest_timer);
    breakpoints_release(&session->breakpoints);
    session_set_filter(session, NULL);
    decision_release(&session->row);
    names_release(&session->advices);
    decision_release(&session->suggestion.decision);
    buffer_release(&session->suggestion.advice);
    buffer_release(&session->notices);
    buffer_release(&session->missing);
    free(session->question);
    free(session);
}

static enum session_state state_of(const struct session *session)
{
    if (session_is_busy(session) || (compiles_running(session) && !session->waiting))
        return SESSION_WORKING;
    if (session->waiting)
        return SESSION_PAUSED;
    return session->build || session->options.plan ? SESSION_ENDED : SESSION_REPLAYING;
}

struct session_status session_status(struct session *session)
{
    struct timeline *timeline = session->timeline;
    bool running = compiles_running(session);
    const struct timeline *ahead = running ? scout_timeline(session->scout) : NULL;
    const struct outcome *outcome = timeline_outcome(timeline);
    struct session_status status = {
        .state = state_of(session),
        .live = session->options.plan && !session->options.in_scratch,
        .cursor = session->cursor,
        .frontier = session->waiting ? timeline_answered(timeline) : -1,
        .rows = timeline_count(timeline),
        .background =
            session_is_indexing(session) || session->planning || session->baseline.run ||
            session->projections.build || (session->scout && scout_is_running(session->scout)) ||
            session->suggestion.state == SUGGESTION_PENDING || whatif_is_running(session) ||
            inspector_is_running(session) || why_is_running(session) ||
            disassembly_is_running(session) || spills_are_pending(session),
        .missing = session->missing.length ? session->missing.data : NULL,
        .question = session->question,
        .deferring = session->question || session->planning,
        .baseline = timeline_baseline(timeline),
        .projected = outcome_succeeded(outcome) ? outcome
                     : running                  ? scout_outcome(session->scout)
                                                : NULL,
        .revision = session->revision,
    };
    if (ahead && timeline_count(ahead) > status.rows)
        status.rows = timeline_count(ahead);
    return status;
}

void session_select(struct session *session, int64_t index)
{
    if (session_is_busy(session) || index < 0 || index > timeline_count(session->timeline))
        return;
    session->cursor = index;
    session->has_moved = true;
    cursor_moved(session);
}

void session_interrupt(struct session *session)
{
    if (session_is_busy(session))
        session_end_request(session, NULL);
    timer_stop(&session->rest_timer);
    compiles_stop_planning(session);
    if (whatif_is_running(session))
        whatif_cancel(session);
    if (inspector_is_running(session))
        inspector_cancel(session);
    if (disassembly_is_running(session))
        disassembly_cancel(session);
}

void session_consent(struct session *session, bool given)
{
    session->consent = given;
    free(session->question);
    session->question = NULL;
}

bool session_has_consent(const struct session *session)
{
    return session->consent;
}

void session_take_notices(struct session *session, struct buffer *out)
{
    buffer_append(out, session->notices.data, session->notices.length);
    buffer_clear(&session->notices);
}

bool session_take_failure(struct session *session, struct error *error)
{
    if (!session->failed)
        return false;
    *error = session->failure;
    session->failed = false;
    return true;
}

bool session_is_busy(const struct session *session)
{
    return session->request.kind != REQUEST_NONE;
}

bool session_is_indexing(const struct session *session)
{
    return session->index_timer.loop != NULL;
}

bool session_is_interactive(const struct session *session)
{
    return session->options.interactive;
}

bool session_is_live(const struct session *session)
{
    return session->options.plan != NULL;
}

struct loop *session_loop(const struct session *session)
{
    return session->options.loop;
}

struct timeline *session_timeline(const struct session *session)
{
    return session->timeline;
}

struct policies *session_policies(const struct session *session)
{
    return session->options.policies;
}

struct breakpoints *session_breakpoints(const struct session *session)
{
    return (struct breakpoints *)&session->breakpoints;
}

struct plan *session_plan(const struct session *session)
{
    return session->plan;
}
