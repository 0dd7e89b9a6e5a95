/* One build of a bisection, and the user's test on its output. */
#ifndef MLGODB_SEARCH_BISECT_TRIAL_H
#define MLGODB_SEARCH_BISECT_TRIAL_H

#include "bisect_questions.h"
#include "mlgodb/base/capture.h"
#include "mlgodb/build/baseline.h"
#include "mlgodb/build/build.h"
#include "mlgodb/search/bisect.h"

/* The caller owns it, zero-initialises it, and reads it once `finished` is set. */
struct bisect_trial {
    bool finished;
    const struct outcome *outcome;
    struct timeline *timeline; /* NULL for the plain build; the caller may take it */
    /* A build with all the overrides, by whose questions the allocator's are matched. It may be set
     * before the start; with NULL they are matched by position. */
    const struct keyed_timeline *questions;
    /* These too may be set before the start. The trial then takes the first `shared` decisions from
     * the parent, which must outlive it, unless a policy has to be asked them all. */
    struct timeline *parent;
    int64_t shared;
    loop_callback *done; /* called when it has finished; it must not release the trial */
    void *data;
    struct capture test; /* finished only if there is a test and the compile succeeded */
    char *trouble;       /* why the test could not be started, or NULL */

    const struct bisect_options *options; /* NULL while it is idle */
    struct baseline baseline;
    struct policies *reference;
    struct policies *policies;
    struct build *build;
};

/* A fresh set of the reference policies, which the caller frees. */
struct policies *bisect_reference(const struct bisect_options *options, struct error *error);

/* Whether the allocator's overrides can be matched by `questions`. */
bool bisect_knows_questions(const struct bisect_options *options);

bool bisect_trial_start_baseline(struct bisect_trial *trial, const struct bisect_options *options,
                                 struct error *error);
/* With the trace's advice at those indexes. One `to_keep` records all that a trace should have. */
bool bisect_trial_start(struct bisect_trial *trial, const struct bisect_options *options,
                        const int64_t *indexes, size_t count, bool to_keep, struct error *error);
/* Adds the paths of a finished trial's outputs, the main one first. */
void bisect_trial_outputs(const struct bisect_trial *trial, struct strings *paths);
/* What the compiler printed. */
const char *bisect_trial_output(const struct bisect_trial *trial);
/* Leaves it zeroed. */
void bisect_trial_release(struct bisect_trial *trial);

#endif
