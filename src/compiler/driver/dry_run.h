/* Asking clang's driver for its jobs with `-###`, without letting it touch a file. */
#ifndef MLGODB_COMPILER_DRIVER_DRY_RUN_H
#define MLGODB_COMPILER_DRIVER_DRY_RUN_H

#include "driver.h"

/* Whether the driver may get options that the command does not show. */
bool dry_run_has_hidden_options(const struct plan *plan);
/* Whether the environment has the driver keep a log, as CC_PRINT_HEADERS does. */
bool dry_run_has_logs(const struct plan *plan);
/* A program that only imitates clang would take -### for a compile, and write the user's files. */
bool dry_run_is_known(const struct plan *plan);
bool dry_run_answered(const struct capture *answer);
/* As plan_ask. It also notes the configuration files, and the files that the driver itself writes.
 */
const struct capture *dry_run_ask(struct plan *plan, struct inquiry *inquiry, struct error *error);

#endif
