/* Runs a strategy's trials, several at a time, within the budget. */
#include "mlgodb/search/tune.h"

#include <math.h>
#include <stdlib.h>

#include "mlgodb/base/gauge.h"
#include "mlgodb/base/jobs.h"
#include "mlgodb/build/report.h"
#include "tune_strategy.h"

struct tune {
    struct tune_options options;
    const struct tune_strategy *strategy;
    void *search;                 /* the strategy's; NULL until it has its first build */
    struct tune_base *by_default; /* NULL until that has been built */
    struct tune_base *given;      /* the advice to start from, once it has been built; or NULL */
    size_t width;                 /* how many trials may run; 0 while it is paused */
    /* A ring, one for each job. They are judged in the order in which they started, so that the
     * search does not depend on which happens to end first. */
    struct trial *trials;
    size_t oldest;
    size_t running;
    int64_t trial_count;
    /* Of those that were built whole, as the last ones of a search have to be. */
    int64_t whole_count;
    double whole_seconds;
    double started;
    double ended; /* 0 while it goes on */
    struct sketchbook book;
    struct timer deadline;
    char *failure;
};

static void on_deadline(void *data)
{
    struct tune *tune = data;
    tune_stop(tune);
    if (tune->options.judged)
        tune->options.judged(tune->options.data);
}

static double seconds_left(const struct tune *tune)
{
    return tune->started + tune->options.budget - clock_now();
}

static struct trial *trial_at(const struct tune *tune, size_t age)
{
    return &tune->trials[(tune->oldest + age) % tune->options.jobs];
}

static void on_trial_done(void *data);

static bool start(struct tune *tune, struct trial *trial, struct error *error)
{
    trial->done = on_trial_done;
    trial->data = tune;
    trial->book = &tune->book;
    tune->running++;
    return trial_start(trial, &tune->options, error);
}

static struct tune_standing standing_of(const struct tune *tune)
{
    struct tune_standing standing =
        tune->search ? tune->strategy->standing(tune->search) : (struct tune_standing){0};
    struct tune_base *other = tune->by_default;
    if (!standing.best)
        standing.best = tune->given;
    if (other &&
        (!standing.best || tune_base_is_beaten(standing.best, other->cost, other->overrides)))
        standing.best = other;
    return standing;
}

static bool keep_busy(struct tune *tune, struct error *error)
{
    const struct tune_strategy *strategy = tune->strategy;
    if (!tune->search)
        return true;
    strategy->mind_time(
        tune->search, (struct tune_time){.left = seconds_left(tune),
                                         .pausing = !tune->width,
                                         .trial = tune->whole_seconds / (double)tune->whole_count});
    if (!tune->width && (tune->running || !standing_of(tune).has_winners))
        return true;
    for (bool more = true; more && seconds_left(tune) > 0;
         more = strategy->advance && strategy->advance(tune->search)) {
        while (tune->running < gauge_jobs(loop_gauge(tune->options.loop), tune->width) &&
               tune->running < tune->options.jobs &&
               strategy->next(tune->search, trial_at(tune, tune->running)))
            if (!start(tune, trial_at(tune, tune->running), error))
                return false;
        if (tune->running)
            return true;
    }
    tune_stop(tune);
    return true;
}

static bool judge_opening(struct tune *tune, const struct trial *trial, struct error *error)
{
    if (isnan(trial->cost))
        return FAIL(error, "with the %s advice: %s", trial->base ? "given" : "default",
                    trial->failure.message);
    struct tune_base *base = tune_base_new(trial->timeline, &trial->weights, &tune->options, error);
    *(trial->base ? &tune->given : &tune->by_default) = base;
    if (!base || trial->base)
        return base != NULL;
    tune->search = tune->strategy->begin(tune_base_hold(tune->given ? tune->given : base),
                                         &tune->options, error);
    if (!tune->search)
        return false;
    timer_start(&tune->deadline, tune->options.loop, seconds_left(tune), on_deadline, tune);
    return true;
}

static void cancel_outdated_trials(struct tune *tune)
{
    if (!tune->running || !tune->search || !tune->strategy->is_outdated ||
        !tune->strategy->is_outdated(tune->search, trial_at(tune, 0)))
        return;
    while (tune->running) {
        struct trial *trial = trial_at(tune, --tune->running);
        tune->strategy->take_back(tune->search, trial);
        trial_release(trial);
    }
}

static bool judge_oldest(struct tune *tune, struct error *error)
{
    struct trial *trial = trial_at(tune, 0);
    tune->oldest++;
    tune->running--;
    tune->trial_count++;
    if (!trial_is_sketch(trial)) {
        tune->whole_count++;
        tune->whole_seconds += clock_now() - trial->started;
    }
    struct tune_base *before = standing_of(tune).best;
    if (before)
        tune_base_hold(before);
    bool judged = tune->search ? tune->strategy->judge(tune->search, trial, error)
                               : judge_opening(tune, trial, error);
    const struct tune_base *best = standing_of(tune).best;
    if (best && best != before && tune->options.improved)
        tune->options.improved(tune->options.data, best->timeline, &trial->outputs);
    tune_base_drop(before);
    trial_release(trial);
    cancel_outdated_trials(tune);
    return judged && (tune->search || start(tune, trial_at(tune, 0), error));
}

