#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "mlgodb/base/file.h"
#include "mlgodb/base/text.h"
#include "mlgodb/cli/common.h"
#include "mlgodb/cli/corpus_options.h"
#include "mlgodb/corpus/environment.h"
#include "mlgodb/wire/json.h"

enum {
    CHUNK = 65536
};

struct server {
    const struct arguments *arguments;
    struct loop *loop;
    struct corpus *corpus; /* NULL without --corpus */
    struct recording recording;
    struct environment *environment;
    struct watch reader;
    struct watch writer;
    struct buffer input;
    struct buffer output;
    bool replying;   /* a request is being carried out */
    bool discarding; /* the rest of a line that was too long */
    bool input_ended;
    int write_errno;
};

/* It writes no more than a pipe takes at once, so a client that stalls cannot block a signal. */
static void on_writable(void *data)
{
    struct server *server = data;
    struct buffer *output = &server->output;
    ssize_t written =
        write(STDOUT_FILENO, output->data, output->length < PIPE_BUF ? output->length : PIPE_BUF);
    if (written > 0)
        buffer_consume(output, (size_t)written);
    else if (errno != EINTR && errno != EAGAIN)
        server->write_errno = errno;
    if (!output->length)
        watch_stop(&server->writer);
}

static void reply(void *data, const char *line)
{
    struct server *server = data;
    buffer_printf(&server->output, "%s\n", line);
    watch_start(&server->writer, server->loop, STDOUT_FILENO, POLLOUT, on_writable, server);
    server->replying = false;
}

static void reply_with_error(struct server *server, const struct error *error)
{
    struct buffer line = {0};
    buffer_append_text(&line, "{\"error\":");
    json_append_string(&line, error->message);
    buffer_append_byte(&line, '}');
    reply(server, line.data);
    buffer_release(&line);
}

static void serve_line(struct server *server, const char *line, size_t length)
{
    size_t start = text_mark_length(line);
    if (start + strspn(line + start, " \t\r\n") >= length)
        return;
    struct error error;
    json_error_t fault;
    json_t *request = json_loadb(line + start, length - start, JSON_DECODE_ANY, &fault);
    server->replying = true;
    if (!(request ? environment_request(server->environment, request, &error)
                  : FAIL(&error, "not valid JSON: %s", fault.text)))
        reply_with_error(server, &error);
    json_decref(request);
}

/* Takes one line, or what there is of a line that is too long. False if it needs more input. */
static bool serve_next(struct server *server)
{
    struct buffer *input = &server->input;
    const char *end = memchr(buffer_text(input), '\n', input->length);
    size_t length = end ? (size_t)(end - input->data) : input->length;
    bool too_long = length > WIRE_MAX_LINE;
    if (!input->length || (!end && !too_long && !server->input_ended))
        return false;
    if (too_long && !server->discarding) {
        struct error error;
        error_set(&error, "the request is longer than the limit of %d MiB", WIRE_MAX_LINE >> 20);
        reply_with_error(server, &error);
    } else if (!server->discarding) {
        serve_line(server, input->data, length);
    }
    server->discarding = !end;
    buffer_consume(input, length + (end != NULL));
    return true;
}

static void on_readable(void *data)
{
    struct server *server = data;
    ssize_t got = read(STDIN_FILENO, buffer_reserve(&server->input, CHUNK), CHUNK);
    if (got > 0)
        buffer_commit(&server->input, (size_t)got);
    else if (got == 0 || (errno != EINTR && errno != EAGAIN))
        server->input_ended = true;
    watch_stop(&server->reader);
}

/* Requests are served one at a time, so a client may send several ahead. */
static int serve(struct server *server)
{
    for (;;) {
        bool idle = !server->replying && !server->output.length;
        if (idle && serve_next(server))
            continue;
        if (idle && server->input_ended)
            return EXIT_FINE;
        if (idle)
            watch_start(&server->reader, server->loop, STDIN_FILENO, POLLIN, on_readable, server);
        loop_once(server->loop, -1);
        int signal_number = cli_take_signal(server->loop);
        if (signal_number)
            return 128 + signal_number;
        if (server->write_errno == EPIPE)
            return EXIT_FINE;
        if (server->write_errno) {
            cli_say("cannot write to standard output: %s", strerror(server->write_errno));
            return EXIT_TROUBLE;
        }
    }
}

static bool set_up(struct server *server, struct error *error)
{
    const struct arguments *arguments = server->arguments;
    const char *path = arguments_text(arguments, "corpus");
    const char *out = arguments_text(arguments, "out");
    if (out && !*out)
        return FAIL(error, "--out needs the name of a folder");
    if (path)
        server->corpus = cli_corpus(arguments, path, error);
    if ((path && !server->corpus) || !cli_recording(arguments, true, &server->recording, error) ||
        (out && !folder_make(out, 0777, error)))
        return false;
    server->environment = environment_new(
        &(struct environment_options){.loop = server->loop,
                                      .recording = &server->recording,
                                      .corpus = server->corpus,
                                      .out = out,
                                      .sites = arguments_have(arguments, "sites"),
                                      .no_checkpoints = arguments_have(arguments, "no-checkpoints"),
                                      .timeout = arguments_number(arguments, "timeout", 0),
                                      .reply = reply,
                                      .data = server});
    return true;
}

static int run_env(const struct arguments *arguments)
{
    struct error error;
    struct server server = {.arguments = arguments, .loop = cli_loop()};
    int status = set_up(&server, &error) ? serve(&server) : cli_fail(EXIT_TROUBLE, &error);
    watch_stop(&server.reader);
    watch_stop(&server.writer);
    if (!environment_free(server.environment, &error))
        status = cli_fail(status ? status : EXIT_TROUBLE, &error);
    corpus_free(server.corpus);
    recording_release(&server.recording);
    buffer_release(&server.input);
    buffer_release(&server.output);
    loop_free(server.loop);
    return status;
}

static const struct option_spec option_traces = {
    .name = "out", .type = OPTION_TEXT, .value = "DIR", .help = "keep each episode's trace here"};

const struct subcommand subcommand_env = {
    .name = "env",
    .usage = "[OPTIONS]",
    .summary = "serve ml-compiler-opt's gym loop as JSON lines on stdin and stdout",
    .example = "echo '{\"reset\":[\"clang-22\",\"-Oz\",\"-c\",\"image.c\"]}' | mlgodb env",
    .options =
        (const struct option_spec *const[]){
            &option_corpus, CORPUS_OPTIONS, &option_advisor, &option_score, &option_objective,
            &option_no_plugin, &option_timeout, &option_launcher, &option_size_cap, &option_sites,
            &option_no_checkpoints, &option_traces, NULL},
    .run = run_env,
};
