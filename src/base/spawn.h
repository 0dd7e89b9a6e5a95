/* Starts a process. posix_spawn would do, if it could confine one. */
#ifndef MLGODB_BASE_SPAWN_H
#define MLGODB_BASE_SPAWN_H

#include "mlgodb/base/child.h"

/* Runs `program` in the process group, or in a new one if that is 0. Returns its number, or 0. */
pid_t spawn_process(const char *program, pid_t group, const struct child_options *options,
                    struct error *error);
/* Waits for a child, and returns the status that waitpid gives. */
int spawn_reap(pid_t pid);

#endif
