#include "corpus.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "linked.h"
#include "mlgodb/base/text.h"
#include "mlgodb/cli/common.h"
#include "mlgodb/cli/corpus_options.h"
#include "mlgodb/corpus/out_folder.h"
#include "progress.h"

enum {
    DEFAULT_TOP = 20,
    CAVEATS_SHOWN = 3,
};

const struct option_spec option_out = {
    .name = "out",
    .type = OPTION_TEXT,
    .value = "DIR",
    .help = "keep each module's trace and result here, and resume from them"};
const struct option_spec option_shard = {
    .name = "shard", .type = OPTION_TEXT, .value = "I/N", .help = "build only the Ith of N parts"};
static const struct option_spec option_merge = {
    .name = "merge", .help = "report on the --out folders of shards, as one run"};
const struct option_spec option_top = {
    .name = "top",
    .type = OPTION_COUNT,
    .value = "N",
    .help = "list N modules from each end of the ranking (default 20)"};

static void append_caveats(const struct results *results, struct buffer *out)
{
    size_t count = 0;
    for (const struct module_result *result = results->items;
         result < results->items + results->count; result++) {
        if (result->caveat && !result->no_plugin && count++ < CAVEATS_SHOWN) {
            text_append_safe(out, result->name);
            buffer_append_text(out, ": ");
            text_append_safe(out, result->caveat);
            buffer_append_byte(out, '\n');
        }
    }
    if (count > CAVEATS_SHOWN)
        buffer_printf(out, "and so do %zu more; --json has them all\n", count - CAVEATS_SHOWN);
}

static void append_notes(const struct results *results, const struct totals *totals,
                         struct buffer *out)
{
    if (totals->capped)
        buffer_printf(out, "%zu reached the inliner's size cap; --size-cap=off lifts it\n",
                      totals->capped);
    append_caveats(results, out);
    if (!results->link.command)
        merging_report(totals->merging, out);
    if (!results->link.command && totals->uncertain)
        buffer_printf(out, "a link could turn %zu of the %zu modules that changed\n",
                      totals->uncertain, totals->grown + totals->shrunk);
    if (totals->measured && !totals->decisions)
        buffer_append_text(out, "no module asked for advice; 'mlgodb debug --corpus PATH MODULE' "
                                "says why\n");
    if (!totals->grown)
        return;
    if (!results->items[0].trace) {
        buffer_append_text(out, "--out DIR keeps the traces, for 'mlgodb blame'\n");
        return;
    }
    struct buffer lines = {0};
    buffer_append_text(&lines, "to find the decision to blame: mlgodb bisect ");
    strings_quote_word(results->items[0].trace, &lines);
    buffer_append_text(&lines, "\nto see where all the bytes went: mlgodb blame ");
    strings_quote_word(results->items[0].home, &lines);
    buffer_append_byte(&lines, '\n');
    text_append_safe_lines(out, lines.data, lines.length);
    buffer_release(&lines);
}

static void say_if_plugin_was_missing(const struct results *results)
{
    const char *reason = NULL;
    size_t count = 0;
    for (size_t i = 0; i < results->count; i++)
        if (results->items[i].no_plugin && !count++)
            reason = results->items[i].no_plugin;
    if (count)
        cli_say("no plugin for %zu of %zu modules, so their allocator's default is a stand-in: %s",
                count, results->count, reason);
}

static int report(const struct arguments *arguments, const struct results *results, json_t *more)
{
    say_if_plugin_was_missing(results);
    struct totals totals = results_totals(results);
    size_t failed = results->count - totals.measured;
    if (arguments_have(arguments, "json")) {
        json_t *object = results_json(results);
        json_object_update(object, more);
        cli_print_json(object);
        return failed ? EXIT_FINDING : EXIT_FINE;
    }
    struct buffer text = {0};
    results_format_modules(results, (size_t)arguments_count(arguments, "top", DEFAULT_TOP), &text);
    buffer_printf(&text, "\n%zu module%s: %zu worse, %zu better, %zu unchanged, %zu failed\n",
                  results->count, results->count == 1 ? "" : "s", totals.grown, totals.shrunk,
                  totals.measured - totals.grown - totals.shrunk, failed);
    results_format_totals(results, &text);
    buffer_append_byte(&text, '\n');
    append_notes(results, &totals, &text);
    fputs(text.data, stdout);
    buffer_release(&text);
    return failed ? EXIT_FINDING : EXIT_FINE;
}

