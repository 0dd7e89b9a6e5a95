#include "build_state.h"

#include <stdlib.h>
#include <string.h>

bool namer_is_wanted(const struct build *build)
{
    const struct build_options *options = &build->options;
    bool wanted = options->sites >= SITES_RECORDED && !build_is_trial(options);
    for (enum advisor_kind kind = 0; options->policies && kind < ADVISOR_UNKNOWN; kind++)
        wanted = wanted ||
                 policies_get(options->policies, kind, build_is_trial(options))->reads_variables;
    return wanted && plan_facts(options->plan)->wants_namer;
}

static bool is_in_function(const struct decision *decision, const struct observation *seen)
{
    return decision->module == seen->module && strcmp(decision->context, seen->context) == 0;
}

static void announce(struct build *build)
{
    if (build->detour.announced)
        return;
    build->detour.announced = true;
    buffer_append_text(&build->notices, "variables have no names where -g changes a function's "
                                        "code, as from ");
    decision_describe(&build->recorded, &build->notices);
    buffer_append_text(&build->notices, "; a command with -g has them all\n");
}

bool namer_start_detour(struct build *build, struct error *error)
{
    const struct observation *seen = build->namer.waiting;
    struct decision *recorded = &build->recorded;
    if (recorded->schema->advisor->stage != STAGE_ALLOCATOR ||
        seen->schema->advisor->stage != STAGE_ALLOCATOR) {
        error_set(error, "it saw other features, so only a command with -g has the names");
        return decision_blame(recorded, error);
    }
    announce(build);
    /* It may have other questions in that function, or more in the one before, or fewer. */
    build->detour.lingers =
        is_in_function(recorded, seen) ||
        (timeline_get(build->options.timeline, recorded->index - 1, recorded, NULL) &&
         is_in_function(recorded, seen));
    build->detour.under_way = true;
    buffer_assign(&build->detour.function, seen->context, strlen(seen->context));
    return true;
}

/* Nothing is learnt from these answers, so any legal one will do. Without one, or in a loop, the
 * namer stays where it is, and the build goes on without it. */
static void pass(struct follower *namer)
{
    const struct observation *seen = namer->waiting;
    struct buffer stand_in = {0};
    if (seen->number < BUILD_DEFAULT_MAX_DECISIONS &&
        (seen->own_advice ||
         seen->schema->advisor->default_advice(seen->schema, seen->bytes, &stand_in))) {
        namer->waiting = NULL;
        run_answer(namer->run, seen->own_advice ? seen->own_advice : (uint8_t *)stand_in.data);
    }
    buffer_release(&stand_in);
}

static bool find_function(struct build *build, struct follower *namer)
{
    struct timeline *timeline = build->options.timeline;
    for (; namer->position < timeline_count(timeline); namer->position++)
        if (timeline_get(timeline, namer->position, &build->recorded, NULL) &&
            is_in_function(&build->recorded, namer->waiting))
            return true;
    return false;
}

bool namer_rejoin(struct build *build)
{
    struct follower *namer = &build->namer;
    struct detour *detour = &build->detour;
    bool passing = detour->under_way && detour->lingers &&
                   strcmp(namer->waiting->context, buffer_text(&detour->function)) == 0;
    if (detour->under_way && !passing && find_function(build, namer)) {
        detour->under_way = false;
        run_renumber(namer->run, namer->position);
    }
    /* Once the compile is over, only the namer's spills are left to wait for. */
    bool is_beyond = outcome_succeeded(build->main.outcome) &&
                     namer->position >= timeline_count(build->options.timeline);
    if (!passing && !is_beyond)
        return !detour->under_way;
    detour->under_way = true;
    pass(namer);
    return false;
}

bool namer_attends(const struct build *build)
{
    return build->namer.run && !build->namer.outcome && !build->detour.under_way;
}

bool namer_is_behind(const struct build *build)
{
    const struct follower *namer = &build->namer;
    return namer->run && !namer->outcome && !namer->waiting &&
           namer->position < timeline_count(build->options.timeline);
}

/* A person or a program is shown the names. Other policies do not look at a subject unless they say
 * so, and the namer can then lag behind. */
static bool is_awaited(const struct build *build, const struct decision *frontier)
{
    const struct build_options *options = &build->options;
    const struct policy *policy =
        options->policies ? policies_get(options->policies, frontier->schema->advisor->kind,
                                         build_is_trial(options))
                          : NULL;
    return !policy || policy->reads_variables || policy->keeps_state;
}

bool namer_owes_subject(const struct build *build, const struct decision *frontier)
{
    const struct follower *namer = &build->namer;
    if (!namer->run || namer->outcome || frontier->schema->advisor->stage != STAGE_ALLOCATOR ||
        !is_awaited(build, frontier))
        return false;
    /* Only when it has stopped is it known where it will rejoin. */
    return !namer->waiting ||
           (!build->detour.under_way && !(namer->position == frontier->index && namer->checked));
}

static char *function_of(const char *text)
{
    struct allocation *allocation = allocation_parse(text, strlen(text), NULL);
    char *function = string_copy(allocation ? allocation->function : "");
    allocation_free(allocation);
    return function;
}

/* Adds the spills of the functions that did, or did not, come out the same in both. */
static void add_spills(struct strings *spills, const struct outcome *from,
                       const struct outcome *other, bool same)
{
    for (size_t i = 0; i < from->allocations.count; i++) {
        char *function = function_of(from->allocations.items[i]);
        const struct measure *ours = outcome_find(from, function);
        const struct measure *theirs = outcome_find(other, function);
        if (same == (ours && theirs && ours->allocation == theirs->allocation))
            strings_add(spills, from->allocations.items[i]);
        free(function);
    }
}

void namer_name_spills(struct build *build, struct outcome *outcome)
{
    const struct outcome *named = build->namer.outcome;
    if (!outcome_succeeded(outcome) || !outcome_succeeded(named))
        return;
    struct strings spills = {0};
    add_spills(&spills, named, outcome, true);
    add_spills(&spills, outcome, named, false);
    strings_release(&outcome->allocations);
    outcome->allocations = spills;
    build->named_spills = true;
}
