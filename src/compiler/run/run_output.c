#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>
#include <wchar.h>

#include "mlgodb/base/file.h"
#include "run_private.h"

enum {
    CHUNK = 65536,
    /* More than a pipe holds, yet an end even if a process that left the group keeps writing. */
    MOST_DRAINED_CHUNKS = 64,
    /* Enough to reach back past a stack dump. */
    MOST_COMPLAINTS = 4 * CHUNK,
};

static void keep_end(struct buffer *kept, const char *bytes, size_t size)
{
    if (kept->length > MOST_COMPLAINTS)
        buffer_consume(kept, kept->length / 2);
    buffer_append(kept, bytes, size);
}

static void show_reworded(struct run *run, struct buffer *text)
{
    if (text->length && run->events.output)
        run->events.output(run->options.data, STDERR_FILENO, text->data, text->length);
    buffer_release(text);
}

void run_end_rewording(struct run *run)
{
    struct buffer text = {0};
    if (run->rewording)
        rewording_end(run->rewording, &text);
    show_reworded(run, &text);
}

/* Returns whether there may be more to read now. */
static bool read_output(struct run_output *output)
{
    char bytes[CHUNK];
    struct run *run = output->run;
    ssize_t got = output->ends[0] >= 0 ? read(output->ends[0], bytes, sizeof bytes) : 0;
    if (got <= 0)
        return false;
    if (output->number == STDERR_FILENO)
        keep_end(&run->complaints, bytes, (size_t)got);
    if (output->number == STDOUT_FILENO && run->stdout_route == STDOUT_RELAYED) {
        buffer_append(&run->relayed, bytes, (size_t)got);
    } else if (output->number == STDERR_FILENO && run->rewording) {
        struct buffer text = {0};
        rewording_feed(run->rewording, bytes, (size_t)got, &text);
        show_reworded(run, &text);
    } else if (run->events.output) {
        run->events.output(run->options.data, output->number, bytes, (size_t)got);
    }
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

/* A compiler acts on the kind of its standard output: given a regular file, clang replaces the
 * path /dev/stdout itself. So it gets the user's kind, or else a pipe, and never a file of ours. */
static enum stdout_route choose_route(const struct run *run, const struct stat *own)
{
    bool measured = run->progress.invocation.stdout_file != NULL;
    if (!run->options.inherit_stdout)
        return measured ? STDOUT_RELAYED : STDOUT_EVENTS;
    if (measured && (S_ISFIFO(own->st_mode) || S_ISSOCK(own->st_mode)))
        return STDOUT_RELAYED;
    return measured && S_ISREG(own->st_mode) && !own->st_size ? STDOUT_READ_BACK : STDOUT_INHERITED;
}

bool run_open_outputs(struct run *run, struct error *error)
{
    struct stat own = {0};
    if (run->options.inherit_stdout)
        fstat(STDOUT_FILENO, &own);
    run->stdout_route = choose_route(run, &own);
    for (size_t i = 0; i < COUNT_OF(run->outputs); i++) {
        struct run_output *output = &run->outputs[i];
        output->run = run;
        output->number = STDOUT_FILENO + (int)i;
        bool as_socket = output->number == STDOUT_FILENO && S_ISSOCK(own.st_mode);
        if (as_socket ? socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, output->ends)
                      : pipe2(output->ends, O_CLOEXEC))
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

int run_stdout(const struct run *run)
{
    bool own = run->stdout_route == STDOUT_INHERITED || run->stdout_route == STDOUT_READ_BACK;
    return own ? STDOUT_FILENO : run->outputs[0].ends[1];
}

/* The file may also hold messages, after 2>&1, or what the debugger printed: a stream has no
 * orientation until its first use. */
static bool read_back(struct buffer *out)
{
    bool mixed = file_is_same("/proc/self/fd/1", "/proc/self/fd/2") || fwide(stdout, 0) != 0;
    return !mixed && file_read("/proc/self/fd/1", SIZE_MAX, out, NULL) && out->length;
}

void run_save_stdout(struct run *run)
{
    struct buffer written = {0};
    bool relayed = run->stdout_route == STDOUT_RELAYED;
    if (relayed || (run->stdout_route == STDOUT_READ_BACK && read_back(&written))) {
        const struct buffer *output = relayed ? &run->relayed : &written;
        char *path = path_join(run->scratch.path, run->progress.invocation.stdout_file);
        file_replace(path, buffer_text(output), output->length, NULL);
        free(path);
    }
    buffer_release(&written);
}

bool run_pass_on_stdout(struct run *run, struct error *error)
{
    const struct buffer *held = &run->relayed;
    if (!held->length || run->options.role != ROLE_REAL)
        return true;
    if (run->options.inherit_stdout)
        return file_write_all(STDOUT_FILENO, held->data, held->length) ||
               FAIL_ERRNO(error, "cannot write the compiler's output");
    if (run->events.output)
        run->events.output(run->options.data, STDOUT_FILENO, held->data, held->length);
    return true;
}
