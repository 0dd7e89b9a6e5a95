/* The user's folder of traces: $XDG_DATA_HOME/mlgodb, or where that cannot be written to, one under
 * $TMPDIR. */
#ifndef MLGODB_TRACE_STORE_H
#define MLGODB_TRACE_STORE_H

#include "mlgodb/trace/timeline.h"

/* Starts a trace there under a fresh name, points `latest` at it and prunes old traces. It is safe
 * beside other mlgodb processes. `detour` may be NULL; it gets the reason for using $TMPDIR. */
struct timeline *store_create(const struct recording *recording, struct error *detour,
                              struct error *error);
/* Starts one there that holds every whole record of another, which must not be derived, and is on
 * the same branch. A pack's copy has its files, and names the same unpacked inputs. */
struct timeline *store_copy(struct timeline *from, struct error *error);
/* The same for another compiler, so under another recording and without outcomes or inputs. */
struct timeline *store_copy_as(struct timeline *from, const struct recording *recording,
                               const struct strings *packed_command, struct error *error);
/* Points `latest` at a trace that lies elsewhere. */
bool store_set_latest(const char *path, struct error *error);
/* The path that `latest` points to, which the caller frees. */
char *store_latest(struct error *error);

#endif
