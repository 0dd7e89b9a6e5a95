#include "mlgodb/base/stop_relay.h"

#include <dirent.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "mlgodb/base/file.h"
#include "mlgodb/base/text.h"

enum {
    PERIOD_MILLISECONDS = 50
};

struct process {
    bool stopped;
    pid_t parent; /* 0 if there is no such process */
};

static struct process examine(pid_t pid)
{
    struct process process = {0};
    struct buffer text = {0};
    char *path = string_format("/proc/%ld/stat", (long)pid);
    /* The line is "PID (NAME) STATE PARENT ...", and the name can hold anything. */
    const char *end =
        file_read(path, SIZE_MAX, &text, NULL) ? strrchr(buffer_text(&text), ')') : NULL;
    if (end && strlen(end) > strlen(") S "))
        process =
            (struct process){.stopped = end[2] == 'T', .parent = (pid_t)strtol(end + 3, NULL, 10)};
    free(path);
    buffer_release(&text);
    return process;
}

/* The guardians, which lead the groups, go on: mlgodb may be killed while it is stopped. */
static void signal_children(pid_t host, int number)
{
    DIR *listing = opendir("/proc");
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        int64_t pid = 0;
        pid_t group = text_parse_integer(entry->d_name, &pid) ? getpgid((pid_t)pid) : 0;
        if (group > 0 && group != pid && group != getpgrp() && examine(group).parent == host)
            kill((pid_t)pid, number);
    }
    if (listing)
        closedir(listing);
}

static void follow(void *data)
{
    pid_t host = *(const pid_t *)data;
    for (bool stopped = false; getppid() == host; poll(NULL, 0, PERIOD_MILLISECONDS)) {
        if (examine(host).stopped == stopped)
            continue;
        stopped = !stopped;
        signal_children(host, stopped ? SIGSTOP : SIGCONT);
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
