/* The size of each branch. One that was left unfinished is finished in the background, as the
 * policy suggests, so that branches can be compared. */
#include "state.h"

#include <stdlib.h>

enum {
    SIZE_UNKNOWN = -1,
    SIZE_UNTRIED = -2,
};

static int64_t *size_of(struct projections *projections, int branch)
{
    for (; projections->count <= (size_t)branch; projections->count++) {
        projections->sizes = memory_grow(projections->sizes, &projections->capacity,
                                         projections->count + 1, sizeof *projections->sizes);
        projections->sizes[projections->count] = SIZE_UNTRIED;
    }
    return &projections->sizes[branch];
}

void projections_stop(struct session *session)
{
    struct projections *projections = &session->projections;
    build_free(projections->build);
    timeline_close(projections->timeline, NULL);
    projections->build = NULL;
    projections->timeline = NULL;
    recall_release(&projections->recall);
}

void projections_forget(struct session *session)
{
    projections_stop(session);
    session->projections.count = 0;
}

void projections_leave_branch(struct session *session)
{
    const struct outcome *projected = session_status(session).projected;
    projections_stop(session);
    *size_of(&session->projections, timeline_current_branch(session->timeline)) =
        outcome_succeeded(projected) ? projected->size : SIZE_UNTRIED;
}

static void on_finished(void *data, const struct outcome *outcome)
{
    struct session *session = data;
    *size_of(&session->projections, session->projections.branch) =
        outcome_succeeded(outcome) ? outcome->size : SIZE_UNKNOWN;
    projections_stop(session);
    session_advance(session);
}

static void start(struct session *session, int branch)
{
    static const struct build_events events = {.finished = on_finished};
    struct projections *projections = &session->projections;
    struct timeline *view = timeline_view(session->timeline, branch);
    projections->timeline = timeline_derive(view, timeline_answered(view), NULL);
    timeline_close(view, NULL);
    recall_load(&projections->recall, session->timeline, branch, INT64_MAX,
                session->options.policies);

    struct build_options options = compiles_trial_options(session);
    options.timeline = projections->timeline;
    options.policies = recall_policies(&projections->recall);
    options.events = &events;
    options.data = session;
    struct error error;
    projections->branch = branch;
    projections->build = projections->timeline ? build_start(&options, &error) : NULL;
    if (!projections->build) {
        *size_of(projections, branch) = SIZE_UNKNOWN;
        projections_stop(session);
    }
}

bool projections_advance(struct session *session)
{
    struct projections *projections = &session->projections;
    const struct timeline *timeline = session->timeline;
    /* The current branch's own predictions come first. */
    if (!session->plan || scout_is_running(session->scout))
        return session->plan && timeline_branch_count(timeline) > 1;
    for (int i = 0; !projections->build && i < timeline_branch_count(timeline); i++)
        if (i != timeline_current_branch(timeline) && *size_of(projections, i) == SIZE_UNTRIED &&
            !outcome_succeeded(timeline_branch(timeline, i).outcome))
            start(session, i);
    return projections->build != NULL;
}

void projections_release(struct session *session)
{
    projections_stop(session);
    free(session->projections.sizes);
}

int64_t session_branch_size(const struct session *session, int number, bool *projected)
{
    const struct projections *projections = &session->projections;
    const struct outcome *outcome = timeline_branch(session->timeline, number).outcome;
    *projected = !outcome_succeeded(outcome);
    if (*projected && number == timeline_current_branch(session->timeline))
        outcome = compiles_running(session) ? scout_outcome(session->scout) : NULL;
    if (outcome && outcome_succeeded(outcome))
        return outcome->size;
    bool known = (size_t)number < projections->count && projections->sizes[number] >= 0;
    return known ? projections->sizes[number] : SIZE_UNKNOWN;
}

bool session_fetch_sizes(struct session *session)
{
    if (compiles_running(session))
        compiles_start_scout(session);
    return !projections_advance(session) && !session->baseline.run &&
           !(compiles_running(session) && scout_is_running(session->scout));
}
