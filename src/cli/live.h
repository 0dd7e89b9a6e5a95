/* What `run` and `debug` set up before the compiler starts. */
#ifndef MLGODB_CLI_LIVE_H
#define MLGODB_CLI_LIVE_H

#include "database.h"
#include "mlgodb/build/build.h"
#include "mlgodb/cli/common.h"

/* The options that both take, for their lists. */
#define LIVE_OPTIONS                                                                               \
    DATABASE_OPTIONS, &option_advisor, &option_policy, &option_seed, &option_trace,                \
        &option_no_trace, &option_force, &option_channel, &option_score, &option_objective,        \
        &option_link, &option_no_plugin, &option_timeout, &option_launcher, &option_size_cap,      \
        &option_max_decisions, &option_sites, &option_no_checkpoints, &option_audit,               \
        &option_every_inliner

/* It owns all four. */
struct live {
    struct loop *loop;
    struct policies *policies;
    struct plan *plan;
    struct timeline *timeline;
};

/* Takes the recording from cli_recording, and gives it the command of a source file. Returns
 * EXIT_FINE, or the exit status after printing why. Either way, live_close follows. */
int live_open(struct live *live, const struct arguments *arguments, struct recording *recording);
/* For the real build under the policies, without events or checkpoints. */
struct build_options live_build_options(const struct live *live, const struct arguments *arguments);
/* Returns `status`, or a failure's if the trace could not be closed. */
int live_close(struct live *live, int status);

#endif
