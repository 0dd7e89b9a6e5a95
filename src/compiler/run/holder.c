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
#include "mlgodb/compiler/tool/tool.h"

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

static bool holds(pid_t pid, const char *path)
{
    char *folder = string_format("/proc/%d/fd", (int)pid);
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

static pid_t find_process(const char *path, bool (*matches)(pid_t pid, const char *path))
{
    char *real = realpath(path, NULL);
    DIR *listing = real ? opendir("/proc") : NULL;
    pid_t found = 0;
    for (const struct dirent *entry; listing && !found && (entry = readdir(listing));) {
        int64_t pid = 0;
        if (text_parse_integer(entry->d_name, &pid) && matches((pid_t)pid, real))
            found = (pid_t)pid;
    }
    if (listing)
        closedir(listing);
    free(real);
    return found;
}

pid_t holder_find(const char *path)
{
    return find_process(path, holds);
}

static void read_about(pid_t pid, const char *name, struct buffer *out)
{
    char *path = string_format("/proc/%d/%s", (int)pid, name);
    buffer_clear(out);
    file_read(path, MOST_READ, out, NULL);
    free(path);
}

static bool is_compiler(pid_t pid)
{
    char target[PATH_MAX] = "";
    char *link = string_format("/proc/%d/exe", (int)pid);
    bool found = readlink(link, target, sizeof target - 1) > 0;
    free(link);
    return found && tool_kind_by_name(target) != TOOL_KINDS;
}

static bool names_channel(pid_t pid, const char *word, const char *path)
{
    static const char flag[] = "-interactive-channel-base=";
    const char *base = strstr(word, flag);
    if (!base)
        return false;
    base += strlen(flag);
    int length = (int)(text_starts_with(word, "-Wl,") ? strcspn(base, ",") : strlen(base));
    char *named = base[0] == '/' ? string_format("%.*s.out", length, base)
                                 : string_format("/proc/%d/cwd/%.*s.out", (int)pid, length, base);
    char *real = realpath(named, NULL);
    bool same = real && strcmp(real, path) == 0;
    free(real);
    free(named);
    return same;
}

static bool is_given(pid_t pid, const char *path)
{
    struct buffer words = {0};
    if (is_compiler(pid))
        read_about(pid, "cmdline", &words);
    bool given = false;
    for (size_t at = 0; !given && at < words.length; at += strlen(words.data + at) + 1)
        given = names_channel(pid, words.data + at, path);
    buffer_release(&words);
    return given;
}

pid_t holder_find_by_arguments(const char *path)
{
    return find_process(path, is_given);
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
