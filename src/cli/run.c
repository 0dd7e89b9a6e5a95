#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "live.h"
#include "mlgodb/analysis/print.h"
#include "mlgodb/build/baseline.h"
#include "mlgodb/build/build.h"
#include "mlgodb/build/merging.h"
#include "mlgodb/build/report.h"

static const struct option_spec option_print = {
    .name = "print", .help = "print what LLVM's interactive_host.py prints"};
static const struct option_spec option_baseline = {
    .name = "baseline", .help = "also build plainly, and report the reward"};
static const struct option_spec option_quiet = {
    .name = "quiet", .letter = 'q', .help = "say nothing about a compile that succeeds"};

struct runner {
    const struct arguments *arguments;
    struct live live;
    struct checkpoints *checkpoints;
    struct build *build;
    struct baseline baseline;
    struct printer printer;
    struct buffer text;
    struct buffer held_output; /* the compiler's stderr, which --print shows last */
    struct buffer remarks;     /* mlgodb's own */
};

static bool wants(const struct runner *runner, const char *option)
{
    return arguments_have(runner->arguments, option);
}

static void on_answered(void *data, const struct decision *decision)
{
    struct runner *runner = data;
    buffer_clear(&runner->text);
    print_observation(&runner->printer, decision, &runner->text);
    fwrite(runner->text.data, 1, runner->text.length, stdout);
}

static void on_notice(void *data, const char *text)
{
    struct runner *runner = data;
    buffer_append_text(&runner->remarks, text);
}

static void on_output(void *data, int descriptor, const char *bytes, size_t size)
{
    struct runner *runner = data;
    if (descriptor == STDERR_FILENO && wants(runner, "print"))
        buffer_append(&runner->held_output, bytes, size);
    else if (descriptor == STDERR_FILENO || !(wants(runner, "print") || wants(runner, "json")))
        cli_pass_output(NULL, descriptor, bytes, size);
}

static bool start_baseline(struct runner *runner, double timeout, struct error *error)
{
    const char *reason = plan_facts(runner->live.plan)->no_side_runs;
    if (reason) {
        buffer_printf(&runner->remarks, "no baseline: %s\n", reason);
        return true;
    }
    return baseline_start(&runner->baseline, runner->live.loop, runner->live.plan, timeout, NULL,
                          NULL, error);
}

static bool start(struct runner *runner, struct error *error)
{
    static const struct build_events silent = {.notice = on_notice, .output = on_output};
    static const struct build_events printing = {
        .answered = on_answered, .notice = on_notice, .output = on_output};
    const struct live *live = &runner->live;
    const struct strings *notes = &plan_facts(live->plan)->notes;
    for (size_t i = 0; i < notes->count; i++)
        buffer_printf(&runner->remarks, "%s\n", notes->items[i]);
    /* In a test of LLVM itself, what it sent matters, faults and all. */
    runner->printer.raw = plan_recording(live->plan)->channel != NULL;
    /* Only a scout that guesses wrongly ever goes back. */
    if (policies_for_sites(live->policies, false)->needs_site && !wants(runner, "no-checkpoints"))
        runner->checkpoints = checkpoints_new(live->loop);
    struct build_options options = live_build_options(live, runner->arguments);
    options.checkpoints = runner->checkpoints;
    options.events = wants(runner, "print") ? &printing : &silent;
    options.data = runner;
    runner->build = build_start(&options, error);
    return runner->build &&
           (!wants(runner, "baseline") || start_baseline(runner, options.timeout, error));
}

/* Returns the signal that cut the wait short, or 0. */
static int wait_for_end(struct runner *runner)
{
    int signal_number = 0;
    for (const struct outcome *outcome = NULL;
         !signal_number && (!outcome || (outcome_succeeded(outcome) && runner->baseline.run &&
                                         !runner->baseline.outcome));
         outcome = build_outcome(runner->build)) {
        loop_once(runner->live.loop, -1);
        signal_number = cli_take_signal(runner->live.loop);
    }
    return signal_number;
}

/* As a compiler launcher it must be quiet, and many of a build's commands have no decisions. */
static bool is_quiet(const struct runner *runner)
{
    bool launches = getenv("MAKELEVEL") && !wants(runner, "baseline") && !wants(runner, "json") &&
                    !wants(runner, "channel");
    return wants(runner, "quiet") || (launches && !timeline_count(runner->live.timeline));
}

