/* Checkpoints: parked forks of side runs, kept in a pool for one plan. The pools of a loop share
 * its bound on memory (base/gauge.h), so a checkpoint can go at any turn of the loop.
 *
 * Each is filed under its role, its decision's index and timeline_path_hash there, so any timeline
 * with the same advice so far can use it. Runs share them whatever they ask for, except that under
 * plan_facts.sites_change_output those with sites and those without use only their own. */
#ifndef MLGODB_COMPILER_RUN_CHECKPOINT_H
#define MLGODB_COMPILER_RUN_CHECKPOINT_H

#include "mlgodb/compiler/run/run.h"
#include "mlgodb/trace/timeline.h"

struct checkpoints;

struct checkpoints *checkpoints_new(struct loop *loop);
/* Free it after the runs that use it, and before the loop. This and all below accept NULL. */
void checkpoints_free(struct checkpoints *pool);

/* Offers a run that waits at a decision; call it before run_answer. The pool forks it if `wanted`,
 * or if enough compile time lies behind the last checkpoint on its path; where there is no room,
 * only in place of a less useful one. It does nothing for a run that cannot be forked, and is
 * cheap. */
void checkpoints_offer(struct checkpoints *pool, struct run *run, uint64_t path_hash, bool wanted);
/* Where the user works. The pool stays dense here. */
void checkpoints_focus(struct checkpoints *pool, int64_t index);

/* The index of the latest checkpoint of that role on the timeline's path, at or before decision
 * `limit` (at most timeline_answered); -1 if there is none. */
int64_t checkpoints_find(struct checkpoints *pool, enum role role, struct timeline *timeline,
                         int64_t limit);
/* Starts a run from that checkpoint, or from the beginning if there is none, it has died or the
 * pool is NULL. A resumed run's first event is the decision at which it was parked. */
struct run *checkpoints_start(struct checkpoints *pool, const struct run_options *options,
                              struct timeline *timeline, int64_t limit, struct error *error);

size_t checkpoints_count(const struct checkpoints *pool);
/* Why there are none, such as threads, a sanitizer or too little memory; NULL while it works. */
const char *checkpoints_refusal(const struct checkpoints *pool);

#endif
