#include "blame_plan.h"

#include <math.h>
#include <stdlib.h>

#include "mlgodb/base/memory.h"

/* Savings do not add up, so every part has to be built. Quarters then reach one suspect in as few
 * trials as halves, and all of them in a third fewer. */
enum {
    PARTS = 4,
    MOST_TAKEN_SINGLY = 6,
};

struct ranked {
    struct suspect suspect;
    double group_weight;
};

static int compare_weights(const void *left, const void *right)
{
    const struct ranked *a = left;
    const struct ranked *b = right;
    if (a->group_weight != b->group_weight)
        return a->group_weight > b->group_weight ? -1 : 1;
    if (a->suspect.group != b->suspect.group)
        return a->suspect.group < b->suspect.group ? -1 : 1;
    return a->suspect.index < b->suspect.index ? -1 : a->suspect.index > b->suspect.index;
}

static void sort_suspects(struct suspect *suspects, size_t count)
{
    double *weights = memory_allocate(count, sizeof *weights);
    struct ranked *ranked = memory_allocate(count, sizeof *ranked);
    for (size_t i = 0; i < count; i++)
        weights[suspects[i].group] += suspects[i].weight;
    for (size_t i = 0; i < count; i++)
        ranked[i] = (struct ranked){suspects[i], weights[suspects[i].group]};
    qsort(ranked, count, sizeof *ranked, compare_weights);
    for (size_t i = 0; i < count; i++)
        suspects[i] = ranked[i].suspect;
    free(weights);
    free(ranked);
}

static void add_batch(struct blame_plan *plan, size_t parent, size_t start, size_t end)
{
    plan->batches =
        memory_grow(plan->batches, &plan->capacity, plan->batch_count + 1, sizeof *plan->batches);
    plan->batches[plan->batch_count++] =
        (struct batch){.start = start, .end = end, .parent = parent, .split = end - start == 1};
}

static bool starts_group(const struct blame_plan *plan, size_t at)
{
    return !at || at == plan->count || plan->suspects[at - 1].group != plan->suspects[at].group;
}

static bool is_in_one_group(const struct blame_plan *plan, const struct batch *batch)
{
    return plan->suspects[batch->start].group == plan->suspects[batch->end - 1].group;
}

bool blame_plan_is_group(const struct blame_plan *plan, const struct batch *batch)
{
    return is_in_one_group(plan, batch) && starts_group(plan, batch->start) &&
           starts_group(plan, batch->end);
}

/* The parts have about equal weights, so a heavy suspect is reached soon. */
static void split(struct blame_plan *plan, size_t number)
{
    struct batch whole = plan->batches[number];
    bool anywhere = is_in_one_group(plan, &whole);
    size_t units = 0;
    double left = 0;
    for (size_t at = whole.start; at < whole.end; at++) {
        units += anywhere || starts_group(plan, at);
        left += plan->suspects[at].weight;
    }
    bool singly = units <= MOST_TAKEN_SINGLY;
    size_t start = whole.start;
    size_t parts = PARTS;
    double weight = 0;
    for (size_t end = start + 1; end <= whole.end; end++) {
        weight += plan->suspects[end - 1].weight;
        if (!anywhere && !starts_group(plan, end))
            continue;
        units--;
        if (singly || units < parts || (parts > 1 && weight * (double)parts >= left)) {
            add_batch(plan, number, start, end);
            start = end;
            left -= weight;
            weight = 0;
            parts -= parts > 1;
        }
    }
    plan->batches[number].split = true;
    plan->last_split = number;
}

void blame_plan_set_up(struct blame_plan *plan, struct suspect *suspects, size_t count)
{
    *plan = (struct blame_plan){.suspects = suspects, .count = count};
    sort_suspects(suspects, count);
    add_batch(plan, 0, 0, count);
    if (count > 1)
        split(plan, 0);
}

void blame_plan_release(struct blame_plan *plan)
{
    free(plan->suspects);
    free(plan->batches);
    *plan = (struct blame_plan){0};
}

/* Until one suspect has been measured alone it goes straight down, so that even a small budget
 * names a decision. */
static ptrdiff_t choose_to_split(const struct blame_plan *plan)
{
    ptrdiff_t best = -1;
    for (size_t i = 1; i < plan->batch_count; i++) {
        const struct batch *batch = &plan->batches[i];
        if (!plan->reached_one && !batch->measured)
            return -1;
        if (batch->measured && !batch->split &&
            (plan->reached_one || batch->parent == plan->last_split) &&
            (best < 0 || batch->saving > plan->batches[best].saving))
            best = (ptrdiff_t)i;
    }
    return best;
}

ptrdiff_t blame_plan_next(struct blame_plan *plan)
{
    if (plan->handed_out == plan->batch_count) {
        ptrdiff_t chosen = choose_to_split(plan);
        if (chosen < 0)
            return -1;
        split(plan, (size_t)chosen);
    }
    return (ptrdiff_t)plan->handed_out++;
}

void blame_plan_enter(struct blame_plan *plan, size_t number, double saving)
{
    struct batch *batch = &plan->batches[number];
    batch->measured = true;
    batch->saving = isnan(saving) ? plan->batches[batch->parent].saving : saving;
    plan->reached_one |= batch->end - batch->start == 1;
}
