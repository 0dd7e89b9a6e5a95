/* What bisect and blame share: building a trace's compile again, as their options say. */
#ifndef MLGODB_CLI_TRIALS_H
#define MLGODB_CLI_TRIALS_H

#include "mlgodb/build/rerun.h"
#include "mlgodb/cli/common.h"
#include "mlgodb/search/bisect.h"

extern const struct option_spec option_reference;

#define TRIALS_OPTIONS                                                                             \
    &option_reference, &option_score, &option_objective, &option_link, &option_trace,              \
        &option_no_trace, &option_force, &option_jobs, &option_timeout, &option_max_decisions,     \
        &option_sites, &option_no_checkpoints, &option_json

#define TRIALS_NO_OVERRIDES                                                                        \
    "the trace has no overrides; --policy never searches among LLVM's own choices to inline"

/* Refuses, before any work is done, a --trace that could not be written. Returns a status. */
int trials_check_trace_option(const struct arguments *arguments);
/* Fills in the rerun's recording, with the scoring that the options ask for. */
bool trials_prepare(const struct arguments *arguments, struct timeline *trace, struct rerun *rerun,
                    struct error *error);
/* Then makes its plan. */
bool trials_plan(struct timeline *trace, struct rerun *rerun, struct error *error);
/* The caller frees their checkpoints. */
struct bisect_options trials_options(const struct arguments *arguments, struct loop *loop,
                                     struct timeline *trace, const struct rerun *rerun);

#endif
