/* Runs a strategy's trials, several at a time, within the budget. */
#include "mlgodb/search/tune.h"

#include <math.h>
#include <stdlib.h>

#include "mlgodb/base/jobs.h"
#include "tune_strategy.h"

struct tune {
    struct tune_options options;
    const struct tune_strategy *strategy;
    void *search; /* the strategy's; NULL until the default has been built */
    double start_cost;
    /* A ring, one for each job. They are judged in the order in which they started, so that the
     * search does not depend on which happens to end first. */
    struct trial *trials;
    size_t oldest;
    size_t running;
    int64_t trial_count;
    double trial_seconds; /* of all that were judged */
    double started;
    double ended; /* 0 while it goes on */
    struct timer deadline;
    char *failure;
};

static void finish(void *data)
{
    tune_stop(data);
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
    tune->running++;
    return trial_start(trial, &tune->options, error);
}

static bool keep_busy(struct tune *tune, struct error *error)
{
    const struct tune_strategy *strategy = tune->strategy;
    strategy->mind_time(
        tune->search, (struct tune_time){.left = seconds_left(tune),
                                         .trial = tune->trial_seconds / (double)tune->trial_count});
    for (bool more = true; more && seconds_left(tune) > 0;
         more = strategy->advance && strategy->advance(tune->search)) {
        while (tune->running < tune->options.jobs &&
               strategy->next(tune->search, trial_at(tune, tune->running)))
            if (!start(tune, trial_at(tune, tune->running), error))
                return false;
        if (tune->running)
            return true;
    }
    finish(tune);
    return true;
}

static bool begin_search(struct tune *tune, const struct trial *trial, struct error *error)
{
    if (isnan(trial->cost))
        return FAIL(error, "with the default advice: %s", trial->failure.message);
    struct tune_base *base = tune_base_new(trial->timeline, trial->fixed, error);
    if (!base)
        return false;
    tune->start_cost = base->cost;
    tune->search = tune->strategy->begin(base, &tune->options, error);
    if (!tune->search)
        return false;
    timer_start(&tune->deadline, tune->options.loop, seconds_left(tune), finish, tune);
    return true;
}

static void cancel_outdated_trials(struct tune *tune)
{
    if (!tune->running || !tune->strategy->is_outdated ||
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
    tune->trial_seconds += clock_now() - trial->started;
    bool judged = trial->base ? tune->strategy->judge(tune->search, trial, error)
                              : begin_search(tune, trial, error);
    trial_release(trial);
    cancel_outdated_trials(tune);
    return judged;
}

static void on_trial_done(void *data)
{
    struct tune *tune = data;
    struct error error;
    bool fine = true;
    while (fine && tune->running && trial_at(tune, 0)->finished)
        fine = judge_oldest(tune, &error);
    if (fine && keep_busy(tune, &error))
        return;
    tune->failure = string_copy(error.message);
    finish(tune);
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

struct tune *tune_start(const struct tune_options *options, struct error *error)
{
    const struct tune_strategy *strategy = choose_strategy(plan_recording(options->plan), error);
    if (!strategy)
        return NULL;
    struct tune *tune = memory_allocate(1, sizeof *tune);
    tune->strategy = strategy;
    tune->options = *options;
    tune->options.jobs = jobs_at_once(options->jobs);
    tune->started = clock_now();
    tune->trials = memory_allocate(tune->options.jobs, sizeof *tune->trials);
    if (start(tune, trial_at(tune, 0), error))
        return tune;
    tune_free(tune);
    return NULL;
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
    free(tune->trials);
    free(tune->failure);
    free(tune);
}

static struct tune_standing standing_of(const struct tune *tune)
{
    return tune->search ? tune->strategy->standing(tune->search) : (struct tune_standing){0};
}

struct tune_progress tune_progress(const struct tune *tune)
{
    struct tune_standing standing = standing_of(tune);
    struct tune_progress progress = {
        .round = standing.round,
        .trials = tune->trial_count,
        .seconds = (tune->ended ? tune->ended : clock_now()) - tune->started,
        .ended = tune->ended != 0,
        .converged = standing.converged,
    };
    if (standing.best) {
        progress.overrides = standing.best->overrides;
        progress.start_cost = tune->start_cost;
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
