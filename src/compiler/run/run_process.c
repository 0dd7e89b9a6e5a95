#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "holder.h"
#include "mlgodb/base/file.h"
#include "run_private.h"

enum {
    MOST_REDIRECTIONS = 6,
};

static void collect_status(struct run *run)
{
    struct run_process *process = &run->process;
    bool signalled = false;
    int status = 0; /* only its parent learns that of an attached process */
    if (process->child.pid) {
        status = child_wait(&process->child, &signalled);
    } else if (process->forked.pid) {
        /* The reaper waits for it in earnest, so that its number stays ours until it is killed. */
        siginfo_t ended = {0};
        kill(process->forked.pid, SIGKILL); /* no effect, unless it hung up without ending */
        TEMP_FAILURE_RETRY(waitid(P_PID, (id_t)process->forked.pid, &ended, WEXITED | WNOWAIT));
        signalled = ended.si_code != CLD_EXITED;
        status = ended.si_status + (signalled ? 128 : 0);
    }
    run_step_ended(run, status, signalled);
}

static void on_process_exit(void *data)
{
    run_call(data, collect_status);
}

static void watch_exit(struct run *run, int descriptor)
{
    watch_start(&run->process.exit_watch, run->options.loop, descriptor, POLLIN, on_process_exit,
                run);
}

struct redirections {
    struct redirection items[MOST_REDIRECTIONS];
    size_t count;
    int control;
};

static void redirect(struct redirections *list, int from, int to)
{
    if (from >= 0)
        list->items[list->count++] = (struct redirection){.from = from, .to = to};
}

static bool redirect_standard(const struct run *run, struct redirections *list, struct error *error)
{
    const struct run_options *options = &run->options;
    const struct plan_facts *facts = plan_facts(options->plan);
    if (options->role == ROLE_REAL && (facts->reads_stdin || facts->may_read_stdin)) {
        /* In a process group of its own, the compiler would be stopped if it read a terminal. */
        if (!isatty(STDIN_FILENO))
            redirect(list, STDIN_FILENO, STDIN_FILENO);
        else if (facts->reads_stdin)
            return FAIL(error, "the compiler would read its input from the terminal; name a file "
                               "or redirect standard input");
    }
    redirect(list, run_stdout(run), STDOUT_FILENO);
    redirect(list, run->outputs[1].ends[1], STDERR_FILENO);
    return true;
}

static void add_library(struct run *run, struct redirections *list, struct strings *environment)
{
    int ends[2];
    if (run->library < 0 || (run->options.forkable && !forking_make_sockets(ends)))
        return;
    if (run->options.forkable) {
        run->process.control = ends[0];
        list->control = ends[1];
        redirect(list, list->control, PRELOAD_CONTROL);
    }
    redirect(list, run->library, PRELOAD_LIBRARY);
    forking_add_environment(&run->progress.invocation, run->options.forkable, environment);
}

/* No list of the options that name an output is ever complete, so the kernel keeps a side run to
 * scratch. A fork cannot shed the rule, which must therefore cover the folders that it moves to. */
static void confine(const struct run *run, struct strings *writable, struct strings *environment)
{
    strings_add(writable, run->family ? run->family : run->scratch.path);
    strings_add_format(environment, "TMPDIR=%s",
                       run->library >= 0 && run->options.forkable ? PRELOAD_FOLDER_PATH
                                                                  : run->scratch.path);
}

bool run_start_step(struct run *run, struct error *error)
{
    const struct invocation *invocation = &run->progress.invocation;
    struct redirections list = {.control = -1};
    struct strings environment = {0};
    strings_add_all(&environment, &invocation->environment);
    struct strings writable = {0};
    if (run->options.role != ROLE_REAL)
        confine(run, &writable, &environment);
    add_library(run, &list, &environment);
    redirect(&list, run->folder, PRELOAD_FOLDER);
    bool started = redirect_standard(run, &list, error);
    struct child_options options = {
        .command = &invocation->steps[run->progress.step],
        .folder = plan_recording(run->options.plan)->folder,
        .environment = &environment,
        .redirections = list.items,
        .redirection_count = list.count,
        .writable = writable.count ? &writable : NULL,
    };
    started = started && child_start(&run->process.child, &options, error);
    file_close(&list.control);
    strings_release(&environment);
    strings_release(&writable);
    if (started)
        watch_exit(run, run->process.child.exit_descriptor);
    if (started && run->progress.step == 0)
        run_start_clock(run);
    return started;
}

static bool watch_other(struct run *run, pid_t pid)
{
    run->process.exit_descriptor = (int)syscall(SYS_pidfd_open, pid, 0);
    if (run->process.exit_descriptor >= 0)
        watch_exit(run, run->process.exit_descriptor);
    return run->process.exit_descriptor >= 0;
}

void run_exchange_fork(struct run *run, struct fork *other)
{
    struct fork own = run->process.forked;
    run->process.forked = *other;
    *other = own;
    watch_exit(run, run->process.forked.control);
}

bool run_resume_fork(struct run *run)
{
    const int descriptors[PRELOAD_DESCRIPTORS] = {
        [PRELOAD_NEW_FOLDER] = run->folder,
        [PRELOAD_NEW_STDOUT] = run_stdout(run),
        [PRELOAD_NEW_STDERR] = run->outputs[1].ends[1],
    };
    watch_exit(run, run->process.forked.control);
    return forking_resume(&run->process.forked, descriptors);
}

/* Where the process cannot be found, the run ends when the compiler closes the channel. */
bool run_attach(struct run *run, struct error *error)
{
    struct run_channel *channel = &run->progress.channels[ADVISOR_UNKNOWN];
    if (run->progress.invocation.step_count || run->process.attached || run->progress.index ||
        !channel->reader)
        return true;
    pid_t holder = holder_find(channel->stream_path);
    if (!holder)
        holder = holder_find_by_arguments(channel->stream_path);
    if (!holder || !watch_other(run, holder_driver(holder)))
        return true;
    run->process.attached = holder;
    return run_channel_hold(channel, error);
}

void run_release_process(struct run *run)
{
    struct run_process *process = &run->process;
    watch_stop(&process->exit_watch);
    if (run->reaper) {
        reaper_kill(run->reaper, &process->forked);
        reaper_kill_child(run->reaper, &process->child);
    } else {
        child_release(&process->child, run->options.role == ROLE_REAL);
    }
    file_close(&process->control);
    file_close(&process->exit_descriptor);
    *process = (struct run_process){.control = -1, .exit_descriptor = -1};
}
