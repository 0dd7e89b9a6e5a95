/* Cuts the rows of a comparison down to the hunks that show its changes. */
#include <stdlib.h>

#include "mlgodb/compiler/driver/assembly.h"

enum {
    CONTEXT = 3
};

static bool is_change(const struct assembly_line *line)
{
    return line->sign == '-' || line->sign == '+';
}

static bool is_near_change(const struct assembly_line *all, size_t count, size_t number)
{
    for (size_t i = number < CONTEXT ? 0 : number - CONTEXT; i <= number + CONTEXT && i < count;
         i++)
        if (is_change(&all[i]))
            return true;
    return false;
}

static size_t cut_hunks(const struct assembly_line *all, size_t count, struct assembly_line *lines)
{
    size_t kept = 0;
    size_t passed[2] = {0};
    struct assembly_line *heading = NULL;
    for (size_t i = 0; i < count; i++) {
        if (!is_near_change(all, count, i)) {
            heading = NULL;
        } else {
            if (!heading) {
                heading = &lines[kept++];
                *heading = (struct assembly_line){.sign = '@', .starts = {passed[0], passed[1]}};
            }
            lines[kept++] = all[i];
        }
        for (int side = 0; side < 2; side++) {
            if (all[i].sign == "+-"[side])
                continue;
            passed[side]++;
            if (heading && !heading->lengths[side]++)
                heading->starts[side] = passed[side];
        }
    }
    return kept;
}

struct assembly_line *assembly_lines(const struct assembly_result *result,
                                     enum assembly_extent extent, size_t *count)
{
    struct assembly_line *all = memory_allocate(result->count + 1, sizeof *all);
    *count = 0;
    for (const struct assembly_row *row = result->rows; row < result->rows + result->count; row++) {
        if (!row->renamed || extent != ASSEMBLY_CHANGES_BUT_REGISTERS)
            all[(*count)++] = (struct assembly_line){.sign = row->sign, .row = row};
        else if (row->sign == '+')
            all[(*count)++] = (struct assembly_line){.sign = '~', .row = row};
    }
    if (extent == ASSEMBLY_ALL)
        return all;
    struct assembly_line *lines = memory_allocate(2 * *count + 1, sizeof *lines);
    *count = cut_hunks(all, *count, lines);
    free(all);
    return lines;
}

void assembly_format_hunk(const struct assembly_line *line, struct buffer *out)
{
    buffer_printf(out, "@@ -%zu,%zu +%zu,%zu @@", line->starts[0], line->lengths[0],
                  line->starts[1], line->lengths[1]);
}
