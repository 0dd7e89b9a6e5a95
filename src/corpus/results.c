#include "mlgodb/corpus/results.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "mlgodb/base/table.h"
#include "mlgodb/base/text.h"
#include "mlgodb/build/summary.h"
#include "mlgodb/wire/json.h"

void module_result_release(struct module_result *result)
{
    free(result->name);
    free(result->failure);
    free(result->caveat);
    free(result->no_plugin);
    free(result->trace);
    free(result->home);
    *result = (struct module_result){0};
}

static json_t *real_json(double number)
{
    return isfinite(number) ? json_real(number) : json_null();
}

json_t *module_result_json(const struct module_result *result)
{
    json_t *object = json_pack(
        "{so sI sI so so so sb so so so}", "name", json_from_text(result->name), "decisions",
        (json_int_t)result->decisions, "overrides", (json_int_t)result->overrides, "size",
        summary_cost_json(result->cost), "baseline_size", summary_cost_json(result->baseline),
        "reward", real_json(outcome_reward(result->cost, result->baseline)), "capped",
        result->capped, "error", result->failure ? json_from_text(result->failure) : json_null(),
        "caveat", json_from_text(result->caveat), "no_plugin", json_from_text(result->no_plugin));
    if (result->merging.gains || result->merging.losses)
        json_object_set_new(object, "mergeable",
                            json_pack("{sI sI}", "shrank", (json_int_t)result->merging.gains,
                                      "grew", (json_int_t)result->merging.losses));
    return object;
}

