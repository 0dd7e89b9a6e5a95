/* Words for how a compile went, shared by the debugger and the subcommands. */
#ifndef MLGODB_BUILD_REPORT_H
#define MLGODB_BUILD_REPORT_H

#include "mlgodb/compiler/driver/plan.h"
#include "mlgodb/trace/timeline.h"

/* All that running the recording again would execute, and where, on one line. */
void report_command(const struct recording *recording, struct buffer *out);

/* How many decisions have advice other than their default. */
int64_t report_overrides(struct timeline *timeline);

/* What follows a size where the cost is something else, as in ", linked 805 B (+95)"; or nothing.
 * The recording and the reference may be NULL. */
void report_cost(const struct recording *recording, const struct outcome *outcome,
                 const struct outcome *reference, struct buffer *out);
/* One line, without its newline: the counts, the size and, with a baseline, the reward. */
void report_summary(struct timeline *timeline, const struct outcome *outcome,
                    const struct outcome *baseline, struct buffer *out);
/* Whole lines on what the user must hear about an ending: a crash or a timeout with the last
 * decision, the size cap, why no decision came. Nothing for an ordinary end. */
void report_ending(struct timeline *timeline, const struct plan *plan,
                   const struct outcome *outcome, int64_t saturated, struct buffer *out);
/* A line if the baseline failed, or if a build with no override differs from it; with the cause
 * where that is known. The plan and either outcome may be NULL. */
void report_baseline(struct timeline *timeline, const struct plan *plan,
                     const struct outcome *outcome, const struct outcome *baseline,
                     struct buffer *out);
/* A table of each function's spills, reloads and copies; nothing if there are none. */
void report_spills(const struct outcome *outcome, const struct outcome *baseline,
                   struct buffer *out);

#endif
