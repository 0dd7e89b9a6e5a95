#include "blame_report.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "mlgodb/base/file.h"
#include "mlgodb/build/summary.h"

void blame_report_set_up(struct blame_report *report, const struct recording *recording)
{
    *report = (struct blame_report){.linked = recording->link.command != NULL,
                                    .against_baseline = true,
                                    .recorded_cost = NAN,
                                    .bare_cost = NAN,
                                    .ledger = {.unit = ledger_unit_of(recording)}};
}

void blame_report_compare(struct blame_report *report, const struct outcome *outcome,
                          const struct outcome *reference)
{
    enum unit unit = report->ledger.unit;
    ledger_release(&report->ledger);
    report->ledger.unit = unit;
    ledger_enter(&report->ledger, SIDE_TRACE, outcome);
    ledger_enter(&report->ledger, SIDE_REFERENCE, reference);
    report->cost[SIDE_TRACE] = outcome_cost(outcome);
    report->cost[SIDE_REFERENCE] = outcome_cost(reference);
    report->merging = merging_between(outcome, reference);
    report->capped |= outcome->capped;
    report->has_ledger = true;
}

/* Older traces have no sections, and none has those of a linked program. */
static bool is_itemised(const struct blame_report *report, const struct outcome *outcome)
{
    return !report->linked && !isnan(outcome_cost(outcome)) &&
           (report->ledger.unit != UNIT_BYTES ||
            (outcome->linked_size < 0 && (outcome->sections.count || !outcome->size)));
}

void blame_report_recall(struct blame_report *report, const struct timeline *trace)
{
    const struct outcome *outcome = timeline_outcome(trace);
    const struct outcome *baseline = timeline_baseline(trace);
    if (is_itemised(report, outcome) && is_itemised(report, baseline))
        blame_report_compare(report, outcome, baseline);
}

void blame_report_release(struct blame_report *report)
{
    ledger_release(&report->ledger);
    free(report->callees.items);
    free(report->overrides.items);
    names_release(&report->strings);
    *report = (struct blame_report){0};
}

static void add_charge(struct charges *charges, struct charge charge, struct names *strings)
{
    charge.module = names_intern(strings, charge.module);
    charge.name = names_intern(strings, charge.name);
    charge.function = names_intern(strings, charge.function);
    charge.place = names_intern(strings, charge.place);
    charge.advice = names_intern(strings, charge.advice);
    charges->items =
        memory_grow(charges->items, &charges->capacity, charges->count + 1, sizeof charge);
    charges->items[charges->count++] = charge;
    charges->measured += !isnan(charge.change);
}

size_t blame_report_add_override(struct blame_report *report, const struct decision *decision,
                                 struct names *groups)
{
    const struct site *site = &decision->site;
    bool is_call = decision->schema->advisor->has_sites;
    struct charge charge = {.change = NAN,
                            .name = !is_call             ? decision->context
                                    : decision->has_site ? site->callee
                                                         : "",
                            .is_callee = is_call,
                            .index = decision->index};
    struct buffer text = {0};
    buffer_printf(&text, "%d%s", is_call, charge.name);
    size_t group = names_add(groups, text.data, text.length);
    if (group == report->callees.count)
        add_charge(&report->callees, charge, &report->strings);
    report->callees.items[group].overrides++;

    struct buffer advice = {0};
    decision_label(decision, decision->advice, &advice);
    buffer_clear(&text);
    if (decision->has_site && site->file)
        buffer_printf(&text, "%s:%" PRId64 ":%" PRId64, path_base(site->file), site->line,
                      site->column);
    charge.overrides = 1;
    charge.function = decision_function(decision);
    charge.place = buffer_text(&text);
    charge.advice = buffer_text(&advice);
    add_charge(&report->overrides, charge, &report->strings);
    buffer_release(&text);
    buffer_release(&advice);
    return group;
}

static int compare_charges(const void *left, const void *right)
{
    const struct charge *a = left;
    const struct charge *b = right;
    if (!isnan(a->change) != !isnan(b->change))
        return isnan(a->change) ? 1 : -1;
    if (!isnan(a->change) && a->change != b->change)
        return a->change > b->change ? -1 : 1;
    if (a->module != b->module)
        return strcmp(a->module, b->module);
    return a->index < b->index ? -1 : a->index > b->index;
}

static void rank(struct charges *charges)
{
    if (charges->count)
        qsort(charges->items, charges->count, sizeof *charges->items, compare_charges);
}

