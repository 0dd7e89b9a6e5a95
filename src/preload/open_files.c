#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "preload.h"

struct scan {
    int listing;
    char folder[PATH_MAX];
    size_t folder_length;
};

static bool add_file(struct open_files *files, const struct scan *scan, const char *entry)
{
    int descriptor = (int)strtol(entry, NULL, 10);
    if (*entry == '.' || descriptor == scan->listing || descriptor == PRELOAD_FOLDER)
        return true;
    char path[PATH_MAX];
    ssize_t length = readlinkat(scan->listing, entry, path, sizeof path - 1);
    if (length < 0)
        return false;
    path[length] = '\0';
    int flags = fcntl(descriptor, F_GETFL);
    if (strncmp(path, scan->folder, scan->folder_length) != 0 || path[scan->folder_length] != '/') {
        /* What the compiler inherited stays open on exec; what LLVM opened itself does not. */
        bool own = *path == '/' && fcntl(descriptor, F_GETFD) == FD_CLOEXEC;
        return !own || (flags & O_ACCMODE) == O_RDONLY || strcmp(path, "/dev/null") == 0;
    }
    const char *name = path + scan->folder_length + 1;
    if (files->count == MOST_OPEN_FILES || strlen(name) >= LONGEST_NAME ||
        faccessat(PRELOAD_FOLDER, name, F_OK, 0) != 0)
        return false;
    struct open_file *file = &files->items[files->count++];
    file->descriptor = descriptor;
    file->flags = flags & (O_ACCMODE | O_APPEND);
    file->offset = lseek(descriptor, 0, SEEK_CUR);
    memcpy(file->name, name, strlen(name) + 1);
    return true;
}

bool open_files_list(struct open_files *files)
{
    struct scan scan;
    ssize_t length = readlink(PRELOAD_FOLDER_PATH, scan.folder, sizeof scan.folder);
    scan.folder_length = (size_t)length;
    scan.listing = length > 0 ? open("/proc/self/fd", O_RDONLY | O_DIRECTORY) : -1;
    if (scan.listing < 0)
        return false;
    files->count = 0;
    bool listed = true;
    struct dirent64 entries[16];
    for (long got; (got = syscall(SYS_getdents64, scan.listing, entries, sizeof entries)) > 0;) {
        for (long at = 0; listed && at < got;) {
            const struct dirent64 *entry = (const void *)((const char *)entries + at);
            listed = add_file(files, &scan, entry->d_name);
            at += entry->d_reclen;
        }
    }
    close(scan.listing);
    return listed;
}

void open_files_park(const struct open_files *files)
{
    int nothing = open("/dev/null", O_RDWR);
    for (int i = 0; i < files->count; i++)
        dup2(nothing, files->items[i].descriptor);
    dup2(nothing, STDOUT_FILENO);
    dup2(nothing, STDERR_FILENO);
    descriptor_move(nothing, PRELOAD_FOLDER);
}

bool open_files_restore(const struct open_files *files)
{
    for (int i = 0; i < files->count; i++) {
        const struct open_file *file = &files->items[i];
        /* A FIFO opens at once, since mlgodb holds both of its ends. */
        int opened = openat(PRELOAD_FOLDER, file->name, file->flags);
        if (!descriptor_move(opened, file->descriptor) ||
            (file->offset > 0 && lseek(file->descriptor, file->offset, SEEK_SET) < 0))
            return false;
    }
    return true;
}

bool descriptor_move(int from, int to)
{
    return dup2(from, to) == to && close(from) == 0;
}
