#include "build_state.h"

#include <inttypes.h>
#include <stdlib.h>

#include "mlgodb/build/consult.h"
#include "mlgodb/build/scout.h"
#include "whole_cost.h"

static const struct build_events no_events;

static bool is_over(const struct build *build)
{
    return build->freed || build->outcome;
}

static void stop_companions(struct build *build)
{
    if (build->pending)
        policies_cancel(build->options.policies);
    build->pending = false;
    timer_stop(&build->wake);
    scout_free(build->scout);
    build->scout = NULL;
    checkpoints_free(build->own_checkpoints);
    build->own_checkpoints = NULL;
}

static void leave(struct build *build)
{
    if (--build->depth || !build->freed)
        return;
    decision_release(&build->recorded);
    decision_release(&build->frontier);
    buffer_release(&build->notices);
    buffer_release(&build->detour.function);
    buffer_release(&build->advice);
    outcome_free(build->outcome);
    free(build);
}

struct outcome *build_failure(enum ending ending, const char *message)
{
    struct outcome *outcome = outcome_new();
    outcome->ending = ending;
    outcome->status = 125;
    outcome->message = string_copy(message);
    return outcome;
}

/* A branch that was once compiled to its end keeps that result when a repeat of it is cut short. */
static bool record_outcome(struct build *build, const struct outcome *outcome, struct error *error)
{
    const struct build_options *options = &build->options;
    if (!build_is_trial(options) &&
        !timeline_add_inputs(options->timeline, plan_inputs(options->plan), error))
        return false;
    return (outcome_succeeded(timeline_outcome(options->timeline)) && !build->named_spills) ||
           timeline_set_outcome(options->timeline, outcome, error);
}

/* Takes ownership of the outcome. */
static void finish(struct build *build, struct outcome *outcome)
{
    struct error error;
    stop_companions(build);
    followers_stop(build, true);
    if (!record_outcome(build, outcome, &error) && outcome->ending != ENDING_FAILED) {
        outcome_free(outcome);
        outcome = build_failure(ENDING_FAILED, error.message);
    }
    build->outcome = outcome;
    if (build->options.events->finished)
        build->options.events->finished(build->options.data, outcome);
}

static void fail(struct build *build, const struct error *error)
{
    finish(build, build_failure(ENDING_FAILED, error->message));
}

static struct scout *new_scout(struct build *build, struct build_options compile, int64_t first)
{
    return scout_new(
        &(struct scout_options){.compile = compile,
                                .policies = compile.policies ? compile.policies : compile.guide,
                                .first = first,
                                .changed = build_advance,
                                .data = build});
}

/* A compiler that dies takes its buffered remarks with it, and those name the decisions that the
 * user wants most. A scout fetches them; one that can fork writes each remark at once. Returns true
 * when there is nothing more to wait for. */
static bool fetch_last_sites(struct build *build)
{
    struct build_options options = build->options;
    enum ending ending = build->main.outcome->ending;
    int64_t last = timeline_count(options.timeline) - 1;
    if (last < 0 || options.sites == SITES_UNKNOWN || build_is_trial(&options) ||
        (ending != ENDING_SIGNALLED && ending != ENDING_EXITED))
        return true;
    if (!build->scout) {
        if (!options.checkpoints)
            options.checkpoints = build->own_checkpoints = checkpoints_new(options.loop);
        options.policies = options.guide = NULL;
        build->scout = new_scout(build, options, 0);
    }
    return scout_has_named(build->scout, last) || scout_start(build->scout);
}

static void finish_if_ended(struct build *build)
{
    const struct follower *main = &build->main;
    int64_t count = timeline_count(build->options.timeline);
    if (!main->outcome)
        return;
    if (outcome_succeeded(main->outcome) && main->position < count) {
        struct error error;
        error_set(&error,
                  "the compiler did not repeat itself: it ended after %" PRId64 " of the %" PRId64
                  " decisions",
                  main->position, count);
        fail(build, &error);
        return;
    }
    if (outcome_succeeded(main->outcome) ? followers_are_naming(build) : !fetch_last_sites(build))
        return;
    if (namer_is_behind(build) && main->outcome->ending != ENDING_FAILED)
        return;
    struct outcome *outcome = outcome_copy(main->outcome);
    namer_name_spills(build, outcome);
    finish(build, outcome);
}

