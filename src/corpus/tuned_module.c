#include "tuned_module.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "mlgodb/build/report.h"
#include "mlgodb/corpus/out_folder.h"
#include "mlgodb/trace/transcribe.h"

bool tuned_module_load(struct tuned_module *module)
{
    const struct corpus_tune_options *options = module->options;
    const struct module_result *result = module->result;
    struct module_result stored = {0};
    bool found = result_file_read(options->run->out, result->name, &stored, &module->provenance);
    module_result_release(&stored);
    if (!found || !result->trace || !result->decisions)
        return false;
    /* A kill can fall between a trace and its result, and a policy's advice can be any. */
    struct timeline *trace = out_trace_open(result->trace, NULL);
    module->unsettled =
        !trace || outcome_cost(timeline_outcome(trace)) != result->cost ||
        (options->exportable && result->overrides && options->run->recording->policies.count);
    timeline_close(trace, NULL);
    return true;
}

/* A trial's timeline lacks what only a whole build records, which the old trace has. */
static bool save_trace(struct tuned_module *module, struct timeline *best,
                       const struct outcome *outcome, struct error *error)
{
    struct timeline *old = module->trace;
    const struct buffer *output = timeline_output(old);
    struct timeline *trace = timeline_create(NULL, false, timeline_recording(old), error);
    bool saved = trace && timeline_add_inputs(trace, timeline_inputs(old), error) &&
                 transcribe_rest(trace, best, error) &&
                 timeline_add_output(trace, output->data, output->length, error) &&
                 timeline_set_outcome(trace, outcome, error) &&
                 timeline_set_baseline(trace, timeline_baseline(old), error) &&
                 out_trace_back_up(module->result->trace, error) &&
                 timeline_save(trace, module->result->trace, true, error);
    timeline_close(trace, NULL);
    return saved;
}

/* Each file is replaced in one step. The object is absent meanwhile, since whoever misses it builds
 * it from the trace. */
static bool keep(struct tuned_module *module, struct timeline *best, const struct strings *outputs,
                 struct error *error)
{
    const struct corpus_run_options *run = module->options->run;
    struct module_result *result = module->result;
    struct outcome *outcome = outcome_copy(timeline_outcome(best));
    outcome->linked_size = -1;
    result->decisions = timeline_count(best);
    result->overrides = report_overrides(best);
    result->cost = outcome_cost(outcome);
    result->capped = outcome->capped;
    if (result->overrides) {
        free(result->caveat);
        result->caveat = NULL;
    }
    result->merging = merging_between(outcome, timeline_baseline(module->trace));
    char *object = out_object_path(run->out, result->name, KEPT_ADVISED);
    unlink(object);
    free(object);
    bool kept = save_trace(module, best, outcome, error) &&
                result_file_write(run->out, result, &module->provenance, error) &&
                (!module->options->link->command ||
                 kept_object_store(run->out, result->name, KEPT_ADVISED, outputs, error));
    outcome_free(outcome);
    return kept;
}

static uint64_t advice_hash(struct timeline *timeline)
{
    return timeline_path_hash(timeline, timeline_count(timeline));
}

static void on_improved(void *data, struct timeline *best, const struct strings *outputs)
{
    struct tuned_module *module = data;
    struct error error;
    double cost = outcome_cost(timeline_outcome(best));
    bool first = isnan(module->best_cost);
    module->gained += first ? 0 : module->best_cost - cost;
    module->best_cost = cost;
    if (first && !module->unsettled && advice_hash(best) == advice_hash(module->trace))
        return;
    module->unsettled = false;
    if (!module->trouble && !keep(module, best, outputs, &error))
        module->trouble = string_copy(error.message);
}

static void on_judged(void *data)
{
    struct tuned_module *module = data;
    module->changed(module->data);
}

static void fail(struct tuned_module *module, const struct error *error)
{
    module->failure = string_copy(error->message);
    module->changed(module->data);
}

static bool start_search(struct tuned_module *module, struct error *error)
{
    const struct corpus_run_options *run = module->options->run;
    module->best_cost = NAN;
    module->tune =
        tune_start(&(struct tune_options){.loop = run->loop,
                                          .plan = module->rerun.plan,
                                          .timeline = module->trace,
                                          .start = module->trace,
                                          .exportable = module->options->exportable,
                                          .checkpoints = module->checkpoints,
                                          .budget = fmax(module->deadline - clock_now(), 0),
                                          .jobs = run->jobs,
                                          .timeout = run->timeout,
                                          .improved = on_improved,
                                          .judged = on_judged,
                                          .data = module},
                   error);
    if (module->tune)
        tune_resume(module->tune, module->jobs, module->checkpoints);
    return module->tune != NULL;
}

static void on_planned(void *data, struct plan *plan, const struct error *failure)
{
    struct tuned_module *module = data;
    struct error error;
    if (!plan)
        fail(module, failure);
    else if (!rerun_adopt(&module->rerun, module->trace, plan, &error) ||
             !start_search(module, &error))
        fail(module, &error);
}

static bool start_planning(struct tuned_module *module, struct error *error)
{
    const struct corpus_run_options *run = module->options->run;
    module->trace = out_trace_open(module->result->trace, error);
    if (!module->trace || !rerun_prepare(&module->rerun, module->trace, error))
        return false;
    struct recording *recording = &module->rerun.recording;
    recording->timeout = run->timeout;
    link_copy(&recording->link, module->options->link);
    if (module->result->place < recording->link.objects.count) {
        char **own = &recording->link.objects.items[module->result->place];
        free(*own);
        *own = string_copy(LINK_OWN_OBJECT);
    }
    module->planning = planning_start(run->loop, recording, true, on_planned, module);
    return true;
}

void tuned_module_run(struct tuned_module *module, size_t jobs)
{
    const struct corpus_run_options *run = module->options->run;
    struct error error;
    module->jobs = jobs;
    if (!module->checkpoints && !run->no_checkpoints)
        module->checkpoints = checkpoints_new(run->loop);
    if (module->tune)
        tune_resume(module->tune, jobs, module->checkpoints);
    else if (!module->trace && !start_planning(module, &error))
        fail(module, &error);
    /* A search that was paused after its last trial ends at once. */
    module->changed(module->data);
}

int64_t tuned_module_trials(const struct tuned_module *module)
{
    return module->earlier_trials + (module->tune ? tune_progress(module->tune).trials : 0);
}

void tuned_module_rest(struct tuned_module *module)
{
    checkpoints_free(module->checkpoints);
    module->checkpoints = NULL;
}

void tuned_module_close(struct tuned_module *module)
{
    module->earlier_trials = tuned_module_trials(module);
    tune_free(module->tune);
    tuned_module_rest(module);
    planning_free(module->planning);
    rerun_release(&module->rerun);
    timeline_close(module->trace, NULL);
    module->tune = NULL;
    module->planning = NULL;
    module->trace = NULL;
}

void tuned_module_release(struct tuned_module *module)
{
    tuned_module_close(module);
    free(module->failure);
    free(module->trouble);
}
