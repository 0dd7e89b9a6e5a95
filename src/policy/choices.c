#include <inttypes.h>
#include <stdlib.h>

#include "choice_table.h"
#include "kinds.h"

static void index_release(struct choice_index *index)
{
    names_release(&index->keys);
    free(index->choices);
}

/* The key's entry, which is NULL if the key is new. It lasts until the next addition. */
static struct choice **index_entry(struct choice_index *index, const void *key, size_t length)
{
    return NAMES_ENTRY(&index->keys, index->choices, key, length);
}

static struct choice *index_find(const struct choice_index *index, const void *key, size_t length)
{
    ptrdiff_t number = names_find(&index->keys, key, length);
    return number < 0 ? NULL : index->choices[number];
}

struct choices *choices_new(void)
{
    return memory_allocate(1, sizeof(struct choices));
}

void choices_free(struct choices *choices)
{
    if (!choices)
        return;
    for (size_t i = 0; i < choices_count(choices); i++) {
        struct choice *choice = choices->by_key.choices[i];
        schema_drop(choice->schema);
        buffer_release(&choice->advice);
        free(choice);
    }
    index_release(&choices->by_key);
    index_release(&choices->by_position);
    lookalikes_release(&choices->by_looks);
    ties_release(&choices->ties);
    names_release(&choices->strings);
    decision_release(&choices->scratch);
    buffer_release(&choices->key);
    free(choices);
}

size_t choices_count(const struct choices *choices)
{
    return choices->by_key.keys.count;
}

static void index_inlining(struct choices *choices, struct choice *choice,
                           struct timeline *timeline, const struct decision *decision)
{
    timeline_position_key(timeline, decision, &choices->key);
    struct choice **entry =
        index_entry(&choices->by_position, choices->key.data, choices->key.length);
    if (!*entry)
        *entry = choice;
    choices->has_sites |= decision->has_site;
    if (decision->has_site)
        lookalikes_add(&choices->by_looks, decision, choices_count(choices) - 1);
}

static struct choice *choice_new(struct choices *choices, struct timeline *timeline,
                                 const struct decision *decision)
{
    struct choice *choice = memory_allocate(1, sizeof *choice);
    choice->index = decision->index;
    choice->schema = schema_hold(decision->schema);
    choice->context = names_intern(&choices->strings, decision->context);
    choice->observation = decision->observation;
    choice->has_site = decision->has_site;
    if (decision->has_site)
        choice->site = site_intern(&decision->site, &choices->strings);
    if (decision->schema->advisor->has_sites)
        index_inlining(choices, choice, timeline, decision);
    return choice;
}

bool choices_add(struct choices *choices, struct timeline *timeline, int64_t index,
                 const void *advice, struct error *error)
{
    if (!timeline_get(timeline, index, &choices->scratch, error))
        return false;
    struct decision decision = choices->scratch;
    decision.advice = advice ? advice : decision.advice;
    if (!decision.advice)
        return FAIL(error, "decision %" PRId64 " has no advice", index);
    timeline_key(timeline, index, &choices->key);
    struct choice **entry = index_entry(&choices->by_key, choices->key.data, choices->key.length);
    if (!*entry)
        *entry = choice_new(choices, timeline, &decision);
    buffer_assign(&(*entry)->advice, decision.advice, decision.schema->advice->size);
    (*entry)->is_override = decision_is_override(&decision);
    (*entry)->was_default = decision.default_advice && !(*entry)->is_override;
    return true;
}

struct choices *choices_from_timeline(struct timeline *timeline, const int64_t *indexes,
                                      size_t count, struct error *error)
{
    struct choices *choices = choices_new();
    if (!indexes)
        count = (size_t)timeline_answered(timeline);
    for (size_t i = 0; i < count; i++) {
        if (!choices_add(choices, timeline, indexes ? indexes[i] : (int64_t)i, NULL, error)) {
            choices_free(choices);
            return NULL;
        }
    }
    for (size_t i = 0; !indexes && i < choices_count(choices); i++)
        ties_add(choices, choices->by_key.choices[i], timeline);
    return choices;
}

struct choice *choices_find(struct choices *choices, const struct question *question)
{
    const struct decision *decision = question->decision;
    struct buffer *key = &choices->key;
    bool by_site = decision->has_site;
    struct choice *choice = NULL;
    if (by_site && ties_break(choices, question, &choice))
        return choice;
    if (!by_site || choices->has_sites) {
        timeline_key(question->timeline, decision->index, key);
        choice = index_find(&choices->by_key, key->data, key->length);
        if (choice || !decision->schema->advisor->has_sites)
            return choice;
    }
    timeline_position_key(question->timeline, decision, key);
    choice = index_find(&choices->by_position, key->data, key->length);
    return choice && by_site && choice->has_site ? NULL : choice;
}

const struct choice *choices_find_alike(const struct choices *choices,
                                        const struct decision *decision, int64_t drift)
{
    /* A table may hold only a few decisions, so a loose likeness is no sign. */
    struct lookalike found = lookalikes_find(&choices->by_looks, decision, decision->index - drift);
    return found.likeness >= LIKE_CALLER ? choices->by_key.choices[found.tag] : NULL;
}
