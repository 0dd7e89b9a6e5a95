/* The strategy for evictions. Functions are allocated and scored one by one, so each trial tries a
 * move in every function, and each function keeps its own winner. Now and then a trial without
 * moves gathers the winners: only a compile that was really made becomes the best. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "question.h"
#include "tune_script.h"
#include "tune_strategy.h"

enum {
    TRIALS_BETWEEN_GATHERINGS = 24,
    /* The last trials gather at once: there is one to wait for, one to make, and a margin. */
    LAST_TRIALS = 3,
};

struct function {
    struct script script;
    int64_t first; /* its first decision in the best compile */
    bool ahead;    /* the best compile does not have this script yet */

    /* In the compile that was surveyed last. */
    int64_t *indexes;
    size_t count;
    size_t capacity;
    size_t overrides;
};

struct search {
    const struct tune_options *options;
    struct tune_base *best;
    struct names symbols;
    struct function *functions;
    int round;      /* one more for each new best */
    int ungathered; /* trials since the first gain that no trial is gathering, or 0 */
    int running;
    bool hurry;
};

/* What one trial is to advise. */
struct wishes {
    struct trial_guide guide;
    struct names keys;
    int64_t *positions;
    struct names asked;
};

static bool is_eviction(const struct decision *decision)
{
    return decision->schema->advisor->has_candidates;
}

static bool advise(struct trial_guide *guide, const struct decision *decision,
                   struct buffer *advice)
{
    struct wishes *wishes = (struct wishes *)guide;
    if (!is_eviction(decision))
        return false;
    uint64_t key = question_key(decision, &wishes->asked);
    ptrdiff_t wish = names_find(&wishes->keys, &key, sizeof key);
    if (wish < 0 || wishes->positions[wish] == POSITION_DEFAULT)
        return false;
    const struct schema *schema = decision->schema;
    buffer_assign(advice, &wishes->positions[wish], sizeof *wishes->positions);
    return schema->advisor->check(schema, decision->features, advice->data, NULL) &&
           memcmp(advice->data, decision->default_advice, advice->length) != 0;
}

static void free_wishes(struct trial_guide *guide)
{
    struct wishes *wishes = (struct wishes *)guide;
    names_release(&wishes->keys);
    names_release(&wishes->asked);
    free(wishes->positions);
    free(wishes);
}

static void wish_for(struct wishes *wishes, const struct eviction *eviction)
{
    *NAMES_ENTRY(&wishes->keys, wishes->positions, &eviction->key, sizeof eviction->key) =
        eviction->position;
}

/* A trial that starts within a function has to know which questions were asked before. */
static void note_shared_questions(struct wishes *wishes, struct timeline *timeline, int64_t from)
{
    struct decision decision = {0};
    for (int64_t index = from; index < wishes->guide.first; index++)
        if (timeline_get(timeline, index, &decision, NULL) && is_eviction(&decision))
            question_key(&decision, &wishes->asked);
    decision_release(&decision);
}

static bool has_moves(const struct search *search)
{
    for (size_t i = 0; i < search->symbols.count; i++)
        if (search->functions[i].script.moves.count)
            return true;
    return false;
}

static bool next(void *data, struct trial *trial)
{
    struct search *search = data;
    bool moves = has_moves(search);
    bool gathers = search->ungathered &&
                   (search->hurry || !moves || search->ungathered++ > TRIALS_BETWEEN_GATHERINGS);
    if (!gathers && !moves)
        return false;
    if (gathers)
        search->ungathered = 0;

    struct wishes *wishes = memory_allocate(1, sizeof *wishes);
    wishes->guide = (struct trial_guide){
        .first = timeline_count(search->best->timeline), .advise = advise, .free = free_wishes};
    int64_t function_start = wishes->guide.first;
    for (size_t i = 0; i < search->symbols.count; i++) {
        struct function *function = &search->functions[i];
        for (size_t j = 0; j < function->script.overrides.count; j++)
            wish_for(wishes, &function->script.overrides.items[j]);
        struct eviction move = {0};
        bool moved = !gathers && script_take_move(&function->script, &move);
        if (moved)
            wish_for(wishes, &move);
        int64_t first = function->first + (function->ahead ? 0 : move.question);
        if ((moved || function->ahead) && first < wishes->guide.first) {
            wishes->guide.first = first;
            function_start = function->first;
        }
    }
    note_shared_questions(wishes, search->best->timeline, function_start);
    trial->base = tune_base_hold(search->best);
    trial->guide = &wishes->guide;
    search->running++;
    return true;
}

