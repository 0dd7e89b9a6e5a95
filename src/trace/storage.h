/* The bytes behind a timeline: a file that is read through a cache, and whose newest bytes stay in
 * memory. Without a descriptor it makes an unlinked file when it first has to write. */
#ifndef MLGODB_TRACE_STORAGE_H
#define MLGODB_TRACE_STORAGE_H

#include <stdint.h>

#include "mlgodb/base/buffer.h"
#include "mlgodb/base/error.h"

enum {
    STORAGE_BLOCK_SIZE = 32 << 10,
    STORAGE_BLOCKS = 8,
};

struct block {
    char *bytes;
    uint64_t offset;
    size_t size;
};

/* It owns its descriptor and its name. */
struct storage {
    int descriptor;     /* or -1 */
    char *name;         /* for messages */
    uint64_t size;      /* with what is not yet written */
    uint64_t written;   /* how much of that is in the file */
    struct buffer tail; /* the last bytes, among them all that are not yet written */
    struct block blocks[STORAGE_BLOCKS];
};

void storage_release(struct storage *storage);

/* Appends the bytes to `out`. */
bool storage_read(struct storage *storage, uint64_t offset, size_t size, struct buffer *out,
                  struct error *error);

void storage_append(struct storage *storage, const void *bytes, size_t size);
/* Takes back bytes that are not yet written. */
void storage_retract(struct storage *storage, uint64_t size);
/* On failure the file is as it was, and the bytes go on waiting. */
bool storage_flush(struct storage *storage, struct error *error);
/* Flushes only if much is waiting. */
bool storage_relieve(struct storage *storage, struct error *error);
/* Shortens the file, while nothing waits. */
bool storage_cut(struct storage *storage, uint64_t size, struct error *error);

#endif
