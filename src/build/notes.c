#include "mlgodb/build/notes.h"

#include <stdlib.h>
#include <string.h>

struct notes_fetch {
    struct build_options options; /* with a plan and a timeline of its own */
    struct planning *planning;
    struct build *build;
    struct strings outputs;
    struct error failure;
    struct notes_result result;
};

static void fail(struct notes_fetch *fetch)
{
    fetch->result = (struct notes_result){.finished = true, .failure = fetch->failure.message};
}

static void on_decision(void *data, const struct decision *decision)
{
    (void)decision;
    struct notes_fetch *fetch = data;
    build_free(fetch->build);
    fetch->build = NULL;
    error_set(&fetch->failure, "it asked more questions");
    fail(fetch);
}

static void on_finished(void *data, const struct outcome *outcome)
{
    struct notes_fetch *fetch = data;
    build_outputs(fetch->build, &fetch->outputs);
    if (outcome_succeeded(outcome) && fetch->outputs.count) {
        assembly_notes_find(fetch->options.plan, fetch->outputs.items[0], &fetch->result.notes);
        fetch->result.finished = true;
        return;
    }
    if (outcome->message && strstr(outcome->message, "did not repeat itself"))
        error_set(&fetch->failure, "it asked other questions");
    else if (outcome->message)
        error_set(&fetch->failure, "%s", outcome->message);
    else
        error_set(&fetch->failure, "it ended with status %d", outcome->status);
    fail(fetch);
}

static void on_planned(void *data, struct plan *plan, const struct error *failure)
{
    struct notes_fetch *fetch = data;
    fetch->options.plan = plan;
    if (plan)
        fetch->build = build_start(&fetch->options, &fetch->failure);
    else
        fetch->failure = *failure;
    if (!fetch->build)
        fail(fetch);
}

struct notes_fetch *notes_fetch_start(const struct build_options *options, enum notes_detail detail)
{
    static const struct build_events events = {.decision = on_decision, .finished = on_finished};
    struct notes_fetch *fetch = memory_allocate(1, sizeof *fetch);
    struct recording recording = {0};
    if (!assembly_notes_recording(options->plan, detail, &recording)) {
        fetch->result.finished = true;
        return fetch;
    }
    fetch->options = (struct build_options){
        .loop = options->loop,
        .timeline = timeline_derive(options->timeline, timeline_answered(options->timeline),
                                    &fetch->failure),
        .purpose = BUILD_TRIAL,
        .timeout = options->timeout,
        .events = &events,
        .data = fetch};
    /* An edited source may give the same code, with other lines. */
    if (fetch->options.timeline && plan_check_inputs(options->plan, &fetch->failure))
        fetch->planning = planning_start(options->loop, &recording, true, on_planned, fetch);
    else
        fail(fetch);
    recording_release(&recording);
    return fetch;
}

const struct notes_result *notes_fetch_result(const struct notes_fetch *fetch)
{
    return &fetch->result;
}

void notes_fetch_free(struct notes_fetch *fetch)
{
    if (!fetch)
        return;
    planning_free(fetch->planning);
    build_free(fetch->build);
    timeline_close(fetch->options.timeline, NULL);
    plan_free(fetch->options.plan);
    strings_release(&fetch->result.notes.texts);
    strings_release(&fetch->outputs);
    free(fetch);
}
