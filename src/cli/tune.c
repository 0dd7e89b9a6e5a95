#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "corpus.h"
#include "live.h"
#include "mlgodb/build/baseline.h"
#include "mlgodb/build/build.h"
#include "mlgodb/build/merging.h"
#include "mlgodb/build/report.h"
#include "mlgodb/build/summary.h"
#include "mlgodb/search/tune.h"
#include "mlgodb/trace/transcribe.h"
#include "mlgodb/wire/json.h"
#include "progress.h"
#include "tune_corpus.h"

static const struct option_spec option_budget = {.name = "budget",
                                                 .type = OPTION_NUMBER,
                                                 .value = "SECONDS",
                                                 .help =
                                                     "search for at most this long (default 60)"};
static const struct option_spec option_exportable = {
    .name = "exportable", .help = "give only advice that stock clang's replay file can express"};

struct tuner {
    const struct arguments *arguments;
    struct live live;
    struct checkpoints *checkpoints;
    struct baseline baseline;
    struct timeline *start; /* under --policy, or NULL */
    struct tune *tune;
    struct build *build; /* the real one */
    struct policies *defaults;
    /* Its timeline where no advice matches the baseline, so that it is the plain build; or NULL. */
    struct timeline *unadvised;
    int signal_number;
};

/* Runs the loop once. False after a signal. */
static bool wait_for_event(struct tuner *tuner)
{
    loop_once(tuner->live.loop, 1);
    tuner->signal_number = cli_take_signal(tuner->live.loop);
    return !tuner->signal_number;
}

static void show_progress(const struct tuner *tuner, double budget, struct progress_line *line)
{
    struct tune_progress progress = tune_progress(tuner->tune);
    progress_show_search(
        line,
        &(struct search_status){.budget = budget,
                                .seconds = progress.seconds,
                                .trials = progress.trials,
                                .best = progress.round ? progress.best_cost : NAN,
                                .reference = outcome_cost(tuner->baseline.outcome),
                                .scored = recording_is_scored(plan_recording(tuner->live.plan))});
}

static bool build_under_policy(struct tuner *tuner, struct error *error)
{
    struct build_options options = live_build_options(&tuner->live, tuner->arguments);
    options.purpose = BUILD_IN_SCRATCH;
    options.inherit_stdout = false;
    options.checkpoints = tuner->checkpoints;
    options.timeline = tuner->start =
        timeline_create(NULL, false, timeline_recording(tuner->live.timeline), error);
    struct build *build = tuner->start ? build_start(&options, error) : NULL;
    if (!build)
        return false;
    while (!build_outcome(build) && wait_for_event(tuner))
        continue;
    const struct outcome *outcome = build_outcome(build);
    bool built = !outcome || !isnan(outcome_cost(outcome));
    if (!built)
        summary_failure(outcome, buffer_text(timeline_output(tuner->start)), error);
    build_free(build);
    struct buffer remarks = {0};
    policies_report(options.policies, &remarks);
    cli_say_lines(buffer_text(&remarks));
    buffer_release(&remarks);
    return built || FAIL_PREFIX(error, "under the policy");
}

static bool search(struct tuner *tuner, struct error *error)
{
    const struct arguments *arguments = tuner->arguments;
    if (!arguments_have(arguments, "no-checkpoints"))
        tuner->checkpoints = checkpoints_new(tuner->live.loop);
    if (arguments_have(arguments, "policy") && !build_under_policy(tuner, error))
        return false;
    if (tuner->signal_number)
        return true;
    struct tune_options options = {
        .loop = tuner->live.loop,
        .plan = tuner->live.plan,
        .timeline = tuner->live.timeline,
        .start = tuner->start,
        .exportable = arguments_have(arguments, "exportable"),
        .checkpoints = tuner->checkpoints,
        .budget = arguments_number(arguments, "budget", TUNE_DEFAULT_BUDGET),
        .jobs = (size_t)arguments_count(arguments, "jobs", 0),
        .timeout = arguments_number(arguments, "timeout", 0),
    };
    tuner->tune = tune_start(&options, error);
    if (!tuner->tune || !baseline_start(&tuner->baseline, options.loop, options.plan,
                                        options.timeout, NULL, NULL, error))
        return false;
    struct progress_line line = {0};
    while (!(tune_progress(tuner->tune).ended && tuner->baseline.outcome) && wait_for_event(tuner))
        show_progress(tuner, options.budget, &line);
    progress_end(&line);
    tune_stop(tuner->tune);
    return true;
}

static void on_output(void *data, int descriptor, const char *bytes, size_t size)
{
    (void)data;
    if (descriptor == STDERR_FILENO)
        cli_pass_output(NULL, descriptor, bytes, size);
}

