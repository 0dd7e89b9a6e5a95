#include "tune_climb.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum {
    LARGEST_BATCH = 64,
    MOST_FRUITLESS_CLIMBS = 3,
};

static void set_base(struct tune_base **slot, struct tune_base *base)
{
    tune_base_hold(base);
    tune_base_drop(*slot);
    *slot = base;
}

static bool beats(double cost, int64_t overrides, const struct tune_base *base)
{
    return cost < base->cost || (cost == base->cost && overrides < base->overrides);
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

void climber_begin(struct climber *climber, struct tune_base *start, bool by_size)
{
    climber->start = start;
    set_base(&climber->best, start);
    set_base(&climber->current, start);
    climber->can_batch =
        by_size && start->named && timeline_outcome(start->timeline)->names.count > 0;
    climber->batching = climber->can_batch;
    climber->confirm_width = SIZE_MAX;
    begin_round(climber);
}

void climber_release(struct climber *climber)
{
    tune_base_drop(climber->start);
    tune_base_drop(climber->best);
    tune_base_drop(climber->current);
    names_release(&climber->pool);
    names_release(&climber->tried);
    free(climber->pending.items);
    free(climber->promising.items);
}

bool climber_next(struct climber *climber, struct trial *trial)
{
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
    if (beats(base->cost, base->overrides, climber->best)) {
        set_base(&climber->best, base);
        climber->paid = climber->climb;
        climber->converged = false;
    }
    return true;
}

bool climber_judge(struct climber *climber, const struct trial *trial, struct error *error)
{
    const struct moves *moves = &trial->moves;
    bool better = beats(trial->cost, trial->overrides, trial->base);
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

void climber_take_back(struct climber *climber, const struct trial *trial)
{
    struct moves all = {0};
    moves_add_all(&all, &trial->moves);
    moves_add_all(&all, &climber->pending);
    free(climber->pending.items);
    climber->pending = all;
    climber->confirming = climber->confirming && !trial->confirms;
}

bool climber_advance(struct climber *climber)
{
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

void climber_prune(struct climber *climber, bool hurry)
{
    climber->pruning = true;
    climber->batching = climber->can_batch && hurry;
    begin_round(climber);
}
