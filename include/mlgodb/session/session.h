/* A debugging session: a timeline with a cursor, and the compiles around it.
 *
 * Nothing here blocks. A call starts the work, and the loop carries it on while session_is_busy.
 * Returned pointers belong to the session and last until the loop's next turn. */
#ifndef MLGODB_SESSION_SESSION_H
#define MLGODB_SESSION_SESSION_H

#include "mlgodb/session/breakpoint.h"
#include "mlgodb/session/build.h"

struct session;

struct session_options {
    struct loop *loop;
    struct timeline *timeline; /* the caller closes it after session_free */
    struct plan *plan;         /* of a live compile, which starts at once; NULL to replay */
    struct policies *policies;
    bool policy_given; /* the user named a policy, so past decisions show its suggestion */
    bool no_checkpoints;
    bool interactive; /* ask before a recorded command is run, and start what-ifs at rest */
    double timeout;
    int64_t max_decisions;
};

enum session_state {
    SESSION_WORKING, /* the compiler is on its way to the next decision, or the cursor is moving */
    SESSION_PAUSED,  /* the compiler waits at the frontier */
    SESSION_ENDED,   /* the live compile is over; timeline_outcome says how */
    SESSION_REPLAYING, /* nothing runs */
};

enum motion {
    MOTION_STEP,             /* by `amount` decisions, back if it is negative */
    MOTION_GOTO,             /* to index `amount` */
    MOTION_CONTINUE,         /* to a breakpoint or the end */
    MOTION_REVERSE_CONTINUE, /* to a breakpoint or the start */
    MOTION_FINISH,           /* out of this context; for the inliner, this caller */
    MOTION_PREVIOUS_CONTEXT, /* to the start of this context, or from there of the one before */
};

struct session_status {
    enum session_state state;
    bool live;            /* the user's own command is being run */
    int64_t cursor;       /* equal to timeline_count once it is past the last decision */
    int64_t frontier;     /* the decision that waits, or -1 */
    int64_t rows;         /* the decisions and the predictions after them */
    bool background;      /* side runs or indexing are at work */
    const char *missing;  /* what cannot be had (sites, side runs, checkpoints) and why; or NULL */
    const char *question; /* asks consent to run a recorded command; see session_consent */
    const struct outcome *baseline;  /* NULL until known */
    const struct outcome *projected; /* with the rest as suggested; NULL until known */
    uint64_t revision;               /* changes when rows that were there before may have changed */
};

struct session *session_new(const struct session_options *options, struct error *error);
/* Abandons a compile that has not ended. */
void session_free(struct session *session);

struct session_status session_status(struct session *session);
/* Whether the last request is still being carried out. */
bool session_is_busy(const struct session *session);
struct loop *session_loop(const struct session *session);
struct timeline *session_timeline(const struct session *session);
struct policies *session_policies(const struct session *session);
struct breakpoints *session_breakpoints(const struct session *session);
/* NULL while a trace has not been re-executed. */
struct plan *session_plan(const struct session *session);

/* Fills in row `index`, with `suggested` where that is known. A row at or past timeline_count is a
 * prediction; its strings last only until the loop's next turn. */
bool session_row(struct session *session, int64_t index, struct decision *decision,
                 struct error *error);

/* Motion past the frontier accepts suggestions. Motion over the past changes nothing. */
bool session_move(struct session *session, enum motion motion, int64_t amount, struct error *error);
/* Puts the cursor on a recorded decision at once, without breakpoints. */
void session_select(struct session *session, int64_t index);
/* Answers at the cursor and moves on. Changing a past decision starts a branch. */
bool session_advise(struct session *session, const char *text, struct error *error);
/* Stops a motion at the next decision, and cancels a what-if. */
void session_interrupt(struct session *session);
/* Answers the status's question. After a yes, repeat the request that raised it. */
void session_consent(struct session *session, bool given);

/* Parses an expression and checks its names against this session's headers. */
struct expression *session_expression(struct session *session, const char *text,
                                      struct error *error);
/* The condition on the rows that the decisions pane shows, or NULL. */
struct expression *session_filter(const struct session *session);

#endif
