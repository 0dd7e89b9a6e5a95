/* Checks that the tests of every compiler driver share. They use the sandbox's current folder. */
#ifndef MLGODB_TESTS_COMPILES_H
#define MLGODB_TESTS_COMPILES_H

#include "support/test.h"

/* Runs the words under tools/same-as-plain, after any shell assignments in `settings`. The
 * baseline's outputs must also have the same digest as the real run's. The run's JSON is left as
 * the last output, and its trace in ../trace. */
void assert_same_as_plain(struct sandbox *box, const char *settings, const char *command);
/* Runs `mlgodb run --json` on the arguments, which must ask nothing and say why with `reason`. */
void assert_silent(struct sandbox *box, int status, const char *arguments, const char *reason);
/* The first column of llvm-size. */
int64_t size_of(struct sandbox *box, const char *file);

#endif
