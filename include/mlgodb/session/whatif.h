/* What-if: the compile finished under each alternative of one decision. */
#ifndef MLGODB_SESSION_WHATIF_H
#define MLGODB_SESSION_WHATIF_H

#include "mlgodb/session/code.h"

/* A function that differs from the reference. A size is -1 where the function is absent. */
struct function_change {
    const char *name; /* mangled */
    int64_t before;
    int64_t after;
};

/* A difference in size that is no function's. */
struct part_change {
    const char *name; /* such as "unwind tables" */
    int64_t difference;
};

enum {
    MOST_PARTS = 5
};

/* What the allocation of the decision's function comes to. Folded spills and reloads count. */
struct allocation_cost {
    double score; /* NaN while it is not known */
    int64_t spills;
    int64_t reloads;
};

struct alternative {
    const void *advice;
    char *label;    /* for the screen, as in "rsi" */
    char *spelling; /* for lines of text, as in "3 (rsi)" */
    struct allocation_cost cost;
    bool reference;                /* the recorded advice, or at the frontier the suggestion */
    const struct outcome *outcome; /* NULL until it has finished */
    /* Largest first; empty until both this and the reference have finished. */
    struct function_change *changes;
    size_t change_count;
    /* With the changes, these add up to the difference in size from the reference. */
    struct part_change parts[MOST_PARTS];
    size_t part_count;
    /* For a call that is told no: the decision that inlines a copy of it after all, or else 0. An
     * alternative "never" then follows. */
    int64_t inlined_later;
};

/* It belongs to the session, and lasts until the loop's next turn. */
struct whatif_result {
    int64_t index;
    struct alternative *alternatives; /* the reference first */
    size_t count;
    bool by_allocation; /* the plugin describes the decision, so the alternatives have costs */
    size_t *ranking;    /* their numbers, with the lowest score first if they have costs */
    bool finished;
};

/* Starts it in the background for the decision at the cursor, unless that is done or under way. */
bool session_start_whatif(struct session *session, struct error *error);
/* NULL unless there is one, perhaps unfinished, for the decision at the cursor. */
const struct whatif_result *session_whatif(struct session *session);
/* The diff of a function's assembly, from the reference to an alternative. Until it has finished,
 * ask again after the loop's next turn. */
const struct code *session_fetch_whatif_code(struct session *session, size_t alternative,
                                             const char *function);

/* "Never, for this call" has two steps. The first is a request that answers no at the cursor, or at
 * the first copy of that call that was inlined. Once it has ended, the second makes no the
 * suggestion for every further copy of the call of that decision. */
bool session_refuse_call(struct session *session, struct error *error);
bool session_ban_call(struct session *session, int64_t index, struct error *error);

#endif
