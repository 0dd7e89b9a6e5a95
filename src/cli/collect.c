#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "devmode.h"
#include "mlgodb/base/capture.h"
#include "mlgodb/base/file.h"
#include "mlgodb/base/table.h"
#include "mlgodb/base/text.h"
#include "mlgodb/build/destination.h"
#include "mlgodb/cli/common.h"
#include "mlgodb/compiler/tool/training.h"
#include "mlgodb/wire/json.h"
#include "startup.h"

static const struct option_spec option_one_advisor = {
    .name = "advisor",
    .type = OPTION_TEXT,
    .value = "NAME",
    .help = "inline, evict or priority",
};

static const struct option_spec option_log_flag = {
    .name = "log-flag",
    .type = OPTION_TEXT,
    .value = "FLAG",
    .help = "the LLVM option that names the log, if not the advisor's own",
};

struct tally {
    int64_t decisions;
    bool has_score;
    double score;
};

struct summary {
    struct names contexts;
    struct tally *tallies; /* one for each context */
    int64_t decisions;
};

static void count_decision(struct summary *summary, const struct decision *decision)
{
    struct tally *tally = NAMES_ENTRY(&summary->contexts, summary->tallies, decision->context,
                                      strlen(decision->context));
    tally->decisions++;
    summary->decisions++;
    if (decision->score) {
        tally->has_score = true;
        tally->score +=
            number_to_real(tensor_get(decision->schema->header.score, decision->score, 0));
    }
}

static bool summarise(const char *path, struct summary *summary, struct error *error)
{
    struct timeline *timeline = cli_open(path, error);
    struct decision decision = {0};
    bool read = timeline != NULL;
    for (int64_t i = 0; read && i < timeline_count(timeline); i++)
        if ((read = timeline_get(timeline, i, &decision, error)))
            count_decision(summary, &decision);
    decision_release(&decision);
    timeline_close(timeline, NULL);
    return read;
}

static void print_json(const struct summary *summary)
{
    json_t *contexts = json_array();
    for (size_t i = 0; i < summary->contexts.count; i++) {
        const struct tally *tally = &summary->tallies[i];
        json_array_append_new(contexts,
                              json_pack("{so sI so?}", "context",
                                        json_from_text(summary->contexts.items[i].text),
                                        "decisions", (json_int_t)tally->decisions, "score",
                                        tally->has_score ? json_real(tally->score) : NULL));
    }
    cli_print_json(
        json_pack("{sI so}", "decisions", (json_int_t)summary->decisions, "contexts", contexts));
}

static void print_table(const char *path, const struct summary *summary)
{
    struct buffer out = {0};
    text_append_safe(&out, path);
    buffer_printf(&out, ": %lld decision%s in %zu context%s\n", (long long)summary->decisions,
                  summary->decisions == 1 ? "" : "s", summary->contexts.count,
                  summary->contexts.count == 1 ? "" : "s");
    struct table table = {.layout = "rrl"};
    if (summary->decisions)
        strings_split(&table.cells, "decisions score context", NULL);
    for (size_t i = 0; i < summary->contexts.count; i++) {
        const struct tally *tally = &summary->tallies[i];
        char *name = text_demangle(summary->contexts.items[i].text, true);
        table_add(&table, "%lld", (long long)tally->decisions);
        table_add(&table, tally->has_score ? "%g" : "-", tally->score);
        table_add(&table, "%s", *name ? name : "(the module)");
        free(name);
    }
    table_take(&table, &out);
    fputs(out.data, stdout);
    buffer_release(&out);
}

static int report(const struct arguments *arguments, const char *path)
{
    struct summary summary = {0};
    struct error error;
    bool read = summarise(path, &summary, &error);
    if (read && arguments_have(arguments, "json"))
        print_json(&summary);
    else if (read)
        print_table(path, &summary);
    names_release(&summary.contexts);
    free(summary.tallies);
    return read ? EXIT_FINE : cli_fail(EXIT_TROUBLE, &error);
}

static int judge(const struct training_request *request, const struct capture *capture)
{
    struct buffer messages = {0};
    text_append_safe_lines(&messages, capture->err.data, capture->err.length);
    fputs(buffer_text(&messages), stderr);
    buffer_release(&messages);
    if (capture->timed_out)
        cli_say("the compile timed out");
    else if (capture->status && training_was_rejected(request, buffer_text(&capture->err)))
        cli_say("this compiler was built without training logs, and mlgodb can supply only the "
                "advisors' own; leave out --log-flag");
    else if (capture->status)
        cli_say("the compile failed with status %d", capture->status);
    return capture->status ? EXIT_TROUBLE : EXIT_FINE;
}

/* Returns EXIT_FINE once the capture has finished, or else the exit status. */
static int attempt(const struct arguments *arguments, struct loop *loop,
                   struct child_options options, struct capture *capture)
{
    struct redirection inherited[2];
    options.redirections = inherited;
    if (!isatty(STDIN_FILENO))
        inherited[options.redirection_count++] = (struct redirection){STDIN_FILENO, STDIN_FILENO};
    if (!arguments_have(arguments, "json"))
        inherited[options.redirection_count++] = (struct redirection){STDOUT_FILENO, STDOUT_FILENO};
    struct error error;
    if (!capture_start(capture, loop, &options, arguments_number(arguments, "timeout", 0), NULL,
                       NULL, &error))
        return cli_fail(EXIT_TROUBLE, &error);
    while (!capture->finished) {
        loop_once(loop, -1);
        int signal = cli_take_signal(loop);
        if (signal) {
            child_release(&capture->child, true);
            cli_say("interrupted");
            return 128 + signal;
        }
    }
    return EXIT_FINE;
}

