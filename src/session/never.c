/* Taking "never, for this call". */
#include "bans.h"
#include "state.h"

/* The first decision from that one on that is about the call, and has not been told no. */
static int64_t find_open(struct session *session, const struct decision *decision)
{
    struct names call = {0};
    struct decision *row = &session->row;
    int64_t index = decision->index;
    bans_add(&call, decision);
    while (index < timeline_count(session->timeline) &&
           !(timeline_get(session->timeline, index, row, NULL) && bans_hold(&call, row) &&
             (!row->advice || decision_inlines(row))))
        index++;
    names_release(&call);
    return index;
}

bool session_refuse_call(struct session *session, struct error *error)
{
    struct decision decision = {0};
    bool done = session_current(session, &decision, error) &&
                (ban_is_possible(&decision) ||
                 FAIL(error, "never needs an inlining decision whose line is known")) &&
                compiles_prepare(session, error);
    int64_t open = done ? find_open(session, &decision) : 0;
    if (done && open < timeline_count(session->timeline)) {
        session_select(session, open);
        done = session_advise(session, "no", error);
    }
    decision_release(&decision);
    return done;
}

bool session_ban_call(struct session *session, int64_t index, struct error *error)
{
    if (!timeline_add_note(session->timeline, index, NOTE_BAN, error))
        return false;
    suggestion_forget(session);
    projections_forget(session);
    compiles_reset(session, INT64_MAX);
    session_begin_request(session, REQUEST_SETTLE);
    return true;
}
