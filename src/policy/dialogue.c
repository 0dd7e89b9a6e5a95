#include "dialogue.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "mlgodb/base/file.h"
#include "mlgodb/wire/header.h"

enum {
    CHUNK = 65536,
    MOST_ERRORS = 65536,
    QUOTED = 60,
    GRACE_SECONDS = 2,
};

static void close_watched(struct watch *watch)
{
    if (watch->loop)
        close(watch->descriptor);
    watch_stop(watch);
}

/* Returns how many bytes came. */
static size_t read_watched(struct watch *watch, struct buffer *into)
{
    if (!watch->loop)
        return 0;
    ssize_t got = read(watch->descriptor, buffer_reserve(into, CHUNK), CHUNK);
    buffer_commit(into, got > 0 ? (size_t)got : 0);
    if (got == 0 || (got < 0 && errno != EAGAIN && errno != EINTR))
        close_watched(watch);
    return got > 0 ? (size_t)got : 0;
}

static void on_errors(void *data)
{
    struct dialogue *dialogue = data;
    read_watched(&dialogue->error_watch, &dialogue->errors);
    if (dialogue->errors.length > 2 * (size_t)MOST_ERRORS)
        buffer_consume(&dialogue->errors, dialogue->errors.length - MOST_ERRORS);
}

void dialogue_stop(struct dialogue *dialogue)
{
    if (dialogue->state == DIALOGUE_STOPPED)
        return;
    timer_stop(&dialogue->timer);
    watch_stop(&dialogue->exit_watch);
    watch_stop(&dialogue->input_watch);
    child_release(&dialogue->child, false);
    file_close(&dialogue->input);
    on_errors(dialogue);
    close_watched(&dialogue->error_watch);
    close_watched(&dialogue->output_watch);
    dialogue->state = DIALOGUE_STOPPED;
}

/* The trouble has been set. */
static void break_off(struct dialogue *dialogue, bool misbehaved)
{
    dialogue_stop(dialogue);
    dialogue->misbehaved = misbehaved;
    dialogue->state = DIALOGUE_BROKEN;
}

static void refuse_extra(struct dialogue *dialogue, const char *extra)
{
    size_t length = strcspn(extra, "\n");
    error_set(&dialogue->trouble,
              "it wrote more than one line for a decision ('%.*s'); other output belongs on stderr",
              length < QUOTED ? (int)length : QUOTED, extra);
    dialogue->has_reply = false;
    break_off(dialogue, true);
}

static void read_output(struct dialogue *dialogue)
{
    struct buffer *reply = &dialogue->reply;
    size_t before = reply->length;
    size_t got = read_watched(&dialogue->output_watch, reply);
    if (!got)
        return;
    const char *end = memchr(reply->data + before, '\n', got);
    size_t length = end ? (size_t)(end - reply->data) : reply->length;
    if (dialogue->state != DIALOGUE_WAITING) {
        refuse_extra(dialogue, reply->data + before);
    } else if (length > WIRE_MAX_LINE) {
        error_set(&dialogue->trouble, "its reply is longer than the limit of %d MiB for a line",
                  WIRE_MAX_LINE >> 20);
        break_off(dialogue, true);
    } else if (end && length + 1 < reply->length) {
        refuse_extra(dialogue, end + 1);
    } else if (end && dialogue->unsent.length) {
        error_set(&dialogue->trouble, "it replied before it had read the whole decision");
        break_off(dialogue, true);
    } else if (end) {
        buffer_truncate(reply, length);
        timer_stop(&dialogue->timer);
        dialogue->state = DIALOGUE_IDLE;
        dialogue->has_reply = true;
    }
}

static void on_output(void *data)
{
    struct dialogue *dialogue = data;
    bool waited = dialogue->state == DIALOGUE_WAITING;
    read_output(dialogue);
    if (waited && dialogue->state != DIALOGUE_WAITING)
        dialogue->settled(dialogue->data);
}

static void on_child_exit(void *data)
{
    struct dialogue *dialogue = data;
    bool waited = dialogue->state == DIALOGUE_WAITING;
    read_output(dialogue);
    if (dialogue->state != DIALOGUE_BROKEN) {
        bool signalled = false;
        int status = child_wait(&dialogue->child, &signalled);
        if (signalled)
            error_set(&dialogue->trouble, "it was killed by signal %d (%s)", status - 128,
                      strsignal(status - 128));
        else
            error_set(&dialogue->trouble, "it exited with status %d", status);
        break_off(dialogue, !dialogue->has_reply || status != 0);
    }
    if (waited)
        dialogue->settled(dialogue->data);
}

static void on_timeout(void *data)
{
    struct dialogue *dialogue = data;
    error_set(&dialogue->trouble, "it gave no reply within %g s%s", dialogue->timeout,
              dialogue->output_watch.loop
                  ? "; it must end each reply with a newline and flush its stdout"
                  : ", and has closed its stdout");
    break_off(dialogue, true);
    dialogue->settled(dialogue->data);
}

