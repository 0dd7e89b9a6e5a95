#include "tune_trial.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "mlgodb/build/summary.h"
#include "tune_footprint.h"

enum wish {
    WISH_DEFAULT,
    WISH_NO,
    WISH_YES,
};

enum {
    /* Inlining a large callee everywhere can grow a module without bound, and evictions can loop.
     */
    MOST_GROWTH = 4,
    GROWTH_ALLOWANCE = 1000,
};

static signed char wish_for(bool inlined)
{
    return inlined ? WISH_YES : WISH_NO;
}

static void wish_for_callee(struct trial *trial, size_t callee, bool inlined)
{
    const struct tune_base *base = trial->base;
    trial->callee_wishes[callee] = wish_for(inlined);
    for (size_t call = base->functions[callee].first_call; call != NO_CALL;
         call = base->calls[call].next_to_callee)
        trial->call_wishes[call] = wish_for(inlined);
}

static void hold_functions(struct trial *trial)
{
    const struct tune_base *base = trial->base;
    struct footprint footprint = footprint_new(base);
    trial->held = memory_allocate(base->symbols.count + 1, sizeof *trial->held);
    for (size_t i = 0; i < base->symbols.count; i++)
        trial->held[i] = trial->attempt_count > 0;
    for (size_t i = 0; i < trial->moves.count; i++)
        if (trial->moves.items[i].loose &&
            footprint_find(&footprint, &trial->moves.items[i], 1, base))
            for (size_t j = 0; j < footprint.count; j++)
                trial->held[footprint.members[j]] = false;
    footprint_release(&footprint);
}

static signed char standing_wish(const struct trial *trial, const struct call_row *call)
{
    bool stays = call->override || (trial->held[call->caller] && !call->mixed);
    if (!stays)
        return WISH_DEFAULT;
    return wish_for(call->inlined);
}

/* Returns the first call whose advice changes. */
static size_t make_wishes(struct trial *trial)
{
    const struct tune_base *base = trial->base;
    hold_functions(trial);
    trial->call_wishes = memory_allocate(base->keys.count + 1, 1);
    trial->callee_wishes = memory_allocate(base->symbols.count + 1, 1);
    for (size_t call = 0; call < base->keys.count; call++)
        trial->call_wishes[call] = standing_wish(trial, &base->calls[call]);
    for (size_t i = 0; i < trial->moves.count; i++) {
        const struct move *move = &trial->moves.items[i];
        size_t target = (size_t)move_target(move, base);
        if (move->whole_callee)
            wish_for_callee(trial, target, move->inlined);
        else if (base->calls[target].override && !trial->attempt_count)
            trial->call_wishes[target] = WISH_DEFAULT;
        else
            trial->call_wishes[target] = wish_for(move->inlined);
    }
    size_t first = 0;
    while (first + 1 < base->keys.count &&
           trial->call_wishes[first] == standing_wish(trial, &base->calls[first]))
        first++;
    return first;
}

static void end(struct trial *trial, double cost)
{
    trial->cost = cost;
    if (isnan(cost)) {
        build_free(trial->build);
        trial->build = NULL;
    }
    trial->finished = true;
    trial->done(trial->data);
}

static bool is_inlining(const struct decision *decision)
{
    return decision->schema->advisor->has_sites;
}

/* Leaves the advice in the trial, and returns who it is by. */
static const char *grant(struct trial *trial, const struct decision *decision, enum wish wish)
{
    const struct tensor_spec *spec = decision->schema->advice;
    if (decision->default_advice) {
        buffer_assign(&trial->advice, decision->default_advice, spec->size);
        if (wish == WISH_DEFAULT ||
            (wish == WISH_YES) == advice_inlines(decision, decision->default_advice))
            return "default";
    }
    tensor_parse(spec, wish == WISH_YES ? "1" : "0", &trial->advice, NULL);
    return "tune";
}

static enum wish true_wish(struct trial *trial, const struct decision *decision)
{
    const struct tune_base *base = trial->base;
    if (!tune_call_key(trial->timeline, decision, trial->search, &trial->key))
        return WISH_DEFAULT;
    ptrdiff_t call = names_find(&base->keys, trial->key.data, trial->key.length);
    if (call >= 0) {
        trial->drift = decision->index - base->calls[call].index;
        return (enum wish)trial->call_wishes[call];
    }
    const struct site *site = &decision->site;
    ptrdiff_t callee = names_find(&base->symbols, site->callee, strlen(site->callee));
    if (callee >= 0 && trial->callee_wishes[callee] != WISH_DEFAULT)
        return (enum wish)trial->callee_wishes[callee];
    /* A call that the base lacks is a copy of one that was not inlined. */
    ptrdiff_t caller = names_find(&base->symbols, site->caller, strlen(site->caller));
    return callee >= 0 && caller >= 0 && trial->held[caller] ? WISH_NO : WISH_DEFAULT;
}

