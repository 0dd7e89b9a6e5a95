/* The scout: a side build that runs ahead of a timeline's frontier.
 *
 * LLVM names a call site only after the answer, so the scout answers in advance and copies the
 * sites back. Its path stays good for as long as the real answers agree with its own. */
#ifndef MLGODB_BUILD_SCOUT_H
#define MLGODB_BUILD_SCOUT_H

#include "mlgodb/build/build.h"

struct scout;

struct scout_options {
    struct build_options compile; /* of the build that it serves */
    struct policies *policies;    /* NULL to answer with defaults */
    /* Runs to the end exactly as the policies would, to predict the rows and the size. Otherwise
     * it stays a few decisions ahead, and guesses where a policy needs the site. */
    bool forecast;
    int64_t first;          /* decisions before this one need no name */
    loop_callback *changed; /* called from the loop when more is known */
    void *data;
};

/* Nothing runs before scout_start. */
struct scout *scout_new(const struct scout_options *options);
void scout_free(struct scout *scout);

/* Call it after each answer. It stops a scout that answered otherwise. */
void scout_follow(struct scout *scout);
/* Sets it going, unless it is on the right path already. Returns why it cannot name the next site,
 * or NULL. */
const char *scout_start(struct scout *scout);
/* Whether the timeline has every site that it will get, up to and including this decision. */
bool scout_has_named(struct scout *scout, int64_t index);
/* The first decision for which that does not hold. */
int64_t scout_named(const struct scout *scout);

bool scout_is_running(const struct scout *scout);
/* The timeline with the predictions after it, or NULL while it is stopped. */
struct timeline *scout_timeline(const struct scout *scout);
/* NULL until it has run to the end. */
const struct outcome *scout_outcome(const struct scout *scout);

#endif
