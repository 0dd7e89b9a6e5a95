#include "bisect_overrides.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bisect_trial.h"

static const double slice_seconds = 0.005;

/* A plain build follows LLVM's own choices, which for the allocator only the plugin knows. */
static bool stands_for_baseline(const struct policies *reference, const struct recording *recording)
{
    for (enum advisor_kind kind = 0; kind < ADVISOR_UNKNOWN; kind++)
        if (recording->advisors & ADVISOR_BIT(kind) &&
            (strcmp(policies_get(reference, kind, false)->spec, "default") != 0 ||
             (advisor_get(kind)->has_stand_in && !recording->plugin)))
            return false;
    return recording->advisors != 0;
}

static bool begin(struct override_scan *scan, struct error *error)
{
    const struct bisect_options *options = scan->options;
    scan->reference = bisect_reference(options, error);
    if (!scan->reference)
        return false;
    scan->reference_is_plain = stands_for_baseline(scan->reference, plan_recording(options->plan));
    scan->indexes =
        memory_allocate((size_t)timeline_answered(options->trace) + 1, sizeof *scan->indexes);
    return true;
}

static enum policy_result compare_next(struct override_scan *scan, struct decision *decision,
                                       struct buffer *advice, struct error *error)
{
    struct question question = {.timeline = scan->options->trace,
                                .decision = decision,
                                .wake = scan->wake,
                                .data = scan->data};
    if (!timeline_get(question.timeline, scan->next, decision, error))
        return POLICY_FAILED;
    enum policy_result result = policies_ask(scan->reference, &question, advice, error);
    if (result == POLICY_FAILED)
        error_prefix(error, "decision %" PRId64, scan->next);
    if (result != POLICY_ANSWERED)
        return result;
    decision->schema->advisor->saturate(decision->schema, advice->data);
    if (memcmp(decision->advice, advice->data, advice->length) != 0)
        scan->indexes[scan->count++] = scan->next;
    scan->next++;
    return result;
}

enum policy_result override_scan_advance(struct override_scan *scan, struct error *error)
{
    if (!scan->reference && !begin(scan, error))
        return POLICY_FAILED;
    struct decision decision = {0};
    struct buffer advice = {0};
    enum policy_result result = POLICY_ANSWERED;
    double end = clock_now() + slice_seconds;
    while (result == POLICY_ANSWERED && scan->next < timeline_answered(scan->options->trace)) {
        result = clock_now() > end ? POLICY_PENDING : compare_next(scan, &decision, &advice, error);
        if (result == POLICY_PENDING && clock_now() > end)
            timer_start(&scan->pause, scan->options->loop, 0, scan->wake, scan->data);
    }
    decision_release(&decision);
    buffer_release(&advice);
    return result;
}

void override_scan_release(struct override_scan *scan)
{
    timer_stop(&scan->pause);
    if (scan->reference)
        policies_cancel(scan->reference);
    policies_free(scan->reference);
    free(scan->indexes);
    *scan = (struct override_scan){0};
}

double bisect_recorded_cost(const struct bisect_options *options)
{
    const struct recording *then = timeline_recording(options->trace);
    const struct recording *now = plan_recording(options->plan);
    bool alike = recording_scores_alike(then, now);
    return alike ? outcome_cost(timeline_outcome(options->trace)) : NAN;
}
