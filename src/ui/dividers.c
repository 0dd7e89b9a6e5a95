#include "dividers.h"

#include <string.h>

#include "mlgodb/base/file.h"

enum {
    WHOLE_SHARE = 1000,
    LEAST_COLUMNS = 24,
    LEAST_ROWS = 4,
    /* A pane with little to say keeps room for a line or two more. */
    LEAST_NEED = 6,
    LARGEST_FILE = 4096,
};

static const struct {
    const char *name; /* in the file */
    bool rows;
} kinds[DIVIDERS] = {
    [DIVIDER_SIDE] = {.name = "side"},
    [DIVIDER_OUTCOME] = {.name = "outcome", .rows = true},
    [DIVIDER_ROWS] = {.name = "rows", .rows = true},
    [DIVIDER_GUEST_ROWS] = {.name = "guest-rows", .rows = true},
    [DIVIDER_VALUE_ROWS] = {.name = "value-rows", .rows = true},
    [DIVIDER_UPPER] = {.name = "upper"},
    [DIVIDER_VALUE_UPPER] = {.name = "value-upper"},
    [DIVIDER_UPPER_CONTEXTS] = {.name = "upper-contexts"},
    [DIVIDER_LOWER] = {.name = "lower"},
    [DIVIDER_VALUE_LOWER] = {.name = "value-lower"},
    [DIVIDER_WHATIF] = {.name = "whatif"},
};

static int start_of(struct area area, bool rows)
{
    return rows ? area.top : area.left;
}

static int size_of(struct area area, bool rows)
{
    return rows ? area.height : area.width;
}

static int end_of(struct area area, bool rows)
{
    return start_of(area, rows) + size_of(area, rows);
}

static int keep_both(int cells, int total, bool rows)
{
    int least = clamp_cells(rows ? LEAST_ROWS : LEAST_COLUMNS, 0, total / 2);
    return clamp_cells(cells, least, total - least);
}

/* What one part cannot use goes to the other. */
static int follow_needs(const struct divider *divider, int cells, int total)
{
    int first = divider->needs[0] ? clamp_cells(divider->needs[0], LEAST_NEED, total) : total;
    int second = divider->needs[1] ? clamp_cells(divider->needs[1], LEAST_NEED, total) : total;
    return clamp_cells(total - first > cells ? total - first : cells, 0, second);
}

struct area dividers_split(struct dividers *dividers, enum divider_id id, struct area *area,
                           int cells, int gap)
{
    struct divider *divider = &dividers->items[id];
    bool rows = kinds[id].rows;
    int total = size_of(*area, rows) - gap;
    if (divider->share)
        cells = (divider->share * total + WHOLE_SHARE / 2) / WHOLE_SHARE;
    else if (rows)
        cells = follow_needs(divider, cells, total);
    cells = keep_both(cells, total, rows);
    struct area second = *area;
    if (rows) {
        area->height = total - cells;
        second.top += area->height + gap;
        second.height = cells;
    } else {
        area->width = total - cells;
        second.left += area->width + gap;
        second.width = cells;
    }
    divider->parts[0] = *area;
    divider->parts[1] = second;
    return second;
}

/* Moves it right or down. */
static bool move(struct dividers *dividers, struct divider *divider, int cells)
{
    bool rows = kinds[divider - dividers->items].rows;
    int second = size_of(divider->parts[1], rows);
    int total = size_of(divider->parts[0], rows) + second;
    int chosen = keep_both(second - cells, total, rows);
    if (!total || chosen == second)
        return false;
    divider->share = (chosen * WHOLE_SHARE + total / 2) / total;
    dividers->moved = true;
    return true;
}

/* The part in which the area lies against the divider, or -1. */
static int find_side(const struct divider *divider, struct area area, bool rows)
{
    if (area_contains(divider->parts[0], area.left, area.top) &&
        end_of(area, rows) == end_of(divider->parts[0], rows))
        return 0;
    if (area_contains(divider->parts[1], area.left, area.top) &&
        start_of(area, rows) == start_of(divider->parts[1], rows))
        return 1;
    return -1;
}

bool dividers_resize(struct dividers *dividers, struct area pane, bool rows, int cells)
{
    for (int id = DIVIDERS - 1; id >= 0; id--) {
        struct divider *divider = &dividers->items[id];
        int side = kinds[id].rows == rows ? find_side(divider, pane, rows) : -1;
        if (side >= 0 && move(dividers, divider, side ? -cells : cells))
            return true;
    }
    return false;
}

void dividers_reset(struct dividers *dividers)
{
    *dividers = (struct dividers){.moved = true};
}

void dividers_grab(struct dividers *dividers, int column, int row)
{
    struct area point = {.left = column, .top = row, .width = 1, .height = 1};
    dividers->held = NULL;
    for (int id = 0; id < DIVIDERS; id++)
        if (find_side(&dividers->items[id], point, kinds[id].rows) >= 0) {
            dividers->held = &dividers->items[id];
            dividers->held_at = start_of(point, kinds[id].rows);
        }
}

void dividers_drop(struct dividers *dividers, int column, int row)
{
    struct divider *held = dividers->held;
    dividers->held = NULL;
    if (held)
        move(dividers, held,
             (kinds[held - dividers->items].rows ? row : column) - dividers->held_at);
}

void dividers_load(struct dividers *dividers, const char *path)
{
    struct buffer text = {0};
    char *rest = file_read(path, LARGEST_FILE, &text, NULL) && text.length ? text.data : NULL;
    for (char *line; (line = strsep(&rest, "\n"));) {
        const char *name = strsep(&line, " ");
        int64_t share = 0;
        if (!line || !text_parse_integer(line, &share) || share < 1 || share >= WHOLE_SHARE)
            continue;
        for (int id = 0; id < DIVIDERS; id++)
            if (strcmp(kinds[id].name, name) == 0)
                dividers->items[id].share = (int)share;
    }
    buffer_release(&text);
}

void dividers_save(const struct dividers *dividers, const char *path)
{
    struct buffer text = {0};
    for (int id = 0; id < DIVIDERS; id++)
        if (dividers->items[id].share)
            buffer_printf(&text, "%s %d\n", kinds[id].name, dividers->items[id].share);
    file_replace(path, buffer_text(&text), text.length, NULL);
    buffer_release(&text);
}