static void fail(struct tune *tune, const struct error *error)
{
    tune->failure = string_copy(error->message);
    tune_stop(tune);
}

static void on_trial_done(void *data)
{
    struct tune *tune = data;
    struct error error;
    bool fine = true;
    while (fine && tune->running && trial_at(tune, 0)->finished)
        fine = judge_oldest(tune, &error);
    if (!fine || !keep_busy(tune, &error))
        fail(tune, &error);
    if (tune->options.judged)
        tune->options.judged(tune->options.data);
}

bool tune_settle_advisor(struct recording *recording, struct error *error)
{
    unsigned evictions = advisors_with_candidates();
    bool allocation = recording->objective == OBJECTIVE_ALLOCATION;
    if (!recording->advisors && allocation)
        recording->advisors = evictions;
    if (recording->advisors == evictions)
        return allocation ||
               FAIL(error, "--advisor: tune searches evictions only with --objective allocation");
    return !recording->advisors || recording->advisors == advisors_with_sites() ||
           FAIL(error, "--advisor: tune searches either inline or evict");
}

static const struct tune_strategy *choose_strategy(const struct recording *recording,
                                                   struct error *error)
{
    bool evicts = recording->advisors & advisors_with_candidates();
    if (evicts && recording->objective == OBJECTIVE_ALLOCATION)
        return &tune_evictions;
    if (recording->advisors & advisors_with_sites())
        return &tune_inlining;
    error_set(error,
              evicts ? "tune searches evictions only with --objective allocation"
                     : "tune searches inlining or eviction advice, and neither is advised here");
    return NULL;
}

static bool check_exportable(const struct tune_options *options,
                             const struct tune_strategy *strategy, struct error *error)
{
    const struct recording *recording = plan_recording(options->plan);
    if (strategy != &tune_inlining)
        return FAIL(error, "--exportable: a replay file holds only inlining advice");
    return recording->inliner_plugin ||
           FAIL(error,
                "--exportable needs the plugin, to tell which calls a replay file takes for one; "
                "'mlgodb doctor' says whether it can be had");
}

/* Given inlining advice is built again before the default, which measures it as the trials will be,
 * and drops what they could not keep. */
static bool take_given(struct tune *tune, struct error *error)
{
    if (!tune->options.start || !report_overrides(tune->options.start))
        return true;
    struct tune_base *base =
        tune_base_new(tune->options.start, &(struct weights){0}, &tune->options, error);
    *(tune->strategy == &tune_inlining ? &trial_at(tune, 0)->base : &tune->given) = base;
    return base != NULL;
}

struct tune *tune_start(const struct tune_options *options, struct error *error)
{
    const struct tune_strategy *strategy = choose_strategy(plan_recording(options->plan), error);
    if (!strategy || (options->exportable && !check_exportable(options, strategy, error)))
        return NULL;
    struct tune *tune = memory_allocate(1, sizeof *tune);
    tune->strategy = strategy;
    tune->options = *options;
    tune->width = tune->options.jobs = jobs_at_once(options->jobs);
    tune->started = clock_now();
    tune->trials = memory_allocate(tune->options.jobs, sizeof *tune->trials);
    if (take_given(tune, error) && start(tune, trial_at(tune, 0), error))
        return tune;
    tune_free(tune);
    return NULL;
}

void tune_pause(struct tune *tune)
{
    tune->width = 0;
}

void tune_resume(struct tune *tune, size_t jobs, struct checkpoints *checkpoints)
{
    struct error error;
    tune->width = jobs;
    tune->options.checkpoints = checkpoints;
    if (!tune->ended && !keep_busy(tune, &error))
        fail(tune, &error);
}

void tune_stop(struct tune *tune)
{
    if (!tune->ended)
        tune->ended = clock_now();
    timer_stop(&tune->deadline);
    for (size_t i = 0; i < tune->options.jobs; i++)
        trial_release(&tune->trials[i]);
    tune->running = 0;
}

void tune_free(struct tune *tune)
{
    if (!tune)
        return;
    tune_stop(tune);
    if (tune->search)
        tune->strategy->free(tune->search);
    tune_base_drop(tune->by_default);
    tune_base_drop(tune->given);
    sketchbook_release(&tune->book);
    free(tune->trials);
    free(tune->failure);
    free(tune);
}

struct tune_progress tune_progress(const struct tune *tune)
{
    struct tune_standing standing = standing_of(tune);
    struct tune_progress progress = {
        .round = standing.round,
        .trials = tune->trial_count,
        .seconds = (tune->ended ? tune->ended : clock_now()) - tune->started,
        .running = tune->running,
        .ended = tune->ended != 0,
        .converged = standing.converged,
    };
    if (tune->by_default) {
        progress.overrides = standing.best->overrides;
        progress.start_cost = tune->by_default->cost;
        progress.best_cost = standing.best->cost;
    }
    return progress;
}

struct timeline *tune_best(const struct tune *tune)
{
    const struct tune_base *best = standing_of(tune).best;
    return best ? best->timeline : NULL;
}

const char *tune_failure(const struct tune *tune)
{
    return tune->failure;
}
