#include "spawn.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "confinement.h"
#include "mlgodb/base/file.h"

struct launch {
    const char *program;
    pid_t group;
    const struct child_options *options;
    char **environment;
    int rules;            /* or -1 */
    volatile int failure; /* an errno value, which the new process leaves in the shared memory */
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

static bool arrange_descriptors(const struct child_options *options)
{
    int count = (int)options->redirection_count;
    int spare = first_spare(options);
    for (int i = 0; i < count; i++)
        if (dup2(options->redirections[i].from, spare + i) < 0)
            return false;
    for (int standard = 0; standard <= STDERR_FILENO; standard++) {
        close(standard);
        if (open("/dev/null", O_RDWR) != standard)
            return false;
    }
    for (int i = 0; i < count; i++)
        if (dup2(spare + i, options->redirections[i].to) < 0 || close(spare + i) != 0)
            return false;
    return true;
}

/* A handler of mlgodb's must not run in the new process, nor what mlgodb ignores stay ignored. */
static void reset_signals(void)
{
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        bool handled = sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_IGN &&
                       action.sa_handler != SIG_DFL;
        if (handled || number == SIGPIPE || number == SIGXFSZ || number == SIGTERM)
            sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    }
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

/* For a program, it runs in mlgodb's memory, so it makes only system calls. */
static void become_program(struct launch *launch)
{
    const struct child_options *options = launch->options;
    if (setpgid(0, launch->group) == 0 && (launch->rules < 0 || confinement_enter(launch->rules)) &&
        arrange_descriptors(options) && (!options->folder || chdir(options->folder) == 0)) {
        reset_signals();
        if (options->function) {
            closefrom(STDERR_FILENO + 1);
            options->function(options->data);
            _exit(0);
        }
        execve(launch->program, options->command->items, launch->environment);
    }
    launch->failure = errno;
}

/* fork would copy the page tables of a large trace for every compile. */
static pid_t launch_process(struct launch *launch)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &before);
    /* NOLINTBEGIN(*vfork,*Vfork) */
    pid_t pid = launch->options->function ? fork() : vfork();
    if (pid == 0) {
        become_program(launch);
        _exit(127);
    }
    /* NOLINTEND(*vfork,*Vfork) */
    if (pid < 0)
        launch->failure = errno;
    /* Nobody waited for a fork to join its group. */
    if (pid > 0 && launch->options->function)
        setpgid(pid, launch->group);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return pid;
}

pid_t spawn_process(const char *program, pid_t group, const struct child_options *options,
                    struct error *error)
{
    struct launch launch = {.program = program, .group = group, .options = options, .rules = -1};
    if (options->writable && child_can_confine()) {
        launch.rules = confinement_make(options->writable, error);
        if (launch.rules < 0)
            return 0;
    }
    launch.environment = merge_environment(options->environment);
    pid_t pid = launch_process(&launch);
    free(launch.environment);
    file_close(&launch.rules);
    if (!launch.failure)
        return pid;
    if (pid > 0)
        spawn_reap(pid);
    error_set(error, "cannot run %s: %s", program, strerror(launch.failure));
    return 0;
}

int spawn_reap(pid_t pid)
{
    int status = 0;
    while (waitpid(pid, &status, 0) < 0 && errno == EINTR)
        continue;
    return status;
}
