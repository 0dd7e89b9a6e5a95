#include "mlgodb/advisor/glossary.h"

#include <math.h>
#include <string.h>

const struct glossary_entry *glossary_find(enum advisor_kind kind, const char *feature)
{
    const struct advisor *advisor = advisor_get(kind);
    for (size_t i = 0; i < advisor->glossary_size; i++)
        if (strcmp(advisor->glossary[i].name, feature) == 0)
            return &advisor->glossary[i];
    return NULL;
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
