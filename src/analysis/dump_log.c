/* A training log, as ml-compiler-opt reads it: one header, and an outcome after every observation
 * or after none. It takes the observations of each context as one episode, so modules run on. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "dump_formats.h"
#include "mlgodb/analysis/training_log.h"
#include "mlgodb/policy/model_policy.h"
#include "mlgodb/wire/writer.h"

struct episode {
    int64_t written; /* observations */
    int64_t last;    /* the index of its last decision */
};

struct state {
    const struct schema *schema;
    struct timeline *timeline;
    const char *module;
    struct header further;       /* a model's outputs beside the advice; borrowed */
    struct buffer further_bytes; /* for the decision at hand */
    struct names contexts;
    struct episode *episodes; /* one for each context */
    ptrdiff_t current;
    bool has_reward;
    double reward; /* of the whole compile */
    bool by_size;  /* for want of the allocation score */
    int64_t overwritten;
    struct buffer observation;
};

static bool fits_first_header(const struct state *state, const struct decision *decision,
                              struct error *error)
{
    const struct advisor *first = state->schema->advisor;
    const struct advisor *other = decision->schema->advisor;
    if (first != other)
        return FAIL(error,
                    "a training log holds one advisor's decisions, and there are both %s and %s; "
                    "choose with --advisor",
                    first->name, other->name);
    if (strcmp(state->schema->header.text, decision->schema->header.text) != 0)
        return FAIL(error,
                    "a training log has one header, and module %" PRId64
                    " has another; choose with --module",
                    decision->module);
    return true;
}

static bool is_logged(const struct decision *decision)
{
    const struct header *header = &decision->schema->header;
    return (decision->advice || !header->advice) && (decision->score || !header->score);
}

static bool survey(void *data, const struct decision *decision, struct error *error)
{
    struct state *state = data;
    if (!state->schema)
        state->schema = decision->schema;
    if (state->schema != decision->schema && !fits_first_header(state, decision, error))
        return false;
    if (!is_logged(decision))
        return true;
    *NAMES_ENTRY(&state->contexts, state->episodes, decision->context, strlen(decision->context)) =
        (struct episode){.last = decision->index};
    state->overwritten += decision->overwritten != NULL;
    return true;
}

/* The trainer reads an allocator's reward as a cost, and works out the gain itself. */
static bool rewards_cost(const struct state *state)
{
    return state->schema->advisor->stage == STAGE_ALLOCATOR;
}

static void find_reward(struct state *state)
{
    const struct outcome *outcome = timeline_outcome(state->timeline);
    if (!rewards_cost(state))
        state->reward = outcome_reward_over(outcome, timeline_baseline(state->timeline));
    else if (outcome_succeeded(outcome) && outcome_has_allocation(outcome) &&
             !recording_is_scored(timeline_recording(state->timeline)))
        state->reward = outcome_allocation(outcome);
    else
        state->reward = outcome_cost(outcome);
    state->has_reward = !isnan(state->reward);
    state->by_size = state->has_reward && rewards_cost(state) && !outcome_has_allocation(outcome) &&
                     !recording_is_scored(timeline_recording(state->timeline));
}

/* A function's own, where it was measured the way that the whole was. */
static float reward_of(const struct state *state, const char *context)
{
    const struct measure *own = outcome_find(timeline_outcome(state->timeline), context);
    if (!own || !rewards_cost(state))
        return (float)state->reward;
    if (state->by_size)
        return own->size >= 0 ? (float)own->size : (float)state->reward;
    if (recording_is_scored(timeline_recording(state->timeline)))
        return (float)(own->has_score ? own->score : state->reward);
    return (float)(own->has_allocation ? own->allocation : state->reward);
}

/* How many features come before a model's further outputs. LLVM puts its default after them. */
static size_t count_leading(const struct schema *schema)
{
    const struct header *header = &schema->header;
    return schema->default_feature ? (size_t)(schema->default_feature - header->features)
                                   : header->feature_count;
}

static void write_header(const struct state *state, struct buffer *out)
{
    const struct header *header = &state->schema->header;
    char name[] = "reward";
    struct tensor_spec reward = {.name = name, .type = ELEMENT_FLOAT, .rank = 1, .shape = {1}};
    struct tensor_spec *specs =
        memory_allocate(header->feature_count + state->further.feature_count + 1, sizeof *specs);
    size_t leading = count_leading(state->schema);
    size_t count = 0;
    for (size_t i = 0; i < leading; i++)
        specs[count++] = header->features[i];
    for (size_t i = 0; i < state->further.feature_count; i++)
        specs[count++] = state->further.features[i];
    for (size_t i = leading; i < header->feature_count; i++)
        specs[count++] = header->features[i];
    if (header->advice)
        specs[count++] = *header->advice;
    stream_write_header(out, specs, count, NULL, state->has_reward ? &reward : header->score);
    free(specs);
}

