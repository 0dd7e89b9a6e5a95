#include "unasked.h"

#include <stdlib.h>

void unasked_refresh(struct unasked *unasked, struct session *session)
{
    const struct census_result *census =
        session_shows_unasked(session) ? session_census(session) : NULL;
    struct session_status status = session_status(session);
    unasked->count = 0;
    for (size_t i = 0; census && i < census->calls.count; i++) {
        const struct fate *fate = &census->calls.items[i];
        if (fate->kind == FATE_ADVISED || fate->before > status.rows)
            continue;
        unasked->rows = memory_grow(unasked->rows, &unasked->capacity, unasked->count + 1,
                                    sizeof *unasked->rows);
        unasked->rows[unasked->count] =
            (struct unasked_row){.row = fate->before + (int64_t)unasked->count, .fate = fate};
        unasked->count++;
    }
    if (unasked->cursor != status.cursor || !unasked->count)
        unasked->has_selection = false;
}

void unasked_release(struct unasked *unasked)
{
    free(unasked->rows);
}

static size_t count_above(const struct unasked *unasked, int64_t row)
{
    return memory_count_below(unasked->rows, unasked->count, sizeof *unasked->rows, row);
}

const struct fate *unasked_at(const struct unasked *unasked, int64_t row)
{
    size_t at = count_above(unasked, row);
    return at < unasked->count && unasked->rows[at].row == row ? unasked->rows[at].fate : NULL;
}

int64_t unasked_decision(const struct unasked *unasked, int64_t row)
{
    return row - (int64_t)count_above(unasked, row);
}

int64_t unasked_row_of(const struct unasked *unasked, int64_t index)
{
    size_t above = 0;
    while (above < unasked->count && unasked->rows[above].fate->before <= index)
        above++;
    return index + (int64_t)above;
}

void unasked_select(struct unasked *unasked, struct session *session, int64_t row)
{
    unasked->has_selection = row >= 0;
    unasked->selected_row = row;
    unasked->cursor = session_status(session).cursor;
}

const struct fate *unasked_selected(struct unasked *unasked, struct session *session)
{
    unasked_refresh(unasked, session);
    return unasked->has_selection ? unasked_at(unasked, unasked->selected_row) : NULL;
}

const char *unasked_label(const struct fate *fate)
{
    if (fate->inlined)
        return "inlined";
    switch (fate->kind) {
    case FATE_UNDEFINED:
        return "no body";
    case FATE_CAPPED:
        return "capped";
    case FATE_INDIRECT:
        return "pointer";
    default:
        return "refused";
    }
}
