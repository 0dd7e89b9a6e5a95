/* `random:SEED`: legal advice drawn from a hash of the seed and the decision's index. It keeps no
 * state, so side runs and branches draw what the real run draws. */
#include "kinds.h"
#include "mlgodb/base/text.h"

struct random_policy {
    struct policy policy;
    uint64_t seed;
};

static bool draw_alternative(const struct decision *decision, uint64_t hash, struct buffer *advice,
                             struct error *error)
{
    const struct schema *schema = decision->schema;
    size_t count = decision_alternatives(decision, advice);
    if (!count)
        return FAIL(error, "the mask allows no position");
    buffer_consume(advice, hash % count * schema->advice->size);
    buffer_truncate(advice, schema->advice->size);
    return true;
}

static bool draw_elements(const struct schema *schema, uint64_t hash, unsigned bits,
                          struct buffer *advice, struct error *error)
{
    advice_zero(schema, advice);
    for (size_t i = 0; i < schema->advice->count; i++, hash = hash_mix(hash))
        if (!advice_set(schema, advice, i, number_from_integer((int64_t)(hash >> (64 - bits))),
                        error))
            return false;
    return true;
}

static enum policy_result ask(struct policy *policy, const struct question *question,
                              struct buffer *advice, struct error *error)
{
    const struct random_policy *self = (const struct random_policy *)policy;
    const struct decision *decision = question->decision;
    uint64_t hash = hash_mix(hash_mix(self->seed) ^ (uint64_t)decision->index);
    unsigned bits = decision->schema->advisor->random_bits;
    bool drawn = bits ? draw_elements(decision->schema, hash, bits, advice, error)
                      : draw_alternative(decision, hash, advice, error);
    return drawn ? POLICY_ANSWERED : POLICY_FAILED;
}

static const struct policy_operations operations = {.name = "random", .ask = ask};

struct policy *random_policy_new(const char *argument, const struct policy_options *options,
                                 struct error *error)
{
    (void)options;
    int64_t seed = 0;
    if (!text_parse_integer(argument, &seed)) {
        error_set(error, "the seed must be a 64-bit integer, as in random:1");
        return NULL;
    }
    struct random_policy *self = policy_allocate(sizeof *self, &operations);
    self->seed = (uint64_t)seed;
    self->policy.keeps_size_cap = true;
    return &self->policy;
}
