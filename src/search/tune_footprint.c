#include "tune_footprint.h"

#include <stdlib.h>

struct footprint footprint_new(const struct tune_base *base)
{
    return (struct footprint){.members = memory_allocate(base->symbols.count + 1, sizeof(size_t)),
                              .holds = memory_allocate(base->symbols.count + 1, sizeof(bool))};
}

void footprint_release(struct footprint *footprint)
{
    free(footprint->members);
    free(footprint->holds);
}

static void add(struct footprint *footprint, size_t function)
{
    if (!footprint->holds[function])
        footprint->members[footprint->count++] = function;
    footprint->holds[function] = true;
}

static void add_callers(struct footprint *footprint, const struct tune_base *base, size_t function,
                        bool inlining)
{
    for (size_t call = base->functions[function].first_call; call != NO_CALL;
         call = base->calls[call].next_to_callee)
        if (base->calls[call].inlined == inlining)
            add(footprint, base->calls[call].caller);
}

/* A call from a function that has vanished stands for all its copies. */
static bool may_come_or_go(const struct move *move, const struct tune_base *base)
{
    const struct function_row *callee = &base->functions[move_callee(move, base)];
    if (!move->inlined)
        return !callee->weight;
    return move->whole_callee || callee->kept_calls <= 1 ||
           !base->functions[base->calls[move_target(move, base)].caller].weight;
}

/* The callers, whatever they are inlined into, and the callee if it may appear or vanish. */
bool footprint_find(struct footprint *footprint, const struct move *moves, size_t count,
                    const struct tune_base *base)
{
    while (footprint->count)
        footprint->holds[footprint->members[--footprint->count]] = false;
    for (const struct move *move = moves; move < moves + count; move++) {
        if (!move_changes(move, base))
            return false;
        size_t target = (size_t)move_target(move, base);
        if (move->whole_callee)
            add_callers(footprint, base, target, !move->inlined);
        else
            add(footprint, base->calls[target].caller);
    }
    for (size_t i = 0; i < footprint->count; i++)
        add_callers(footprint, base, footprint->members[i], true);
    for (const struct move *move = moves; move < moves + count; move++)
        if (may_come_or_go(move, base))
            add(footprint, move_callee(move, base));
    return true;
}

bool footprints_meet(const struct footprint *one, const struct footprint *other)
{
    for (size_t i = 0; i < one->count; i++)
        if (other->holds[one->members[i]])
            return true;
    return false;
}

void footprint_add_all(struct footprint *footprint, const struct footprint *more)
{
    for (size_t i = 0; i < more->count; i++)
        add(footprint, more->members[i]);
}

uint64_t footprint_signature(const struct footprint *footprint, const struct tune_base *base)
{
    uint64_t signature = 0;
    for (size_t i = 0; i < footprint->count; i++) {
        size_t function = footprint->members[i];
        signature += hash_mix(base->symbols.items[function].hash +
                              (uint64_t)base->functions[function].weight);
    }
    return signature | 1;
}
