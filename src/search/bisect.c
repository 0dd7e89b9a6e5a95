#include "mlgodb/search/bisect.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bisect_overrides.h"
#include "bisect_trial.h"
#include "mlgodb/base/gauge.h"
#include "mlgodb/base/jobs.h"
#include "mlgodb/base/text.h"
#include "mlgodb/build/summary.h"
#include "mlgodb/search/reduce.h"

/* git-bisect's statuses, and a shell's for a command that it cannot run. */
enum {
    TEST_SKIP = 125,
    TEST_NOT_EXECUTABLE = 126,
    TEST_NOT_FOUND = 127,
    TEST_ABORT = 128,
    TEST_LINES_SHOWN = 5,
};

enum verdict {
    VERDICT_GOOD,
    VERDICT_FAULTY,
    VERDICT_SKIPPED,
};

struct search {
    const struct bisect_options *options;
    struct bisection *result;
    size_t jobs;
    struct candidate set;
    struct bisect_trial baseline;
    struct bisect_trial empty;
    struct bisect_trial whole;
    struct keyed_timeline questions; /* of the whole, where the allocator's are known */
};

static bool turn(struct search *search, struct error *error)
{
    const struct bisect_options *options = search->options;
    loop_once(options->loop, -1);
    return options->proceed(options->data, search->result) || FAIL(error, "interrupted");
}

static void wake(void *data)
{
    (void)data;
}

static bool find_overrides(struct search *search, struct error *error)
{
    struct override_scan scan = {.options = search->options, .wake = wake};
    enum policy_result state;
    while ((state = override_scan_advance(&scan, error)) == POLICY_PENDING && turn(search, error))
        continue;
    search->set = (struct candidate){.members = scan.indexes, .count = scan.count};
    search->result->against_baseline = scan.reference_is_plain;
    search->result->overrides = search->result->suspects = scan.count;
    scan.indexes = NULL;
    override_scan_release(&scan);
    return state == POLICY_ANSWERED;
}

static bool fail_with_test(const struct bisect_trial *trial, const char *what, struct error *error)
{
    struct buffer last = {0};
    text_append_last_lines(&last, trial->test.err.data, trial->test.err.length, TEST_LINES_SHOWN);
    error_set(error, "the test ended with status %d, %s%s%s", trial->test.status, what,
              last.length ? ":\n" : "", buffer_text(&last));
    buffer_release(&last);
    return false;
}

/* Fails where a finished trial ends the whole search. */
static bool may_go_on(struct search *search, const struct bisect_trial *trial, struct error *error)
{
    search->result->trials++;
    if (trial->trouble)
        return FAIL(error, "%s", trial->trouble);
    return trial->test.status < TEST_ABORT ||
           fail_with_test(trial, "and from 128 up that stops the search", error);
}

static bool wait_for(struct search *search, const struct bisect_trial *trial, struct error *error)
{
    while (!trial->finished)
        if (!turn(search, error))
            return false;
    return may_go_on(search, trial, error);
}

static bool compiler_failed(const struct outcome *outcome)
{
    return !outcome_succeeded(outcome) && outcome->ending != ENDING_FAILED;
}

static enum verdict verdict_of(const struct bisection *bisection, const struct bisect_trial *trial)
{
    double cost = outcome_cost(trial->outcome);
    if (bisection->fault == FAULT_COMPILE && compiler_failed(trial->outcome))
        return VERDICT_FAULTY;
    if (!outcome_succeeded(trial->outcome))
        return VERDICT_SKIPPED;
    if (bisection->fault == FAULT_COMPILE)
        return VERDICT_GOOD;
    if (bisection->fault == FAULT_TEST)
        return trial->test.status == TEST_SKIP ? VERDICT_SKIPPED
               : trial->test.status            ? VERDICT_FAULTY
                                               : VERDICT_GOOD;
    return isnan(cost)                        ? VERDICT_SKIPPED
           : cost > bisection->reference_cost ? VERDICT_FAULTY
                                              : VERDICT_GOOD;
}

