/* The words that Tab offers for an argument, from what the session knows. */
#ifndef MLGODB_COMMAND_COMPLETION_H
#define MLGODB_COMMAND_COMPLETION_H

#include "mlgodb/command/command.h"

/* Adds those of the command's own `complete`, or else those that its usage calls for: FUNCTION,
 * NAME, FILE:LINE, FILE, FOLDER, VALUE or EXPR. `typed` is the start of the word. */
void complete_argument(struct call *call, const struct command *command, const char *typed,
                       struct strings *words);

#endif
