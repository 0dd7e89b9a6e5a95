/* A training log, as ml-compiler-opt reads it: one header, and an outcome after every observation
 * or after none. It takes the observations of each context as one episode, so modules run on. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "dump_formats.h"
#include "mlgodb/wire/writer.h"

struct episode {
    int64_t written; /* observations */
    int64_t last;    /* the index of its last decision */
};

struct state {
    const struct schema *schema;
    struct timeline *timeline;
    struct names contexts;
    struct episode *episodes; /* one for each context */
    ptrdiff_t current;
    bool has_reward;
    double reward; /* of the whole compile */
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

static void find_reward(struct state *state)
{
    state->reward =
        outcome_reward_over(timeline_outcome(state->timeline), timeline_baseline(state->timeline));
    state->has_reward = !isnan(state->reward);
}

/* A function's own, where both builds measured it the way that they measured the whole. */
static float reward_of(const struct state *state, const char *context)
{
    const struct measure *own = outcome_find(timeline_outcome(state->timeline), context);
    const struct measure *baseline = outcome_find(timeline_baseline(state->timeline), context);
    if (own && baseline && own->has_score && baseline->has_score)
        return (float)outcome_reward(own->score, baseline->score);
    if (own && baseline && own->size >= 0 && baseline->size >= 0 &&
        !recording_is_scored(timeline_recording(state->timeline)))
        return (float)outcome_reward((double)own->size, (double)baseline->size);
    return (float)state->reward;
}

static void write_header(const struct state *state, struct buffer *out)
{
    const struct header *header = &state->schema->header;
    char name[] = "reward";
    struct tensor_spec reward = {.name = name, .type = ELEMENT_FLOAT, .rank = 1, .shape = {1}};
    size_t count = header->feature_count;
    struct tensor_spec *specs = memory_allocate(count + 1, sizeof *specs);
    for (size_t i = 0; i < count; i++)
        specs[i] = header->features[i];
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
    write_header(state, out);
    return true;
}

static struct episode *enter_context(struct state *state, const char *context, struct buffer *out)
{
    ptrdiff_t number = names_find(&state->contexts, context, strlen(context));
    if (number != state->current)
        stream_write_context(out, context);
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
    buffer_assign(&state->observation, decision->features, header->observation_size);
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
    buffer_release(&state->observation);
}

const struct dump_format dump_log = {
    .name = "log",
    .state_size = sizeof(struct state),
    .start = start,
    .add = add,
    .release = release,
};
