#include "recall.h"

#include <string.h>

#include "bans.h"
#include "mlgodb/policy/choices.h"

/* A nearer branch comes first, and its choice for a site stands. */
static void gather(struct recall *recall, struct choices *choices, struct timeline *trace,
                   int branch, int64_t after)
{
    struct timeline *timeline = timeline_view(trace, branch);
    struct decision decision = {0};
    struct buffer key = {0};
    for (int64_t i = timeline_answered(timeline) - 1; i > after; i--) {
        if (!timeline_get(timeline, i, &decision, NULL) || !decision_is_by_hand(&decision) ||
            !timeline_key(timeline, i, &key) ||
            names_find(&recall->keys, key.data, key.length) >= 0)
            continue;
        if (choices_add(choices, timeline, i, NULL, NULL))
            names_add(&recall->keys, key.data, key.length);
    }
    decision_release(&decision);
    buffer_release(&key);
    timeline_close(timeline, NULL);
}

void recall_ban(struct recall *recall, const struct decision *decision)
{
    bans_add(&recall->bans, decision);
    if (recall->banning)
        return;
    struct policy *policy = bans_policy(&recall->bans, recall_policies(recall));
    recall->banning = policies_new(NULL);
    policies_adopt(recall->banning, ADVISOR_BIT(ADVISOR_KINDS) - 1, policy);
}

/* A branch inherits a ban, unless it leaves at that very decision. */
static void gather_bans(struct recall *recall, struct timeline *trace, int branch)
{
    struct decision decision = {0};
    for (size_t i = 0; i < timeline_note_count(trace); i++) {
        const struct note *note = timeline_note(trace, i);
        int owner = strcmp(note->text, NOTE_BAN) == 0 ? branch : -1;
        while (owner >= 0 && owner != note->branch) {
            struct branch child = timeline_branch(trace, owner);
            owner = child.start == note->index ? -1 : child.parent;
        }
        if (owner < 0)
            continue;
        struct timeline *timeline = timeline_view(trace, owner);
        if (timeline_get(timeline, note->index, &decision, NULL) && ban_is_possible(&decision))
            recall_ban(recall, &decision);
        timeline_close(timeline, NULL);
    }
    decision_release(&decision);
}

void recall_load(struct recall *recall, struct timeline *timeline, int branch, int64_t after,
                 struct policies *inner)
{
    recall_release(recall);
    recall->inner = inner;
    if (timeline_kind(timeline) != TIMELINE_TRACE)
        return;
    struct choices *choices = choices_new();
    for (int number = branch; number >= 0; number = timeline_branch(timeline, number).parent) {
        gather(recall, choices, timeline, number, after);
        after = timeline_branch(timeline, number).start;
    }

    if (recall->keys.count) {
        recall->own = policies_new(NULL);
        policies_adopt(recall->own, ADVISOR_BIT(ADVISOR_KINDS) - 1, choices_policy(choices, inner));
    } else {
        choices_free(choices);
    }
    gather_bans(recall, timeline, branch);
}

void recall_release(struct recall *recall)
{
    policies_free(recall->banning);
    names_release(&recall->bans);
    policies_free(recall->own);
    names_release(&recall->keys);
    *recall = (struct recall){0};
}

struct policies *recall_policies(const struct recall *recall)
{
    return recall->banning ? recall->banning : recall->own ? recall->own : recall->inner;
}

bool recall_has(const struct recall *recall, struct timeline *timeline, int64_t index)
{
    struct buffer key = {0};
    bool found = recall->own && timeline_key(timeline, index, &key) &&
                 names_find(&recall->keys, key.data, key.length) >= 0;
    buffer_release(&key);
    struct decision decision = {0};
    found |= recall->banning && timeline_get(timeline, index, &decision, NULL) &&
             bans_hold(&recall->bans, &decision);
    decision_release(&decision);
    return found;
}
