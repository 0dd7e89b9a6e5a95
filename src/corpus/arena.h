/* An arena: what all episodes on one module or command share, which is its plan and its baseline.
 * It is shared by counting references, and works only while an episode is in it. */
#ifndef MLGODB_CORPUS_ARENA_H
#define MLGODB_CORPUS_ARENA_H

#include "mlgodb/build/baseline.h"
#include "mlgodb/corpus/environment.h"

struct arena {
    const struct environment_options *options;
    char *name;
    bool is_module; /* rather than a command */
    struct recording recording;
    struct planning *planning;
    struct plan *plan;
    struct baseline running;
    struct outcome *baseline; /* NULL until it has succeeded */
    size_t input_count;       /* the plan's, when it did */
    bool failed;              /* either could not be made, so no new episode should use it */
    struct error failure;
    int64_t traces; /* the number in the name of its latest */
    loop_callback *changed;
    void *data;
    unsigned references;
};

/* The options must outlive it. It copies the rest. */
struct arena *arena_new(const struct environment_options *options, const char *name, bool is_module,
                        const struct recording *recording);
struct arena *arena_hold(struct arena *arena);
/* Accepts NULL. */
void arena_drop(struct arena *arena);
/* Whether it is sound, has that command, and nothing that its compiles read has changed. */
bool arena_serves(struct arena *arena, const struct strings *command);

/* Starts whatever is missing, unless it failed without a plan. Until arena_leave, `changed` comes
 * from the loop when the plan or the baseline has been made or has failed. */
void arena_enter(struct arena *arena, loop_callback *changed, void *data);
void arena_leave(struct arena *arena);
/* NULL while it is being built, and after a failure. */
const struct outcome *arena_baseline(struct arena *arena);

#endif
