#include "mlgodb/corpus/corpus_tune.h"

#include <math.h>
#include <stdlib.h>

#include "corpus_settings.h"
#include "mlgodb/base/gauge.h"
#include "mlgodb/base/jobs.h"
#include "tuned_module.h"

enum {
    /* A turn starts without checkpoints and ends by gathering its gains, so it cannot be short. */
    TRIALS_IN_A_TURN = 12,
    FEWEST_TRIALS_IN_A_TURN = 4,
    /* An open search holds a few files, and what it has learnt. */
    MOST_RESTING = 48,
};
/* How much of the earlier turns still counts after each. */
static const double memory_of_turns = 0.5;
/* The share of its cost that a module is hoped to lose in a turn, besides what it has lately. */
static const double hoped_share = 0.002;

enum turn {
    TURN_RESTING,
    TURN_RUNNING,
    TURN_PAUSING,
    TURN_OVER,
};

struct entry {
    struct tuned_module module;
    enum turn stage;
    unsigned turns;
    unsigned fruitless; /* turns since the last gain */
    double recent_gain;
    double recent_seconds; /* counted for each job */
    /* At the start of this turn. */
    double started;
    double gained;
    int64_t trials;
};

struct corpus_tune {
    struct corpus_tune_options options;
    struct entry *entries;
    size_t count;
    size_t jobs;
    double deadline;
    double fair_turn; /* seconds, after which every module could have one within the budget */
    struct timer wake;
    struct timer ending;
    double other_cost; /* of the modules without an entry */
    double baseline;
    size_t converged;
    bool finished;
    struct strings failures;
    const char *trouble;
};

bool corpus_tune_check_folder(const struct corpus_run_options *run, struct error *error)
{
    struct strings paths = {0};
    struct buffer differences = {0};
    json_t *settings = corpus_settings(run);
    manifest_find_all(run->out, &paths);
    for (size_t i = 0; i < paths.count && !differences.length; i++) {
        struct manifest other;
        if (manifest_read(&other, paths.items[i], NULL))
            settings_compare(settings, other.settings, &differences);
        manifest_release(&other);
    }
    bool alike = !differences.length ||
                 FAIL(error, "%s holds a run with other settings (%s); --force replaces it",
                      run->out, differences.data);
    json_decref(settings);
    buffer_release(&differences);
    strings_release(&paths);
    return alike;
}

static double promise(const struct entry *entry)
{
    double hope = hoped_share * fabs(entry->module.result->cost) / (1 + entry->fruitless);
    return (entry->recent_gain + hope) / entry->recent_seconds;
}

/* Nothing is known of a module before its first turn, but more calls leave more to gain. */
static bool goes_before(const struct entry *one, const struct entry *other)
{
    if (one->module.unsettled != other->module.unsettled)
        return one->module.unsettled;
    if (!one->turns != !other->turns)
        return !one->turns;
    return one->turns ? promise(one) > promise(other)
                      : one->module.result->decisions > other->module.result->decisions;
}

static void retire(struct corpus_tune *tune, struct entry *entry, const char *failure)
{
    struct tuned_module *module = &entry->module;
    if (failure)
        strings_add_format(&tune->failures, "%s: %s", module->result->name, failure);
    tune->converged += module->tune && tune_progress(module->tune).converged;
    tuned_module_close(module);
    entry->stage = TURN_OVER;
}

static void end_turn(struct entry *entry)
{
    const struct tuned_module *module = &entry->module;
    double gain = module->gained - entry->gained;
    entry->recent_gain = memory_of_turns * entry->recent_gain + gain;
    entry->recent_seconds = memory_of_turns * entry->recent_seconds +
                            (clock_now() - entry->started) * (double)module->jobs;
    entry->fruitless = gain > 0 ? 0 : entry->fruitless + 1;
    entry->stage = TURN_RESTING;
}

static bool has_had_its_turn(const struct corpus_tune *tune, const struct entry *entry)
{
    int64_t trials = tuned_module_trials(&entry->module) - entry->trials;
    return trials >= TRIALS_IN_A_TURN * (int64_t)entry->module.jobs ||
           (trials >= FEWEST_TRIALS_IN_A_TURN && clock_now() - entry->started > tune->fair_turn);
}

static void review(struct corpus_tune *tune, struct entry *entry)
{
    struct tuned_module *module = &entry->module;
    struct tune_progress progress =
        module->tune ? tune_progress(module->tune) : (struct tune_progress){0};
    bool late = clock_now() >= tune->deadline && !module->unsettled;
    if (!tune->trouble)
        tune->trouble = module->trouble;
    if (module->failure || progress.ended || late) {
        retire(tune, entry, module->tune ? tune_failure(module->tune) : module->failure);
    } else if (entry->stage == TURN_RUNNING && has_had_its_turn(tune, entry)) {
        tune_pause(module->tune);
        entry->stage = TURN_PAUSING;
    } else if (entry->stage == TURN_PAUSING && !progress.running) {
        end_turn(entry);
    }
}