static bool accept(struct build *build, const void *advice, const void *suggested, const char *by,
                   struct error *error)
{
    if (!timeline_advise(build->options.timeline, advice, suggested, by, error))
        return false;
    build->offered = false;
    followers_answer(build, build->frontier.index, advice);
    if (build->scout) {
        scout_follow(build->scout);
        if (build->frontier.schema->advisor->has_sites)
            scout_start(build->scout);
    }
    return true;
}

static void on_policy_ready(void *data)
{
    struct build *build = data;
    build->pending = false;
    build_advance(build);
}

static bool ask_policy(struct build *build, struct error *error)
{
    const struct build_options *options = &build->options;
    struct decision *decision = &build->frontier;
    if (!consult_check_loop(decision, options->max_decisions, error))
        return false;
    struct question question = {.timeline = options->timeline,
                                .decision = decision,
                                .side = build_is_trial(options),
                                .wake = on_policy_ready,
                                .data = build};
    bool saturated = false;
    enum policy_result result =
        consult(options->policies, options->plan, &question, &build->advice, &saturated, error);
    build->pending = result == POLICY_PENDING;
    if (result != POLICY_ANSWERED)
        return build->pending;
    build->saturated += saturated;
    decision->advice = (const uint8_t *)build->advice.data;
    decision->by = policies_get(options->policies, decision->schema->advisor->kind, question.side)
                       ->operations->name;
    if (!accept(build, decision->advice, NULL, decision->by, error))
        return false;
    if (options->events->answered)
        options->events->answered(options->data, decision);
    return true;
}

static bool serve_frontier(struct build *build, struct error *error)
{
    const struct build_options *options = &build->options;
    int64_t index = timeline_answered(options->timeline);
    struct decision *decision = &build->frontier;
    if (build->offered || build->pending || build->main.outcome ||
        index == timeline_count(options->timeline))
        return true;
    bool named = !build->scout || scout_has_named(build->scout, index);
    if (!timeline_get(options->timeline, index, decision, error))
        return false;
    if (build->scout && decision->schema->advisor->has_sites && !(named && decision->has_site)) {
        const char *trouble = named ? NULL : scout_start(build->scout);
        return (!named && !trouble) || consult_lack_site(decision, trouble, error);
    }
    if (options->policies && options->sites >= SITES_RECORDED && decision_lacks_site(decision) &&
        consult_needs_site(options->policies, decision, build_is_trial(options)))
        return build->main.position != index || !build->main.checked ||
               consult_lack_site(decision, "the plugin failed on it; try --no-plugin", error);
    if ((decision->overwritten && build->twin.run) || namer_owes_subject(build, decision))
        return true;
    if (options->policies)
        return ask_policy(build, error);
    build->offered = true;
    /* Whoever answers may take their time, and the trace should show what waits meanwhile. */
    if (options->purpose == BUILD_REAL && !timeline_flush(options->timeline, error))
        return false;
    if (options->events->decision)
        options->events->decision(options->data, decision);
    return true;
}

static void tell_notices(struct build *build)
{
    if (build->notices.length && build->options.events->notice)
        build->options.events->notice(build->options.data, build->notices.data);
    buffer_clear(&build->notices);
}

static void tell_sites(struct build *build)
{
    bool learnt = build->learnt;
    build->learnt = false;
    if (learnt && build->options.events->learnt)
        build->options.events->learnt(build->options.data);
}

void build_advance(void *data)
{
    struct build *build = data;
    struct error error;
    build->depth++;
    if (!is_over(build) && build->broken)
        fail(build, &build->breakage);
    if (!is_over(build) && !followers_serve(build, &error))
        fail(build, &error);
    if (!is_over(build))
        tell_notices(build);
    if (!is_over(build))
        tell_sites(build);
    if (!is_over(build))
        finish_if_ended(build);
    if (!is_over(build) && !serve_frontier(build, &error))
        fail(build, &error);
    leave(build);
}

void build_on_site(struct build *build, int64_t index, const struct site *site)
{
    struct error error;
    build->depth++;
    if (!whole_cost_set_site(build->options.timeline, index, site, &error))
        fail(build, &error);
    else if (build->options.events->learnt)
        build->options.events->learnt(build->options.data);
    leave(build);
}

