/* Runs the climber's trials, several at a time, within the budget. */
#include "mlgodb/search/tune.h"

#include <math.h>
#include <stdlib.h>

#include "mlgodb/base/jobs.h"
#include "tune_climb.h"

static const double most_pruning_share = 0.25;

struct tune {
    struct tune_options options;
    struct climber climber;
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

static void prune_if_time_is_short(struct tune *tune)
{
    struct climber *climber = &tune->climber;
    double each = tune->trial_seconds / (double)tune->trial_count;
    double needed = each * (2 + (double)climber->best->overrides / (double)tune->options.jobs);
    double allowed = tune->options.budget * most_pruning_share;
    if (!climber->pruning && !climber->converged && climber->best->overrides &&
        seconds_left(tune) <= fmin(needed, allowed))
        climber_prune(climber, needed > allowed);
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
    prune_if_time_is_short(tune);
    for (bool more = true; more && seconds_left(tune) > 0; more = climber_advance(&tune->climber)) {
        while (tune->running < tune->options.jobs &&
               climber_next(&tune->climber, trial_at(tune, tune->running)))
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
    climber_begin(&tune->climber, base, !recording_is_scored(plan_recording(tune->options.plan)));
    timer_start(&tune->deadline, tune->options.loop, seconds_left(tune), finish, tune);
    return true;
}

/* A batch's estimates still hold on a new base, but a single move has to be tried on it. */
static void cancel_outdated_trials(struct tune *tune)
{
    if (tune->climber.batching || !tune->running ||
        trial_at(tune, 0)->base == tune->climber.current)
        return;
    while (tune->running) {
        struct trial *trial = trial_at(tune, --tune->running);
        climber_take_back(&tune->climber, trial);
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
    bool judged = trial->base ? climber_judge(&tune->climber, trial, error)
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

struct tune *tune_start(const struct tune_options *options, struct error *error)
{
    if (!(plan_recording(options->plan)->advisors & advisors_with_sites())) {
        error_set(error, "tune searches inlining advice, and the inliner is not advised here");
        return NULL;
    }
    struct tune *tune = memory_allocate(1, sizeof *tune);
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
    climber_release(&tune->climber);
    free(tune->trials);
    free(tune->failure);
    free(tune);
}

struct tune_progress tune_progress(const struct tune *tune)
{
    const struct climber *climber = &tune->climber;
    struct tune_progress progress = {
        .round = climber->round,
        .trials = tune->trial_count,
        .seconds = (tune->ended ? tune->ended : clock_now()) - tune->started,
        .ended = tune->ended != 0,
        .converged = climber->converged,
    };
    if (climber->best) {
        progress.overrides = climber->best->overrides;
        progress.start_cost = climber->start->cost;
        progress.best_cost = climber->best->cost;
    }
    return progress;
}

struct timeline *tune_best(const struct tune *tune)
{
    return tune->climber.best ? tune->climber.best->timeline : NULL;
}

const char *tune_failure(const struct tune *tune)
{
    return tune->failure;
}
