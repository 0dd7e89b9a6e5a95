#include "mlgodb/corpus/episode.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "mlgodb/base/text.h"
#include "mlgodb/build/baseline.h"
#include "mlgodb/build/build.h"
#include "mlgodb/build/report.h"
#include "mlgodb/build/summary.h"
#include "mlgodb/wire/json.h"

struct episode {
    struct episode_options options;
    char *name;
    struct recording recording;
    struct preparation *preparation;
    struct timer soon;
    struct planning *planning;
    struct plan *plan;
    struct timeline *timeline;
    struct checkpoints *checkpoints;
    struct build *build;
    struct baseline baseline;
    const struct decision *waiting;
    struct names functions; /* those for which the allocator asked */
    struct buffer text;
};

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
    struct buffer *out = &episode->text;
    episode->waiting = decision;
    if (*decision->context)
        names_intern(&episode->functions, decision->context);
    buffer_clear(out);
    buffer_printf(out, "{\"step_type\":\"%s\",\"obs\":", decision->index ? "mid" : "first");
    decision_format_features(decision, out);
    buffer_append_text(out, ",\"context\":");
    json_append_string(out, decision->context);
    buffer_printf(out, ",\"obs_id\":%" PRId64 ",\"module_name\":", decision->observation);
    json_append_string(out, episode->name);
    buffer_printf(out, ",\"advisor\":\"%s\",\"default\":", decision->schema->advisor->name);
    if (decision->default_advice)
        tensor_format_json(decision->schema->advice, decision->default_advice, out);
    else
        buffer_append_text(out, "null");
    if (decision->schema->advisor->stage == STAGE_ALLOCATOR)
        decision_format_subject(decision, out);
    if (episode->options.sites && decision->has_site)
        append_site(out, &decision->site);
    buffer_append_byte(out, '}');
    episode->options.reply(episode->options.data, out->data);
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

/* A context counts only if both builds have it, so that the three objects share their keys. */
static void add_scores(json_t *reply, const struct episode *episode)
{
    const struct outcome *outcome = build_outcome(episode->build);
    const struct outcome *baseline = episode->baseline.outcome;
    bool scored = recording_is_scored(&episode->recording);
    json_object_update_new(reply,
                           json_pack("{s{} s{} s{}}", "score_policy", "score_default", "reward"));
    /* Inlining moves code between functions, so only the whole tells what it did. */
    const struct recording *recording = plan_recording(episode->plan);
    if (!scored || recording->objective == OBJECTIVE_FRAME ||
        (!recording->score && recording->advisors & advisors_at(STAGE_INLINER)))
        add_score(reply, "default", outcome_cost(outcome), outcome_cost(baseline));
    const struct names *contexts = scored ? &outcome->names : &episode->functions;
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
    json_object_set_new(reply, "capped", json_boolean(outcome->capped));
    struct buffer caveat = {0};
    report_baseline(episode->timeline, episode->plan, outcome, baseline, &caveat);
    if (caveat.length)
        json_object_set_new(reply, "caveat", json_from_text(text_trim(caveat.data)));
    buffer_release(&caveat);
}

static void end(struct episode *episode, const struct error *failure)
{
    json_t *reply = json_pack("{ss sn sn sn so sn sn sn}", "step_type", "last", "obs", "context",
                              "obs_id", "module_name", json_from_text(episode->name),
                              "score_policy", "score_default", "reward");
    if (failure)
        json_object_set_new(reply, "error", json_from_text(failure->message));
    else
        add_scores(reply, episode);
    episode->waiting = NULL;
    timer_stop(&episode->soon);
    baseline_release(&episode->baseline);
    char *line = json_dumps(reply, JSON_COMPACT | JSON_ENSURE_ASCII);
    episode->options.reply(episode->options.data, line);
    free(line);
    json_decref(reply);
}

static void end_if_both_built(void *data)
{
    struct episode *episode = data;
    const struct outcome *outcome = build_outcome(episode->build);
    struct error failure;
    if (!outcome)
        return;
    if (isnan(outcome_cost(outcome))) {
        summary_failure(outcome, buffer_text(timeline_output(episode->timeline)), &failure);
        end(episode, &failure);
    } else if (episode->baseline.outcome) {
        end(episode, baseline_check(&episode->baseline, &failure) ? NULL : &failure);
    }
}

/* While a decision waits, no request does: a compiler that dies then is reported at the next step.
 */
static void on_either_built(void *data)
{
    struct episode *episode = data;
    if (!episode->waiting)
        end_if_both_built(episode);
}

static void on_built(void *data, const struct outcome *outcome)
{
    (void)outcome;
    on_either_built(data);
}

static bool start_builds(struct episode *episode, struct error *error)
{
    static const struct build_events events = {.decision = on_decision, .finished = on_built};
    const struct episode_options *options = &episode->options;
    if (!baseline_start(&episode->baseline, options->loop, episode->plan, options->timeout,
                        on_either_built, episode, error))
        return false;
    episode->timeline = timeline_create(NULL, false, plan_recording(episode->plan), error);
    if (!episode->timeline)
        return false;
    if (options->sites)
        episode->checkpoints = checkpoints_new(options->loop);
    struct build_options build = {.loop = options->loop,
                                  .plan = episode->plan,
                                  .timeline = episode->timeline,
                                  .checkpoints = episode->checkpoints,
                                  .sites = options->sites ? SITES_AHEAD : SITES_UNKNOWN,
                                  .timeout = options->timeout,
                                  .events = &events,
                                  .data = episode};
    episode->build = build_start(&build, error);
    return episode->build != NULL;
}

static void on_planned(void *data, struct plan *plan, const struct error *failure)
{
    struct episode *episode = data;
    struct error error;
    episode->plan = plan;
    if (failure || !start_builds(episode, &error))
        end(episode, failure ? failure : &error);
}

static void on_prepared(void *data, const struct error *failure)
{
    struct episode *episode = data;
    if (failure)
        end(episode, failure);
    else
        episode->planning =
            planning_start(episode->options.loop, &episode->recording, false, on_planned, episode);
}

struct episode *episode_start(const struct episode_options *options)
{
    struct episode *episode = memory_allocate(1, sizeof *episode);
    episode->options = *options;
    episode->name = string_copy(options->name);
    recording_copy(&episode->recording, options->recording);
    if (options->corpus)
        episode->preparation = corpus_prepare(options->corpus, options->module, &episode->recording,
                                              options->loop, on_prepared, episode);
    else
        on_prepared(episode, NULL);
    return episode;
}

void episode_free(struct episode *episode)
{
    if (!episode)
        return;
    timer_stop(&episode->soon);
    preparation_free(episode->preparation);
    build_free(episode->build);
    checkpoints_free(episode->checkpoints);
    baseline_release(&episode->baseline);
    timeline_close(episode->timeline, NULL);
    plan_free(episode->plan);
    planning_free(episode->planning);
    recording_release(&episode->recording);
    names_release(&episode->functions);
    buffer_release(&episode->text);
    free(episode->name);
    free(episode);
}

bool episode_step(struct episode *episode, const json_t *advice, struct error *error)
{
    if (!episode->waiting)
        return FAIL(error, "the episode is over; send a reset");
    if (build_outcome(episode->build)) {
        timer_start(&episode->soon, episode->options.loop, 0, end_if_both_built, episode);
    } else if (!tensor_from_json(episode->waiting->schema->advice, advice, &episode->text, error) ||
               !build_answer(episode->build, episode->text.data, NULL, "env", error)) {
        return false;
    }
    episode->waiting = NULL;
    return true;
}