void build_on_instructions(struct build *build, int64_t index, const char *text,
                           const char *recount)
{
    build->depth++;
    if (build->options.events->instructions)
        build->options.events->instructions(build->options.data, index, text, recount);
    leave(build);
}

void build_on_output(struct build *build, int descriptor, const char *bytes, size_t size)
{
    struct error error;
    bool repeats = outcome_succeeded(timeline_outcome(build->options.timeline));
    build->depth++;
    if (build->options.events->output)
        build->options.events->output(build->options.data, descriptor, bytes, size);
    if (!is_over(build) && !repeats && !build->options.printing &&
        !timeline_add_output(build->options.timeline, bytes, size, &error))
        fail(build, &error);
    leave(build);
}

static bool needs_scout(const struct build_options *options)
{
    const struct recording *recording = plan_recording(options->plan);
    if (!(recording->advisors & advisors_with_sites()) && !recording->channel)
        return false;
    if (recording->inliner_plugin && options->sites >= SITES_RECORDED &&
        followers_main_names(options))
        return false;
    return options->policies
               ? policies_for_sites(options->policies, build_is_trial(options))->needs_site
               : options->sites == SITES_AHEAD;
}

struct build *build_start(const struct build_options *options, struct error *error)
{
    struct build *build = memory_allocate(1, sizeof *build);
    build->options = *options;
    build->keep_index = -1;
    build->last_module = -1;
    if (!options->events)
        build->options.events = &no_events;
    if (options->policies && !plan_facts(options->plan)->passes_through)
        policies_begin(options->policies, plan_recording(options->plan));
    if (needs_scout(options))
        build->scout = new_scout(build, *options, timeline_answered(options->timeline));
    if (!followers_start(build, error)) {
        /* Nothing was compiled, so there is nothing to record as abandoned. */
        build->outcome = outcome_new();
        build_free(build);
        return NULL;
    }
    if (build->scout)
        scout_start(build->scout);
    timer_start(&build->wake, options->loop, 0, build_advance, build);
    return build;
}

void build_free(struct build *build)
{
    if (!build)
        return;
    build->depth++;
    stop_companions(build);
    followers_stop(build, false);
    if (!build->outcome) {
        build->outcome = build_failure(ENDING_ABANDONED, "the compile was abandoned");
        record_outcome(build, build->outcome, NULL);
    }
    build->freed = true;
    leave(build);
}

bool build_answer(struct build *build, const void *advice, const void *suggested, const char *by,
                  struct error *error)
{
    const struct schema *schema = build->frontier.schema;
    if (is_over(build) || build->broken || !build->offered)
        return FAIL(error, "no decision is waiting");
    if (!schema->advisor->check(schema, build->frontier.features, advice, error))
        return false;
    /* Advice that cannot be recorded ends the build, which the owner hears from the loop. */
    build->broken = !accept(build, advice, suggested, by, &build->breakage);
    /* A compiler that has died meanwhile will not wake the build. */
    if (build->broken || build->main.outcome)
        timer_start(&build->wake, build->options.loop, 0, build_advance, build);
    return true;
}

bool build_request_instructions(struct build *build)
{
    /* Debug information can change the numbers of virtual registers. */
    struct follower *describer = namer_attends(build) ? &build->namer : &build->main;
    return describer->waiting && run_request_instructions(describer->run);
}

void build_keep_checkpoint(struct build *build, int64_t index)
{
    build->keep_index = index;
}

int64_t build_saturated(const struct build *build)
{
    return build->saturated;
}

const char *build_scratch(const struct build *build)
{
    return build->main.run ? run_scratch(build->main.run) : NULL;
}

const struct schema *build_schema(const struct build *build, enum advisor_kind kind)
{
    return build->main.run ? run_schema(build->main.run, kind) : NULL;
}

pid_t build_pid(const struct build *build)
{
    const struct follower *main = &build->main;
    return main->run && !main->outcome ? run_pid(main->run) : 0;
}

const struct outcome *build_outcome(const struct build *build)
{
    return build->outcome;
}

void build_outputs(const struct build *build, struct strings *paths)
{
    if (build->main.run)
        run_outputs(build->main.run, paths);
}
