#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "live.h"
#include "mlgodb/build/report.h"
#include "mlgodb/session/why.h"
#include "mlgodb/wire/json.h"

static json_t *call_json(const struct fate *fate, struct timeline *timeline)
{
    const struct site *site = &fate->site;
    struct decision decision = {0};
    bool asked =
        fate->index >= 0 && timeline_get(timeline, fate->index, &decision, NULL) && decision.advice;
    json_t *object = json_pack(
        "{so so so so so sb so so so}", "caller", json_from_text(site->caller), "callee",
        json_from_text(site->callee), "file", json_from_text(site->file), "line",
        site->line ? json_integer(site->line) : json_null(), "column",
        site->line ? json_integer(site->column) : json_null(), "inlined", fate->inlined, "reason",
        json_from_text(site->reason), "index", asked ? json_integer(fate->index) : json_null(),
        "advice",
        asked ? json_integer(tensor_get(decision.schema->advice, decision.advice, 0).integer)
              : json_null());
    decision_release(&decision);
    return object;
}

static const char *wanted_calls(const struct arguments *arguments)
{
    return arguments->operands.count ? arguments->operands.items[0] : "*";
}

static int report(const struct arguments *arguments, const struct location *location,
                  const struct census_result *census)
{
    struct buffer text = {0};
    struct error error;
    bool found =
        why_report(&census->calls, location, wanted_calls(arguments), INT64_MAX, &text, &error);
    if (arguments_have(arguments, "json")) {
        json_t *calls = json_array();
        size_t count = 0;
        const struct fate **matches = why_select(&census->calls, location, &count);
        for (size_t i = 0; i < count; i++)
            json_array_append_new(calls, call_json(matches[i], census->timeline));
        free(matches);
        cli_print_json(json_pack("{so}", "calls", calls));
    } else {
        fputs(buffer_text(&text), stdout);
    }
    buffer_release(&text);
    return found ? EXIT_FINE : cli_fail(EXIT_FINDING, &error);
}

static void on_output(void *data, int descriptor, const char *bytes, size_t size)
{
    if (descriptor == STDERR_FILENO)
        buffer_append(data, bytes, size);
}

/* The census is a side run, which a policy with state would not answer. So the advice is first
 * settled by a compile like `run`'s. */
static int compile(const struct live *live, struct build_options options)
{
    static const struct build_events events = {.output = on_output};
    struct buffer output = {0};
    struct error error;
    options.purpose = BUILD_IN_SCRATCH;
    options.events = &events;
    options.data = &output;
    struct build *build = build_start(&options, &error);
    if (!build)
        return cli_fail(EXIT_OWN_FAILURE, &error);
    int signal_number = 0;
    while (!build_outcome(build) && !(signal_number = cli_take_signal(live->loop)))
        loop_once(live->loop, -1);
    int status = signal_number ? 128 + signal_number : build_outcome(build)->status;
    if (status && !signal_number) {
        cli_pass_output(NULL, STDERR_FILENO, buffer_text(&output), output.length);
        buffer_clear(&output);
        report_ending(live->timeline, live->plan, build_outcome(build), 0, &output);
        cli_say_lines(buffer_text(&output));
    }
    build_free(build);
    buffer_release(&output);
    return status;
}

static int explain(const struct arguments *arguments, const struct location *location,
                   const struct live *live)
{
    struct build_options options = live_build_options(live, arguments);
    struct error error;
    options.inherit_stdout = false;
    if (!census_is_possible(live->plan, &error))
        return cli_fail(EXIT_TROUBLE, &error);
    /* Only a scout that guesses wrongly ever goes back. */
    if (policies_for_sites(live->policies, false)->needs_site &&
        !arguments_have(arguments, "no-checkpoints"))
        options.checkpoints = checkpoints_new(live->loop);
    int status = compile(live, options);
    checkpoints_free(options.checkpoints);
    options.checkpoints = NULL;
    if (status)
        return status;
    struct census *census = census_start(&options, NULL, NULL, &error);
    if (!census)
        return cli_fail(EXIT_OWN_FAILURE, &error);
    const struct census_result *result = census_result(census);
    int signal_number = 0;
    while (!result->finished && !(signal_number = cli_take_signal(live->loop)))
        loop_once(live->loop, -1);
    if (result->failure)
        cli_say("%s", result->failure);
    status = signal_number     ? 128 + signal_number
             : result->failure ? EXIT_OWN_FAILURE
                               : report(arguments, location, result);
    census_free(census);
    return status;
}

static int run(const struct arguments *arguments)
{
    struct live live = {0};
    struct recording recording = {0};
    struct location location;
    struct error error;
    int status = EXIT_FINE;
    if (!location_parse(&location, wanted_calls(arguments), &error) ||
        !cli_recording(arguments, false, &recording, &error))
        status = cli_usage_error(arguments, "%s", error.message);
    if (!recording.advisors)
        recording.advisors = advisors_with_sites();
    if (status == EXIT_FINE)
        status = live_open(&live, arguments, &recording);
    if (status == EXIT_FINE)
        status = explain(arguments, &location, &live);
    location_release(&location);
    recording_release(&recording);
    return live_close(&live, status);
}

const struct subcommand subcommand_why = {
    .name = "why",
    .usage = "[OPTIONS] [NAME|FILE:LINE] -- COMPILER ARGS... | [-p BUILD] FILE",
    .summary = "say what became of some calls, or all, and why",
    .example = "mlgodb why parse -- clang-22 -O2 -c reader.c",
    .options = (const struct option_spec *const[]){LIVE_OPTIONS, &option_json, NULL},
    .most_operands = 1,
    .command = COMMAND_OPTIONAL,
    .run = run,
};
