/* The search behind the blame pane. It runs in the background, on the advice given so far, and
 * never changes the session. Zero-initialise it. */
#ifndef MLGODB_UI_BLAMING_H
#define MLGODB_UI_BLAMING_H

#include "mlgodb/search/blame.h"
#include "mlgodb/session/session.h"

struct blaming {
    bool wanted;                /* the user has asked, and it is waiting for the session */
    struct blame_report report; /* before the search, what the trace itself tells */
    struct error failure;       /* or empty */
    int64_t decisions;          /* how many it covers */
    uint64_t path;              /* the hash of their advice */

    bool asked; /* for consent, so a refusal is not met with the question again */
    struct timeline *advice;
    struct blame *search;
};

/* Asks for a search, unless this advice has had one. */
void blaming_request(struct blaming *blaming, struct session *session);
/* Starts that once the session can; call it after each turn of the loop. */
void blaming_advance(struct blaming *blaming, struct session *session);
bool blaming_is_running(const struct blaming *blaming);
/* Whether the decisions that it covers are still those of the session's branch. */
bool blaming_is_current(const struct blaming *blaming, struct session *session);
/* Keeps what has been measured. */
void blaming_stop(struct blaming *blaming);
void blaming_release(struct blaming *blaming);

#endif
