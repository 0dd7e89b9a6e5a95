#include "tune_script.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "question.h"

/* A choice that spills nothing still shapes those that follow. */
static const double least_blame = 0.1;
/* A move that failed before the last gain will probably fail again. */
static const double retry_share = 0.1;

struct reading {
    struct script *script;
    struct allocation *allocation; /* NULL if the function has no spills */
    double hottest;                /* the most that one value's spills and reloads run */
    struct names asked;
    struct buffer alternatives;
};

static void evictions_add(struct evictions *evictions, struct eviction eviction)
{
    evictions->items = memory_grow(evictions->items, &evictions->capacity, evictions->count + 1,
                                   sizeof *evictions->items);
    evictions->items[evictions->count++] = eviction;
}

static struct allocation *find_allocation(const struct outcome *outcome, const char *function)
{
    for (size_t i = 0; i < outcome->allocations.count; i++) {
        const char *text = outcome->allocations.items[i];
        struct allocation *allocation =
            strstr(text, function) ? allocation_parse(text, strlen(text), NULL) : NULL;
        if (allocation && strcmp(allocation->function, function) == 0)
            return allocation;
        allocation_free(allocation);
    }
    return NULL;
}

/* How often a value's spills and reloads run. */
static double heat_of(const struct allocation *allocation, int64_t original)
{
    double heat = 0;
    for (size_t i = 0; allocation && original >= 0 && i < allocation->spill_count; i++)
        if (allocation->spills[i].original == original)
            heat += allocation->spills[i].place.frequency;
    return heat;
}

/* The ranges that a choice leaves without a register. */
static const struct live_range *losers(const struct decision *decision,
                                       const struct decision_subject *subject, int64_t position,
                                       size_t *count)
{
    *count = 1;
    if ((size_t)position + 1 == decision->schema->mask->count)
        return &subject->range;
    const struct register_candidate *candidate = subject_at_position(subject, (size_t)position);
    *count = candidate ? candidate->evict_count : 0;
    return candidate ? candidate->evicts : NULL;
}

/* From 0 to 1: how much the values that lost by this choice came to cost. */
static double blame_of(const struct reading *reading, const struct decision *decision,
                       const struct decision_subject *subject, int64_t position)
{
    size_t count = 0;
    const struct live_range *ranges = losers(decision, subject, position, &count);
    double heat = 0;
    for (size_t i = 0; i < count; i++)
        heat = fmax(heat, heat_of(reading->allocation, ranges[i].original));
    return heat > 0 ? heat / reading->hottest : 0;
}

static double weight_lost(const struct decision *decision, const struct decision_subject *subject,
                          int64_t position)
{
    size_t count = 0;
    const struct live_range *ranges = losers(decision, subject, position, &count);
    double weight = 0;
    for (size_t i = 0; i < count; i++)
        weight += ranges[i].weight;
    return weight;
}

static unsigned *tries_of(struct script *script, const struct eviction *move)
{
    const uint64_t name[] = {move->key, (uint64_t)move->position};
    return NAMES_ENTRY(&script->tried, script->tries, name, sizeof name);
}

/* The order is a lottery, in which a move's chance to come next is in proportion to its promise. */
static void add_move(struct script *script, struct eviction move, double promise)
{
    uint64_t ticket = hash_mix(hash_mix(move.key + script->version) + (uint64_t)move.position);
    double uniform = ldexp((double)(ticket >> 12) + 0.5, -52);
    move.urgency = promise * pow(retry_share, *tries_of(script, &move)) / -log(uniform);
    evictions_add(&script->moves, move);
}

static int64_t position_in(const struct decision *decision, const void *advices, size_t number)
{
    const struct tensor_spec *spec = decision->schema->advice;
    return tensor_get(spec, (const uint8_t *)advices + number * spec->size, 0).integer;
}

/* A move is promising where the present choice led to hot spills, and the other evicts little. */
static void add_moves(struct reading *reading, const struct decision *decision,
                      const struct decision_subject *subject, struct eviction chosen)
{
    size_t count = decision_alternatives(decision, &reading->alternatives);
    const char *advices = reading->alternatives.data;
    double blame = least_blame + blame_of(reading, decision, subject, chosen.position);
    for (size_t i = 0; i < count; i++) {
        struct eviction move = chosen;
        move.position = position_in(decision, advices, i);
        if (move.position == chosen.position)
            continue;
        double weight = weight_lost(decision, subject, move.position);
        size_t lighter = 0;
        for (size_t j = 0; j < count; j++)
            lighter += weight_lost(decision, subject, position_in(decision, advices, j)) < weight;
        bool undoes = move.position == position_in(decision, decision->default_advice, 0);
        if (undoes)
            move.position = POSITION_DEFAULT;
        add_move(reading->script, move, undoes ? 1 : blame / (double)(1 + lighter));
    }
}

static void read_decision(struct reading *reading, const struct decision *decision,
                          int64_t question)
{
    struct decision_subject *subject = decision_subject(decision);
    struct eviction chosen = {.key = question_key(decision, &reading->asked),
                              .position = position_in(decision, decision->advice, 0),
                              .question = question};
    if (decision_is_override(decision))
        evictions_add(&reading->script->overrides, chosen);
    if (subject && decision->default_advice)
        add_moves(reading, decision, subject, chosen);
    subject_free(subject);
}

static int compare_urgency(const void *left, const void *right)
{
    double first = ((const struct eviction *)left)->urgency;
    double second = ((const struct eviction *)right)->urgency;
    return (first > second) - (first < second);
}

bool script_read(struct script *script, const char *function, struct timeline *timeline,
                 const int64_t *indexes, size_t count, struct error *error)
{
    const struct outcome *outcome = timeline_outcome(timeline);
    const struct measure *measure = outcome_find(outcome, function);
    script->score = measure ? measure->allocation : 0;
    script->overrides.count = script->moves.count = 0;
    script->version++;

    struct reading reading = {.script = script, .allocation = find_allocation(outcome, function)};
    for (size_t i = 0; reading.allocation && i < reading.allocation->spill_count; i++)
        reading.hottest = fmax(reading.hottest,
                               heat_of(reading.allocation, reading.allocation->spills[i].original));
    struct decision decision = {0};
    bool read = true;
    for (size_t i = 0; read && i < count; i++) {
        read = timeline_get(timeline, indexes[i], &decision, error);
        if (read)
            read_decision(&reading, &decision, (int64_t)i);
    }
    if (script->moves.count)
        qsort(script->moves.items, script->moves.count, sizeof *script->moves.items,
              compare_urgency);
    decision_release(&decision);
    allocation_free(reading.allocation);
    names_release(&reading.asked);
    buffer_release(&reading.alternatives);
    return read;
}

bool script_take_move(struct script *script, struct eviction *move)
{
    if (!script->moves.count)
        return false;
    *move = script->moves.items[--script->moves.count];
    ++*tries_of(script, move);
    return true;
}

void script_release(struct script *script)
{
    free(script->overrides.items);
    free(script->moves.items);
    names_release(&script->tried);
    free(script->tries);
}
