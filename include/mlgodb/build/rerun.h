/* The plan for running a trace's compile again, also from a packed trace. */
#ifndef MLGODB_BUILD_RERUN_H
#define MLGODB_BUILD_RERUN_H

#include "mlgodb/base/scratch.h"
#include "mlgodb/compiler/driver/plan.h"
#include "mlgodb/trace/timeline.h"

/* Zero-initialise it. It owns all three, and is released after the runs that use the plan. */
struct rerun {
    struct recording recording; /* what will be run: a pack has a command of its own */
    struct plan *plan;
    struct scratch unpacked; /* holds a packed trace's inputs */
    bool other_compiler;
};

/* Fills in the recording, to show to the user, unless that is done. It runs nothing. */
bool rerun_prepare(struct rerun *rerun, struct timeline *timeline, struct error *error);
/* Puts another compiler in the prepared command. NULL changes nothing. */
void rerun_change_compiler(struct rerun *rerun, const char *compiler);
/* Copies the trace to the store as one of the plan's compiler, without the sizes and inputs,
 * which were the other's. The caller closes it. */
struct timeline *rerun_copy_trace(const struct rerun *rerun, struct timeline *timeline,
                                  struct error *error);
/* Takes over a plan of that recording. Edited inputs are refused, now and by every build of it. */
bool rerun_adopt(struct rerun *rerun, struct timeline *timeline, struct plan *plan,
                 struct error *error);
/* Whether that failed because the compiler is not the recorded one. */
bool rerun_lacks_compiler(const struct rerun *rerun);
void rerun_release(struct rerun *rerun);

#endif
