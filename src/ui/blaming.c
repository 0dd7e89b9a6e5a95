#include "blaming.h"

bool blaming_is_running(const struct blaming *blaming)
{
    return blaming->wanted || (blaming->search && blame_is_running(blaming->search));
}

bool blaming_is_current(const struct blaming *blaming, struct session *session)
{
    struct timeline *timeline = session_timeline(session);
    return blaming->decisions <= timeline_answered(timeline) &&
           blaming->path == timeline_path_hash(timeline, blaming->decisions);
}

static void cover_all(struct blaming *blaming, struct session *session)
{
    struct timeline *timeline = session_timeline(session);
    const struct recording *recording = timeline_recording(timeline);
    blaming_release(blaming);
    blaming->decisions = timeline_answered(timeline);
    blaming->path = timeline_path_hash(timeline, blaming->decisions);
    if (!recording)
        return;
    blame_report_set_up(&blaming->report, recording);
    blame_report_recall(&blaming->report, timeline);
}

void blaming_request(struct blaming *blaming, struct session *session)
{
    bool served = blaming->search && !*blaming->failure.message &&
                  blaming_is_current(blaming, session) &&
                  blaming->decisions == timeline_answered(session_timeline(session));
    if (served || blaming->wanted)
        return;
    cover_all(blaming, session);
    blaming->wanted = true;
    blaming_advance(blaming, session);
}

static bool start(struct blaming *blaming, struct session *session,
                  const struct build_options *trials, struct error *error)
{
    cover_all(blaming, session);
    blaming->advice = timeline_derive(trials->timeline, blaming->decisions, error);
    if (!blaming->advice)
        return false;
    struct blame_options options = {.trials = {.loop = trials->loop,
                                               .plan = trials->plan,
                                               .trace = blaming->advice,
                                               .reference = policy_source_default,
                                               .checkpoints = trials->checkpoints,
                                               .timeout = trials->timeout,
                                               .max_decisions = trials->max_decisions},
                                    .budget = BLAME_DEFAULT_BUDGET};
    blaming->search = blame_start(&options, &blaming->report);
    return true;
}

void blaming_advance(struct blaming *blaming, struct session *session)
{
    if (blaming->search && blame_failure(blaming->search))
        error_set(&blaming->failure, "%s", blame_failure(blaming->search));
    if (!blaming->wanted || session_is_busy(session) || session_status(session).deferring)
        return;
    if (blaming->asked && !session_plan(session) && !session_has_consent(session)) {
        blaming->wanted = false;
        return;
    }
    struct build_options trials;
    struct error error;
    blaming->asked = true;
    if ((session_prepare_trials(session, &trials, &error) &&
         start(blaming, session, &trials, &error)) ||
        session_status(session).deferring)
        return;
    blaming->wanted = false;
    blaming->failure = error;
}

void blaming_stop(struct blaming *blaming)
{
    if (!blaming_is_running(blaming))
        return;
    blaming->wanted = false;
    blame_free(blaming->search);
    blaming->search = NULL;
}

void blaming_release(struct blaming *blaming)
{
    blame_free(blaming->search);
    timeline_close(blaming->advice, NULL);
    blame_report_release(&blaming->report);
    *blaming = (struct blaming){0};
}