/* The summary is for a person who ran it directly. */
static bool wants_summary(const struct runner *runner)
{
    return !wants(runner, "json") &&
           (wants(runner, "baseline") || (isatty(STDERR_FILENO) && !getenv("MAKELEVEL") &&
                                          timeline_count(runner->live.timeline) > 0));
}

static void report(struct runner *runner, const struct outcome *outcome)
{
    const struct live *live = &runner->live;
    struct buffer *remarks = &runner->remarks;
    if (wants(runner, "print")) {
        buffer_append_byte(&runner->held_output, '\n');
        fwrite(runner->held_output.data, 1, runner->held_output.length, stdout);
    }
    report_ending(live->timeline, live->plan, outcome, build_saturated(runner->build), remarks);
    /* A line of advice that has lost its call matters also where the file has none left. */
    if (is_quiet(runner) && outcome_succeeded(outcome))
        buffer_clear(remarks);
    if (outcome_succeeded(outcome))
        policies_report(live->policies, remarks);
    /* Where both fail, the compiler has had its say. */
    if (outcome_succeeded(outcome))
        report_baseline(live->timeline, live->plan, outcome, runner->baseline.outcome, remarks);
    if (outcome_succeeded(outcome) && wants_summary(runner)) {
        report_summary(live->timeline, outcome, runner->baseline.outcome, remarks);
        buffer_append_byte(remarks, '\n');
        merging_report(merging_between(outcome, runner->baseline.outcome), remarks);
        if (runner->baseline.outcome)
            report_spills(outcome, runner->baseline.outcome, remarks);
    }
    if (!outcome_succeeded(outcome) && timeline_count(live->timeline) &&
        timeline_path(live->timeline))
        buffer_printf(remarks, "the trace is %s\n", timeline_path(live->timeline));
    if (!outcome_succeeded(outcome) || !wants(runner, "quiet"))
        cli_say_lines(buffer_text(remarks));
    if (wants(runner, "json")) {
        json_t *object = cli_outcome_json(live->timeline, outcome, runner->baseline.outcome);
        json_object_set_new(object, "saturated", json_integer(build_saturated(runner->build)));
        cli_print_json(object);
    }
}

static int compile(struct runner *runner)
{
    struct error error;
    if (!start(runner, &error))
        return cli_fail(EXIT_OWN_FAILURE, &error);
    int signal_number = wait_for_end(runner);
    if (signal_number)
        return 128 + signal_number;
    if (runner->baseline.outcome &&
        !timeline_set_baseline(runner->live.timeline, runner->baseline.outcome, &error))
        return cli_fail(EXIT_OWN_FAILURE, &error);
    report(runner, build_outcome(runner->build));
    return build_outcome(runner->build)->status;
}

static int run(const struct arguments *arguments)
{
    struct runner runner = {.arguments = arguments};
    struct recording recording;
    struct error error;
    if (wants(&runner, "print") && wants(&runner, "json"))
        return cli_usage_error(arguments, "--print and --json both need standard output");
    int status = cli_recording(arguments, false, &recording, &error)
                     ? live_open(&runner.live, arguments, &recording)
                     : cli_usage_error(arguments, "%s", error.message);
    if (status == EXIT_FINE)
        status = compile(&runner);
    build_free(runner.build);
    baseline_release(&runner.baseline);
    checkpoints_free(runner.checkpoints);
    printer_release(&runner.printer);
    buffer_release(&runner.text);
    buffer_release(&runner.held_output);
    buffer_release(&runner.remarks);
    recording_release(&recording);
    return live_close(&runner.live, status);
}

const struct subcommand subcommand_run = {
    .name = "run",
    .usage = "[OPTIONS] -- COMPILER ARGS... | [-p BUILD] FILE",
    .summary = "let a policy answer every decision, and record them",
    .example = "mlgodb run --policy never --baseline -- clang-22 -Oz -c image.c",
    .options = (const struct option_spec *const[]){LIVE_OPTIONS, &option_baseline, &option_print,
                                                   &option_json, &option_quiet, NULL},
    .command = COMMAND_OPTIONAL,
    .run = run,
};
