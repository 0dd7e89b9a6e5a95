#include "mlgodb/base/stop_relay.h"

#include <poll.h>
#include <signal.h>
#include <unistd.h>

#include "processes.h"

enum {
    PERIOD_MILLISECONDS = 50
};

struct order {
    pid_t host;
    int signal;
};

/* The guardians, which lead the groups, go on: mlgodb may be killed while it is stopped. */
static void signal_child(void *data, pid_t pid)
{
    const struct order *order = data;
    struct process_status leader;
    pid_t group = getpgid(pid);
    if (group > 0 && group != pid && group != getpgrp() && process_read_status(group, &leader) &&
        leader.parent == order->host)
        kill(pid, order->signal);
}

static void follow(void *data)
{
    pid_t host = *(const pid_t *)data;
    for (bool stopped = false; getppid() == host; poll(NULL, 0, PERIOD_MILLISECONDS)) {
        struct process_status status;
        if (!process_read_status(host, &status) || status.stopped == stopped)
            continue;
        stopped = !stopped;
        processes_visit(signal_child, &(struct order){host, stopped ? SIGSTOP : SIGCONT});
    }
}

bool stop_relay_start(struct child *relay, struct error *error)
{
    struct strings name = {0};
    pid_t host = getpid();
    strings_add(&name, "the relay of stop signals");
    bool started = child_start(
        relay, &(struct child_options){.command = &name, .function = follow, .data = &host}, error);
    strings_release(&name);
    return started;
}
