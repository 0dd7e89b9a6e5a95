#include "tune_base.h"

#include <stdlib.h>
#include <string.h>

#include "mlgodb/base/file.h"
#include "mlgodb/base/scratch.h"
#include "mlgodb/build/summary.h"

enum {
    /* A cost below this holds the bonus for a function's last call, and says nothing of a copy. */
    LEAST_PLAIN_COST = -5000
};

bool tune_call_key(struct timeline *timeline, const struct decision *decision,
                   const struct tune_options *options, struct buffer *key)
{
    if (options->exportable)
        return decision->has_site && !decision->site.inliner &&
               site_replay_key(&decision->site, key);
    timeline_key(timeline, decision->index, key);
    return true;
}

/* A derived timeline keeps its parent alive, so without a copy no base could ever be freed. */
static struct timeline *copy_timeline(struct timeline *timeline, struct error *error)
{
    struct scratch scratch = {0};
    if (!scratch_make(&scratch, error))
        return NULL;
    char *path = path_join(scratch.path, "best.trace");
    struct timeline *copy =
        timeline_save(timeline, path, true, error) ? timeline_open(path, error) : NULL;
    free(path);
    scratch_release(&scratch);
    return copy;
}

static size_t add_function(struct tune_base *base, const char *symbol)
{
    size_t known = base->symbols.count;
    struct function_row *row = NAMES_ENTRY(&base->symbols, base->functions, symbol, strlen(symbol));
    if (base->symbols.count > known)
        row->first_call = NO_CALL;
    return (size_t)(row - base->functions);
}

/* An override speaks for all the decisions that share its key. */
static void join_call(struct tune_base *base, struct call_row *call,
                      const struct decision *decision)
{
    bool inlined = decision_inlines(decision);
    call->mixed = call->mixed || inlined != call->inlined;
    if (call->override || !decision_is_override(decision))
        return;
    base->functions[call->callee].inlined_calls += (size_t)inlined - (size_t)call->inlined;
    call->inlined = inlined;
    call->override = true;
}

static void add_call(struct tune_base *base, const struct decision *decision,
                     const struct buffer *key)
{
    size_t number = base->keys.count;
    size_t known = names_add(&base->keys, key->data, key->length);
    base->overrides += decision_is_override(decision);
    lookalikes_add(&base->looks, decision, known);
    if (known != number) {
        join_call(base, &base->calls[known], decision);
        return;
    }
    struct call_row call = {
        .index = decision->index,
        .caller = add_function(base, decision_function(decision)),
        .callee = add_function(base, decision->has_site ? decision->site.callee : ""),
        .inlined = decision_inlines(decision),
        .override = decision_is_override(decision),
        .has_cost =
            decision->has_site && decision->site.has_cost && decision->site.cost > LEAST_PLAIN_COST,
        .cost = decision->site.cost,
    };
    struct function_row *callee = &base->functions[call.callee];
    call.next_to_callee = callee->first_call;
    callee->first_call = number;
    base->functions[call.caller].calls_others |= !call.inlined;
    callee->calls++;
    callee->inlined_calls += call.inlined;
    base->calls = memory_grow(base->calls, &base->call_capacity, number + 1, sizeof *base->calls);
    base->calls[number] = call;
    base->named = base->named && decision->has_site;
}

struct tune_base *tune_base_new(struct timeline *timeline, const struct weights *weights,
                                const struct tune_options *options, struct error *error)
{
    struct tune_base *base = memory_allocate(1, sizeof *base);
    base->references = 1;
    base->named = true;
    base->cost = outcome_cost(timeline_outcome(timeline));
    base->timeline = copy_timeline(timeline, error);
    struct decision decision = {0};
    struct buffer key = {0};
    bool read = base->timeline != NULL;
    for (int64_t index = options->fixed; read && index < timeline_count(base->timeline); index++) {
        read = timeline_get(base->timeline, index, &decision, error);
        if (read && decision.schema->advisor->has_sites &&
            tune_call_key(base->timeline, &decision, options, &key))
            add_call(base, &decision, &key);
    }
    base->weight = tune_total_weight(weights);
    base->weighed = weights->symbols.count > 0;
    for (size_t i = 0; i < base->symbols.count; i++)
        base->functions[i].weight = weights_find(weights, base->symbols.items[i].text);
    for (const struct call_row *call = base->calls; call && call < base->calls + base->keys.count;
         call++)
        base->functions[call->callee].kept_calls +=
            !call->inlined && base->functions[call->caller].weight;
    decision_release(&decision);
    buffer_release(&key);
    if (read)
        return base;
    tune_base_drop(base);
    return NULL;
}

struct tune_base *tune_base_hold(struct tune_base *base)
{
    base->references++;
    return base;
}

void tune_base_drop(struct tune_base *base)
{
    if (!base || --base->references)
        return;
    timeline_close(base->timeline, NULL);
    names_release(&base->keys);
    names_release(&base->symbols);
    lookalikes_release(&base->looks);
    free(base->calls);
    free(base->functions);
    free(base);
}

int64_t tune_total_weight(const struct weights *weights)
{
    int64_t total = 0;
    for (size_t i = 0; i < weights->symbols.count; i++)
        total += weights->bytes[i];
    return total;
}

bool tune_base_is_beaten(const struct tune_base *base, double cost, int64_t overrides)
{
    return cost < base->cost || (cost == base->cost && overrides < base->overrides);
}
