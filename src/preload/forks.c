#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "preload.h"

enum {
    FAILURE_STATUS = 125
};

struct request {
    char kind;
    int descriptors[PRELOAD_DESCRIPTORS];
    size_t count;
};

static void reply(enum preload_result result, pid_t pid)
{
    struct preload_reply message = {.result = result, .pid = pid};
    send(PRELOAD_CONTROL, &message, sizeof message, MSG_NOSIGNAL);
}

void forks_greet(void)
{
    reply(PRELOAD_GREETING, getpid());
}

/* Ends the process once mlgodb has no more use for it. */
static struct request receive(void)
{
    struct request request = {0};
    union {
        struct cmsghdr header;
        char room[CMSG_SPACE(sizeof request.descriptors)];
    } control;
    struct iovec content = {.iov_base = &request.kind, .iov_len = 1};
    struct msghdr message = {.msg_iov = &content,
                             .msg_iovlen = 1,
                             .msg_control = &control,
                             .msg_controllen = sizeof control};
    ssize_t got = TEMP_FAILURE_RETRY(recvmsg(PRELOAD_CONTROL, &message, 0));
    const struct cmsghdr *header = got > 0 ? CMSG_FIRSTHDR(&message) : NULL;
    if (!header)
        _exit(FAILURE_STATUS);
    request.count = (header->cmsg_len - CMSG_LEN(0)) / sizeof(int);
    memcpy(request.descriptors, CMSG_DATA(header), request.count * sizeof(int));
    return request;
}

static void conclude(const struct request *request, enum preload_result result, pid_t forked)
{
    for (size_t i = 0; i < request->count; i++)
        close(request->descriptors[i]);
    reply(result, forked);
}

/* Like fork(2), but it makes a sibling. So mlgodb learns its status and reaps it, however long its
 * line of descent, and whichever of its forebears have gone. */
static pid_t fork_sibling(void)
{
#ifdef __s390__
    return (pid_t)syscall(SYS_clone, 0L, (long)(CLONE_PARENT | SIGCHLD), 0L, 0L, 0L);
#else
    return (pid_t)syscall(SYS_clone, (long)(CLONE_PARENT | SIGCHLD), 0L, 0L, 0L, 0L);
#endif
}

/* Returns as fork(2) does. The new process has its own control socket. */
static pid_t make_fork(const struct request *request)
{
    pid_t host = getppid();
    pid_t forked = fork_sibling();
    if (forked != 0)
        conclude(request, forked > 0 ? PRELOAD_DONE : PRELOAD_NO_RESOURCES, forked);
    else if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != host ||
             !descriptor_move(request->descriptors[0], PRELOAD_CONTROL) ||
             fcntl(PRELOAD_CONTROL, F_SETFD, FD_CLOEXEC) != 0)
        _exit(FAILURE_STATUS);
    return forked;
}

/* Returns only in a process that is to go on compiling. */
static void stay_parked(const struct open_files *files)
{
    open_files_park(files);
    struct request request = receive();
    for (; request.kind != PRELOAD_RESUME; request = receive())
        make_fork(&request);
    if (request.count != PRELOAD_DESCRIPTORS ||
        !descriptor_move(request.descriptors[PRELOAD_NEW_FOLDER], PRELOAD_FOLDER) ||
        !descriptor_move(request.descriptors[PRELOAD_NEW_STDOUT], STDOUT_FILENO) ||
        !descriptor_move(request.descriptors[PRELOAD_NEW_STDERR], STDERR_FILENO) ||
        !open_files_restore(files))
        _exit(FAILURE_STATUS);
    reply(PRELOAD_DONE, getpid());
}

static bool has_one_thread(void)
{
    /* A folder has two links, and one more for each folder in it. */
    struct stat tasks;
    return stat("/proc/self/task", &tasks) == 0 && tasks.st_nlink == 3;
}

static void serve_request(void)
{
    struct request request = receive();
    struct open_files files;
    if (!has_one_thread())
        conclude(&request, PRELOAD_HAS_THREADS, 0);
    else if (!open_files_list(&files))
        conclude(&request, PRELOAD_SHARES_FILES, 0);
    else if (request.kind == PRELOAD_PARK_FORK ? make_fork(&request) == 0 : make_fork(&request) > 0)
        stay_parked(&files);
}

void forks_await_advice(int channel)
{
    /* mlgodb has its reply before it sends the advice, so the two never come together. */
    struct pollfd watched[] = {{.fd = channel, .events = POLLIN},
                               {.fd = PRELOAD_CONTROL, .events = POLLIN}};
    while (TEMP_FAILURE_RETRY(poll(watched, 2, -1)) > 0 && watched[1].revents)
        serve_request();
}
