/* Advice given by hand, and the branches that it starts when it changes the past. */
#include "state.h"

#include <inttypes.h>
#include <string.h>

#include "mlgodb/build/consult.h"
#include "mlgodb/trace/transcribe.h"

/* The decision at the cursor has been answered: go on to the next as a step does. */
static void move_on(struct session *session)
{
    bool known = session_current(session, &session->row, NULL);
    breakpoints_prime(&session->breakpoints, known ? &session->row : NULL);
    session_begin_request(session, REQUEST_MOTION);
    session->request.motion = MOTION_STEP;
    session->request.target = ++session->cursor;
    session->request.phase = PHASE_ARRIVING;
}

static bool same_advice(const struct decision *decision, const void *advice)
{
    return decision->advice && advice &&
           memcmp(decision->advice, advice, decision->schema->advice->size) == 0;
}

static bool start_branch(struct session *session, struct error *error)
{
    struct decision *row = &session->row;
    if (!session_row(session, session->cursor, row, error))
        return false;
    int parent = timeline_current_branch(session->timeline);
    compiles_stop(session);
    bool recorded = timeline_start_branch(session->timeline, session->cursor, error) &&
                    timeline_advise(session->timeline, session->request.advice.data, row->suggested,
                                    DECISION_BY_HAND, error);
    compiles_reset(session, session->cursor + 1);
    if (!recorded || !compiles_start(session, error))
        return false;
    /* Unless it has to name the next site, a scout would only take a core from the same work. */
    const struct recording *recording = plan_recording(session->plan);
    if (recording->advisors & advisors_with_sites() && !recording->inliner_plugin)
        compiles_start_scout(session);
    session_say(session, "branch %d leaves branch %d at decision %" PRId64,
                timeline_current_branch(session->timeline), parent, session->cursor);
    return true;
}

/* The last choice made by hand after the cursor, or -1. */
static int64_t last_by_hand(struct session *session)
{
    struct decision *row = &session->row;
    for (int64_t i = timeline_answered(session->timeline) - 1; i > session->cursor; i--)
        if (timeline_get(session->timeline, i, row, NULL) && decision_is_by_hand(row))
            return i;
    return -1;
}

void branching_advance(struct session *session)
{
    struct error error;
    bool done = false;
    if (session->cursor < timeline_answered(session->timeline)) {
        /* Later choices are recalled by site, so the branch waits until they all have one. */
        if (!compiles_fetch_sites(session, session->request.target))
            return;
        done = start_branch(session, &error);
    } else if (session->waiting) {
        /* However fast the user is, a policy with state sees every decision, and the trace says
         * what was suggested. */
        if (suggestion_fetch(session) < SUGGESTION_READY)
            return;
        done = compiles_answer(session, session->request.advice.data, DECISION_BY_HAND, &error);
    } else if (compiles_running(session)) {
        return;
    } else {
        error_set(&error, "the compiler has gone, so it cannot be answered");
    }
    if (done)
        move_on(session);
    else
        session_end_request(session, &error);
}

static bool read_advice(const struct decision *decision, const char *text, struct buffer *advice,
                        struct error *error)
{
    if (!decision->schema->advice)
        return FAIL(error, "this header names no advice");
    return decision_parse_advice(decision, text, advice, error) || decision_blame(decision, error);
}

bool session_advise(struct session *session, const char *text, struct error *error)
{
    struct decision *row = &session->row;
    struct buffer advice = {0};
    bool at_end = session->cursor >= timeline_count(session->timeline);
    if (at_end && !compiles_complete(session) && !session->build)
        return FAIL(error,
                    "the recording stops before the next decision; 'goto %" PRId64
                    "' resumes the compile",
                    session->cursor);
    bool valid = session_current(session, row, error) && read_advice(row, text, &advice, error);
    if (valid && same_advice(row, advice.data)) {
        move_on(session);
    } else if (valid && (row->advice ? compiles_prepare : motion_resume)(session, error)) {
        session_begin_request(session, REQUEST_ADVISE);
        session->request.target = last_by_hand(session);
        session->request.advice = advice;
        return true;
    } else {
        valid = false;
    }
    buffer_release(&advice);
    return valid;
}

/* In a live session, the user's files must be those of the current branch. */
static bool enter_branch(struct session *session, struct error *error)
{
    int64_t start =
        timeline_branch(session->timeline, timeline_current_branch(session->timeline)).start;
    int64_t answered = timeline_answered(session->timeline);
    compiles_reset(session, 0);
    session->cursor = compiles_complete(session) && start < answered ? start : answered;
    if (session->options.plan && !compiles_start(session, error))
        return false;
    session_begin_request(session, REQUEST_SETTLE);
    return true;
}

bool session_switch_branch(struct session *session, int64_t number, struct error *error)
{
    int count = timeline_branch_count(session->timeline);
    if (number < 0 || number >= count)
        return FAIL(error, "there is no branch %" PRId64 "; the last is %d", number, count - 1);
    if (number == timeline_current_branch(session->timeline))
        return true;
    if (session->options.plan && !compiles_prepare(session, error))
        return false;
    compiles_stop(session);
    timeline_select_branch(session->timeline, (int)number);
    return enter_branch(session, error);
}

static int64_t first_difference(struct timeline *ours, struct timeline *other)
{
    int64_t index = 0;
    while (index < timeline_answered(ours) && index < timeline_answered(other) &&
           timeline_path_hash(ours, index + 1) == timeline_path_hash(other, index + 1))
        index++;
    return index;
}

bool session_adopt(struct session *session, struct timeline *other, struct error *error)
{
    int64_t start = first_difference(session->timeline, other);
    if (start == timeline_count(other))
        return true;
    compiles_stop(session);
    bool copied = (start == timeline_count(session->timeline) ||
                   timeline_start_branch(session->timeline, start, error)) &&
                  transcribe_rest(session->timeline, other, error) &&
                  timeline_set_outcome(session->timeline, timeline_outcome(other), error);
    return enter_branch(session, copied ? error : NULL) && copied;
}
