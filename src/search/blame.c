#include "mlgodb/search/blame.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bisect_overrides.h"
#include "bisect_trial.h"
#include "blame_plan.h"
#include "blame_report.h"
#include "mlgodb/base/gauge.h"
#include "mlgodb/base/jobs.h"
#include "mlgodb/build/summary.h"
#include "mlgodb/compiler/tool/linking.h"

/* In the heuristic's units: what a call weighs besides its callee's cost. */
enum {
    CALL_WEIGHT = 25
};

enum phase {
    PHASE_SCANNING,
    PHASE_ACCOUNTING,
    PHASE_LINKING, /* a trial keeps only the size of its program */
    PHASE_SEARCHING,
    PHASE_ENDED,
};

struct slot {
    struct bisect_trial trial;
    size_t batch;
};

struct blame {
    struct blame_options options;
    struct blame_report *report;
    enum phase phase;
    char *failure;
    double deadline;
    struct timer turn;
    struct timer expiry;

    struct override_scan scan;
    struct suspect *suspects; /* until the plan takes them */
    size_t suspect_count;
    size_t suspect_capacity;
    struct names groups;

    struct bisect_trial sides[SIDES];
    struct linking links[SIDES];
    struct keyed_timeline questions; /* of the trace's side, where the allocator's are known */
    struct blame_plan plan;
    struct slot *slots;
    size_t slot_count;
};

static void advance(void *data);

/* A trial is never released from within its own event. */
static void wake(void *data)
{
    struct blame *blame = data;
    timer_start(&blame->turn, blame->options.trials.loop, 0, advance, blame);
}

static void end(struct blame *blame)
{
    blame->phase = PHASE_ENDED;
    timer_stop(&blame->turn);
    timer_stop(&blame->expiry);
    for (size_t i = 0; i < blame->slot_count; i++)
        bisect_trial_release(&blame->slots[i].trial);
    for (enum side side = 0; side < SIDES; side++) {
        linking_release(&blame->links[side]);
        bisect_trial_release(&blame->sides[side]);
    }
    override_scan_release(&blame->scan);
}

static bool list_suspects(struct blame *blame, struct error *error)
{
    struct decision decision = {0};
    bool read = true;
    while (read && blame->suspect_count < blame->scan.count) {
        read = timeline_get(blame->options.trials.trace, blame->scan.indexes[blame->suspect_count],
                            &decision, error);
        if (!read)
            break;
        const struct site *site = &decision.site;
        bool has_cost = decision.has_site && site->has_cost && site->cost > 0;
        blame->suspects = memory_grow(blame->suspects, &blame->suspect_capacity,
                                      blame->suspect_count + 1, sizeof *blame->suspects);
        blame->suspects[blame->suspect_count++] = (struct suspect){
            .index = decision.index,
            .group = blame_report_add_override(blame->report, &decision, &blame->groups),
            .weight = CALL_WEIGHT + (has_cost ? (double)site->cost : 0)};
    }
    decision_release(&decision);
    return read;
}

static bool scan(struct blame *blame, struct error *error)
{
    const struct bisect_options *options = &blame->options.trials;
    const char *reason = plan_facts(options->plan)->no_side_runs;
    if (reason)
        return FAIL(error, "this compile cannot be repeated: %s", reason);
    enum policy_result state = override_scan_advance(&blame->scan, error);
    if (state == POLICY_FAILED || !list_suspects(blame, error))
        return false;
    if (state == POLICY_PENDING)
        return true;
    blame->phase = PHASE_ACCOUNTING;
    blame->report->against_baseline =
        !blame->options.against_policy || blame->scan.reference_is_plain;
    for (enum side side = 0; side < SIDES; side++)
        blame->sides[side] = (struct bisect_trial){.done = wake, .data = blame};
    struct bisect_trial *reference = &blame->sides[SIDE_REFERENCE];
    return bisect_trial_start(&blame->sides[SIDE_TRACE], options, blame->scan.indexes,
                              blame->scan.count, true, error) &&
           (blame->report->against_baseline
                ? bisect_trial_start_baseline(reference, options, error)
                : bisect_trial_start(reference, options, NULL, 0, true, error));
}

