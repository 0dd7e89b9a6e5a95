#include "run_channel.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "mlgodb/base/file.h"
#include "mlgodb/preload/protocol.h"

enum {
    CHUNK = 65536
};

static bool is_free_for_fifo(const char *path, struct error *error)
{
    struct stat status;
    if (lstat(path, &status) != 0)
        return true;
    if (!S_ISFIFO(status.st_mode))
        return FAIL(error, "%s exists and is not a FIFO; remove it or name another channel", path);
    return status.st_uid == geteuid() || FAIL(error, "the FIFO %s is another user's", path);
}

static int open_fifo(const char *path, int access, struct error *error)
{
    int descriptor = -1;
    if (mkfifo(path, 0600) == 0 || errno == EEXIST)
        descriptor = open(path, access | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC);
    if (descriptor < 0)
        error_set_errno(error, "cannot make the FIFO %s", path);
    return descriptor;
}

/* With both ends of the first open here, neither of the compiler's two opens can block. */
static bool open_both(struct run_channel *channel, const char *advice_path, const char *stream_path,
                      struct error *error)
{
    if (!is_free_for_fifo(advice_path, error) || !is_free_for_fifo(stream_path, error))
        return false;
    int advice_pipe = open_fifo(advice_path, O_RDWR, error);
    if (advice_pipe < 0)
        return false;
    if (flock(advice_pipe, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        close(advice_pipe);
        return FAIL(error, "another mlgodb is using %s", advice_path);
    }
    channel->advice_path = string_copy(advice_path);
    channel->stream_path = string_copy(stream_path);
    channel->advice_pipe = advice_pipe;
    channel->stream_pipe = open_fifo(stream_path, O_RDONLY, error);
    return channel->stream_pipe >= 0;
}

bool run_channel_open(struct run_channel *channel, const char *base, struct error *error)
{
    char *advice_path = string_format("%s.in", base);
    char *stream_path = string_format("%s.out", base);
    bool opened = open_both(channel, advice_path, stream_path, error);
    free(advice_path);
    free(stream_path);
    if (opened && !channel->reader)
        channel->reader = stream_reader_new();
    return opened;
}

bool run_channel_hold(struct run_channel *channel, struct error *error)
{
    int both = open(channel->stream_path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
    bool held = (both >= 0 && dup3(both, channel->stream_pipe, O_CLOEXEC) >= 0) ||
                FAIL_ERRNO(error, "cannot open %s", channel->stream_path);
    file_close(&both);
    channel->closed_by_compiler = false;
    return held;
}

void run_channel_copy(struct run_channel *to, const struct run_channel *from)
{
    *to = (struct run_channel){
        .reader = from->reader ? stream_reader_copy(from->reader) : NULL,
        .schema = from->schema ? schema_hold(from->schema) : NULL,
        .headers = from->headers,
        .new_module = from->new_module,
        .waiting = from->waiting,
        .number = from->number,
    };
    if (from->waiting) {
        buffer_append_text(&to->context, buffer_text(&from->context));
        buffer_assign(&to->observation, from->observation.data, from->observation.length);
    }
}

static void close_fifos(struct run_channel *channel)
{
    if (!channel->advice_path)
        return;
    watch_stop(&channel->read_watch);
    watch_stop(&channel->write_watch);
    unlink(channel->advice_path);
    unlink(channel->stream_path);
    file_close(&channel->advice_pipe);
    file_close(&channel->stream_pipe);
    free(channel->advice_path);
    free(channel->stream_path);
    channel->advice_path = NULL;
    channel->stream_path = NULL;
}

bool run_channel_hang_up(struct run_channel *channel)
{
    if (!channel->advice_path)
        return false;
    file_close(&channel->advice_pipe);
    channel->advice_pipe = open(channel->advice_path, O_WRONLY | O_NONBLOCK | O_CLOEXEC);
    bool held = channel->advice_pipe >= 0;
    close_fifos(channel);
    return held;
}

void run_channel_release(struct run_channel *channel)
{
    close_fifos(channel);
    if (channel->reader)
        stream_reader_free(channel->reader);
    if (channel->schema)
        schema_drop(channel->schema);
    buffer_release(&channel->context);
    buffer_release(&channel->observation);
    buffer_release(&channel->unsent);
    *channel = (struct run_channel){0};
}

static bool refuse_overlap(const char *what, struct error *error)
{
    return FAIL(error,
                "%s arrived while an observation was unanswered; back ends that run in parallel "
                "take each other's advice, so make them serial",
                what);
}

static bool take_header(struct run_channel *channel, const struct header *header,
                        struct error *error)
{
    if (channel->waiting)
        return refuse_overlap("another module's header", error);
    if (!header->advice)
        return FAIL(error, "its header describes no advice, as in a training log");
    struct schema *schema = schema_new(header->text, strlen(header->text), error);
    if (!schema)
        return false;
    if (channel->schema)
        schema_drop(channel->schema);
    channel->schema = schema;
    channel->headers++;
    channel->new_module = true;
    return true;
}

static bool take_observation(struct run_channel *channel, const struct stream_event *event,
                             struct error *error)
{
    int unread = 0;
    if (!channel->is_serial)
        ioctl(channel->advice_pipe, FIONREAD, &unread);
    if (channel->waiting || unread || channel->unsent.length)
        return refuse_overlap("a second observation", error);
    buffer_assign(&channel->context, event->context, strlen(event->context));
    buffer_assign(&channel->observation, event->bytes, event->size);
    channel->number = event->number;
    channel->waiting = true;
    return true;
}

static bool take_events(struct run_channel *channel, struct error *error)
{
    for (;;) {
        struct stream_event event;
        enum stream_event_kind kind = stream_reader_next(channel->reader, &event, error);
        if (kind == STREAM_NEEDS_MORE)
            return true;
        if (kind == STREAM_DAMAGED ||
            (kind == STREAM_HEADER && !take_header(channel, event.header, error)) ||
            (kind == STREAM_OBSERVATION && !take_observation(channel, &event, error)))
            return false;
    }
}

ptrdiff_t run_channel_read(struct run_channel *channel, struct error *error)
{
    char bytes[CHUNK];
    ssize_t got = read(channel->stream_pipe, bytes, sizeof bytes);
    channel->closed_by_compiler = got == 0;
    if (got <= 0)
        return 0;
    stream_reader_feed(channel->reader, bytes, (size_t)got);
    return take_events(channel, error) ? got : -1;
}

double run_channel_age(const struct run_channel *channel)
{
    struct stat status;
    struct timespec now;
    if (fstat(channel->stream_pipe, &status) != 0 || clock_gettime(CLOCK_REALTIME, &now) != 0)
        return 0;
    return (double)(now.tv_sec - status.st_mtim.tv_sec) +
           (double)(now.tv_nsec - status.st_mtim.tv_nsec) / 1e9;
}

static void send_more(void *data)
{
    struct run_channel *channel = data;
    ssize_t sent = write(channel->advice_pipe, channel->unsent.data, channel->unsent.length);
    if (sent > 0)
        buffer_consume(&channel->unsent, (size_t)sent);
    if (!channel->unsent.length)
        watch_stop(&channel->write_watch);
}

void run_channel_answer(struct run_channel *channel, struct loop *loop, const void *advice)
{
    channel->waiting = false;
    channel->new_module = false;
    buffer_assign(&channel->unsent, advice, channel->schema->advice->size);
    send_more(channel);
    if (channel->unsent.length)
        watch_start(&channel->write_watch, loop, channel->advice_pipe, POLLOUT, send_more, channel);
}

void run_channel_set_spinning(struct run_channel *channel, bool spinning)
{
    if (spinning != channel->spinning)
        fchmod(channel->advice_pipe, 0600 | (spinning ? PRELOAD_SPIN_MODE : 0));
    channel->spinning = spinning;
}