/* Sorts a compile's evictions by function, and counts their overrides. */
static bool survey(struct search *search, struct timeline *timeline, int64_t *overrides,
                   struct error *error)
{
    for (size_t i = 0; i < search->symbols.count; i++)
        search->functions[i].count = search->functions[i].overrides = 0;
    struct decision decision = {0};
    bool read = true;
    for (int64_t index = search->options->fixed; read && index < timeline_count(timeline);
         index++) {
        read = timeline_get(timeline, index, &decision, error);
        if (!read || !is_eviction(&decision))
            continue;
        struct function *function = NAMES_ENTRY(&search->symbols, search->functions,
                                                decision.context, strlen(decision.context));
        function->indexes = memory_grow(function->indexes, &function->capacity, function->count + 1,
                                        sizeof *function->indexes);
        function->indexes[function->count++] = index;
        function->overrides += decision_is_override(&decision);
        *overrides += decision_is_override(&decision);
    }
    decision_release(&decision);
    return read;
}

/* Below 0 if the surveyed compile is better for the function than its script, and 0 if as good. */
static int compare_with_script(const struct search *search, size_t number,
                               const struct outcome *outcome)
{
    const struct function *function = &search->functions[number];
    const struct script *script = &function->script;
    const struct measure *measure = outcome_find(outcome, search->symbols.items[number].text);
    if (!measure || !function->count)
        return 1;
    if (!script->version)
        return -1;
    if (measure->allocation != script->score)
        return measure->allocation < script->score ? -1 : 1;
    return (function->overrides > script->overrides.count) -
           (function->overrides < script->overrides.count);
}

/* Each function that did better in the surveyed compile takes its script from there. */
static bool keep_winners(struct search *search, struct timeline *timeline, bool is_best,
                         struct error *error)
{
    bool behind = false;
    for (size_t i = 0; i < search->symbols.count; i++) {
        struct function *function = &search->functions[i];
        int order = compare_with_script(search, i, timeline_outcome(timeline));
        if (order < 0 && !script_read(&function->script, search->symbols.items[i].text, timeline,
                                      function->indexes, function->count, error))
            return false;
        if (is_best)
            function->first = function->count ? function->indexes[0] : search->options->fixed;
        if (is_best || order < 0) {
            function->ahead = !is_best || order > 0;
            behind = behind || function->ahead;
        }
    }
    if (behind && !search->ungathered)
        search->ungathered = 1;
    else if (is_best && !behind)
        search->ungathered = 0;
    return true;
}

static bool judge(void *data, const struct trial *trial, struct error *error)
{
    struct search *search = data;
    int64_t overrides = 0;
    search->running--;
    if (isnan(trial->cost))
        return true;
    if (!survey(search, trial->timeline, &overrides, error))
        return false;
    bool is_best = tune_base_is_beaten(search->best, trial->cost, overrides);
    if (is_best) {
        struct tune_base *base =
            tune_base_new(trial->timeline, &trial->weights, search->options, error);
        if (!base)
            return false;
        base->overrides = overrides;
        tune_base_drop(search->best);
        search->best = base;
        search->round++;
    }
    return keep_winners(search, trial->timeline, is_best, error);
}

static void mind_time(void *data, struct tune_time time)
{
    struct search *search = data;
    search->hurry = time.pausing || time.left < LAST_TRIALS * time.trial;
}

static struct tune_standing standing(const void *data)
{
    const struct search *search = data;
    return (struct tune_standing){.best = search->best,
                                  .round = search->round,
                                  .has_winners = search->ungathered > 0,
                                  .converged = !search->running && !search->ungathered &&
                                               !has_moves(search)};
}

static void free_search(void *data)
{
    struct search *search = data;
    for (size_t i = 0; i < search->symbols.count; i++) {
        script_release(&search->functions[i].script);
        free(search->functions[i].indexes);
    }
    names_release(&search->symbols);
    tune_base_drop(search->best);
    free(search->functions);
    free(search);
}

static void *begin(struct tune_base *start, const struct tune_options *options, struct error *error)
{
    struct search *search = memory_allocate(1, sizeof *search);
    *search = (struct search){.options = options, .best = start, .round = 1};
    if (survey(search, start->timeline, &start->overrides, error) &&
        keep_winners(search, start->timeline, true, error))
        return search;
    free_search(search);
    return NULL;
}

const struct tune_strategy tune_evictions = {
    .begin = begin,
    .free = free_search,
    .standing = standing,
    .mind_time = mind_time,
    .next = next,
    .judge = judge,
};
