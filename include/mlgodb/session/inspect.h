/* The IR behind the decision at the cursor, fetched on demand by a side run. */
#ifndef MLGODB_SESSION_INSPECT_H
#define MLGODB_SESSION_INSPECT_H

#include "mlgodb/session/session.h"

/* It belongs to the session, and lasts until the loop's next turn. */
struct inspection {
    int64_t index;
    bool finished;
    const char *failure; /* why there is no IR, or NULL */
    /* The rest is valid once it has finished without a failure. */
    const char *caller; /* as the inliner entered it */
    const char *callee;
    int64_t counted_blocks; /* in the callee's IR */
    int64_t claimed_blocks; /* callee_basic_block_count, or -1 where that is lost */
};

/* Starts it in the background, unless it is done or under way for this decision. */
bool session_start_inspection(struct session *session, struct error *error);
/* NULL unless there is one, perhaps unfinished, for the decision at the cursor. */
const struct inspection *session_inspection(struct session *session);

#endif
