#include "mlgodb/analysis/dump.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "mlgodb/base/file.h"
#include "mlgodb/build/destination.h"
#include "source.h"

/* A regular file is written under another name first, so that a failure leaves the old one. */
struct output {
    const char *path; /* NULL for standard output */
    char *partial;
    int descriptor;
    bool reader_left;
};

static bool check_member(void *data, struct source *source, struct error *error)
{
    const struct output *output = data;
    return destination_check(
        &(struct destination){.path = output->path, .timeline = source->selection.timeline}, error);
}

static bool spares_sources(struct output *output, struct source *source, struct error *error)
{
    const struct collection *collection = &source->collection;
    for (size_t i = 0; i < collection->count; i++) {
        const struct member *member = &collection->members[i];
        if (member->problem && member->path && file_is_same(member->path, output->path))
            return FAIL(error, "%s is one of the files to read; name another file", output->path);
    }
    return source_each(source, check_member, output, error);
}

static bool output_open(struct output *output, struct source *source, struct error *error)
{
    if (!output->path)
        return true;
    struct stat status;
    bool exists = lstat(output->path, &status) == 0;
    bool in_place = exists && !S_ISREG(status.st_mode);
    if (exists && !spares_sources(output, source, error))
        return false;
    if (!in_place)
        output->partial = string_format("%s.%ld.partial", output->path, (long)getpid());
    output->descriptor = open(in_place ? output->path : output->partial,
                              O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    return output->descriptor >= 0 || FAIL_ERRNO(error, "cannot write %s", output->path);
}

static bool output_write(void *data, const void *bytes, size_t size, struct error *error)
{
    struct output *output = data;
    if (file_write_all(output->descriptor, bytes, size))
        return true;
    output->reader_left = errno == EPIPE;
    return FAIL_ERRNO(error, "cannot write %s", output->path ? output->path : "to standard output");
}

static bool output_close(struct output *output, bool complete, struct error *error)
{
    if (output->path && output->descriptor >= 0 && close(output->descriptor) != 0 && complete)
        complete = FAIL_ERRNO(error, "cannot write %s", output->path);
    if (output->partial && complete && rename(output->partial, output->path) != 0)
        complete = FAIL_ERRNO(error, "cannot write %s", output->path);
    if (output->partial && !complete)
        unlink(output->partial);
    free(output->partial);
    return complete || output->reader_left;
}

struct dumping {
    struct dump_request request;
    struct dump *dump;
    bool any_decision;
};

static bool stop_at_first(void *data, const struct decision *decision, struct error *error)
{
    (void)data, (void)decision, (void)error;
    return false;
}

static bool dump_member(void *data, struct source *source, struct error *error)
{
    struct dumping *dumping = data;
    const char *name = dumping->request.module = source->member->name;
    struct strings warnings = {0};
    dumping->request.warnings = &warnings;
    bool misfit;
    bool fine = dump_write(dumping->dump, &misfit, error) ||
                (misfit && member_leave_out(&source->collection, source->member, error));
    /* That one module of many adds nothing is no news. */
    bool is_empty = name && selection_visit(&source->selection, stop_at_first, NULL, NULL);
    dumping->any_decision |= !is_empty;
    for (size_t i = 0; !is_empty && !misfit && i < warnings.count; i++) {
        char *text = string_format("warning: %s", warnings.items[i]);
        member_remark(&source->collection, source->member, text);
        free(text);
    }
    strings_release(&warnings);
    dumping->request.warnings = NULL;
    return fine;
}

static bool dump(struct source *source, const struct dump_format *format, const char *path,
                 struct error *error)
{
    struct output output = {.path = path, .descriptor = path ? -1 : STDOUT_FILENO};
    struct dumping dumping = {.request = {
                                  .format = format,
                                  .selection = &source->selection,
                                  .schemas = collection_schemas(&source->collection),
                                  .schema_count = source->collection.headers.count,
                                  .vocabulary = source->vocabulary,
                                  .write = output_write,
                                  .data = &output,
                              }};
    dumping.dump = dump_new(&dumping.request);
    bool complete =
        output_open(&output, source, error) && source_each(source, dump_member, &dumping, error);
    if (complete && !dumping.any_decision)
        cli_say("warning: no module has such decisions");
    dump_free(dumping.dump);
    return output_close(&output, complete, error);
}

static int run(const struct arguments *arguments)
{
    const char *name =
        arguments_have(arguments, "format") ? arguments_text(arguments, "format") : "text";
    const char *path = arguments_text(arguments, "output");
    if (path && strcmp(path, "-") == 0)
        path = NULL;
    const struct dump_format *format = dump_format_find(name);
    if (!format)
        return cli_usage_error(arguments, "--format takes text, jsonl, csv or log, not '%s'", name);
    if (strcmp(name, "log") == 0 && !path && isatty(STDOUT_FILENO))
        return cli_usage_error(arguments, "a training log is binary; write it with -o FILE");
    if (strcmp(name, "text") != 0 && arguments_have(arguments, "vocab"))
        return cli_usage_error(arguments, "--vocab applies only to --format text");

    struct source source;
    struct error error;
    bool done = source_open(&source, arguments, &error) && dump(&source, format, path, &error);
    return source_close(&source, done ? EXIT_FINE : cli_fail(EXIT_TROUBLE, &error));
}

static const struct option_spec option_format = {
    .name = "format",
    .type = OPTION_TEXT,
    .value = "FORMAT",
    .help = "text (the default), jsonl, csv, or log for a training log",
};

const struct subcommand subcommand_dump = {
    .name = "dump",
    .usage = "[FILE...|FOLDER] [--format text|jsonl|csv|log] [OPTIONS]",
    .summary = "write out the decisions of a trace, log or stream",
    .example = "mlgodb dump --format csv --where 'advice != default' -o overrides.csv",
    .options =
        (const struct option_spec *const[]){&option_format, &option_where, &option_only_advisor,
                                            &option_module, &option_branch, &option_vocab,
                                            &option_output, NULL},
    .most_operands = SIZE_MAX,
    .run = run,
};
