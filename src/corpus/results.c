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
    *result = (struct module_result){0};
}

static json_t *real_json(double number)
{
    return isfinite(number) ? json_real(number) : json_null();
}

json_t *module_result_json(const struct module_result *result)
{
    return json_pack(
        "{so sI sI so so so sb so so so}", "name", json_from_text(result->name), "decisions",
        (json_int_t)result->decisions, "overrides", (json_int_t)result->overrides, "size",
        summary_cost_json(result->cost), "baseline_size", summary_cost_json(result->baseline),
        "reward", real_json(outcome_reward(result->cost, result->baseline)), "capped",
        result->capped, "error", result->failure ? json_from_text(result->failure) : json_null(),
        "caveat", json_from_text(result->caveat), "no_plugin", json_from_text(result->no_plugin));
}

static double cost_at(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

bool module_result_parse(struct module_result *result, const json_t *object)
{
    const char *name = json_string_value(json_object_get(object, "name"));
    const char *failure = json_string_value(json_object_get(object, "error"));
    double cost = cost_at(object, "size");
    double baseline = cost_at(object, "baseline_size");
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
    };
    return true;
}

void results_release(struct results *results)
{
    for (size_t i = 0; i < results->count; i++)
        module_result_release(&results->items[i]);
    free(results->items);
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

void results_rank(struct results *results)
{
    if (results->count)
        qsort(results->items, results->count, sizeof *results->items, compare_results);
}

struct totals results_totals(const struct results *results)
{
    struct totals totals = {.reward = NAN, .median_reward = NAN};
    double *rewards = memory_allocate(results->count + 1, sizeof *rewards);
    for (size_t i = 0; i < results->count; i++) {
        const struct module_result *result = &results->items[i];
        if (result->failure)
            continue;
        rewards[totals.measured++] = outcome_reward(result->cost, result->baseline);
        totals.grown += growth(result) > 0;
        totals.shrunk += growth(result) < 0;
        totals.capped += result->capped;
        totals.decisions += result->decisions;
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

json_t *results_json(const struct results *results)
{
    struct totals totals = results_totals(results);
    json_t *modules = json_array();
    for (size_t i = 0; i < results->count; i++)
        json_array_append_new(modules, module_result_json(&results->items[i]));
    return json_pack("{ss so so so so sI so}", "measure", measure_name(results), "size",
                     summary_cost_json(totals.cost), "baseline_size",
                     summary_cost_json(totals.baseline), "reward", real_json(totals.reward),
                     "median_reward", real_json(totals.median_reward), "failed",
                     (json_int_t)(results->count - totals.measured), "modules", modules);
}

void results_format_totals(const struct results *results, struct buffer *out)
{
    struct totals totals = results_totals(results);
    if (!totals.measured) {
        buffer_append_text(out, "no module was measured");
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
    struct table table = {.layout = "rrrrrrl"};
    const char *headings[] = {"change",    measure_name(results), "baseline", "reward",
                              "decisions", "overrides",           "module"};
    for (size_t i = 0; i < COUNT_OF(headings); i++)
        table_add(&table, "%s", headings[i]);
    size_t measured = results_totals(results).measured;
    for (size_t i = 0; i < measured; i++) {
        if (i == top && measured / 2 > top) {
            strings_split(&table.cells, "... '' '' '' '' ''", NULL);
            table_add(&table, "%zu more; --top lists them", measured - 2 * top);
            i = measured - top;
        }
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