/* Calls that inlining has copied are not in the base, but come in runs that look alike. So the
 * trial's own mistakes count as examples too. */
static enum wish guess_wish(struct trial *trial, const struct decision *decision)
{
    if (!trial->base || trial->guide || !is_inlining(decision))
        return WISH_DEFAULT;
    if (decision->has_site)
        return true_wish(trial, decision);
    struct lookalike call =
        lookalikes_find(&trial->base->looks, decision, decision->index - trial->drift);
    struct lookalike mistake = lookalikes_find(&trial->mistakes, decision, decision->index);
    if (mistake.likeness > call.likeness)
        return (enum wish)mistake.tag;
    return call.tag < 0 ? WISH_DEFAULT : (enum wish)trial->call_wishes[call.tag];
}

static void on_decision(void *data, const struct decision *decision)
{
    struct trial *trial = data;
    if (!trial->has_asked && sketchbook_is_open(trial->book, trial->search->plan)) {
        sketchbook_ask(trial->book, trial->build, trial->options.sketch);
        trial->has_asked = true;
    }
    bool guided = trial->guide && trial->guide->advise(trial->guide, decision, &trial->advice);
    const char *by = guided ? "tune" : grant(trial, decision, guess_wish(trial, decision));
    bool runaway =
        trial->base &&
        decision->index > GROWTH_ALLOWANCE + MOST_GROWTH * timeline_count(trial->base->timeline);
    if (runaway || !build_answer(trial->build, trial->advice.data, NULL, by, &trial->failure))
        end(trial, NAN);
}

static void go_back(struct trial *trial, int64_t index, const char *by)
{
    build_free(trial->build);
    trial->build = NULL;
    trial->has_asked = false;
    if (timeline_start_branch(trial->timeline, index, &trial->failure) &&
        timeline_advise(trial->timeline, trial->advice.data, NULL, by, &trial->failure))
        trial->build = build_start(&trial->options, &trial->failure);
    if (!trial->build)
        end(trial, NAN);
}

static void on_learnt(void *data)
{
    struct trial *trial = data;
    struct decision *row = &trial->row;
    while (trial->base && !trial->guide && trial->checked < timeline_answered(trial->timeline) &&
           timeline_get(trial->timeline, trial->checked, row, NULL) && !decision_lacks_site(row)) {
        trial->checked++;
        if (!is_inlining(row))
            continue;
        enum wish wish = true_wish(trial, row);
        const char *by = grant(trial, row, wish);
        if (memcmp(row->advice, trial->advice.data, trial->advice.length) != 0) {
            lookalikes_add(&trial->mistakes, row, wish);
            go_back(trial, row->index, by);
            return;
        }
    }
}

bool trial_is_sketch(const struct trial *trial)
{
    return trial->screened || (trial->attempt_count && !trial->gathers);
}

static bool start_build(struct trial *trial, struct error *error)
{
    const struct tune_options *options = trial->search;
    trial->checked = trial->first;
    trial->timeline = timeline_derive(trial->base ? trial->base->timeline : options->timeline,
                                      trial->first, error);
    if (!trial->timeline || !plan_check_inputs(options->plan, error))
        return false;
    trial->options.timeline = trial->timeline;
    trial->options.sketch = trial_is_sketch(trial);
    trial->build = build_start(&trial->options, error);
    return trial->build != NULL;
}

/* The whole gets a timeline of its own, since this one has the sketch's outcome. */
static void end_screening(struct trial *trial, const struct outcome *outcome)
{
    const struct tune_base *base = trial->base;
    double estimate = base->cost + (double)(tune_total_weight(&trial->weights) - base->weight);
    if (outcome_succeeded(outcome) && !trial->book->closed &&
        !tune_base_is_beaten(base, estimate, trial->overrides)) {
        end(trial, INFINITY);
        return;
    }
    build_free(trial->build);
    trial->build = NULL;
    timeline_close(trial->timeline, NULL);
    strings_release(&trial->outputs);
    trial->overrides = trial->drift = 0;
    trial->screened = trial->has_asked = false;
    if (!start_build(trial, &trial->failure))
        end(trial, NAN);
}

