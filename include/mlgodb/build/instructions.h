/* The code behind a decision and its recount, fetched from the plugin by a build: a call's IR, or
 * the machine instructions that define and use a value. */
#ifndef MLGODB_BUILD_INSTRUCTIONS_H
#define MLGODB_BUILD_INSTRUCTIONS_H

#include "mlgodb/build/build.h"

struct instructions_fetch;

struct instructions_result {
    bool finished;       /* the rest is valid only then */
    const char *failure; /* why there are none, or NULL */
    const char *text;    /* as timeline_set_instructions takes it */
    const char *recount;
};

/* Of the options it uses the loop, plan, timeline, checkpoints and timeout, and the timeline may
 * grow and change branch meanwhile. It fails at once for a value without a subject, a plan
 * without side runs or the plugin, or edited inputs. `done` must not free the fetch. */
struct instructions_fetch *instructions_fetch_start(const struct build_options *options,
                                                    int64_t index, loop_callback *done, void *data,
                                                    struct error *error);
/* It belongs to the fetch. */
const struct instructions_result *instructions_fetch_result(const struct instructions_fetch *fetch);
/* Cancels it if it is still at work. Accepts NULL. */
void instructions_fetch_free(struct instructions_fetch *fetch);

#endif
