#include "mlgodb/base/child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "mlgodb/base/file.h"

/* The guardian is a shell, not a fork: it then shares neither memory nor a name with mlgodb, and
 * survives whatever kills it. SIGTERM comes first because it lets clang remove partial files. */
static const char guardian_script[] = "trap '' TERM HUP INT QUIT; read -r _; kill -TERM 0; "
                                      "kill -CONT 0; sleep 0.3; kill -KILL 0";

enum {
    GRACE_MILLISECONDS = 1000
};

static bool same_variable(const char *left, const char *right)
{
    size_t length = strcspn(left, "=");
    return length == strcspn(right, "=") && strncmp(left, right, length) == 0;
}

static bool changed_from(const struct strings *changes, size_t first, const char *entry)
{
    for (size_t i = first; changes && i < changes->count; i++)
        if (same_variable(changes->items[i], entry))
            return true;
    return false;
}

/* The strings are borrowed; the caller frees the array. */
static char **merge_environment(const struct strings *changes)
{
    size_t inherited = 0;
    while (environ[inherited])
        inherited++;
    size_t extra = changes ? changes->count : 0;
    char **merged = memory_allocate(inherited + extra + 1, sizeof(char *));
    size_t count = 0;
    for (size_t i = 0; i < inherited; i++)
        if (!changed_from(changes, 0, environ[i]))
            merged[count++] = environ[i];
    for (size_t i = 0; i < extra; i++)
        if (strchr(changes->items[i], '=') && !changed_from(changes, i + 1, changes->items[i]))
            merged[count++] = changes->items[i];
    return merged;
}

static void prepare_attributes(posix_spawnattr_t *attributes, pid_t group)
{
    sigset_t signals;
    posix_spawnattr_init(attributes);
    posix_spawnattr_setflags(attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK |
                                             POSIX_SPAWN_SETSIGDEF);
    posix_spawnattr_setpgroup(attributes, group);
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(attributes, &signals);
    sigaddset(&signals, SIGPIPE);
    sigaddset(&signals, SIGXFSZ);
    sigaddset(&signals, SIGTERM);
    posix_spawnattr_setsigdefault(attributes, &signals);
}

/* Redirections pass through descriptors above them all, so that one cannot overwrite another. */
static int first_spare(const struct child_options *options)
{
    int highest = STDERR_FILENO;
    for (size_t i = 0; i < options->redirection_count; i++) {
        const struct redirection *redirection = &options->redirections[i];
        highest = redirection->from > highest ? redirection->from : highest;
        highest = redirection->to > highest ? redirection->to : highest;
    }
    return highest + 1;
}

/* Returns 0 or an errno value. */
static int spawn(pid_t *pid, pid_t group, const char *program, char *const *words,
                 const struct child_options *options)
{
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_t actions;
    prepare_attributes(&attributes, group);
    posix_spawn_file_actions_init(&actions);
    int count = (int)options->redirection_count;
    int spare = first_spare(options);
    int failure = 0;
    for (int i = 0; i < count && !failure; i++)
        failure =
            posix_spawn_file_actions_adddup2(&actions, options->redirections[i].from, spare + i);
    for (int standard = 0; standard <= STDERR_FILENO; standard++)
        posix_spawn_file_actions_addopen(&actions, standard, "/dev/null", O_RDWR, 0);
    for (int i = 0; i < count; i++) {
        posix_spawn_file_actions_adddup2(&actions, spare + i, options->redirections[i].to);
        posix_spawn_file_actions_addclose(&actions, spare + i);
    }
    if (options->folder)
        posix_spawn_file_actions_addchdir_np(&actions, options->folder);
    char **environment = merge_environment(options->environment);
    if (!failure)
        failure = posix_spawn(pid, program, &actions, &attributes, words, environment);
    free(environment);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return failure;
}

static bool start_guardian(struct child *child, struct error *error)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return FAIL_ERRNO(error, "cannot make a pipe");
    char *words[] = {"sh", "-c", (char *)guardian_script, NULL};
    struct redirection input = {.from = ends[0], .to = STDIN_FILENO};
    struct child_options options = {.folder = "/", .redirections = &input, .redirection_count = 1};
    int failure = spawn(&child->group, 0, "/bin/sh", words, &options);
    close(ends[0]);
    if (failure) {
        close(ends[1]);
        child->group = 0;
        return FAIL(error, "cannot run /bin/sh: %s", strerror(failure));
    }
    child->guardian_pipe = ends[1];
    return true;
}

static bool start_program(struct child *child, const char *program,
                          const struct child_options *options, struct error *error)
{
    int failure = spawn(&child->pid, child->group, program, options->command->items, options);
    if (failure) {
        child->pid = 0;
        return FAIL(error, "cannot run %s: %s", program, strerror(failure));
    }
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
    char *found = path_find_program(options->command->items[0], options->folder);
    if (!found)
        return FAIL(error, "cannot run %s: no such program", options->command->items[0]);
    char *program = path_absolute(found);
    bool started = start_guardian(child, error) && start_program(child, program, options, error);
    free(found);
    free(program);
    if (!started)
        child_release(child, false);
    return started;
}

static int reap(pid_t pid)
{
    int status = 0;
    while (waitpid(pid, &status, 0) < 0 && errno == EINTR)
        continue;
    return status;
}

int child_wait(struct child *child, bool *signalled)
{
    int status = reap(child->pid);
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
        poll(&ended, 1, GRACE_MILLISECONDS);
    }
    struct child killed = child_kill(child);
    if (killed.pid > 0)
        reap(killed.pid);
    if (killed.group > 0)
        reap(killed.group);
}
