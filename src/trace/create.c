/* Starts, reopens and ends the files that traces are written to. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "mlgodb/base/file.h"
#include "private.h"

static bool may_replace(const char *path, bool force, struct error *error)
{
    struct stat status;
    if (lstat(path, &status) != 0)
        return true;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return FAIL(error, "cannot write a trace to %s, which is not a regular file", path);
    if (!force)
        return FAIL(error, "%s already exists; use --force to replace it", path);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    bool in_use = descriptor >= 0 && lock_has_writer(descriptor);
    file_close(&descriptor);
    return !in_use || FAIL(error, "%s is being written by another mlgodb", path);
}

struct timeline *timeline_new_trace(const char *name, int descriptor)
{
    struct timeline *timeline = timeline_new(name, NULL, 0);
    timeline->storage.descriptor = descriptor;
    timeline->writable = true;
    timeline->durable = descriptor >= 0;
    if (descriptor >= 0)
        lock_for_writing(descriptor);
    char version[sizeof(uint32_t)];
    fixed_store(version, sizeof version, TRACE_VERSION);
    storage_append(&timeline->storage, TRACE_MAGIC, TRACE_MAGIC_SIZE);
    storage_append(&timeline->storage, version, sizeof version);
    return timeline;
}

static int64_t draw_seed(void)
{
    uint64_t bits = 0;
    if (getrandom(&bits, sizeof bits, GRND_NONBLOCK) != sizeof bits) {
        struct timespec now;
        clock_gettime(CLOCK_REALTIME, &now);
        bits = hash_bytes((uint64_t)getpid(), &now, sizeof now);
    }
    /* 48 bits pass unharmed through any reader of JSON. */
    return (int64_t)(bits >> 16);
}

static bool names_model(const struct recording *recording)
{
    for (size_t i = 0; i < recording->policies.count; i++)
        if (strstr(recording->policies.items[i], "model:"))
            return true;
    return false;
}

static struct timeline *start_trace(const char *name, int descriptor,
                                    const struct recording *recording, struct error *error)
{
    struct timeline *timeline = timeline_new_trace(name, descriptor);
    struct recording seeded = *recording;
    if (!recording->has_seed && names_model(recording)) {
        seeded.has_seed = true;
        seeded.seed = draw_seed();
    }
    put_recording(timeline_begin(timeline, RECORD_RECORDING), &seeded);
    if (timeline_commit(timeline, true, error))
        return timeline;
    timeline_free(timeline);
    return NULL;
}

struct timeline *timeline_create(const char *path, bool force, const struct recording *recording,
                                 struct error *error)
{
    if (!path)
        return start_trace("the temporary trace", -1, recording, error);
    if (!may_replace(path, force, error))
        return NULL;
    /* A new file, so that whoever is reading the old one can go on. */
    if (force)
        unlink(path);
    int descriptor = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (descriptor < 0) {
        error_set_errno(error, "cannot write %s", path);
        return NULL;
    }
    struct timeline *timeline = start_trace(path, descriptor, recording, error);
    if (timeline)
        timeline->path = string_copy(path);
    else
        unlink(path);
    return timeline;
}

static bool check_reopened(const struct storage *storage, int descriptor, struct error *error)
{
    struct stat before;
    struct stat now;
    if (descriptor < 0 || fstat(storage->descriptor, &before) != 0 || fstat(descriptor, &now) != 0)
        return FAIL_ERRNO(error, "cannot write %s", storage->name);
    if (!lock_for_writing(descriptor))
        return FAIL(error, "%s is being written by another mlgodb", storage->name);
    if (now.st_dev != before.st_dev || now.st_ino != before.st_ino ||
        (uint64_t)now.st_size != storage->size)
        return FAIL(error, "%s has changed since it was opened; open it again", storage->name);
    return true;
}

bool timeline_make_writable(struct timeline *timeline, struct error *error)
{
    struct storage *storage = &timeline->storage;
    if (timeline->writable)
        return true;
    if (timeline->log)
        return FAIL(error, "%s is not a trace, so nothing can be added to it", storage->name);
    if (!timeline_index_all(timeline, error))
        return false;
    if (timeline->packing.present && timeline->spool)
        return FAIL(error, "%s is packed, so nothing can be added to it", storage->name);
    if (timeline->spool || !timeline->path)
        return FAIL(error, "%s is not a plain file, so nothing can be added to it", storage->name);
    if (timeline->damaged || !record_check_all(storage, timeline->scanned, NULL))
        return FAIL(error, "%s is damaged, so nothing can be added to it", storage->name);
    int descriptor = open(timeline->path, O_RDWR | O_CLOEXEC);
    if (!check_reopened(storage, descriptor, error)) {
        file_close(&descriptor);
        return false;
    }
    close(storage->descriptor);
    storage->descriptor = descriptor;
    if (timeline->scanned < storage->size && !storage_cut(storage, timeline->scanned, error))
        return false;
    timeline->writable = timeline->durable = true;
    bool adopted = notes_adopt(timeline, &timeline->side_notes, error);
    timeline->side_notes.count = 0;
    return adopted;
}

bool timeline_close(struct timeline *timeline, struct error *error)
{
    if (!timeline)
        return true;
    bool needs_index = timeline->durable &&
                       (!timeline->closed || timeline->closed_branch != timeline->current->number);
    /* The records go first, in case there is room for them but not for the index. */
    bool closed = !needs_index || (timeline_flush(timeline, error) &&
                                   index_write(timeline, error) && timeline_flush(timeline, error));
    timeline_free(timeline);
    return closed;
}

bool trace_write_atomically(struct timeline *timeline, const char *path, bool force,
                            trace_writer *writer, struct error *error)
{
    if (!may_replace(path, force, error))
        return false;
    char *partial = string_format("%s.XXXXXX", path);
    int descriptor = mkostemp(partial, O_CLOEXEC);
    bool written = (descriptor >= 0 || FAIL_ERRNO(error, "cannot write %s", path)) &&
                   writer(timeline, descriptor, path, error) &&
                   (rename(partial, path) == 0 || FAIL_ERRNO(error, "cannot write %s", path));
    if (!written && descriptor >= 0)
        unlink(partial);
    free(partial);
    return written;
}
