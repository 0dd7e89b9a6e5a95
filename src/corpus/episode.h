/* One episode: a compile in scratch that waits for each answer. It is shared by counting
 * references, since a snapshot needs its timeline after it has stopped. */
#ifndef MLGODB_CORPUS_EPISODE_H
#define MLGODB_CORPUS_EPISODE_H

#include "arena.h"
#include "mlgodb/build/build.h"

struct episode {
    struct arena *arena;
    struct checkpoints *checkpoints;
    const struct episode *origin; /* of its first `start` answers, or NULL; read only at first */
    int64_t start;
    struct timeline *timeline; /* NULL until the arena has its plan */
    struct build *build;
    struct timer soon;
    const struct decision *waiting;
    bool over;
    struct buffer text;
    unsigned references;
};

/* The checkpoints may be NULL, and must last until it is stopped. */
struct episode *episode_start(struct arena *arena, struct checkpoints *checkpoints);
/* Starts one that has had the first `count` answers of another, which must last until it replies.
 */
struct episode *episode_continue(const struct episode *from, int64_t count,
                                 struct checkpoints *checkpoints);
/* Abandons it if it is unfinished. It fails if the trace of that cannot be kept. Accepts NULL. */
bool episode_stop(struct episode *episode, struct error *error);
struct episode *episode_hold(struct episode *episode);
/* The last reference must be to a stopped one. Accepts NULL. */
void episode_drop(struct episode *episode);

/* For one at which a decision waits. On failure no reply follows, and it still does. */
bool episode_step(struct episode *episode, const json_t *advice, struct error *error);

#endif
