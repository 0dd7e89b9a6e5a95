/* Advisory locks on two bytes of a trace. On a file system without locks, everything is allowed. */
#include <errno.h>
#include <fcntl.h>

#include "mlgodb/base/file.h"
#include "private.h"

enum {
    WRITER_BYTE,
    READER_BYTE,
};

static bool take(int descriptor, short type, off_t byte)
{
    struct flock lock = {.l_type = type, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1};
    return fcntl(descriptor, F_OFD_SETLK, &lock) == 0 || (errno != EAGAIN && errno != EACCES);
}

static bool is_held(int descriptor, off_t byte)
{
    struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1};
    return fcntl(descriptor, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

void lock_for_reading(int descriptor)
{
    take(descriptor, F_RDLCK, READER_BYTE);
}

bool lock_for_writing(int descriptor)
{
    return take(descriptor, F_WRLCK, WRITER_BYTE);
}

bool lock_has_writer(int descriptor)
{
    return is_held(descriptor, WRITER_BYTE);
}

bool lock_has_others(int descriptor)
{
    return is_held(descriptor, WRITER_BYTE) || is_held(descriptor, READER_BYTE);
}

bool timeline_is_open(const char *path)
{
    int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    bool is_open = descriptor >= 0 && lock_has_others(descriptor);
    file_close(&descriptor);
    return is_open;
}
