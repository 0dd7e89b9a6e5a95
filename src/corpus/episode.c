#include "episode.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "mlgodb/base/file.h"
#include "mlgodb/base/text.h"
#include "mlgodb/build/report.h"
#include "mlgodb/build/summary.h"
#include "mlgodb/trace/transcribe.h"
#include "mlgodb/wire/json.h"
#include "out_files.h"

static void append_site(struct buffer *out, const struct site *site)
{
    buffer_append_text(out, ",\"site\":{\"caller\":");
    json_append_string(out, site->caller);
    buffer_append_text(out, ",\"callee\":");
    json_append_string(out, site->callee);
    buffer_append_text(out, ",\"file\":");
    json_append_string(out, site->file);
    buffer_printf(out, ",\"line\":%" PRId64 ",\"column\":%" PRId64 "}", site->line, site->column);
}

static void on_decision(void *data, const struct decision *decision)
{
    struct episode *episode = data;
    const struct environment_options *options = episode->arena->options;
    struct buffer *out = &episode->text;
    episode->waiting = decision;
    buffer_clear(out);
    buffer_printf(out, "{\"step_type\":\"%s\",\"obs\":", decision->index ? "mid" : "first");
    decision_format_features(decision, out);
    buffer_append_text(out, ",\"context\":");
    json_append_string(out, decision->context);
    buffer_printf(out, ",\"obs_id\":%" PRId64 ",\"module_name\":", decision->observation);
    json_append_string(out, episode->arena->name);
    buffer_printf(out, ",\"advisor\":\"%s\",\"default\":", decision->schema->advisor->name);
    if (decision->default_advice)
        tensor_format_json(decision->schema->advice, decision->default_advice, out);
    else
        buffer_append_text(out, "null");
    if (decision->schema->advisor->stage == STAGE_ALLOCATOR)
        decision_format_subject(decision, out);
    if (options->sites && decision->has_site)
        append_site(out, &decision->site);
    buffer_append_byte(out, '}');
    options->reply(options->data, out->data);
}

static void add_score(json_t *reply, const char *context, double policy, double baseline)
{
    json_t *key = json_from_text(context);
    const char *name = json_string_value(key);
    json_object_set_new(json_object_get(reply, "score_policy"), name, summary_cost_json(policy));
    json_object_set_new(json_object_get(reply, "score_default"), name, summary_cost_json(baseline));
    json_t *reward = json_real(outcome_reward(policy, baseline));
    json_object_set_new(json_object_get(reply, "reward"), name, reward ? reward : json_null());
    json_decref(key);
}

static void find_functions(struct timeline *timeline, struct names *functions)
{
    struct decision decision = {0};
    bool allocates = timeline_advisors(timeline) & ~advisors_at(STAGE_INLINER);
    for (int64_t i = 0; allocates && i < timeline_count(timeline); i++)
        if (timeline_get(timeline, i, &decision, NULL) && *decision.context)
            names_intern(functions, decision.context);
    decision_release(&decision);
}

