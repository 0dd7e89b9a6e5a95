/* The strategy for inlining.
 *
 * A climb goes in rounds, each of which tries every move once. It keeps
 * a result that is cheaper, or as cheap with fewer overrides, so a round that finds nothing proves
 * that each override helps. Moves are screened by sketches, which miss a gain in data or layout,
 * so that last round builds each one whole. The first climb begins with batches, for speed. Where a
 * climb ends depends on the order of its moves, so others follow, in other orders, while that pays.
 */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "tune_batch.h"
#include "tune_strategy.h"

enum {
    /* The last trials gather at once: there is one to wait for, one to make, and a margin. */
    LAST_TRIALS = 3,
    MOST_FRUITLESS_CLIMBS = 3,
};

static const double most_pruning_share = 0.25;

struct climber {
    const struct tune_options *options;
    struct tune_base *best;    /* of all climbs */
    struct tune_base *current; /* from which the next trial starts */
    int round;
    bool converged; /* no move improves on the best */
    bool batching;
    bool pruning;
    bool has_screened; /* a move, in this search */
    bool proving;      /* this round screens nothing */

    struct tune_base *start;
    bool can_batch;
    uint64_t climb;     /* from 0 */
    uint64_t paid;      /* the last climb that improved on the best */
    bool improved;      /* in this round */
    struct names pool;  /* of the moves' names */
    struct names tried; /* each move that failed alone, with its base */
    struct moves pending;
    size_t taken; /* of those */
    struct batcher batcher;
};

static void set_base(struct tune_base **slot, struct tune_base *base)
{
    tune_base_hold(base);
    tune_base_drop(*slot);
    *slot = base;
}

/* Looks the move up among those tried that way on the base's advice, and with `add` enters it. */
static bool was_tried(struct climber *climber, const struct tune_base *base,
                      const struct move *move, bool screened, bool add)
{
    struct buffer key = {0};
    buffer_printf(&key, "%" PRIx64 " %d%d%d%s",
                  timeline_path_hash(base->timeline, timeline_count(base->timeline)), screened,
                  move->whole_callee, move->inlined, move->name);
    bool found = names_find(&climber->tried, key.data, key.length) >= 0;
    if (add)
        names_add(&climber->tried, key.data, key.length);
    buffer_release(&key);
    return found;
}

static void shuffle(struct moves *moves, uint64_t seed)
{
    for (size_t count = moves->count; count > 1; count--) {
        seed = hash_mix(seed + count);
        struct move last = moves->items[count - 1];
        moves->items[count - 1] = moves->items[seed % count];
        moves->items[seed % count] = last;
    }
}

/* The first climb starts with whole callees, which gain most. The second starts with plain flips in
 * the compiler's order, and the rest at random. */
static void begin_round(struct climber *climber)
{
    struct moves *pending = &climber->pending;
    pending->count = climber->taken = 0;
    if (!climber->pruning && climber->climb == 0)
        moves_list_callees(pending, climber->current, &climber->pool);
    moves_list_flips(pending, climber->current, climber->pruning, &climber->pool);
    if (!climber->pruning && climber->climb > 0)
        moves_list_callees(pending, climber->current, &climber->pool);
    if (climber->climb > 1)
        shuffle(pending, climber->climb);
    climber->improved = false;
    climber->round++;
}

static void *begin(struct tune_base *start, const struct tune_options *options, struct error *error)
{
    (void)error;
    struct climber *climber = memory_allocate(1, sizeof *climber);
    climber->options = options;
    climber->start = start;
    set_base(&climber->best, start);
    set_base(&climber->current, start);
    climber->can_batch =
        !recording_is_scored(plan_recording(options->plan)) && start->named && start->weighed;
    climber->batching = climber->can_batch;
    if (climber->batching)
        batcher_rebase(&climber->batcher, start);
    begin_round(climber);
    return climber;
}

static void free_climber(void *search)
{
    struct climber *climber = search;
    tune_base_drop(climber->start);
    tune_base_drop(climber->best);
    tune_base_drop(climber->current);
    names_release(&climber->pool);
    names_release(&climber->tried);
    free(climber->pending.items);
    batcher_release(&climber->batcher);
    free(climber);
}

