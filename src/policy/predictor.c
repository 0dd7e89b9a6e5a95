#include "predictor.h"

#include <stdlib.h>
#include <string.h>

#include "mlgodb/base/hash.h"
#include "mlgodb/base/names.h"
#include "mlgodb/base/text.h"

struct predictor {
    struct names strings;
    struct names signatures;
    const char **callees; /* the latest for each signature */
    size_t capacity;
    struct site last;
};

static bool is_local(const char *feature)
{
    return strcmp(feature, "node_count") != 0 && strcmp(feature, "edge_count") != 0;
}

static bool describes_callee(const char *feature)
{
    return is_local(feature) && !text_starts_with(feature, "caller_") &&
           strcmp(feature, "callee_users") != 0 && strcmp(feature, "callsite_height") != 0;
}

static uint64_t signature(const struct decision *decision, bool (*wanted)(const char *feature))
{
    uint64_t hash = 0;
    for (size_t i = 0; i < decision->schema->feature_count; i++) {
        const struct tensor_spec *spec = &decision->schema->header.features[i];
        /* The count is left out because a twin run may or may not have corrected it yet. */
        if (spec != decision->schema->block_count && wanted(spec->name))
            hash = hash_bytes(hash, decision->features + spec->offset, spec->size);
    }
    return hash;
}

uint64_t local_signature(const struct decision *decision)
{
    return signature(decision, is_local);
}

struct predictor *predictor_new(void)
{
    return memory_allocate(1, sizeof(struct predictor));
}

void predictor_free(struct predictor *predictor)
{
    names_release(&predictor->strings);
    names_release(&predictor->signatures);
    free(predictor->callees);
    free(predictor);
}

void predictor_learn(struct predictor *predictor, const struct decision *decision)
{
    predictor->last = (struct site){
        .caller = names_intern(&predictor->strings, decision->site.caller),
        .callee = names_intern(&predictor->strings, decision->site.callee),
        .file = names_intern(&predictor->strings, decision->site.file),
        .line = decision->site.line,
        .column = decision->site.column,
    };
    uint64_t hash = signature(decision, describes_callee);
    size_t number = names_add(&predictor->signatures, &hash, sizeof hash);
    predictor->callees = memory_grow(predictor->callees, &predictor->capacity, number + 1,
                                     sizeof *predictor->callees);
    predictor->callees[number] = predictor->last.callee;
}

bool predictor_guess(const struct predictor *predictor, struct decision *decision)
{
    uint64_t hash = signature(decision, describes_callee);
    ptrdiff_t number = names_find(&predictor->signatures, &hash, sizeof hash);
    decision->site = predictor->last;
    if (number >= 0)
        decision->site.callee = predictor->callees[number];
    decision->has_site = predictor->signatures.count > 0;
    return decision->has_site;
}
