/* FILE:LINE[:COLUMN], as people write it in a breakpoint or an advice file. */
#ifndef MLGODB_TRACE_PLACE_H
#define MLGODB_TRACE_PLACE_H

#include <stdbool.h>
#include <stdint.h>

/* Cuts the numbers off the text, which leaves the file; or returns false and changes nothing. LLVM
 * gives line 0 to code without one. A column of 0, or none, means any. */
bool place_cut(char *text, int64_t *line, int64_t *column);

#endif
