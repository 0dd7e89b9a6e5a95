/* One module of a corpus run: its bitcode, its baseline and its build under the policy, one
 * after another; or else its result from an earlier run, if that still holds. */
#ifndef MLGODB_CORPUS_MODULE_JOB_H
#define MLGODB_CORPUS_MODULE_JOB_H

#include "mlgodb/build/baseline.h"
#include "mlgodb/build/build.h"
#include "mlgodb/corpus/corpus_run.h"
#include "out_files.h"

/* The caller owns it, zero-initialises it, and reads the first members once `done` has come. */
struct module_job {
    struct module_result result;
    bool reused;
    bool was_tuned; /* so its earlier trace has been set aside */
    char *trouble;  /* why the result could not be kept, or NULL */

    const struct corpus_run_options *options; /* NULL while it is idle */
    size_t module;
    const char *home;           /* where its objects are kept, for --link */
    struct digest preprocessed; /* of its source, where that is needed and could be had */
    bool may_have_changed;      /* the preprocessor failed */
    struct provenance provenance;
    struct recording recording;
    struct preparation *preparation;
    struct planning *planning;
    struct plan *plan;
    struct baseline baseline;
    struct timeline *timeline;
    struct policies *policies;
    struct checkpoints *checkpoints;
    struct build *build;
    void (*done)(void *data, struct module_job *job);
    void *data;
};

/* `done` comes from the loop, and may release the job and start it again. */
void module_job_start(struct module_job *job, const struct corpus_run_options *options,
                      size_t module, const struct digest *settings, const char *home,
                      void (*done)(void *data, struct module_job *job), void *data);
/* Leaves it zeroed. */
void module_job_release(struct module_job *job);

#endif
