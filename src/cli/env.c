#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "mlgodb/base/text.h"
#include "mlgodb/cli/common.h"
#include "mlgodb/cli/corpus_options.h"
#include "mlgodb/corpus/episode.h"
#include "mlgodb/wire/json.h"

enum {
    CHUNK = 65536
};

struct server {
    const struct arguments *arguments;
    struct loop *loop;
    struct corpus *corpus; /* NULL without --corpus */
    struct recording recording;
    struct episode *episode;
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

static bool find_module(const struct server *server, const char *name,
                        struct episode_options *options, struct error *error)
{
    if (!server->corpus)
        return FAIL(error, "a reset to a module needs --corpus; a command goes in a list");
    if (!corpus_find(server->corpus, name, &options->module, error))
        return false;
    options->corpus = server->corpus;
    options->name = corpus_name(server->corpus, options->module);
    return true;
}

static bool read_command(const json_t *words, struct strings *command, struct buffer *name,
                         struct error *error)
{
    strings_release(command);
    for (size_t i = 0; json_is_string(json_array_get(words, i)); i++)
        strings_add(command, json_string_value(json_array_get(words, i)));
    strings_quote(command, name);
    return (command->count && command->count == json_array_size(words)) ||
           FAIL(error, "reset takes a module's name, or a command as a list of strings");
}

static bool reset(struct server *server, const json_t *target, struct error *error)
{
    struct buffer name = {0};
    struct episode_options options = {.loop = server->loop,
                                      .recording = &server->recording,
                                      .sites = arguments_have(server->arguments, "sites"),
                                      .timeout = arguments_number(server->arguments, "timeout", 0),
                                      .reply = reply,
                                      .data = server};
    bool valid = json_is_string(target)
                     ? find_module(server, json_string_value(target), &options, error)
                     : read_command(target, &server->recording.command, &name, error);
    if (valid) {
        options.name = options.corpus ? options.name : name.data;
        episode_free(server->episode);
        server->episode = episode_start(&options);
    }
    buffer_release(&name);
    return valid;
}

static bool carry_out(struct server *server, const json_t *request, struct error *error)
{
    const json_t *target = json_object_get(request, "reset");
    const json_t *advice = json_object_get(request, "step");
    if (!target == !advice)
        return FAIL(error, "a request is {\"reset\":MODULE}, {\"reset\":[ARGV...]} or "
                           "{\"step\":ADVICE}");
    if (target)
        return reset(server, target, error);
    return server->episode ? episode_step(server->episode, advice, error)
                           : FAIL(error, "no episode has begun; send a reset");
}

static void serve_line(struct server *server, const char *line, size_t length)
{
    size_t start = text_mark_length(line);
    if (start + strspn(line + start, " \t\r\n") >= length)
        return;
    struct error error;
    json_error_t fault;
    json_t *request = json_loadb(line + start, length - start, JSON_DECODE_ANY, &fault);
    server->replying = request ? carry_out(server, request, &error)
                               : FAIL(&error, "not valid JSON: %s", fault.text);
    if (!server->replying)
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
    const char *path = arguments_text(server->arguments, "corpus");
    if (path)
        server->corpus = cli_corpus(server->arguments, path, error);
    return (!path || server->corpus) &&
           cli_recording(server->arguments, true, &server->recording, error);
}

static int run_env(const struct arguments *arguments)
{
    struct error error;
    struct server server = {.arguments = arguments, .loop = cli_loop()};
    int status = set_up(&server, &error) ? serve(&server) : cli_fail(EXIT_TROUBLE, &error);
    watch_stop(&server.reader);
    watch_stop(&server.writer);
    episode_free(server.episode);
    corpus_free(server.corpus);
    recording_release(&server.recording);
    buffer_release(&server.input);
    buffer_release(&server.output);
    loop_free(server.loop);
    return status;
}

const struct subcommand subcommand_env = {
    .name = "env",
    .usage = "[OPTIONS]",
    .summary = "serve ml-compiler-opt's gym loop as JSON lines on stdin and stdout",
    .example = "echo '{\"reset\":[\"clang-22\",\"-Oz\",\"-c\",\"image.c\"]}' | mlgodb env",
    .options =
        (const struct option_spec *const[]){&option_corpus, CORPUS_OPTIONS, &option_advisor,
                                            &option_score, &option_objective, &option_no_plugin,
                                            &option_timeout, &option_launcher, &option_size_cap,
                                            &option_sites, NULL},
    .run = run_env,
};
