#include "module_job.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "fingerprint.h"
#include "mlgodb/base/text.h"
#include "mlgodb/build/report.h"
#include "mlgodb/build/summary.h"

static bool holds_tuned_advice(const struct module_job *job)
{
    struct module_result old = {0};
    struct provenance made_from;
    bool tuned = job->options->search &&
                 result_file_read(job->options->out, job->result.name, &old, &made_from) &&
                 strcmp(made_from.settings.text, job->provenance.settings.text) == 0 && old.trace &&
                 old.overrides && !old.failure;
    module_result_release(&old);
    return tuned;
}

static bool keep(struct module_job *job, struct error *error)
{
    job->was_tuned = holds_tuned_advice(job);
    const char *out = job->options->out;
    if (!out_files_clear(out, job->result.name, job->was_tuned, error))
        return false;
    if (job->build) {
        job->result.trace = out_file_path(out, job->result.name, ".trace");
        if (!timeline_save(job->timeline, job->result.trace, true, error))
            return false;
    }
    return result_file_write(out, &job->result, &job->provenance, error);
}

static bool keep_objects(const struct module_job *job, struct error *error)
{
    const struct module_result *result = &job->result;
    struct strings plain = {0};
    struct strings advised = {0};
    run_outputs(job->baseline.run, &plain);
    if (!result->failure)
        build_outputs(job->build, &advised);
    bool kept = kept_object_store(result->home, result->name, KEPT_PLAIN, &plain, error) &&
                (result->failure ||
                 kept_object_store(result->home, result->name, KEPT_ADVISED, &advised, error));
    strings_release(&plain);
    strings_release(&advised);
    return kept;
}

static void finish(struct module_job *job, const struct error *failure)
{
    struct error error;
    if (failure)
        job->result.failure = string_copy(failure->message);
    job->result.place = job->module;
    if (!job->reused)
        job->result.home = string_copy(job->home);
    bool links = job->options->recording->link.command && job->build;
    if (!job->reused &&
        ((job->options->out && !keep(job, &error)) || (links && !keep_objects(job, &error))))
        job->trouble = string_copy(error.message);
    job->done(job->data, job);
}

static void on_built(void *data, const struct outcome *outcome)
{
    struct module_job *job = data;
    struct error failure;
    job->result.decisions = timeline_count(job->timeline);
    job->result.overrides = report_overrides(job->timeline);
    job->result.cost = outcome_cost(outcome);
    job->result.capped = outcome->capped;
    job->result.merging = merging_between(outcome, job->baseline.outcome);
    struct buffer caveat = {0};
    report_baseline(job->timeline, job->plan, outcome, job->baseline.outcome, &caveat);
    if (caveat.length)
        job->result.caveat = text_trim(buffer_take(&caveat));
    summary_failure(outcome, buffer_text(timeline_output(job->timeline)), &failure);
    finish(job, isnan(job->result.cost) ? &failure : NULL);
}

static bool start_build(struct module_job *job, struct error *error)
{
    static const struct build_events events = {.finished = on_built};
    const struct corpus_run_options *options = job->options;
    const struct recording *recording = plan_recording(job->plan);
    job->timeline = timeline_create(NULL, false, recording, error);
    if (!job->timeline || !timeline_set_baseline(job->timeline, job->baseline.outcome, error))
        return false;
    job->policies =
        options->policies.make(options->policies.data, options->loop, recording->advisors, error);
    if (!job->policies)
        return false;
    /* Only a scout ever goes back. */
    if (!options->no_checkpoints && policies_for_sites(job->policies, false)->needs_site)
        job->checkpoints = checkpoints_new(options->loop);
    /* Naming the variables takes a second compile, which only a kept trace is worth. */
    bool names = options->out || !plan_facts(job->plan)->wants_namer;
    struct build_options build = {.loop = options->loop,
                                  .plan = job->plan,
                                  .timeline = job->timeline,
                                  .policies = job->policies,
                                  .checkpoints = job->checkpoints,
                                  .sites = names ? SITES_RECORDED : SITES_UNKNOWN,
                                  .timeout = options->timeout,
                                  .max_decisions = options->max_decisions,
                                  .events = &events,
                                  .data = job};
    job->build = build_start(&build, error);
    return job->build != NULL;
}

static void on_baseline(void *data)
{
    struct module_job *job = data;
    struct error error;
    job->result.baseline = outcome_cost(job->baseline.outcome);
    if (!baseline_check(&job->baseline, &error) || !start_build(job, &error))
        finish(job, &error);
}

static struct digest module_digest(const struct plan *plan, const struct digest *preprocessed)
{
    const struct recording *recording = plan_recording(plan);
    struct buffer text = {0};
    buffer_printf(&text, "%s\n%s\n", recording->folder,
                  recording->compiler ? recording->compiler : "");
    strings_quote(&recording->command, &text);
    strings_quote(&recording->environment, &text);
    buffer_printf(&text, "%s%s", plan_tool(plan)->identity.text, preprocessed->text);
    if (recording->plugin)
        buffer_append_text(&text, " with the plugin");
    struct digest digest = digest_bytes(text.data, text.length);
    buffer_release(&text);
    return digest;
}

