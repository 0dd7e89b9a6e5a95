/* The `help` command. */
#ifndef MLGODB_COMMAND_HELP_H
#define MLGODB_COMMAND_HELP_H

#include "mlgodb/command/command.h"

enum command_result run_help(struct call *call);
void complete_help(struct call *call, struct strings *words);

#endif
