/* Moving the cursor, and accepting suggestions where it passes the frontier. */
#include "state.h"

#include <inttypes.h>
#include <string.h>

#include "mlgodb/build/consult.h"

enum progress {
    GO_ON,
    WAIT,
    STOP,
    FAILED,
};

static bool has_target(const struct request *request)
{
    return request->motion == MOTION_STEP || request->motion == MOTION_GOTO;
}

static bool heeds_breakpoints(const struct session *session)
{
    enum motion motion = session->request.motion;
    return session->breakpoints.count && motion != MOTION_GOTO && motion != MOTION_COMPLETE &&
           motion != MOTION_PREVIOUS_CONTEXT;
}

static bool moves_by_context(const struct request *request)
{
    return request->motion == MOTION_FINISH || request->motion == MOTION_PREVIOUS_CONTEXT;
}

/* Takes the first context that it is shown, and from then on says whether it has been left. */
static bool leaves_context(struct request *request, const struct decision *decision)
{
    struct buffer place = {0};
    buffer_printf(&place, "%" PRId64 " %d %s", decision->module,
                  decision->schema->advisor->stage == STAGE_INLINER, decision_function(decision));
    bool left = request->place.length && strcmp(request->place.data, place.data) != 0;
    buffer_release(&request->place);
    request->place = place;
    return left;
}

static enum progress load_row(struct session *session, struct error *error)
{
    struct request *request = &session->request;
    struct decision *row = &session->row;
    unsigned needed = heeds_breakpoints(session) ? breakpoints_uses(&session->breakpoints) : 0;
    if (session->plan &&
        !session_fetch_row(session, needed | (moves_by_context(request) ? USES_SITE : 0)))
        return WAIT;
    if (!timeline_get(session->timeline, session->cursor, row, error) ||
        (needed & (USES_SUGGESTED | USES_ADVICE) && !suggestion_fill(session, row, error)))
        return FAILED;
    if (needed & USES_SITE && decision_lacks_site(row)) {
        if (!row->advice && session->waiting) {
            consult_lack_site(row, session->scout_trouble, error);
            return FAILED;
        }
        request->lacked_sites = true;
    }
    return GO_ON;
}

static enum progress check_breakpoints(struct session *session, struct error *error)
{
    struct decision *row = &session->row;
    struct buffer hits = {0};
    /* The advice that is about to be given counts, or a live session could never stop for it. */
    if (!row->advice)
        row->advice = row->suggested;
    bool checked =
        breakpoints_check(&session->breakpoints, row, &hits, error) || decision_blame(row, error);
    bool hit = hits.length > 0;
    if (hit)
        session_say(session, "%s", hits.data);
    buffer_release(&hits);
    return !checked ? FAILED : hit ? STOP : GO_ON;
}

static enum progress reach_end(struct session *session, struct error *error)
{
    const struct request *request = &session->request;
    int64_t count = timeline_count(session->timeline);
    if (compiles_running(session) || session_is_indexing(session))
        return WAIT;
    if (request->motion == MOTION_GOTO) {
        error_set(error, "there is no decision %" PRId64 ": there are %" PRId64 " in all",
                  request->target, count);
        return FAILED;
    }
    if (!session->build)
        session_say(session, compiles_complete(session)
                                 ? "this is the end of the recording"
                                 : "the recording stops here; going on will resume the compile");
    return STOP;
}

/* Decides whether the motion ends at the decision that the cursor has come to. */
static enum progress arrive(struct session *session, struct error *error)
{
    struct request *request = &session->request;
    if (session->cursor >= timeline_count(session->timeline))
        return reach_end(session, error);
    bool unanswered = session->cursor >= timeline_answered(session->timeline);
    enum progress progress = load_row(session, error);
    if (progress == GO_ON && unanswered && session->waiting &&
        !consult_check_loop(&session->row, session->options.max_decisions, error))
        progress = FAILED;
    if (progress == GO_ON && heeds_breakpoints(session))
        progress = check_breakpoints(session, error);
    if (progress != GO_ON)
        return progress;
    if (moves_by_context(request) && leaves_context(request, &session->row)) {
        session->cursor += request->backward;
        return STOP;
    }
    request->phase = PHASE_LEAVING;
    return has_target(request) && session->cursor == request->target ? STOP : GO_ON;
}

/* Notes the context and the watched values where the motion starts. */
static enum progress set_out(struct session *session, struct error *error)
{
    struct request *request = &session->request;
    bool on_row = session->cursor < timeline_count(session->timeline);
    if (!on_row && !request->backward)
        return reach_end(session, error);
    enum progress progress = on_row ? load_row(session, error) : GO_ON;
    if (progress != GO_ON)
        return progress;
    breakpoints_prime(&session->breakpoints, on_row ? &session->row : NULL);
    if (request->motion == MOTION_FINISH)
        leaves_context(request, &session->row);
    request->phase = PHASE_LEAVING;
    return GO_ON;
}

static enum progress accept_suggestion(struct session *session, struct error *error)
{
    struct suggestion *suggestion = &session->suggestion;
    if (!session->waiting)
        return reach_end(session, error);
    enum suggestion_state state = suggestion_fetch(session);
    if (state < SUGGESTION_READY)
        return WAIT;
    if (state == SUGGESTION_FAILED) {
        *error = suggestion->failure;
        suggestion->stopped_motion = true;
        return FAILED;
    }
    return compiles_answer(session, suggestion->advice.data, suggestion->by, error) ? GO_ON
                                                                                    : FAILED;
}

