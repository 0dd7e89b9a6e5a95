#include "mlgodb/corpus/corpus_run.h"

#include <stdlib.h>
#include <string.h>

#include "corpus_settings.h"
#include "mlgodb/base/gauge.h"
#include "mlgodb/base/jobs.h"
#include "mlgodb/base/scratch.h"
#include "mlgodb/corpus/out_folder.h"
#include "module_job.h"

struct corpus_run {
    struct corpus_run_options options;
    struct digest settings;
    struct module_job *jobs;
    size_t job_count;
    size_t running;
    size_t next; /* the next module of this shard to start */
    struct corpus_progress progress;
    struct results results;
    struct scratch objects; /* for --link without a folder */
    char *trouble;
};

static void on_job_done(void *data, struct module_job *job);

static void start_jobs(struct corpus_run *run)
{
    size_t fit = gauge_jobs(loop_gauge(run->options.loop), run->job_count);
    for (struct module_job *job = run->jobs;
         run->running < fit && run->next < corpus_count(run->options.corpus); job++) {
        if (job->options)
            continue;
        module_job_start(job, &run->options, run->next, &run->settings,
                         run->options.out ? run->options.out : run->objects.path, on_job_done, run);
        run->next += run->options.shards;
        run->running++;
    }
}

static void on_job_done(void *data, struct module_job *job)
{
    struct corpus_run *run = data;
    struct corpus_progress *progress = &run->progress;
    if (job->trouble && !run->trouble)
        progress->trouble = run->trouble = string_copy(job->trouble);
    progress->done++;
    progress->reused += job->reused;
    progress->set_aside += job->was_tuned;
    progress->failed += job->result.failure != NULL;
    results_add(&run->results, &job->result);
    module_job_release(job);
    run->running--;
    progress->finished = run->trouble || progress->done == progress->total;
    if (progress->finished)
        results_rank(&run->results);
    else
        start_jobs(run);
}

static struct digest names_digest(const struct corpus *corpus)
{
    struct buffer names = {0};
    for (size_t i = 0; i < corpus_count(corpus); i++)
        buffer_printf(&names, "%s\n", corpus_name(corpus, i));
    struct digest digest = digest_bytes(names.data, names.length);
    buffer_release(&names);
    return digest;
}

static bool open_out_folder(struct corpus_run *run, struct error *error)
{
    const struct corpus_run_options *options = &run->options;
    struct manifest manifest = {.settings = corpus_settings(options),
                                .corpus = names_digest(options->corpus),
                                .shard = options->shard,
                                .shards = options->shards,
                                .total = corpus_count(options->corpus)};
    for (size_t i = run->next; i < manifest.total; i += options->shards)
        strings_add(&manifest.modules, corpus_name(options->corpus, i));
    run->settings = settings_digest(manifest.settings);
    bool opened = manifest_write(&manifest, options->out, &run->progress.replacing, error) &&
                  out_folder_keep_link(options->out, &run->results, error);
    manifest_release(&manifest);
    return opened;
}

struct corpus_run *corpus_run_start(const struct corpus_run_options *options, struct error *error)
{
    struct corpus_run *run = memory_allocate(1, sizeof *run);
    run->options = *options;
    run->next = options->shard - 1;
    run->results.scored = recording_is_scored(options->recording);
    run->results.by_frame = options->recording->objective == OBJECTIVE_FRAME;
    link_copy(&run->results.link, &options->recording->link);
    if (options->out ? !open_out_folder(run, error)
                     : run->results.link.command && !scratch_make(&run->objects, error)) {
        corpus_run_free(run);
        return NULL;
    }
    size_t total =
        (corpus_count(options->corpus) + options->shards - options->shard) / options->shards;
    size_t jobs = jobs_at_once(options->jobs);
    run->progress.total = total;
    run->progress.finished = total == 0;
    run->job_count = jobs < total ? jobs : total;
    run->jobs = memory_allocate(run->job_count + 1, sizeof *run->jobs);
    start_jobs(run);
    return run;
}

void corpus_run_free(struct corpus_run *run)
{
    if (!run)
        return;
    for (size_t i = 0; i < run->job_count; i++)
        module_job_release(&run->jobs[i]);
    results_release(&run->results);
    scratch_release(&run->objects);
    free(run->jobs);
    free(run->trouble);
    free(run);
}

struct corpus_progress corpus_run_progress(const struct corpus_run *run)
{
    return run->progress;
}

struct results *corpus_run_results(struct corpus_run *run)
{
    return &run->results;
}
