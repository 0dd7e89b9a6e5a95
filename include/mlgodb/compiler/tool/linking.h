/* The user's --link command: it links objects into scratch, where the program is measured. */
#ifndef MLGODB_COMPILER_TOOL_LINKING_H
#define MLGODB_COMPILER_TOOL_LINKING_H

#include "mlgodb/base/capture.h"
#include "mlgodb/base/scratch.h"
#include "mlgodb/trace/outcome.h"
#include "mlgodb/trace/recording.h"

/* The caller owns it and zero-initialises it. */
struct linking {
    /* Once it is done, the program's size, functions and sections; or NULL, with the failure. */
    struct outcome *program;
    struct error failure;

    struct scratch scratch;
    struct capture capture;
    loop_callback *done;
    void *data;
};

/* Runs COMMAND OBJECT... -o FILE, with `own` in the place that the link's objects leave for it.
 * Either `own` or `done` may be NULL. `done` comes from the loop, and may release the linking. */
bool linking_start(struct linking *linking, struct loop *loop, const struct link_recipe *link,
                   const struct strings *own, double timeout, loop_callback *done, void *data,
                   struct error *error);
/* Stops it if it is unfinished, and leaves it zeroed. */
void linking_release(struct linking *linking);

#endif
