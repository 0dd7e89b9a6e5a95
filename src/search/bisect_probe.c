#include "bisect_probe.h"

#include <stdlib.h>

#include "mlgodb/policy/choices.h"

static void on_tested(void *data)
{
    struct probe *probe = data;
    probe->finished = true;
}

static bool start_test(struct probe *probe, const struct strings *outputs, struct error *error)
{
    const struct bisect_options *options = probe->options;
    if (!outputs->count)
        return FAIL(error, "the compile has no output to give to --test");
    struct strings command = {0};
    strings_add(&command, "/bin/sh");
    strings_add(&command, "-c");
    strings_add_format(&command, "%s \"$1\"", options->test);
    strings_add(&command, "sh");
    strings_add(&command, outputs->items[0]);
    bool started =
        capture_start(&probe->test, options->loop, &(struct child_options){.command = &command},
                      options->timeout, on_tested, probe, error);
    strings_release(&command);
    return started;
}

static void test_or_finish(void *data, const struct outcome *outcome)
{
    struct probe *probe = data;
    probe->outcome = outcome;
    probe->finished = !probe->options->test || !outcome_succeeded(outcome);
    if (probe->finished)
        return;
    struct error error;
    struct strings outputs = {0};
    if (probe->build)
        build_outputs(probe->build, &outputs);
    else
        run_outputs(probe->plain.run, &outputs);
    if (!start_test(probe, &outputs, &error)) {
        probe->trouble = string_copy(error.message);
        probe->finished = true;
    }
    strings_release(&outputs);
}

static void on_plain_built(void *data)
{
    struct probe *probe = data;
    test_or_finish(probe, probe->plain.outcome);
}

bool probe_start_plain(struct probe *probe, const struct bisect_options *options,
                       struct error *error)
{
    probe->options = options;
    return plain_build_start(&probe->plain, options->loop, options->plan, options->timeout,
                             on_plain_built, probe, error);
}

static bool keeps_state(const struct policies *policies)
{
    for (int kind = 0; kind < ADVISOR_KINDS; kind++)
        if (policies_get(policies, kind, false)->keeps_state)
            return true;
    return false;
}

static bool make_policies(struct probe *probe, const int64_t *indexes, size_t count,
                          struct error *error)
{
    const struct bisect_options *options = probe->options;
    unsigned advisors = plan_recording(options->plan)->advisors;
    probe->reference =
        options->reference.make(options->reference.data, options->loop, advisors, error);
    if (!probe->reference || !count)
        return probe->reference != NULL;
    struct choices *choices = choices_from_timeline(options->trace, indexes, count, error);
    if (!choices)
        return false;
    probe->policies = policies_new(NULL);
    policies_adopt(probe->policies, advisors, choices_policy(choices, probe->reference));
    return true;
}

bool probe_start(struct probe *probe, const struct bisect_options *options, const int64_t *indexes,
                 size_t count, bool to_keep, struct error *error)
{
    static const struct build_events events = {.finished = test_or_finish};
    probe->options = options;
    probe->timeline = timeline_create(NULL, false, plan_recording(options->plan), error);
    if (!probe->timeline || !build_check_inputs(options->plan, error) ||
        !make_policies(probe, indexes, count, error))
        return false;
    struct build_options build = {
        .loop = options->loop,
        .plan = options->plan,
        .timeline = probe->timeline,
        .policies = count ? probe->policies : probe->reference,
        .checkpoints = options->checkpoints,
        /* In a trial the default would stand in for a policy with state. */
        .trial = !to_keep && !keeps_state(probe->reference),
        .sites = true,
        .spills = true,
        .timeout = options->timeout,
        .max_decisions = options->max_decisions,
        .events = &events,
        .data = probe,
    };
    probe->build = build_start(&build, error);
    return probe->build != NULL;
}

const char *probe_output(const struct probe *probe)
{
    return buffer_text(probe->timeline ? timeline_output(probe->timeline) : &probe->plain.output);
}

void probe_release(struct probe *probe)
{
    capture_release(&probe->test);
    build_free(probe->build);
    plain_build_release(&probe->plain);
    policies_free(probe->policies);
    policies_free(probe->reference);
    timeline_close(probe->timeline, NULL);
    free(probe->trouble);
    *probe = (struct probe){0};
}
