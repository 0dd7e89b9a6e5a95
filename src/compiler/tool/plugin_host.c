/* The small host of the plugin's check. A file of advice, which the probe has, will not do here:
 * which eviction is legal depends on the observation. */
#include "plugin_private.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "mlgodb/base/file.h"
#include "mlgodb/trace/site.h"
#include "mlgodb/wire/stream.h"

enum {
    CHUNK = 1 << 16,
    TRIAL_SECONDS = 60,
    LONGEST_OUTPUT = 16 << 20,
};

struct channel {
    struct host *host;
    const struct advisor *advisor; /* NULL while it is not open */
    int from_compiler;
    int to_compiler;
    struct watch watch;
    struct stream_reader *reader;
    struct schema *schema;
    size_t answers;
};

struct host {
    struct plugin_work *work;
    struct plugin_trial *trial;
    enum plugin_advice advice;
    struct loop *loop;
    struct channel channels[ADVISOR_KINDS];

    int records; /* -1 without the plugin */
    struct buffer unread;
    struct plugin_record last; /* points into `unread` */
    int64_t expected;          /* of the next `taken` record */
    bool has_function;

    bool failed;
    struct error *error;
};

static size_t read_more(int descriptor, struct buffer *into)
{
    ssize_t got = read(descriptor, buffer_reserve(into, CHUNK), CHUNK);
    buffer_commit(into, got > 0 ? (size_t)got : 0);
    return got > 0 ? (size_t)got : 0;
}

/* Goes through the records that have come since the last answer. */
static bool read_records(struct host *host)
{
    buffer_clear(&host->unread);
    while (read_more(host->records, &host->unread)) {
    }
    host->last.kind = PLUGIN_RECORD_OTHER;
    for (char *rest = host->unread.data, *line; (line = strsep(&rest, "\n")) && rest;) {
        if (!plugin_record_split(line, strlen(line), &host->last))
            return FAIL(host->error, "it wrote a line that is no record");
        host->has_function |= host->last.kind == PLUGIN_RECORD_FUNCTION;
        if (host->last.kind != PLUGIN_RECORD_TAKEN)
            continue;
        if (host->last.field != host->expected)
            return FAIL(host->error, "LLVM took another register than the one that it named");
        host->expected = PLUGIN_NONE; /* which is what the advisor gives without asking */
    }
    return true;
}

static bool read_subject(struct host *host, const struct schema *schema)
{
    if (!read_records(host))
        return false;
    if (!plugin_record_precedes(&host->last, schema))
        return FAIL(host->error, "it did not report a decision of %s", schema->advisor->name);
    if (schema->advisor->has_sites) {
        struct site site;
        struct subject_storage *storage = site_parse(host->last.json, host->last.json_length,
                                                     host->last.field, &site, host->error);
        bool named = storage != NULL;
        subject_storage_free(storage);
        return named;
    }
    struct decision_subject *subject =
        subject_parse(host->last.json, host->last.json_length, host->error);
    bool parsed = subject != NULL;
    subject_free(subject);
    return parsed;
}

static bool answer(struct channel *channel, const void *features)
{
    struct host *host = channel->host;
    const struct schema *schema = channel->schema;
    if (host->records >= 0 && !read_subject(host, schema))
        return false;
    struct buffer advice = {0};
    bool chosen = false;
    if (host->advice == PLUGIN_ADVICE_OWN) {
        chosen = plugin_record_choice(&host->last, schema, features, &advice);
        host->trial->strayed |= !chosen;
    }
    chosen = chosen || schema->advisor->default_advice(schema, features, &advice);
    if (chosen && schema->advisor->has_candidates)
        host->expected = plugin_expect_taken(schema, advice.data);
    bool sent = chosen && file_write_all(channel->to_compiler, advice.data, advice.length);
    buffer_release(&advice);
    channel->answers++;
    return sent || FAIL(host->error, "a decision of %s had no answer", schema->advisor->name);
}

/* Each compile has one module, so its header is the stream's first line. */
static bool take_header(struct channel *channel, const struct buffer *stream)
{
    if (!channel->schema)
        channel->schema =
            schema_new(stream->data, strcspn(stream->data, "\n"), channel->host->error);
    return channel->schema &&
           (channel->schema->advisor == channel->advisor ||
            FAIL(channel->host->error, "the header of %s is unknown", channel->advisor->name));
}

static void on_readable(void *data)
{
    struct channel *channel = data;
    struct host *host = channel->host;
    struct buffer *stream = &host->trial->streams[channel->advisor->kind];
    size_t got = read_more(channel->from_compiler, stream);
    stream_reader_feed(channel->reader, stream->data + stream->length - got, got);
    while (!host->failed) {
        struct stream_event event;
        enum stream_event_kind kind = stream_reader_next(channel->reader, &event, host->error);
        if (kind == STREAM_NEEDS_MORE)
            return;
        host->failed = kind == STREAM_DAMAGED || !take_header(channel, stream) ||
                       (kind == STREAM_OBSERVATION && !answer(channel, event.bytes));
    }
}

static int open_fifo(const char *base, const char *suffix)
{
    char *path = string_format("%s%s", base, suffix);
    mkfifo(path, 0600); /* an earlier trial's will do */
    int descriptor = open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
    free(path);
    return descriptor;
}

