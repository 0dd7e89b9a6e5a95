#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "mlgodb/base/file.h"
#include "mlgodb/base/text.h"
#include "mlgodb/build/destination.h"
#include "mlgodb/build/merging.h"
#include "mlgodb/build/pack.h"
#include "mlgodb/build/report.h"
#include "mlgodb/build/rerun.h"
#include "mlgodb/build/summary.h"
#include "mlgodb/cli/common.h"
#include "mlgodb/search/blame.h"
#include "mlgodb/session/value.h"
#include "mlgodb/trace/packed.h"
#include "mlgodb/wire/json.h"
#include "progress.h"
#include "trials.h"

static const struct option_spec option_test = {
    .name = "test",
    .type = OPTION_TEXT,
    .value = "COMMAND",
    .help = "the fault is that COMMAND FILE fails; 125 skips, and 128 up stops"};

struct bisector {
    const struct arguments *arguments;
    struct loop *loop;
    struct timeline *trace;
    struct rerun rerun;
    struct bisection result;
    struct progress_line line;
    char *written; /* the path of the culprits' trace, or NULL */
    int signal_number;
};

static bool proceed(void *data, const struct bisection *so_far)
{
    struct bisector *bisector = data;
    progress_show(&bisector->line, -1, "%zu of %zu overrides left after %zu builds",
                  so_far->suspects, so_far->overrides, so_far->trials);
    bisector->signal_number = cli_take_signal(bisector->loop);
    return !bisector->signal_number;
}

static bool make_plan(struct bisector *bisector, struct error *error)
{
    struct rerun *rerun = &bisector->rerun;
    if (!trials_prepare(bisector->arguments, bisector->trace, rerun, error))
        return false;
    cli_announce(&rerun->recording);
    return trials_plan(bisector->trace, rerun, error);
}

static bool search(struct bisector *bisector, struct error *error)
{
    struct bisect_options options =
        trials_options(bisector->arguments, bisector->loop, bisector->trace, &bisector->rerun);
    options.test = arguments_text(bisector->arguments, "test");
    options.proceed = proceed;
    options.data = bisector;
    bool done = bisect(&options, &bisector->result, error);
    progress_end(&bisector->line);
    checkpoints_free(options.checkpoints);
    return done;
}

/* A pack was built from files that are about to be removed, so its culprits are packed too. */
static bool save(const struct bisector *bisector, struct error *error)
{
    struct timeline *culprits = bisector->result.timeline;
    if (!timeline_is_packed(bisector->trace))
        return timeline_save(culprits, bisector->written, true, error);
    struct pack_report report = {0};
    bool packed = pack_trace(culprits, bisector->written, true, &report, error);
    pack_report_release(&report);
    return packed;
}

/* The first of these notes is where the debugger opens the trace. */
static bool note_culprits(const struct bisector *bisector, struct error *error)
{
    const char *origin = timeline_path(bisector->trace);
    bool noted = true;
    for (size_t i = 0; noted && i < bisector->result.culprit_count; i++) {
        int64_t index = bisector->result.culprits[i];
        int64_t here = bisector->result.renumbered[i];
        char *text = string_format(NOTE_CULPRIT ": decision %" PRId64 " of %s", index,
                                   origin ? path_base(origin) : "the bisected trace");
        noted = here < 0 || timeline_add_note(bisector->result.timeline, here, text, error);
        free(text);
    }
    return noted;
}

static bool write_trace(struct bisector *bisector, struct error *error)
{
    struct timeline *culprits = bisector->result.timeline;
    if (!culprits)
        return true;
    if (!note_culprits(bisector, error))
        return false;
    struct timeline *place =
        cli_create_trace(bisector->arguments, timeline_recording(culprits), error);
    if (!place)
        return false;
    bisector->written = string_copy(timeline_path(place));
    return timeline_close(place, error) && (!bisector->written || save(bisector, error));
}

static const char *reference_name(const struct bisector *bisector)
{
    return bisector->result.against_baseline               ? "the plain build"
           : arguments_have(bisector->arguments, "policy") ? "the second policy"
                                                           : "mlgodb's stand-in for the default";
}

static void append_costs(const struct bisector *bisector, const char *label, double cost,
                         struct buffer *out)
{
    const struct bisection *result = &bisector->result;
    if (isnan(cost - result->reference_cost))
        return;
    buffer_printf(out, "%s: ", label);
    summary_comparison(cost, result->reference_cost,
                       ledger_unit_of(plan_recording(bisector->rerun.plan)) == UNIT_SCORE, out);
    buffer_append_byte(out, '\n');
}

