#include "mlgodb/compiler/run/fates.h"

#include <stdlib.h>

#include "mlgodb/base/memory.h"

void fates_release(struct fates *fates)
{
    free(fates->items);
    names_release(&fates->strings);
    *fates = (struct fates){0};
}

struct fate *fates_add(struct fates *fates, struct fate fate)
{
    fate.site = (struct site){.caller = names_intern(&fates->strings, fate.site.caller),
                              .callee = names_intern(&fates->strings, fate.site.callee),
                              .file = names_intern(&fates->strings, fate.site.file),
                              .line = fate.site.line,
                              .column = fate.site.column,
                              .reason = names_intern(&fates->strings, fate.site.reason)};
    fates->items = memory_grow(fates->items, &fates->capacity, fates->count + 1, sizeof fate);
    fates->items[fates->count] = fate;
    return &fates->items[fates->count++];
}

void fates_number(struct fates *fates, uint64_t offset, int64_t index)
{
    size_t low = 0;
    for (size_t high = fates->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (fates->items[middle].offset < offset)
            low = middle + 1;
        else
            high = middle;
    }
    if (low < fates->count && fates->items[low].offset == offset)
        fates->items[low].index = index;
}
