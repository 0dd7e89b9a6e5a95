/* The inside of a session, for the files that make it up. */
#ifndef MLGODB_SESSION_STATE_H
#define MLGODB_SESSION_STATE_H

#include "mlgodb/build/baseline.h"
#include "mlgodb/build/instructions.h"
#include "mlgodb/build/ir.h"
#include "mlgodb/build/rerun.h"
#include "mlgodb/build/scout.h"
#include "mlgodb/session/changes.h"
#include "mlgodb/session/inspection.h"
#include "mlgodb/session/whatif.h"
#include "recall.h"

/* Long work yields this often, so that the screen and Ctrl-C stay alive. */
#define SESSION_SLICE_SECONDS 0.005

enum request_kind {
    REQUEST_NONE,
    REQUEST_SETTLE, /* until the compiler waits or has ended */
    REQUEST_MOTION,
    REQUEST_ADVISE, /* until the compiler waits, or a branch can start */
};

/* Where a motion stands with the decision at the cursor. */
enum phase {
    PHASE_SETTING_OUT,
    PHASE_LEAVING,
    PHASE_ARRIVING,
    PHASE_STOPPING,
};

struct request {
    enum request_kind kind;
    enum motion motion;
    int64_t target; /* of a step or a goto */
    bool backward;
    enum phase phase;
    bool lacked_sites;     /* a breakpoint could not be tried somewhere */
    struct buffer place;   /* the context that is being left */
    struct buffer advice;  /* given by hand */
    struct strings places; /* where the outputs go when the motion ends; usually empty */
    int64_t origin;        /* where the cursor was */
};

enum suggestion_state {
    SUGGESTION_UNASKED,
    SUGGESTION_PENDING,
    SUGGESTION_READY,
    SUGGESTION_FAILED,
};

/* For the decision that waits. */
struct suggestion {
    enum suggestion_state state;
    struct decision decision;
    struct buffer advice;
    const char *by;
    bool saturated;
    struct error failure;
    bool stopped_motion; /* the failure did, so the next motion asks again */
};

struct projections {
    int64_t *sizes; /* by branch; negative where unknown */
    size_t count;
    size_t capacity;
    int branch; /* the one that is being finished, on this timeline and by this build */
    struct timeline *timeline;
    struct build *build;
    struct recall recall;
};

struct inspector {
    bool started;
    int64_t index;
    bool is_call;
    struct instructions_fetch *fetch;
    bool recounted;   /* the fetch's recount is in the timeline */
    bool awaits_site; /* without the plugin: until that is known, there is no dump */
    struct ir_fetch *dump;
    struct call_code *call;
    struct range_instructions *instructions;
    struct inspection result;
    struct error failure;
};

struct following {
    int64_t original; /* of the value; -1 until one of that name is found */
    struct buffer name;
    struct buffer function;
    int64_t module;
    int direction;
    int64_t next; /* the decision to try */
    bool arrived; /* at this decision, after advice with this hash */
    int64_t index;
    uint64_t path;
};

struct session {
    struct session_options options;
    struct timeline *timeline;
    struct timeline *copy; /* of a trace that cannot be written to; owned */
    struct plan *plan;
    struct rerun rerun;
    struct planning *planning;     /* of the recorded command */
    struct error planning_failure; /* for the request that is repeated; or empty */
    char *question;

    struct checkpoints *checkpoints;
    struct build *build; /* of the current branch; NULL until one is needed */
    struct scout *scout; /* there is one whenever there is a plan */
    char *scout_trouble;
    struct baseline baseline;
    struct recall recall;
    struct suggestion suggestion;
    bool waiting;   /* the build has handed over the frontier */
    bool resuggest; /* past rows show the present policy's answer, not the recorded one */
    int64_t saturated;
    struct projections projections;

    int64_t cursor;
    bool has_moved; /* until then, no breakpoint has had its chance at the cursor */
    struct request request;
    struct decision row;
    struct breakpoints breakpoints;
    struct expression *filter;
    struct names advices; /* keeps the suggestions that were worked out for past rows */
    uint64_t revision;
    struct timer resume_timer;
    struct timer index_timer;
    struct timer rest_timer;