void charges_measure(struct charges *charges, int64_t index, double change)
{
    for (size_t i = charges->measured; i < charges->count; i++) {
        if (charges->items[i].index == index) {
            charges->items[i].change = change;
            charges->measured++;
        }
    }
    rank(charges);
}

void blame_report_add_ledger(struct blame_report *report, const struct blame_report *part,
                             const char *module)
{
    ledger_add_module(&report->ledger, &part->ledger, names_intern(&report->strings, module));
    for (enum side side = 0; side < SIDES; side++)
        report->cost[side] = ledger_join(part->ledger.unit, report->cost[side], part->cost[side]);
    report->has_ledger = true;
    report->lacks_shares = part->ledger.unit == UNIT_FRAME;
    report->against_baseline &= part->against_baseline;
    report->capped |= part->capped;
    report->merging.change += part->merging.change;
    report->merging.gains += part->merging.gains;
    report->merging.losses += part->merging.losses;
}

static void add_charges(struct charges *charges, const struct charges *part, const char *module,
                        struct names *strings)
{
    for (size_t i = 0; i < part->count; i++) {
        struct charge charge = part->items[i];
        charge.module = module;
        add_charge(charges, charge, strings);
    }
    rank(charges);
}

void blame_report_add_charges(struct blame_report *report, const struct blame_report *part,
                              const char *module)
{
    add_charges(&report->callees, &part->callees, module, &report->strings);
    add_charges(&report->overrides, &part->overrides, module, &report->strings);
    report->trials += part->trials;
    report->failed += part->failed;
}

double blame_share(const struct blame_report *report, double change)
{
    double growth = report->cost[SIDE_TRACE] - report->cost[SIDE_REFERENCE];
    return growth == 0 || report->lacks_shares ? NAN : change / growth;
}

struct share_text blame_format_share(double share)
{
    struct share_text result = {""};
    double percent = share == 0 ? 0 : 100 * share;
    /* Rounding must not make a part look like the whole. */
    if (percent > 99 && percent < 100)
        percent = 99;
    if (!isnan(percent))
        snprintf(result.text, sizeof result.text,
                 fabs(percent) >= 1e6                   ? "%.0e%%"
                 : percent != 0 && fabs(percent) < 0.95 ? "%.1g%%"
                                                        : "%.0f%%",
                 percent);
    return result;
}

const struct charge *blame_costliest(const struct blame_report *report)
{
    const struct charges *const kinds[] = {&report->overrides, &report->callees};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (kinds[i]->measured && kinds[i]->items->change > 0)
            return kinds[i]->items;
    return NULL;
}

void blame_describe_total(const struct blame_report *report, struct buffer *out)
{
    enum unit unit = report->ledger.unit;
    buffer_printf(out, "%scompared with %s: ",
                  unit == UNIT_FRAME ? "the largest frame, "
                  : report->linked   ? "linked, "
                                     : "",
                  report->against_baseline ? "the plain build" : "the second policy");
    summary_comparison(report->cost[SIDE_TRACE], report->cost[SIDE_REFERENCE], unit == UNIT_SCORE,
                       out);
}

void blame_describe_limits(const struct blame_report *report, struct buffer *out)
{
    const struct charges *overrides = &report->overrides;
    double reference = report->cost[SIDE_REFERENCE];
    bool scored = report->ledger.unit == UNIT_SCORE;
    if (!isnan(report->recorded_cost) && report->recorded_cost != report->cost[SIDE_TRACE]) {
        buffer_append_text(out, "built again, the trace's advice does not cost what it did: ");
        summary_comparison(report->cost[SIDE_TRACE], report->recorded_cost, scored, out);
        buffer_append_byte(out, '\n');
    }
    if (!isnan(report->bare_cost) && report->bare_cost != reference) {
        buffer_append_text(out, "not the overrides' doing, since it shows without any: ");
        summary_comparison(report->bare_cost, reference, scored, out);
        buffer_append_byte(out, '\n');
    }
    merging_report(report->merging, out);
    if (report->capped)
        buffer_append_text(out, "the inliner reached its size cap, so undoing an override can let "
                                "later calls be inlined\n");
    size_t all = overrides->count + report->unlisted;
    if (overrides->measured < all)
        buffer_printf(out, "not measured alone: %zu of %zu overrides", all - overrides->measured,
                      all);
    if (overrides->measured < all && !report->unlisted)
        buffer_printf(out, ", and %zu of %zu callees",
                      report->callees.count - report->callees.measured, report->callees.count);
    buffer_append_text(out, overrides->measured < all ? "\n" : "");
    if (report->failed)
        buffer_printf(out, "%zu of %zu builds failed\n", report->failed, report->trials);
}