struct stock_compile {
    struct development development;
    const struct strings *launcher;
};

static void compile_in_fork(void *data)
{
    const struct stock_compile *stock = data;
    cli_start_up();
    _exit(devmode_compile(&stock->development, stock->launcher));
}

static bool writes_log(const struct development *development, const char *log)
{
    for (enum advisor_kind kind = 0; kind < ADVISOR_UNKNOWN; kind++)
        if (development->advisors & ADVISOR_BIT(kind) && development->logs[kind] &&
            strcmp(development->logs[kind], log) == 0)
            return true;
    return false;
}

/* A compiler that rejects the options does so before it reads or writes anything. */
static int compile(const struct arguments *arguments, const struct training_request *request,
                   const struct strings *launcher)
{
    struct strings command = {0};
    struct strings launched = {0};
    struct stock_compile stock = {.launcher = launcher};
    training_make_command(request, &command);
    development_read(&stock.development, &command);
    strings_add_all(&launched, launcher);
    strings_add_all(&launched, &command);
    struct loop *loop = cli_loop();
    struct capture capture = {0};
    struct child_options options = {.command = &launched};
    int status = attempt(arguments, loop, options, &capture);
    if (status == EXIT_FINE && capture.status &&
        training_was_rejected(request, buffer_text(&capture.err)) &&
        writes_log(&stock.development, request->log)) {
        options.function = compile_in_fork;
        options.data = &stock;
        status = attempt(arguments, loop, options, &capture);
    }
    if (status == EXIT_FINE)
        status = judge(request, &capture);
    capture_release(&capture);
    loop_free(loop);
    development_release(&stock.development);
    strings_release(&launched);
    strings_release(&command);
    return status;
}

/* The compiler writes beside the log, so that a failure leaves an earlier log as it was. */
static int collect(const struct arguments *arguments, struct training_request request,
                   const struct strings *launcher)
{
    const char *output = arguments_text(arguments, "output");
    char *absolute = path_absolute(output);
    char *partial = string_format("%s.%ld.partial", absolute, (long)getpid());
    struct error error;
    request.log = partial;
    /* The empty file is the result if the compiler writes none. */
    int status = file_replace(partial, "", 0, &error) ? compile(arguments, &request, launcher)
                                                      : cli_fail(EXIT_TROUBLE, &error);
    if (status == EXIT_FINE && rename(partial, output) != 0) {
        error_set_errno(&error, "cannot write %s", output);
        status = cli_fail(EXIT_TROUBLE, &error);
    }
    struct stat left;
    if (stat(partial, &left) == 0 && left.st_size)
        cli_say("the log so far is in %s", partial);
    else
        unlink(partial);
    free(partial);
    free(absolute);
    return status == EXIT_FINE ? report(arguments, output) : status;
}

static int run(const struct arguments *arguments)
{
    const char *output = arguments_text(arguments, "output");
    const char *advisor_name = arguments_text(arguments, "advisor");
    const char *launcher = arguments_text(arguments, "launcher");
    const struct advisor *advisor =
        advisor_name ? advisor_find(advisor_name) : advisor_get(ADVISOR_UNKNOWN);
    struct stat existing;
    if (!output)
        return cli_usage_error(arguments, "name the log with -o FILE");
    if (stat(output, &existing) == 0 && !S_ISREG(existing.st_mode))
        return cli_usage_error(arguments, "%s is not a regular file", output);
    if (!advisor || (advisor_name && advisor->kind == ADVISOR_UNKNOWN))
        return cli_usage_error(arguments, "a log has one advisor: inline, evict or priority");
    struct training_request request = {.command = &arguments->command,
                                       .advisor = advisor->kind,
                                       .log_flag = arguments_text(arguments, "log-flag")};
    struct strings words = {0};
    struct error error;
    if (!destination_check(&(struct destination){.path = output, .command = request.command},
                           &error))
        return cli_fail(EXIT_TROUBLE, &error);
    int status = !launcher || strings_split(&words, launcher, &error)
                     ? collect(arguments, request, &words)
                     : cli_usage_error(arguments, "--launcher: %s", error.message);
    strings_release(&words);
    return status;
}

const struct subcommand subcommand_collect = {
    .name = "collect",
    .usage = "[OPTIONS] -o FILE -- COMPILER ARGS...",
    .summary = "get a training log from a compile",
    .example = "mlgodb collect --advisor evict -o evict.log -- clang-22 -O2 -c image.c",
    .options =
        (const struct option_spec *const[]){&option_output, &option_one_advisor, &option_log_flag,
                                            &option_launcher, &option_timeout, &option_json, NULL},
    .command = COMMAND_REQUIRED,
    .run = run,
};
