/* Spends one budget on tuning the modules of a finished corpus run, in its --out folder.
 *
 * The modules take turns, and the next goes to the one that has lately gained most for each second.
 * Each gain is in the folder at once, so a later search goes on from there. */
#ifndef MLGODB_CORPUS_CORPUS_TUNE_H
#define MLGODB_CORPUS_CORPUS_TUNE_H

#include "mlgodb/corpus/corpus_run.h"

struct corpus_tune;

/* All that it points to must outlive the search. */
struct corpus_tune_options {
    const struct corpus_run_options *run;
    const struct link_recipe *link; /* with every module's plain object, or without a command */
    double budget;                  /* seconds */
    bool exportable;
};

struct corpus_tune_progress {
    int64_t trials;
    double cost; /* of the measured modules together, and never linked */
    double baseline;
    size_t unvisited; /* modules with decisions that have had no turn */
    bool converged;   /* no move improves any module */
    bool finished;
    const struct strings *failures; /* a line for each module whose search could not go on */
    const char *trouble;            /* why a gain could not be kept, which ends it all; or NULL */
};

/* Fails if the run would replace results with other settings. */
bool corpus_tune_check_folder(const struct corpus_run_options *run, struct error *error);

/* The results are the run's. Each gain goes into them, so they must keep their order for as long as
 * its progress is asked for. */
struct corpus_tune *corpus_tune_start(const struct corpus_tune_options *options,
                                      struct results *results);
/* Stops what is unfinished. Accepts NULL. */
void corpus_tune_free(struct corpus_tune *tune);
/* What it points to belongs to the search. */
struct corpus_tune_progress corpus_tune_progress(const struct corpus_tune *tune);

#endif