static bool check_side(const struct blame *blame, enum side side, struct error *error)
{
    const struct bisect_trial *trial = &blame->sides[side];
    if (!isnan(outcome_cost(trial->outcome)))
        return true;
    summary_failure(trial->outcome, bisect_trial_output(trial), error);
    return FAIL_PREFIX(error, "%s",
                       side == SIDE_TRACE ? "with the trace's advice"
                       : trial->build     ? "with the second policy"
                                          : "plain build");
}

static bool begin_search(struct blame *blame, struct error *error)
{
    const struct bisect_options *options = &blame->options.trials;
    if (!blame->suspect_count) {
        blame->report->bare_cost = blame->report->cost[SIDE_TRACE];
        end(blame);
        return true;
    }
    blame->phase = PHASE_SEARCHING;
    blame_plan_set_up(&blame->plan, blame->suspects, blame->suspect_count);
    blame->suspects = NULL;
    blame->slot_count = jobs_at_once(options->jobs);
    if (blame->slot_count > blame->suspect_count)
        blame->slot_count = blame->suspect_count;
    blame->slots = memory_allocate(blame->slot_count, sizeof *blame->slots);
    timer_start(&blame->expiry, options->loop, fmax(0, blame->deadline - clock_now()), advance,
                blame);
    /* The trace's indexes hold for its rebuild if that got as far as the last override. */
    struct timeline *rebuilt = blame->sides[SIDE_TRACE].timeline;
    return !bisect_knows_questions(options) ||
           timeline_answered(rebuilt) <= blame->scan.indexes[blame->scan.count - 1] ||
           keyed_timeline_read(&blame->questions, rebuilt, error);
}

static bool start_link(struct blame *blame, enum side side, struct error *error)
{
    const struct bisect_options *options = &blame->options.trials;
    struct strings outputs = {0};
    bisect_trial_outputs(&blame->sides[side], &outputs);
    bool started =
        linking_start(&blame->links[side], options->loop, &plan_recording(options->plan)->link,
                      &outputs, options->timeout, wake, blame, error);
    strings_release(&outputs);
    return started;
}

static bool account_for_links(struct blame *blame, struct error *error)
{
    const struct linking *links = blame->links;
    for (enum side side = 0; side < SIDES; side++)
        if (!links[side].program)
            return !*links[side].failure.message || FAIL(error, "%s", links[side].failure.message);
    blame_report_compare(blame->report, links[SIDE_TRACE].program, links[SIDE_REFERENCE].program);
    return begin_search(blame, error);
}

static bool account(struct blame *blame, struct error *error)
{
    struct blame_report *report = blame->report;
    if (!blame->sides[SIDE_TRACE].finished || !blame->sides[SIDE_REFERENCE].finished)
        return true;
    if (!check_side(blame, SIDE_REFERENCE, error) || !check_side(blame, SIDE_TRACE, error))
        return false;
    report->trials += SIDES;
    report->recorded_cost = bisect_recorded_cost(&blame->options.trials);
    report->capped = blame->sides[SIDE_TRACE].outcome->capped;
    if (report->linked) {
        blame->phase = PHASE_LINKING;
        return start_link(blame, SIDE_TRACE, error) && start_link(blame, SIDE_REFERENCE, error);
    }
    blame_report_compare(report, blame->sides[SIDE_TRACE].outcome,
                         blame->sides[SIDE_REFERENCE].outcome);
    return begin_search(blame, error);
}

