/* The user's folder of traces, $XDG_DATA_HOME/mlgodb. */
#ifndef MLGODB_TRACE_STORE_H
#define MLGODB_TRACE_STORE_H

#include "mlgodb/trace/timeline.h"

/* Starts a trace there under a fresh name, points `latest` at it and prunes old traces. It is safe
 * beside other mlgodb processes. */
struct timeline *store_create(const struct recording *recording, struct error *error);
/* Starts one there that holds every whole record of another, which must not be derived, and is on
 * the same branch. A pack's copy has its files, and names the same unpacked inputs. */
struct timeline *store_copy(struct timeline *from, struct error *error);
/* Points `latest` at a trace that lies elsewhere. */
bool store_set_latest(const char *path, struct error *error);
/* The path that `latest` points to, which the caller frees. */
char *store_latest(struct error *error);

#endif
