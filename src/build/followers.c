#include "build_state.h"

#include <string.h>

#include "mlgodb/build/consult.h"
#include "mlgodb/build/divergence.h"

static const double head_start_seconds = 0.25;

static void on_decision(void *data, int64_t index, const struct observation *observation)
{
    struct follower *follower = data;
    if (follower != &follower->build->namer || !follower->build->detour.under_way)
        follower->position = index;
    follower->waiting = observation;
    follower->checked = false;
    build_advance(follower->build);
}

static void on_site(void *data, int64_t index, const struct site *site)
{
    struct follower *follower = data;
    build_on_site(follower->build, index, site);
}

static void on_instructions(void *data, int64_t index, const char *text, const char *recount)
{
    struct follower *follower = data;
    build_on_instructions(follower->build, index, text, recount);
}

static void on_output(void *data, int descriptor, const char *bytes, size_t size)
{
    struct follower *follower = data;
    if (follower == &follower->build->main)
        build_on_output(follower->build, descriptor, bytes, size);
}

static void on_finished(void *data, const struct outcome *outcome)
{
    struct follower *follower = data;
    follower->waiting = NULL;
    follower->outcome = outcome;
    build_advance(follower->build);
}

static const struct run_events events = {.decision = on_decision,
                                         .site = on_site,
                                         .instructions = on_instructions,
                                         .output = on_output,
                                         .finished = on_finished};

static bool advises_calls(const struct build *build)
{
    return plan_recording(build->options.plan)->advisors & advisors_with_sites();
}

/* Remark flags change some outputs, and the main run's must be the true one. */
bool followers_main_names(const struct build_options *options)
{
    const struct plan_facts *facts = plan_facts(options->plan);
    if (options->purpose == BUILD_REAL)
        return facts->real_names_sites;
    return !facts->sites_change_output || options->purpose == BUILD_FOR_SITES;
}

static bool side_names_sites(const struct build *build)
{
    return build->options.sites >= SITES_RECORDED && advises_calls(build) &&
           !plan_facts(build->options.plan)->no_sites && !followers_main_names(&build->options);
}

static bool asks_for_sites(const struct build *build, const struct follower *follower)
{
    return build->options.sites >= SITES_RECORDED && follower != &build->twin &&
           follower != &build->namer &&
           (follower != &build->main || followers_main_names(&build->options));
}

static bool start(struct build *build, struct follower *follower, enum role role,
                  struct error *error)
{
    const struct build_options *options = &build->options;
    bool real = role == ROLE_REAL;
    bool sites = asks_for_sites(build, follower);
    struct run_options run = {
        .loop = options->loop,
        .plan = options->plan,
        .role = role,
        .forkable = !real && options->checkpoints,
        .sites = sites,
        .prompt_sites = sites && !real && options->sites >= SITES_PROMPT,
        .spills = !role_is_companion(role),
        .unlinked = options->sketch,
        .answers_at_once = options->policies != NULL,
        .inherit_stdout = real && options->inherit_stdout,
        .timeout = options->timeout,
        .llvm = options->printing,
        .fates = follower == &build->main ? options->fates : NULL,
        .events = &events,
        .data = follower,
    };
    int64_t limit = timeline_answered(options->timeline);
    *follower = (struct follower){.build = build, .role = role};
    follower->run =
        real ? run_start(&run, error)
             : checkpoints_start(options->checkpoints, &run, options->timeline, limit, error);
    return follower->run != NULL;
}

static void stop(struct follower *follower)
{
    run_free(follower->run);
    *follower = (struct follower){0};
}

static void give_up(struct build *build, struct follower *follower, const char *reason)
{
    buffer_printf(&build->notices, "%s: %s\n",
                  follower == &build->twin
                      ? "callee_basic_block_count stays overwritten, since the twin run stopped"
                  : follower == &build->namer
                      ? "variables have no names from here on, since the side run with -g stopped"
                      : "call sites may be missing, since the side run stopped",
                  reason);
    stop(follower);
}

static void start_companion(struct build *build, struct follower *follower, enum role role)
{
    struct error error;
    if (!start(build, follower, role, &error))
        give_up(build, follower, error.message);
}

static bool wants_twin(const struct build *build)
{
    const struct build_options *options = &build->options;
    if (!plan_facts(options->plan)->default_misplaced || !advises_calls(build))
        return false;
    return !build_is_trial(options) ||
           (options->policies && policies_for_sites(options->policies, true)->reads_block_count);
}

