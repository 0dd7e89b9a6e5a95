/* A stock compiler as one in LLVM's development mode, for mlgodb-devmode and `collect`. */
#ifndef MLGODB_CLI_DEVMODE_H
#define MLGODB_CLI_DEVMODE_H

#include "mlgodb/compiler/driver/development.h"

/* Compiles and writes the logs. Returns the exit status. */
int devmode_compile(const struct development *development, const struct strings *launcher);

#endif