static bool is_faulty(const struct search *search, const struct bisect_trial *trial)
{
    return verdict_of(search->result, trial) == VERDICT_FAULTY;
}

static void enter_verdict(struct search *search, const struct bisect_trial *trial,
                          struct candidate *candidate)
{
    struct bisection *result = search->result;
    result->skipped += verdict_of(result, trial) == VERDICT_SKIPPED;
    candidate->faulty = is_faulty(search, trial);
    candidate->severity = result->fault == FAULT_COST ? outcome_cost(trial->outcome) : 0;
    if (candidate->faulty && candidate->count < result->suspects)
        result->suspects = candidate->count;
}

static bool start_subset(struct search *search, struct bisect_trial *trial,
                         const struct candidate *set, bool to_keep, struct error *error)
{
    trial->questions = search->questions.keys ? &search->questions : NULL;
    return bisect_trial_start(trial, search->options, set->members, set->count, to_keep, error);
}

static bool judge(void *data, struct candidate *candidates, size_t count, struct error *error)
{
    struct search *search = data;
    struct bisect_trial *trials = memory_allocate(count, sizeof *trials);
    size_t started = 0;
    bool fine = true;
    for (size_t i = 0; fine && i < count; i++) {
        size_t fit = gauge_jobs(loop_gauge(search->options->loop), search->jobs);
        for (; fine && started < count && started - i < fit; started++)
            fine = start_subset(search, &trials[started], &candidates[started], false, error);
        fine = fine && wait_for(search, &trials[i], error);
        if (fine)
            enter_verdict(search, &trials[i], &candidates[i]);
    }
    for (size_t i = 0; i < count; i++)
        bisect_trial_release(&trials[i]);
    free(trials);
    return fine;
}

/* The ends of the search cannot be skipped, as the sets between them can. */
static bool check_judged(const struct search *search, const struct bisect_trial *trial,
                         const char *which, struct error *error)
{
    if (verdict_of(search->result, trial) != VERDICT_SKIPPED)
        return true;
    if (trial->test.finished)
        fail_with_test(trial, "which skips a build that the search needs", error);
    else
        summary_failure(trial->outcome, bisect_trial_output(trial), error);
    return FAIL_PREFIX(error, "%s", which);
}

static bool build_references(struct search *search, struct error *error)
{
    const struct bisect_options *options = search->options;
    struct bisection *result = search->result;
    const struct bisect_trial *empty = &search->empty;
    if (!bisect_trial_start(&search->empty, options, NULL, 0, true, error) ||
        !wait_for(search, empty, error))
        return false;
    if (empty->test.status == TEST_NOT_EXECUTABLE || empty->test.status == TEST_NOT_FOUND)
        return fail_with_test(empty, "so it could not be run", error);
    if (!check_judged(search, empty, "without any override", error) ||
        !bisect_trial_start_baseline(&search->baseline, options, error) ||
        !wait_for(search, &search->baseline, error))
        return false;
    result->reference_cost =
        outcome_cost(result->against_baseline ? search->baseline.outcome : empty->outcome);
    return !result->against_baseline ||
           check_judged(search, &search->baseline, "plain build", error);
}

static bool keep(struct search *search, struct bisect_trial *trial, struct error *error)
{
    build_free(trial->build);
    trial->build = NULL;
    search->result->timeline = trial->timeline;
    trial->timeline = NULL;
    return timeline_set_baseline(search->result->timeline, search->baseline.outcome, error);
}

static int64_t find_by_site(struct timeline *trace, int64_t index, struct timeline *other)
{
    struct buffer wanted = {0};
    struct buffer key = {0};
    timeline_key(trace, index, &wanted);
    int64_t at = timeline_count(other);
    while (--at >= 0) {
        timeline_key(other, at, &key);
        if (strcmp(key.data, wanted.data) == 0)
            break;
    }
    buffer_release(&wanted);
    buffer_release(&key);
    return at;
}

