#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "mlgodb/base/text.h"
#include "run_private.h"
#include "run_score.h"

static void report(struct run *run)
{
    if (run->events.finished)
        run->events.finished(run->options.data, run->outcome);
}

static void report_failure(struct run *run, const struct error *error)
{
    run->outcome->ending = ENDING_FAILED;
    run->outcome->status = RUN_STATUS_FAILED;
    free(run->outcome->message);
    run->outcome->message = string_copy(error->message);
    report(run);
}

static void report_score_failure(struct run *run, struct error *error)
{
    error_prefix(error, "the score command failed");
    report_failure(run, error);
}

static void take_scores(struct run *run)
{
    struct error error;
    if (run_score_read(&run->score, run->outcome, &error))
        report(run);
    else
        report_score_failure(run, &error);
}

static void on_scored(void *data)
{
    run_call(data, take_scores);
}

static bool start_scoring(struct run *run, struct error *error)
{
    const struct recording *recording = plan_recording(run->options.plan);
    struct strings outputs = {0};
    run_outputs(run, &outputs);
    if (!outputs.count)
        return FAIL(error, "mlgodb knows of no output to give it");
    struct strings command = {0};
    strings_add_shell(&command, recording->score, outputs.items[0]);
    struct child_options options = {.command = &command, .folder = recording->folder};
    bool started = capture_start(&run->score, run->options.loop, &options, run->options.timeout,
                                 on_scored, run, error);
    strings_release(&command);
    strings_release(&outputs);
    return started;
}

static void take_linked_size(struct run *run)
{
    if (!run->linking.program) {
        report_failure(run, &run->linking.failure);
        return;
    }
    run->outcome->linked_size = run->linking.program->size;
    linking_release(&run->linking);
    report(run);
}

static void on_linked(void *data)
{
    run_call(data, take_linked_size);
}

static bool start_linking(struct run *run, struct error *error)
{
    struct strings outputs = {0};
    run_outputs(run, &outputs);
    /* Split debug information is an output, but no input of a link. */
    for (size_t i = outputs.count; i-- > 1;)
        if (text_ends_with(outputs.items[i], ".dwo"))
            strings_remove(&outputs, i);
    bool started =
        (outputs.count || FAIL(error, "--link: mlgodb knows of no output to link")) &&
        linking_start(&run->linking, run->options.loop, &plan_recording(run->options.plan)->link,
                      &outputs, run->options.timeout, on_linked, run, error);
    strings_release(&outputs);
    return started;
}

static void score_by_frame(struct outcome *outcome)
{
    int64_t largest = outcome_largest_frame(outcome, NULL);
    struct measure *whole = outcome_measure(outcome, "");
    whole->has_score = true;
    whole->score = largest < 0 ? NAN : (double)largest;
}

/* Reports the outcome once it has the cost that the recording asks for. */
static void find_cost(struct run *run)
{
    const struct recording *recording = plan_recording(run->options.plan);
    struct error error;
    if (recording->objective == OBJECTIVE_FRAME)
        score_by_frame(run->outcome);
    if (recording->link.command && !run->options.unlinked) {
        if (!start_linking(run, &error))
            report_failure(run, &error);
    } else if (!recording->score) {
        report(run);
    } else if (!start_scoring(run, &error)) {
        report_score_failure(run, &error);
    }
}

void run_measure(struct run *run)
{
    const struct invocation *invocation = &run->progress.invocation;
    struct plan *plan = run->options.plan;
    /* After a failure, an output is at best one that an earlier compile left. */
    bool has_outputs = outcome_succeeded(run->outcome);
    if (!run->resumed)
        invocation_collect_inputs(invocation, plan, run->scratch.path);
    if (has_outputs) {
        struct outcome *measured = outcome_copy(run->outcome);
        invocation_measure(invocation, plan, run->scratch.path, &run->inquiry, measured);
        if (run->inquiry.waiting) {
            outcome_free(measured);
            return;
        }
        outcome_free(run->outcome);
        run->outcome = measured;
        invocation_measure_frames(invocation, run->scratch.path, run->outcome);
    }
    remarks_report(run->progress.remarks, run->outcome);
    run->outcome->capped |= run->progress.records.capped;
    if (has_outputs)
        run_records_report(&run->progress.records,
                           plan_recording(plan)->objective == OBJECTIVE_ALLOCATION, run->outcome);

    struct error error;
    bool passed = run_pass_on_stdout(run, &error);
    if (run->freed)
        return;
    passed = passed && invocation_finish(invocation, plan, &error);
    if (!passed && has_outputs)
        report_failure(run, &error);
    else if (!has_outputs || role_is_companion(run->options.role))
        report(run);
    else
        find_cost(run);
}

void run_end(struct run *run, enum ending ending, int status, const char *message)
{
    run->outcome = outcome_new();
    run->outcome->ending = ending;
    run->outcome->status = status;
    run->outcome->message = string_copy(message);
    run_halt(run);
    run_drain_outputs(run);
    if (run->freed)
        return;
    run_close_outputs(run);
    remark_source_read(&run->remark_source, true, run->progress.remarks);
    remarks_end(run->progress.remarks);
    run_save_stdout(run);
    if (ending == ENDING_EXITED || ending == ENDING_SIGNALLED)
        run_explain(run);
    run_report_sites(run);
    run_report_instructions(run);
    if (!run->freed)
        run_end_rewording(run);
    if (!run->freed)
        run_measure(run);
}

/* A compiler that claims success must have left each channel between two decisions. */
static bool check_channels(struct run *run, struct error *error)
{
    ptrdiff_t got = 1;
    while (got > 0)
        got = run_read_channels(run, error);
    long long index = run->progress.index;
    for (size_t i = 0; got == 0 && i < ADVISOR_KINDS; i++) {
        const struct run_channel *channel = &run->progress.channels[i];
        if (channel->waiting)
            return FAIL(error, "the compiler went away while decision %lld waited for advice",
                        index);
        if (channel->reader && stream_reader_is_partial(channel->reader))
            return FAIL(error, "the compiler's stream was cut off at decision %lld", index);
    }
    return got == 0 && run_records_read(&run->progress.records, error);
}

static void end_by_signal(struct run *run, int status)
{
    char *message = string_format("the compiler was ended by signal %d (%s)", status - 128,
                                  strsignal(status - 128));
    run_end(run, ENDING_SIGNALLED, status, message);
    free(message);
}

void run_step_ended(struct run *run, int status, bool signalled)
{
    struct error error;
    run_release_process(run);
    bool more = ++run->progress.step < run->progress.invocation.step_count;
    if (signalled)
        end_by_signal(run, status);
    else if (status == 0 &&
             (!check_channels(run, &error) || (more && !run_start_step(run, &error))))
        run_end(run, ENDING_FAILED, RUN_STATUS_FAILED, error.message);
    else if (status != 0 || !more)
        run_end(run, ENDING_EXITED, status, NULL);
}

const struct schema *run_schema(const struct run *run, enum advisor_kind kind)
{
    return run->progress.channels[kind].schema;
}
