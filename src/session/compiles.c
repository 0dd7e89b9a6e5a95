/* The compiles of a session: the build of the current branch, its scout and the baseline. */
#include "state.h"

#include <stdlib.h>
#include <string.h>

#include "mlgodb/build/report.h"
#include "mlgodb/trace/store.h"

void session_describe_baseline(struct session *session, struct buffer *out)
{
    struct session_status status = session_status(session);
    struct timeline *timeline = session->timeline;
    if (status.projected && status.projected != timeline_outcome(timeline))
        timeline = scout_timeline(session->scout);
    report_baseline(timeline, session->plan, status.projected, status.baseline, out);
}

static void on_baseline(void *data)
{
    struct session *session = data;
    struct error error;
    if (!timeline_set_baseline(session->timeline, session->baseline.outcome, &error))
        session_say(session, "%s", error.message);
    baseline_release(&session->baseline);
    /* Otherwise the end of the compile tells. */
    if (outcome_succeeded(session_outcome(session)))
        session_describe_baseline(session, &session->notices);
}

static void start_baseline(struct session *session)
{
    struct error error;
    if (!plan_facts(session->plan)->no_side_runs &&
        !outcome_succeeded(timeline_baseline(session->timeline)) &&
        !baseline_start(&session->baseline, session->options.loop, session->plan,
                        session->options.timeout, on_baseline, session, &error))
        session_say(session, "no baseline: %s", error.message);
}

void compiles_attach(struct session *session)
{
    const struct plan_facts *facts = plan_facts(session->plan);
    for (size_t i = 0; i < facts->notes.count; i++)
        session_say(session, "%s", facts->notes.items[i]);
    if (!session->options.no_checkpoints && !facts->no_checkpoints && !facts->no_side_runs)
        session->checkpoints = checkpoints_new(session->options.loop);
    compiles_reset(session, 0);
    start_baseline(session);
}

/* Branches and what side runs learn need somewhere to go. */
static bool make_writable(struct session *session, struct error *error)
{
    struct timeline *opened = session->timeline;
    struct error reason;
    if (session->options.compiler)
        error_set(&reason, "sizes will now be those of %s", session->options.compiler);
    else if (timeline_make_writable(opened, &reason))
        return true;
    struct timeline *copy = session->options.compiler
                                ? rerun_copy_trace(&session->rerun, opened, error)
                                : store_copy(opened, error);
    if (!copy)
        return false;
    session_say(session, "%s; going on in the copy %s", reason.message, timeline_path(copy));
    session->timeline = session->copy = copy;
    return true;
}

/* Or a user who resumes a session would take the default's answers for its policy's. */
static void mention_recorded_policy(struct session *session)
{
    const struct strings *specs = &timeline_recording(session->timeline)->policies;
    for (size_t i = 0; i < specs->count && !session->resuggest; i++)
        if (strcmp(specs->items[i], "default") != 0)
            session_say(session,
                        "new decisions get the default; 'policy %s' brings back the "
                        "recorded policy",
                        specs->items[i]);
}

static void suggest_compiler(struct session *session, const struct plan *plan, struct error *error)
{
    if (session->options.compiler || (plan && !rerun_lacks_compiler(&session->rerun)))
        return;
    struct error cause = *error;
    error_set(error, "%s; 'mlgodb replay --compiler PATH' takes another compiler", cause.message);
}

static void on_planned(void *data, struct plan *plan, const struct error *failure)
{
    struct session *session = data;
    struct error *error = &session->planning_failure;
    if (!plan)
        *error = *failure;
    if (plan && rerun_adopt(&session->rerun, session->timeline, plan, error) &&
        make_writable(session, error)) {
        session->plan = plan;
        mention_recorded_policy(session);
        compiles_attach(session);
    } else {
        suggest_compiler(session, plan, error);
        rerun_release(&session->rerun);
    }
    compiles_stop_planning(session);
}

void compiles_stop_planning(struct session *session)
{
    planning_free(session->planning);
    session->planning = NULL;
}

/* It fails at first in any case: the request is repeated after the consent, and after the plan. */
static bool open_recorded(struct session *session, struct error *error)
{
    if (*session->planning_failure.message) {
        error_set(error, "%s", session->planning_failure.message);
        *session->planning_failure.message = '\0';
        return false;
    }
    if (!rerun_prepare(&session->rerun, session->timeline, error))
        return false;
    rerun_change_compiler(&session->rerun, session->options.compiler);
    session->consent |= !session->options.interactive;
    if (!session->consent) {
        struct buffer question = {0};
        buffer_append_text(&question, "Run the recorded command? ");
        report_command(&session->rerun.recording, &question);
        free(session->question);
        session->question = buffer_take(&question);
    } else if (!session->planning) {
        if (session->options.announce)
            session->options.announce(session->options.data, &session->rerun.recording);
        session->planning = planning_start(session->options.loop, &session->rerun.recording, true,
                                           on_planned, session);
    }
    return FAIL(error, "that needs the recorded command to be run");
}

bool compiles_prepare(struct session *session, struct error *error)
{
    if (!session->plan)
        return open_recorded(session, error);
    const char *reason = plan_facts(session->plan)->no_side_runs;
    if (reason)
        return FAIL(error, "this compile cannot be repeated: %s", reason);
    return plan_check_inputs(session->plan, error);
}

static struct build_options compiles_options(const struct session *session)
{
    return (struct build_options){.loop = session->options.loop,
                                  .plan = session->plan,
                                  .timeline = session->timeline,
                                  .checkpoints = session->checkpoints,
                                  .sites = SITES_PROMPT,
                                  .timeout = session->options.timeout,
                                  .max_decisions = session->options.max_decisions};
}