/* A context counts only if both builds have it, so that the three objects share their keys. */
static void add_scores(json_t *reply, const struct episode *episode)
{
    const struct outcome *outcome = build_outcome(episode->build);
    const struct outcome *baseline = episode->arena->baseline;
    bool scored = recording_is_scored(&episode->arena->recording);
    json_object_update_new(reply,
                           json_pack("{s{} s{} s{}}", "score_policy", "score_default", "reward"));
    /* Inlining moves code between functions, so only the whole tells what it did. */
    const struct recording *recording = plan_recording(episode->arena->plan);
    if (!scored || recording->objective == OBJECTIVE_FRAME ||
        (!recording->score && recording->advisors & advisors_at(STAGE_INLINER)))
        add_score(reply, "default", outcome_cost(outcome), outcome_cost(baseline));
    struct names functions = {0};
    if (!scored)
        find_functions(episode->timeline, &functions);
    const struct names *contexts = scored ? &outcome->names : &functions;
    for (size_t i = 0; i < contexts->count; i++) {
        const char *context = contexts->items[i].text;
        const struct measure *ours = outcome_find(outcome, context);
        const struct measure *theirs = outcome_find(baseline, context);
        if (!ours || !theirs || (!*context && !recording->score))
            continue;
        if (scored && ours->has_score && theirs->has_score)
            add_score(reply, context, ours->score, theirs->score);
        else if (!scored && ours->size >= 0 && theirs->size >= 0)
            add_score(reply, context, (double)ours->size, (double)theirs->size);
    }
    names_release(&functions);
    json_object_set_new(reply, "capped", json_boolean(outcome->capped));
    struct buffer caveat = {0};
    report_baseline(episode->timeline, episode->arena->plan, outcome, baseline, &caveat);
    if (caveat.length)
        json_object_set_new(reply, "caveat", json_from_text(text_trim(caveat.data)));
    buffer_release(&caveat);
}

/* Several servers may share the folder, so a name is claimed before it is written to. */
static char *claim_trace(struct arena *arena, struct error *error)
{
    for (;;) {
        char *ending = string_format(".%" PRId64 ".trace", ++arena->traces);
        char *path =
            out_file_path(arena->options->out, arena->is_module ? arena->name : "command", ending);
        char *folder = path_folder(path);
        int descriptor = folder_make(folder, 0777, NULL)
                             ? open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600)
                             : -1;
        bool taken = descriptor < 0 && errno == EEXIST && folder_exists(folder);
        if (descriptor < 0)
            error_set_errno(error, "cannot write %s", path);
        free(folder);
        free(ending);
        if (descriptor >= 0) {
            close(descriptor);
            return path;
        }
        free(path);
        if (!taken)
            return NULL;
    }
}

/* `reply` may be NULL. */
static bool keep_trace(struct episode *episode, json_t *reply, struct error *error)
{
    const struct outcome *baseline = episode->arena->baseline;
    if (!episode->arena->options->out || !episode->timeline)
        return true;
    char *path = claim_trace(episode->arena, error);
    bool kept = path && (!baseline || timeline_set_baseline(episode->timeline, baseline, error)) &&
                timeline_save(episode->timeline, path, true, error);
    if (kept && reply)
        json_object_set_new(reply, "trace", json_from_text(path));
    if (!kept && path)
        unlink(path);
    free(path);
    return kept;
}

static void halt(struct episode *episode)
{
    episode->over = true;
    episode->waiting = NULL;
    timer_stop(&episode->soon);
    build_free(episode->build);
    episode->build = NULL;
    arena_leave(episode->arena);
}

static void end(struct episode *episode, const struct error *failure)
{
    const struct environment_options *options = episode->arena->options;
    struct error error;
    json_t *reply = json_pack("{ss sn sn sn so sn sn sn}", "step_type", "last", "obs", "context",
                              "obs_id", "module_name", json_from_text(episode->arena->name),
                              "score_policy", "score_default", "reward");
    if (!failure)
        add_scores(reply, episode);
    halt(episode);
    if (!keep_trace(episode, reply, &error) && !failure)
        failure = &error;
    if (failure)
        json_object_set_new(reply, "error", json_from_text(failure->message));
    char *line = json_dumps(reply, JSON_COMPACT | JSON_ENSURE_ASCII);
    options->reply(options->data, line);
    free(line);
    json_decref(reply);
}

static void end_if_both_built(struct episode *episode)
{
    const struct outcome *outcome = build_outcome(episode->build);
    struct error failure;
    if (!outcome)
        return;
    if (isnan(outcome_cost(outcome))) {
        summary_failure(outcome, buffer_text(timeline_output(episode->timeline)), &failure);
        end(episode, &failure);
    } else if (arena_baseline(episode->arena)) {
        end(episode, NULL);
    } else if (episode->arena->failed) {
        end(episode, &episode->arena->failure);
    }
}