/* A register or a priority says little without the value that got it. */
static void append_value(const struct decision *decision, struct buffer *out)
{
    struct decision_subject *subject = decision_range(decision);
    if (subject) {
        struct buffer value = {0};
        value_format_identity(&subject->range, &value);
        buffer_append_text(out, " for ");
        text_append_safe(out, value.data);
        buffer_release(&value);
    }
    subject_free(subject);
}

static void append_culprit(const struct bisector *bisector, size_t number, struct buffer *out)
{
    int64_t index = bisector->result.culprits[number];
    struct decision decision = {0};
    if (timeline_get(bisector->trace, index, &decision, NULL)) {
        buffer_append_text(out, "  ");
        decision_describe(&decision, out);
        buffer_append_text(out, ": ");
        decision_spell(&decision, decision.advice, out);
        append_value(&decision, out);
        int64_t here = bisector->result.renumbered[number];
        if (bisector->written && here >= 0 && here != index)
            buffer_printf(out, " (decision %" PRId64 " in the culprits' trace)", here);
        buffer_append_byte(out, '\n');
    }
    decision_release(&decision);
}

/* Of the whole trace's excess over the reference; NaN where that means nothing. */
static double share_of_culprits(const struct bisection *result)
{
    double excess = result->trace_cost - result->reference_cost;
    if (result->blame != BLAME_OVERRIDES || result->fault != FAULT_COST || !(excess > 0))
        return NAN;
    return (outcome_cost(timeline_outcome(result->timeline)) - result->reference_cost) / excess;
}

static void append_share(const struct bisector *bisector, struct buffer *out)
{
    const struct bisection *result = &bisector->result;
    double share = share_of_culprits(result);
    if (isnan(share))
        return;
    buffer_printf(out, "the culprits explain %s of that", blame_format_share(share).text);
    if (share < 1 && result->culprit_count < result->overrides)
        buffer_append_text(out, "; 'mlgodb blame' ranks all the overrides");
    buffer_append_byte(out, '\n');
}

static bool has_only_llvms_choices(const struct bisector *bisector)
{
    const struct bisection *result = &bisector->result;
    return !result->overrides && !arguments_have(bisector->arguments, "policy") &&
           timeline_advisors(bisector->trace) & advisors_with_sites();
}

static void append_culprits(const struct bisector *bisector, const char *fault, struct buffer *out)
{
    const struct bisection *result = &bisector->result;
    buffer_printf(out, "%zu of %zu overrides %s enough for the fault (%s), found in %zu builds:\n",
                  result->culprit_count, result->overrides,
                  result->culprit_count == 1 ? "is" : "are", fault, result->trials);
    for (size_t i = 0; i < result->culprit_count; i++)
        append_culprit(bisector, i, out);
    const struct outcome *outcome = timeline_outcome(result->timeline);
    append_costs(bisector, "the culprits alone", outcome_cost(outcome), out);
    if (result->fault == FAULT_COST && result->against_baseline)
        merging_report(merging_between(outcome, timeline_baseline(result->timeline)), out);
    if (outcome->capped)
        buffer_append_text(out, "with them, the inliner reaches its size cap\n");
    if (result->skipped)
        buffer_printf(out, "%zu builds were skipped, so a smaller set may exist\n",
                      result->skipped);
}

static void append_blame(const struct bisector *bisector, struct buffer *out)
{
    const struct bisection *result = &bisector->result;
    char *fault =
        result->fault == FAULT_COST
            ? string_format("worse than %s", reference_name(bisector))
            : string_copy(result->fault == FAULT_TEST ? "the test fails" : "the compiler fails");
    if (result->blame == BLAME_OVERRIDES)
        append_culprits(bisector, fault, out);
    else if (result->blame == BLAME_NOTHING)
        buffer_printf(out, "nothing to blame: the trace does not show the fault (%s)\n", fault);
    else
        buffer_printf(out, "%s: the fault (%s) shows without any override\n",
                      result->blame == BLAME_SIZE_CAP ? "the size cap is to blame, not a decision"
                                                      : "no decision is to blame",
                      fault);
    if (result->timeline && result->blame != BLAME_OVERRIDES) {
        const struct outcome *outcome = timeline_outcome(result->timeline);
        append_costs(bisector, "without overrides", outcome_cost(outcome), out);
        report_baseline(result->timeline, bisector->rerun.plan, outcome,
                        timeline_baseline(result->timeline), out);
    }
    append_costs(bisector, "the whole trace", result->trace_cost, out);
    append_share(bisector, out);
    if (has_only_llvms_choices(bisector))
        buffer_append_text(out, TRIALS_NO_OVERRIDES "\n");
    free(fault);
}

