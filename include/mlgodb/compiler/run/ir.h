/* The IR behind an inlining decision, fetched by a side run that is fed the recorded advice. */
#ifndef MLGODB_COMPILER_RUN_IR_H
#define MLGODB_COMPILER_RUN_IR_H

#include "mlgodb/base/loop.h"
#include "mlgodb/compiler/driver/plan.h"
#include "mlgodb/trace/timeline.h"

struct ir_fetch;

/* Both functions are as they stood when the inliner last entered the caller, so the caller lacks
 * what was inlined into it since. The text is the compiler's, and not yet safe for a terminal. */
struct ir_result {
    const char *failure; /* why there is no IR, or NULL */
    const char *caller;
    const char *callee;
    int64_t callee_blocks; /* counted in `callee` */
};

/* Fails at once for a decision without a site, a plan without side runs, or edited inputs. The plan
 * and the timeline must outlive the fetch; the timeline may grow and change branch meanwhile. The
 * callback comes once, from the loop; it may be NULL, and may free the fetch. */
struct ir_fetch *ir_fetch_start(struct loop *loop, struct plan *plan, struct timeline *timeline,
                                int64_t index, loop_callback *callback, void *data,
                                struct error *error);
/* NULL while it is at work. The result belongs to the fetch. */
const struct ir_result *ir_fetch_result(const struct ir_fetch *fetch);
/* Cancels it if it is still at work. Accepts NULL. */
void ir_fetch_free(struct ir_fetch *fetch);

#endif
