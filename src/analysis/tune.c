/* Hill climbing in rounds. Each round tries every move once. The first rounds try them in batches,
 * for speed; once that finds nothing, one at a time. A result is kept only if it is cheaper, or as
 * cheap with fewer overrides, so a round that finds nothing proves that each override helps. When
 * time runs short, what is left of it goes to taking overrides back. */
#include "mlgodb/analysis/tune.h"

#include <math.h>
#include <stdlib.h>

#include "jobs.h"
#include "tune_trial.h"

enum {
    LARGEST_BATCH = 64,
    MOST_JOBS = 256,
};
static const double most_pruning_share = 0.25;

struct tune {
    struct tune_options options;
    struct tune_progress progress;
    double started;
    double trial_seconds; /* of all that have ended */
    struct timer deadline;
    struct timer news;
    bool over;
    char *failure;

    struct tune_base *best;
    struct trial *trials; /* one for each job */
    size_t running;
    struct names pool;  /* of the moves' names */
    struct names tried; /* the moves that failed alone on the best */

    struct moves pending;     /* the rest of this round */
    struct moves promising;   /* to be confirmed on the best, together if that works */
    struct trial *confirming; /* one at a time, or each would outdate the other */
    size_t confirm_width;
    bool batching;
    bool pruning;
    bool improved; /* in this round */
};

static void tell_news(void *data)
{
    const struct tune *tune = data;
    const struct tune_events *events = tune->options.events;
    loop_callback *event = !events ? NULL : tune->over ? events->finished : events->progress;
    if (event)
        event(tune->options.data);
}

static void post_news(struct tune *tune)
{
    timer_start(&tune->news, tune->options.loop, 0, tell_news, tune);
}

static void finish(void *data)
{
    tune_stop(data);
    post_news(data);
}

static void fail(struct tune *tune, const struct error *error)
{
    tune->failure = string_copy(error->message);
    finish(tune);
}

static double seconds_left(const struct tune *tune)
{
    return tune->started + tune->options.budget - clock_now();
}

static double seconds_to_try_each_override(const struct tune *tune)
{
    double each = tune->trial_seconds / (double)tune->progress.trials;
    return each * (2 + (double)tune->best->overrides / (double)tune->options.jobs);
}

/* Batches are judged by the sizes of functions, which say nothing about a score. */
static bool can_batch(const struct tune *tune)
{
    return tune->best->named && !plan_recording(tune->options.plan)->score &&
           timeline_outcome(tune->best->timeline)->names.count > 0;
}

/* Looks the move up among those tried, and with `add` enters it. */
static bool was_tried(struct tune *tune, const struct move *move, bool add)
{
    struct buffer key = {0};
    buffer_printf(&key, "%d%d%s", move->whole_callee, move->inlined, move->name);
    bool found = names_find(&tune->tried, key.data, key.length) >= 0;
    if (add)
        names_add(&tune->tried, key.data, key.length);
    buffer_release(&key);
    return found;
}

static void begin_round(struct tune *tune)
{
    struct moves all = {0};
    moves_list(&all, tune->best, tune->pruning, &tune->pool);
    tune->pending.count = 0;
    for (size_t i = 0; i < all.count; i++)
        if (!was_tried(tune, &all.items[i], false))
            moves_add(&tune->pending, all.items[i]);
    free(all.items);
    tune->improved = false;
    tune->progress.round += tune->pending.count > 0 || !tune->progress.round;
}

static void prune_if_time_is_short(struct tune *tune)
{
    double needed = seconds_to_try_each_override(tune);
    if (tune->pruning || !tune->best->overrides ||
        seconds_left(tune) > fmin(needed, tune->options.budget * most_pruning_share))
        return;
    tune->pruning = true;
    tune->batching = can_batch(tune) && needed > tune->options.budget * most_pruning_share;
    begin_round(tune);
}

static bool adopt(struct tune *tune, const struct trial *trial, struct error *error)
{
    struct tune_base *base = tune_base_new(trial->timeline, tune->options.fixed, error);
    if (!base)
        return false;
    tune_base_drop(tune->best);
    names_release(&tune->tried);
    tune->best = base;
    tune->improved = true;
    tune->progress.best_cost = base->cost;
    tune->progress.overrides = base->overrides;
    return true;
}

static bool judge(struct tune *tune, const struct trial *trial, struct error *error)
{
    const struct tune_base *base = trial->base;
    bool confirming = trial == tune->confirming;
    bool better = trial->cost < base->cost ||
                  (trial->cost == base->cost && trial->overrides < base->overrides);
    if (confirming) {
        tune->confirming = NULL;
        tune->confirm_width = better || trial->moves.count == 1 ? SIZE_MAX : trial->moves.count / 2;
    }
    if (trial->moves.count > 1 && !confirming) {
        if (!isnan(trial->cost))
            moves_pick_promising(&trial->moves, base, timeline_outcome(trial->timeline),
                                 &tune->promising);
    } else if (better && base == tune->best) {
        return adopt(tune, trial, error);
    } else if (better || trial->moves.count > 1) {
        moves_add_all(&tune->promising, &trial->moves);
    } else if (base == tune->best) {
        was_tried(tune, &trial->moves.items[0], true);
    }
    return true;
}

