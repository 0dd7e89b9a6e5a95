#include "mlgodb/trace/outcome.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct outcome *outcome_new(void)
{
    struct outcome *outcome = memory_allocate(1, sizeof *outcome);
    outcome->size = outcome->linked_size = outcome->mergeable_size = -1;
    return outcome;
}

struct outcome *outcome_copy(const struct outcome *outcome)
{
    if (!outcome)
        return NULL;
    struct outcome *copy = memory_copy(outcome, sizeof *outcome);
    copy->message = string_copy(outcome->message);
    copy->names = (struct names){0};
    copy->measures = NULL;
    copy->allocations = (struct strings){0};
    strings_add_all(&copy->allocations, &outcome->allocations);
    for (size_t i = 0; i < outcome->names.count; i++)
        *outcome_measure(copy, outcome->names.items[i].text) = outcome->measures[i];
    copy->sections = (struct names){0};
    copy->section_sizes = NULL;
    for (size_t i = 0; i < outcome->sections.count; i++)
        outcome_add_section(copy, outcome->sections.items[i].text, outcome->section_sizes[i]);
    return copy;
}

void outcome_free(struct outcome *outcome)
{
    if (!outcome)
        return;
    free(outcome->message);
    names_release(&outcome->names);
    free(outcome->measures);
    strings_release(&outcome->allocations);
    names_release(&outcome->sections);
    free(outcome->section_sizes);
    free(outcome);
}

struct measure *outcome_measure(struct outcome *outcome, const char *name)
{
    size_t known = outcome->names.count;
    struct measure *measure = NAMES_ENTRY(&outcome->names, outcome->measures, name, strlen(name));
    if (outcome->names.count > known)
        measure->size = -1;
    return measure;
}

const struct measure *outcome_find(const struct outcome *outcome, const char *name)
{
    ptrdiff_t number = names_find(&outcome->names, name, strlen(name));
    return number < 0 ? NULL : &outcome->measures[number];
}

void outcome_add_section(struct outcome *outcome, const char *name, int64_t size)
{
    int64_t *sum = NAMES_ENTRY(&outcome->sections, outcome->section_sizes, name, strlen(name));
    *sum = (int64_t)((uint64_t)*sum + (uint64_t)size);
}

int64_t outcome_bytes(const struct outcome *outcome)
{
    return outcome->linked_size >= 0 ? outcome->linked_size : outcome->size;
}

bool outcome_succeeded(const struct outcome *outcome)
{
    return outcome && outcome->ending == ENDING_EXITED && outcome->status == 0;
}

double outcome_cost(const struct outcome *outcome)
{
    if (!outcome_succeeded(outcome))
        return NAN;
    bool scored = false;
    double sum = 0;
    for (size_t i = 0; i < outcome->names.count; i++) {
        if (outcome->measures[i].has_score) {
            scored = true;
            sum += outcome->measures[i].score;
        }
    }
    return scored ? sum : outcome_bytes(outcome) >= 0 ? (double)outcome_bytes(outcome) : NAN;
}

bool outcome_has_allocation(const struct outcome *outcome)
{
    for (size_t i = 0; outcome && i < outcome->names.count; i++)
        if (outcome->measures[i].has_allocation)
            return true;
    return false;
}

double outcome_allocation(const struct outcome *outcome)
{
    double sum = 0;
    for (size_t i = 0; i < outcome->names.count; i++)
        sum += outcome->measures[i].allocation;
    return sum;
}

bool outcome_has_frames(const struct outcome *outcome)
{
    return outcome_succeeded(outcome) && outcome->has_frames;
}

int64_t outcome_largest_frame(const struct outcome *outcome, const char **function)
{
    const char *found = NULL;
    int64_t largest = outcome_has_frames(outcome) ? 0 : -1;
    for (size_t i = 0; largest >= 0 && i < outcome->names.count; i++) {
        const struct measure *measure = &outcome->measures[i];
        if (measure->has_frame && (!found || measure->frame > largest)) {
            found = outcome->names.items[i].text;
            largest = measure->frame;
        }
    }
    if (function)
        *function = found;
    return largest;
}

double outcome_reward(double policy, double baseline)
{
    return 1 - (policy + 1e-4) / (baseline + 1e-4);
}

bool outcome_is_scored(const struct outcome *outcome)
{
    double cost = outcome_cost(outcome);
    return !isnan(cost) && cost != (double)outcome_bytes(outcome);
}

double outcome_reward_over(const struct outcome *outcome, const struct outcome *baseline)
{
    return outcome_reward(outcome_cost(outcome), outcome_cost(baseline));
}
