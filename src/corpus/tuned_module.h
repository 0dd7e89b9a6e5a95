/* The search of one module in an --out folder, which starts from its trace and keeps each gain
 * there.
 */
#ifndef MLGODB_CORPUS_TUNED_MODULE_H
#define MLGODB_CORPUS_TUNED_MODULE_H

#include "mlgodb/build/rerun.h"
#include "mlgodb/corpus/corpus_tune.h"
#include "mlgodb/search/tune.h"
#include "out_files.h"

/* The caller owns it, zero-initialises it, and fills the first members. */
struct tuned_module {
    const struct corpus_tune_options *options;
    struct module_result *result; /* borrowed, and kept as the folder has it */
    double deadline;
    loop_callback *changed; /* after each trial and on failure; it must not call the module */
    void *data;

    /* For the caller to read. */
    bool unsettled; /* its files are not to be trusted until its advice has been built again */
    double gained;  /* in the cost, over all its turns */
    char *failure;  /* why the search cannot go on, or NULL */
    char *trouble;  /* why a gain could not be kept, or NULL */
    struct timeline *trace; /* NULL while it is closed */
    struct tune *tune;      /* NULL until it is planned */

    struct provenance provenance;
    double best_cost; /* NaN before the first */
    int64_t earlier_trials;
    size_t jobs;
    struct planning *planning;
    struct rerun rerun;
    struct checkpoints *checkpoints;
};

/* False if the folder has no such module, or none that leaves anything to tune. */
bool tuned_module_load(struct tuned_module *module);
/* Starts or resumes the search, with so many trials at a time. */
void tuned_module_run(struct tuned_module *module, size_t jobs);
int64_t tuned_module_trials(const struct tuned_module *module);
/* Frees the checkpoints of a search in which no trial runs. */
void tuned_module_rest(struct tuned_module *module);
/* Ends the search. Another can start from the folder. */
void tuned_module_close(struct tuned_module *module);
void tuned_module_release(struct tuned_module *module);

#endif
