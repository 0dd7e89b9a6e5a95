/* The build without advisors, in scratch, against which a policy is measured. */
#ifndef MLGODB_BUILD_PLAIN_BUILD_H
#define MLGODB_BUILD_PLAIN_BUILD_H

#include "mlgodb/compiler/run/run.h"

/* The caller owns it and zero-initialises it. */
struct plain_build {
    struct run *run;
    const struct outcome *outcome; /* NULL until it has finished */
    struct buffer output;          /* what the compiler printed */
    loop_callback *done;
    void *data;
};

/* `done` may be NULL, and may release the build. The plan must outlive it. */
bool plain_build_start(struct plain_build *build, struct loop *loop, struct plan *plan,
                       double timeout, loop_callback *done, void *data, struct error *error);
/* Of a finished build: fails, saying why, if it has no size or score. */
bool plain_build_check(const struct plain_build *build, struct error *error);
/* Leaves it zeroed. */
void plain_build_release(struct plain_build *build);

#endif
