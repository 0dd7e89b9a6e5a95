/* What `mlgodb blame` prints. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "blamer.h"
#include "mlgodb/base/text.h"
#include "mlgodb/build/summary.h"
#include "mlgodb/wire/json.h"

enum {
    DEFAULT_TOP = 8
};

static void add_cost(struct table *table, double cost, bool as_change)
{
    struct buffer text = {0};
    (as_change ? summary_change : summary_cost)(cost, &text);
    table_add(table, "%s", text.data);
    buffer_release(&text);
}

static void append_symbol(const char *symbol, struct buffer *out)
{
    char *name = text_demangle(symbol, false);
    buffer_append_text(out, *name ? name : "(not known)");
    free(name);
}

static void add_row(struct table *table, const struct blame_report *report,
                    const struct ledger_row *row, bool with_module)
{
    struct buffer name = {0};
    bool adds_up = report->ledger.unit != UNIT_FRAME;
    add_cost(table, ledger_growth(row), true);
    table_add(table, "%s",
              blame_format_share(adds_up ? blame_share(report, ledger_growth(row)) : NAN).text);
    for (enum side side = 0; side < SIDES; side++)
        add_cost(table, row->cost[side], false);
    append_symbol(row->name, &name);
    if (with_module && !row->is_remainder && row->modules == 1)
        buffer_printf(&name, " in %s", row->module);
    else if (with_module && !row->is_remainder && row->modules)
        buffer_printf(&name, " in %zu modules", row->modules);
    table_add(table, "%s", name.data);
    buffer_release(&name);
}

/* The top, a few from the bottom and the remainders have rows, and all others share one. */
static void append_ledger(const struct blame_report *report, const struct ledger_table *ledger,
                          const char *noun, size_t top, struct buffer *out)
{
    size_t count = ledger->names.count;
    if (!count)
        return;
    struct ledger_row *rows = ledger_rank(ledger);
    struct ledger_row others = {.is_remainder = true};
    size_t hidden = 0;
    size_t named = count;
    while (named && rows[named - 1].is_remainder)
        named--;
    struct table table = {.layout = "rrrrl"};
    strings_add(&table.cells, "change");
    strings_add(&table.cells, report->ledger.unit == UNIT_FRAME ? "" : "share");
    strings_split(&table.cells, report->against_baseline ? "trace plain" : "trace other", NULL);
    strings_add(&table.cells, noun);
    for (size_t i = 0; i < named; i++) {
        double growth = ledger_growth(&rows[i]);
        if ((growth > 0 && i < top) || (growth < 0 && named - i <= (top + 1) / 2) || named <= top) {
            add_row(&table, report, &rows[i], ledger == &report->ledger.functions);
            continue;
        }
        hidden++;
        for (enum side side = 0; side < SIDES; side++)
            others.cost[side] += rows[i].cost[side];
    }
    char *name = string_format("(%zu other %s%s)", hidden, noun, hidden == 1 ? "" : "s");
    others.name = name;
    if (hidden && report->ledger.unit != UNIT_FRAME)
        add_row(&table, report, &others, false);
    for (size_t i = named; i < count; i++)
        add_row(&table, report, &rows[i], false);
    buffer_append_byte(out, '\n');
    table_take(&table, out);
    free(name);
    free(rows);
}

static void describe_override(const struct charge *charge, struct buffer *out)
{
    if (charge->is_callee && *charge->name) {
        append_symbol(charge->function, out);
        buffer_append_text(out, " -> ");
    }
    append_symbol(charge->name, out);
    buffer_printf(out, "%s%s: %s", *charge->place ? " at " : "", charge->place, charge->advice);
}

static void append_charges(const struct blame_report *report, const struct charges *charges,
                           size_t top, struct buffer *out)
{
    if (!charges->measured)
        return;
    bool singly = charges == &report->overrides;
    const struct charge *first = charges->items;
    struct table table = {.layout = first->module ? "rrrll" : "rrrl"};
    strings_split(&table.cells, singly ? "saves share decision" : "saves share overrides", NULL);
    if (first->module)
        strings_add(&table.cells, "module");
    strings_add(&table.cells, singly             ? "if this one is undone"
                              : first->is_callee ? "if those of this callee are undone"
                                                 : "if those in this function are undone");
    for (size_t i = 0; i < charges->measured && i < top; i++) {
        const struct charge *charge = &charges->items[i];
        struct buffer text = {0};
        add_cost(&table, charge->change, false);
        table_add(&table, "%s", blame_format_share(blame_share(report, charge->change)).text);
        table_add(&table, "%" PRId64, singly ? charge->index : (int64_t)charge->overrides);
        if (first->module)
            table_add(&table, "%s", charge->module);
        if (singly)
            describe_override(charge, &text);
        else
            append_symbol(charge->name, &text);
        table_add(&table, "%s", text.data);
        buffer_release(&text);
    }
    buffer_append_byte(out, '\n');
    table_take(&table, out);
}

