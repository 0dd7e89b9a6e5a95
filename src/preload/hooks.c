/* The functions of libc that the library replaces. */
#undef _FORTIFY_SOURCE
#undef _FILE_OFFSET_BITS

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "preload.h"

#define REMARK_ENDING "\n...\n"

enum {
    SPIN_NANOSECONDS = 200000
};

/* A replacement has no argument through which to reach its state. */
static struct {
    bool spins;
    bool active; /* mlgodb can fork it */
    bool greeted;
    dev_t scratch_device;
    char remark_name[LONGEST_NAME];
    int remark_descriptor;
    size_t remark_length;
    char remark[4096];
} state = {.remark_descriptor = -1};

/* Programs that the compiler starts must see the user's own LD_PRELOAD, and no control socket. */
__attribute__((constructor)) static void start(void)
{
    const char *preloads = getenv("LD_PRELOAD");
    size_t length = strlen(PRELOAD_LIBRARY_PATH);
    if (!preloads || strncmp(preloads, PRELOAD_LIBRARY_PATH, length) != 0)
        return;
    if (preloads[length])
        setenv("LD_PRELOAD", preloads + length + 1, 1);
    else
        unsetenv("LD_PRELOAD");
    const char *remarks = getenv(PRELOAD_REMARKS_VARIABLE);
    if (remarks && strlen(remarks) < sizeof state.remark_name)
        memcpy(state.remark_name, remarks, strlen(remarks));
    close(PRELOAD_LIBRARY);
    struct stat folder;
    state.spins = true;
    state.active = remarks && stat(PRELOAD_FOLDER_PATH, &folder) == 0 &&
                   fcntl(PRELOAD_CONTROL, F_SETFD, FD_CLOEXEC) == 0;
    state.scratch_device = state.active ? folder.st_dev : 0;
}

/* Looks at a descriptor without coming back through the replacements. */
static bool is_fifo(int descriptor, struct stat64 *status)
{
    int saved = errno;
    bool is = fstatat64(descriptor, "", status, AT_EMPTY_PATH) == 0 && S_ISFIFO(status->st_mode);
    errno = saved;
    return is;
}

static bool is_in_scratch(const struct stat64 *status)
{
    return state.active && status->st_dev == state.scratch_device;
}

static int64_t nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

/* Returns when there is advice or a request, or when the answer turns out to take its time. */
static void spin(int channel)
{
    struct pollfd watched[] = {{.fd = channel, .events = POLLIN},
                               {.fd = state.active ? PRELOAD_CONTROL : -1, .events = POLLIN}};
    int saved = errno;
    for (int64_t end = nanoseconds() + SPIN_NANOSECONDS;
         !poll(watched, 2, 0) && nanoseconds() < end;)
        sched_yield();
    errno = saved;
}

static void flush_remark(void)
{
    for (size_t done = 0; done < state.remark_length;) {
        long written = TEMP_FAILURE_RETRY(syscall(SYS_write, state.remark_descriptor,
                                                  state.remark + done, state.remark_length - done));
        if (written <= 0)
            break;
        done += (size_t)written;
    }
    state.remark_length = 0;
}

static size_t gather_remark(const void *bytes, size_t size)
{
    if (size > sizeof state.remark - state.remark_length)
        flush_remark();
    size = size < sizeof state.remark ? size : sizeof state.remark;
    memcpy(state.remark + state.remark_length, bytes, size);
    state.remark_length += size;
    size_t ending = strlen(REMARK_ENDING);
    if (size >= ending && memcmp((const char *)bytes + size - ending, REMARK_ENDING, ending) == 0)
        flush_remark();
    return size;
}

/* LLVM looks at each file that it will write, and makes its buffer as large as the file's blocks.
 * Without one it hands over remarks word by word, and write() gathers them. */
static bool takes_over_buffering(int descriptor)
{
    struct stat64 status;
    struct stat64 remarks;
    if (descriptor == state.remark_descriptor)
        return true;
    if (!is_fifo(descriptor, &status) || !is_in_scratch(&status))
        return false;
    if (!state.greeted)
        forks_greet();
    state.greeted = true;
    if (!*state.remark_name || fstatat64(PRELOAD_FOLDER, state.remark_name, &remarks, 0) != 0 ||
        remarks.st_ino != status.st_ino)
        return false;
    state.remark_descriptor = descriptor;
    gather_remark(PRELOAD_UNBUFFERED_LINE "\n", strlen(PRELOAD_UNBUFFERED_LINE "\n"));
    return true;
}

int fstat(int fd, struct stat *buf)
{
    int result = fstatat(fd, "", buf, AT_EMPTY_PATH);
    if (result == 0 && S_ISFIFO(buf->st_mode) && takes_over_buffering(fd))
        buf->st_blksize = 0;
    return result;
}

int fstat64(int fd, struct stat64 *buf)
{
    int result = fstatat64(fd, "", buf, AT_EMPTY_PATH);
    if (result == 0 && S_ISFIFO(buf->st_mode) && takes_over_buffering(fd))
        buf->st_blksize = 0;
    return result;
}

/* What programs that were built against glibc 2.32 or earlier call instead. */
int old_fstat(int version, int descriptor, struct stat *status) __asm__("__fxstat");
int old_fstat64(int version, int descriptor, struct stat64 *status) __asm__("__fxstat64");

int old_fstat(int version, int descriptor, struct stat *status)
{
    (void)version;
    return fstat(descriptor, status);
}

int old_fstat64(int version, int descriptor, struct stat64 *status)
{
    (void)version;
    return fstat64(descriptor, status);
}

/* These three go on to the next library, which may be one that the user preloads. */

ssize_t read(int fd, void *buf, size_t nbytes)
{
    static ssize_t (*next)(int, void *, size_t);
    if (!next)
        *(void **)&next = dlsym(RTLD_NEXT, "read");
    struct stat64 status;
    if (!state.spins || !is_fifo(fd, &status))
        return next(fd, buf, nbytes);
    flush_remark();
    if (status.st_mode & PRELOAD_SPIN_MODE)
        spin(fd);
    if (state.greeted && is_in_scratch(&status))
        forks_await_advice(fd);
    return next(fd, buf, nbytes);
}

ssize_t write(int fd, const void *buf, size_t n)
{
    static ssize_t (*next)(int, const void *, size_t);
    if (fd >= 0 && fd == state.remark_descriptor)
        return (ssize_t)gather_remark(buf, n);
    if (!next)
        *(void **)&next = dlsym(RTLD_NEXT, "write");
    return next(fd, buf, n);
}

int close(int fd)
{
    static int (*next)(int);
    if (!next)
        *(void **)&next = dlsym(RTLD_NEXT, "close");
    if (fd >= 0 && fd == state.remark_descriptor) {
        flush_remark();
        state.remark_descriptor = -1;
    }
    return next(fd);
}
