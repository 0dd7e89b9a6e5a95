/* The machine instructions that define and use a decision's subject, fetched by a build. */
#ifndef MLGODB_BUILD_INSTRUCTIONS_H
#define MLGODB_BUILD_INSTRUCTIONS_H

#include "mlgodb/build/build.h"

struct instructions_fetch;

struct instructions_result {
    bool finished;       /* the rest is valid only then */
    const char *failure; /* why there are none, or NULL */
    const char *text;    /* as range_instructions_parse and timeline_set_instructions take it */
};

/* Of the options it uses the loop, plan, timeline, checkpoints and timeout, and the timeline may
 * grow and change branch meanwhile. It fails at once for a decision without a subject, a plan
 * without side runs or the plugin, or edited inputs. */
struct instructions_fetch *instructions_fetch_start(const struct build_options *options,
                                                    int64_t index, struct error *error);
/* It belongs to the fetch. */
const struct instructions_result *instructions_fetch_result(const struct instructions_fetch *fetch);
/* Cancels it if it is still at work. Accepts NULL. */
void instructions_fetch_free(struct instructions_fetch *fetch);

#endif
