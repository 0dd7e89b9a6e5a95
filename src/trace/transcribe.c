#include "mlgodb/trace/transcribe.h"

bool transcribe_observation(struct timeline *to, const struct decision *decision,
                            struct error *error)
{
    struct observation observation = {.schema = decision->schema,
                                      .module = decision->module,
                                      .context = decision->context,
                                      .number = decision->observation,
                                      .bytes = decision->raw,
                                      .default_misplaced = decision->default_misplaced};
    if (decision->schema->advisor->has_stand_in && !decision->default_is_stand_in)
        observation.own_advice = decision->default_advice;
    if (!timeline_observe(to, &observation, error))
        return false;
    if (decision->has_site && !timeline_set_site(to, decision->index, &decision->site, error))
        return false;
    if (decision->subject && !timeline_set_subject(to, decision->index, decision->subject,
                                                   decision->subject_is_nameless, error))
        return false;
    if (decision->recount && !timeline_set_recount(to, decision->index, decision->recount, error))
        return false;
    if (!decision->default_misplaced || decision->overwritten)
        return true;
    const struct tensor_spec *spec = decision->schema->block_count;
    struct number count = tensor_get(spec, decision->features + spec->offset, 0);
    return timeline_set_block_count(to, decision->index, count.integer, error);
}

bool transcribe_rest(struct timeline *to, struct timeline *from, struct error *error)
{
    struct decision decision = {0};
    bool copied = true;
    for (int64_t i = timeline_answered(to); copied && i < timeline_count(from); i++)
        copied = timeline_get(from, i, &decision, error) &&
                 (i < timeline_count(to) || transcribe_observation(to, &decision, error)) &&
                 (!decision.advice ||
                  timeline_advise(to, decision.advice, decision.suggested, decision.by, error));
    decision_release(&decision);
    return copied;
}