static void print_report(const struct bisector *bisector)
{
    struct buffer text = {0};
    struct buffer safe = {0};
    append_blame(bisector, &text);
    if (bisector->written) {
        buffer_append_text(&text, "to look: mlgodb replay ");
        strings_quote_word(bisector->written, &text);
        buffer_append_byte(&text, '\n');
    }
    text_append_safe_lines(&safe, text.data, text.length);
    fputs(safe.data, stdout);
    buffer_release(&text);
    buffer_release(&safe);
}

static void print_json(const struct bisector *bisector)
{
    static const char *const faults[] = {
        [FAULT_COST] = "size", [FAULT_TEST] = "test", [FAULT_COMPILE] = "compile"};
    static const char *const blames[] = {[BLAME_NOTHING] = "nothing",
                                         [BLAME_OVERRIDES] = "overrides",
                                         [BLAME_SIZE_CAP] = "size-cap",
                                         [BLAME_ELSEWHERE] = "elsewhere"};
    const struct bisection *result = &bisector->result;
    json_t *culprits = json_array();
    json_t *renumbered = json_array();
    for (size_t i = 0; i < result->culprit_count; i++) {
        int64_t here = result->renumbered[i];
        json_array_append_new(culprits, json_integer(result->culprits[i]));
        json_array_append_new(renumbered, here < 0 ? json_null() : json_integer(here));
    }
    double cost =
        result->timeline ? outcome_cost(timeline_outcome(result->timeline)) : result->trace_cost;
    cli_print_json(json_pack(
        "{so so ss ss sI sI sI so so so so? so}", "culprits", culprits, "culprits_in_trace",
        renumbered, "fault", faults[result->fault], "blame", blames[result->blame], "overrides",
        (json_int_t)result->overrides, "trials", (json_int_t)result->trials, "skipped",
        (json_int_t)result->skipped, "size", summary_cost_json(cost), "baseline_size",
        summary_cost_json(result->reference_cost), "trace_size",
        summary_cost_json(result->trace_cost), "share", json_real(share_of_culprits(result)),
        "trace", bisector->written ? json_from_text(bisector->written) : json_null()));
}

static int report(const struct bisector *bisector)
{
    if (!arguments_have(bisector->arguments, "json"))
        print_report(bisector);
    else
        print_json(bisector);
    if (arguments_have(bisector->arguments, "json") && bisector->result.blame == BLAME_SIZE_CAP)
        cli_say("the size cap is to blame, not a decision");
    if (arguments_have(bisector->arguments, "json") && has_only_llvms_choices(bisector))
        cli_say(TRIALS_NO_OVERRIDES);
    return bisector->result.blame == BLAME_NOTHING ? EXIT_FINE : EXIT_FINDING;
}

static int run_bisect(const struct arguments *arguments)
{
    const char *path = arguments_text(arguments, "trace");
    int refusal = trials_check_trace_option(arguments);
    if (refusal != EXIT_FINE)
        return refusal;
    struct error error;
    struct bisector bisector = {.arguments = arguments};
    bisector.trace =
        cli_open(arguments->operands.count ? arguments->operands.items[0] : NULL, &error);
    bisector.loop = cli_loop();
    struct destination destination = {
        .path = path, .content = CONTENT_TRACE, .timeline = bisector.trace};
    bool done = bisector.trace && (!path || destination_check(&destination, &error)) &&
                make_plan(&bisector, &error) && search(&bisector, &error) &&
                write_trace(&bisector, &error);
    int status =
        done ? report(&bisector)
             : cli_fail(bisector.signal_number ? 128 + bisector.signal_number : EXIT_TROUBLE,
                        &error);
    bisection_release(&bisector.result);
    rerun_release(&bisector.rerun);
    status = cli_close(bisector.trace, status);
    loop_free(bisector.loop);
    free(bisector.written);
    return status;
}

const struct subcommand subcommand_bisect = {
    .name = "bisect",
    .usage = "[OPTIONS] [TRACE]",
    .summary = "find the overrides that make an object bigger, or a test fail",
    .example = "mlgodb bisect results/image.c.trace --trace culprits.trace",
    .options = (const struct option_spec *const[]){&option_test, TRIALS_OPTIONS, NULL},
    .most_operands = 1,
    .run = run_bisect,
};
