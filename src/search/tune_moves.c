#include "tune_moves.h"

#include <string.h>

void moves_add(struct moves *moves, struct move move)
{
    moves->items =
        memory_grow(moves->items, &moves->capacity, moves->count + 1, sizeof *moves->items);
    moves->items[moves->count++] = move;
}

ptrdiff_t move_target(const struct move *move, const struct tune_base *base)
{
    return names_find(move->whole_callee ? &base->symbols : &base->keys, move->name,
                      strlen(move->name));
}

size_t move_callee(const struct move *move, const struct tune_base *base)
{
    size_t target = (size_t)move_target(move, base);
    return move->whole_callee ? target : base->calls[target].callee;
}

bool move_changes(const struct move *move, const struct tune_base *base)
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
