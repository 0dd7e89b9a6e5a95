/* The IR behind an inlining decision, fetched by a build that prints it, for want of the plugin. */
#ifndef MLGODB_BUILD_IR_H
#define MLGODB_BUILD_IR_H

#include "mlgodb/base/loop.h"
#include "mlgodb/compiler/driver/plan.h"
#include "mlgodb/trace/timeline.h"

struct ir_fetch;

/* Both functions are as they stood when the inliner last entered the caller, so they lack what
 * was inlined into them since. The text is the compiler's, and not yet safe for a terminal. */
struct ir_result {
    bool finished;       /* the rest is valid only then */
    const char *failure; /* why there is no IR, or NULL */
    const char *caller;
    const char *callee;
    int64_t counted_blocks; /* in `callee` */
};

/* Fails at once for a decision without a site, a plan without side runs, or edited inputs. The plan
 * and the timeline must outlive the fetch; the timeline may grow and change branch meanwhile. */
struct ir_fetch *ir_fetch_start(struct loop *loop, struct plan *plan, struct timeline *timeline,
                                int64_t index, struct error *error);
/* It belongs to the fetch. */
const struct ir_result *ir_fetch_result(const struct ir_fetch *fetch);
/* Cancels it if it is still at work. Accepts NULL. */
void ir_fetch_free(struct ir_fetch *fetch);

#endif
