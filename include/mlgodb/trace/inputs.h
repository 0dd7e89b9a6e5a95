/* The files that a compile read, with their digests. Zero-initialise it; it owns its paths. */
#ifndef MLGODB_TRACE_INPUTS_H
#define MLGODB_TRACE_INPUTS_H

#include "mlgodb/base/hash.h"
#include "mlgodb/base/names.h"
#include "mlgodb/base/strings.h"

struct input {
    struct digest digest;
    uint64_t stamp; /* of the file's size and times when it last matched, or 0 */
};

struct inputs {
    struct names paths;  /* absolute, or relative to the compile's folder */
    struct input *items; /* one for each path */
    size_t capacity;
};

void inputs_release(struct inputs *inputs);
/* Both leave a path that is already there as it is. A file that cannot be read is left out. */
void inputs_add(struct inputs *inputs, const char *path, const struct digest *digest);
void inputs_add_file(struct inputs *inputs, const char *folder, const char *path);
/* Adds the paths that were edited or removed to `changed`, and says whether there were any. It
 * reads only files whose stamp moved. */
bool inputs_find_changed(struct inputs *inputs, const char *folder, struct strings *changed);

#endif
