#include "mlgodb/base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <ftw.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "mlgodb/base/hash.h"

enum {
    CHUNK = 65536,
    MIB = 1 << 20,
};

static bool read_limited(int descriptor, const char *path, size_t limit, struct buffer *out,
                         struct error *error)
{
    struct stat status;
    bool fits = fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode) ||
                (size_t)status.st_size <= limit;
    for (size_t total = 0; fits;) {
        ssize_t got = read(descriptor, buffer_reserve(out, CHUNK), CHUNK);
        if (got == 0)
            return true;
        if (got < 0 && errno != EINTR)
            return FAIL_ERRNO(error, "cannot read %s", path);
        if (got > 0) {
            buffer_commit(out, (size_t)got);
            total += (size_t)got;
            fits = total <= limit;
        }
    }
    if (limit >= MIB && limit % MIB == 0)
        return FAIL(error, "%s is larger than the limit of %zu MiB", path, limit / MIB);
    return FAIL(error, "%s is larger than the limit of %zu bytes", path, limit);
}

bool file_read(const char *path, size_t limit, struct buffer *out, struct error *error)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return FAIL_ERRNO(error, "cannot open %s", path);
    bool read = read_limited(descriptor, path, limit, out, error);
    close(descriptor);
    return read;
}

bool file_write_all(int descriptor, const void *bytes, size_t size)
{
    for (size_t at = 0; at < size;) {
        ssize_t written = write(descriptor, (const char *)bytes + at, size - at);
        if (written < 0 && errno != EINTR)
            return false;
        if (written > 0)
            at += (size_t)written;
    }
    return true;
}

static bool write_file(const char *path, int flags, mode_t mode, const void *bytes, size_t size)
{
    int descriptor = open(path, O_WRONLY | O_CLOEXEC | flags, mode);
    if (descriptor < 0)
        return false;
    bool written = file_write_all(descriptor, bytes, size);
    return close(descriptor) == 0 && written;
}

static bool same_status(const struct stat *left, const struct stat *right)
{
    return left->st_dev == right->st_dev && left->st_ino == right->st_ino;
}

/* The standard stream that leads to the file, or -1. */
static int stream_to(const struct stat *file)
{
    struct stat stream;
    for (int descriptor = STDOUT_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (fstat(descriptor, &stream) == 0 && same_status(&stream, file))
            return descriptor;
    return -1;
}

static bool swap_in(const char *path, mode_t mode, const void *bytes, size_t size,
                    struct error *error)
{
    char *partial = string_format("%s.%ld.partial", path, (long)getpid());
    unlink(partial);
    bool done = write_file(partial, O_CREAT | O_EXCL, mode, bytes, size) && !rename(partial, path);
    if (!done) {
        error_set_errno(error, "cannot write %s", path);
        unlink(partial);
    }
    free(partial);
    return done;
}

static bool replace(const char *path, mode_t mode, const void *bytes, size_t size,
                    struct error *error)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return swap_in(path, mode, bytes, size, error);
    if (!S_ISREG(status.st_mode))
        return write_file(path, 0, 0, bytes, size) || FAIL_ERRNO(error, "cannot write %s", path);
    int stream = stream_to(&status);
    if (stream >= 0)
        return file_write_all(stream, bytes, size) || FAIL_ERRNO(error, "cannot write %s", path);
    char *target = realpath(path, NULL);
    bool done = swap_in(target ? target : path, mode, bytes, size, error);
    free(target);
    return done;
}

bool file_replace(const char *path, const void *bytes, size_t size, struct error *error)
{
    return replace(path, 0666, bytes, size, error);
}

bool file_copy(const char *from, const char *to, struct error *error)
{
    struct stat status;
    if (stat(from, &status) != 0)
        return FAIL_ERRNO(error, "cannot open %s", from);
    struct buffer content = {0};
    bool copied = file_read(from, SIZE_MAX, &content, error) &&
                  replace(to, status.st_mode & 0777, content.data, content.length, error);
    buffer_release(&content);
    return copied;
}

void file_close(int *descriptor)
{
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
}

bool file_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

bool file_is_same(const char *left, const char *right)
{
    struct stat first;
    struct stat second;
    return stat(left, &first) == 0 && stat(right, &second) == 0 && same_status(&first, &second);
}