static bool start_batch(struct blame *blame, struct slot *slot, size_t number, struct error *error)
{
    const struct bisect_options *options = &blame->options.trials;
    const struct blame_plan *plan = &blame->plan;
    const struct batch *batch = &plan->batches[number];
    int64_t *kept = memory_allocate(plan->count, sizeof *kept);
    size_t count = 0;
    int64_t first = INT64_MAX;
    for (size_t i = 0; i < plan->count; i++) {
        int64_t index = plan->suspects[i].index;
        if (i < batch->start || i >= batch->end)
            kept[count++] = index;
        else if (index < first)
            first = index;
    }
    struct timeline *rebuilt = blame->sides[SIDE_TRACE].timeline;
    bool alike = first <= timeline_answered(rebuilt) &&
                 timeline_path_hash(rebuilt, first) == timeline_path_hash(options->trace, first);
    *slot = (struct slot){.batch = number,
                          .trial = {.questions = blame->questions.keys ? &blame->questions : NULL,
                                    .parent = alike ? rebuilt : NULL,
                                    .shared = first,
                                    .done = wake,
                                    .data = blame}};
    bool started = bisect_trial_start(&slot->trial, options, kept, count, false, error);
    free(kept);
    return started;
}

static void enter_batch(struct blame *blame, size_t number, double cost)
{
    struct blame_report *report = blame->report;
    const struct batch *batch = &blame->plan.batches[number];
    int64_t first = blame->plan.suspects[batch->start].index;
    double saving = report->cost[SIDE_TRACE] - cost;
    blame_plan_enter(&blame->plan, number, saving);
    report->trials++;
    report->failed += isnan(cost) != 0;
    if (isnan(cost))
        return;
    if (!number)
        report->bare_cost = cost;
    if (blame_plan_is_group(&blame->plan, batch))
        charges_measure(&report->callees, first, saving);
    if (batch->end - batch->start == 1)
        charges_measure(&report->overrides, first, saving);
}

static bool search(struct blame *blame, struct error *error)
{
    size_t busy = 0;
    for (struct slot *slot = blame->slots; slot < blame->slots + blame->slot_count; slot++) {
        if (slot->trial.finished) {
            enter_batch(blame, slot->batch, outcome_cost(slot->trial.outcome));
            bisect_trial_release(&slot->trial);
        }
        busy += slot->trial.options != NULL;
    }
    bool in_time = blame->expiry.loop && clock_now() < blame->deadline;
    size_t fit = gauge_jobs(loop_gauge(blame->options.trials.loop), blame->slot_count);
    for (size_t i = 0; in_time && busy < fit && i < blame->slot_count; i++) {
        struct slot *slot = &blame->slots[i];
        ptrdiff_t next = slot->trial.options ? -1 : blame_plan_next(&blame->plan);
        if (next >= 0 && !start_batch(blame, slot, (size_t)next, error))
            return false;
        busy += next >= 0;
    }
    if (!busy || !in_time)
        end(blame);
    return true;
}

static void advance(void *data)
{
    struct blame *blame = data;
    struct error error;
    bool fine = (blame->phase != PHASE_SCANNING || scan(blame, &error)) &&
                (blame->phase != PHASE_ACCOUNTING || account(blame, &error)) &&
                (blame->phase != PHASE_LINKING || account_for_links(blame, &error)) &&
                (blame->phase != PHASE_SEARCHING || search(blame, &error));
    if (!fine) {
        blame->failure = string_copy(error.message);
        end(blame);
    }
}

struct blame *blame_start(const struct blame_options *options, struct blame_report *report)
{
    struct blame *blame = memory_allocate(1, sizeof *blame);
    blame->options = *options;
    blame->report = report;
    blame->deadline = clock_now() + options->budget;
    blame->scan =
        (struct override_scan){.options = &blame->options.trials, .wake = wake, .data = blame};
    wake(blame);
    return blame;
}

bool blame_is_running(const struct blame *blame)
{
    return blame->phase != PHASE_ENDED;
}

const char *blame_failure(const struct blame *blame)
{
    return blame->failure;
}

void blame_free(struct blame *blame)
{
    if (!blame)
        return;
    end(blame);
    blame_plan_release(&blame->plan);
    names_release(&blame->groups);
    free(blame->suspects);
    free(blame->questions.keys);
    free(blame->slots);
    free(blame->failure);
    free(blame);
}
