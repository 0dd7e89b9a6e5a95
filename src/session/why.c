#include "mlgodb/session/why.h"

#include <stdlib.h>

#include "state.h"

void why_cancel(struct session *session)
{
    census_free(session->census);
    session->census = NULL;
}

bool why_is_running(const struct session *session)
{
    return session->census && !census_result(session->census)->finished;
}

const struct census_result *session_census(struct session *session)
{
    if (!session->census)
        return NULL;
    const struct census_result *result = census_result(session->census);
    int64_t both = timeline_answered(session->timeline);
    if (timeline_answered(result->timeline) < both)
        both = timeline_answered(result->timeline);
    if (timeline_path_hash(result->timeline, both) == timeline_path_hash(session->timeline, both))
        return result;
    why_cancel(session);
    return NULL;
}

bool session_start_census(struct session *session, struct error *error)
{
    if (session_census(session))
        return true;
    struct build_options options;
    if (!session_prepare_trials(session, &options, error))
        return false;
    options.policies = recall_policies(&session->recall);
    session->census = census_start(&options, session_advance, session, error);
    return session->census != NULL;
}

bool session_shows_unasked(const struct session *session)
{
    return session->shows_unasked;
}

void session_show_unasked(struct session *session, bool shown)
{
    session->shows_unasked = shown;
}

void why_advance(struct session *session)
{
    struct error error;
    if (session->shows_unasked && !session_start_census(session, &error)) {
        session_say(session, "%s", error.message);
        session->shows_unasked = false;
    }
}

const struct fate **why_select(const struct fates *calls, const struct location *location,
                               size_t *count)
{
    const struct fate **matches = memory_allocate(calls->count + 1, sizeof(const struct fate *));
    struct location callee = {
        .caller = (char[]){"*"}, .callee = location->function, .symbols = location->symbols};
    *count = 0;
    for (int round = 0; round < 2; round++) {
        for (const struct fate *fate = calls->items; fate < calls->items + calls->count; fate++) {
            bool leads = location->function && location_has_site(&callee, &fate->site);
            if (round ? !leads && location_has_site(location, &fate->site) : leads)
                matches[(*count)++] = fate;
        }
    }
    return matches;
}

bool why_report(const struct fates *calls, const struct location *location, const char *text,
                int64_t predicted, struct buffer *out, struct error *error)
{
    size_t count = 0;
    const struct fate **matches = why_select(calls, location, &count);
    for (size_t i = 0; i < count; i++) {
        fate_describe(matches[i], out);
        buffer_append_text(out, matches[i]->index >= predicted ? " (predicted)\n" : "\n");
    }
    free(matches);
    if (count)
        return true;
    struct nearest nearest = {0};
    struct buffer names = {0};
    for (size_t i = 0; i < calls->count; i++)
        nearest_add(&nearest, location, &calls->items[i].site);
    nearest_format(&nearest, &names);
    error_set(error, "no call that reaches the inliner matches %s%s", text, buffer_text(&names));
    nearest_release(&nearest);
    buffer_release(&names);
    return false;
}
