/* The inside of a build: its frontier (build.c), the runs that follow its timeline (followers.c),
 * and what is special about the one with debug information (namer.c). */
#ifndef MLGODB_BUILD_BUILD_STATE_H
#define MLGODB_BUILD_BUILD_STATE_H

#include "mlgodb/build/build.h"

/* A run that is given the timeline's advice as soon as there is some. */
struct follower {
    struct build *build;
    enum role role;
    struct run *run;  /* NULL if the build has no such follower */
    int64_t position; /* the decision at which it waits, or which it will reach next */
    const struct observation *waiting;
    bool checked; /* `waiting` has been recorded, or compared with the record */
    const struct outcome *outcome;
};

/* After a change in the past, a real build need not keep the user waiting for the real run, which
 * starts from the beginning. A fork of a checkpoint leads until it has caught up. */
enum handover {
    HANDOVER_DONE,        /* or never needed: the main follower leads */
    HANDOVER_HEAD_START,  /* the fork runs alone, since the real run would slow it */
    HANDOVER_CATCHING_UP, /* the real run confirms each decision behind the fork */
};

/* Debug information can change a function's code. The namer then allocates that function by itself,
 * and rejoins the timeline at the next. */
struct detour {
    bool under_way;
    bool lingers; /* in `function`, rather than being at the start of a later one */
    struct buffer function;
    bool announced;
};

struct build {
    struct build_options options;
    struct follower main; /* the one whose outcome is the build's */
    struct follower side; /* names the sites where the main one cannot, and leads in a handover */
    struct follower twin;
    struct follower namer;
    struct detour detour; /* the namer's */
    enum handover handover;
    struct timer head_start;
    int64_t keep_index;
    int64_t last_module;
    struct decision recorded; /* what a follower was last compared with */
    struct buffer notices;
    bool learnt; /* the plugin has named a site, and the owner has yet to hear */

    struct scout *scout;
    struct checkpoints *own_checkpoints; /* for a scout that starts after the compiler has died */
    struct decision frontier;
    bool offered; /* the frontier has gone to the owner */
    bool pending; /* the policy will call back */
    struct buffer advice;
    int64_t saturated;
    struct timer wake;
    bool broken;
    struct error breakage;

    struct outcome *outcome;
    int depth;         /* of events being handled; the memory must stay until they return */
    bool named_spills; /* the outcome has the namer's, which a trial's lacks */
    bool freed;
};

static inline bool build_is_trial(const struct build_options *options)
{
    return options->purpose == BUILD_TRIAL || options->purpose == BUILD_FOR_SITES;
}

/* Carries the build on after anything has changed. The build may be gone when it returns. */
void build_advance(void *data);
void build_on_site(struct build *build, int64_t index, const struct site *site);
void build_on_instructions(struct build *build, int64_t index, const char *text,
                           const char *recount);
void build_on_output(struct build *build, int descriptor, const char *bytes, size_t size);

/* Whether the main run of such a build can name sites, and the one that leads always does. */
bool followers_main_names(const struct build_options *options);
bool followers_start(struct build *build, struct error *error);
/* Ends the followers. With `keep_outputs`, a main one that has finished stays. */
void followers_stop(struct build *build, bool keep_outputs);
/* Records or confirms what each one waits at, and answers those behind the frontier. */
bool followers_serve(struct build *build, struct error *error);
/* Whether one that supplies what comes last, sites or the names of spills, has yet to end. */
bool followers_are_naming(const struct build *build);
/* Sends the advice to those that have been confirmed at that decision. */
void followers_answer(struct build *build, int64_t index, const void *advice);

bool namer_is_wanted(const struct build *build);
/* Call it where the namer's observation is not `recorded`. False if there is no way back. */
bool namer_start_detour(struct build *build, struct error *error);
/* Carries a detour on, if there is one. False while the namer is not on the timeline. */
bool namer_rejoin(struct build *build);
/* Whether the namer will describe what the others see. */
bool namer_attends(const struct build *build);
/* Whether it is still on its way to decisions that have been recorded. */
bool namer_is_behind(const struct build *build);
/* Whether the frontier has to wait for it. */
bool namer_owes_subject(const struct build *build, const struct decision *frontier);
/* Gives the outcome the namer's spills, for each function that came out the same. */
void namer_name_spills(struct build *build, struct outcome *outcome);

#endif
