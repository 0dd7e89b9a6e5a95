#include "mlgodb/base/capture.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    CHUNK = 65536,
    MOST_KEPT = 1 << 30
};

static void close_stream(struct watch *watch)
{
    if (watch->loop)
        close(watch->descriptor);
    watch_stop(watch);
}

/* Returns whether there may be more to read now. */
static bool read_stream(struct watch *watch, struct buffer *into)
{
    if (!watch->loop)
        return false;
    ssize_t got = read(watch->descriptor, buffer_reserve(into, CHUNK), CHUNK);
    if (got > 0)
        buffer_commit(into, (size_t)got);
    if (got == 0 || (got < 0 && errno != EAGAIN) || into->length > MOST_KEPT)
        close_stream(watch);
    return got > 0;
}

static void on_out(void *data)
{
    struct capture *capture = data;
    read_stream(&capture->out_watch, &capture->out);
}

static void on_err(void *data)
{
    struct capture *capture = data;
    read_stream(&capture->err_watch, &capture->err);
}

static void stop(struct capture *capture)
{
    watch_stop(&capture->exit_watch);
    timer_stop(&capture->timer);
    child_release(&capture->child, false);
    while (read_stream(&capture->out_watch, &capture->out) ||
           read_stream(&capture->err_watch, &capture->err))
        continue;
    close_stream(&capture->out_watch);
    close_stream(&capture->err_watch);
}

static void finish(struct capture *capture, int status)
{
    stop(capture);
    capture->status = status;
    capture->shortage = shortage_cause(status, buffer_text(&capture->err), capture->kills);
    capture->finished = true;
    if (capture->callback)
        capture->callback(capture->data);
}

static void on_child_exit(void *data)
{
    struct capture *capture = data;
    finish(capture, child_wait(&capture->child, NULL));
}

static void on_timeout(void *data)
{
    struct capture *capture = data;
    capture->timed_out = true;
    finish(capture, 124);
}

/* Watches a new pipe and returns its writing end, or -1. */
static int open_stream(struct capture *capture, struct loop *loop, struct watch *watch,
                       loop_callback *callback)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return -1;
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    watch_start(watch, loop, ends[0], POLLIN, callback, capture);
    return ends[1];
}

bool capture_start(struct capture *capture, struct loop *loop, const struct child_options *options,
                   double seconds, loop_callback *callback, void *data, struct error *error)
{
    capture_release(capture);
    capture->callback = callback;
    capture->data = data;
    capture->kills = shortage_count_kills();
    int out = open_stream(capture, loop, &capture->out_watch, on_out);
    int err = open_stream(capture, loop, &capture->err_watch, on_err);

    struct child_options piped = *options;
    struct redirection *all = memory_allocate(options->redirection_count + 2, sizeof *all);
    all[0] = (struct redirection){.from = out, .to = STDOUT_FILENO};
    all[1] = (struct redirection){.from = err, .to = STDERR_FILENO};
    for (size_t i = 0; i < options->redirection_count; i++)
        all[i + 2] = options->redirections[i];
    piped.redirections = all;
    piped.redirection_count += 2;
    bool started = out >= 0 && err >= 0 ? child_start(&capture->child, &piped, error)
                                        : FAIL_ERRNO(error, "cannot make a pipe");
    free(all);
    if (out >= 0)
        close(out);
    if (err >= 0)
        close(err);
    if (!started) {
        capture_release(capture);
        return false;
    }
    watch_start(&capture->exit_watch, loop, capture->child.exit_descriptor, POLLIN, on_child_exit,
                capture);
    if (seconds > 0)
        timer_start(&capture->timer, loop, seconds, on_timeout, capture);
    return true;
}

bool capture_run(struct capture *capture, const struct child_options *options, double seconds,
                 struct error *error)
{
    struct loop *loop = loop_new();
    bool started = capture_start(capture, loop, options, seconds, NULL, NULL, error);
    while (started && !capture->finished)
        loop_once(loop, -1);
    loop_free(loop);
    return started;
}

void capture_release(struct capture *capture)
{
    stop(capture);
    buffer_release(&capture->out);
    buffer_release(&capture->err);
    *capture = (struct capture){0};
}
