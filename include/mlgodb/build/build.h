/* A build: one compile from start to end, recorded in a timeline.
 *
 * It feeds the compiler the advice that the timeline already has, confirming each observation, and
 * then adds new decisions. It runs whatever else that takes: a twin to correct a feature, a namer
 * for the variables, a scout to learn a site before the answer, a fork to go ahead while a real run
 * catches up. Everything that compiles under advice is a build. */
#ifndef MLGODB_BUILD_BUILD_H
#define MLGODB_BUILD_BUILD_H

#include "mlgodb/compiler/run/checkpoint.h"
#include "mlgodb/policy/policy.h"

enum {
    BUILD_DEFAULT_MAX_DECISIONS = 100000
};

struct build;

/* Events come only from the loop. Any may be NULL. Any may call build_answer or build_free. */
struct build_events {
    /* Only without policies: the decision waits for build_answer, and lasts until then. */
    void (*decision)(void *data, const struct decision *decision);
    /* Only with policies: a decision was answered. */
    void (*answered)(void *data, const struct decision *decision);
    /* Something more is known: a site, a prediction. */
    void (*learnt)(void *data);
    /* The answer to build_request_instructions. */
    void (*instructions)(void *data, int64_t index, const char *text, const char *recount);
    /* A companion run had to be given up, and why. The build goes on without it. */
    void (*notice)(void *data, const char *text);
    void (*output)(void *data, int descriptor, const char *bytes, size_t size);
    /* The last event. The outcome is in the timeline too, and lasts as long as the build. A failed
     * policy, illegal advice, a divergence and a likely loop all give ENDING_FAILED. */
    void (*finished)(void *data, const struct outcome *outcome);
};

enum build_purpose {
    BUILD_IN_SCRATCH, /* stands in for the user's command, with every output in scratch */
    BUILD_REAL,       /* the user's own command, which writes their files */
    /* Only the outcome matters. Policies are asked as for a side run, and a twin runs only if the
     * policy reads the feature that it corrects. */
    BUILD_TRIAL,
    BUILD_FOR_SITES, /* a trial whose output does not matter, so remark flags may change it */
};

/* Each level includes those before it. */
enum site_knowledge {
    SITES_UNKNOWN,
    SITES_RECORDED, /* every site and variable that can be had reaches the timeline */
    SITES_PROMPT,   /* as early as possible, at some cost in speed */
    /* A decision is held back until its site is known. With policies, that happens at any level if
     * they read sites, and only then. */
    SITES_AHEAD,
};

/* All that it points to must outlive the build. */
struct build_options {
    struct loop *loop;
    struct plan *plan;
    struct timeline *timeline; /* writable */
    enum build_purpose purpose;
    enum site_knowledge sites;
    struct policies *policies; /* NULL to answer through build_answer */
    struct policies *guide;    /* for SITES_AHEAD: how the answers will probably go; may be NULL */
    struct checkpoints *checkpoints; /* NULL to re-execute */
    /* Only its functions are looked at, and no other build will take its path. So it is not linked,
     * and leaves no checkpoints that it does not need itself. */
    bool sketch;
    bool inherit_stdout; /* a real build's compiler writes to mlgodb's */
    /* LLVM options that make the compiler print more, which is then not recorded; may be NULL. */
    const struct strings *printing;
    struct fates *fates; /* as for a run, so without checkpoints; may be NULL */
    double timeout;
    int64_t max_decisions; /* in one allocator context; 0 for the default */
    const struct build_events *events;
    void *data;
};

/* An outcome, which the caller frees, for a compile that mlgodb itself ended. */
struct outcome *build_failure(enum ending ending, const char *message);

struct build *build_start(const struct build_options *options, struct error *error);
/* Stops an unfinished compile, and records that it was abandoned. Accepts NULL. */
void build_free(struct build *build);

/* Answers the waiting decision. Illegal advice is refused with the reason, and the decision goes on
 * waiting. `suggested` may be NULL. */
bool build_answer(struct build *build, const void *advice, const void *suggested, const char *by,
                  struct error *error);

/* Asks for the code behind the waiting decision and its recount, which come once it is answered. */
bool build_request_instructions(struct build *build);
/* Asks for a checkpoint at a decision that the side runs have not passed yet. */
void build_keep_checkpoint(struct build *build, int64_t index);

/* How many of the policies' answers had to be brought into range. */
int64_t build_saturated(const struct build *build);
/* The folder of the run that makes its outputs, or NULL. */
const char *build_scratch(const struct build *build);
/* The last header that this advisor sent, even if no decision followed; or NULL. */
const struct schema *build_schema(const struct build *build, enum advisor_kind kind);
/* The process that reads the advice, or 0. */
pid_t build_pid(const struct build *build);
/* NULL until it has finished. */
const struct outcome *build_outcome(const struct build *build);
/* Adds the paths of its outputs, the main one first. Those in scratch last until build_free. */
void build_outputs(const struct build *build, struct strings *paths);

#endif
