#include "tune_batch.h"

#include <math.h>
#include <stdlib.h>

#include "tune_footprint.h"

enum {
    BATCHES_BETWEEN_GATHERINGS = 3,
    /* The rest are in bytes. An attempt that is expected to lose more than the limit is left to
     * the climb. Batches take turns with two limits, so that combinations get room too. */
    NARROW_LIMIT = 40,
    WIDE_LIMIT = 150,
    WIDENING = 20, /* for each fruitless batch */
    RETRY_PENALTY = 8,
    MOST_COMBINED_LOSS = 60,
    COMBINING_NOISE = 60,
};

struct candidate {
    size_t attempt;
    double rank; /* the lowest goes first */
};

/* The making of one trial. */
struct packing {
    struct batcher *batcher;
    const struct tune_base *base;
    struct trial *trial;
    struct footprint taken;
    struct footprint own;
    size_t *copies; /* of each function outside those, how many the trial makes */
    struct candidate *candidates;
    size_t count;
};

/* NaN for an attempt that is no candidate. `current` says that it was tried as things stand. */
typedef double ranking(const struct packing *packing, const struct attempt *attempt, bool current);

static bool undoes_override(const struct attempt *attempt, const struct tune_base *base)
{
    return attempt->count == 1 && !attempt->moves->whole_callee &&
           base->calls[move_target(attempt->moves, base)].override;
}

static bool wins(const struct attempt *attempt, const struct tune_base *base)
{
    return attempt->change < 0 || (attempt->change == 0 && undoes_override(attempt, base));
}

static double rank_winner(const struct packing *packing, const struct attempt *attempt,
                          bool current)
{
    return current && attempt->measured && wins(attempt, packing->base) ? attempt->change : NAN;
}

static double rank_untried(const struct packing *packing, const struct attempt *attempt,
                           bool current)
{
    const struct batcher *batcher = packing->batcher;
    double rank = attempt->change * (double)(attempt->tries ? attempt->count : 1) +
                  RETRY_PENALTY * attempt->tries;
    if (batcher->pruning)
        return !current && undoes_override(attempt, packing->base) ? rank : NAN;
    uint64_t limit =
        batcher->batches % 2 ? NARROW_LIMIT : WIDE_LIMIT + WIDENING * batcher->fruitless;
    return !current && rank <= (double)limit ? rank : NAN;
}

static double rank_near_miss(const struct packing *packing, const struct attempt *attempt,
                             bool current)
{
    size_t number = (size_t)(attempt - packing->batcher->attempts.items);
    uint64_t noise = hash_mix(hash_mix(packing->batcher->batches) + number) % COMBINING_NOISE;
    return current && attempt->measured && attempt->change <= MOST_COMBINED_LOSS
               ? (attempt->change + RETRY_PENALTY) * (double)attempt->count + (double)noise
               : NAN;
}

static int compare_candidates(const void *left, const void *right)
{
    const struct candidate *first = left;
    const struct candidate *second = right;
    if (first->rank != second->rank)
        return first->rank < second->rank ? -1 : 1;
    return first->attempt < second->attempt ? -1 : 1;
}

/* The function that a move copies without changing it, or NO_CALL. */
static size_t copied_by(const struct packing *packing, const struct move *move)
{
    size_t callee = move_callee(move, packing->base);
    return move->inlined && !packing->own.holds[callee] ? callee : NO_CALL;
}

/* Leaves its footprint in `own`. Attempts may copy the same function, as long as none changes it
 * and it does not vanish. */
static bool has_room(struct packing *packing, const struct attempt *attempt)
{
    if (!footprint_find(&packing->own, attempt->moves, attempt->count, packing->base) ||
        footprints_meet(&packing->own, &packing->taken))
        return false;
    for (size_t i = 0; i < packing->own.count; i++)
        if (packing->copies[packing->own.members[i]])
            return false;
    for (size_t i = 0; i < attempt->count; i++) {
        size_t callee = copied_by(packing, &attempt->moves[i]);
        if (callee != NO_CALL &&
            (packing->taken.holds[callee] ||
             packing->copies[callee] + 1 >= packing->base->functions[callee].kept_calls))
            return false;
    }
    return true;
}

