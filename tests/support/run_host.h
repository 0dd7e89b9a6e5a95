/* Drives runs one decision at a time, for the tests of the compiler layer. */
#ifndef MLGODB_TESTS_RUN_HOST_H
#define MLGODB_TESTS_RUN_HOST_H

#include "mlgodb/compiler/run/checkpoint.h"

struct run_host {
    struct run_options options; /* a test may change them before a start */
    struct run *run;

    int64_t index;                         /* of the latest decision */
    const struct observation *observation; /* NULL unless one waits */
    const struct outcome *outcome;         /* NULL until the run has finished */
    struct strings sites;                  /* as "3 top>wrap a.c:7:52 reason" */
    struct buffer printed[3];              /* by descriptor */
};

/* Plans the command, whose words are split as a shell would. `recording` gives the rest. */
void run_host_plan(struct run_host *host, const char *command, struct recording recording);
/* Frees the run before, if any, and starts one from the beginning. */
void run_host_start(struct run_host *host, enum role role);
/* The same for a forkable side run, from the pool's latest checkpoint at or before `limit`. */
void run_host_resume(struct run_host *host, struct checkpoints *pool, struct timeline *timeline,
                     int64_t limit);
/* Waits for a decision or the end, and returns true for a decision. */
bool run_host_next(struct run_host *host);
void run_host_answer(struct run_host *host, const void *advice);
/* Gives the default, or zeros where there is none, until the end. Returns how often. */
int64_t run_host_finish(struct run_host *host);
/* Frees the run, the pool, which may be NULL, and the rest. */
void run_host_release(struct run_host *host, struct checkpoints *pool);

#endif
