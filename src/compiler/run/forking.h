/* mlgodb's side of the preloaded library: loading it, asking it for forks, and reaping them. */
#ifndef MLGODB_COMPILER_RUN_FORKING_H
#define MLGODB_COMPILER_RUN_FORKING_H

#include <sys/types.h>

#include "mlgodb/base/child.h"
#include "mlgodb/compiler/driver/invocation.h"
#include "mlgodb/preload/protocol.h"

/* Returns a descriptor for the library, or else -1 and a constant that says why. */
int forking_open_library(const char **refusal);
/* Adds the changes that load the library, in front of the user's own preloads. */
void forking_add_environment(const struct invocation *invocation, bool forkable,
                             struct strings *environment);
/* Makes a connected pair of control sockets. */
bool forking_make_sockets(int ends[2]);
/* Whether a compiler that has sent an observation has the library. Ask only once. */
bool forking_has_greeted(int control);

/* A fork is a child of mlgodb that leads its own process group. */
struct fork {
    pid_t pid;   /* 0 for none */
    int control; /* only the fork holds the other end, so it hangs up when the fork ends */
};

/* Has the process behind `control` fork itself, and waits the millisecond or so that it takes. A
 * process that is gone gives PRELOAD_NO_RESOURCES. */
enum preload_result forking_fork(int control, enum preload_request request, struct fork *forked);
/* Lets a parked process go on compiling. */
bool forking_resume(const struct fork *parked, const int descriptors[PRELOAD_DESCRIPTORS]);

/* Reaps killed forks later, since a large process takes milliseconds to die. Zero-initialise it
 * and set the loop. */
struct reaper {
    struct loop *loop;
    pid_t *pids;
    size_t count;
    size_t capacity;
    struct timer timer;
};

/* Kills the fork, if there is one, and leaves it zeroed. */
void reaper_kill(struct reaper *reaper, struct fork *forked);
void reaper_kill_child(struct reaper *reaper, struct child *child);
/* Waits for all that are left. */
void reaper_release(struct reaper *reaper);

#endif
