#include "predictor.h"

#include <stdlib.h>
#include <string.h>

#include "kinds.h"
#include "mlgodb/base/hash.h"
#include "mlgodb/base/text.h"

/* Each signature covers the features of its own scope and of the narrower ones. */
enum scope {
    SCOPE_CALLEE,
    SCOPE_USERS,
    SCOPE_CALLER,
    SCOPE_MODULE,
};

enum {
    /* The signatures with the previous answer and without it, the most telling first. */
    CLUES = 2 * SCOPE_MODULE,
    RECENT = 64,
    /* So long without a site means that it will not come. */
    MOST_WAITED = 32,
};

/* After a wrong guess, the same sites mostly come again at the same indexes. */
struct sighting {
    int64_t index;
    uint64_t signature;
    struct site site;
};

struct predictor {
    struct names strings;
    struct names clues;
    const char **callees; /* the latest for each clue */
    size_t capacity;
    struct sighting recent[RECENT];
    struct site last;
    int64_t unlearnt; /* the first decision that it has not learnt from */
    struct decision lesson;
    struct decision previous;
};

static enum scope scope_of(const char *feature)
{
    if (strcmp(feature, "node_count") == 0 || strcmp(feature, "edge_count") == 0)
        return SCOPE_MODULE;
    if (text_starts_with(feature, "caller_") || strcmp(feature, "callsite_height") == 0)
        return SCOPE_CALLER;
    return strcmp(feature, "callee_users") == 0 ? SCOPE_USERS : SCOPE_CALLEE;
}

static void sign(const struct decision *decision, uint64_t signatures[SCOPE_MODULE + 1])
{
    memset(signatures, 0, (SCOPE_MODULE + 1) * sizeof *signatures);
    for (size_t i = 0; i < decision->schema->feature_count; i++) {
        const struct tensor_spec *spec = &decision->schema->header.features[i];
        uint64_t *signature = &signatures[scope_of(spec->name)];
        /* The count is left out because a twin run may or may not have corrected it yet. */
        if (spec != decision->schema->block_count)
            *signature = hash_bytes(*signature, decision->features + spec->offset, spec->size);
    }
    for (int scope = SCOPE_USERS; scope <= SCOPE_MODULE; scope++)
        signatures[scope] ^= hash_mix(signatures[scope - 1]);
}

uint64_t local_signature(const struct decision *decision)
{
    uint64_t signatures[SCOPE_MODULE + 1];
    sign(decision, signatures);
    return signatures[SCOPE_CALLER];
}

static void find_clues(struct predictor *predictor, struct timeline *timeline,
                       const struct decision *decision, uint64_t clues[CLUES])
{
    const struct decision *previous = &predictor->previous;
    uint64_t answer = 0;
    if (decision->index > 0 &&
        timeline_get(timeline, decision->index - 1, &predictor->previous, NULL) && previous->advice)
        answer = hash_bytes(0, previous->advice, previous->schema->advice->size);
    uint64_t signatures[SCOPE_MODULE + 1];
    sign(decision, signatures);
    for (int i = 0; i < SCOPE_MODULE; i++) {
        clues[i] = hash_mix(signatures[SCOPE_CALLER - i] ^ answer);
        clues[SCOPE_MODULE + i] = signatures[SCOPE_CALLER - i];
    }
}

struct predictor *predictor_new(void)
{
    struct predictor *predictor = memory_allocate(1, sizeof *predictor);
    predictor->last = (struct site){.caller = "", .callee = "", .file = ""};
    return predictor;
}

void predictor_free(struct predictor *predictor)
{
    names_release(&predictor->strings);
    names_release(&predictor->clues);
    decision_release(&predictor->lesson);
    decision_release(&predictor->previous);
    free(predictor->callees);
    free(predictor);
}

static void learn(struct predictor *predictor, struct timeline *timeline,
                  const struct decision *decision)
{
    predictor->last = site_intern(&decision->site, &predictor->strings);
    uint64_t clues[CLUES];
    find_clues(predictor, timeline, decision, clues);
    for (int i = 0; i < CLUES; i++) {
        size_t number = names_add(&predictor->clues, &clues[i], sizeof *clues);
        predictor->callees = memory_grow(predictor->callees, &predictor->capacity, number + 1,
                                         sizeof *predictor->callees);
        predictor->callees[number] = predictor->last.callee;
    }
    predictor->recent[decision->index % RECENT] = (struct sighting){
        .index = decision->index, .signature = clues[CLUES - 1], .site = predictor->last};
}

static void catch_up(struct predictor *predictor, struct timeline *timeline, int64_t end)
{
    /* The timeline has gone back, to correct the answer just before this decision. */
    if (predictor->unlearnt >= end)
        predictor->unlearnt = end > 0 ? end - 1 : 0;
    const struct decision *lesson = &predictor->lesson;
    for (; predictor->unlearnt < end; predictor->unlearnt++) {
        if (!timeline_get(timeline, predictor->unlearnt, &predictor->lesson, NULL))
            return;
        if (lesson->has_site)
            learn(predictor, timeline, lesson);
        else if (lesson->schema->advisor->kind == ADVISOR_INLINE &&
                 end - predictor->unlearnt < MOST_WAITED)
            return;
    }
}

struct site predictor_guess(struct predictor *predictor, const struct question *question)
{
    const struct decision *decision = question->decision;
    catch_up(predictor, question->timeline, decision->index);
    uint64_t clues[CLUES];
    find_clues(predictor, question->timeline, decision, clues);
    const struct sighting *sighting = &predictor->recent[decision->index % RECENT];
    if (sighting->index == decision->index && sighting->signature == clues[CLUES - 1])
        return sighting->site;
    struct site site = predictor->last;
    for (int i = 0; i < CLUES; i++) {
        ptrdiff_t number = names_find(&predictor->clues, &clues[i], sizeof *clues);
        if (number >= 0) {
            site.callee = predictor->callees[number];
            break;
        }
    }
    return site;
}