bool folder_exists(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool folder_make(const char *path, unsigned mode, struct error *error)
{
    char *partial = string_format("%s/", path);
    bool made = true;
    for (char *slash = strchr(partial + 1, '/'); made && slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (!folder_exists(partial) && mkdir(partial, mode) != 0) {
            error_set_errno(error, "cannot make the folder %s", partial);
            made = folder_exists(partial);
        }
        *slash = '/';
    }
    free(partial);
    return made;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *where)
{
    (void)status;
    (void)kind;
    (void)where;
    remove(path);
    return 0;
}

void folder_remove(const char *path)
{
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

char *folder_for_user(const char *variable, const char *fallback, struct error *error)
{
    const char *base = getenv(variable);
    const char *home = getenv("HOME");
    char *folder = NULL;
    if (base && *base == '/')
        folder = path_join(base, "mlgodb");
    else if (home && *home)
        folder = string_format("%s/%s/mlgodb", home, fallback);
    else
        error_set(error, "neither %s nor HOME is set", variable);
    if (folder && !folder_make(folder, 0700, error)) {
        free(folder);
        return NULL;
    }
    return folder;
}

/* Anyone can make a folder of that name first. */
static char *make_private_folder(const char *variable, struct error *error)
{
    const char *base = getenv("TMPDIR");
    char *name =
        string_format("%s/mlgodb.%ld.%s", base && *base ? base : "/tmp", (long)geteuid(), variable);
    char *folder = path_absolute(name);
    free(name);
    struct stat status;
    if ((mkdir(folder, 0700) != 0 && errno != EEXIST) || lstat(folder, &status) != 0)
        error_set_errno(error, "cannot make the folder %s", folder);
    else if (!S_ISDIR(status.st_mode) || status.st_uid != geteuid() || status.st_mode & 077)
        error_set(error, "%s is not a private folder of yours", folder);
    else
        return folder;
    free(folder);
    return NULL;
}

char *folder_for_user_anywhere(const char *variable, const char *fallback, struct error *detour,
                               struct error *error)
{
    struct error reason;
    char *folder = folder_for_user(variable, fallback, &reason);
    if (folder && (access(folder, W_OK) == 0 || FAIL_ERRNO(&reason, "cannot write in %s", folder)))
        return folder;
    free(folder);
    error_set(detour, "%s", reason.message);
    folder = make_private_folder(variable, error);
    if (!folder)
        error_prefix(error, "%s", reason.message);
    return folder;
}

char *path_join(const char *folder, const char *name)
{
    if (!folder || !*folder || *name == '/')
        return string_format("%s", name);
    return string_format("%s%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/", name);
}

char *path_absolute(const char *path)
{
    char *folder = getcwd(NULL, 0);
    if (folder && strcmp(path, ".") == 0)
        return folder;
    char *absolute = path_join(folder, path);
    free(folder);
    return absolute;
}

char *path_folder(const char *path)
{
    const char *slash = strrchr(path, '/');
    if (!slash)
        return string_copy_part(".", 1);
    return string_copy_part(path, slash == path ? 1 : (size_t)(slash - path));
}

const char *path_base(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static char *program_at(const char *folder, const char *relative)
{
    char *path = path_join(folder, relative);
    if (access(path, X_OK) == 0 && !folder_exists(path))
        return path;
    free(path);
    return NULL;
}

char *path_find_program(const char *name, const char *folder)
{
    if (strchr(name, '/'))
        return program_at(folder, name);
    const char *search = getenv("PATH");
    for (const char *at = search ? search : "/usr/bin:/bin";; at++) {
        int length = (int)strcspn(at, ":");
        char *relative = string_format("%.*s/%s", length ? length : 1, length ? at : ".", name);
        char *path = program_at(folder, relative);
        free(relative);
        at += length;
        if (path || !*at)
            return path;
    }
}

char *path_find_own(const char *name, const char *relative, const char *installed)
{
    char *program = realpath("/proc/self/exe", NULL);
    char *folder = program ? path_folder(program) : string_copy(installed);
    char *parent = path_folder(folder);
    /* Only from a build's tests/KIND: elsewhere a parent folder may be anyone's to write in. */
    bool in_tests = strcmp(path_base(parent), "tests") == 0;
    char *paths[] = {path_join(folder, name), string_format("%s/%s/%s", folder, relative, name),
                     in_tests ? string_format("%s/../%s", parent, name) : NULL,
                     path_join(installed, name)};
    char *found = NULL;
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        if (!found && paths[i] && file_exists(paths[i]))
            found = paths[i];
        else
            free(paths[i]);
    }
    free(parent);
    free(folder);
    free(program);
    return found;
}

uint64_t file_stamp(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return 0;
    const int64_t facts[] = {status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec,
                             status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
    return hash_bytes(status.st_ino, facts, sizeof facts);
}

int file_in_memory(const struct buffer *text)
{
    int descriptor = memfd_create("text", MFD_CLOEXEC);
    if (descriptor >= 0 && (!file_write_all(descriptor, text->data, text->length) ||
                            lseek(descriptor, 0, SEEK_SET) != 0))
        file_close(&descriptor);
    return descriptor;
}

bool path_end_matches(const char *glob, const char *path)
{
    for (const char *tail = path; tail; tail = strchr(tail, '/') ? strchr(tail, '/') + 1 : NULL)
        if (strcmp(glob, tail) == 0 || fnmatch(glob, tail, 0) == 0)
            return true;
    return false;
}
