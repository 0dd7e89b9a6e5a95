/* All that is needed to run a compile again. Zero-initialise it; it owns what it points to. */
#ifndef MLGODB_TRACE_RECORDING_H
#define MLGODB_TRACE_RECORDING_H

#include <stdint.h>

#include "mlgodb/base/strings.h"

/* What the cost of an outcome is, where there is no --score. */
enum objective {
    OBJECTIVE_SIZE,
    OBJECTIVE_ALLOCATION,
    OBJECTIVE_FRAME,
    OBJECTIVES,
};

/* Among a link's objects, the place of the compile's own. Without it, that comes first. */
#define LINK_OWN_OBJECT ""

/* How the program is linked whose size is the cost. It owns what it points to. */
struct link_recipe {
    char *command;          /* from --link, or NULL */
    char *folder;           /* where it runs; NULL for the current one */
    struct strings objects; /* the other modules', as absolute paths in the order of linking */
};

struct recording {
    struct strings command;     /* the user's; empty if someone else starts the compiler */
    struct strings launcher;    /* words in front of it */
    struct strings environment; /* NAME=VALUE for the few variables that affect compilation */
    char *folder;
    char *compiler;          /* its identity, for people: path and version; may be NULL */
    char *channel;           /* from --channel, or NULL */
    char *score;             /* from --score, or NULL */
    struct strings policies; /* as given to --policy */
    unsigned advisors;       /* a mask of ADVISOR_BIT; 0 lets the driver choose */
    bool size_cap;           /* LLVM's cap is kept */
    /* The plugin is wanted, for the allocator and for the inliner. In a plan's or a trace's
     * recording, it serves them. */
    bool plugin;
    bool inliner_plugin;
    bool every_inliner; /* also those ask in which stock LLVM uses no advisor */
    bool audit;         /* every decision is recounted */
    enum objective objective;
    struct link_recipe link;
    /* For a model that samples. A trace that names a model draws one if it is given none. */
    bool has_seed;
    int64_t seed;
    struct strings models; /* the digests of the files that the policies name as models */
    double timeout;        /* from --timeout, or 0; a trace does not keep it */
};

void link_copy(struct link_recipe *to, const struct link_recipe *from);
/* Leaves it zeroed. */
void link_release(struct link_recipe *link);

void recording_copy(struct recording *to, const struct recording *from);
void recording_release(struct recording *recording);
/* For a run that needs nothing of the plugin. */
void recording_drop_plugin(struct recording *recording);
/* For a run whose cost is the size of its own output: drops --score, --objective and --link. */
void recording_drop_scoring(struct recording *recording);
/* Whether the costs of their outcomes compare. */
bool recording_scores_alike(const struct recording *left, const struct recording *right);
/* Whether the cost of its outcomes is something other than bytes of code, linked or not. */
bool recording_is_scored(const struct recording *recording);
/* As --objective spells it. */
const char *objective_name(enum objective objective);

#endif
