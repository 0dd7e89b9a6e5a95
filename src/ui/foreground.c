/* `shell` and `edit`: programs that have the terminal while the loop goes on turning. Unlike a
 * compiler, they stay in mlgodb's process group, so that they can read it and get its signals. */
#include "outside.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "mlgodb/base/file.h"
#include "mlgodb/trace/sources.h"
#include "screen.h"
#include "terminal.h"
#include "unasked.h"

struct guest {
    pid_t pid;
    int exit_descriptor;
    struct watch watch;
    char *edited; /* the file, or NULL for a shell */
    uint64_t stamp;
};

static bool spawn(const struct strings *words, bool on_terminal, pid_t *pid, struct error *error)
{
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_t actions;
    sigset_t none;
    sigset_t all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    posix_spawn_file_actions_init(&actions);
    int device = on_terminal ? terminal_lend() : -1;
    for (int descriptor = STDIN_FILENO; device >= 0 && descriptor <= STDERR_FILENO; descriptor++)
        posix_spawn_file_actions_adddup2(&actions, device, descriptor);
    int failure = posix_spawn(pid, words->items[0], &actions, &attributes, words->items, environ);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    if (!failure)
        return true;
    terminal_reclaim();
    errno = failure;
    return FAIL_ERRNO(error, "cannot run %s", words->items[0]);
}

/* The command sees to the rest, after this turn of the loop. */
static void on_end(void *data)
{
    struct guest *guest = data;
    watch_stop(&guest->watch);
}

/* The script of sh gets the two words as $1 and $2. */
static struct guest *start(struct call *call, const char *script, const char *first,
                           const char *second)
{
    const struct ui *ui = call->data;
    const char *const parts[] = {"/bin/sh", "-c", script, "mlgodb", first, second};
    struct strings words = {0};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        strings_add(&words, parts[i]);
    pid_t pid = 0;
    bool started = spawn(&words, ui->has_terminal, &pid, call->error);
    strings_release(&words);
    if (!started)
        return NULL;
    struct guest *guest = memory_allocate(1, sizeof *guest);
    *guest = (struct guest){.pid = pid, .exit_descriptor = (int)syscall(SYS_pidfd_open, pid, 0)};
    if (guest->exit_descriptor >= 0)
        watch_start(&guest->watch, session_loop(call->session), guest->exit_descriptor, POLLIN,
                    on_end, guest);
    return guest;
}

static enum command_result await(struct call *call)
{
    struct guest *guest = call->state;
    int status = 0;
    if (call->cancelled)
        kill(guest->pid, SIGHUP);
    else if (waitpid(guest->pid, &status, guest->exit_descriptor >= 0 ? WNOHANG : 0) == 0)
        return COMMAND_WAITING;
    watch_stop(&guest->watch);
    file_close(&guest->exit_descriptor);
    terminal_reclaim();
    if (guest->edited && file_stamp(guest->edited) != guest->stamp)
        buffer_printf(call->aside, "%s was saved. If it differs, start again to compile it.\n",
                      path_base(guest->edited));
    status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
    /* An interactive shell's status is only that of the last thing typed. */
    bool succeeded = !status || (!guest->edited && !*call->argument) ||
                     FAIL(call->error, "%s ended with status %d",
                          guest->edited ? "the editor, from $EDITOR," : "the command", status);
    free(guest->edited);
    free(guest);
    return command_result_of(succeeded);
}

static const char *variable_or(const char *name, const char *fallback)
{
    const char *value = getenv(name);
    return value && *value ? value : fallback;
}

enum command_result command_shell(struct call *call)
{
    /* The screen would hide the output at once. */
    static const char pausing[] = "trap : INT QUIT; \"$1\" -c \"$2\"; status=$?\n"
                                  "printf '[Press Enter to return to mlgodb]'; read -r _\n"
                                  "exit $status";
    const struct ui *ui = call->data;
    const char *script = !*call->argument   ? "exec \"$1\""
                         : ui->has_terminal ? pausing
                                            : "exec \"$1\" -c \"$2\"";
    if (call->first)
        call->state = start(call, script, variable_or("SHELL", "/bin/sh"), call->argument);
    return call->state ? await(call) : COMMAND_FAILED;
}

/* The caller frees the path. */
static char *find_place(struct ui *ui, int64_t *line, struct error *error)
{
    view_refresh(ui);
    const struct view *view = &ui->view;
    const char *folder = NULL;
    const char *file = NULL;
    const struct fate *unasked = decisions_unasked(ui);
    if (unasked) {
        file = unasked->site.file;
        *line = unasked->site.line;
    } else if (view->decision && view->decision->has_site) {
        folder = view->decision->site.folder;
        file = view->decision->site.file;
        *line = view->decision->site.line;
    } else if (view->subject && view->subject->range.line_count) {
        file = view->subject->range.file;
        *line = view->subject->range.lines[0];
    }
    char *path = file ? timeline_locate_source(ui_timeline(ui), folder, file) : NULL;
    if (path && file_exists(path))
        return path;
    if (!file)
        error_set(error, "no source line is known for this decision");
    else if (path)
        error_set(error, "%s is only in the pack", file);
    else
        error_set(error, "cannot find the file %s", file);
    free(path);
    return NULL;
}

static struct guest *start_editor(struct call *call)
{
    int64_t line = 0;
    char *path = find_place(call->data, &line, call->error);
    if (!path)
        return NULL;
    char *absolute = path_absolute(path);
    char *script =
        string_format("exec %s \"$@\"", variable_or("EDITOR", variable_or("VISUAL", "vi")));
    char *position = string_format("+%" PRId64, line > 0 ? line : 1);
    uint64_t stamp = file_stamp(absolute);
    struct guest *guest = start(call, script, position, absolute);
    if (guest) {
        guest->edited = string_copy(absolute);
        guest->stamp = stamp;
    }
    free(position);
    free(script);
    free(absolute);
    free(path);
    return guest;
}

enum command_result command_edit(struct call *call)
{
    if (!call->state && (call->cancelled || !session_fetch_row(call->session, USES_SITE)))
        return COMMAND_WAITING;
    if (!call->state)
        call->state = start_editor(call);
    return call->state ? await(call) : COMMAND_FAILED;
}
