/* The baseline: the compile without advisors, in scratch, against which a policy is measured.
 * Messages call it the plain build. */
#ifndef MLGODB_BUILD_BASELINE_H
#define MLGODB_BUILD_BASELINE_H

#include "mlgodb/compiler/run/run.h"

/* The caller owns it and zero-initialises it. */
struct baseline {
    struct run *run;
    struct outcome *outcome; /* NULL until it has finished; a failed one always has a message */
    struct buffer output;    /* what the compiler printed */
    loop_callback *done;
    void *data;
};

/* `done` may be NULL, and may release the build. The plan must outlive it. */
bool baseline_start(struct baseline *baseline, struct loop *loop, struct plan *plan, double timeout,
                    loop_callback *done, void *data, struct error *error);
/* Of a finished build: fails, saying why, if it has no size or score. */
bool baseline_check(const struct baseline *baseline, struct error *error);
/* Leaves it zeroed. */
void baseline_release(struct baseline *baseline);

#endif