static double cost_at(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

static int64_t bytes_of(double figure)
{
    return fabs(figure) < 1e12 ? (int64_t)figure : 0;
}

bool module_result_parse(struct module_result *result, const json_t *object)
{
    const char *name = json_string_value(json_object_get(object, "name"));
    const char *failure = json_string_value(json_object_get(object, "error"));
    double cost = cost_at(object, "size");
    double baseline = cost_at(object, "baseline_size");
    const json_t *mergeable = json_object_get(object, "mergeable");
    if (!name || (!failure && isnan(cost - baseline)))
        return false;
    *result = (struct module_result){
        .name = string_copy(name),
        .decisions = json_integer_value(json_object_get(object, "decisions")),
        .overrides = json_integer_value(json_object_get(object, "overrides")),
        .cost = cost,
        .baseline = baseline,
        .capped = json_is_true(json_object_get(object, "capped")),
        .failure = string_copy(failure),
        .caveat = string_copy(json_string_value(json_object_get(object, "caveat"))),
        .no_plugin = string_copy(json_string_value(json_object_get(object, "no_plugin"))),
        .merging = {.change = bytes_of(cost - baseline),
                    .gains = bytes_of(cost_at(mergeable, "shrank")),
                    .losses = bytes_of(cost_at(mergeable, "grew"))},
    };
    return true;
}

void results_release(struct results *results)
{
    for (size_t i = 0; i < results->count; i++)
        module_result_release(&results->items[i]);
    free(results->items);
    strings_release(&results->unfinished);
    link_release(&results->link);
    *results = (struct results){0};
}

void results_add(struct results *results, struct module_result *result)
{
    results->items =
        memory_grow(results->items, &results->capacity, results->count + 1, sizeof *results->items);
    results->items[results->count++] = *result;
    *result = (struct module_result){0};
}

static int compare_reals(const void *left, const void *right)
{
    double first = *(const double *)left;
    double second = *(const double *)right;
    return (first > second) - (first < second);
}

static double growth(const struct module_result *result)
{
    return result->failure ? -INFINITY : result->cost - result->baseline;
}

static int compare_results(const void *left, const void *right)
{
    const struct module_result *first = left;
    const struct module_result *second = right;
    int order = compare_reals(&(double){growth(second)}, &(double){growth(first)});
    return order ? order : strcmp(first->name, second->name);
}

static int compare_linked(const void *left, const void *right)
{
    int64_t first = ((const struct module_result *)left)->linked_change;
    int64_t second = ((const struct module_result *)right)->linked_change;
    return first == second ? compare_results(left, right) : first > second ? -1 : 1;
}

static bool all_are_linked(const struct results *results)
{
    for (size_t i = 0; i < results->count; i++)
        if (!results->items[i].is_linked || results->items[i].failure)
            return false;
    return results->is_linked;
}

void results_rank(struct results *results)
{
    if (results->count)
        qsort(results->items, results->count, sizeof *results->items,
              all_are_linked(results) ? compare_linked : compare_results);
}

void results_forget_links(struct results *results)
{
    results->is_linked = false;
    for (size_t i = 0; i < results->count; i++) {
        results->items[i].is_linked = false;
        results->items[i].linked_change = 0;
    }
    results_rank(results);
}

bool results_lists(size_t measured, size_t top, size_t rank)
{
    return measured / 2 <= top || rank < top || rank >= measured - top;
}

struct totals results_totals(const struct results *results)
{
    struct totals totals = {.reward = NAN, .median_reward = NAN};
    double *rewards = memory_allocate(results->count + 1, sizeof *rewards);
    bool linked = all_are_linked(results);
    for (size_t i = 0; i < results->count; i++) {
        const struct module_result *result = &results->items[i];
        if (result->failure)
            continue;
        rewards[totals.measured++] = outcome_reward(result->cost, result->baseline);
        double change = linked ? (double)result->linked_change : growth(result);
        totals.grown += change > 0;
        totals.shrunk += change < 0;
        totals.uncertain += change != 0 && merging_could_turn(result->merging) &&
                            (result->merging.gains || result->merging.losses);
        totals.merging.change += bytes_of(growth(result));
        totals.merging.gains += result->merging.gains;
        totals.merging.losses += result->merging.losses;
        totals.capped += result->capped;
        totals.decisions += result->decisions;
        totals.largest = fmax(totals.largest, result->cost);
        totals.largest_baseline = fmax(totals.largest_baseline, result->baseline);
        totals.cost += result->cost;
        totals.baseline += result->baseline;
    }
    if (totals.measured) {
        qsort(rewards, totals.measured, sizeof *rewards, compare_reals);
        totals.reward = outcome_reward(totals.cost, totals.baseline);
        totals.median_reward =
            (rewards[(totals.measured - 1) / 2] + rewards[totals.measured / 2]) / 2;
    }
    free(rewards);
    return totals;
}

static const char *measure_name(const struct results *results)
{
    return results->scored ? "score" : "size";
}

static json_t *linked_json(bool known, int64_t bytes)
{
    return known ? json_integer(bytes) : json_null();
}

json_t *results_json(const struct results *results)
{
    struct totals totals = results_totals(results);
    json_t *modules = json_array();
    for (size_t i = 0; i < results->count; i++) {
        const struct module_result *result = &results->items[i];
        json_t *module = module_result_json(result);
        if (results->link.command)
            json_object_set_new(module, "linked_change",
                                linked_json(result->is_linked, result->linked_change));
        json_array_append_new(modules, module);
    }
    json_t *object = json_pack(
        "{ss so so so so sI so}", "measure", measure_name(results), "size",
        summary_cost_json(totals.cost), "baseline_size", summary_cost_json(totals.baseline),
        "reward", real_json(totals.reward), "median_reward", real_json(totals.median_reward),
        "failed", (json_int_t)(results->count - totals.measured), "modules", modules);
    if (results->link.command) {
        json_object_set_new(object, "linked_size",
                            linked_json(results->is_linked, results->linked));
        json_object_set_new(object, "linked_baseline_size",
                            linked_json(results->is_linked, results->linked_baseline));
    }
    return object;
}

void results_format_totals(const struct results *results, struct buffer *out)
{
    struct totals totals = results_totals(results);
    if (!totals.measured) {
        buffer_append_text(out, "no module was measured");
        return;
    }
    if (results->by_frame) {
        buffer_append_text(out, "largest frame ");
        summary_comparison(totals.largest, totals.largest_baseline, false, out);
        buffer_printf(out, "; reward %+.2f%% over the modules' largest", 100 * totals.reward);
        return;
    }
    if (results->is_linked) {
        double linked = (double)results->linked;
        double baseline = (double)results->linked_baseline;
        buffer_append_text(out, "linked ");
        summary_comparison(linked, baseline, false, out);
        buffer_printf(out, ", reward %+.2f%%; objects ", 100 * outcome_reward(linked, baseline));
        summary_change(totals.cost - totals.baseline, out);
        return;
    }
    summary_comparison(totals.cost, totals.baseline, results->scored, out);
    buffer_printf(out, "; reward %+.2f%% in total, %+.2f%% median", 100 * totals.reward,
                  100 * totals.median_reward);
}

static void add_number(struct table *table, void (*format)(double number, struct buffer *out),
                       double number)
{
    struct buffer text = {0};
    format(number, &text);
    table_add(table, "%s", text.data);
    buffer_release(&text);
}

static void format_count(double count, struct buffer *out)
{
    text_append_grouped(out, (int64_t)count);
}

static void add_module(struct table *table, const struct module_result *result)
{
    add_number(table, summary_change, growth(result));
    add_number(table, summary_cost, result->cost);
    add_number(table, summary_cost, result->baseline);
    table_add(table, "%+.2f%%", 100 * outcome_reward(result->cost, result->baseline));
    add_number(table, format_count, (double)result->decisions);
    add_number(table, format_count, (double)result->overrides);
    table_add(table, "%s%s", result->name, result->capped ? " (size cap)" : "");
}

void results_format_modules(const struct results *results, size_t top, struct buffer *out)
{
    struct table table = {.layout = results->is_linked ? "rrrrrrrl" : "rrrrrrl"};
    if (results->is_linked)
        table_add(&table, "linked");
    const char *headings[] = {"change",    results->by_frame ? "frame" : measure_name(results),
                              "baseline",  "reward",
                              "decisions", "overrides",
                              "module"};
    for (size_t i = 0; i < COUNT_OF(headings); i++)
        table_add(&table, "%s", headings[i]);
    size_t measured = results_totals(results).measured;
    for (size_t i = 0; i < measured; i++) {
        if (!results_lists(measured, top, i)) {
            strings_split(&table.cells, "... '' '' '' '' ''", NULL);
            if (results->is_linked)
                strings_add(&table.cells, "");
            table_add(&table, "%zu more; --top lists them", measured - 2 * top);
            i = measured - top;
        }
        if (results->is_linked && results->items[i].is_linked)
            add_number(&table, summary_change, (double)results->items[i].linked_change);
        else if (results->is_linked)
            table_add(&table, "?");
        add_module(&table, &results->items[i]);
    }
    table_take(&table, out);

    /* A reason needs the room that the numbers take. */
    table.layout = "rl";
    for (size_t i = measured; i < results->count; i++) {
        const char *failure = results->items[i].failure;
        bool repeats = i > measured && strcmp(failure, results->items[i - 1].failure) == 0;
        table_add(&table, "failed");
        table_add(&table, "%s: %s", results->items[i].name, repeats ? "likewise" : failure);
    }
    table_take(&table, out);
}
