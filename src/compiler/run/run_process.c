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
    CHUNK = 65536,
    /* More than a pipe holds, yet an end even if a process that left the group keeps writing. */
    MOST_DRAINED_CHUNKS = 64,
    MOST_REDIRECTIONS = 6,
};

/* Returns whether there may be more to read now. */
static bool read_output(struct run_output *output)
{
    char bytes[CHUNK];
    struct run *run = output->run;
    ssize_t got = output->ends[0] >= 0 ? read(output->ends[0], bytes, sizeof bytes) : 0;
    if (got > 0 && run->events.output)
        run->events.output(run->options.data, output->number, bytes, (size_t)got);
    return got == CHUNK;
}

static void read_outputs(struct run *run)
{
    for (size_t i = 0; i < COUNT_OF(run->outputs); i++)
        read_output(&run->outputs[i]);
}

static void on_output(void *data)
{
    run_call(data, read_outputs);
}

void run_drain_outputs(struct run *run)
{
    for (size_t i = 0; i < COUNT_OF(run->outputs); i++)
        for (int chunks = 0; chunks < MOST_DRAINED_CHUNKS && read_output(&run->outputs[i]);)
            chunks++;
}

bool run_open_outputs(struct run *run, struct error *error)
{
    for (size_t i = 0; i < COUNT_OF(run->outputs); i++) {
        struct run_output *output = &run->outputs[i];
        output->run = run;
        output->number = STDOUT_FILENO + (int)i;
        if (pipe2(output->ends, O_CLOEXEC) != 0)
            return FAIL_ERRNO(error, "cannot make a pipe");
        fcntl(output->ends[0], F_SETFL, O_NONBLOCK);
        watch_start(&output->watch, run->options.loop, output->ends[0], POLLIN, on_output, run);
    }
    return true;
}

void run_close_outputs(struct run *run)
{
    for (size_t i = 0; i < COUNT_OF(run->outputs); i++) {
        watch_stop(&run->outputs[i].watch);
        file_close(&run->outputs[i].ends[0]);
        file_close(&run->outputs[i].ends[1]);
    }
}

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
    int saved_stdout;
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
    int out = options->inherit_stdout ? STDOUT_FILENO : run->outputs[0].ends[1];
    if (run->progress.invocation.stdout_file) {
        char *path = path_join(run->scratch.path, run->progress.invocation.stdout_file);
        out = list->saved_stdout = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
        if (out < 0)
            error_set_errno(error, "cannot make %s", path);
        else /* not O_APPEND, since LLVM goes back to patch an object's header */
            lseek(out, 0, SEEK_END);
        free(path);
    }
    redirect(list, out, STDOUT_FILENO);
    redirect(list, run->outputs[1].ends[1], STDERR_FILENO);
    return out >= 0;
}

static void add_library(struct run *run, struct redirections *list, struct strings *environment)
{
    int ends[2];
    if (run->library < 0 || !forking_make_sockets(ends))
        return;
    run->process.control = ends[0];
    list->control = ends[1];
    redirect(list, list->control, PRELOAD_CONTROL);
    redirect(list, run->library, PRELOAD_LIBRARY);
    forking_add_environment(&run->progress.invocation, environment);
}

bool run_start_step(struct run *run, struct error *error)
{
    const struct invocation *invocation = &run->progress.invocation;
    struct redirections list = {.saved_stdout = -1, .control = -1};
    struct strings environment = {0};
    strings_add_all(&environment, &invocation->environment);
    add_library(run, &list, &environment);
    redirect(&list, run->folder, PRELOAD_FOLDER);
    bool started = redirect_standard(run, &list, error);
    struct child_options options = {
        .command = &invocation->steps[run->progress.step],
        .folder = plan_recording(run->options.plan)->folder,
        .environment = &environment,
        .redirections = list.items,
        .redirection_count = list.count,
    };
    started = started && child_start(&run->process.child, &options, error);
    file_close(&list.saved_stdout);
    file_close(&list.control);
    strings_release(&environment);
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
        [PRELOAD_NEW_STDOUT] =
            run->options.inherit_stdout ? STDOUT_FILENO : run->outputs[0].ends[1],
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

/* Left without a host, a compiler that still has the channel would spin for ever. */
static void end_attached(const struct run *run)
{
    const char *path = run->progress.channels[ADVISOR_UNKNOWN].stream_path;
    pid_t holder = run->process.attached && path ? holder_find(path) : 0;
    if (holder)
        kill(holder, SIGTERM);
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
    end_attached(run);
    file_close(&process->control);
    file_close(&process->exit_descriptor);
    *process = (struct run_process){.control = -1, .exit_descriptor = -1};
}