/* Without a best, the default lets the compiler say what is wrong in its own words. */
static bool build_for_real(struct tuner *tuner, struct error *error)
{
    static const struct build_events events = {.output = on_output};
    const struct live *live = &tuner->live;
    struct timeline *best = tune_best(tuner->tune);
    bool loses =
        best && outcome_cost(timeline_outcome(best)) > outcome_cost(tuner->baseline.outcome);
    if (!timeline_set_baseline(live->timeline, tuner->baseline.outcome, error) ||
        (best && !transcribe_rest(live->timeline, best, error)))
        return false;
    struct build_options options = live_build_options(live, tuner->arguments);
    options.events = &events;
    options.policies = tuner->defaults = policies_new(&(struct policy_options){.loop = live->loop});
    if (loses) {
        plan_stand_aside(live->plan);
        options.timeline = tuner->unadvised =
            timeline_create(NULL, false, plan_recording(live->plan), error);
        if (!options.timeline ||
            !timeline_set_outcome(live->timeline, timeline_outcome(best), error))
            return false;
    }
    tuner->build = build_start(&options, error);
    while (tuner->build && !build_outcome(tuner->build) && wait_for_event(tuner))
        continue;
    return tuner->build != NULL;
}

/* The search's work is not lost: its best advice becomes the trace. */
static int keep_interrupted(struct tuner *tuner)
{
    struct error error;
    struct timeline *best = tuner->tune ? tune_best(tuner->tune) : NULL;
    char *path = string_copy(timeline_path(tuner->live.timeline));
    build_free(tuner->build);
    tuner->build = NULL;
    timeline_close(tuner->live.timeline, NULL);
    tuner->live.timeline = NULL;
    if (!best || !path)
        cli_say("interrupted");
    else if (timeline_save(best, path, true, &error))
        cli_say("interrupted; the best advice so far is in %s", path);
    else
        cli_say("interrupted; %s", error.message);
    free(path);
    return 128 + tuner->signal_number;
}

static struct timeline *real_timeline(const struct tuner *tuner)
{
    return tuner->unadvised ? tuner->unadvised : tuner->live.timeline;
}

static void explain_unadvised(const struct tuner *tuner, struct buffer *out)
{
    const struct outcome *baseline = tuner->baseline.outcome;
    const char *cause =
        baseline->message ? baseline->message : plan_facts(tuner->live.plan)->unlike_baseline;
    buffer_append_text(out, "the output is the plain build's, since the best advice, which is in "
                            "the trace, is worse: ");
    summary_comparison(outcome_cost(timeline_outcome(tuner->live.timeline)), outcome_cost(baseline),
                       outcome_is_scored(baseline), out);
    buffer_printf(out, "%s%s\n", cause ? "; " : "", cause ? cause : "");
}

static void describe(const struct tuner *tuner, const struct tune_progress *progress,
                     struct buffer *out)
{
    struct timeline *timeline = real_timeline(tuner);
    report_summary(timeline, build_outcome(tuner->build), tuner->baseline.outcome, out);
    buffer_append_byte(out, '\n');
    merging_report(merging_between(build_outcome(tuner->build), tuner->baseline.outcome), out);
    buffer_printf(out, "%" PRId64 " trial%s in %.1f s (%.1f a second); %s\n", progress->trials,
                  progress->trials == 1 ? "" : "s", progress->seconds,
                  (double)progress->trials / progress->seconds,
                  progress->converged ? "no other move helps" : "a larger --budget may find more");
    if (!timeline_path(timeline) || !progress->overrides)
        return;
    buffer_append_text(out, "to build it again: mlgodb run ");
    unsigned advisors = timeline_recording(timeline)->advisors;
    if (!(advisors & advisors_with_sites()))
        buffer_printf(out, "--advisor %s ", advisors_first(advisors)->name);
    buffer_append_text(out, "--policy trace:");
    strings_quote_word(timeline_path(timeline), out);
    buffer_append_byte(out, ' ');
    database_format_origin(tuner->arguments, out);
    buffer_append_byte(out, '\n');
}

