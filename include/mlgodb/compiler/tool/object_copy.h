/* Every section of an object file starts at address 0, so an address alone does not tell
 * llvm-symbolizer which function is meant. */
#ifndef MLGODB_COMPILER_TOOL_OBJECT_COPY_H
#define MLGODB_COMPILER_TOOL_OBJECT_COPY_H

#include <stdint.h>

/* Returns an anonymous copy of the file, which the caller closes, or -1. In it the function has
 * addresses of its own, which are higher by `*distance`. */
int object_copy_apart(const char *path, const char *function, uint64_t *distance);

#endif
