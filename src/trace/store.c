#include "mlgodb/trace/store.h"

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "mlgodb/base/file.h"
#include "mlgodb/base/text.h"
#include "mlgodb/trace/packed.h"
#include "private.h"

enum {
    DEFAULT_LIMIT_MIB = 1024,
    /* Listing more traces than this would slow a build down, so it is done only now and then. */
    MANY_TRACES = 200,
    SECONDS_BETWEEN_LISTINGS = 60,
};

#define STORE_VARIABLE "XDG_DATA_HOME"
#define STORE_IN_HOME ".local/share"
/* Only files with names that store_create gives are ever pruned. */
#define NAME_PATTERN "[0-9]*-[0-9]*-[0-9]*-[0-9]*.trace"

struct stored {
    char *name;
    struct timespec changed;
    int64_t size;
};

struct listing {
    struct stored *items;
    size_t count;
    size_t capacity;
};

char *store_folder(struct error *error)
{
    return folder_for_user_anywhere(STORE_VARIABLE, STORE_IN_HOME, NULL, error);
}

static int64_t size_limit(void)
{
    const char *text = getenv("MLGODB_STORE_MIB");
    int64_t limit = 0;
    if (!text || !text_parse_integer(text, &limit) || limit < 0)
        limit = DEFAULT_LIMIT_MIB;
    return limit > INT64_MAX >> 20 ? INT64_MAX : limit << 20;
}

static int newest_first(const void *left, const void *right)
{
    const struct stored *a = left;
    const struct stored *b = right;
    if (a->changed.tv_sec != b->changed.tv_sec)
        return a->changed.tv_sec < b->changed.tv_sec ? 1 : -1;
    if (a->changed.tv_nsec != b->changed.tv_nsec)
        return a->changed.tv_nsec < b->changed.tv_nsec ? 1 : -1;
    return strcmp(b->name, a->name);
}

