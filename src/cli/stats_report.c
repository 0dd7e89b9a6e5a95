#include "stats_report.h"

#include <inttypes.h>
#include <langinfo.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "mlgodb/base/text.h"
#include "mlgodb/cli/subcommand.h"
#include "mlgodb/wire/json.h"

enum {
    BINS = 10,
    LEVELS = 8,
};

/* Tables */

static void add_histogram(struct table *table, struct stats *stats, size_t feature)
{
    static const char *const glyphs[][LEVELS + 1] = {
        {" ", ".", ":", "-", "=", "+", "*", "%", "#"},
        {" ", "\u2581", "\u2582", "\u2583", "\u2584", "\u2585", "\u2586", "\u2587", "\u2588"},
    };
    bool unicode = strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
    int64_t bins[BINS];
    int64_t tallest = 1;
    stats_histogram(stats, feature, bins, BINS);
    for (size_t i = 0; i < BINS; i++)
        tallest = bins[i] > tallest ? bins[i] : tallest;
    struct buffer text = {0};
    for (size_t i = 0; i < BINS; i++)
        buffer_append_text(&text, glyphs[unicode][(bins[i] * LEVELS + tallest - 1) / tallest]);
    table_add(table, "%s", text.data);
    buffer_release(&text);
}

static void append_rounded(struct buffer *text, double value)
{
    if (fabs(value) >= 1e3 && fabs(value) < 1e9)
        buffer_printf(text, "%.0f", value);
    else
        buffer_printf(text, "%.3g", value);
}

static void add_value(struct table *table, const struct feature_summary *summary,
                      struct number value, bool estimated, const struct buckets *buckets)
{
    struct buffer text = {0};
    buffer_append_text(&text, estimated ? "~" : "");
    if (value.kind == NUMBER_REAL)
        append_rounded(&text, value.real);
    else
        number_format(value, &text);
    if (buckets)
        buffer_printf(&text, " (%.2f)", buckets_quantile(buckets, number_to_real(value)));
    table_add(table, "%s", summary->finite > 0 ? text.data : "-");
    buffer_release(&text);
}

/* Only all and none are shown as 100% and 0%. */
static void add_share(struct table *table, int64_t part, int64_t whole)
{
    double percent = whole > 0 ? 100 * (double)part / (double)whole : 0;
    if (part > 0 && part < whole && (percent < 1 || percent > 99))
        table_add(table, "%s", percent < 1 ? "<1%" : ">99%");
    else
        table_add(table, "%.0f%%", percent);
}

static void add_row(struct table *table, struct stats *stats, size_t feature,
                    const struct vocabulary *vocabulary)
{
    static const enum quantile shown[] = {QUANTILE_25, QUANTILE_50, QUANTILE_75, QUANTILE_95};
    const struct feature_summary *summary = stats_summary(stats, feature);
    const struct buckets *buckets = vocabulary_find(vocabulary, summary->spec->name);
    table_add(table, "%s", summary->spec->name);
    table_add(table, "%" PRId64, summary->count);
    add_value(table, summary, summary->least, false, buckets);
    for (size_t i = 0; i < COUNT_OF(shown); i++)
        add_value(table, summary, summary->quantiles[shown[i]], summary->estimated, buckets);
    add_value(table, summary, summary->most, false, buckets);
    add_value(table, summary, number_from_real(summary->mean), false, NULL);
    table_add(table, "%s%" PRId64, summary->estimated ? "~" : "", summary->distinct);
    add_share(table, summary->zeros, summary->count);
    table_add(table, "%" PRId64, summary->nans);
    table_add(table, "%" PRId64, summary->infinities);
    add_histogram(table, stats, feature);
}

static void print_heading(enum advisor_kind kind, const char *module, const char *context,
                          int64_t decisions)
{
    struct buffer line = {0};
    buffer_append_text(&line, advisor_get(kind)->name);
    if (context) {
        char *name = text_demangle(*context ? context : "\"\"", true);
        buffer_append_text(&line, " in ");
        text_append_safe(&line, name);
        free(name);
    }
    if (module) {
        buffer_append_text(&line, context ? " of " : " in ");
        text_append_safe(&line, module);
    }
    buffer_append_text(&line, ": ");
    text_append_grouped(&line, decisions);
    printf("%s decision%s%s\n", line.data, decisions == 1 ? "" : "s",
           advisor_get(kind)->has_candidates ? "; masked positions count only in mask" : "");
    buffer_release(&line);
}

