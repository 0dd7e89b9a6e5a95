/* Making LLVM count on can change its default, so the cost is taken from `cost_estimate`. That is
 * the same analysis carried to its end, but for two things. It does not know that a cold call gets
 * no bonus for being the last, and it values an indirect call that becomes direct otherwise. */
#include "whole_cost.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "mlgodb/advisor/glossary.h"
#include "mlgodb/base/text.h"

static bool read_feature(const struct decision *decision, const char *name, int64_t *value)
{
    const struct tensor_spec *spec = header_find(&decision->schema->header, name);
    if (!spec || spec->type != ELEMENT_INT64)
        return false;
    *value = tensor_get(spec, decision->features + spec->offset, 0).integer;
    return *value >= INT32_MIN && *value <= INT32_MAX;
}

/* Takes what LLVM had counted when it stopped. Where it fails, that is left a lower bound. */
static bool complete(const struct decision *decision, int64_t *cost)
{
    int64_t estimate = 0;
    int64_t is_last = 0;
    int64_t nested = 0;
    if (!read_feature(decision, "cost_estimate", &estimate) ||
        !read_feature(decision, "last_call_to_static_bonus", &is_last) ||
        !read_feature(decision, "nested_inlines", &nested) || nested)
        return false;
    bool withheld = is_last && estimate < *cost;
    int64_t whole = estimate + (withheld ? LAST_CALL_BONUS : 0);
    if (whole < *cost)
        return false;
    *cost = whole;
    /* A callee that costs more than the bonus is refused with it or without. */
    return withheld || !is_last;
}

/* While it counts, LLVM's threshold holds bonuses for a single block and for vector code, which it
 * takes back when it knows better. There are none in a caller with minsize, as clang marks all at
 * -Oz, nor for a cold call. */
static bool may_hold_bonuses(int64_t threshold, bool stopped_early)
{
    static const int64_t usual[] = {5, 50, 225, 250, 325, 525};
    static const int64_t of_least_size = 5;
    static const int64_t of_cold_call = 45;
    /* It may also have stopped at the last instruction, which leaves the cost whole. */
    for (size_t i = 0; i < COUNT_OF(usual); i++) {
        int64_t with_vectors = usual[i] + usual[i] * 3 / 2;
        stopped_early |= threshold == with_vectors || threshold == with_vectors + usual[i] / 2;
    }
    return stopped_early && threshold > of_least_size && threshold != of_cold_call;
}

static bool read_number(const char **text, const char *prefix, int64_t *number)
{
    if (!text_starts_with(*text, prefix))
        return false;
    char *end = NULL;
    *number = strtoll(*text + strlen(prefix), &end, 10);
    *text = end;
    return true;
}

bool whole_cost_set_site(struct timeline *timeline, int64_t index, const struct site *site,
                         struct error *error)
{
    struct site whole = *site;
    const char *rest = site->reason ? site->reason : "";
    struct decision decision = {0};
    char *reason = NULL;
    if (read_number(&rest, "cost ", &whole.cost) &&
        read_number(&rest, ", threshold ", &whole.threshold) &&
        timeline_get(timeline, index, &decision, NULL)) {
        int64_t counted = whole.cost;
        whole.has_cost = complete(&decision, &whole.cost);
        whole.has_threshold =
            !may_hold_bonuses(whole.threshold, !whole.has_cost || whole.cost != counted);
        whole.reason = reason = string_format(
            "cost %s%" PRId64 ", threshold %s%" PRId64 "%s", whole.has_cost ? "" : "at least ",
            whole.cost, whole.has_threshold ? "" : "at most ", whole.threshold, rest);
    }
    bool set = timeline_set_site(timeline, index, reason ? &whole : site, error);
    decision_release(&decision);
    free(reason);
    return set;
}
