#include "holder.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "mlgodb/base/file.h"
#include "mlgodb/base/text.h"

enum {
    MOST_READ = 16 << 20
};

/* Names are compared, since a stat of every open file could hang on a dead network mount. */
static bool writes_to(int folder, const char *descriptor, const char *path)
{
    char target[PATH_MAX];
    struct stat link;
    ssize_t length = readlinkat(folder, descriptor, target, sizeof target);
    return length == (ssize_t)strlen(path) && memcmp(target, path, (size_t)length) == 0 &&
           fstatat(folder, descriptor, &link, AT_SYMLINK_NOFOLLOW) == 0 &&
           (link.st_mode & (S_IRUSR | S_IWUSR)) == S_IWUSR;
}

static bool holds(const char *pid, const char *path)
{
    char *folder = string_format("/proc/%s/fd", pid);
    DIR *listing = opendir(folder);
    free(folder);
    if (!listing)
        return false;
    const struct dirent *entry = readdir(listing);
    while (entry && !writes_to(dirfd(listing), entry->d_name, path))
        entry = readdir(listing);
    closedir(listing);
    return entry != NULL;
}

pid_t holder_find(const char *path)
{
    char *real = realpath(path, NULL);
    DIR *listing = real ? opendir("/proc") : NULL;
    pid_t holder = 0;
    for (const struct dirent *entry; listing && !holder && (entry = readdir(listing));) {
        int64_t pid = 0;
        if (text_parse_integer(entry->d_name, &pid) && holds(entry->d_name, real))
            holder = (pid_t)pid;
    }
    if (listing)
        closedir(listing);
    free(real);
    return holder;
}

static void read_about(pid_t pid, const char *name, struct buffer *out)
{
    char *path = string_format("/proc/%d/%s", (int)pid, name);
    buffer_clear(out);
    file_read(path, MOST_READ, out, NULL);
    free(path);
}

static bool stat_program(pid_t pid, struct stat *status)
{
    char *path = string_format("/proc/%d/exe", (int)pid);
    bool found = stat(path, status) == 0;
    free(path);
    return found;
}

pid_t holder_driver(pid_t holder)
{
    struct buffer text = {0};
    read_about(holder, "cmdline", &text);
    bool is_cc1 = memmem(buffer_text(&text), text.length, "\0-cc1\0", strlen("-cc1") + 2) != NULL;
    read_about(holder, "status", &text);
    const char *line = strstr(buffer_text(&text), "\nPPid:");
    pid_t parent = line ? (pid_t)strtol(line + strlen("\nPPid:"), NULL, 10) : 0;
    buffer_release(&text);
    struct stat own;
    struct stat parents;
    bool driven = is_cc1 && stat_program(holder, &own) && stat_program(parent, &parents) &&
                  own.st_dev == parents.st_dev && own.st_ino == parents.st_ino;
    return driven ? parent : holder;
}
