#include "mlgodb/search/ledger.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void table_release(struct ledger_table *table)
{
    names_release(&table->names);
    free(table->rows);
}

void ledger_release(struct ledger *ledger)
{
    table_release(&ledger->functions);
    table_release(&ledger->sections);
    *ledger = (struct ledger){0};
}

static struct ledger_row *row_of(struct ledger_table *table, const char *name)
{
    struct ledger_row *row = NAMES_ENTRY(&table->names, table->rows, name, strlen(name));
    row->name = table->names.items[row - table->rows].text;
    return row;
}

static void add_remainder(struct ledger_table *table, const char *name, enum side side, double cost)
{
    if (cost == 0)
        return;
    struct ledger_row *row = row_of(table, name);
    row->is_remainder = true;
    row->cost[side] += cost;
}

static void enter_bytes(struct ledger *ledger, enum side side, const struct outcome *outcome)
{
    double functions = 0;
    for (size_t i = 0; i < outcome->names.count; i++) {
        double own = (double)outcome->measures[i].size - (double)outcome->measures[i].shared;
        if (own > 0) {
            row_of(&ledger->functions, outcome->names.items[i].text)->cost[side] += own;
            functions += own;
        }
    }
    double sections = 0;
    for (size_t i = 0; i < outcome->sections.count; i++) {
        double size = (double)outcome->section_sizes[i];
        row_of(&ledger->sections, outcome->sections.items[i].text)->cost[side] += size;
        sections += size;
    }
    double code = (double)outcome->code_size;
    add_remainder(&ledger->functions, "(padding, and code of no function)", side, code - functions);
    add_remainder(&ledger->functions, "(sections without code)", side, sections - code);
    double rest[SIDES] = {0};
    rest[side] = (double)outcome->size - sections;
    ledger_enter_remainder(ledger, "(output that is not ELF)", rest);
}

enum unit ledger_unit_of(const struct recording *recording)
{
    return recording->objective == OBJECTIVE_FRAME ? UNIT_FRAME
           : recording_is_scored(recording)        ? UNIT_SCORE
                                                   : UNIT_BYTES;
}

void ledger_enter(struct ledger *ledger, enum side side, const struct outcome *outcome)
{
    if (ledger->unit == UNIT_BYTES) {
        enter_bytes(ledger, side, outcome);
        return;
    }
    bool frames = ledger->unit == UNIT_FRAME;
    for (size_t i = 0; i < outcome->names.count; i++) {
        const struct measure *measure = &outcome->measures[i];
        if (frames ? measure->has_frame : measure->has_score)
            row_of(&ledger->functions, outcome->names.items[i].text)->cost[side] =
                frames ? (double)measure->frame : measure->score;
    }
}

void ledger_enter_remainder(struct ledger *ledger, const char *name, const double cost[SIDES])
{
    for (enum side side = 0; side < SIDES; side++) {
        add_remainder(&ledger->functions, name, side, cost[side]);
        if (ledger->unit == UNIT_BYTES)
            add_remainder(&ledger->sections, name, side, cost[side]);
    }
}

double ledger_join(enum unit unit, double one, double other)
{
    return unit != UNIT_FRAME || isnan(one + other) ? one + other : fmax(one, other);
}

static void add_table(struct ledger_table *table, const struct ledger_table *part,
                      const char *module, enum unit unit)
{
    for (size_t i = 0; i < part->names.count; i++) {
        const struct ledger_row *more = &part->rows[i];
        struct ledger_row *row = row_of(table, more->name);
        row->is_remainder = more->is_remainder;
        for (enum side side = 0; side < SIDES; side++)
            row->cost[side] = ledger_join(unit, row->cost[side], more->cost[side]);
        if (!row->modules++)
            row->module = module;
    }
}

void ledger_add_module(struct ledger *ledger, const struct ledger *part, const char *module)
{
    ledger->unit = part->unit;
    add_table(&ledger->functions, &part->functions, module, part->unit);
    add_table(&ledger->sections, &part->sections, module, part->unit);
}

static int compare_growth(const void *left, const void *right)
{
    const struct ledger_row *a = left;
    const struct ledger_row *b = right;
    if (a->is_remainder != b->is_remainder)
        return a->is_remainder ? 1 : -1;
    if (ledger_growth(a) != ledger_growth(b))
        return ledger_growth(a) > ledger_growth(b) ? -1 : 1;
    return strcmp(a->name, b->name);
}

struct ledger_row *ledger_rank(const struct ledger_table *table)
{
    struct ledger_row *rows = memory_allocate(table->names.count + 1, sizeof *rows);
    for (size_t i = 0; i < table->names.count; i++)
        rows[i] = table->rows[i];
    qsort(rows, table->names.count, sizeof *rows, compare_growth);
    return rows;
}