static bool trace_is_current(const char *path)
{
    struct strings changed = {0};
    struct timeline *trace = timeline_open(path, NULL);
    const struct recording *recording = trace ? timeline_recording(trace) : NULL;
    bool current = recording && !timeline_warning(trace) &&
                   !inputs_find_changed(timeline_inputs(trace), recording->folder, &changed);
    strings_release(&changed);
    timeline_close(trace, NULL);
    return current;
}

/* A failure is never reused: its cause may have passed. */
static bool reuse(struct module_job *job)
{
    struct module_result old = {0};
    struct provenance made_from;
    job->reused = job->options->out && !job->may_have_changed &&
                  result_file_read(job->options->out, job->result.name, &old, &made_from) &&
                  strcmp(made_from.settings.text, job->provenance.settings.text) == 0 &&
                  strcmp(made_from.module.text, job->provenance.module.text) == 0 && !old.failure &&
                  old.trace && trace_is_current(old.trace);
    module_result_release(job->reused ? &job->result : &old);
    if (job->reused)
        job->result = old;
    return job->reused;
}

static void on_planned(void *data, struct plan *plan, const struct error *failure)
{
    struct module_job *job = data;
    struct error error;
    job->plan = plan;
    if (!plan) {
        finish(job, failure);
        return;
    }
    job->provenance.module = module_digest(plan, &job->preprocessed);
    job->result.no_plugin = string_copy(plan_facts(plan)->no_plugin);
    if (reuse(job))
        finish(job, NULL);
    else if (!baseline_start(&job->baseline, job->options->loop, job->plan, job->options->timeout,
                             on_baseline, job, &error))
        finish(job, &error);
}

/* Bitcode and assembly give the preprocessor nothing to do, so they have no run and no digest. */
static void on_preprocessed(void *data)
{
    struct module_job *job = data;
    if (outcome_succeeded(job->baseline.outcome))
        job->preprocessed = job->baseline.outcome->digest;
    else if (job->baseline.run || !job->plan)
        job->may_have_changed = true;
    baseline_release(&job->baseline);
    plan_free(job->plan);
    job->plan = NULL;
    planning_free(job->planning);
    job->planning = planning_start(job->options->loop, &job->recording, false, on_planned, job);
}

static void on_preprocessing_planned(void *data, struct plan *plan, const struct error *failure)
{
    struct module_job *job = data;
    job->plan = plan;
    if (failure || !baseline_start(&job->baseline, job->options->loop, plan, job->options->timeout,
                                   on_preprocessed, job, NULL))
        on_preprocessed(job);
}

/* A new header can change a module although no file that it read has changed: by shadowing one of
 * them, or through __has_include. Only the preprocessor can tell. */
static void start_preprocessing(struct module_job *job)
{
    struct strings options = {0};
    struct recording preprocessing;
    recording_copy(&preprocessing, &job->recording);
    strings_split(&options, FINGERPRINT_FLAGS " -Qunused-arguments -o preprocessed", NULL);
    strings_add_options(&preprocessing.command, 0, &options);
    strings_release(&options);
    recording_drop_scoring(&preprocessing);
    recording_drop_plugin(&preprocessing);
    job->planning =
        planning_start(job->options->loop, &preprocessing, false, on_preprocessing_planned, job);
    recording_release(&preprocessing);
}

static void on_prepared(void *data, const struct error *failure)
{
    struct module_job *job = data;
    if (failure)
        finish(job, failure);
    else if (job->options->out && corpus_preprocesses(job->options->corpus, job->module))
        start_preprocessing(job);
    else
        job->planning = planning_start(job->options->loop, &job->recording, false, on_planned, job);
}

void module_job_start(struct module_job *job, const struct corpus_run_options *options,
                      size_t module, const struct digest *settings, const char *home,
                      void (*done)(void *data, struct module_job *job), void *data)
{
    *job = (struct module_job){
        .result = {.name = string_copy(corpus_name(options->corpus, module)),
                   .cost = NAN,
                   .baseline = NAN},
        .options = options,
        .module = module,
        .home = home,
        .provenance = {.settings = *settings},
        .done = done,
        .data = data,
    };
    recording_copy(&job->recording, options->recording);
    /* No module can be linked until all are built. */
    link_release(&job->recording.link);
    job->preparation =
        corpus_prepare(options->corpus, module, &job->recording, options->loop, on_prepared, job);
}

void module_job_release(struct module_job *job)
{
    build_free(job->build);
    checkpoints_free(job->checkpoints);
    policies_free(job->policies);
    timeline_close(job->timeline, NULL);
    baseline_release(&job->baseline);
    plan_free(job->plan);
    planning_free(job->planning);
    preparation_free(job->preparation);
    recording_release(&job->recording);
    module_result_release(&job->result);
    free(job->trouble);
    *job = (struct module_job){0};
}