bool followers_start(struct build *build, struct error *error)
{
    const struct build_options *options = &build->options;
    const char *no_side_runs = plan_facts(options->plan)->no_side_runs;
    bool real = options->purpose == BUILD_REAL;
    if (!real && no_side_runs)
        return FAIL(error, "this compile cannot be repeated in scratch: %s", no_side_runs);

    int64_t answered = timeline_answered(options->timeline);
    bool resumes =
        checkpoints_find(options->checkpoints, ROLE_SIDE, options->timeline, answered) >= 0;
    if ((real || !resumes) && !plan_check_inputs(options->plan, error))
        return false;

    bool hands_over = real && resumes && answered > 0;
    if (!no_side_runs && (hands_over || side_names_sites(build)))
        start_companion(build, &build->side, ROLE_SIDE);
    if (!no_side_runs && wants_twin(build))
        start_companion(build, &build->twin, ROLE_TWIN);
    if (!no_side_runs && namer_is_wanted(build))
        start_companion(build, &build->namer, ROLE_NAMER);
    if (!hands_over)
        return start(build, &build->main, real ? ROLE_REAL : ROLE_SIDE, error);
    build->handover = HANDOVER_HEAD_START;
    timer_start(&build->head_start, options->loop, head_start_seconds, build_advance, build);
    return true;
}

void followers_stop(struct build *build, bool keep_outputs)
{
    struct follower *all[] = {&build->twin, &build->namer, &build->side, &build->main};
    timer_stop(&build->head_start);
    for (size_t i = 0; i < COUNT_OF(all); i++)
        if (!keep_outputs || all[i] != &build->main || !all[i]->outcome)
            stop(all[i]);
}

/* With another compiler, only one of the two may write its default over the block count. This gives
 * the bytes as the recorded one would have sent them, taking the count on trust. */
static const uint8_t *translate(const struct decision *recorded, const struct observation *sent,
                                struct buffer *storage)
{
    const struct tensor_spec *count = sent->schema->block_count;
    const struct tensor_spec *own = sent->schema->default_feature;
    size_t size = sent->schema->header.observation_size;
    if (sent->default_misplaced == recorded->default_misplaced || !count || !own ||
        count->size != own->size || size != recorded->schema->header.observation_size)
        return sent->bytes;
    size_t from = sent->default_misplaced ? count->offset : own->offset;
    size_t to = sent->default_misplaced ? own->offset : count->offset;
    buffer_append(storage, sent->bytes, size);
    memcpy(storage->data + to, sent->bytes + from, own->size);
    memcpy(storage->data + from, recorded->raw + from, own->size);
    return (const uint8_t *)storage->data;
}

static bool confirm_bytes(const struct decision *recorded, const struct observation *sent,
                          const uint8_t *bytes, struct error *error)
{
    size_t size = recorded->schema->header.observation_size;
    if (sent->schema->advisor == recorded->schema->advisor &&
        sent->schema->header.observation_size == size && sent->number == recorded->observation &&
        strcmp(sent->context, recorded->context) == 0 && memcmp(bytes, recorded->raw, size) == 0)
        return true;
    struct decision before = {.schema = recorded->schema,
                              .module = recorded->module,
                              .context = recorded->context,
                              .observation = recorded->observation,
                              .features = recorded->raw};
    struct decision now = {.schema = sent->schema,
                           .module = sent->module,
                           .context = sent->context,
                           .observation = sent->number,
                           .features = bytes};
    struct strings features = {0};
    struct buffer lines = {0};
    divergence_find(&before, &now, &features, &lines);
    if (lines.length)
        buffer_truncate(&lines, lines.length - 1);
    error_set(error, "the compiler did not repeat itself:\n%s", buffer_text(&lines));
    strings_release(&features);
    buffer_release(&lines);
    return decision_blame(recorded, error);
}

static bool confirm(const struct decision *recorded, const struct observation *sent,
                    struct error *error)
{
    struct buffer storage = {0};
    bool same = confirm_bytes(recorded, sent, translate(recorded, sent, &storage), error);
    buffer_release(&storage);
    return same;
}

/* The twin lacks the last feature, the default, and must agree in all others but the count. */
static bool correct(struct build *build, const struct observation *sent, struct error *error)
{
    const struct decision *recorded = &build->recorded;
    const struct tensor_spec *count = sent->schema->block_count;
    if (!count)
        return confirm(recorded, sent, error);
    size_t size = sent->schema->header.observation_size;
    size_t after = count->offset + count->size;
    if (size > recorded->schema->header.observation_size ||
        memcmp(sent->bytes, recorded->raw, count->offset) != 0 ||
        memcmp(sent->bytes + after, recorded->raw + after, size - after) != 0) {
        error_set(error, "it saw other features");
        return decision_blame(recorded, error);
    }
    return !recorded->overwritten ||
           timeline_set_block_count(build->options.timeline, recorded->index,
                                    tensor_get(count, sent->bytes + count->offset, 0).integer,
                                    error);
}

static bool check(struct build *build, const struct follower *follower, struct error *error)
{
    if (follower == &build->twin)
        return correct(build, follower->waiting, error);
    return confirm(&build->recorded, follower->waiting, error);
}