    struct whatif *whatif;
    struct inspector inspector;
    struct disassembly *disassembly; /* NULL until it is asked for */
    struct following following;
    struct spills *spills; /* NULL until they are asked for */
    struct census *census; /* the same */
    bool shows_unasked;
    bool hides_renaming; /* assembly diffs pass over what differs only in registers */

    struct buffer notices;
    struct buffer missing;
    bool consent;
    bool told_missing;
    bool failed;
    struct error failure;
};

/* session.c */

/* Carries the session on after anything has changed. */
void session_advance(void *data);
void session_begin_request(struct session *session, enum request_kind kind);
/* Ends the request; with a `failure`, as failed. */
void session_end_request(struct session *session, const struct error *failure);
void session_say(struct session *session, const char *format, ...) PRINTF_LIKE(2, 3);

/* compiles.c */

/* Sets up side runs for session->plan. */
void compiles_attach(struct session *session);
/* Makes sure that the command can be repeated in scratch. */
bool compiles_prepare(struct session *session, struct error *error);
void compiles_stop_planning(struct session *session);
struct build_options compiles_trial_options(const struct session *session);
/* Starts the build of the current branch. */
bool compiles_start(struct session *session, struct error *error);
void compiles_stop(struct session *session);
bool compiles_running(const struct session *session);
/* Whether the current branch was compiled to its end, in this session or before it. */
bool compiles_complete(const struct session *session);
/* Drops what depended on the branch or the policy. Decisions before `named` have their sites. */
void compiles_reset(struct session *session, int64_t named);
/* Sets the scout going, unless it is on the right path already. */
void compiles_start_scout(struct session *session);
/* Does that if sites up to that decision are missing. Returns true once they are in the timeline,
 * or never will be. */
bool compiles_fetch_sites(struct session *session, int64_t index);
/* Gives the waiting decision its advice. */
bool compiles_answer(struct session *session, const void *advice, const char *by,
                     struct error *error);
void compiles_release(struct session *session);

/* rows.c */

/* The timeline with the predictions, or where there are none the session's own. */
struct timeline *rows_timeline(const struct session *session);
/* Loads the decision at the cursor into session->row. The caller frees its subject. */
struct decision_subject *rows_current_subject(struct session *session, struct error *error);

/* output.c */

/* Adds a path for each output that `write` saves, given its argument or NULL. */
bool output_choose_places(struct session *session, const char *path, struct strings *places,
                          struct error *error);
bool output_write(struct session *session, const struct strings *places, struct error *error);

/* projections.c */

/* Keeps the projected size of the current branch, which is about to be left. */
void projections_leave_branch(struct session *session);
/* Returns whether some branch's size is still to come. */
bool projections_advance(struct session *session);
void projections_stop(struct session *session);
/* Drops every size that was projected, since the policy has changed. */
void projections_forget(struct session *session);
void projections_release(struct session *session);

/* suggestion.c */

/* Works towards the waiting decision's suggestion, and says how far that has come. */
enum suggestion_state suggestion_fetch(struct session *session);
void suggestion_forget(struct session *session);
/* Says so if a policy cannot be asked about anything but the waiting decision. */
void suggestion_explain_stand_in(struct session *session);
/* Fills in a recorded row's `suggested`. */
bool suggestion_fill(struct session *session, struct decision *decision, struct error *error);

/* motion.c, branching.c, whatif.c and inspect.c */

void motion_advance(struct session *session);
/* Starts a build for a branch that has none, or whose compiler went while it waited. */
bool motion_resume(struct session *session, struct error *error);
void branching_advance(struct session *session);
void whatif_advance(struct session *session);
bool whatif_is_running(const struct session *session);
void whatif_cancel(struct session *session);
void inspector_advance(struct session *session);
bool inspector_is_running(const struct session *session);
void inspector_cancel(struct session *session);

/* disassembly.c, follow.c and spills.c */

bool disassembly_is_running(const struct session *session);
void disassembly_cancel(struct session *session);
void following_release(struct following *following);
bool spills_are_pending(const struct session *session);
void spills_release(struct session *session);

/* why.c */

void why_advance(struct session *session);
bool why_is_running(const struct session *session);
void why_cancel(struct session *session);

#endif