static bool take_pending(struct climber *climber, struct trial *trial)
{
    struct moves *pending = &climber->pending;
    /* A link can drop a function whatever it weighs. */
    bool screens = climber->can_batch && !climber->proving &&
                   !plan_recording(climber->options->plan)->link.command;
    while (climber->taken < pending->count) {
        const struct move *move = &pending->items[climber->taken++];
        if (move_changes(move, climber->current) &&
            !was_tried(climber, climber->current, move, false, false) &&
            !(screens && was_tried(climber, climber->current, move, true, false))) {
            trial->screened = screens;
            moves_add(&trial->moves, *move);
            return true;
        }
    }
    return false;
}

static bool next(void *search, struct trial *trial)
{
    struct climber *climber = search;
    bool found = climber->batching ? batcher_next(&climber->batcher, climber->current, trial)
                                   : take_pending(climber, trial);
    trial->base = found ? tune_base_hold(climber->current) : NULL;
    return found;
}

static bool adopt(struct climber *climber, const struct trial *trial, struct error *error)
{
    struct tune_base *base =
        tune_base_new(trial->timeline, &trial->weights, climber->options, error);
    if (!base)
        return false;
    tune_base_drop(climber->current);
    climber->current = base;
    climber->improved = true;
    climber->proving = false;
    if (climber->batching)
        batcher_rebase(&climber->batcher, base);
    if (tune_base_is_beaten(climber->best, base->cost, base->overrides)) {
        set_base(&climber->best, base);
        climber->paid = climber->climb;
        climber->converged = false;
    }
    return true;
}

static bool judge(void *search, const struct trial *trial, struct error *error)
{
    struct climber *climber = search;
    if (trial->attempt_count)
        batcher_judge(&climber->batcher, trial);
    if (trial->attempt_count && !trial->gathers)
        return true;
    if (tune_base_is_beaten(climber->current, trial->cost, trial->overrides))
        return adopt(climber, trial, error);
    if (!trial->attempt_count)
        was_tried(climber, trial->base, trial->moves.items, trial->screened, true);
    climber->has_screened = climber->has_screened || trial->screened;
    return true;
}

static void take_back(void *search, const struct trial *trial)
{
    struct climber *climber = search;
    /* Trials come back youngest first, but the round may have changed since they began. */
    if (climber->taken)
        climber->pending.items[--climber->taken] = *trial->moves.items;
    else
        moves_add(&climber->pending, *trial->moves.items);
}

static bool advance(void *search)
{
    struct climber *climber = search;
    bool stuck = !climber->improved && !climber->batching;
    climber->proving =
        stuck && !climber->proving && climber->has_screened && climber->current == climber->best;
    if (stuck && !climber->proving) {
        if (climber->pruning)
            return false;
        climber->converged = true;
        if (climber->current == climber->start ||
            climber->climb - climber->paid == MOST_FRUITLESS_CLIMBS)
            return false;
        climber->climb++;
        set_base(&climber->current, climber->start);
    }
    climber->batching = false;
    begin_round(climber);
    return true;
}

/* The last of the budget goes to dropping overrides; in batches, if one by one takes too long. */
static void mind_time(void *search, struct tune_time time)
{
    struct climber *climber = search;
    const struct tune_options *options = climber->options;
    double needed = time.trial * (2 + (double)climber->best->overrides / (double)options->jobs);
    double allowed = options->budget * most_pruning_share;
    climber->batcher.hurry = time.pausing || time.left < LAST_TRIALS * time.trial;
    if (climber->pruning || climber->converged || climber->batcher.ungathered ||
        !climber->best->overrides || time.left > fmin(needed, allowed))
        return;
    climber->pruning = climber->batcher.pruning = true;
    climber->proving = false;
    climber->batching = climber->can_batch && needed > allowed;
    set_base(&climber->current, climber->best);
    if (climber->batching)
        batcher_rebase(&climber->batcher, climber->best);
    begin_round(climber);
}

/* A batch's estimates still hold on a new base, but a single move has to be tried on it. */
static bool is_outdated(const void *search, const struct trial *trial)
{
    const struct climber *climber = search;
    return !climber->batching && !trial->attempt_count && trial->base != climber->current;
}

static struct tune_standing standing(const void *search)
{
    const struct climber *climber = search;
    return (struct tune_standing){.best = climber->best,
                                  .round = climber->round,
                                  .converged = climber->converged,
                                  .has_winners = climber->batching && climber->batcher.ungathered};
}

const struct tune_strategy tune_inlining = {
    .begin = begin,
    .free = free_climber,
    .standing = standing,
    .mind_time = mind_time,
    .next = next,
    .judge = judge,
    .advance = advance,
    .is_outdated = is_outdated,
    .take_back = take_back,
};
