/* Finds, through /proc, the process at the other end of a FIFO. */
#ifndef MLGODB_COMPILER_RUN_HOLDER_H
#define MLGODB_COMPILER_RUN_HOLDER_H

#include <sys/types.h>

/* Another process that has the FIFO open only for writing, as LLVM does; 0 if there is none. */
pid_t holder_find(const char *path);
/* A compiler whose arguments name that stream's channel, or 0. Between modules none holds it. */
pid_t holder_find_by_arguments(const char *path);
/* The process whose end is the compile's end: the driver if this is its cc1, or else itself. */
pid_t holder_driver(pid_t holder);

#endif
