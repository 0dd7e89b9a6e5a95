/* The cache of plugins is one folder, with one lock for all who write to it:
 *
 *   BUILD.so, BUILD.log   a library for one LLVM and one source, or why it did not build
 *   TOOL.so               a link to the library, made once it has passed the check with that tool
 *   TOOL.failed           three lines: a digest of the surroundings, the header, and the reason
 *
 * Each appears whole or not at all, so readers need no lock and a killed writer does no harm. */
#include "plugin_private.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "mlgodb/base/file.h"

enum {
    HOUR = 60 * 60,
    UNUSED_SECONDS = 30 * 24 * HOUR,
    /* Whoever rebuilds LLVM adds a library of some 130 kB each time. */
    MOST_ENTRIES = 200,
    LONGEST_FAILURE = 1 << 16,
    KEY_LENGTH = sizeof(struct digest) - 1,
};

#define ADVICE "; set " PLUGIN_CACHE_VARIABLE " to a folder that can be written"

bool plugin_cache_find(struct plugin_work *work, struct error *error)
{
    const char *chosen = getenv(PLUGIN_CACHE_VARIABLE);
    if (chosen && *chosen) {
        work->cache = path_absolute(chosen);
        return true;
    }
    struct error cause;
    char *folder = folder_for_user("XDG_CACHE_HOME", ".cache", &cause);
    if (!folder)
        return FAIL(error, "%s" ADVICE, cause.message);
    work->cache = path_join(folder, "plugins");
    free(folder);
    return true;
}

char *plugin_cache_path(const struct plugin_work *work, const char *key, const char *suffix)
{
    char *whole = string_format("%s\n%s", work->source_digest.text, key);
    struct digest name = digest_bytes(whole, strlen(whole));
    free(whole);
    return string_format("%s/%s%s", work->cache, name.text, suffix);
}

static char *tool_entry(const struct plugin_work *work, const char *suffix)
{
    return plugin_cache_path(work, work->tool->identity.text, suffix);
}

bool plugin_cache_has_library(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && status.st_size > 0;
}

/* What a user would install to mend a failure. */
static struct digest digest_surroundings(const struct plugin_work *work, const char *header)
{
    struct strings paths = {0};
    plugin_list_compilers(work, &paths);
    strings_add(&paths, work->llvm_config);
    strings_add(&paths, header);
    strings_add(&paths, "/usr/include/c++");
    struct buffer stamps = {0};
    for (size_t i = 0; i < paths.count; i++)
        buffer_printf(&stamps, "%s %llu\n", paths.items[i],
                      (unsigned long long)file_stamp(paths.items[i]));
    struct digest digest = digest_bytes(stamps.data, stamps.length);
    buffer_release(&stamps);
    strings_release(&paths);
    return digest;
}

static bool is_recent(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && llabs(time(NULL) - status.st_mtime) < HOUR;
}

/* A failure also lapses after an hour, since not every cause can be watched. */
static char *read_failure(const struct plugin_work *work)
{
    char *path = tool_entry(work, ".failed");
    struct buffer text = {0};
    char *rest =
        is_recent(path) && file_read(path, LONGEST_FAILURE, &text, NULL) ? text.data : NULL;
    const char *surroundings = strsep(&rest, "\n");
    const char *header = strsep(&rest, "\n");
    bool holds = surroundings && header && rest &&
                 strcmp(surroundings, digest_surroundings(work, header).text) == 0;
    char *reason = holds ? string_copy(rest) : NULL;
    buffer_release(&text);
    free(path);
    return reason;
}

struct plugin plugin_cache_look(const struct plugin_work *work, bool with_failures)
{
    char *link = tool_entry(work, ".so");
    if (plugin_cache_has_library(link)) {
        /* Pruning goes by these times. */
        if (!is_recent(link)) {
            utimensat(AT_FDCWD, link, NULL, AT_SYMLINK_NOFOLLOW);
            utimensat(AT_FDCWD, link, NULL, 0);
        }
        return (struct plugin){.state = PLUGIN_READY, .path = link};
    }
    free(link);
    char *reason = with_failures ? read_failure(work) : NULL;
    if (reason)
        return (struct plugin){.state = PLUGIN_UNAVAILABLE, .reason = reason};
    return (struct plugin){.state = PLUGIN_UNTRIED,
                           .reason = string_copy("it will be built on first use")};
}

int plugin_cache_lock(const struct plugin_work *work, loop_callback *before_waiting, void *data,
                      struct error *error)
{
    char *path = path_join(work->cache, "lock");
    folder_make(work->cache, 0700, NULL);
    int lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    bool held = lock >= 0 && flock(lock, LOCK_EX | LOCK_NB) == 0;
    if (lock >= 0 && !held && errno == EWOULDBLOCK) {
        before_waiting(data);
        held = TEMP_FAILURE_RETRY(flock(lock, LOCK_EX)) == 0;
    }
    if (!held) {
        error_set(error, "cannot lock %s: %s" ADVICE, path, strerror(errno));
        file_close(&lock);
    }
    free(path);
    return lock;
}

bool plugin_cache_trust(const struct plugin_work *work, struct error *error)
{
    char *failure = tool_entry(work, ".failed");
    char *link = tool_entry(work, ".so");
    unlink(failure);
    unlink(link);
    bool linked = symlink(path_base(work->library), link) == 0 ||
                  FAIL(error, "cannot make %s: %s" ADVICE, link, strerror(errno));
    utimensat(AT_FDCWD, link, NULL, 0);
    free(link);
    free(failure);
    return linked;
}

void plugin_cache_fail(const struct plugin_work *work, const char *reason)
{
    const char *header = work->header ? work->header : "";
    char *text =
        string_format("%s\n%s\n%s", digest_surroundings(work, header).text, header, reason);
    char *path = tool_entry(work, ".failed");
    file_replace(path, text, strlen(text), NULL);
    free(path);
    free(text);
}

struct entry {
    char *path;
    time_t used;
};

static int compare_newest_first(const void *left, const void *right)
{
    time_t first = ((const struct entry *)left)->used;
    time_t second = ((const struct entry *)right)->used;
    return (first < second) - (first > second);
}

/* The user may have chosen a folder that holds other things. */
static bool is_entry_name(const char *name)
{
    if (strspn(name, "0123456789abcdef") != KEY_LENGTH)
        return false;
    const char *suffix = name + KEY_LENGTH;
    return !strcmp(suffix, ".so") || !strcmp(suffix, ".log") || !strcmp(suffix, ".failed");
}

void plugin_cache_prune(const struct plugin_work *work)
{
    DIR *folder = opendir(work->cache);
    if (!folder)
        return;
    struct entry *entries = NULL;
    size_t count = 0;
    size_t capacity = 0;
    for (const struct dirent *found; (found = readdir(folder));) {
        struct stat status;
        if (!is_entry_name(found->d_name) ||
            fstatat(dirfd(folder), found->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0)
            continue;
        entries = memory_grow(entries, &capacity, count + 1, sizeof *entries);
        entries[count++] = (struct entry){path_join(work->cache, found->d_name), status.st_mtime};
    }
    closedir(folder);
    if (count)
        qsort(entries, count, sizeof *entries, compare_newest_first);
    for (size_t i = 0; i < count; i++) {
        if (i >= MOST_ENTRIES || time(NULL) - entries[i].used > UNUSED_SECONDS)
            unlink(entries[i].path);
        free(entries[i].path);
    }
    free(entries);
}
