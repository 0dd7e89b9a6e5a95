/* Opens a file of any kind, and indexes it bit by bit. */
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "private.h"

enum {
    STEP_SIZE = 2 << 20,
    /* Up to here, checking every record is too quick to notice. In a larger trace that is opened
     * lazily, damage comes to light when the record is read. */
    LARGEST_CHECKED_AT_ONCE = 8 << 20,
};

static bool is_gzipped(int descriptor)
{
    unsigned char start[2];
    return pread(descriptor, start, sizeof start, 0) == sizeof start && start[0] == 0x1f &&
           start[1] == 0x8b;
}

static bool attach(struct timeline *timeline, struct error *error)
{
    struct storage *storage = &timeline->storage;
    storage->descriptor = timeline->path ? open(timeline->path, O_RDONLY | O_CLOEXEC)
                                         : fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    struct stat status;
    if (storage->descriptor < 0 || fstat(storage->descriptor, &status) != 0)
        return FAIL_ERRNO(error, "cannot open %s", storage->name);
    if (S_ISDIR(status.st_mode))
        return FAIL(error, "%s is a folder, not a trace or a log", storage->name);
    if (S_ISREG(status.st_mode) && timeline->path)
        lock_for_reading(storage->descriptor);
    if (S_ISREG(status.st_mode) && lseek(storage->descriptor, 0, SEEK_CUR) == 0 &&
        !is_gzipped(storage->descriptor)) {
        storage->size = storage->written = (uint64_t)status.st_size;
        return true;
    }
    timeline->spool = spool_new(storage->descriptor);
    storage->descriptor = -1;
    return spool_more(timeline->spool, storage, error);
}

static bool has_more_input(const struct timeline *timeline)
{
    return timeline->spool && !spool_has_ended(timeline->spool);
}

static void warn(struct timeline *timeline, const char *problem)
{
    int64_t count = timeline_count(timeline);
    free(timeline->warning);
    timeline->warning = string_format("%s; it has %" PRId64 " whole decision%s up to there",
                                      problem, count, count == 1 ? "" : "s");
}

/* `whole` says whether the content ends where it should. */
static void finish(struct timeline *timeline, bool whole)
{
    const struct storage *storage = &timeline->storage;
    timeline->indexing = false;
    if (whole && !(timeline->spool && spool_is_cut_off(timeline->spool)))
        return;
    const char *state = "is cut off";
    if (!timeline->log && !timeline->spool && lock_has_writer(storage->descriptor))
        state = "is still being written, and ends";
    else if (!timeline->log && !timeline->spool && timeline->scanned == storage->size)
        state = "was not closed, or is cut off,";
    char *problem = string_format("%s %s at byte %" PRIu64, storage->name, state, storage->size);
    warn(timeline, problem);
    free(problem);
}

static bool scan_record(struct timeline *timeline, struct error *error)
{
    struct storage *storage = &timeline->storage;
    struct record record;
    struct error problem;
    enum record_state state =
        record_read(storage, timeline->scanned, &timeline->reading, &record, &problem);
    if (state == RECORD_WHOLE) {
        if (timeline_apply(timeline, &record, false)) {
            timeline->scanned = record.end;
            return true;
        }
        record_refuse(storage, record.offset, &problem);
    }
    timeline->damaged = state != RECORD_CUT_OFF;
    finish(timeline, timeline->closed && timeline->scanned == storage->size);
    if (timeline->damaged)
        warn(timeline, problem.message);
    return (timeline->has_recording && state != RECORD_UNREADABLE) ||
           FAIL(error, "%s", problem.message);
}

static bool scan_log(struct timeline *timeline, struct error *error)
{
    struct error problem;
    bool drained = timeline->scanned == timeline->storage.size;
    if (drained && !has_more_input(timeline)) {
        finish(timeline, log_finish(timeline));
        return true;
    }
    if (drained ? spool_more(timeline->spool, &timeline->storage, &problem)
                : log_index_more(timeline, &problem))
        return true;
    log_finish(timeline);
    timeline->indexing = false;
    warn(timeline, problem.message);
    return FAIL(error, "%s", problem.message);
}

bool timeline_index_more(struct timeline *timeline, struct error *error)
{
    uint64_t end = timeline->scanned + (timeline->spool ? STEP_SIZE / 4 : STEP_SIZE);
    while (timeline->indexing && timeline->scanned < end)
        if (!(timeline->log ? scan_log(timeline, error) : scan_record(timeline, error)))
            return false;
    return true;
}

bool timeline_index_all(struct timeline *timeline, struct error *error)
{
    while (timeline->indexing)
        if (!timeline_index_more(timeline, error))
            return false;
    return true;
}

double timeline_progress(const struct timeline *timeline)
{
    if (!timeline->indexing)
        return 1;
    double share = has_more_input(timeline)
                       ? spool_progress(timeline->spool)
                       : (double)timeline->scanned / (double)(timeline->storage.size + 1);
    return share < 0.999 ? share : 0.999;
}

static bool start_trace(struct timeline *timeline, const struct buffer *preamble, bool lazily,
                        struct error *error)
{
    struct storage *storage = &timeline->storage;
    if (preamble->length < TRACE_PREAMBLE_SIZE)
        return FAIL(error, "%s is cut off before its first record", storage->name);
    uint64_t version = fixed_load(preamble->data + TRACE_MAGIC_SIZE, sizeof(uint32_t));
    if (version != TRACE_VERSION)
        return FAIL(error,
                    "%s has trace format version %" PRIu64 ", and this mlgodb reads version %d",
                    storage->name, version, TRACE_VERSION);
    while (has_more_input(timeline))
        if (!spool_more(timeline->spool, storage, error))
            return false;
    timeline->scanned = TRACE_PREAMBLE_SIZE;
    if (((lazily && storage->size > LARGEST_CHECKED_AT_ONCE) ||
         record_check_all(storage, storage->size, NULL)) &&
        index_load(timeline)) {
        timeline->scanned = storage->size;
        finish(timeline, true);
    }
    return true;
}

static bool start(struct timeline *timeline, bool lazily, struct error *error)
{
    struct storage *storage = &timeline->storage;
    struct buffer preamble = {0};
    size_t size = storage->size < TRACE_PREAMBLE_SIZE ? storage->size : TRACE_PREAMBLE_SIZE;
    bool started = storage_read(storage, 0, size, &preamble, error);
    timeline->indexing = true;
    if (started && size &&
        !memcmp(preamble.data, TRACE_MAGIC, size < TRACE_MAGIC_SIZE ? size : TRACE_MAGIC_SIZE)) {
        started = start_trace(timeline, &preamble, lazily, error);
    } else {
        timeline->kind = TIMELINE_LOG;
        timeline->log = log_new();
    }
    buffer_release(&preamble);
    return started;
}

static struct timeline *open_file(const char *path, bool lazily, struct error *error)
{
    bool is_stdin = strcmp(path, "-") == 0;
    struct timeline *timeline = timeline_new(is_stdin ? "standard input" : path, NULL, 0);
    timeline->path = is_stdin ? NULL : string_copy(path);
    bool opened = attach(timeline, error) && start(timeline, lazily, error);
    if (opened)
        notes_load(timeline);
    while (opened && timeline->indexing && !(lazily && timeline_count(timeline)))
        opened = timeline_index_more(timeline, error);
    if (opened)
        return timeline;
    timeline_free(timeline);
    return NULL;
}

struct timeline *timeline_open(const char *path, struct error *error)
{
    return open_file(path, false, error);
}

struct timeline *timeline_open_lazily(const char *path, struct error *error)
{
    return open_file(path, true, error);
}
