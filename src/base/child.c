#include "mlgodb/base/child.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "mlgodb/base/file.h"
#include "spawn.h"

/* SIGTERM comes first because it lets clang remove partial files. */
static const char end_group[] = "kill -TERM 0; kill -CONT 0; sleep 0.3; kill -KILL 0";

enum {
    GRACE_MILLISECONDS = 1000
};

bool child_start_guardian(struct child *child, const char *script, const struct strings *arguments,
                          struct error *error)
{
    *child = (struct child){.exit_descriptor = -1, .guardian_pipe = -1};
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return FAIL_ERRNO(error, "cannot make a pipe");
    struct strings command = {0};
    strings_add(&command, "sh");
    strings_add(&command, "-c");
    strings_add_format(&command, "trap '' TERM HUP INT QUIT; read -r _; %s", script);
    strings_add(&command, "sh");
    if (arguments)
        strings_add_all(&command, arguments);
    struct redirection input = {.from = ends[0], .to = STDIN_FILENO};
    struct child_options options = {
        .command = &command, .folder = "/", .redirections = &input, .redirection_count = 1};
    child->group = spawn_process("/bin/sh", 0, &options, error);
    strings_release(&command);
    close(ends[0]);
    if (!child->group)
        file_close(&ends[1]);
    child->guardian_pipe = ends[1];
    return child->group != 0;
}

void child_call_guardian(struct child *child)
{
    if (child->group <= 0)
        return;
    file_close(&child->guardian_pipe);
    spawn_reap(child->group);
    child->group = 0;
}

static bool start_program(struct child *child, const char *program,
                          const struct child_options *options, struct error *error)
{
    child->pid = spawn_process(program, child->group, options, error);
    if (!child->pid)
        return false;
    child->exit_descriptor = (int)syscall(SYS_pidfd_open, child->pid, 0);
    return child->exit_descriptor >= 0 ||
           FAIL_ERRNO(error, "cannot watch %s (Linux 5.3 or later is needed)", program);
}

bool child_start(struct child *child, const struct child_options *options, struct error *error)
{
    *child = (struct child){.exit_descriptor = -1, .guardian_pipe = -1};
    if (!options->command->count)
        return FAIL(error, "the command is empty");
    if (options->folder && !folder_exists(options->folder))
        return FAIL(error, "the folder %s does not exist", options->folder);
    char *found = options->function
                      ? string_copy(options->command->items[0])
                      : path_find_program(options->command->items[0], options->folder);
    if (!found)
        return FAIL(error, "cannot run %s: no such program", options->command->items[0]);
    char *program = path_absolute(found);
    bool started = child_start_guardian(child, end_group, NULL, error) &&
                   start_program(child, program, options, error);
    free(found);
    free(program);
    if (!started)
        child_release(child, false);
    return started;
}

int child_wait(struct child *child, bool *signalled)
{
    int status = spawn_reap(child->pid);
    child->pid = 0;
    if (signalled)
        *signalled = WIFSIGNALED(status);
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

struct child child_kill(struct child *child)
{
    if (child->group <= 0)
        return (struct child){0};
    /* The guardian has not been waited for, so the group's number is still ours. */
    kill(-child->group, SIGKILL);
    if (child->pid > 0)
        kill(child->pid, SIGKILL); /* in case it left the group */
    file_close(&child->exit_descriptor);
    file_close(&child->guardian_pipe);
    struct child killed = *child;
    child->pid = 0;
    child->group = 0;
    return killed;
}

void child_release(struct child *child, bool gently)
{
    if (child->group > 0 && child->pid > 0 && gently) {
        struct pollfd ended = {.fd = child->exit_descriptor, .events = POLLIN};
        kill(-child->group, SIGTERM);
        kill(-child->group, SIGCONT);
        if (getpgid(child->pid) != child->group)
            kill(child->pid, SIGTERM);
        poll(&ended, 1, GRACE_MILLISECONDS);
    }
    struct child killed = child_kill(child);
    if (killed.pid > 0)
        spawn_reap(killed.pid);
    if (killed.group > 0)
        spawn_reap(killed.group);
}
