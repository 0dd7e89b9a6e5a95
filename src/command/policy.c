/* Commands that choose the policy, question it, or search for better advice. */
#include "catalog.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "mlgodb/analysis/attribution.h"
#include "mlgodb/analysis/recorded_model.h"
#include "mlgodb/base/text.h"
#include "mlgodb/policy/model_policy.h"
#include "mlgodb/search/tune.h"

static enum command_result policy(struct call *call)
{
    if (*call->argument && !session_set_policy(call->session, call->argument, call->error))
        return COMMAND_FAILED;
    struct buffer *out = *call->argument ? call->aside : call->out;
    buffer_append_text(out, "policy ");
    policies_describe(session_policies(call->session), session_advisors(call->session), out);
    buffer_append_byte(out, '\n');
    return COMMAND_DONE;
}

static void complete_policy(struct call *call, struct strings *words)
{
    if (strstr(call->argument, "expr:"))
        complete_expression(call, words);
    else
        strings_split(words,
                      "default always never first-legal random: expr: model: exec: trace:", NULL);
}

/* Where the suggestions do not come from a model, the trace's own stands in for this alone. */
static bool attribute(struct call *call, const struct decision *decision,
                      struct attribution *attribution)
{
    struct timeline *timeline = session_timeline(call->session);
    enum advisor_kind kind = decision->schema->advisor->kind;
    struct policy *policy = policies_get(session_policies(call->session), kind, false);
    struct policies *recorded = NULL;
    if (!policy_is_model(policy) && recorded_model_is_named(timeline)) {
        recorded = recorded_model_open(timeline, decision, "'policy model:PATH'", call->error);
        if (!recorded)
            return false;
        policy = policies_get(recorded, kind, false);
        buffer_printf(call->aside, "by the recorded policy, %s\n", policy->spec);
    }
    bool computed = attribution_compute(attribution, policy, timeline, decision, call->error);
    policies_free(recorded);
    return computed;
}

static enum command_result explain(struct call *call)
{
    /* The medians are those of the whole file. */
    if (call->cancelled || session_is_indexing(call->session))
        return COMMAND_WAITING;
    struct decision decision = {0};
    struct attribution attribution = {0};
    bool explained = session_current(call->session, &decision, call->error) &&
                     attribute(call, &decision, &attribution);
    if (explained)
        attribution_format(&attribution, &decision, call->out);
    attribution_release(&attribution);
    decision_release(&decision);
    return command_result_of(explained);
}

static bool start_tune(struct call *call)
{
    double budget = TUNE_DEFAULT_BUDGET;
    if (*call->argument &&
        (!text_parse_real(call->argument, &budget) || !isfinite(budget) || budget <= 0))
        return FAIL(call->error, "expected a number of seconds, not '%s'", call->argument);
    struct build_options trials;
    if (!session_prepare_trials(call->session, &trials, call->error))
        return false;
    /* Past the last decision there would be nothing left to tune, so all of it is. */
    struct timeline *timeline = session_timeline(call->session);
    int64_t cursor = session_status(call->session).cursor;
    int64_t fixed = cursor < timeline_count(timeline) ? cursor : 0;
    call->state = tune_start(&(struct tune_options){.loop = trials.loop,
                                                    .plan = trials.plan,
                                                    .timeline = timeline,
                                                    .fixed = fixed,
                                                    .checkpoints = trials.checkpoints,
                                                    .budget = budget,
                                                    .timeout = trials.timeout},
                             call->error);
    if (call->state)
        buffer_printf(call->aside,
                      "tuning from decision %" PRId64 " for up to %g s; Ctrl-C keeps the best\n",
                      fixed, budget);
    return call->state != NULL;
}

static bool adopt_best(struct call *call, struct tune *search)
{
    struct tune_progress progress = tune_progress(search);
    if (!tune_best(search))
        return FAIL(call->error, "tune: %s",
                    tune_failure(search) ? tune_failure(search) : "it was stopped too early");
    if (!session_adopt(call->session, tune_best(search), call->error))
        return false;
    buffer_printf(call->out,
                  "tuned from %.10g to %.10g with %" PRId64 " overrides, in %" PRId64
                  " trials; this is branch %d\n",
                  progress.start_cost, progress.best_cost, progress.overrides, progress.trials,
                  timeline_current_branch(session_timeline(call->session)));
    double plain = outcome_cost(session_status(call->session).baseline);
    if (plain < progress.best_cost)
        buffer_printf(call->out, "the plain build is better still, at %.10g\n", plain);
    return true;
}

static enum command_result tune(struct call *call)
{
    if (call->first && !start_tune(call))
        return COMMAND_FAILED;
    if (!call->cancelled && !tune_progress(call->state).ended)
        return COMMAND_WAITING;
    tune_stop(call->state);
    bool adopted = adopt_best(call, call->state);
    tune_free(call->state);
    return command_result_of(adopted);
}

static const struct command commands[] = {
    {.name = "policy",
     .usage = "[[ADVISOR=]SPEC]",
     .summary = "Choose what makes the suggestions, or show it.",
     .run = policy,
     .complete = complete_policy},
    {.name = "explain",
     .usage = "",
     .summary = "Rank the features by their effect on the model's choice.",
     .traits = TRAIT_AT_CURSOR,
     .run = explain},
    {.name = "tune",
     .usage = "[SECONDS]",
     .summary = "Search from the cursor on for advice that lowers the size or score.",
     .traits = TRAIT_AT_CURSOR,
     .run = tune},
};

const struct command_group policy_commands = {.commands = commands, .count = COUNT_OF(commands)};
