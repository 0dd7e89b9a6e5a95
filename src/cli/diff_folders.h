/* `mlgodb diff` of two results folders. */
#ifndef MLGODB_SRC_CLI_DIFF_FOLDERS_H
#define MLGODB_SRC_CLI_DIFF_FOLDERS_H

#include "mlgodb/cli/subcommand.h"

/* Returns the exit status. */
int diff_folders(const struct arguments *arguments);

#endif
