#include "storage.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "mlgodb/base/file.h"

enum {
    MOST_WAITING = 1 << 20,
    TAIL_KEPT = 32 << 10,
    TAIL_TRIMMED_AT = 8 * TAIL_KEPT,
};

static void forget_blocks(struct storage *storage)
{
    for (size_t i = 0; i < STORAGE_BLOCKS; i++) {
        free(storage->blocks[i].bytes);
        storage->blocks[i] = (struct block){0};
    }
}

void storage_release(struct storage *storage)
{
    forget_blocks(storage);
    file_close(&storage->descriptor);
    buffer_release(&storage->tail);
    free(storage->name);
    *storage = (struct storage){.descriptor = -1};
}

static const struct block *load_block(struct storage *storage, uint64_t offset, struct error *error)
{
    struct block *block = &storage->blocks[offset / STORAGE_BLOCK_SIZE % STORAGE_BLOCKS];
    if (offset >= block->offset && offset - block->offset < block->size)
        return block;
    if (!block->bytes)
        block->bytes = memory_resize(NULL, STORAGE_BLOCK_SIZE, 1);
    block->offset = offset - offset % STORAGE_BLOCK_SIZE;
    uint64_t rest = storage->written - block->offset;
    ssize_t got =
        pread(storage->descriptor, block->bytes,
              rest < STORAGE_BLOCK_SIZE ? rest : STORAGE_BLOCK_SIZE, (off_t)block->offset);
    block->size = got < 0 ? 0 : (size_t)got;
    if (got < 0)
        error_set_errno(error, "cannot read %s", storage->name);
    else if (offset - block->offset >= block->size)
        error_set(error, "%s has become shorter since it was opened", storage->name);
    else
        return block;
    return NULL;
}

bool storage_read(struct storage *storage, uint64_t offset, size_t size, struct buffer *out,
                  struct error *error)
{
    if (offset > storage->size || size > storage->size - offset)
        return FAIL(error, "%s is cut off", storage->name);
    uint64_t tail_offset = storage->size - storage->tail.length;
    while (size && offset < tail_offset) {
        const struct block *block = load_block(storage, offset, error);
        if (!block)
            return false;
        size_t skipped = offset - block->offset;
        size_t part = size < block->size - skipped ? size : block->size - skipped;
        buffer_append(out, block->bytes + skipped, part);
        offset += part;
        size -= part;
    }
    if (size)
        buffer_append(out, storage->tail.data + (offset - tail_offset), size);
    return true;
}

void storage_append(struct storage *storage, const void *bytes, size_t size)
{
    buffer_append(&storage->tail, bytes, size);
    storage->size += size;
}

void storage_retract(struct storage *storage, uint64_t size)
{
    buffer_truncate(&storage->tail, storage->tail.length - (storage->size - size));
    storage->size = size;
}

static bool make_unlinked_file(struct storage *storage, struct error *error)
{
    const char *folder = getenv("TMPDIR");
    if (!folder || !*folder)
        folder = "/tmp";
    char *path = path_join(folder, "mlgodb.XXXXXX");
    storage->descriptor = mkostemp(path, O_CLOEXEC);
    bool made = (storage->descriptor >= 0 && unlink(path) == 0) ||
                FAIL_ERRNO(error, "cannot make a temporary file in %s", folder);
    free(path);
    return made;
}

bool storage_flush(struct storage *storage, struct error *error)
{
    if (storage->written == storage->size)
        return true;
    if (storage->descriptor < 0 && !make_unlinked_file(storage, error))
        return false;
    const char *end = storage->tail.data + storage->tail.length;
    for (uint64_t at = storage->written; at < storage->size;) {
        size_t rest = storage->size - at;
        ssize_t written = pwrite(storage->descriptor, end - rest, rest, (off_t)at);
        if (written < 0 && errno != EINTR) {
            error_set_errno(error, "cannot write %s", storage->name);
            if (ftruncate(storage->descriptor, (off_t)storage->written) != 0)
                error_prefix(error, "the last record is incomplete");
            return false;
        }
        at += written < 0 ? 0 : (uint64_t)written;
    }
    storage->written = storage->size;
    if (storage->tail.length > TAIL_TRIMMED_AT)
        buffer_consume(&storage->tail, storage->tail.length - TAIL_KEPT);
    return true;
}

bool storage_relieve(struct storage *storage, struct error *error)
{
    return storage->size - storage->written < MOST_WAITING || storage_flush(storage, error);
}

bool storage_cut(struct storage *storage, uint64_t size, struct error *error)
{
    if (ftruncate(storage->descriptor, (off_t)size) != 0)
        return FAIL_ERRNO(error, "cannot write %s", storage->name);
    forget_blocks(storage);
    buffer_clear(&storage->tail);
    storage->size = storage->written = size;
    return true;
}
