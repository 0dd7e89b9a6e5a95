#include "bisect_trial.h"

#include <stdlib.h>
#include <string.h>

#include "mlgodb/policy/choices.h"

static void finish(void *data)
{
    struct bisect_trial *trial = data;
    trial->finished = true;
    if (trial->done)
        trial->done(trial->data);
}

void bisect_trial_outputs(const struct bisect_trial *trial, struct strings *paths)
{
    if (trial->build)
        build_outputs(trial->build, paths);
    else
        run_outputs(trial->baseline.run, paths);
}

static bool start_test(struct bisect_trial *trial, const struct strings *outputs,
                       struct error *error)
{
    const struct bisect_options *options = trial->options;
    if (!outputs->count)
        return FAIL(error, "the compile has no output to give to --test");
    struct strings command = {0};
    strings_add_shell(&command, options->test, outputs->items[0]);
    bool started =
        capture_start(&trial->test, options->loop, &(struct child_options){.command = &command},
                      options->timeout, finish, trial, error);
    strings_release(&command);
    return started;
}

static void test_or_finish(void *data, const struct outcome *outcome)
{
    struct bisect_trial *trial = data;
    trial->outcome = outcome;
    if (!trial->options->test || !outcome_succeeded(outcome)) {
        finish(trial);
        return;
    }
    struct error error;
    struct strings outputs = {0};
    bisect_trial_outputs(trial, &outputs);
    if (!start_test(trial, &outputs, &error)) {
        trial->trouble = string_copy(error.message);
        finish(trial);
    }
    strings_release(&outputs);
}

static void on_baseline(void *data)
{
    struct bisect_trial *trial = data;
    test_or_finish(trial, trial->baseline.outcome);
}

bool bisect_trial_start_baseline(struct bisect_trial *trial, const struct bisect_options *options,
                                 struct error *error)
{
    trial->options = options;
    return baseline_start(&trial->baseline, options->loop, options->plan, options->timeout,
                          on_baseline, trial, error);
}

/* An override is told by the trace's default, so a trial's has to be the same one. */
static bool keep_default(const struct bisect_options *options, struct policies *policies,
                         const struct advisor *advisor, struct error *error)
{
    bool recorded_with_plugin = timeline_recording(options->trace)->plugin;
    if (!advisor->has_stand_in || recorded_with_plugin == plan_recording(options->plan)->plugin ||
        strcmp(policies_get(policies, advisor->kind, false)->spec, "default") != 0)
        return true;
    if (!recorded_with_plugin)
        return policies_set(policies, "lightest", ADVISOR_BIT(advisor->kind), error);
    const char *reason = plan_facts(options->plan)->no_plugin;
    return FAIL(error, "the trace's overrides are of LLVM's own choices, which need the plugin: %s",
                reason ? reason : "it is not loaded");
}

struct policies *bisect_reference(const struct bisect_options *options, struct error *error)
{
    unsigned advisors = plan_recording(options->plan)->advisors;
    struct policies *policies =
        options->reference.make(options->reference.data, options->loop, advisors, error);
    for (enum advisor_kind kind = 0; policies && kind < ADVISOR_UNKNOWN; kind++) {
        if (advisors & ADVISOR_BIT(kind) &&
            !keep_default(options, policies, advisor_get(kind), error)) {
            policies_free(policies);
            policies = NULL;
        }
    }
    return policies;
}

bool bisect_knows_questions(const struct bisect_options *options)
{
    const struct recording *recording = plan_recording(options->plan);
    return recording->plugin && recording->advisors & advisors_at(STAGE_ALLOCATOR);
}

static bool make_policies(struct bisect_trial *trial, const int64_t *indexes, size_t count,
                          struct error *error)
{
    const struct bisect_options *options = trial->options;
    unsigned advisors = plan_recording(options->plan)->advisors;
    trial->reference = bisect_reference(options, error);
    if (!trial->reference || !count)
        return trial->reference != NULL;
    struct choices *choices = choices_from_timeline(options->trace, indexes, count, error);
    if (!choices)
        return false;
    trial->policies = policies_new(NULL);
    policies_adopt(trial->policies, advisors, choices_policy(choices, trial->reference));
    if (trial->questions)
        policies_adopt(trial->policies, advisors & advisors_at(STAGE_ALLOCATOR),
                       questions_policy(trial->questions, indexes, count, trial->reference));
    return true;
}

bool bisect_trial_start(struct bisect_trial *trial, const struct bisect_options *options,
                        const int64_t *indexes, size_t count, bool to_keep, struct error *error)
{
    static const struct build_events events = {.finished = test_or_finish};
    trial->options = options;
    if (!plan_check_inputs(options->plan, error) || !make_policies(trial, indexes, count, error))
        return false;
    /* In a trial the default would stand in for a policy with state. */
    bool in_full = to_keep || trial->questions || policies_keep_state(trial->reference);
    trial->timeline = trial->parent && !in_full
                          ? timeline_derive(trial->parent, trial->shared, error)
                          : timeline_create(NULL, false, plan_recording(options->plan), error);
    if (!trial->timeline)
        return false;
    struct build_options build = {
        .loop = options->loop,
        .plan = options->plan,
        .timeline = trial->timeline,
        .policies = count ? trial->policies : trial->reference,
        .checkpoints = options->checkpoints,
        .purpose = in_full ? BUILD_IN_SCRATCH : BUILD_TRIAL,
        .sites = SITES_RECORDED,
        .timeout = options->timeout,
        .max_decisions = options->max_decisions,
        .events = &events,
        .data = trial,
    };
    trial->build = build_start(&build, error);
    return trial->build != NULL;
}

const char *bisect_trial_output(const struct bisect_trial *trial)
{
    return buffer_text(trial->timeline ? timeline_output(trial->timeline)
                                       : &trial->baseline.output);
}

void bisect_trial_release(struct bisect_trial *trial)
{
    capture_release(&trial->test);
    build_free(trial->build);
    baseline_release(&trial->baseline);
    policies_free(trial->policies);
    policies_free(trial->reference);
    timeline_close(trial->timeline, NULL);
    free(trial->trouble);
    *trial = (struct bisect_trial){0};
}
