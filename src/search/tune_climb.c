/* The strategy for inlining.
 *
 * A climb starts from the default and goes in rounds, each of which tries every move once. It keeps
 * a result that is cheaper, or as cheap with fewer overrides, so a round that finds nothing proves
 * that each override helps. The first climb begins with batches, for speed. Where a climb ends
 * depends on the order of its moves, so others follow, in other orders, while that pays. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "tune_strategy.h"

enum {
    LARGEST_BATCH = 64,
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

    struct tune_base *start;
    bool can_batch;
    uint64_t climb;     /* from 0 */
    uint64_t paid;      /* the last climb that improved on the best */
    bool improved;      /* in this round */
    struct names pool;  /* of the moves' names */
    struct names tried; /* each move that failed alone, with its base */
    struct moves pending;
    struct moves promising; /* to be confirmed, together if that works */
    bool confirming;        /* one trial at a time, or each would outdate the other */
    size_t confirm_width;
};

static void set_base(struct tune_base **slot, struct tune_base *base)
{
    tune_base_hold(base);
    tune_base_drop(*slot);
    *slot = base;
}

/* Looks the move up among those tried on the base's advice, and with `add` enters it. */
static bool was_tried(struct climber *climber, const struct tune_base *base,
                      const struct move *move, bool add)
{
    struct buffer key = {0};
    buffer_printf(&key, "%" PRIx64 " %d%d%s",
                  timeline_path_hash(base->timeline, timeline_count(base->timeline)),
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
    pending->count = 0;
    if (!climber->pruning && climber->climb == 0)
        moves_list_callees(pending, climber->current, &climber->pool);
    moves_list_flips(pending, climber->current, climber->pruning, &climber->pool);
    if (!climber->pruning && climber->climb > 0)
        moves_list_callees(pending, climber->current, &climber->pool);
    if (climber->climb == 0)
        moves_put_bulky_last(pending, climber->current);
    if (climber->climb > 1)
        shuffle(pending, climber->climb);
    climber->improved = false;
    climber->round++;
}

static void *begin(struct tune_base *start, const struct tune_options *options, struct error *error)
{
    (void)error;
    struct climber *climber = memory_allocate(1, sizeof *climber);
    /* Batches are judged by functions' sizes. */
    bool by_size = !recording_is_scored(plan_recording(options->plan));
    climber->options = options;
    climber->start = start;
    set_base(&climber->best, start);
    set_base(&climber->current, start);
    climber->can_batch =
        by_size && start->named && timeline_outcome(start->timeline)->names.count > 0;
    climber->batching = climber->can_batch;
    climber->confirm_width = SIZE_MAX;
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
    free(climber->promising.items);
    free(climber);
}

static bool next(void *search, struct trial *trial)
{
    struct climber *climber = search;
    struct tune_base *base = climber->current;
    struct moves *moves = &trial->moves;
    if (!climber->confirming)
        moves_take(&climber->promising, base, climber->confirm_width, false, moves);
    trial->confirms = moves->count > 0;
    climber->confirming = climber->confirming || trial->confirms;
    while (!moves->count && climber->pending.count) {
        moves_take(&climber->pending, base, climber->batching ? LARGEST_BATCH : 1,
                   climber->batching, moves);
        if (moves->count == 1 && was_tried(climber, base, moves->items, false))
            moves->count = 0;
    }
    trial->base = moves->count ? tune_base_hold(base) : NULL;
    return trial->base != NULL;
}

static bool adopt(struct climber *climber, const struct trial *trial, struct error *error)
{
    struct tune_base *base = tune_base_new(trial->timeline, trial->fixed, error);
    if (!base)
        return false;
    tune_base_drop(climber->current);
    climber->current = base;
    climber->improved = true;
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
    const struct moves *moves = &trial->moves;
    bool better = tune_base_is_beaten(trial->base, trial->cost, trial->overrides);
    if (trial->confirms) {
        climber->confirming = false;
        climber->confirm_width = better || moves->count == 1 ? SIZE_MAX : moves->count / 2;
    }
    if (moves->count > 1 && !trial->confirms) {
        if (!isnan(trial->cost))
            moves_pick_promising(moves, trial->base, timeline_outcome(trial->timeline),
                                 &climber->promising);
    } else if (better && trial->base == climber->current) {
        return adopt(climber, trial, error);
    } else if (better || moves->count > 1) {
        moves_add_all(&climber->promising, moves);
    } else {
        was_tried(climber, trial->base, moves->items, true);
    }
    return true;
}

static void take_back(void *search, const struct trial *trial)
{
    struct climber *climber = search;
    struct moves all = {0};
    moves_add_all(&all, &trial->moves);
    moves_add_all(&all, &climber->pending);
    free(climber->pending.items);
    climber->pending = all;
    climber->confirming = climber->confirming && !trial->confirms;
}

static bool advance(void *search)
{
    struct climber *climber = search;
    if (!climber->improved && !climber->batching) {
        if (climber->pruning)
            return false;
        climber->converged = true;
        if (climber->current == climber->start ||
            climber->climb - climber->paid == MOST_FRUITLESS_CLIMBS)
            return false;
        climber->climb++;
        set_base(&climber->current, climber->start);
    }
    climber->batching = climber->batching && climber->improved;
    begin_round(climber);
    return true;
}

/* The last of the budget goes to dropping overrides; in batches, if one by one takes too long. */
static void prune_if_time_is_short(void *search, struct tune_time time)
{
    struct climber *climber = search;
    const struct tune_options *options = climber->options;
    double needed = time.trial * (2 + (double)climber->best->overrides / (double)options->jobs);
    double allowed = options->budget * most_pruning_share;
    if (climber->pruning || climber->converged || !climber->best->overrides ||
        time.left > fmin(needed, allowed))
        return;
    climber->pruning = true;
    climber->batching = climber->can_batch && needed > allowed;
    begin_round(climber);
}

/* A batch's estimates still hold on a new base, but a single move has to be tried on it. */
static bool is_outdated(const void *search, const struct trial *trial)
{
    const struct climber *climber = search;
    return !climber->batching && trial->base != climber->current;
}

static struct tune_standing standing(const void *search)
{
    const struct climber *climber = search;
    return (struct tune_standing){
        .best = climber->best, .round = climber->round, .converged = climber->converged};
}

const struct tune_strategy tune_inlining = {
    .begin = begin,
    .free = free_climber,
    .standing = standing,
    .mind_time = prune_if_time_is_short,
    .next = next,
    .judge = judge,
    .advance = advance,
    .is_outdated = is_outdated,
    .take_back = take_back,
};
