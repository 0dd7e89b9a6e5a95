/* The whole comes first. Each module is then read again by itself, and so is each context, after a
 * pass that notes where its decisions lie. So only one part's statistics are in memory at a time.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "mlgodb/analysis/buckets_writer.h"
#include "mlgodb/wire/json.h"
#include "source.h"
#include "stats_report.h"

/* Neighbouring decisions of one context. */
struct stretch {
    size_t context;
    int64_t start;
    int64_t end;
};

struct survey {
    bool as_json;
    struct stats *stats;
    struct stats *padded; /* for --buckets, while the whole is read; else NULL */
    size_t printed;       /* parts of the list in hand */
    struct names contexts;
    struct stretch *stretches;
    size_t count;
    size_t capacity;
};

static bool add_to_stats(void *data, const struct decision *decision, struct error *error)
{
    (void)error;
    struct survey *survey = data;
    stats_add(survey->stats, decision);
    if (survey->padded)
        stats_add(survey->padded, decision);
    return true;
}

static bool add_to_stretches(void *data, const struct decision *decision, struct error *error)
{
    (void)error;
    struct survey *survey = data;
    const char *name = decision_function(decision);
    size_t context = names_add(&survey->contexts, name, strlen(name));
    if (survey->count == 0 || survey->stretches[survey->count - 1].context != context) {
        survey->stretches = memory_grow(survey->stretches, &survey->capacity, survey->count + 1,
                                        sizeof *survey->stretches);
        survey->stretches[survey->count++] =
            (struct stretch){.context = context, .start = decision->index};
    }
    survey->stretches[survey->count - 1].end = decision->index + 1;
    return true;
}

static int compare_stretches(const void *left, const void *right)
{
    const struct stretch *one = left;
    const struct stretch *other = right;
    if (one->context != other->context)
        return one->context < other->context ? -1 : 1;
    return (one->start > other->start) - (one->start < other->start);
}

static void start_part(struct survey *survey)
{
    stats_free(survey->stats);
    survey->stats = stats_new();
}

static void print_part(const struct source *source, struct survey *survey, const char *context)
{
    const char *module = source->member->name;
    if (!survey->as_json) {
        stats_print_tables(survey->stats, module, context, source->vocabulary);
        return;
    }
    struct buffer keys = {0};
    if (module) {
        buffer_append_text(&keys, "\"module_name\":");
        json_append_string(&keys, module);
        buffer_append_byte(&keys, ',');
    }
    if (context) {
        buffer_append_text(&keys, "\"context\":");
        json_append_string(&keys, context);
        buffer_append_byte(&keys, ',');
    }
    printf("%s{%s", survey->printed++ ? "," : "", buffer_text(&keys));
    stats_print_json(survey->stats, source->vocabulary);
    putchar('}');
    buffer_release(&keys);
}

static bool print_module(void *data, struct source *source, struct error *error)
{
    struct survey *survey = data;
    start_part(survey);
    bool fine = selection_visit(&source->selection, add_to_stats, survey, error);
    if (fine)
        print_part(source, survey, NULL);
    return fine;
}

static bool print_contexts(void *data, struct source *source, struct error *error)
{
    struct survey *survey = data;
    names_release(&survey->contexts);
    survey->count = 0;
    if (!selection_visit(&source->selection, add_to_stretches, survey, error))
        return false;
    if (survey->count > 0)
        qsort(survey->stretches, survey->count, sizeof *survey->stretches, compare_stretches);
    size_t at = 0;
    for (size_t context = 0; context < survey->contexts.count && !ferror(stdout); context++) {
        start_part(survey);
        for (; at < survey->count && survey->stretches[at].context == context; at++)
            if (!selection_visit_range(&source->selection, survey->stretches[at].start,
                                       survey->stretches[at].end, add_to_stats, survey, error))
                return false;
        print_part(source, survey, survey->contexts.items[context].text);
    }
    return true;
}

static bool print_parts(struct source *source, struct survey *survey, const char *key,
                        member_visitor *print, struct error *error)
{
    survey->printed = 0;
    if (survey->as_json)
        printf(",\"%s\":[", key);
    bool fine = source_each(source, print, survey, error);
    fputs(survey->as_json ? "]" : "", stdout);
    return fine;
}

static bool read_whole(struct source *source, struct survey *survey, const char *folder,
                       struct error *error)
{
    struct strings warnings = {0};
    survey->padded = folder ? stats_new_with_padding() : NULL;
    bool fine = source_visit(source, add_to_stats, survey, error) &&
                (!folder || buckets_write(survey->padded, folder, &warnings, error));
    for (size_t i = 0; i < warnings.count; i++)
        cli_say("warning: %s", warnings.items[i]);
    strings_release(&warnings);
    stats_free(survey->padded);
    survey->padded = NULL;
    return fine;
}

static bool report(const struct arguments *arguments, struct source *source, struct survey *survey,
                   struct error *error)
{
    bool per_module = arguments_have(arguments, "per-module");
    if (per_module && !source->collection.several)
        return FAIL(error, "--per-module needs several files or a results folder");
    if (!read_whole(source, survey, arguments_text(arguments, "buckets"), error))
        return false;
    if (survey->as_json) {
        putchar('{');
        stats_print_json(survey->stats, source->vocabulary);
        collection_print_json(&source->collection);
    } else {
        stats_print_tables(survey->stats, NULL, NULL, source->vocabulary);
        collection_print_count(&source->collection);
    }
    bool fine = (!per_module || print_parts(source, survey, "modules", print_module, error)) &&
                (!arguments_have(arguments, "per-context") ||
                 print_parts(source, survey, "contexts", print_contexts, error));
    fputs(survey->as_json ? "}\n" : "", stdout);
    return fine;
}

static int run(const struct arguments *arguments)
{
    struct source source;
    struct survey survey = {.as_json = arguments_have(arguments, "json"), .stats = stats_new()};
    struct error error;
    bool done =
        source_open(&source, arguments, &error) && report(arguments, &source, &survey, &error);
    stats_free(survey.stats);
    names_release(&survey.contexts);
    free(survey.stretches);
    return source_close(&source, done ? EXIT_FINE : cli_fail(EXIT_TROUBLE, &error));
}

static const struct option_spec option_per_module = {
    .name = "per-module",
    .type = OPTION_FLAG,
    .help = "also for each file, or each module of a folder",
};
static const struct option_spec option_buckets = {
    .name = "buckets",
    .type = OPTION_TEXT,
    .value = "DIR",
    .help = "write the FEATURE.buckets files that a trainer needs",
};
static const struct option_spec option_per_context = {
    .name = "per-context",
    .type = OPTION_FLAG,
    .help = "also for each context; for the inliner, each caller",
};

const struct subcommand subcommand_stats = {
    .name = "stats",
    .usage = "[FILE...|FOLDER] [--where EXPR] [--buckets DIR] [OPTIONS]",
    .summary = "show how the values of each feature are spread",
    .example = "mlgodb stats training.log --where 'advice == 1'",
    .options =
        (const struct option_spec *const[]){&option_per_context, &option_per_module,
                                            &option_buckets, &option_where, &option_only_advisor,
                                            &option_module, &option_branch, &option_vocab,
                                            &option_json, NULL},
    .most_operands = SIZE_MAX,
    .run = run,
};