static enum progress leave(struct session *session, struct error *error)
{
    struct request *request = &session->request;
    int64_t answered = timeline_answered(session->timeline);
    bool leaps = !heeds_breakpoints(session) && !moves_by_context(request);
    if (request->backward) {
        if (!session->cursor) {
            if (request->motion == MOTION_REVERSE_CONTINUE)
                session_say(session, "this is the first decision");
            return STOP;
        }
        session->cursor = !leaps ? session->cursor - 1 : has_target(request) ? request->target : 0;
    } else if (session->cursor < answered || timeline_kind(session->timeline) != TIMELINE_TRACE) {
        int64_t end = answered > session->cursor ? answered : session->cursor + 1;
        if (has_target(request) && request->target < end)
            end = request->target;
        session->cursor = leaps ? end : session->cursor + 1;
    } else {
        enum progress progress = accept_suggestion(session, error);
        if (progress != GO_ON)
            return progress;
        session->cursor++;
    }
    request->phase = PHASE_ARRIVING;
    return GO_ON;
}

/* A long motion can outrun the scout. It ends once that has caught up, so that the decision comes
 * with its name, and with a checkpoint behind it for the change that is likely to follow. */
static enum progress stop(struct session *session, struct error *error)
{
    (void)error;
    bool outrun = session->waiting && session->cursor > session->request.origin + 1 &&
                  scout_is_running(session->scout) &&
                  timeline_count(scout_timeline(session->scout)) <= session->cursor;
    return outrun ? WAIT : STOP;
}

static void finish(struct session *session, bool succeeded, struct error *error)
{
    struct request *request = &session->request;
    if (request->lacked_sites)
        session_say(session, "some decisions have no call site, so no breakpoint could name them");
    if (succeeded && request->places.count) {
        succeeded = output_write(session, &request->places, error);
        session->cursor = request->origin;
    }
    session_end_request(session, succeeded ? NULL : error);
}

void motion_advance(struct session *session)
{
    static enum progress (*const phases[])(struct session *, struct error *) = {
        [PHASE_SETTING_OUT] = set_out,
        [PHASE_LEAVING] = leave,
        [PHASE_ARRIVING] = arrive,
        [PHASE_STOPPING] = stop,
    };
    struct error error;
    double deadline = clock_now() + SESSION_SLICE_SECONDS;
    enum progress progress = GO_ON;
    for (unsigned steps = 1; progress == GO_ON; steps++) {
        if (steps % 256 == 0 && clock_now() > deadline) {
            timer_start(&session->resume_timer, session->options.loop, 0, session_advance, session);
            return;
        }
        enum phase *phase = &session->request.phase;
        progress = phases[*phase](session, &error);
        if (progress == STOP && *phase != PHASE_STOPPING) {
            *phase = PHASE_STOPPING;
            progress = GO_ON;
        }
    }
    if (progress != WAIT)
        finish(session, progress == STOP, &error);
}

bool motion_resume(struct session *session, struct error *error)
{
    /* A compiler that was killed while it waited can be brought back to the same decision. */
    bool lost = session_outcome(session) &&
                timeline_answered(session->timeline) < timeline_count(session->timeline);
    if (session->build && !lost)
        return true;
    if (!compiles_prepare(session, error))
        return false;
    if (lost) {
        session_say(session, "running the compiler again, up to where it stopped");
        compiles_stop(session);
    }
    return compiles_start(session, error);
}

/* A motion that starts at the end of an unfinished trace, or aims past it, resumes its compile. */
static bool resumes(const struct session *session, enum motion motion, int64_t target)
{
    if (compiles_complete(session))
        return false;
    if (motion == MOTION_GOTO)
        return target >= timeline_count(session->timeline);
    return motion == MOTION_COMPLETE || session->cursor >= timeline_answered(session->timeline);
}

bool session_move(struct session *session, enum motion motion, int64_t amount, struct error *error)
{
    int64_t cursor = session->cursor;
    int64_t target = amount;
    if (motion == MOTION_STEP && __builtin_add_overflow(cursor, amount, &target))
        target = INT64_MAX;
    bool backward = motion == MOTION_REVERSE_CONTINUE || motion == MOTION_PREVIOUS_CONTEXT ||
                    ((motion == MOTION_STEP || motion == MOTION_GOTO) && target < cursor);
    if (!backward && resumes(session, motion, target) && !motion_resume(session, error))
        return false;
    bool at_end = cursor >= timeline_count(session->timeline) && !compiles_running(session) &&
                  !session_is_indexing(session);
    if (motion == MOTION_STEP && (backward ? !cursor : at_end))
        return FAIL(error, backward ? "this is the first decision" : "there are no more decisions");

    if (session->suggestion.stopped_motion)
        suggestion_forget(session);
    bool stays = motion == MOTION_CONTINUE && !session->has_moved;
    session_begin_request(session, REQUEST_MOTION);
    session->request.motion = motion;
    session->request.target = target < 0 ? 0 : target;
    session->request.backward = backward;
    if (has_target(&session->request))
        checkpoints_focus(session->checkpoints, session->request.target);
    if (stays || (has_target(&session->request) && target == cursor))
        session->request.phase = PHASE_ARRIVING;
    return true;
}

bool session_write(struct session *session, const char *path, struct error *error)
{
    struct strings places = {0};
    if ((session->plan || compiles_prepare(session, error)) &&
        output_choose_places(session, path, &places, error) && motion_resume(session, error) &&
        session_move(session, MOTION_COMPLETE, 0, error)) {
        session->request.places = places;
        return true;
    }
    strings_release(&places);
    return false;
}
