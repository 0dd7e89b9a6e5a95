#include "tune_attempts.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* In bytes. Guesses only put the first tries in order, so they can be rough. */
    CALL_BYTES = 12,
    FUNCTION_BYTES = 30,
    SHIFT_GUESS = 25,
    LOOSE_PENALTY = 15,
};
static const double bytes_for_each_cost = 0.6;
/* A guess counts for less than a measurement, so that it gets its turn. */
static const double trust_in_guess = 0.5;

/* The same for its moves in any order. */
static uint64_t name_of(const struct attempt *attempt)
{
    uint64_t name = 0;
    for (const struct move *move = attempt->moves; move < attempt->moves + attempt->count; move++)
        name += hash_mix(
            hash_bytes((move->loose ? 4U : 0U) + (move->whole_callee ? 2U : 0U) + move->inlined,
                       move->name, strlen(move->name)));
    return name;
}

size_t attempts_add(struct attempts *attempts, const struct attempt *attempt)
{
    uint64_t name = name_of(attempt);
    struct attempt *entry = NAMES_ENTRY(&attempts->names, attempts->items, &name, sizeof name);
    if (!entry->tries)
        *entry = *attempt;
    return (size_t)(entry - attempts->items);
}

/* What a copy of the callee adds in place of the call. */
static double guess_copy(const struct tune_base *base, const struct call_row *call)
{
    if (call->has_cost)
        return bytes_for_each_cost * (double)call->cost;
    return fmax((double)base->functions[call->callee].weight - FUNCTION_BYTES - CALL_BYTES, 0);
}

static double guess(const struct move *move, const struct tune_base *base)
{
    const struct function_row *callee = &base->functions[move_callee(move, base)];
    size_t only = move->whole_callee ? NO_CALL : (size_t)move_target(move, base);
    double copies = 0;
    size_t count = 0;
    for (size_t call = callee->first_call; call != NO_CALL;
         call = base->calls[call].next_to_callee) {
        if (base->calls[call].inlined != move->inlined && (only == NO_CALL || only == call)) {
            copies += guess_copy(base, &base->calls[call]);
            count++;
        }
    }
    if (!move->inlined)
        return trust_in_guess * ((callee->weight ? 0 : FUNCTION_BYTES) - copies);
    bool vanishes = count >= callee->kept_calls;
    return trust_in_guess * fmax(copies - (vanishes ? (double)callee->weight : 0), -FUNCTION_BYTES);
}

static struct move callee_move(struct attempts *attempts, const struct tune_base *base,
                               size_t function, bool inlined)
{
    return (struct move){.name = names_intern(&attempts->pool, base->symbols.items[function].text),
                         .whole_callee = true,
                         .inlined = inlined};
}

/* Where only one of a caller and its callee is inlined, the other could be in its place. Either
 * half of that alone usually loses. */
static void add_shift(struct attempts *attempts, const struct tune_base *base,
                      const struct call_row *call)
{
    struct attempt shift = {.moves = {callee_move(attempts, base, call->caller, call->inlined),
                                      callee_move(attempts, base, call->callee, !call->inlined)},
                            .count = 2};
    if (call->caller == call->callee || !move_changes(&shift.moves[0], base) ||
        !move_changes(&shift.moves[1], base))
        return;
    const struct function_row *spread =
        &base->functions[call->inlined ? call->caller : call->callee];
    const struct function_row *kept = &base->functions[call->inlined ? call->callee : call->caller];
    shift.change =
        SHIFT_GUESS * (double)(spread->calls - spread->inlined_calls) / (kept->weight ? 1 : 2);
    attempts_add(attempts, &shift);
}

void attempts_add_all(struct attempts *attempts, const struct tune_base *base)
{
    struct moves moves = {0};
    moves_list_callees(&moves, base, &attempts->pool);
    moves_list_flips(&moves, base, false, &attempts->pool);
    for (const struct move *move = moves.items; move < moves.items + moves.count; move++) {
        struct attempt attempt = {.moves = {*move}, .count = 1, .change = guess(move, base)};
        attempts_add(attempts, &attempt);
        /* A copy can make its own calls worth inlining, which the default notices. */
        attempt.moves->loose = true;
        attempt.change += LOOSE_PENALTY;
        if (move->whole_callee && move->inlined &&
            base->functions[move_callee(move, base)].calls_others)
            attempts_add(attempts, &attempt);
    }
    free(moves.items);
    for (size_t i = 0; i < base->keys.count; i++)
        add_shift(attempts, base, &base->calls[i]);
}

static bool overlap(const struct move *one, const struct move *other, const struct tune_base *base)
{
    if (one->whole_callee || other->whole_callee)
        return move_callee(one, base) == move_callee(other, base);
    return one->name == other->name;
}

bool attempts_combine(const struct attempts *attempts, const struct tune_base *base,
                      const struct attempt *one, const struct attempt *other, struct attempt *both)
{
    if (one->count + other->count > MOST_MOVES_TOGETHER)
        return false;
    *both = (struct attempt){.count = one->count, .change = one->change + other->change};
    memcpy(both->moves, one->moves, sizeof both->moves);
    for (size_t i = 0; i < other->count; i++) {
        for (size_t j = 0; j < one->count; j++)
            if (overlap(&one->moves[j], &other->moves[i], base))
                return false;
        both->moves[both->count++] = other->moves[i];
    }
    uint64_t name = name_of(both);
    return names_find(&attempts->names, &name, sizeof name) < 0;
}

void attempts_release(struct attempts *attempts)
{
    names_release(&attempts->names);
    names_release(&attempts->pool);
    free(attempts->items);
}
