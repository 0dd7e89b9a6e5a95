#include "mlgodb/advisor/glossary.h"

#include <math.h>
#include <string.h>

size_t glossary_count(enum advisor_kind kind)
{
    return advisor_get(kind)->glossary_size;
}

const struct glossary_entry *glossary_entry(enum advisor_kind kind, size_t number)
{
    return &advisor_get(kind)->glossary[number];
}

const struct glossary_entry *glossary_find(enum advisor_kind kind, const char *feature)
{
    for (size_t number = 0; number < glossary_count(kind); number++)
        if (strcmp(glossary_entry(kind, number)->name, feature) == 0)
            return glossary_entry(kind, number);
    return NULL;
}

const char *glossary_describe(enum advisor_kind kind, const char *feature)
{
    const struct glossary_entry *entry = glossary_find(kind, feature);
    return entry ? entry->meaning : NULL;
}

const struct range_bounds *glossary_bounds(enum feature_range range)
{
    static const struct range_bounds bounds[] = {
        [RANGE_ANY] = {-INFINITY, INFINITY, "any number"},
        [RANGE_FLAG] = {0, 1, "0 or 1"},
        [RANGE_COUNT] = {0, INFINITY, "0 or more"},
        [RANGE_POSITIVE] = {1, INFINITY, "1 or more"},
        [RANGE_FRACTION] = {0, 1, "0 to 1"},
    };
    return &bounds[range];
}
