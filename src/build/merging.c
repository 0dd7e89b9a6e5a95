#include "mlgodb/build/merging.h"

#include <inttypes.h>

static int64_t mergeable_bytes(const struct outcome *outcome, const char *function)
{
    const struct measure *measure = outcome_find(outcome, function);
    return measure && measure->mergeable ? measure->size - measure->shared : 0;
}

static void add_change(struct merging *merging, int64_t change)
{
    *(change < 0 ? &merging->gains : &merging->losses) += change < 0 ? -change : change;
}

static bool is_comparable(const struct outcome *outcome)
{
    return outcome_succeeded(outcome) && outcome->size >= 0 && outcome->mergeable_size >= 0 &&
           outcome->linked_size < 0 && !outcome_is_scored(outcome);
}

struct merging merging_between(const struct outcome *outcome, const struct outcome *baseline)
{
    struct merging merging = {0};
    if (!is_comparable(outcome) || !is_comparable(baseline))
        return merging;
    merging.change = outcome->size - baseline->size;
    for (size_t i = 0; i < outcome->names.count; i++) {
        const char *function = outcome->names.items[i].text;
        add_change(&merging,
                   mergeable_bytes(outcome, function) - mergeable_bytes(baseline, function));
    }
    for (size_t i = 0; i < baseline->names.count; i++)
        if (!outcome_find(outcome, baseline->names.items[i].text))
            add_change(&merging, -mergeable_bytes(baseline, baseline->names.items[i].text));
    /* What goes with the functions, such as their unwinding tables. */
    add_change(&merging, outcome->mergeable_size - baseline->mergeable_size -
                             (merging.losses - merging.gains));
    return merging;
}

bool merging_could_turn(struct merging merging)
{
    if (merging.change < 0)
        return merging.change + merging.gains >= 0;
    return merging.change ? merging.change - merging.losses <= 0 : merging.gains || merging.losses;
}

void merging_report(struct merging merging, struct buffer *out)
{
    int64_t mergeable = merging.losses - merging.gains;
    if (!merging.gains && !merging.losses)
        return;
    buffer_printf(out,
                  "functions that the linker may merge or drop change by %+" PRId64
                  " B, the rest by %+" PRId64 " B\n",
                  mergeable, merging.change - mergeable);
    if (merging_could_turn(merging))
        buffer_append_text(out, "warning: linking could turn this result; --link COMMAND measures "
                                "the program\n");
}
