/* A value starts as one live range, and splitting replaces a range with further pieces. All of them
 * share one stack slot, so spill code names only the value. Its loss is the earliest after which a
 * piece never held a register again: every later piece is there because of such a loss. */
#include "losses.h"

#include <stdlib.h>
#include <string.h>

#include "mlgodb/session/value.h"

struct allocated_function {
    bool seen;
    int64_t module;
    bool repeated; /* in another module, and spill code does not name its module */
};

struct register_key {
    int64_t function;
    int64_t number;
};

struct piece {
    struct register_key value;
    struct loss loss;  /* since it last held a register */
    bool lasting;      /* it is known to have found no free register afterwards */
    bool to_be_queued; /* so its next priority tells nothing new */
};

void losses_release(struct losses *losses)
{
    names_release(&losses->function_names);
    names_release(&losses->piece_keys);
    names_release(&losses->value_keys);
    free(losses->functions);
    free(losses->pieces);
    free(losses->values);
    *losses = (struct losses){0};
}

static int64_t enter_function(struct losses *losses, const struct decision *decision)
{
    struct allocated_function *function = NAMES_ENTRY(&losses->function_names, losses->functions,
                                                      decision->context, strlen(decision->context));
    function->repeated |= function->seen && function->module != decision->module;
    function->seen = true;
    function->module = decision->module;
    return function - losses->functions;
}

static struct piece *piece_of(struct losses *losses, int64_t function,
                              const struct live_range *range)
{
    struct register_key key = {.function = function, .number = range->number};
    struct piece *piece = NAMES_ENTRY(&losses->piece_keys, losses->pieces, &key, sizeof key);
    piece->value = (struct register_key){.function = function, .number = range->original};
    return piece;
}

static void lose(struct piece *piece, const struct live_range *range, enum loss_kind kind,
                 int64_t index)
{
    bool whole = range->number == range->original;
    piece->loss = (struct loss){.kind = kind, .index = index, .of_piece = !whole};
    /* A whole value that had found another register would have no spill code. */
    piece->lasting = whole;
    piece->to_be_queued = true;
}

static void add_priority(struct piece *piece, const struct decision_subject *subject)
{
    /* LLVM defers a range that found no register, and its priority is then its bare size. */
    bool deferred = subject->facts.priority == subject->facts.size;
    if (piece->to_be_queued)
        piece->to_be_queued = false;
    else if (deferred)
        piece->lasting = true;
    else /* It held a register again, and LLVM took that without asking. */
        piece->loss = (struct loss){0};
}

static void add_eviction(struct losses *losses, int64_t function, const struct decision *decision,
                         const struct decision_subject *subject)
{
    const struct register_candidate *taken = choice_candidate(decision, subject, decision->advice);
    struct piece *piece = piece_of(losses, function, &subject->range);
    if (!taken) {
        if (!loss_has_decision(piece->loss))
            lose(piece, &subject->range, LOSS_REFUSED, decision->index);
        piece->lasting = piece->to_be_queued = true;
        return;
    }
    piece->loss = (struct loss){0};
    for (size_t i = 0; i < taken->evict_count; i++)
        lose(piece_of(losses, function, &taken->evicts[i]), &taken->evicts[i], LOSS_EVICTED,
             decision->index);
}

void losses_add(struct losses *losses, const struct decision *decision)
{
    struct decision_subject *subject = decision->advice ? decision_subject(decision) : NULL;
    if (!subject)
        return;
    int64_t function = enter_function(losses, decision);
    if (subject->is_eviction)
        add_eviction(losses, function, decision, subject);
    else
        add_priority(piece_of(losses, function, &subject->range), subject);
    subject_free(subject);
}

static bool explains_better(struct loss loss, struct loss other)
{
    if (!loss_has_decision(other))
        return true;
    return loss.doubtful != other.doubtful ? other.doubtful : loss.index < other.index;
}

void losses_conclude(struct losses *losses)
{
    for (size_t i = 0; i < losses->piece_keys.count; i++) {
        struct piece *piece = &losses->pieces[i];
        if (!loss_has_decision(piece->loss))
            continue;
        struct loss *loss =
            NAMES_ENTRY(&losses->value_keys, losses->values, &piece->value, sizeof piece->value);
        piece->loss.doubtful = !piece->lasting;
        if (explains_better(piece->loss, *loss))
            *loss = piece->loss;
    }
}

struct loss losses_find(const struct losses *losses, const char *function, int64_t original)
{
    struct register_key key = {.function =
                                   names_find(&losses->function_names, function, strlen(function)),
                               .number = original};
    if (original < 0)
        return (struct loss){.kind = LOSS_UNOWNED};
    if (key.function >= 0 && losses->functions[key.function].repeated)
        return (struct loss){.kind = LOSS_AMBIGUOUS};
    ptrdiff_t number = names_find(&losses->value_keys, &key, sizeof key);
    return number < 0 ? (struct loss){.kind = LOSS_UNASKED} : losses->values[number];
}
