#include "mlgodb/session/follow.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "mlgodb/session/value.h"
#include "state.h"

void following_release(struct following *following)
{
    buffer_release(&following->name);
    buffer_release(&following->function);
}

static void arrive(struct session *session, int64_t index)
{
    session->following.arrived = true;
    session->following.index = index;
    session->following.path = timeline_path_hash(rows_timeline(session), index);
}

void session_set_followed(struct session *session, int64_t index, int64_t original,
                          const char *name)
{
    session->following.original = original;
    buffer_assign(&session->following.name, name, strlen(name));
    arrive(session, index);
}

static void lock_on(struct following *following, const struct live_range *range)
{
    following->original = range->original;
    buffer_clear(&following->name);
    value_format_name(range, &following->name);
}

/* A variable can live in several values, so one that is on show comes before a later one. */
static const struct live_range *find_on_show(const struct decision_subject *subject,
                                             const char *name)
{
    if (!*name || value_has_name(&subject->range, name))
        return &subject->range;
    for (size_t i = 0; i < subject->candidate_count; i++)
        for (size_t j = 0; j < subject->candidates[i].evict_count; j++)
            if (value_has_name(&subject->candidates[i].evicts[j], name))
                return &subject->candidates[i].evicts[j];
    return NULL;
}

bool session_start_following(struct session *session, const char *name, int direction,
                             struct error *error)
{
    struct following *following = &session->following;
    struct decision *row = &session->row;
    struct decision_subject *subject = rows_current_subject(session, error);
    if (!subject)
        return false;
    bool goes_on = !*name && following->arrived && following->index == session->cursor &&
                   following->path == timeline_path_hash(session->timeline, session->cursor);
    if (!goes_on) {
        const struct live_range *range = find_on_show(subject, name);
        following->arrived = false;
        following->original = -1;
        buffer_assign(&following->name, name, strlen(name));
        if (range)
            lock_on(following, range);
    }
    following->module = row->module;
    buffer_assign(&following->function, row->context, strlen(row->context));
    following->direction = direction;
    following->next = session->cursor + direction;
    subject_free(subject);
    return true;
}

static bool is_followed(const struct following *following, const struct live_range *range)
{
    return following->original < 0 ? value_has_name(range, buffer_text(&following->name))
                                   : range->original == following->original;
}

static const struct live_range *find_part(const struct following *following,
                                          const struct decision_subject *subject,
                                          const struct register_candidate *taken)
{
    if (is_followed(following, &subject->range))
        return &subject->range;
    for (size_t i = 0; taken && i < taken->evict_count; i++)
        if (is_followed(following, &taken->evicts[i]))
            return &taken->evicts[i];
    return NULL;
}

static void tell_part(struct session *session, const struct decision_subject *subject,
                      const struct live_range *range)
{
    const struct decision *row = &session->row;
    const struct register_candidate *taken = choice_candidate(row, subject, row->advice);
    bool to_come = row->index >= timeline_answered(session->timeline);
    struct buffer text = {0};
    value_format_identity(range, &text);
    if (range != &subject->range && taken) {
        buffer_printf(&text, " %s %s to ", to_come ? "is about to lose" : "loses", taken->name);
        value_format_name(&subject->range, &text);
    } else if (!row->advice) {
        buffer_append_text(&text, subject->is_eviction ? " needs a register" : " is queued");
    } else {
        buffer_append_text(&text, !subject->is_eviction ? " is queued with priority "
                                  : to_come             ? " needs a register, and is about to get "
                                                        : " needs a register, and gets ");
        choice_format(row, subject, row->advice, &text);
    }
    session_say(session, "decision %" PRId64 ": %s", row->index, text.data);
    buffer_release(&text);
}

/* Parsing is slow, and most subjects do not so much as hold the register's digits. */
static bool may_concern(const struct following *following, const char *subject)
{
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRId64, following->original);
    return subject && (following->original < 0 || strstr(subject, digits));
}

static bool try_row(struct session *session)
{
    struct following *following = &session->following;
    const struct decision *row = &session->row;
    struct decision_subject *subject =
        may_concern(following, row->subject) ? decision_subject(row) : NULL;
    const struct live_range *range =
        subject ? find_part(following, subject, choice_candidate(row, subject, row->advice)) : NULL;
    if (range) {
        lock_on(following, range);
        tell_part(session, subject, range);
    }
    subject_free(subject);
    return range != NULL;
}

/* Other values may hold the same variable, so its name alone would claim too much. */
static enum follow_progress give_up(const struct following *following, struct error *error)
{
    const char *name = buffer_text(&following->name);
    const char *side = following->direction > 0 ? "later" : "earlier";
    if (following->original < 0 || *name == '%')
        error_set(error, "no %s decision of this function concerns %s", side, name);
    else
        error_set(error, "no %s decision of this function concerns %%%" PRId64 ", which holds %s",
                  side, following->original, name);
    return FOLLOW_FAILED;
}

enum follow_progress session_follow(struct session *session, struct error *error)
{
    struct following *following = &session->following;
    struct decision *row = &session->row;
    struct timeline *rows = rows_timeline(session);
    for (double deadline = clock_now() + SESSION_SLICE_SECONDS; clock_now() < deadline;
         following->next += following->direction) {
        bool more_to_come = session_is_indexing(session) ||
                            (compiles_running(session) && scout_is_running(session->scout));
        if (following->direction > 0 && following->next >= timeline_answered(rows) && more_to_come)
            return FOLLOW_SEARCHING;
        if (following->next >= timeline_count(rows) && compiles_running(session) &&
            !scout_outcome(session->scout)) {
            error_set(error, "nothing is predicted beyond the frontier, so step on instead");
            return FOLLOW_FAILED;
        }
        if (following->next < 0 || following->next >= timeline_count(rows))
            return give_up(following, error);
        if (!timeline_get(rows, following->next, row, error))
            return FOLLOW_FAILED;
        if (row->module != following->module ||
            strcmp(row->context, buffer_text(&following->function)) != 0)
            return give_up(following, error);
        if (try_row(session)) {
            arrive(session, following->next);
            return session_move(session, MOTION_GOTO, following->index, error) ? FOLLOW_MOVING
                                                                               : FOLLOW_FAILED;
        }
    }
    timer_start(&session->resume_timer, session->options.loop, 0, session_advance, session);
    return FOLLOW_SEARCHING;
}