static void list_traces(const char *folder, struct listing *listing)
{
    DIR *entries = opendir(folder);
    if (!entries)
        return;
    for (const struct dirent *entry; (entry = readdir(entries));) {
        struct stat status;
        if (fnmatch(NAME_PATTERN, entry->d_name, 0) != 0 ||
            fstatat(dirfd(entries), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0 ||
            !S_ISREG(status.st_mode))
            continue;
        listing->items = memory_grow(listing->items, &listing->capacity, listing->count + 1,
                                     sizeof *listing->items);
        listing->items[listing->count++] = (struct stored){
            .name = string_copy(entry->d_name), .changed = status.st_mtim, .size = status.st_size};
    }
    closedir(entries);
    if (listing->count)
        qsort(listing->items, listing->count, sizeof *listing->items, newest_first);
}

/* A trace that cannot be read whole stays, since it may hold somebody's work. */
static void remove_unless_valued(const char *path)
{
    struct timeline *timeline = timeline_open(path, NULL);
    if (timeline && !timeline->log && !timeline->spool && !timeline->touched &&
        !timeline->side_notes.count && !timeline->damaged &&
        !lock_has_others(timeline->storage.descriptor))
        unlink(path);
    timeline_close(timeline, NULL);
}

/* Returns how many traces there were. */
static size_t remove_oldest(const char *folder)
{
    struct listing listing = {0};
    list_traces(folder, &listing);
    int64_t room = size_limit();
    for (size_t i = 0; i < listing.count; i++) {
        char *path = path_join(folder, listing.items[i].name);
        room -= listing.items[i].size;
        if (room < 0)
            remove_unless_valued(path);
        free(path);
        free(listing.items[i].name);
    }
    free(listing.items);
    return listing.count;
}

/* One process prunes at a time, and the others do not wait. The lock file is not empty if the last
 * one found many traces, and its time says when. */
static void prune(const char *folder)
{
    char *path = path_join(folder, ".pruned");
    int descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    struct stat status;
    if (descriptor >= 0 && flock(descriptor, LOCK_EX | LOCK_NB) == 0 &&
        fstat(descriptor, &status) == 0 &&
        (!status.st_size || llabs(time(NULL) - status.st_mtime) > SECONDS_BETWEEN_LISTINGS) &&
        ftruncate(descriptor, remove_oldest(folder) > MANY_TRACES) == 0)
        futimens(descriptor, NULL);
    file_close(&descriptor);
    free(path);
}

static bool point_latest(const char *folder, const char *target, struct error *error)
{
    char *link = path_join(folder, "latest");
    char *partial = string_format("%s/.latest.%ld", folder, (long)getpid());
    unlink(partial);
    bool pointed = (symlink(target, partial) == 0 && rename(partial, link) == 0) ||
                   FAIL_ERRNO(error, "cannot make the link %s", link);
    if (!pointed)
        unlink(partial);
    free(partial);
    free(link);
    return pointed;
}

static char *fresh_path(const char *folder)
{
    struct timespec now;
    struct tm parts = {0};
    char moment[32];
    clock_gettime(CLOCK_REALTIME, &now);
    localtime_r(&now.tv_sec, &parts);
    strftime(moment, sizeof moment, "%Y%m%d-%H%M%S", &parts);
    return string_format("%s/%s-%06ld-%ld.trace", folder, moment, now.tv_nsec / 1000,
                         (long)getpid());
}

struct timeline *store_create(const struct recording *recording, struct error *detour,
                              struct error *error)
{
    char *folder = folder_for_user_anywhere(STORE_VARIABLE, STORE_IN_HOME, detour, error);
    if (!folder)
        return NULL;
    /* First, since it may make the room that the new trace needs. */
    prune(folder);
    char *path = fresh_path(folder);
    struct timeline *timeline = timeline_create(path, false, recording, error);
    if (timeline && !point_latest(folder, path_base(path), error)) {
        timeline_free(timeline);
        unlink(path);
        timeline = NULL;
    }
    free(path);
    free(folder);
    return timeline;
}

static void keep_unpacked_inputs(struct timeline *copy, const struct timeline *from)
{
    if (!from->packing.originals.paths.count)
        return;
    copy->packing.originals = copy->inputs;
    copy->inputs = (struct inputs){0};
    for (size_t i = 0; i < from->inputs.paths.count; i++)
        inputs_add(&copy->inputs, from->inputs.paths.items[i].text, &from->inputs.items[i].digest);
}

struct timeline *store_copy(struct timeline *from, struct error *error)
{
    if (!from->has_recording) {
        error_set(error, "%s is not a trace", from->storage.name);
        return NULL;
    }
    struct timeline *copy = store_create(&from->recording, NULL, error);
    if (!copy || !timeline_copy_records(copy, from, error) || !timeline_flush(copy, error)) {
        timeline_close(copy, NULL);
        return NULL;
    }
    keep_unpacked_inputs(copy, from);
    return copy;
}

struct timeline *store_copy_as(struct timeline *from, const struct recording *recording,
                               const struct strings *packed_command, struct error *error)
{
    struct timeline *copy = store_create(recording, NULL, error);
    if (!copy || !timeline_copy_decisions(copy, from, packed_command, error) ||
        !timeline_flush(copy, error)) {
        timeline_close(copy, NULL);
        return NULL;
    }
    return copy;
}

bool store_set_latest(const char *path, struct error *error)
{
    char *folder = store_folder(error);
    char *target = path_absolute(path);
    bool pointed = folder && point_latest(folder, target, error);
    free(target);
    free(folder);
    return pointed;
}

char *store_latest(struct error *error)
{
    char *folder = store_folder(error);
    if (!folder)
        return NULL;
    char *link = path_join(folder, "latest");
    struct stat status;
    /* A store that has become read-only still knows its last trace. */
    char *usual =
        lstat(link, &status) ? folder_for_user(STORE_VARIABLE, STORE_IN_HOME, NULL) : NULL;
    if (usual) {
        free(link);
        link = path_join(usual, "latest");
        free(usual);
    }
    char *path = realpath(link, NULL);
    if (!path && lstat(link, &status) == 0)
        error_set(error, "the trace that %s points to is gone; name a file", link);
    else if (!path)
        error_set(error,
                  "no trace has been recorded yet; name a file, or record one with mlgodb run");
    free(link);
    free(folder);
    return path;
}