static void answer(struct follower *follower, const void *advice)
{
    struct build *build = follower->build;
    const struct build_options *options = &build->options;
    /* Without the plugin, a wrong guess of a site leads back to a checkpoint. */
    bool useless = options->sketch && plan_recording(options->plan)->inliner_plugin &&
                   checkpoints_count(options->checkpoints);
    if (options->checkpoints && follower->role != ROLE_REAL && !useless)
        checkpoints_offer(options->checkpoints, follower->run,
                          timeline_path_hash(options->timeline, follower->position),
                          follower->position == build->keep_index);
    follower->waiting = NULL;
    follower->position++;
    run_answer(follower->run, advice);
}

static bool note_findings(struct build *build, const struct follower *follower, struct error *error)
{
    struct timeline *timeline = build->options.timeline;
    const struct observation *seen = follower->waiting;
    build->learnt |= seen->site != NULL;
    return (!seen->site || timeline_set_site(timeline, follower->position, seen->site, error)) &&
           (!seen->recount ||
            timeline_set_recount(timeline, follower->position, seen->recount, error));
}

static bool record(struct build *build, struct follower *follower, struct error *error)
{
    const struct build_options *options = &build->options;
    follower->checked = true;
    /* By a module's first decision, the compiler has read its headers. */
    if (!build_is_trial(options) && follower->waiting->module != build->last_module &&
        !timeline_add_inputs(options->timeline, plan_inputs(options->plan), error))
        return false;
    build->last_module = follower->waiting->module;
    return timeline_observe(options->timeline, follower->waiting, error) &&
           note_findings(build, follower, error);
}

/* A policy can run ahead of the namer, and a kill must not lose what it was asked about. Anyone
 * else waits for the namer's subject. */
static bool describe(struct build *build, struct follower *follower, struct error *error)
{
    bool nameless = follower != &build->namer && plan_facts(build->options.plan)->wants_namer;
    if (!follower->waiting || !follower->checked || !follower->waiting->subject ||
        (nameless && namer_attends(build) && !build->options.policies))
        return true;
    return timeline_set_subject(build->options.timeline, follower->position,
                                follower->waiting->subject, nameless, error);
}

static bool serve(struct build *build, struct follower *follower, struct error *error)
{
    struct timeline *timeline = build->options.timeline;
    if (!follower->waiting || (follower == &build->namer && !namer_rejoin(build)))
        return true;
    if (follower->position >= timeline_count(timeline)) {
        bool leads = follower == &build->main ||
                     (follower == &build->side && build->handover != HANDOVER_DONE);
        return !leads || record(build, follower, error);
    }
    bool answered = follower->position < timeline_answered(timeline);
    if (follower->checked && !answered)
        return true;
    if (!timeline_get(timeline, follower->position, &build->recorded, error))
        return false;
    if (!follower->checked && !check(build, follower, error))
        return follower == &build->namer && namer_start_detour(build, error) &&
               serve(build, follower, error);
    if (!follower->checked && !note_findings(build, follower, error))
        return false;
    follower->checked = true;
    if (!describe(build, follower, error))
        return false;
    if (answered)
        answer(follower, build->recorded.advice);
    return true;
}

/* A companion's trouble costs what it would have supplied, not the compile. */
static void serve_companion(struct build *build, struct follower *follower)
{
    struct error error;
    const struct outcome *main = build->main.outcome;
    if (!serve(build, follower, &error))
        give_up(build, follower, error.message);
    else if (follower->outcome && follower->position < timeline_count(build->options.timeline) &&
             (!main || outcome_succeeded(main)) &&
             !(follower == &build->namer && outcome_succeeded(follower->outcome)))
        give_up(build, follower,
                follower->outcome->message ? follower->outcome->message : "it ended early");
}

bool followers_serve(struct build *build, struct error *error)
{
    bool fork_goes_on = build->side.run && !build->side.outcome;
    if (build->handover == HANDOVER_HEAD_START && !(build->head_start.loop && fork_goes_on)) {
        build->handover = HANDOVER_CATCHING_UP;
        if (!start(build, &build->main, ROLE_REAL, error))
            return false;
    }
    if (!serve(build, &build->main, error))
        return false;
    /* Once served, a run still waits only if it is at the frontier. */
    if (build->handover == HANDOVER_CATCHING_UP && build->main.waiting) {
        build->handover = HANDOVER_DONE;
        if (!side_names_sites(build))
            stop(&build->side);
    }
    serve_companion(build, &build->side);
    serve_companion(build, &build->twin);
    serve_companion(build, &build->namer);
    /* Also where the namer has just been given up. */
    return describe(build, &build->main, error) && describe(build, &build->side, error);
}

static bool is_on_its_way(const struct follower *follower)
{
    return follower->run && !follower->outcome && !follower->waiting;
}

bool followers_are_naming(const struct build *build)
{
    return is_on_its_way(&build->namer) ||
           (is_on_its_way(&build->side) && build->handover == HANDOVER_DONE &&
            timeline_count(build->options.timeline) > 0);
}

void followers_answer(struct build *build, int64_t index, const void *advice)
{
    struct follower *all[] = {&build->main, &build->side, &build->twin, &build->namer};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        if (all[i]->waiting && all[i]->checked && all[i]->position == index)
            answer(all[i], advice);
}
