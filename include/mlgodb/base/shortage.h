/* Tells a process that failed for lack of disk or memory from one that found fault with its input.
 */
#ifndef MLGODB_BASE_SHORTAGE_H
#define MLGODB_BASE_SHORTAGE_H

#include <stdint.h>

/* How many processes the kernel has killed for lack of memory, or -1 if it does not say. */
int64_t shortage_count_kills(void);

/* A constant clause such as "the disk is full", or NULL if no shortage is known to be the cause.
 * The status is a shell's, and `printed` is the process's standard error. `kills` is the count from
 * before it started, or -1. */
const char *shortage_cause(int status, const char *printed, int64_t kills);
/* The first line in which the process says those words itself, not quoting its input; or NULL. */
const char *shortage_find_line(const char *printed, const char *words);

#endif