static bool open_channel(struct host *host, const struct advisor *advisor, struct strings *command)
{
    char *base = path_join(host->work->scratch.path, advisor->name);
    struct channel *channel = &host->channels[advisor->kind];
    *channel = (struct channel){.host = host,
                                .advisor = advisor,
                                .from_compiler = open_fifo(base, ".out"),
                                .to_compiler = open_fifo(base, ".in"),
                                .reader = stream_reader_new()};
    bool opened = (channel->from_compiler >= 0 && channel->to_compiler >= 0) ||
                  FAIL_ERRNO(host->error, "cannot make the FIFOs at %s", base);
    if (opened)
        watch_start(&channel->watch, host->loop, channel->from_compiler, POLLIN, on_readable,
                    channel);
    char *options[] = {string_format("%s=release", advisor->mode_flag),
                       string_format("%s=%s", advisor->channel_flag, base)};
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        tool_add_option(host->work->tool->kind, options[i], command);
        free(options[i]);
    }
    if (advisor->default_flag)
        tool_add_option(host->work->tool->kind, advisor->default_flag, command);
    free(base);
    return opened;
}

static void close_channel(struct channel *channel)
{
    if (!channel->advisor)
        return;
    watch_stop(&channel->watch);
    file_close(&channel->from_compiler);
    file_close(&channel->to_compiler);
    stream_reader_free(channel->reader);
    schema_drop(channel->schema);
}

static bool load_plugin(struct host *host, struct strings *command, struct strings *environment)
{
    char *path = path_join(host->work->scratch.path, "records");
    enum tool_kind kind = host->work->tool->kind;
    struct strings words = {0};
    plugin_add_option(kind, host->work->library, &words);
    for (size_t i = 0; i < words.count; i++) {
        if (kind == TOOL_CLANG)
            strings_add(command, "-Xclang");
        strings_add(command, words.items[i]);
    }
    strings_release(&words);
    strings_add(environment, PLUGIN_PARTS_VARIABLE "=" PLUGIN_PART_INLINER " " PLUGIN_PART_ALLOCATOR
                                                   " " PLUGIN_PART_AUDIT);
    strings_add_format(environment, PLUGIN_RECORDS_VARIABLE "=%s", path);
    host->records = open(path, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    bool opened = host->records >= 0 || FAIL_ERRNO(host->error, "cannot make %s", path);
    free(path);
    return opened;
}

static bool compile(struct host *host, const struct strings *command,
                    const struct strings *environment)
{
    struct capture capture = {0};
    struct child_options options = {
        .command = command, .folder = host->work->folder, .environment = environment};
    host->failed =
        !capture_start(&capture, host->loop, &options, TRIAL_SECONDS, NULL, NULL, host->error);
    while (!host->failed && !capture.finished)
        loop_once(host->loop, -1);
    const char *complaint = buffer_text(&capture.err);
    bool compiled =
        !host->failed &&
        (capture.status == 0 || FAIL(host->error, "the compile ended with status %d: %.*s",
                                     capture.status, (int)strcspn(complaint, "\n"), complaint));
    capture_release(&capture);
    return compiled;
}

/* A check that saw no decision would have shown nothing. */
static bool saw_everything(struct host *host)
{
    for (size_t i = 0; i < COUNT_OF(host->channels); i++)
        if (host->channels[i].advisor && !host->channels[i].answers)
            return FAIL(host->error, "there was no decision of %s",
                        host->channels[i].advisor->name);
    bool allocates = plugin_serves(host->work->tool, STAGE_ALLOCATOR, NULL);
    return host->records < 0 ||
           (read_records(host) && (host->has_function || !allocates ||
                                   FAIL(host->error, "it did not report the function")));
}

bool plugin_try(struct plugin_work *work, const struct strings *command, bool loaded,
                enum plugin_advice advice, struct plugin_trial *trial, struct error *error)
{
    struct host host = {.work = work,
                        .trial = trial,
                        .advice = advice,
                        .loop = loop_new(),
                        .records = -1,
                        .expected = PLUGIN_NONE,
                        .error = error};
    char *output = path_join(work->scratch.path, "output");
    unlink(output);
    struct strings words = {0};
    struct strings environment = {0};
    strings_add_all(&words, command);
    strings_add(&words, "-o");
    strings_add(&words, output);
    strings_add_all(&environment, &work->environment);

    bool passed = !loaded || load_plugin(&host, &words, &environment);
    for (enum advisor_kind kind = 0; passed && kind < ADVISOR_UNKNOWN; kind++)
        if (advice != PLUGIN_ADVICE_ABSENT &&
            plugin_serves(work->tool, advisor_get(kind)->stage, NULL))
            passed = open_channel(&host, advisor_get(kind), &words);
    passed = passed && compile(&host, &words, &environment) && saw_everything(&host) &&
             file_read(output, LONGEST_OUTPUT, &trial->output, error);

    for (size_t i = 0; i < COUNT_OF(host.channels); i++)
        close_channel(&host.channels[i]);
    file_close(&host.records);
    buffer_release(&host.unread);
    loop_free(host.loop);
    strings_release(&environment);
    strings_release(&words);
    free(output);
    return passed;
}

void plugin_trial_release(struct plugin_trial *trial)
{
    for (size_t i = 0; i < COUNT_OF(trial->streams); i++)
        buffer_release(&trial->streams[i]);
    buffer_release(&trial->output);
}