static void print_table(struct stats *stats, enum advisor_kind kind,
                        const struct vocabulary *vocabulary)
{
    struct table table = {.layout = "lrrrrrrrrrrrrl"};
    bool estimated = false;
    strings_split(&table.cells,
                  "feature count min 25% median 75% 95% max mean distinct zeros nan inf histogram",
                  NULL);
    for (size_t i = 0; i < stats_feature_count(stats); i++) {
        if (stats_summary(stats, i)->advisor == kind) {
            add_row(&table, stats, i, vocabulary);
            estimated |= stats_summary(stats, i)->estimated;
        }
    }
    cli_print_table(&table);
    if (estimated)
        puts("~ marks an estimate, where there are too many distinct values to keep.");
    if (vocabulary)
        puts("In brackets is a value's quantile in the training data.");
}

void stats_print_tables(struct stats *stats, const char *module, const char *context,
                        const struct vocabulary *vocabulary)
{
    bool first = !module && !context;
    for (enum advisor_kind kind = 0; kind < ADVISOR_KINDS; kind++) {
        if (stats_decisions(stats, kind) == 0)
            continue;
        if (!first)
            putchar('\n');
        first = false;
        print_heading(kind, module, context, stats_decisions(stats, kind));
        print_table(stats, kind, vocabulary);
    }
    if (first)
        puts("no decisions");
}

/* JSON, written by hand because jansson holds no uint64 and many contexts would not fit in it */

static void append_value(struct buffer *out, const struct feature_summary *summary,
                         struct number value, const struct buckets *buckets)
{
    if (summary->finite == 0)
        buffer_append_text(out, "null");
    else if (buckets)
        number_format(number_from_real(buckets_quantile(buckets, number_to_real(value))), out);
    else
        number_format(value, out);
}

/* With buckets, each value's quantile in the training data takes its place. */
static void append_spread(struct buffer *out, const struct feature_summary *summary,
                          const struct buckets *buckets)
{
    buffer_append_text(out, "\"min\":");
    append_value(out, summary, summary->least, buckets);
    buffer_append_text(out, ",\"max\":");
    append_value(out, summary, summary->most, buckets);
    buffer_append_text(out, ",\"mean\":");
    append_value(out, summary, number_from_real(summary->mean), buckets);
    for (enum quantile quantile = 0; quantile < QUANTILES; quantile++) {
        buffer_printf(out, "%s\"%d\":", quantile == 0 ? ",\"quantiles\":{" : ",",
                      quantile_percent(quantile));
        append_value(out, summary, summary->quantiles[quantile], buckets);
    }
    buffer_append_byte(out, '}');
}

static void append_feature(struct buffer *out, struct stats *stats, size_t feature,
                           const struct vocabulary *vocabulary)
{
    const struct feature_summary *summary = stats_summary(stats, feature);
    buffer_printf(out, "{\"advisor\":\"%s\",\"name\":", advisor_get(summary->advisor)->name);
    json_append_string(out, summary->spec->name);
    buffer_printf(out, ",\"type\":\"%s\",\"count\":%" PRId64 ",",
                  element_type_name(summary->spec->type), summary->count);
    append_spread(out, summary, NULL);
    buffer_printf(out,
                  ",\"distinct\":%" PRId64 ",\"zeros\":%" PRId64 ",\"nan\":%" PRId64
                  ",\"inf\":%" PRId64 ",\"estimated\":%s",
                  summary->distinct, summary->zeros, summary->nans, summary->infinities,
                  summary->estimated ? "true" : "false");
    int64_t bins[BINS];
    stats_histogram(stats, feature, bins, BINS);
    for (size_t i = 0; i < BINS; i++)
        buffer_printf(out, "%s%" PRId64, i == 0 ? ",\"histogram\":[" : ",", bins[i]);
    buffer_append_byte(out, ']');
    const struct buckets *buckets = vocabulary_find(vocabulary, summary->spec->name);
    if (buckets) {
        buffer_append_text(out, ",\"vocabulary\":{");
        append_spread(out, summary, buckets);
        buffer_append_byte(out, '}');
    }
    buffer_append_byte(out, '}');
}

void stats_print_json(struct stats *stats, const struct vocabulary *vocabulary)
{
    int64_t decisions = 0;
    for (enum advisor_kind kind = 0; kind < ADVISOR_KINDS; kind++)
        decisions += stats_decisions(stats, kind);
    struct buffer out = {0};
    for (size_t i = 0; i < stats_feature_count(stats); i++) {
        buffer_append_text(&out, i == 0 ? "" : ",");
        append_feature(&out, stats, i, vocabulary);
    }
    printf("\"decisions\":%" PRId64 ",\"features\":[%s]", decisions, buffer_text(&out));
    buffer_release(&out);
}
