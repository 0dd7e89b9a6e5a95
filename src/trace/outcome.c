#include "mlgodb/trace/outcome.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct outcome *outcome_new(void)
{
    struct outcome *outcome = memory_allocate(1, sizeof *outcome);
    outcome->size = -1;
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
    return scored ? sum : outcome->size >= 0 ? (double)outcome->size : NAN;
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

double outcome_reward(double policy, double baseline)
{
    return 1 - (policy + 1e-4) / (baseline + 1e-4);
}

bool outcome_is_scored(const struct outcome *outcome)
{
    double cost = outcome_cost(outcome);
    return !isnan(cost) && cost != (double)outcome->size;
}

double outcome_reward_over(const struct outcome *outcome, const struct outcome *baseline)
{
    return outcome_reward(outcome_cost(outcome), outcome_cost(baseline));
}
