#include "forking.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "mlgodb/base/file.h"

enum {
    /* Only a process that someone has stopped takes this long. */
    REPLY_MILLISECONDS = 10000
};
static const double reaping_seconds = 0.05;

bool forking_make_sockets(int ends[2])
{
    return socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) == 0;
}

static bool receive(int control, int milliseconds, struct preload_reply *reply)
{
    struct pollfd watched = {.fd = control, .events = POLLIN};
    return TEMP_FAILURE_RETRY(poll(&watched, 1, milliseconds)) == 1 &&
           recv(control, reply, sizeof *reply, MSG_DONTWAIT) == sizeof *reply;
}

bool forking_has_greeted(int control)
{
    struct preload_reply reply;
    return receive(control, 0, &reply) && reply.result == PRELOAD_GREETING;
}

static bool send_request(int control, enum preload_request request, const int *descriptors,
                         size_t count)
{
    union {
        struct cmsghdr header;
        char room[CMSG_SPACE(PRELOAD_DESCRIPTORS * sizeof(int))];
    } rights = {.room = {0}};
    rights.header.cmsg_level = SOL_SOCKET;
    rights.header.cmsg_type = SCM_RIGHTS;
    rights.header.cmsg_len = CMSG_LEN(count * sizeof(int));
    memcpy(rights.room + CMSG_LEN(0), descriptors, count * sizeof(int));
    char byte = (char)request;
    struct iovec content = {.iov_base = &byte, .iov_len = 1};
    struct msghdr message = {.msg_iov = &content,
                             .msg_iovlen = 1,
                             .msg_control = &rights,
                             .msg_controllen = CMSG_SPACE(count * sizeof(int))};
    return sendmsg(control, &message, MSG_NOSIGNAL | MSG_DONTWAIT) == 1;
}

static struct preload_reply await_reply(int control)
{
    struct preload_reply reply = {.result = PRELOAD_NO_RESOURCES};
    /* A late reply must not be taken for the next request's. */
    if (!receive(control, REPLY_MILLISECONDS, &reply))
        shutdown(control, SHUT_RDWR);
    return reply;
}

enum preload_result forking_fork(int control, enum preload_request request, struct fork *forked)
{
    int ends[2];
    if (!forking_make_sockets(ends))
        return PRELOAD_NO_RESOURCES;
    struct preload_reply reply = {.result = PRELOAD_NO_RESOURCES};
    bool sent = send_request(control, request, &ends[1], 1);
    close(ends[1]);
    if (sent)
        reply = await_reply(control);
    if (reply.result != PRELOAD_DONE) {
        close(ends[0]);
        return reply.result;
    }
    /* Otherwise it would be killed with the run that it came from. */
    setpgid(reply.pid, reply.pid);
    *forked = (struct fork){.pid = reply.pid, .control = ends[0]};
    return PRELOAD_DONE;
}

bool forking_resume(const struct fork *parked, const int descriptors[PRELOAD_DESCRIPTORS])
{
    return send_request(parked->control, PRELOAD_RESUME, descriptors, PRELOAD_DESCRIPTORS) &&
           await_reply(parked->control).result == PRELOAD_DONE;
}

static void reap_the_dead(void *data)
{
    struct reaper *reaper = data;
    size_t kept = 0;
    for (size_t i = 0; i < reaper->count; i++)
        if (waitpid(reaper->pids[i], NULL, WNOHANG) == 0)
            reaper->pids[kept++] = reaper->pids[i];
    reaper->count = kept;
    if (kept)
        timer_start(&reaper->timer, reaper->loop, reaping_seconds, reap_the_dead, reaper);
}

static void expect_death(struct reaper *reaper, pid_t pid)
{
    if (pid <= 0)
        return;
    reaper->pids = memory_grow(reaper->pids, &reaper->capacity, reaper->count + 1, sizeof(pid_t));
    reaper->pids[reaper->count++] = pid;
    reap_the_dead(reaper);
}

void reaper_kill(struct reaper *reaper, struct fork *forked)
{
    if (forked->pid <= 0)
        return;
    kill(-forked->pid, SIGKILL);
    kill(forked->pid, SIGKILL);
    close(forked->control);
    expect_death(reaper, forked->pid);
    *forked = (struct fork){0};
}

void reaper_kill_child(struct reaper *reaper, struct child *child)
{
    struct child killed = child_kill(child);
    expect_death(reaper, killed.pid);
    expect_death(reaper, killed.group);
}

void reaper_release(struct reaper *reaper)
{
    timer_stop(&reaper->timer);
    for (size_t i = 0; i < reaper->count; i++)
        TEMP_FAILURE_RETRY(waitpid(reaper->pids[i], NULL, 0));
    free(reaper->pids);
    *reaper = (struct reaper){0};
}
