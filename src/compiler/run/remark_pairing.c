#include "remark_pairing.h"

#include <string.h>

#include "mlgodb/base/memory.h"

enum {
    /* How many decisions in a row may lack a remark, as under a hotness filter. */
    MOST_SKIPPED = 4096
};

static size_t length_of(const struct pairing_queue *queue)
{
    return queue->end - queue->first;
}

static struct pairing_entry *entry_at(const struct pairing_queue *queue, size_t position)
{
    return &queue->items[queue->first + position];
}

static void push(struct pairing_queue *queue, struct pairing_entry entry)
{
    if (queue->first > length_of(queue)) {
        memmove(queue->items, entry_at(queue, 0), length_of(queue) * sizeof entry);
        queue->end -= queue->first;
        queue->first = 0;
    }
    queue->items = memory_grow(queue->items, &queue->capacity, queue->end + 1, sizeof entry);
    entry.yaml = string_copy(entry.yaml);
    queue->items[queue->end++] = entry;
}

static void drop(struct pairing_queue *queue, size_t count)
{
    for (; count; count--)
        free(queue->items[queue->first++].yaml);
}

static void copy_queue(struct pairing_queue *to, const struct pairing_queue *from)
{
    for (size_t i = 0; i < length_of(from); i++)
        push(to, *entry_at(from, i));
}

static void release_queue(struct pairing_queue *queue)
{
    drop(queue, length_of(queue));
    free(queue->items);
}

void pairing_copy(struct pairing *to, const struct pairing *from)
{
    *to = (struct pairing){.unbuffered = from->unbuffered, .last_features = from->last_features};
    copy_queue(&to->decisions, &from->decisions);
    copy_queue(&to->doubtful, &from->doubtful);
}

void pairing_release(struct pairing *pairing)
{
    release_queue(&pairing->decisions);
    release_queue(&pairing->doubtful);
    release_queue(&pairing->paired);
    *pairing = (struct pairing){0};
}

void pairing_add_decision(struct pairing *pairing, struct pairing_entry decision)
{
    push(&pairing->decisions, decision);
}

static bool repeats(const struct pairing *pairing, const struct pairing_entry *entry)
{
    return entry->inlined && entry->features == pairing->last_features;
}

static void pair_first(struct pairing *pairing, struct pairing_entry remark)
{
    remark.index = entry_at(&pairing->decisions, 0)->index;
    push(&pairing->paired, remark);
    drop(&pairing->decisions, 1);
}

static bool all_agree(const struct pairing_queue *remarks, size_t first, size_t count)
{
    for (size_t i = 1; i < count; i++)
        if (strcmp(entry_at(remarks, first)->yaml, entry_at(remarks, first + i)->yaml) != 0)
            return false;
    return true;
}

void pairing_settle(struct pairing *pairing)
{
    size_t remarks = length_of(&pairing->doubtful);
    size_t decisions = 0;
    while (decisions < length_of(&pairing->decisions) &&
           repeats(pairing, entry_at(&pairing->decisions, decisions)))
        decisions++;
    /* Any of the remarks may be the mandatory ones, so each decision has that many more choices. */
    for (size_t i = 0; i < decisions; i++) {
        if (remarks >= decisions && all_agree(&pairing->doubtful, i, remarks - decisions + 1))
            pair_first(pairing, *entry_at(&pairing->doubtful, i));
        else
            drop(&pairing->decisions, 1);
    }
    drop(&pairing->doubtful, remarks);
}

static void add_repeat(struct pairing *pairing, struct pairing_entry remark)
{
    if (!length_of(&pairing->decisions))
        return;
    const struct pairing_entry *decision = entry_at(&pairing->decisions, 0);
    if (!repeats(pairing, decision) || remark.offset < decision->offset)
        return;
    if (pairing->unbuffered)
        pair_first(pairing, remark);
    else
        push(&pairing->doubtful, remark);
}

void pairing_add_remark(struct pairing *pairing, struct pairing_entry remark)
{
    if (repeats(pairing, &remark)) {
        add_repeat(pairing, remark);
        return;
    }
    pairing_settle(pairing);
    pairing->last_features = remark.features;
    /* None matches the zeros of a mandatory inlining that comes before a module's decisions. */
    for (size_t i = 0; i < length_of(&pairing->decisions) && i <= MOST_SKIPPED; i++) {
        const struct pairing_entry *decision = entry_at(&pairing->decisions, i);
        if (decision->features == remark.features && decision->inlined == remark.inlined &&
            decision->offset <= remark.offset) {
            drop(&pairing->decisions, i);
            pair_first(pairing, remark);
            return;
        }
    }
}

bool pairing_take(struct pairing *pairing, struct pairing_entry *entry)
{
    if (!length_of(&pairing->paired))
        return false;
    *entry = pairing->paired.items[pairing->paired.first++];
    return true;
}
