/* Words for the stack frames of outcomes. Any outcome may be NULL or a failure. */
#ifndef MLGODB_BUILD_FRAMES_H
#define MLGODB_BUILD_FRAMES_H

#include "mlgodb/base/buffer.h"
#include "mlgodb/trace/outcome.h"

/* Appends "1336 B in entry (+720)", or "unknown". The difference is from the reference's largest.
 */
void frames_format_largest(const struct outcome *outcome, const struct outcome *reference,
                           struct buffer *out);
/* Whether the function has another frame afterwards, or is new and has one that is not empty. */
bool frames_differ(const struct outcome *before, const struct outcome *after, const char *function);
/* For such a function, appends "1336 B -> 616 B", or only the second. */
void frames_format_change(const struct outcome *before, const struct outcome *after,
                          const char *function, struct buffer *out);
/* A table of the frames of both, the largest first, for the functions that the glob matches. False
 * if there are none. */
bool frames_report(const struct outcome *outcome, const struct outcome *baseline, const char *glob,
                   struct buffer *out);

#endif
