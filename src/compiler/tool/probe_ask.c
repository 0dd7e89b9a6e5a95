/* Putting a question to a compiler, or to whatever stands in its place. */
#include "mlgodb/compiler/tool/probe.h"

#include <signal.h>
#include <sys/signalfd.h>

#include "mlgodb/base/file.h"

static void on_signal(void *data)
{
    *(bool *)data = true;
}

/* The signal is left pending, for the main loop to act on. */
static void wait_unless_interrupted(struct loop *loop, struct capture *answer)
{
    sigset_t endings;
    sigemptyset(&endings);
    sigaddset(&endings, SIGHUP);
    sigaddset(&endings, SIGINT);
    sigaddset(&endings, SIGTERM);
    int signals = signalfd(-1, &endings, SFD_CLOEXEC);
    struct watch watch = {0};
    bool interrupted = false;
    if (signals >= 0)
        watch_start(&watch, loop, signals, POLLIN, on_signal, &interrupted);
    while (!answer->finished && !interrupted)
        loop_once(loop, -1);
    watch_stop(&watch);
    file_close(&signals);
    if (answer->finished)
        return;
    capture_release(answer);
    *answer = (struct capture){.status = 124, .timed_out = true, .finished = true};
}

/* A wrapper may hang on anything. If it answers more slowly than a whole compile may take, that
 * compile would time out too. */
static bool ask_wrapper(const struct child_options *options, double timeout, struct capture *answer,
                        struct error *error)
{
    struct loop *loop = loop_new();
    double seconds = timeout > 0 && timeout < PROBE_SECONDS ? timeout : PROBE_SECONDS;
    bool started = capture_start(answer, loop, options, seconds, NULL, NULL, error);
    if (started)
        wait_unless_interrupted(loop, answer);
    loop_free(loop);
    return started;
}

bool probe_ask(const struct tool *tool, const struct tool_place *place,
               const struct strings *command, struct capture *answer, struct error *error)
{
    struct strings environment = {0};
    if (place->environment)
        strings_add_all(&environment, place->environment);
    strings_add(&environment, CACHE_OFF);
    struct child_options options = {
        .command = command, .folder = place->folder, .environment = &environment};
    bool ran = tool->direct ? capture_run(answer, &options, PROBE_SECONDS, error)
                            : ask_wrapper(&options, place->timeout, answer, error);
    strings_release(&environment);
    return ran;
}
