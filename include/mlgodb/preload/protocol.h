/* What mlgodb and its preloaded library say to each other.
 *
 * The library greets mlgodb over the control socket when the compiler first uses a channel. From
 * then on, a compiler that waits for advice, like a parked fork, answers each request with one
 * reply. Every fork is a child of mlgodb, and dies with it. */
#ifndef MLGODB_PRELOAD_PROTOCOL_H
#define MLGODB_PRELOAD_PROTOCOL_H

#include <stdint.h>

/* The compiler's descriptors. It reaches scratch through the first, so a fork needs only to
 * replace that one for the files that it has yet to open to be its own. */
enum {
    PRELOAD_FOLDER = 100,
    PRELOAD_CONTROL = 101,
    PRELOAD_LIBRARY = 102,
};
#define PRELOAD_FOLDER_PATH "/proc/self/fd/100"
/* LD_PRELOAD cannot hold a path with a space or a colon, and this has neither. */
#define PRELOAD_LIBRARY_PATH "/proc/self/fd/102"

/* Set, if only to nothing, where there is a control socket. It names the remark FIFO within
 * scratch. The library then sends each remark as soon as it is complete, and says so with a comment
 * at the start. */
#define PRELOAD_REMARKS_VARIABLE "MLGODB_PRELOAD_REMARKS"
#define PRELOAD_UNBUFFERED_LINE "# unbuffered"

/* mlgodb sets this bit of the advice FIFO's mode while it spins, and so answers at once. The
 * library then spins for the advice too. That is all that it does in a compiler without a control
 * socket. */
#define PRELOAD_SPIN_MODE 0100

/* A request is one of these bytes, with descriptors. */
enum preload_request {
    /* These two fork, and bring the fork's control socket. A parked process takes only the first.
     */
    PRELOAD_PARK_FORK,
    PRELOAD_PARK_ORIGINAL,
    /* A parked process goes on compiling, with the descriptors below. */
    PRELOAD_RESUME,
};

enum preload_descriptor {
    PRELOAD_NEW_FOLDER,
    PRELOAD_NEW_STDOUT,
    PRELOAD_NEW_STDERR,
    PRELOAD_DESCRIPTORS,
};

enum preload_result {
    PRELOAD_GREETING,
    PRELOAD_DONE,
    PRELOAD_HAS_THREADS,
    PRELOAD_SHARES_FILES, /* it has a file open that its forks could not have to themselves */
    PRELOAD_NO_RESOURCES, /* fork failed, which may pass */
};

struct preload_reply {
    int32_t result;
    int32_t pid;
};

#endif
