/* Features that differ from the plugin's recount, and what that does to a model's advice. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "lint_checks.h"
#include "mlgodb/policy/model_policy.h"
#include "mlgodb/trace/recount.h"

struct feature {
    int64_t compared;
    struct affected differing;
    struct affected explained;
    struct number sent; /* in the first that differs */
    struct number due;
};

struct state {
    const struct schema *schema;
    struct feature *features;
    struct policy *model; /* NULL if there is none that fits */
    struct affected stale;
    struct affected swayed;
    struct buffer corrected;
    struct buffer advices[2];
};

static void *start(struct subject *subject)
{
    const struct policies *policies = subject->options->policies;
    struct policy *policy =
        policies ? policies_get(policies, subject->schema->advisor->kind, false) : NULL;
    struct state *state = memory_allocate(1, sizeof *state);
    state->schema = subject->schema;
    state->features = memory_allocate(subject->schema->feature_count + 1, sizeof *state->features);
    state->model = policy_is_model(policy) ? policy : NULL;
    return state;
}

static bool ask(struct policy *model, const struct decision *decision, struct buffer *advice)
{
    struct error error;
    struct question question = {.decision = decision, .side = true};
    return model->operations->prepare(model, decision->schema, &error) &&
           model->operations->ask(model, &question, advice, &error) == POLICY_ANSWERED;
}

static void try_model(struct state *state, const struct decision *decision,
                      const struct recount *recount)
{
    buffer_assign(&state->corrected, decision->features, state->schema->header.observation_size);
    if (!recount_correct(recount, (uint8_t *)state->corrected.data))
        return;
    struct decision corrected = *decision;
    corrected.features = (const uint8_t *)state->corrected.data;
    struct buffer *advices = state->advices;
    if (!ask(state->model, decision, &advices[0]) || !ask(state->model, &corrected, &advices[1]))
        return;
    affected_add(&state->stale, decision);
    if (memcmp(advices[0].data, advices[1].data, advices[0].length) != 0)
        affected_add(&state->swayed, decision);
}

static void add(void *data, const struct decision *decision)
{
    struct state *state = data;
    struct recount *recount = decision_recount(decision);
    for (size_t i = 0; recount && i < recount->count; i++) {
        const struct recounted *item = &recount->items[i];
        const struct tensor_spec *spec = item->spec;
        struct feature *feature = &state->features[spec - state->schema->header.features];
        feature->compared += item->verdict != RECOUNT_UNCOMPARED;
        if (item->verdict == RECOUNT_EXPLAINED)
            affected_add(&feature->explained, decision);
        if (item->verdict == RECOUNT_DIFFERS && affected_add(&feature->differing, decision)) {
            feature->sent = tensor_get(spec, decision->features + spec->offset, item->element);
            feature->due = recount_number(item->due[item->element]);
        }
    }
    if (recount && state->model)
        try_model(state, decision, recount);
    recount_free(recount);
}

static void finish(void *data, struct subject *subject)
{
    struct state *state = data;
    for (size_t i = 0; i < state->schema->feature_count; i++) {
        const struct feature *feature = &state->features[i];
        const char *name = state->schema->header.features[i].name;
        subject_report(subject, "recount", SEVERITY_WARNING, name, feature->differing,
                       "it is stale in %" PRId64 " of the %" PRId64
                       " decisions recounted; the first sends %.7g for %.7g",
                       feature->differing.count, feature->compared, number_to_real(feature->sent),
                       number_to_real(feature->due));
        subject_report(subject, "recount-definition", SEVERITY_NOTE, name, feature->explained,
                       "it is not the plain count, because %s",
                       state->schema->advisor->recount_definition);
    }
    if (state->swayed.count)
        subject_report(subject, "recount-advice", SEVERITY_WARNING, NULL, state->swayed,
                       "the true values would change the model's advice in %" PRId64
                       " of the %" PRId64 " decisions with a stale feature",
                       state->swayed.count, state->stale.count);
    else
        subject_report(subject, "recount-no-effect", SEVERITY_NOTE, NULL, state->stale,
                       "the true values would change the model's advice in none of the %" PRId64
                       " decisions with a stale feature",
                       state->stale.count);
    buffer_release(&state->corrected);
    buffer_release(&state->advices[0]);
    buffer_release(&state->advices[1]);
    free(state->features);
    free(state);
}

const struct check_family check_recount = {.start = start, .add = add, .finish = finish};