static bool begin_search(struct tune *tune, const struct trial *trial, struct error *error)
{
    if (isnan(trial->cost))
        return FAIL(error, "with the default advice: %s", trial->failure.message);
    if (!adopt(tune, trial, error))
        return false;
    tune->progress.start_cost = trial->cost;
    tune->batching = can_batch(tune);
    timer_start(&tune->deadline, tune->options.loop, seconds_left(tune), finish, tune);
    begin_round(tune);
    return true;
}

static void on_trial_done(void *data, struct trial *trial);

/* Leaves the trial idle if there is nothing to try. */
static bool start_next_trial(struct tune *tune, struct trial *trial, struct error *error)
{
    if (!tune->confirming)
        moves_take(&tune->promising, tune->best, tune->confirm_width, false, &trial->moves);
    if (trial->moves.count)
        tune->confirming = trial;
    else
        moves_take(&tune->pending, tune->best, tune->batching ? LARGEST_BATCH : 1, tune->batching,
                   &trial->moves);
    if (!trial->moves.count)
        return true;
    trial->base = tune_base_hold(tune->best);
    trial->done = on_trial_done;
    trial->data = tune;
    tune->running++;
    return trial_start(trial, &tune->options, error);
}

static bool keep_busy(struct tune *tune, struct error *error)
{
    prune_if_time_is_short(tune);
    while (seconds_left(tune) > 0) {
        for (size_t i = 0; i < tune->options.jobs; i++)
            if (!tune->trials[i].base && !start_next_trial(tune, &tune->trials[i], error))
                return false;
        if (tune->running)
            return true;
        if (!tune->improved && !tune->batching) {
            tune->progress.converged = !tune->pruning;
            break;
        }
        tune->batching = tune->batching && tune->improved;
        begin_round(tune);
    }
    finish(tune);
    return true;
}

static void on_trial_done(void *data, struct trial *trial)
{
    struct tune *tune = data;
    struct error error;
    tune->running--;
    tune->progress.trials++;
    tune->trial_seconds += clock_now() - trial->started;
    bool fine = trial->base ? judge(tune, trial, &error) : begin_search(tune, trial, &error);
    trial_release(trial);
    post_news(tune);
    if (!fine || !keep_busy(tune, &error))
        fail(tune, &error);
}

static bool check_plan(const struct plan *plan, struct error *error)
{
    if (!(plan_recording(plan)->advisors & ADVISOR_BIT(ADVISOR_INLINE)))
        return FAIL(error, "tune searches inlining advice, and the inliner is not advised here");
    const char *reason = plan_facts(plan)->no_side_runs;
    return !reason || FAIL(error, "this compile cannot be repeated: %s", reason);
}

struct tune *tune_start(const struct tune_options *options, struct error *error)
{
    if (!check_plan(options->plan, error))
        return NULL;
    struct tune *tune = memory_allocate(1, sizeof *tune);
    size_t jobs = jobs_at_once(options->jobs);
    tune->options = *options;
    tune->options.jobs = jobs < MOST_JOBS ? jobs : MOST_JOBS;
    tune->started = clock_now();
    tune->confirm_width = SIZE_MAX;
    tune->trials = memory_allocate(tune->options.jobs, sizeof *tune->trials);
    tune->trials[0] = (struct trial){.done = on_trial_done, .data = tune};
    tune->running = 1;
    if (trial_start(&tune->trials[0], options, error))
        return tune;
    tune_free(tune);
    return NULL;
}

void tune_stop(struct tune *tune)
{
    tune->progress = tune_progress(tune);
    tune->over = true;
    timer_stop(&tune->deadline);
    timer_stop(&tune->news);
    for (size_t i = 0; i < tune->options.jobs; i++)
        trial_release(&tune->trials[i]);
}

void tune_free(struct tune *tune)
{
    if (!tune)
        return;
    tune_stop(tune);
    tune_base_drop(tune->best);
    names_release(&tune->pool);
    names_release(&tune->tried);
    free(tune->pending.items);
    free(tune->promising.items);
    free(tune->trials);
    free(tune->failure);
    free(tune);
}

struct tune_progress tune_progress(const struct tune *tune)
{
    struct tune_progress progress = tune->progress;
    if (!tune->over)
        progress.seconds = clock_now() - tune->started;
    return progress;
}

struct timeline *tune_best(const struct tune *tune)
{
    return tune->best ? tune->best->timeline : NULL;
}

const char *tune_failure(const struct tune *tune)
{
    return tune->failure;
}