static int link_and_report(const struct arguments *arguments, struct results *results, json_t *more)
{
    size_t top = arguments_have(arguments, "json")
                     ? SIZE_MAX
                     : (size_t)arguments_count(arguments, "top", DEFAULT_TOP);
    int linked = linked_measure(arguments, results, top, arguments_text(arguments, "out"));
    if (linked > 128)
        return linked;
    int status = report(arguments, results, more);
    return linked == EXIT_FINE ? status : linked;
}

static int merge(const struct arguments *arguments)
{
    for (size_t i = 0; i < arguments->option_count; i++) {
        const struct option_spec *spec = arguments->options[i].spec;
        if (spec != &option_merge && spec != &option_out && spec != &option_json &&
            spec != &option_top && spec != &option_link)
            return cli_usage_error(arguments, "--merge builds nothing, so it takes no --%s",
                                   spec->name);
    }
    struct error error;
    struct results results = {0};
    bool merged = out_folder_merge(&arguments->operands, arguments_text(arguments, "out"), &results,
                                   &error) &&
                  linked_take_option(arguments, &results.link, &error) &&
                  (!results.scored || !results.link.command ||
                   FAIL(&error, "--link measures sizes, and these results are scores"));
    int status =
        merged ? link_and_report(arguments, &results, NULL) : cli_fail(EXIT_TROUBLE, &error);
    results_release(&results);
    return status;
}

/* Job runners count from 0 or from 1. Taking 0/N for N/N lets either kind cover the corpus. */
static bool parse_shard(const char *text, struct corpus_run_options *options)
{
    const char *slash = strchr(text, '/');
    char *first = string_copy_part(text, strcspn(text, "/"));
    int64_t shard = 0;
    int64_t shards = 0;
    bool valid = slash && text_parse_integer(first, &shard) &&
                 text_parse_integer(slash + 1, &shards) && shards >= 1 && shards <= INT_MAX &&
                 shard >= 0 && shard <= shards;
    free(first);
    options->shard = (size_t)(shard ? shard : shards);
    options->shards = (size_t)shards;
    return valid;
}

/* It also finds a bad policy before any module is built. */
static bool make_recording(const struct arguments *arguments, struct loop *loop,
                           struct recording *recording, struct error *error)
{
    if (!cli_recording(arguments, false, recording, error))
        return false;
    if (!recording->advisors)
        recording->advisors = ADVISOR_BIT(advisors_first(advisors_at(STAGE_INLINER))->kind);
    struct policies *policies = cli_policies(arguments, loop, recording->advisors, error);
    if (!policies)
        return false;
    recording->size_cap = arguments_switch(arguments, "size-cap", policies_keep_size_cap(policies));
    policies_free(policies);
    return true;
}

static int follow(const struct corpus_run_options *options, const struct corpus_run *run)
{
    struct corpus_progress progress = corpus_run_progress(run);
    struct progress_line line = {0};
    int signal_number = 0;
    if (progress.replacing)
        cli_say("%s holds a run with other settings, which this one replaces", options->out);
    while (!progress.finished && !signal_number) {
        progress_show(&line, (double)progress.done / (double)progress.total,
                      "%zu of %zu modules, %zu failed", progress.done, progress.total,
                      progress.failed);
        loop_once(options->loop, -1);
        signal_number = cli_take_signal(options->loop);
        progress = corpus_run_progress(run);
    }
    progress_end(&line);
    if (progress.reused)
        cli_say("reused %zu of %zu results from %s", progress.reused, progress.total, options->out);
    if (progress.set_aside)
        cli_say("%zu of %zu modules start afresh, since they or their compiles have changed; what "
                "was found for them is kept as NAME.trace.~N~",
                progress.set_aside, progress.total);
    if (progress.trouble) {
        cli_say("%s", progress.trouble);
        return EXIT_TROUBLE;
    }
    if (progress.finished)
        return EXIT_FINE;
    cli_say("interrupted after %zu of %zu modules; %s", progress.done, progress.total,
            options->out ? "the same command resumes" : "with --out, a run can be resumed");
    return 128 + signal_number;
}