static struct entry *most_promising(struct corpus_tune *tune)
{
    struct entry *best = NULL;
    for (struct entry *entry = tune->entries; entry < tune->entries + tune->count; entry++)
        if (entry->stage == TURN_RESTING && (!best || goes_before(entry, best)))
            best = entry;
    return best;
}

/* A module gets several jobs only where there are too few modules, since its trials then have to
 * start before those that they could learn from have ended. */
static void start_turns(struct corpus_tune *tune)
{
    size_t busy = 0;
    size_t resting = 0;
    for (const struct entry *entry = tune->entries; entry < tune->entries + tune->count; entry++) {
        resting += entry->stage == TURN_RESTING;
        busy +=
            entry->stage == TURN_RUNNING || entry->stage == TURN_PAUSING ? entry->module.jobs : 0;
    }
    tune->finished = tune->trouble || (!resting && !busy);
    size_t fit = gauge_jobs(loop_gauge(tune->options.run->loop), tune->jobs);
    size_t idle = fit > busy ? fit - busy : 0;
    for (; idle && resting && !tune->finished; resting--) {
        struct entry *entry = most_promising(tune);
        size_t jobs = (idle + resting - 1) / resting;
        idle -= jobs;
        entry->stage = TURN_RUNNING;
        entry->turns++;
        entry->started = clock_now();
        entry->gained = entry->module.gained;
        entry->trials = tuned_module_trials(&entry->module);
        tuned_module_run(&entry->module, jobs);
    }
}

static void save_memory(struct corpus_tune *tune)
{
    struct entry *worst = NULL;
    size_t open = 0;
    for (struct entry *entry = tune->entries; entry < tune->entries + tune->count; entry++) {
        if (entry->stage != TURN_RESTING || !entry->module.trace)
            continue;
        tuned_module_rest(&entry->module);
        open++;
        if (!worst || goes_before(worst, entry))
            worst = entry;
    }
    if (worst && open > MOST_RESTING)
        tuned_module_close(&worst->module);
}

static void schedule(void *data)
{
    struct corpus_tune *tune = data;
    for (struct entry *entry = tune->entries; entry < tune->entries + tune->count; entry++)
        if (entry->stage != TURN_OVER)
            review(tune, entry);
    start_turns(tune);
    save_memory(tune);
}

static void on_changed(void *data)
{
    struct corpus_tune *tune = data;
    timer_start(&tune->wake, tune->options.run->loop, 0, schedule, tune);
}

struct corpus_tune *corpus_tune_start(const struct corpus_tune_options *options,
                                      struct results *results)
{
    struct corpus_tune *tune = memory_allocate(1, sizeof *tune);
    tune->options = *options;
    tune->jobs = jobs_at_once(options->run->jobs);
    tune->deadline = clock_now() + options->budget;
    tune->entries = memory_allocate(results->count + 1, sizeof *tune->entries);
    for (size_t i = 0; i < results->count; i++) {
        struct module_result *result = &results->items[i];
        if (result->failure)
            continue;
        struct tuned_module *module = &tune->entries[tune->count].module;
        *module = (struct tuned_module){.options = &tune->options,
                                        .result = result,
                                        .deadline = tune->deadline,
                                        .changed = on_changed,
                                        .data = tune};
        tune->baseline += result->baseline;
        if (tuned_module_load(module))
            tune->count++;
        else
            tune->other_cost += result->cost;
    }
    tune->fair_turn = options->budget * (double)tune->jobs / (double)(tune->count + 1);
    timer_start(&tune->ending, options->run->loop, options->budget, schedule, tune);
    on_changed(tune);
    return tune;
}

void corpus_tune_free(struct corpus_tune *tune)
{
    if (!tune)
        return;
    timer_stop(&tune->wake);
    timer_stop(&tune->ending);
    for (size_t i = 0; i < tune->count; i++)
        tuned_module_release(&tune->entries[i].module);
    strings_release(&tune->failures);
    free(tune->entries);
    free(tune);
}

struct corpus_tune_progress corpus_tune_progress(const struct corpus_tune *tune)
{
    struct corpus_tune_progress progress = {.cost = tune->other_cost,
                                            .baseline = tune->baseline,
                                            .converged = tune->converged == tune->count,
                                            .finished = tune->finished,
                                            .failures = &tune->failures,
                                            .trouble = tune->trouble};
    for (const struct entry *entry = tune->entries; entry < tune->entries + tune->count; entry++) {
        progress.trials += tuned_module_trials(&entry->module);
        progress.cost += entry->module.result->cost;
        progress.unvisited += !entry->turns;
    }
    return progress;
}
