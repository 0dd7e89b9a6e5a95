/* What `debug`, `demo` and `replay` share: a session with its commands, on screen or in batch. */
#ifndef MLGODB_CLI_DEBUGGER_H
#define MLGODB_CLI_DEBUGGER_H

#include "mlgodb/cli/common.h"
#include "mlgodb/session/session.h"

extern const struct option_spec option_batch, option_execute, option_script, option_no_init;

#define DEBUGGER_OPTIONS                                                                           \
    &option_batch, &option_execute, &option_script, &option_no_init, &option_vocab

/* Whether there is a terminal for the screen. */
bool debugger_has_terminal(void);
/* Returns EXIT_FINE, or says what to do without a terminal and returns the exit status. */
int debugger_check_terminal(const struct arguments *arguments);

/* Completes the options from the arguments, runs the session and returns the exit status.
 * `compared` may be NULL. */
int debugger_run(const struct arguments *arguments, struct session_options options,
                 struct timeline *compared);
/* Hosts the command in the arguments, as `mlgodb debug` does. */
int debugger_host(const struct arguments *arguments, const char *folder);

#endif
