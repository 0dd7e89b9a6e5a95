/* The layout of LLVM's own priority. A range that found no register and waits to be split has only
 * its size. Any other has the top bit, then its hint, then its class and whether it is global, in
 * an order that the target chooses, and then 24 bits that rank it among its like. */
#include "mlgodb/trace/subject.h"

enum {
    READY_SHIFT = 31,
    HINT_SHIFT = 30,
    RANK_BITS = 24,
    HIGHEST_RANK = (1 << RANK_BITS) - 1,
    CLASS_BITS = 5,
};

static struct priority_part take(uint32_t priority, const char *label, unsigned shift,
                                 unsigned bits)
{
    return (struct priority_part){
        .label = label, .value = (priority >> shift) & ((1U << bits) - 1), .shift = shift};
}

static struct priority_part take_flag(uint32_t priority, const char *label, unsigned shift,
                                      const char *if_set, const char *if_clear)
{
    struct priority_part part = take(priority, label, shift, 1);
    part.meaning = part.value ? if_set : if_clear;
    return part;
}

static struct priority_part take_size(uint32_t priority, unsigned bits)
{
    struct priority_part part = take(priority, "size", 0, bits);
    part.meaning = "longer ranges go first";
    return part;
}

static struct priority_part take_position(const struct priority_facts *facts)
{
    struct priority_part part = take(facts->priority, "position", 0, RANK_BITS);
    part.meaning =
        facts->bottom_up ? "ranges that end later go first" : "ranges that start earlier go first";
    return part;
}

size_t subject_split_priority(const struct decision_subject *subject,
                              struct priority_part parts[PRIORITY_MOST_PARTS])
{
    if (!subject->is_priority)
        return 0;
    const struct priority_facts *facts = &subject->facts;
    uint32_t priority = facts->priority;
    parts[0] = take_flag(priority, "ready", READY_SHIFT, "goes before the deferred ranges",
                         "deferred: it found no register, and waits to be split");
    if (!parts[0].value) {
        parts[1] = take_size(priority, READY_SHIFT);
        return priority == facts->size ? 2 : 0;
    }

    struct priority_part hint = take_flag(
        priority, "hinted", HINT_SHIFT, "it prefers a certain register", "it prefers no register");
    struct priority_part global =
        take_flag(priority, "global", RANK_BITS + (facts->class_first ? 0 : CLASS_BITS),
                  "it spans blocks, is long, or comes from a split", "it lies within one block");
    struct priority_part class =
        take(priority, "class", RANK_BITS + (facts->class_first ? 1 : 0), CLASS_BITS);
    class.meaning = "the target's rank for its register class";
    parts[1] = hint;
    parts[2] = facts->class_first ? class : global;
    parts[3] = facts->class_first ? global : class;
    parts[4] = global.value ? take_size(priority, RANK_BITS) : take_position(facts);

    uint32_t size = facts->size < HIGHEST_RANK ? facts->size : HIGHEST_RANK;
    bool agrees = hint.value == facts->hinted && class.value == facts->class_priority &&
                  (!global.value || parts[4].value == size);
    return agrees ? PRIORITY_MOST_PARTS : 0;
}
