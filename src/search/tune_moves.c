#include "tune_moves.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* What a function costs beyond its code: about one entry in the unwind table. */
    FUNCTION_OVERHEAD = 24,
    BULKY_FUNCTION = 200,
};

/* A set of a base's functions. */
struct footprint {
    size_t *members;
    size_t count;
    bool *holds;
};

static void moves_add(struct moves *moves, struct move move)
{
    moves->items =
        memory_grow(moves->items, &moves->capacity, moves->count + 1, sizeof *moves->items);
    moves->items[moves->count++] = move;
}

void moves_add_all(struct moves *moves, const struct moves *more)
{
    for (size_t i = 0; i < more->count; i++)
        moves_add(moves, more->items[i]);
}

ptrdiff_t move_target(const struct move *move, const struct tune_base *base)
{
    return names_find(move->whole_callee ? &base->symbols : &base->keys, move->name,
                      strlen(move->name));
}

static bool move_changes(const struct move *move, const struct tune_base *base)
{
    ptrdiff_t target = move_target(move, base);
    if (target < 0)
        return false;
    if (!move->whole_callee)
        return base->calls[target].inlined != move->inlined;
    const struct function_row *callee = &base->functions[target];
    return callee->inlined_calls != (move->inlined ? callee->calls : 0);
}

/* Even for one call, refusing a callee can differ from a flip: where the caller is inlined in turn,
 * the call is copied and asked about again. */
static bool is_more_than_a_flip(const struct tune_base *base, const struct function_row *callee,
                                bool inlined)
{
    if (inlined)
        return callee->calls - callee->inlined_calls > 1;
    for (size_t call = callee->first_call; call != NO_CALL; call = base->calls[call].next_to_callee)
        if (base->calls[call].inlined && base->functions[base->calls[call].caller].inlined_calls)
            return true;
    return callee->inlined_calls > 1;
}

void moves_list_callees(struct moves *moves, const struct tune_base *base, struct names *pool)
{
    for (int inlined = 1; base->named && inlined >= 0; inlined--)
        for (size_t i = 0; i < base->symbols.count; i++)
            if (is_more_than_a_flip(base, &base->functions[i], inlined))
                moves_add(moves,
                          (struct move){.name = names_intern(pool, base->symbols.items[i].text),
                                        .whole_callee = true,
                                        .inlined = inlined});
}

void moves_list_flips(struct moves *moves, const struct tune_base *base, bool only_overrides,
                      struct names *pool)
{
    for (size_t i = 0; i < base->keys.count; i++)
        if (!only_overrides || base->calls[i].override)
            moves_add(moves, (struct move){.name = names_intern(pool, base->keys.items[i].text),
                                           .inlined = !base->calls[i].inlined});
}

static int64_t function_cost(const struct outcome *outcome, const char *symbol)
{
    const struct measure *measure = outcome_find(outcome, symbol);
    return measure && measure->size >= 0 ? measure->size + FUNCTION_OVERHEAD : 0;
}

static bool copies_bulky_callee(const struct move *move, const struct tune_base *base)
{
    size_t target = (size_t)move_target(move, base);
    size_t callee = move->whole_callee ? target : base->calls[target].callee;
    const struct function_row *function = &base->functions[callee];
    return move->inlined && function->calls - function->inlined_calls > 1 &&
           function_cost(timeline_outcome(base->timeline), base->symbols.items[callee].text) >
               BULKY_FUNCTION;
}

void moves_put_bulky_last(struct moves *moves, const struct tune_base *base)
{
    struct moves bulky = {0};
    size_t kept = 0;
    for (size_t i = 0; i < moves->count; i++) {
        if (copies_bulky_callee(&moves->items[i], base))
            moves_add(&bulky, moves->items[i]);
        else
            moves->items[kept++] = moves->items[i];
    }
    moves->count = kept;
    moves_add_all(moves, &bulky);
    free(bulky.items);
}

static struct footprint footprint_new(const struct tune_base *base)
{
    return (struct footprint){.members = memory_allocate(base->symbols.count + 1, sizeof(size_t)),
                              .holds = memory_allocate(base->symbols.count + 1, sizeof(bool))};
}

static void footprint_release(struct footprint *footprint)
{
    free(footprint->members);
    free(footprint->holds);
}

static void footprint_add(struct footprint *footprint, size_t function)
{
    if (!footprint->holds[function])
        footprint->members[footprint->count++] = function;
    footprint->holds[function] = true;
}

static void add_callers(struct footprint *footprint, const struct tune_base *base, size_t function,
                        bool only_inlining)
{
    for (size_t call = base->functions[function].first_call; call != NO_CALL;
         call = base->calls[call].next_to_callee)
        if (!only_inlining || base->calls[call].inlined)
            footprint_add(footprint, base->calls[call].caller);
}

/* The callers, whatever they are inlined into, and the callee if it may appear or vanish. */
static void footprint_find(struct footprint *footprint, const struct move *move,
                           const struct tune_base *base)
{
    while (footprint->count)
        footprint->holds[footprint->members[--footprint->count]] = false;
    size_t target = (size_t)move_target(move, base);
    size_t callee = move->whole_callee ? target : base->calls[target].callee;
    if (move->whole_callee)
        add_callers(footprint, base, callee, false);
    else
        footprint_add(footprint, base->calls[target].caller);
    for (size_t i = 0; i < footprint->count; i++)
        add_callers(footprint, base, footprint->members[i], true);
    size_t left = base->functions[callee].calls - base->functions[callee].inlined_calls;
    if (move->whole_callee || left == (move->inlined ? 1 : 0))
        footprint_add(footprint, callee);
}

/* Adds the footprint to `taken`, unless they meet. */
static bool claim(struct footprint *taken, const struct footprint *footprint)
{
    for (size_t i = 0; i < footprint->count; i++)
        if (taken->holds[footprint->members[i]])
            return false;
    for (size_t i = 0; i < footprint->count; i++)
        footprint_add(taken, footprint->members[i]);
    return true;
}

void moves_take(struct moves *moves, const struct tune_base *base, size_t most, bool separate,
                struct moves *batch)
{
    struct footprint taken = footprint_new(base);
    struct footprint own = footprint_new(base);
    size_t kept = 0;
    for (size_t i = 0; i < moves->count; i++) {
        struct move move = moves->items[i];
        bool wanted = batch->count < most;
        if (wanted && !move_changes(&move, base))
            continue;
        if (wanted && separate) {
            footprint_find(&own, &move, base);
            wanted = claim(&taken, &own);
        }
        if (wanted)
            moves_add(batch, move);
        else
            moves->items[kept++] = move;
    }
    moves->count = kept;
    footprint_release(&taken);
    footprint_release(&own);
}

void moves_pick_promising(const struct moves *batch, const struct tune_base *base,
                          const struct outcome *outcome, struct moves *promising)
{
    const struct outcome *before = timeline_outcome(base->timeline);
    struct footprint footprint = footprint_new(base);
    for (size_t i = 0; i < batch->count; i++) {
        const struct move *move = &batch->items[i];
        int64_t change = 0;
        footprint_find(&footprint, move, base);
        for (size_t j = 0; j < footprint.count; j++) {
            const char *symbol = base->symbols.items[footprint.members[j]].text;
            change += function_cost(outcome, symbol) - function_cost(before, symbol);
        }
        bool undoes = !move->whole_callee && base->calls[move_target(move, base)].override;
        if (change < 0 || (change == 0 && undoes))
            moves_add(promising, *move);
    }
    footprint_release(&footprint);
}