/* If the child no longer reads, its exit or the timer says so. */
static void write_input(void *data)
{
    struct dialogue *dialogue = data;
    struct buffer *unsent = &dialogue->unsent;
    ssize_t written = write(dialogue->input, unsent->data, unsent->length);
    if (written > 0)
        buffer_consume(unsent, (size_t)written);
    if (unsent->length && (written >= 0 || errno == EAGAIN || errno == EINTR))
        watch_start(&dialogue->input_watch, dialogue->loop, dialogue->input, POLLOUT, write_input,
                    dialogue);
    else
        watch_stop(&dialogue->input_watch);
}

/* Returns mlgodb's end, which does not block, or -1. */
static int open_pipe(struct redirection *redirection, int standard)
{
    int ends[2] = {-1, -1};
    bool writes = standard == STDIN_FILENO;
    if (pipe2(ends, O_CLOEXEC) == 0)
        fcntl(ends[writes], F_SETFL, O_NONBLOCK);
    *redirection = (struct redirection){.from = ends[!writes], .to = standard};
    return ends[writes];
}

bool dialogue_start(struct dialogue *dialogue, const char *command, struct error *error)
{
    dialogue_stop(dialogue);
    buffer_clear(&dialogue->errors);
    struct redirection redirections[3];
    int ends[3];
    for (int standard = 0; standard < 3; standard++)
        ends[standard] = open_pipe(&redirections[standard], standard);
    struct strings words = {0};
    strings_add_shell(&words, command, NULL);
    struct child_options options = {
        .command = &words, .redirections = redirections, .redirection_count = 3};
    bool started = ends[0] >= 0 && ends[1] >= 0 && ends[2] >= 0
                       ? child_start(&dialogue->child, &options, error)
                       : FAIL_ERRNO(error, "cannot make a pipe");
    strings_release(&words);
    for (int standard = 0; standard < 3; standard++) {
        file_close(&redirections[standard].from);
        if (!started)
            file_close(&ends[standard]);
    }
    if (!started)
        return false;
    struct loop *loop = dialogue->loop;
    dialogue->input = ends[STDIN_FILENO];
    watch_start(&dialogue->error_watch, loop, ends[STDERR_FILENO], POLLIN, on_errors, dialogue);
    watch_start(&dialogue->output_watch, loop, ends[STDOUT_FILENO], POLLIN, on_output, dialogue);
    watch_start(&dialogue->exit_watch, loop, dialogue->child.exit_descriptor, POLLIN, on_child_exit,
                dialogue);
    dialogue->state = DIALOGUE_IDLE;
    return true;
}

void dialogue_poll(struct dialogue *dialogue)
{
    on_errors(dialogue);
    if (dialogue->state == DIALOGUE_IDLE)
        read_output(dialogue);
}

void dialogue_send(struct dialogue *dialogue, const char *line)
{
    buffer_clear(&dialogue->reply);
    buffer_clear(&dialogue->unsent);
    buffer_printf(&dialogue->unsent, "%s\n", line);
    dialogue->has_reply = false;
    dialogue->state = DIALOGUE_WAITING;
    timer_start(&dialogue->timer, dialogue->loop, dialogue->timeout, on_timeout, dialogue);
    write_input(dialogue);
}

/* Its output is read and dropped meanwhile, so that it cannot block on a full pipe. */
static void await_exit(struct dialogue *dialogue)
{
    double deadline = clock_now() + GRACE_SECONDS;
    while (clock_now() < deadline) {
        const struct watch *output = &dialogue->output_watch;
        const struct watch *errors = &dialogue->error_watch;
        struct pollfd polled[] = {
            {.fd = dialogue->child.exit_descriptor, .events = POLLIN},
            {.fd = output->loop ? output->descriptor : -1, .events = POLLIN},
            {.fd = errors->loop ? errors->descriptor : -1, .events = POLLIN},
        };
        int milliseconds = (int)(fmax(deadline - clock_now(), 0) * 1000) + 1;
        if (poll(polled, COUNT_OF(polled), milliseconds) < 0 || polled[0].revents)
            return;
        buffer_clear(&dialogue->reply);
        read_watched(&dialogue->output_watch, &dialogue->reply);
        on_errors(dialogue);
    }
}

void dialogue_end(struct dialogue *dialogue)
{
    if (dialogue->child.pid > 0) {
        watch_stop(&dialogue->input_watch);
        file_close(&dialogue->input);
        await_exit(dialogue);
    }
    dialogue_stop(dialogue);
    buffer_release(&dialogue->reply);
    buffer_release(&dialogue->errors);
    buffer_release(&dialogue->unsent);
}