static bool start(void *data, const struct dump_request *request, struct buffer *out,
                  struct error *error)
{
    struct state *state = data;
    state->timeline = request->selection->timeline;
    state->module = request->module;
    state->current = -1;
    if (timeline_kind(state->timeline) == TIMELINE_STREAM)
        return FAIL(error, "a saved stream holds no advice, which a training log needs; "
                           "record a trace with 'mlgodb run'");
    if (!selection_visit(request->selection, survey, state, error))
        return false;
    if (!state->schema) {
        strings_add(request->warnings, "there are no such decisions, so the log is empty");
        return true;
    }
    if (state->overwritten > 0)
        strings_add_format(request->warnings,
                           "%s was overwritten by the compiler in %" PRId64
                           " decisions, and is wrong in this log",
                           state->schema->block_count->name, state->overwritten);
    find_reward(state);
    if (state->by_size)
        strings_add(request->warnings, "the trace has no allocation scores from the plugin, so a "
                                       "reward is the function's size");
    write_header(state, out);
    return true;
}

static struct episode *enter_context(struct state *state, const char *context, struct buffer *out)
{
    ptrdiff_t number = names_find(&state->contexts, context, strlen(context));
    if (number != state->current) {
        /* Or the reader would take contexts of one name in several modules as one episode. */
        char *name = state->module ? string_format("%s:%s", state->module, context) : NULL;
        stream_write_context(out, name ? name : context);
        free(name);
    }
    state->current = number;
    return &state->episodes[number];
}

static void add(void *data, const struct decision *decision, struct buffer *out)
{
    struct state *state = data;
    const struct header *header = &decision->schema->header;
    if (!is_logged(decision))
        return;
    struct episode *episode = enter_context(state, decision->context, out);
    int64_t number = header->advice ? episode->written++ : decision->observation;
    const struct tensor_spec *own = decision->schema->default_feature;
    size_t leading = own ? own->offset : header->observation_size;
    buffer_assign(&state->observation, decision->features, leading);
    buffer_append(&state->observation, buffer_text(&state->further_bytes),
                  state->further_bytes.length);
    buffer_append(&state->observation, decision->features + leading,
                  header->observation_size - leading);
    if (header->advice)
        buffer_append(&state->observation, decision->advice, header->advice->size);
    stream_write_observation(out, number, state->observation.data, state->observation.length);

    if (state->has_reward) {
        float reward = decision->index == episode->last ? reward_of(state, decision->context) : 0;
        stream_write_outcome(out, number, &reward, sizeof reward);
    } else if (header->score) {
        stream_write_outcome(out, number, decision->score, header->score->size);
    }
}

static void release(void *data)
{
    struct state *state = data;
    names_release(&state->contexts);
    free(state->episodes);
    buffer_release(&state->further_bytes);
    buffer_release(&state->observation);
}

const struct dump_format dump_log = {
    .name = "log",
    .state_size = sizeof(struct state),
    .start = start,
    .add = add,
    .release = release,
};

struct making {
    struct state state;
    struct policy *model; /* or NULL */
    struct buffer *out;
};

static bool add_whole(void *data, const struct decision *decision, struct error *error)
{
    struct making *making = data;
    struct state *state = &making->state;
    const struct measure *own = outcome_find(timeline_outcome(state->timeline), decision->context);
    if (rewards_cost(state) && !(own && own->has_allocation))
        return FAIL(error, "the plugin gave no allocation score, so the log would have no reward");
    buffer_clear(&state->further_bytes);
    if (making->model && !model_policy_further_values(making->model, state->timeline, decision,
                                                      &state->further_bytes, error))
        return false;
    add(state, decision, making->out);
    return true;
}

bool training_log_make(const struct selection *selection, const struct schema *schema,
                       struct policy *policy, struct buffer *out, struct error *error)
{
    struct making making = {
        .state = {.schema = schema, .timeline = selection->timeline, .current = -1},
        .model = policy_is_model(policy) ? policy : NULL,
        .out = out};
    struct state *state = &making.state;
    if (making.model) {
        const struct header *further = model_policy_further(policy, error);
        if (!further)
            return false;
        state->further = *further;
    }
    state->has_reward = rewards_cost(state);
    write_header(state, out);
    bool made = selection_visit(selection, survey, state, error) &&
                selection_visit(selection, add_whole, &making, error);
    release(state);
    return made;
}
