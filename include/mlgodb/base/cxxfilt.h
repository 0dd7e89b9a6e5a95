/* Asks llvm-cxxfilt for the C++ names that libiberty cannot read, on behalf of text_demangle.
 *
 * Its state is the process's, because a name must read the same in every report, message and
 * match. The program starts at the first such name, and then answers a line for each line. */
#ifndef MLGODB_BASE_CXXFILT_H
#define MLGODB_BASE_CXXFILT_H

#include <stdbool.h>

/* Prefers the one in the folder of that compiler to the newest in PATH. It will be run, so never
 * pass a path that only a trace vouches for. */
void cxxfilt_prefer_beside(const char *compiler);
/* The name without any clone's suffix, or NULL if it cannot be had. It lasts until the process
 * ends. */
const char *cxxfilt_read(const char *symbol, bool with_parameters);

#endif