/* Replaces the trial's weights by those of a finished build. False if the sketchbook lacks one. */
static bool weigh(struct trial *trial, const struct build *build)
{
    struct strings outputs = {0};
    build_outputs(build, &outputs);
    weights_release(&trial->weights);
    for (size_t i = 0; i < outputs.count && outcome_succeeded(build_outcome(build)); i++)
        weights_add_object(&trial->weights, outputs.items[i]);
    strings_release(&outputs);
    return !trial->has_asked || sketchbook_complete(trial->book, build, trial->options.sketch,
                                                    trial->timeline, &trial->weights);
}

static void on_weighed(void *data, const struct outcome *outcome)
{
    struct trial *trial = data;
    if (outcome_succeeded(outcome))
        weigh(trial, trial->weighing);
    else
        trial->book->closed = true;
    end(trial, trial->cost);
}

static void on_last_decision(void *data, const struct decision *decision)
{
    struct trial *trial = data;
    sketchbook_ask(trial->book, trial->weighing, true);
    if (!timeline_get(trial->timeline, decision->index, &trial->row, NULL) ||
        !build_answer(trial->weighing, trial->row.advice, NULL, "tune", NULL)) {
        build_free(trial->weighing);
        trial->weighing = NULL;
        end(trial, trial->cost);
    }
}

/* Sketches are compared with their base, so what may become one has to be weighed as they are. */
static bool start_weighing(struct trial *trial)
{
    static const struct build_events events = {.decision = on_last_decision,
                                               .finished = on_weighed};
    if (trial->book->closed || trial->search->budget <= 0 ||
        (trial->moves.count && !tune_base_is_beaten(trial->base, trial->cost, trial->overrides)))
        return false;
    trial->options.sketch = true;
    trial->options.events = &events;
    trial->options.timeline = trial->repeat =
        timeline_derive(trial->timeline, timeline_count(trial->timeline) - 1, NULL);
    trial->weighing = trial->repeat ? build_start(&trial->options, NULL) : NULL;
    return trial->weighing != NULL;
}

static void on_finished(void *data, const struct outcome *outcome)
{
    struct trial *trial = data;
    for (int64_t index = trial->search->fixed; index < timeline_count(trial->timeline); index++)
        trial->overrides += timeline_get(trial->timeline, index, &trial->row, NULL) &&
                            is_inlining(&trial->row) && decision_is_override(&trial->row);
    build_outputs(trial->build, &trial->outputs);
    bool weighed = weigh(trial, trial->build);
    trial->cost = outcome_cost(outcome);
    summary_failure(outcome, buffer_text(timeline_output(trial->timeline)), &trial->failure);
    if (trial->screened)
        end_screening(trial, outcome);
    else if (weighed || !start_weighing(trial))
        end(trial, trial->cost);
}

bool trial_start(struct trial *trial, const struct tune_options *options, struct error *error)
{
    static const struct build_events events = {
        .decision = on_decision, .learnt = on_learnt, .finished = on_finished};
    trial->started = clock_now();
    trial->search = options;
    trial->first = options->fixed;
    trial->screened = trial->screened && sketchbook_is_open(trial->book, options->plan);
    size_t first = trial->base && !trial->guide ? make_wishes(trial) : 0;
    if (trial->guide)
        trial->first = trial->guide->first;
    else if (trial->base && trial->moves.count)
        trial->first = trial->base->calls[first].index;
    trial->options = (struct build_options){.loop = options->loop,
                                            .plan = options->plan,
                                            .checkpoints = options->checkpoints,
                                            .purpose = BUILD_TRIAL,
                                            .sites = SITES_RECORDED,
                                            .timeout = options->timeout,
                                            .events = &events,
                                            .data = trial};
    return start_build(trial, error);
}

void trial_release(struct trial *trial)
{
    build_free(trial->weighing);
    timeline_close(trial->repeat, NULL);
    build_free(trial->build);
    timeline_close(trial->timeline, NULL);
    tune_base_drop(trial->base);
    if (trial->guide)
        trial->guide->free(trial->guide);
    free(trial->moves.items);
    free(trial->attempts);
    strings_release(&trial->outputs);
    weights_release(&trial->weights);
    free(trial->held);
    free(trial->call_wishes);
    free(trial->callee_wishes);
    decision_release(&trial->row);
    buffer_release(&trial->advice);
    buffer_release(&trial->key);
    lookalikes_release(&trial->mistakes);
    *trial = (struct trial){0};
}