int cli_report_corpus(const struct arguments *arguments, const struct corpus_run_options *options,
                      struct results *results, json_t *more)
{
    if (options->shards == 1)
        return link_and_report(arguments, results, more);
    if (options->recording->link.command)
        cli_say("a link needs every shard; 'mlgodb corpus --merge' on their folders makes it");
    return report(arguments, results, more);
}

int cli_with_corpus(const struct arguments *arguments, const char *path, corpus_work *work)
{
    struct recording recording = {0};
    struct corpus_run_options options = {
        .recording = &recording,
        .policies = cli_policy_source(arguments),
        .out = arguments_text(arguments, "out"),
        .jobs = (size_t)arguments_count(arguments, "jobs", 0),
        .timeout = arguments_number(arguments, "timeout", 0),
        .max_decisions = arguments_count(arguments, "max-decisions", 0),
        .sites = arguments_have(arguments, "sites"),
        .no_checkpoints = arguments_have(arguments, "no-checkpoints"),
    };
    const char *shard = arguments_text(arguments, "shard");
    if (!parse_shard(shard ? shard : "1/1", &options))
        return cli_usage_error(arguments, "--shard needs I/N with I from 1 to N, not '%s'", shard);
    if (options.shards > 1 && !options.out && arguments_have(arguments, "link"))
        return cli_usage_error(arguments, "--link with --shard needs --out, to keep the objects");

    struct error error;
    struct corpus *corpus = cli_corpus(arguments, path, &error);
    options.corpus = corpus;
    options.loop = cli_loop();
    int status = corpus && make_recording(arguments, options.loop, &recording, &error)
                     ? work(arguments, &options)
                     : cli_fail(EXIT_TROUBLE, &error);
    corpus_free(corpus);
    recording_release(&recording);
    loop_free(options.loop);
    return status;
}

int cli_build_corpus(const struct corpus_run_options *options, struct corpus_run **run)
{
    struct error error;
    *run = corpus_run_start(options, &error);
    return *run ? follow(options, *run) : cli_fail(EXIT_TROUBLE, &error);
}

static int build_and_report(const struct arguments *arguments, struct corpus_run_options *options)
{
    struct corpus_run *run = NULL;
    int status = cli_build_corpus(options, &run);
    if (status == EXIT_FINE)
        status = cli_report_corpus(arguments, options, corpus_run_results(run), NULL);
    corpus_run_free(run);
    return status;
}

static int run_corpus(const struct arguments *arguments)
{
    const char *out = arguments_text(arguments, "out");
    if (out && !*out)
        return cli_usage_error(arguments, "--out needs the name of a folder");
    if (arguments_have(arguments, "merge"))
        return merge(arguments);
    if (arguments->operands.count > 1)
        return cli_usage_error(arguments, "unexpected argument '%s'", arguments->operands.items[1]);
    return cli_with_corpus(arguments, arguments->operands.items[0], build_and_report);
}

const struct subcommand subcommand_corpus = {
    .name = "corpus",
    .usage = "[OPTIONS] PATH | --merge DIR...",
    .summary = "rank the modules of a corpus by what a policy does to them",
    .example = "mlgodb corpus build/compile_commands.json --policy model:saved --out results",
    .options = (const struct option_spec *const[]){&option_policy,
                                                   &option_seed,
                                                   &option_advisor,
                                                   &option_out,
                                                   &option_jobs,
                                                   &option_shard,
                                                   &option_merge,
                                                   CORPUS_OPTIONS,
                                                   &option_score,
                                                   &option_objective,
                                                   &option_link,
                                                   &option_no_plugin,
                                                   &option_timeout,
                                                   &option_launcher,
                                                   &option_size_cap,
                                                   &option_max_decisions,
                                                   &option_sites,
                                                   &option_no_checkpoints,
                                                   &option_audit,
                                                   &option_every_inliner,
                                                   &option_top,
                                                   &option_json,
                                                   NULL},
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .run = run_corpus,
};
