#include "mlgodb/build/instructions.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "mlgodb/build/divergence.h"

struct instructions_fetch {
    struct timeline *timeline; /* starts with the decisions before the wanted one */
    struct decision wanted;
    struct build *build;
    struct error failure;
    char *text;
    char *recount;
    struct instructions_result result;
    loop_callback *done;
    void *data;
};

static void finish(struct instructions_fetch *fetch, bool succeeded)
{
    build_free(fetch->build);
    fetch->build = NULL;
    fetch->result =
        (struct instructions_result){.finished = true,
                                     .failure = succeeded ? NULL : fetch->failure.message,
                                     .text = fetch->text,
                                     .recount = fetch->recount};
    fetch->done(fetch->data);
}

static bool ask(struct instructions_fetch *fetch, const struct decision *decision)
{
    if (divergence_exists(&fetch->wanted, decision))
        return FAIL(&fetch->failure, "the compile no longer matches the recording here");
    if (!decision->default_advice || !build_request_instructions(fetch->build))
        return FAIL(&fetch->failure, "the plugin did not describe this decision");
    /* The plugin reports before the allocator acts on the answer, so any will do. */
    return build_answer(fetch->build, decision->default_advice, NULL, "default", &fetch->failure);
}

static void on_decision(void *data, const struct decision *decision)
{
    struct instructions_fetch *fetch = data;
    if (decision->index > fetch->wanted.index)
        finish(fetch, FAIL(&fetch->failure, "the plugin reported no instructions"));
    else if (!ask(fetch, decision))
        finish(fetch, false);
}

static void on_instructions(void *data, int64_t index, const char *text, const char *recount)
{
    (void)index;
    struct instructions_fetch *fetch = data;
    fetch->text = string_copy(text);
    fetch->recount = string_copy(recount);
    finish(fetch, true);
}

static void on_finished(void *data, const struct outcome *outcome)
{
    struct instructions_fetch *fetch = data;
    error_set(&fetch->failure, "the compile ended with status %d, and gave no instructions%s%s",
              outcome->status, outcome->message ? ": " : "",
              outcome->message ? outcome->message : "");
    finish(fetch, false);
}

static bool start(struct instructions_fetch *fetch, const struct build_options *options,
                  int64_t index, struct error *error)
{
    static const struct build_events events = {
        .decision = on_decision, .instructions = on_instructions, .finished = on_finished};
    const char *no_plugin = plan_facts(options->plan)->no_plugin;
    if (!timeline_get(options->timeline, index, &fetch->wanted, error))
        return false;
    bool is_call = fetch->wanted.schema->advisor->has_sites;
    if (!is_call && !fetch->wanted.subject)
        return FAIL(error, "decision %" PRId64 " has no live range that the plugin described",
                    index);
    if (!is_call && no_plugin)
        return FAIL(error, "the plugin is missing: %s", no_plugin);
    fetch->timeline = timeline_derive(options->timeline, index, error);
    if (!fetch->timeline)
        return false;
    struct build_options build = {.loop = options->loop,
                                  .plan = options->plan,
                                  .timeline = fetch->timeline,
                                  .checkpoints = options->checkpoints,
                                  .timeout = options->timeout,
                                  .events = &events,
                                  .data = fetch};
    /* A value's instructions are the namer's, and a trial has none. */
    build.purpose = is_call ? BUILD_FOR_SITES : BUILD_IN_SCRATCH;
    build.sites = SITES_RECORDED;
    fetch->build = build_start(&build, error);
    return fetch->build != NULL;
}

struct instructions_fetch *instructions_fetch_start(const struct build_options *options,
                                                    int64_t index, loop_callback *done, void *data,
                                                    struct error *error)
{
    struct instructions_fetch *fetch = memory_allocate(1, sizeof *fetch);
    fetch->done = done;
    fetch->data = data;
    if (start(fetch, options, index, error))
        return fetch;
    instructions_fetch_free(fetch);
    return NULL;
}

const struct instructions_result *instructions_fetch_result(const struct instructions_fetch *fetch)
{
    return &fetch->result;
}

void instructions_fetch_free(struct instructions_fetch *fetch)
{
    if (!fetch)
        return;
    build_free(fetch->build);
    decision_release(&fetch->wanted);
    timeline_close(fetch->timeline, NULL);
    free(fetch->text);
    free(fetch->recount);
    free(fetch);
}
