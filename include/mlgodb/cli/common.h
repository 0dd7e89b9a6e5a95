/* The options that several subcommands share, and what is made from them. */
#ifndef MLGODB_CLI_COMMON_H
#define MLGODB_CLI_COMMON_H

#include "mlgodb/cli/subcommand.h"
#include "mlgodb/policy/policy.h"

extern const struct option_spec option_advisor, option_policy, option_trace, option_no_trace,
    option_force, option_channel, option_score, option_objective, option_no_plugin, option_timeout,
    option_launcher, option_size_cap, option_max_decisions, option_sites, option_no_checkpoints,
    option_json, option_jobs, option_vocab, option_where, option_output, option_audit,
    option_every_inliner, option_link, option_seed;

/* Opens the file, or for NULL the latest trace, and prints its warning if it has one. */
struct timeline *cli_open(const char *path, struct error *error);
/* The same with timeline_open or timeline_open_lazily, and without the warning. */
typedef struct timeline *timeline_opener(const char *path, struct error *error);
struct timeline *cli_open_with(timeline_opener *open, const char *path, struct error *error);
/* Closes a file that was read, or NULL, and returns the status: EXIT_TROUBLE if the results covered
 * only the part before some damage. */
int cli_close(struct timeline *timeline, int status);
/* From --policy, --seed, --sites and --timeout, for those advisors. */
struct policies *cli_policies(const struct arguments *arguments, struct loop *loop,
                              unsigned advisors, struct error *error);
/* From the command, --advisor, --launcher, --channel, --score, --policy, --seed and --size-cap.
 * Without that last option, the cap is kept if `keep_size_cap`. The caller releases it, even on
 * failure. */
bool cli_recording(const struct arguments *arguments, bool keep_size_cap,
                   struct recording *recording, struct error *error);
/* Its part for --score, --objective and --link, any of which replaces what the recording has.
 * `trace` is the path of the trace that the recording is from, or NULL. One in a results folder is
 * linked with that folder's other modules, and by the folder's command unless an option is given.
 * Their objects are built here if they are not yet kept. */
bool cli_scoring(const struct arguments *arguments, const char *trace, struct recording *recording,
                 struct error *error);
/* How a results folder's modules are linked, all plain and all advised: by --link, or else by the
 * folder's command unless --score or --objective is given. Without a command they stay zeroed.
 * `modules` gets the name of each object. Missing objects are built. */
bool cli_folder_links(const struct arguments *arguments, const char *folder,
                      struct link_recipe *plain, struct link_recipe *advised,
                      struct strings *modules, struct error *error);
/* Starts the trace where --trace, --no-trace and --force say. */
struct timeline *cli_create_trace(const struct arguments *arguments,
                                  const struct recording *recording, struct error *error);
/* Prints the recorded command that is about to be run again. */
void cli_announce(const struct recording *recording);

/* Opens a file in the debugger, beside the `compared` one unless that is NULL. Returns the exit
 * status. */
int cli_replay(const struct arguments *arguments, const char *path, const char *compared);

/* A loop that catches SIGINT, SIGTERM and SIGHUP; and the one of them that came, or 0. */
struct loop *cli_loop(void);
int cli_take_signal(struct loop *loop);

/* The object that `run --json` and `tune --json` print. Either outcome may be NULL. */
json_t *cli_outcome_json(struct timeline *timeline, const struct outcome *outcome,
                         const struct outcome *baseline);

#endif