static void list_candidates(struct packing *packing, ranking *rank_of)
{
    const struct attempts *attempts = &packing->batcher->attempts;
    packing->candidates =
        memory_resize(packing->candidates, attempts->names.count + 1, sizeof *packing->candidates);
    packing->count = 0;
    for (size_t i = 0; i < attempts->names.count; i++) {
        const struct attempt *attempt = &attempts->items[i];
        if (!has_room(packing, attempt))
            continue;
        double rank =
            rank_of(packing, attempt,
                    attempt->signature == footprint_signature(&packing->own, packing->base));
        if (!isnan(rank))
            packing->candidates[packing->count++] = (struct candidate){.attempt = i, .rank = rank};
    }
    qsort(packing->candidates, packing->count, sizeof *packing->candidates, compare_candidates);
}

/* Follows has_room. */
static void take(struct packing *packing, size_t number)
{
    struct trial *trial = packing->trial;
    struct attempt *attempt = &packing->batcher->attempts.items[number];
    footprint_add_all(&packing->taken, &packing->own);
    attempt->signature = footprint_signature(&packing->own, packing->base);
    attempt->measured = trial->gathers;
    attempt->tries += !trial->gathers;
    for (size_t i = 0; i < attempt->count; i++) {
        size_t callee = copied_by(packing, &attempt->moves[i]);
        if (callee != NO_CALL)
            packing->copies[callee]++;
        moves_add(&trial->moves, attempt->moves[i]);
    }
    trial->attempts = memory_resize(trial->attempts, trial->attempt_count + 1, sizeof(size_t));
    trial->attempts[trial->attempt_count++] = number;
}

static void pack(struct packing *packing, ranking *rank_of, size_t most)
{
    list_candidates(packing, rank_of);
    for (size_t i = 0; i < packing->count && (!most || packing->trial->attempt_count < most); i++) {
        size_t number = packing->candidates[i].attempt;
        if (has_room(packing, &packing->batcher->attempts.items[number]))
            take(packing, number);
    }
}

/* Moves act on each other only where they meet, so each is joined with the last that shared a
 * function with it. */
static void pack_combinations(struct packing *packing)
{
    struct attempts *attempts = &packing->batcher->attempts;
    size_t *last = memory_allocate(packing->base->symbols.count + 1, sizeof *last); /* plus one */
    list_candidates(packing, rank_near_miss);
    for (size_t i = 0; i < packing->count; i++) {
        size_t number = packing->candidates[i].attempt;
        if (!has_room(packing, &attempts->items[number]))
            continue;
        size_t partner = 0;
        for (size_t j = 0; j < packing->own.count; j++) {
            size_t *slot = &last[packing->own.members[j]];
            partner = partner ? partner : *slot;
            *slot = number + 1;
        }
        struct attempt both;
        if (partner &&
            attempts_combine(attempts, packing->base, &attempts->items[partner - 1],
                             &attempts->items[number], &both) &&
            has_room(packing, &both))
            take(packing, attempts_add(attempts, &both));
    }
    free(last);
}

static void pack_batch(struct packing *packing)
{
    struct batcher *batcher = packing->batcher;
    /* Going on for longer than the climb takes to try every call would not be quick. */
    bool combines = !batcher->pruning && batcher->fruitless < packing->base->keys.count;
    for (int limit = 0; limit < 2 && !packing->trial->attempt_count; limit++) {
        batcher->batches++;
        pack(packing, rank_untried, 0);
        if (combines)
            pack_combinations(packing);
    }
}

static void pack_winners(struct packing *packing)
{
    struct batcher *batcher = packing->batcher;
    if (batcher->gathering || !batcher->ungathered)
        return;
    packing->trial->gathers = true;
    pack(packing, rank_winner, batcher->most_gathered);
    packing->trial->gathers = batcher->gathering = packing->trial->attempt_count > 0;
    if (!batcher->gathering)
        batcher->ungathered = 0;
}