/* Dropping earlier overrides moves a decision. */
static bool renumber(struct search *search, struct error *error)
{
    struct bisection *result = search->result;
    const uint64_t *keys = search->questions.keys;
    struct keyed_timeline kept = {0};
    bool read = !keys || keyed_timeline_read(&kept, result->timeline, error);
    result->renumbered = memory_allocate(result->culprit_count + 1, sizeof *result->renumbered);
    for (size_t i = 0; read && i < result->culprit_count; i++) {
        int64_t index = result->culprits[i];
        result->renumbered[i] = keys && keys[index]
                                    ? keyed_timeline_find(&kept, keys[index])
                                    : find_by_site(search->options->trace, index, result->timeline);
    }
    free(kept.keys);
    return read;
}

/* The trace's indexes hold for the whole build if that got as far as the last override. */
static bool read_questions(struct search *search, struct error *error)
{
    struct timeline *whole = search->whole.timeline;
    return !bisect_knows_questions(search->options) ||
           timeline_answered(whole) <= search->set.members[search->set.count - 1] ||
           keyed_timeline_read(&search->questions, whole, error);
}

static bool name_culprits(struct search *search, struct error *error)
{
    struct bisection *result = search->result;
    struct candidate *set = &search->set;
    struct reducer reducer = {.judge = judge, .data = search, .width = search->jobs};
    struct bisect_trial last = {0};
    bool named = read_questions(search, error) && reduce(set, &reducer, error) &&
                 start_subset(search, &last, set, true, error) && wait_for(search, &last, error) &&
                 (is_faulty(search, &last) ||
                  FAIL(error, "the fault comes and goes: a set that showed it no longer does")) &&
                 keep(search, &last, error);
    bisect_trial_release(&last);
    result->blame = BLAME_OVERRIDES;
    result->culprits = set->members;
    result->culprit_count = set->count;
    *set = (struct candidate){0};
    return named && renumber(search, error);
}

static bool find_blame(struct search *search, struct error *error)
{
    struct bisection *result = search->result;
    const struct candidate *set = &search->set;
    if (is_faulty(search, &search->empty)) {
        bool capped = search->empty.outcome->capped;
        result->blame =
            capped && !is_faulty(search, &search->baseline) ? BLAME_SIZE_CAP : BLAME_ELSEWHERE;
        result->trace_cost = bisect_recorded_cost(search->options);
        return keep(search, &search->empty, error);
    }
    const struct bisect_trial *whole = set->count ? &search->whole : &search->empty;
    if (set->count &&
        (!bisect_trial_start(&search->whole, search->options, set->members, set->count,
                             bisect_knows_questions(search->options), error) ||
         !wait_for(search, whole, error)))
        return false;
    result->trace_cost = outcome_cost(whole->outcome);
    if (compiler_failed(whole->outcome))
        result->fault = FAULT_COMPILE;
    return check_judged(search, whole, "with all the overrides", error) &&
           (!is_faulty(search, whole) || name_culprits(search, error));
}

bool bisect(const struct bisect_options *options, struct bisection *result, struct error *error)
{
    *result = (struct bisection){
        .fault = options->test ? FAULT_TEST : FAULT_COST, .reference_cost = NAN, .trace_cost = NAN};
    const char *reason = plan_facts(options->plan)->no_side_runs;
    if (reason)
        return FAIL(error, "this compile cannot be repeated: %s", reason);
    struct search search = {
        .options = options, .result = result, .jobs = jobs_at_once(options->jobs)};
    bool done = find_overrides(&search, error) && build_references(&search, error) &&
                find_blame(&search, error);
    bisect_trial_release(&search.baseline);
    bisect_trial_release(&search.empty);
    bisect_trial_release(&search.whole);
    free(search.set.members);
    free(search.questions.keys);
    return done;
}

void bisection_release(struct bisection *bisection)
{
    timeline_close(bisection->timeline, NULL);
    free(bisection->culprits);
    free(bisection->renumbered);
    *bisection = (struct bisection){0};
}
