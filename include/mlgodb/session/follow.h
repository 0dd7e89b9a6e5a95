/* Following one value through the decisions of its function: its priorities, the evictions in which
 * it needs a register or loses one, and the same for every piece that is split from it. */
#ifndef MLGODB_SESSION_FOLLOW_H
#define MLGODB_SESSION_FOLLOW_H

#include "mlgodb/session/session.h"

enum follow_progress {
    FOLLOW_SEARCHING, /* ask again after the loop's next turn */
    FOLLOW_MOVING,    /* the session is on its way there, and says what happens to the value */
    FOLLOW_FAILED,
};

/* `name` is a variable or "%N". For "" it is the value that was followed to the cursor, or else the
 * one that the decision there concerns. `direction` is 1 or -1. */
bool session_start_following(struct session *session, const char *name, int direction,
                             struct error *error);
enum follow_progress session_follow(struct session *session, struct error *error);
/* Makes that the value to follow from decision `index`, as if it had been followed there. */
void session_set_followed(struct session *session, int64_t index, int64_t original,
                          const char *name);

#endif