bool batcher_next(struct batcher *batcher, const struct tune_base *base, struct trial *trial)
{
    struct packing packing = {.batcher = batcher,
                              .base = base,
                              .trial = trial,
                              .taken = footprint_new(base),
                              .own = footprint_new(base),
                              .copies = memory_allocate(base->symbols.count + 1, sizeof(size_t))};
    if (batcher->hurry || batcher->ungathered > BATCHES_BETWEEN_GATHERINGS)
        pack_winners(&packing);
    if (!trial->attempt_count)
        pack_batch(&packing);
    if (!trial->attempt_count)
        pack_winners(&packing);
    footprint_release(&packing.taken);
    footprint_release(&packing.own);
    free(packing.candidates);
    free(packing.copies);
    return trial->attempt_count > 0;
}

/* A function outside every footprint can still appear or vanish, by the doing of its callers. */
static struct attempt *find_cause(struct attempt *const *owners, const struct tune_base *base,
                                  size_t function, int64_t weight)
{
    struct attempt *owner = owners[function];
    if (weight && base->functions[function].weight)
        return owner;
    for (size_t call = base->functions[function].first_call; !owner && call != NO_CALL;
         call = base->calls[call].next_to_callee)
        if (base->calls[call].inlined == (weight > 0))
            owner = owners[base->calls[call].caller];
    return owner;
}

static void estimate(struct batcher *batcher, const struct trial *trial)
{
    const struct tune_base *base = trial->base;
    struct attempt **owners =
        (struct attempt **)memory_allocate(base->symbols.count + 1, sizeof *owners);
    struct footprint footprint = footprint_new(base);
    for (size_t i = 0; i < trial->attempt_count; i++) {
        struct attempt *attempt = &batcher->attempts.items[trial->attempts[i]];
        attempt->change = attempt->bias;
        footprint_find(&footprint, attempt->moves, attempt->count, base);
        for (size_t j = 0; j < footprint.count; j++)
            owners[footprint.members[j]] = attempt;
    }
    for (size_t i = 0; i < base->symbols.count; i++) {
        int64_t weight = weights_find(&trial->weights, base->symbols.items[i].text);
        int64_t change = weight - base->functions[i].weight;
        struct attempt *cause = change ? find_cause(owners, base, i, weight) : NULL;
        if (cause)
            cause->change += (double)change;
    }
    footprint_release(&footprint);
    free((void *)owners);
}

static void judge_gathering(struct batcher *batcher, const struct trial *trial)
{
    bool better = tune_base_is_beaten(trial->base, trial->cost, trial->overrides);
    batcher->gathering = false;
    bool explained = false;
    if (!isnan(trial->cost))
        estimate(batcher, trial);
    for (size_t i = 0; i < trial->attempt_count; i++)
        explained = explained || !wins(&batcher->attempts.items[trial->attempts[i]], trial->base);
    batcher->most_gathered = better || explained ? 0 : trial->attempt_count / 2;
    if (better || trial->attempt_count > 1)
        return;
    struct attempt *attempt = &batcher->attempts.items[trial->attempts[0]];
    double change = isnan(trial->cost) ? WIDE_LIMIT : fmax(trial->cost - trial->base->cost, 1);
    attempt->bias += change - attempt->change;
    attempt->change = change;
}

void batcher_judge(struct batcher *batcher, const struct trial *trial)
{
    if (trial->gathers) {
        judge_gathering(batcher, trial);
        return;
    }
    batcher->fruitless++;
    batcher->ungathered += batcher->ungathered > 0;
    if (isnan(trial->cost))
        return;
    estimate(batcher, trial);
    for (size_t i = 0; i < trial->attempt_count; i++) {
        struct attempt *attempt = &batcher->attempts.items[trial->attempts[i]];
        attempt->measured = true;
        if (!batcher->ungathered && wins(attempt, trial->base))
            batcher->ungathered = 1;
    }
}

void batcher_rebase(struct batcher *batcher, const struct tune_base *base)
{
    attempts_add_all(&batcher->attempts, base);
    batcher->fruitless = 0;
    batcher->ungathered = batcher->ungathered > 0;
}

void batcher_release(struct batcher *batcher)
{
    attempts_release(&batcher->attempts);
}
