#include <stdlib.h>
#include <string.h>

#include "advisors.h"
#include "mlgodb/base/text.h"

static const struct advisor *const advisors_by_kind[ADVISOR_KINDS] = {
    [ADVISOR_INLINE] = &advisor_inline,
    [ADVISOR_EVICT] = &advisor_evict,
    [ADVISOR_PRIORITY] = &advisor_priority,
    [ADVISOR_UNKNOWN] = &advisor_unknown,
};

const struct advisor *advisor_get(enum advisor_kind kind)
{
    return advisors_by_kind[kind];
}

const struct advisor *advisor_find(const char *name)
{
    for (size_t kind = 0; kind < ADVISOR_KINDS; kind++)
        if (strcmp(advisors_by_kind[kind]->name, name) == 0)
            return advisors_by_kind[kind];
    return NULL;
}

unsigned advisors_at(enum advisor_stage stage)
{
    unsigned advisors = 0;
    for (size_t kind = 0; kind < ADVISOR_KINDS; kind++)
        advisors |= advisors_by_kind[kind]->stage == stage ? ADVISOR_BIT(kind) : 0;
    return advisors;
}

unsigned advisors_with_sites(void)
{
    unsigned advisors = 0;
    for (size_t kind = 0; kind < ADVISOR_KINDS; kind++)
        advisors |= advisors_by_kind[kind]->has_sites ? ADVISOR_BIT(kind) : 0;
    return advisors;
}

unsigned advisors_with_candidates(void)
{
    unsigned advisors = 0;
    for (size_t kind = 0; kind < ADVISOR_KINDS; kind++)
        advisors |= advisors_by_kind[kind]->has_candidates ? ADVISOR_BIT(kind) : 0;
    return advisors;
}

const struct advisor *advisors_first(unsigned advisors)
{
    return advisors_by_kind[__builtin_ctz(advisors | ADVISOR_BIT(ADVISOR_UNKNOWN))];
}

static bool add_named(const char *name, unsigned *advisors, struct error *error)
{
    const struct advisor *advisor = advisor_find(name);
    if (!advisor || !advisor->mode_flag)
        return FAIL(error, "no advisor is called '%s'; there are inline, evict and priority", name);
    *advisors |= ADVISOR_BIT(advisor->kind);
    return true;
}

bool advisor_parse_list(const char *list, unsigned *advisors, struct error *error)
{
    char *copy = string_copy(list);
    unsigned found = 0;
    bool fine = true;
    for (char *rest = copy; rest && fine;)
        fine = add_named(text_trim(strsep(&rest, ",")), &found, error);
    free(copy);
    if (fine)
        *advisors = found;
    return fine;
}

void advisor_format_list(unsigned advisors, struct buffer *out)
{
    const char *separator = "";
    for (size_t kind = 0; kind < ADVISOR_KINDS; kind++) {
        if (advisors & ADVISOR_BIT(kind)) {
            buffer_printf(out, "%s%s", separator, advisors_by_kind[kind]->name);
            separator = ",";
        }
    }
}

struct number feature_get(const struct tensor_spec *spec, const void *features, size_t element)
{
    return tensor_get(spec, (const uint8_t *)features + spec->offset, element);
}

int64_t advice_integer(const void *advice)
{
    int64_t value;
    memcpy(&value, advice, sizeof value);
    return value;
}

void advice_append_integer(struct buffer *advices, int64_t value)
{
    buffer_append(advices, &value, sizeof value);
}

void advice_assign_integer(struct buffer *advice, int64_t value)
{
    buffer_assign(advice, &value, sizeof value);
}

bool advice_accept_any(const struct schema *schema, const void *features, const void *advice,
                       struct error *error)
{
    (void)schema, (void)features, (void)advice, (void)error;
    return true;
}

bool advice_leave_unchanged(const struct schema *schema, void *advice)
{
    (void)schema, (void)advice;
    return false;
}
