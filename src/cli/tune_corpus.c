/* A corpus run gives each module its first advice, or finds what an earlier search has left. The
 * search then improves both the folder and the results. */
#include "tune_corpus.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "linked.h"
#include "mlgodb/cli/common.h"
#include "mlgodb/corpus/corpus_tune.h"
#include "mlgodb/search/tune.h"
#include "progress.h"

enum {
    FAILURES_SHOWN = 3
};
static const double seconds_between_redraws = 0.1;

struct campaign {
    const struct arguments *arguments;
    const struct corpus_run_options *options;
    double budget;
    double started;
    double seconds;
    struct link_recipe link;
    struct corpus_tune *tune;
};

static void show_progress(const struct campaign *campaign,
                          const struct corpus_tune_progress *progress, struct progress_line *line)
{
    const struct recording *recording = campaign->options->recording;
    progress_show_search(
        line, &(struct search_status){.budget = campaign->budget,
                                      .seconds = campaign->seconds,
                                      .trials = progress->trials,
                                      .best = progress->cost,
                                      .reference = progress->baseline,
                                      .scored = recording_is_scored(recording),
                                      .label = recording->link.command ? "objects" : NULL});
}

/* A shard's folder lacks the other shards' objects, so there they come from the cache. */
static bool find_plain_objects(struct campaign *campaign, struct error *error)
{
    const struct corpus_run_options *options = campaign->options;
    if (!options->recording->link.command)
        return true;
    struct recording recording;
    recording_copy(&recording, options->recording);
    bool found = false;
    if (options->shards > 1) {
        found =
            linked_join_corpus(campaign->arguments, options->corpus, SIZE_MAX, &recording, error);
        link_copy(&campaign->link, &recording.link);
    } else {
        link_release(&recording.link);
        found = cli_folder_links(campaign->arguments, options->out, &campaign->link,
                                 &recording.link, NULL, error);
    }
    recording_release(&recording);
    return found;
}

static int search(struct campaign *campaign, struct results *results)
{
    const struct corpus_run_options *options = campaign->options;
    struct error error;
    if (!find_plain_objects(campaign, &error))
        return cli_fail(EXIT_TROUBLE, &error);
    campaign->tune = corpus_tune_start(
        &(struct corpus_tune_options){
            .run = options,
            .link = &campaign->link,
            .budget = fmax(campaign->started + campaign->budget - clock_now(), 0),
            .exportable = arguments_have(campaign->arguments, "exportable")},
        results);
    struct corpus_tune_progress progress = {0};
    struct progress_line line = {0};
    int signal_number = 0;
    while (!progress.finished && !signal_number) {
        loop_once(options->loop, seconds_between_redraws);
        signal_number = cli_take_signal(options->loop);
        if (clock_now() - campaign->started < campaign->seconds + seconds_between_redraws)
            continue;
        campaign->seconds = clock_now() - campaign->started;
        progress = corpus_tune_progress(campaign->tune);
        show_progress(campaign, &progress, &line);
    }
    progress_end(&line);
    if (progress.trouble) {
        cli_say("%s", progress.trouble);
        return EXIT_TROUBLE;
    }
    if (!signal_number)
        return EXIT_FINE;
    cli_say("interrupted; the best advice so far is in %s, and the same command goes on from it",
            options->out);
    return 128 + signal_number;
}

static void describe(const struct campaign *campaign, const struct corpus_tune_progress *progress)
{
    struct buffer text = {0};
    buffer_printf(&text, "%" PRId64 " trial%s in %.1f s; ", progress->trials,
                  progress->trials == 1 ? "" : "s", campaign->seconds);
    if (progress->unvisited)
        buffer_printf(&text, "%zu module%s had no turn; ", progress->unvisited,
                      progress->unvisited == 1 ? "" : "s");
    buffer_append_text(&text, progress->converged ? "no other move helps\n"
                                                  : "the same command again may find more\n");
    if (progress->cost < progress->baseline &&
        campaign->options->recording->advisors & advisors_with_sites()) {
        buffer_append_text(&text, "to use it in a build: mlgodb export ");
        strings_quote_word(campaign->options->out, &text);
        buffer_printf(&text, " --format %s -o FILE\n",
                      arguments_have(campaign->arguments, "exportable") ? "replay" : "advice");
    }
    cli_say_lines(text.data);
    buffer_release(&text);
}

static int report(struct campaign *campaign, struct results *results)
{
    struct corpus_tune_progress progress = corpus_tune_progress(campaign->tune);
    const struct strings *failures = progress.failures;
    results_rank(results);
    json_t *more = json_pack("{sI sf sb}", "trials", (json_int_t)progress.trials, "seconds",
                             campaign->seconds, "converged", progress.converged);
    int status = cli_report_corpus(campaign->arguments, campaign->options, results, more);
    json_decref(more);
    fflush(stdout);
    for (size_t i = 0; i < failures->count && i < FAILURES_SHOWN; i++)
        cli_say("the search stopped in %s", failures->items[i]);
    if (failures->count > FAILURES_SHOWN)
        cli_say("and in %zu more", failures->count - FAILURES_SHOWN);
    if (!failures->count && !arguments_have(campaign->arguments, "json"))
        describe(campaign, &progress);
    return failures->count ? EXIT_TROUBLE : status;
}

int tune_corpus(const struct arguments *arguments, struct corpus_run_options *options)
{
    struct error error;
    struct campaign campaign = {.arguments = arguments,
                                .options = options,
                                .budget =
                                    arguments_number(arguments, "budget", TUNE_DEFAULT_BUDGET),
                                .started = clock_now()};
    struct recording recording = *options->recording;
    if (!arguments_have(arguments, "advisor") && recording.objective == OBJECTIVE_ALLOCATION)
        recording.advisors = 0;
    if (!tune_settle_advisor(&recording, &error))
        return cli_usage_error(arguments, "%s", error.message);
    options->recording = &recording;
    options->search = arguments_have(arguments, "exportable") ? "exportable" : "any";
    struct corpus_run *run = NULL;
    int status = arguments_have(arguments, "force") || corpus_tune_check_folder(options, &error)
                     ? cli_build_corpus(options, &run)
                     : cli_fail(EXIT_TROUBLE, &error);
    if (status == EXIT_FINE)
        status = search(&campaign, corpus_run_results(run));
    if (status == EXIT_FINE)
        status = report(&campaign, corpus_run_results(run));
    corpus_tune_free(campaign.tune);
    corpus_run_free(run);
    link_release(&campaign.link);
    options->recording = NULL;
    return status;
}