struct build_options compiles_trial_options(const struct session *session)
{
    struct build_options options = compiles_options(session);
    options.purpose = BUILD_TRIAL;
    /* Sites cost a trial nothing, unless they take a second compile. */
    if (plan_facts(session->plan)->sites_change_output)
        options.sites = SITES_UNKNOWN;
    return options;
}

bool session_prepare_trials(struct session *session, struct build_options *options,
                            struct error *error)
{
    if (!compiles_prepare(session, error))
        return false;
    *options = compiles_trial_options(session);
    return true;
}

static void on_decision(void *data, const struct decision *decision)
{
    struct session *session = data;
    (void)decision;
    session->waiting = true;
    session_advance(session);
}

static void on_notice(void *data, const char *text)
{
    session_say(data, "%s", text);
}

static void on_output(void *data, int descriptor, const char *bytes, size_t size)
{
    struct session *session = data;
    if (session->options.output)
        session->options.output(session->options.data, descriptor, bytes, size);
}

static void on_finished(void *data, const struct outcome *outcome)
{
    struct session *session = data;
    session->waiting = false;
    suggestion_forget(session);
    if (outcome->ending == ENDING_FAILED) {
        struct error error;
        error_set(&error, "%s", outcome->message ? outcome->message : "the compile failed");
        session_end_request(session, &error);
        return;
    }
    struct buffer text = {0};
    report_ending(session->timeline, session->plan, outcome, session->saturated, &text);
    policies_report(session->options.policies, &text);
    if (outcome_succeeded(outcome)) {
        session_describe_baseline(session, &text);
        buffer_append_text(&text, "the compile has finished: ");
        report_summary(session->timeline, outcome, timeline_baseline(session->timeline), &text);
    }
    session_say(session, "%s", buffer_text(&text));
    buffer_release(&text);
    session_advance(session);
}

bool compiles_start(struct session *session, struct error *error)
{
    static const struct build_events events = {
        .decision = on_decision, .notice = on_notice, .output = on_output, .finished = on_finished};
    struct build_options options = compiles_options(session);
    if (session->options.plan && !session->options.in_scratch)
        options.purpose = BUILD_REAL;
    options.inherit_stdout = session->options.inherit_stdout;
    options.events = &events;
    options.data = session;
    session->saturated = 0;
    session->build = build_start(&options, error);
    return session->build != NULL;
}

void compiles_stop(struct session *session)
{
    projections_leave_branch(session);
    suggestion_forget(session);
    build_free(session->build);
    session->build = NULL;
    session->waiting = false;
}

bool compiles_running(const struct session *session)
{
    return session->build && !build_outcome(session->build);
}

bool compiles_complete(const struct session *session)
{
    const struct outcome *outcome = timeline_outcome(session->timeline);
    return timeline_kind(session->timeline) != TIMELINE_TRACE ||
           (outcome && outcome->ending == ENDING_EXITED &&
            timeline_answered(session->timeline) == timeline_count(session->timeline));
}

void compiles_reset(struct session *session, int64_t named)
{
    session->revision++;
    projections_stop(session);
    whatif_cancel(session);
    inspector_cancel(session);
    why_cancel(session);
    disassembly_cancel(session);
    if (!session->plan)
        return;
    if (session->scout && scout_named(session->scout) < named)
        named = scout_named(session->scout);
    scout_free(session->scout);
    recall_load(&session->recall, session->timeline, timeline_current_branch(session->timeline),
                INT64_MAX, session->options.policies);
    session->scout =
        scout_new(&(struct scout_options){.compile = compiles_options(session),
                                          .policies = recall_policies(&session->recall),
                                          .forecast = true,
                                          .first = named,
                                          .changed = session_advance,
                                          .data = session});
}

void compiles_start_scout(struct session *session)
{
    const char *trouble = scout_start(session->scout);
    free(session->scout_trouble);
    session->scout_trouble = string_copy(trouble);
}

bool compiles_fetch_sites(struct session *session, int64_t index)
{
    if (!session->scout || scout_has_named(session->scout, index))
        return true;
    compiles_start_scout(session);
    return session->scout_trouble || scout_has_named(session->scout, index);
}

bool compiles_answer(struct session *session, const void *advice, const char *by,
                     struct error *error)
{
    const struct suggestion *suggestion = &session->suggestion;
    const void *suggested = suggestion->state == SUGGESTION_READY ? suggestion->advice.data : NULL;
    if (!build_answer(session->build, advice, suggested, by, error))
        return false;
    session->saturated += advice == suggested && suggestion->saturated;
    session->waiting = false;
    suggestion_forget(session);
    scout_follow(session->scout);
    return true;
}

const struct outcome *session_outcome(const struct session *session)
{
    return session->build ? build_outcome(session->build) : NULL;
}

pid_t session_pid(const struct session *session)
{
    return compiles_running(session) ? build_pid(session->build) : 0;
}

void compiles_release(struct session *session)
{
    compiles_stop_planning(session);
    whatif_cancel(session);
    inspector_cancel(session);
    why_cancel(session);
    disassembly_cancel(session);
    projections_release(session);
    suggestion_forget(session);
    build_free(session->build);
    scout_free(session->scout);
    baseline_release(&session->baseline);
    checkpoints_free(session->checkpoints);
    recall_release(&session->recall);
    rerun_release(&session->rerun);
    timeline_close(session->copy, NULL);
    free(session->scout_trouble);
}
