/* Builds the modules of a corpus under a policy, and their baselines, several at a time. */
#ifndef MLGODB_CORPUS_CORPUS_RUN_H
#define MLGODB_CORPUS_CORPUS_RUN_H

#include "mlgodb/corpus/corpus.h"
#include "mlgodb/corpus/results.h"
#include "mlgodb/policy/policy.h"

struct corpus_run;

/* All that it points to must outlive the run. */
struct corpus_run_options {
    struct loop *loop;
    const struct corpus *corpus;
    const struct recording *recording; /* what the modules share: all but command and folder */
    struct policy_source policies;
    const char *out;    /* NULL to keep nothing */
    const char *search; /* the kind of tuning that will improve the results, or NULL */
    size_t shard;       /* from 1 */
    size_t shards;
    size_t jobs; /* 0 for one on each processor */
    double timeout;
    int64_t max_decisions;
    bool sites; /* `exec:` policies are given them */
    bool no_checkpoints;
};

struct corpus_progress {
    size_t total; /* of modules in this shard */
    size_t done;
    size_t reused;    /* of those done, from an earlier run */
    size_t set_aside; /* tuned traces that no longer hold */
    size_t failed;
    bool replacing; /* the folder held a run with other settings */
    bool finished;
    const char *trouble; /* why it had to stop, such as a full disk; or NULL */
};

struct corpus_run *corpus_run_start(const struct corpus_run_options *options, struct error *error);
/* Stops what is unfinished. Accepts NULL. */
void corpus_run_free(struct corpus_run *run);

struct corpus_progress corpus_run_progress(const struct corpus_run *run);
/* Ranked once the run has finished. They belong to it. With a link command, their objects are kept,
 * for program_measure. */
struct results *corpus_run_results(struct corpus_run *run);

#endif