static int report(const struct tuner *tuner)
{
    const struct live *live = &tuner->live;
    const struct outcome *outcome = build_outcome(tuner->build);
    struct tune_progress progress = tune_progress(tuner->tune);
    const char *failure = tune_failure(tuner->tune);
    struct buffer text = {0};
    if (tuner->unadvised && outcome_succeeded(outcome)) {
        explain_unadvised(tuner, &text);
    } else {
        report_ending(real_timeline(tuner), live->plan, outcome, 0, &text);
        if (outcome_succeeded(outcome))
            report_baseline(live->timeline, live->plan, outcome, tuner->baseline.outcome, &text);
    }
    if (failure && outcome_succeeded(outcome))
        buffer_printf(&text, "the search stopped: %s\n", failure);
    if (arguments_have(tuner->arguments, "json")) {
        json_t *object = cli_outcome_json(real_timeline(tuner), outcome, tuner->baseline.outcome);
        json_object_update_new(
            object, json_pack("{sI si sf sb sb so}", "trials", (json_int_t)progress.trials,
                              "rounds", progress.round, "seconds", progress.seconds, "converged",
                              progress.converged, "plain", tuner->unadvised != NULL, "trace",
                              json_from_text(timeline_path(live->timeline))));
        cli_print_json(object);
    } else if (outcome_succeeded(outcome) && !failure) {
        describe(tuner, &progress, &text);
    }
    cli_say_lines(buffer_text(&text));
    buffer_release(&text);
    return outcome_succeeded(outcome) && !failure ? EXIT_FINE : EXIT_TROUBLE;
}

static int tune_and_build(struct tuner *tuner)
{
    struct error error;
    if (!search(tuner, &error))
        return cli_fail(EXIT_TROUBLE, &error);
    checkpoints_free(tuner->checkpoints);
    tuner->checkpoints = NULL;
    if (!tuner->signal_number && !build_for_real(tuner, &error))
        return cli_fail(EXIT_TROUBLE, &error);
    return tuner->signal_number ? keep_interrupted(tuner) : report(tuner);
}

static int tune_one(const struct arguments *arguments)
{
    struct tuner tuner = {.arguments = arguments};
    struct recording recording;
    struct error error;
    int status = cli_recording(arguments, false, &recording, &error) &&
                         tune_settle_advisor(&recording, &error)
                     ? live_open(&tuner.live, arguments, &recording)
                     : cli_usage_error(arguments, "%s", error.message);
    if (status == EXIT_FINE)
        status = tune_and_build(&tuner);
    build_free(tuner.build);
    timeline_close(tuner.unadvised, NULL);
    tune_free(tuner.tune);
    timeline_close(tuner.start, NULL);
    policies_free(tuner.defaults);
    checkpoints_free(tuner.checkpoints);
    baseline_release(&tuner.baseline);
    recording_release(&recording);
    status = live_close(&tuner.live, status);
    return status == EXIT_OWN_FAILURE ? EXIT_TROUBLE : status;
}

static const char *first_given(const struct arguments *arguments, const char *const *names)
{
    while (*names && !arguments_have(arguments, *names))
        names++;
    return *names;
}

static int run_tune(const struct arguments *arguments)
{
    static const char *const only_corpus[] = {"out", "shard", "top", NULL};
    static const char *const only_one[] = {"trace", "no-trace", NULL};
    const char *out = arguments_text(arguments, "out");
    const char *stray = first_given(arguments, only_corpus);
    if (arguments_have(arguments, "exportable") && arguments_have(arguments, "no-plugin"))
        return cli_usage_error(arguments, "--exportable needs the plugin");
    if (!arguments_have(arguments, "corpus")) {
        if (stray)
            return cli_usage_error(arguments, "--%s goes with --corpus", stray);
        return tune_one(arguments);
    }
    stray = first_given(arguments, only_one);
    if (stray)
        return cli_usage_error(arguments, "--corpus keeps its traces in --out, so it takes no --%s",
                               stray);
    if (arguments->command.count)
        return cli_usage_error(arguments, "--corpus gives the commands, so none goes after --");
    if (!out || !*out)
        return cli_usage_error(arguments, "--corpus needs --out FOLDER, to keep what it finds");
    return cli_with_corpus(arguments, arguments_text(arguments, "corpus"), tune_corpus);
}

const struct subcommand subcommand_tune = {
    .name = "tune",
    .usage = "[OPTIONS] -- COMPILER ARGS... | [-p BUILD] FILE | --corpus PATH --out FOLDER",
    .summary = "search for advice that lowers the size or the score, and build with it",
    .example = "mlgodb tune --budget 30 --trace small.trace -- clang-22 -Oz -c image.c",
    .options = (const struct option_spec *const[]){DATABASE_OPTIONS,
                                                   &option_budget,
                                                   &option_exportable,
                                                   &option_policy,
                                                   &option_seed,
                                                   &option_corpus,
                                                   &option_out,
                                                   &option_shard,
                                                   &option_top,
                                                   &option_advisor,
                                                   &option_jobs,
                                                   &option_trace,
                                                   &option_no_trace,
                                                   &option_force,
                                                   &option_score,
                                                   &option_objective,
                                                   &option_link,
                                                   &option_no_plugin,
                                                   &option_every_inliner,
                                                   &option_timeout,
                                                   &option_launcher,
                                                   &option_size_cap,
                                                   &option_no_checkpoints,
                                                   &option_json,
                                                   NULL},
    .command = COMMAND_OPTIONAL,
    .run = run_tune,
};
