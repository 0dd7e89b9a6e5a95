/* Runs debugger commands, separated by semicolons, as a --batch script. */
#ifndef MLGODB_TESTS_SCRIPT_H
#define MLGODB_TESTS_SCRIPT_H

#include "support/test.h"

/* `arguments` is all that follows "mlgodb", such as "debug -- clang-22 -Oz -c reader.c". */
void script(struct sandbox *box, int status, const char *arguments, const char *commands);

#endif
