/* What became of each call in the session's compile, with the rest as predicted. */
#ifndef MLGODB_SESSION_WHY_H
#define MLGODB_SESSION_WHY_H

#include "mlgodb/build/census.h"
#include "mlgodb/session/session.h"

/* Takes the census in the background, unless that is done or under way. */
bool session_start_census(struct session *session, struct error *error);
/* NULL unless there is one, perhaps unfinished, that agrees with the advice so far. */
const struct census_result *session_census(struct session *session);

/* Whether the decisions pane also lists the calls that the advisor is not asked about. */
bool session_shows_unasked(const struct session *session);
void session_show_unasked(struct session *session, bool shown);

/* Says, once for each, which breakpoints will not stop and why. Returns false while that is still
 * being found out. */
bool session_try_breakpoints(struct session *session);

/* The calls at the location. For a name, those of it come before those in it. The caller frees the
 * array. */
const struct fate **why_select(const struct fates *calls, const struct location *location,
                               size_t *count);
/* Appends a line for each of them. Decisions from `predicted` on are marked so. Without any it
 * fails, naming the nearest. */
bool why_report(const struct fates *calls, const struct location *location, const char *text,
                int64_t predicted, struct buffer *out, struct error *error);

#endif