static void append_closing(const struct blamer *blamer, struct buffer *out)
{
    const struct blame_report *report = &blamer->report;
    const struct charges *overrides = &report->overrides;
    if (overrides->measured > 1)
        buffer_printf(out, "%zu builds; overrides affect each other, so savings need not add up\n",
                      report->trials);
    blame_describe_limits(report, out);
    buffer_append_text(out, buffer_text(&blamer->remarks));
    if (overrides->measured + report->failed < overrides->count + report->unlisted &&
        !blamer->signal_number && !blamer->troubles.length)
        buffer_append_text(out, "a larger --budget measures more\n");
    buffer_append_text(out, buffer_text(&blamer->troubles));
    if (overrides->measured && !blame_costliest(report))
        buffer_append_text(out, "none of those measured saves anything when it alone is undone\n");
    if (blamer->written) {
        buffer_printf(out, "to look at decision %" PRId64 ": mlgodb replay ",
                      blame_costliest(report)->index);
        strings_quote_word(blamer->written, out);
        buffer_append_byte(out, '\n');
    }
}

void blamer_print_report(const struct blamer *blamer)
{
    const struct blame_report *report = &blamer->report;
    size_t top = (size_t)arguments_count(blamer->arguments, "top", DEFAULT_TOP);
    struct buffer text = {0};
    struct buffer closing = {0};
    struct buffer safe = {0};
    blame_describe_total(report, &text);
    buffer_append_byte(&text, '\n');
    append_ledger(report, &report->ledger.functions, "function", top, &text);
    append_ledger(report, &report->ledger.sections, "section", top, &text);
    append_charges(report, &report->callees, top, &text);
    append_charges(report, &report->overrides, top, &text);
    append_closing(blamer, &closing);
    buffer_printf(&text, "%s%s", closing.length ? "\n" : "", buffer_text(&closing));
    text_append_safe_lines(&safe, text.data, text.length);
    fputs(safe.data, stdout);
    buffer_release(&text);
    buffer_release(&closing);
    buffer_release(&safe);
}

static json_t *ledger_json(const struct ledger_table *table)
{
    json_t *array = json_array();
    struct ledger_row *rows = ledger_rank(table);
    for (const struct ledger_row *row = rows; row < rows + table->names.count; row++) {
        const char *module = row->modules == 1 ? row->module : NULL;
        json_array_append_new(
            array, json_pack("{so so so sb so}", "name", json_from_text(row->name), "size",
                             summary_cost_json(row->cost[SIDE_TRACE]), "baseline_size",
                             summary_cost_json(row->cost[SIDE_REFERENCE]), "remainder",
                             row->is_remainder, "module", json_from_text(module)));
    }
    free(rows);
    return array;
}

static json_t *charges_json(const struct blame_report *report, const struct charges *charges)
{
    json_t *array = json_array();
    for (size_t i = 0; i < charges->measured; i++) {
        const struct charge *charge = &charges->items[i];
        const char *callee = charge->is_callee && *charge->name ? charge->name : NULL;
        json_t *object =
            charges == &report->overrides
                ? json_pack("{sI so so}", "index", (json_int_t)charge->index, "function",
                            json_from_text(charge->function), "callee", json_from_text(callee))
                : json_pack("{so sI}", "name", json_from_text(charge->name), "overrides",
                            (json_int_t)charge->overrides);
        json_object_update_new(object,
                               json_pack("{so so? so}", "change", summary_cost_json(charge->change),
                                         "share", json_real(blame_share(report, charge->change)),
                                         "module", json_from_text(charge->module)));
        json_array_append_new(array, object);
    }
    return array;
}

void blamer_print_json(const struct blamer *blamer)
{
    const struct blame_report *report = &blamer->report;
    size_t unmeasured = report->overrides.count + report->unlisted - report->overrides.measured;
    cli_print_json(json_pack(
        "{so so so sb so so so so sI sI so}", "size", summary_cost_json(report->cost[SIDE_TRACE]),
        "baseline_size", summary_cost_json(report->cost[SIDE_REFERENCE]), "size_without_overrides",
        summary_cost_json(report->bare_cost), "linked", report->linked, "functions",
        ledger_json(&report->ledger.functions), "sections", ledger_json(&report->ledger.sections),
        "callees", charges_json(report, &report->callees), "overrides",
        charges_json(report, &report->overrides), "unmeasured", (json_int_t)unmeasured, "trials",
        (json_int_t)report->trials, "trace", json_from_text(blamer->written)));
    if (blamer->remarks.length)
        cli_say_lines(blamer->remarks.data);
    if (blamer->troubles.length)
        cli_say_lines(blamer->troubles.data);
}