static void on_built(void *data, const struct outcome *outcome)
{
    struct episode *episode = data;
    (void)outcome;
    if (!episode->waiting)
        end_if_both_built(episode);
}

static bool copy_answers(struct timeline *to, struct timeline *from, int64_t count,
                         struct error *error)
{
    struct decision decision = {0};
    bool copied = true;
    for (int64_t i = 0; copied && i <= count; i++)
        copied = timeline_get(from, i, &decision, error) &&
                 transcribe_observation(to, &decision, error) &&
                 (i == count || timeline_advise(to, decision.advice, NULL, decision.by, error));
    decision_release(&decision);
    return copied;
}

static bool start_build(struct episode *episode, struct error *error)
{
    static const struct build_events events = {.decision = on_decision, .finished = on_built};
    const struct arena *arena = episode->arena;
    const struct environment_options *options = arena->options;
    const struct episode *origin = episode->origin;
    if (arena->failed)
        return FAIL(error, "%s", arena->failure.message);
    /* A derived timeline would keep every episode that it descends from. */
    episode->timeline = timeline_create(NULL, false, plan_recording(arena->plan), error);
    if (!episode->timeline ||
        (origin && !copy_answers(episode->timeline, origin->timeline, episode->start, error)))
        return false;
    enum site_knowledge sites = options->out ? SITES_RECORDED : SITES_UNKNOWN;
    struct build_options build = {.loop = options->loop,
                                  .plan = arena->plan,
                                  .timeline = episode->timeline,
                                  .checkpoints = episode->checkpoints,
                                  .sites = options->sites ? SITES_AHEAD : sites,
                                  .timeout = options->timeout,
                                  .events = &events,
                                  .data = episode};
    episode->build = build_start(&build, error);
    if (episode->build && origin)
        build_keep_checkpoint(episode->build, episode->start);
    return episode->build != NULL;
}

/* While a decision waits, no request does: a compiler that dies then is reported at the next step.
 */
static void advance(void *data)
{
    struct episode *episode = data;
    struct error error;
    if (!episode->build && !start_build(episode, &error))
        end(episode, &error);
    else if (!episode->waiting)
        end_if_both_built(episode);
}

struct episode *episode_start(struct arena *arena, struct checkpoints *checkpoints)
{
    struct episode *episode = memory_allocate(1, sizeof *episode);
    *episode =
        (struct episode){.arena = arena_hold(arena), .checkpoints = checkpoints, .references = 1};
    arena_enter(arena, advance, episode);
    if (arena->plan || arena->failed)
        timer_start(&episode->soon, arena->options->loop, 0, advance, episode);
    return episode;
}

struct episode *episode_continue(const struct episode *from, int64_t count,
                                 struct checkpoints *checkpoints)
{
    struct episode *episode = episode_start(from->arena, checkpoints);
    episode->origin = from;
    episode->start = count;
    return episode;
}

bool episode_stop(struct episode *episode, struct error *error)
{
    if (!episode || episode->over)
        return true;
    halt(episode);
    return keep_trace(episode, NULL, error);
}

struct episode *episode_hold(struct episode *episode)
{
    episode->references++;
    return episode;
}

void episode_drop(struct episode *episode)
{
    if (!episode || --episode->references)
        return;
    timeline_close(episode->timeline, NULL);
    arena_drop(episode->arena);
    buffer_release(&episode->text);
    free(episode);
}

bool episode_step(struct episode *episode, const json_t *advice, struct error *error)
{
    if (build_outcome(episode->build)) {
        timer_start(&episode->soon, episode->arena->options->loop, 0, advance, episode);
    } else if (!tensor_from_json(episode->waiting->schema->advice, advice, &episode->text, error) ||
               !build_answer(episode->build, episode->text.data, NULL, "env", error)) {
        return false;
    }
    episode->waiting = NULL;
    return true;
}
