/* Reads a tar archive, plain or gzipped, in memory. Nothing is ever unpacked to disk. */
#ifndef MLGODB_MODEL_TARBALL_H
#define MLGODB_MODEL_TARBALL_H

#include "mlgodb/base/buffer.h"
#include "mlgodb/base/error.h"
#include "mlgodb/base/names.h"

struct tarball_file {
    const char *bytes; /* within the archive's; NULL for a link */
    size_t size;
};

/* Zero-initialise it. Of files with one name, it has the last. */
struct tarball {
    struct names names;         /* without any leading "./" */
    struct tarball_file *files; /* one for each name */
};

/* Replaces gzipped bytes with at most `limit` plain ones, refuses other compression by name, and
 * leaves anything else as it is. */
bool tarball_decompress(struct buffer *bytes, size_t limit, struct error *error);
bool tarball_is_one(const struct buffer *bytes);
/* It borrows the bytes. The caller releases it, even on failure. */
bool tarball_read(struct tarball *tarball, const struct buffer *bytes, struct error *error);
/* NULL if there is none. */
const struct tarball_file *tarball_find(const struct tarball *tarball, const char *name);
void tarball_release(struct tarball *tarball);

#endif
