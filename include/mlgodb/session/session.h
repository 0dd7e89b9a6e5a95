/* A debugging session: a timeline with a cursor, and the compiles around it.
 *
 * Nothing here blocks. A call starts the work, and the loop carries it on while session_is_busy.
 * Returned pointers belong to the session and last until the loop's next turn. */
#ifndef MLGODB_SESSION_SESSION_H
#define MLGODB_SESSION_SESSION_H

#include "mlgodb/build/build.h"
#include "mlgodb/build/destination.h"
#include "mlgodb/session/breakpoint.h"

struct session;

struct session_options {
    struct loop *loop;
    struct timeline *timeline; /* the caller closes it after session_free */
    struct plan *plan;         /* of a live compile, which starts at once; NULL to replay */
    struct policies *policies;
    const char *compiler; /* re-executes a trace in place of the recorded one; may be NULL */
    bool policy_given;    /* the user named a policy, so past decisions show its suggestion */
    bool in_scratch;      /* the live compile must not write the files that its command names */
    bool no_checkpoints;
    bool interactive; /* ask before a recorded command is run, and start what-ifs at rest */
    double timeout;
    int64_t max_decisions;
    bool inherit_stdout; /* the real run writes to mlgodb's */
    /* Gets what the real run prints; may be NULL. */
    void (*output)(void *data, int descriptor, const char *bytes, size_t size);
    /* Told before a recorded command is first run; may be NULL. */
    void (*announce)(void *data, const struct recording *recording);
    void *data;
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
    MOTION_COMPLETE,         /* to the end, past any breakpoint */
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
    /* That question is open, or the command's plan is being made. Repeat the request that failed
     * once this has ended. */
    bool deferring;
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
/* Whether the file is still being read, so that more decisions may appear. */
bool session_is_indexing(const struct session *session);
bool session_is_interactive(const struct session *session);
/* Whether it started with a compile, not with a recording. */
bool session_is_live(const struct session *session);
struct loop *session_loop(const struct session *session);
struct timeline *session_timeline(const struct session *session);
struct policies *session_policies(const struct session *session);
struct breakpoints *session_breakpoints(const struct session *session);
/* How the compile that this session ran on the current branch ended; NULL if none has. */
const struct outcome *session_outcome(const struct session *session);
/* NULL while a trace has not been re-executed. */
struct plan *session_plan(const struct session *session);

/* Fills in row `index`, with `suggested` where that is known. A row at or past timeline_count is a
 * prediction; its strings last only until the loop's next turn. */
bool session_row(struct session *session, int64_t index, struct decision *decision,
                 struct error *error);

/* Fetches what the row at the cursor lacks of `uses`, a mask of enum expression_use. It returns
 * true once the row has all that it will get; until then, call it after each turn of the loop. */
bool session_fetch_row(struct session *session, unsigned uses);
/* The same for the baseline and the projected size. */
bool session_fetch_sizes(struct session *session);
/* Fills in the row at the cursor, or says why there is none. */
bool session_current(struct session *session, struct decision *decision, struct error *error);
/* Appends report_baseline's line on the final or projected outcome, if it has one. */
void session_describe_baseline(struct session *session, struct buffer *out);
/* Whether there is none yet, and a side run is on its way to the first. */
bool session_awaits_checkpoint(const struct session *session);
/* Appends a line: how many checkpoints are parked, or why there can be none. */
void session_describe_checkpoints(const struct session *session, struct buffer *out);
/* The process that reads the advice, or 0. */
pid_t session_pid(const struct session *session);

/* Moves the lines that the session has had to say to `out`. */
void session_take_notices(struct session *session, struct buffer *out);
/* Reports once that the last request failed after it had been started. */
bool session_take_failure(struct session *session, struct error *error);

/* Motion past the frontier accepts suggestions. Motion over the past changes nothing. */
bool session_move(struct session *session, enum motion motion, int64_t amount, struct error *error);
/* Puts the cursor on a recorded decision at once, without breakpoints. */
void session_select(struct session *session, int64_t index);
/* Answers at the cursor and moves on. Changing a past decision starts a branch. */
bool session_advise(struct session *session, const char *text, struct error *error);
/* Stops a motion at the next decision, and cancels a what-if. */
void session_interrupt(struct session *session);
/* Answers the status's question. */
void session_consent(struct session *session, bool given);

/* Whether the user has agreed to that. */
bool session_has_consent(const struct session *session);

/* Makes a branch the current one. In a live session the real run starts again on it. */
bool session_switch_branch(struct session *session, int64_t number, struct error *error);
/* A branch's size, or for one that is not finished the size last projected for it; or -1. */
int64_t session_branch_size(const struct session *session, int number, bool *projected);
/* Finishes the compile as suggested, and copies its main output to a file, or all its outputs to a
 * folder or, for NULL, to where the command puts them. */
bool session_write(struct session *session, const char *path, struct error *error);
/* destination_check, against all that the session uses. */
bool session_may_write(struct session *session, const char *path, enum content content,
                       struct error *error);
bool session_note(struct session *session, const char *text, struct error *error);
/* Takes "[ADVISOR=]SPEC". On failure the policies are as they were. */
bool session_set_policy(struct session *session, const char *spec, struct error *error);
/* The advisors that the recording or its headers name. */
unsigned session_advisors(const struct session *session);

/* For searches that compile on their own. Makes sure that side runs are possible, which may raise
 * the status's question, and gives the options for a trial, without a timeline or policies. */
bool session_prepare_trials(struct session *session, struct build_options *options,
                            struct error *error);
/* Copies another timeline of this compile into a new branch, from where it first differs. */
bool session_adopt(struct session *session, struct timeline *other, struct error *error);

/* Parses an expression and checks its names against this session's headers. */
struct expression *session_expression(struct session *session, const char *text,
                                      struct error *error);
/* It also gives the expression its margins. */
bool session_check_names(struct session *session, struct expression *expression,
                         struct error *error);
/* The condition on the rows that the decisions pane shows, or NULL. */
struct expression *session_filter(const struct session *session);
/* Takes ownership of the expression, which may be NULL. */
void session_set_filter(struct session *session, struct expression *filter);

#endif
