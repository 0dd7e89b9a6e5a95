/* With --per-context, the first pass notes where each context's decisions lie, and each is then
 * read again by itself. So only one context's statistics are in memory at a time. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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
    struct stats *stats;
    struct names contexts;
    struct stretch *stretches;
    size_t count;
    size_t capacity;
};

static bool add_to_stats(void *data, const struct decision *decision, struct error *error)
{
    (void)error;
    stats_add(((struct survey *)data)->stats, decision);
    return true;
}

static bool add_with_context(void *data, const struct decision *decision, struct error *error)
{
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
    return add_to_stats(data, decision, error);
}

static int compare_stretches(const void *left, const void *right)
{
    const struct stretch *one = left;
    const struct stretch *other = right;
    if (one->context != other->context)
        return one->context < other->context ? -1 : 1;
    return (one->start > other->start) - (one->start < other->start);
}

static void print_context(const struct source *source, const struct survey *survey, size_t context,
                          bool as_json)
{
    const char *name = survey->contexts.items[context].text;
    if (!as_json) {
        stats_print_tables(survey->stats, name, source->vocabulary);
        return;
    }
    struct buffer quoted = {0};
    json_append_string(&quoted, name);
    printf("%s{\"context\":%s,", context == 0 ? "" : ",", quoted.data);
    stats_print_json(survey->stats, source->vocabulary);
    putchar('}');
    buffer_release(&quoted);
}

static bool print_contexts(const struct source *source, struct survey *survey, bool as_json,
                           struct error *error)
{
    if (survey->count > 0)
        qsort(survey->stretches, survey->count, sizeof *survey->stretches, compare_stretches);
    size_t at = 0;
    for (size_t context = 0; context < survey->contexts.count && !ferror(stdout); context++) {
        stats_free(survey->stats);
        survey->stats = stats_new();
        for (; at < survey->count && survey->stretches[at].context == context; at++)
            if (!selection_visit_range(&source->selection, survey->stretches[at].start,
                                       survey->stretches[at].end, add_to_stats, survey, error))
                return false;
        print_context(source, survey, context, as_json);
    }
    return true;
}

static bool report(const struct source *source, struct survey *survey, bool per_context,
                   bool as_json, struct error *error)
{
    if (!selection_visit(&source->selection, per_context ? add_with_context : add_to_stats, survey,
                         error))
        return false;
    if (!as_json) {
        stats_print_tables(survey->stats, NULL, source->vocabulary);
        return print_contexts(source, survey, false, error);
    }
    putchar('{');
    stats_print_json(survey->stats, source->vocabulary);
    fputs(per_context ? ",\"contexts\":[" : "", stdout);
    bool fine = print_contexts(source, survey, true, error);
    puts(per_context ? "]}" : "}");
    return fine;
}

static int run(const struct arguments *arguments)
{
    struct source source;
    struct survey survey = {.stats = stats_new()};
    struct error error;
    bool done = source_open(&source, arguments, &error) &&
                report(&source, &survey, arguments_have(arguments, "per-context"),
                       arguments_have(arguments, "json"), &error);
    stats_free(survey.stats);
    names_release(&survey.contexts);
    free(survey.stretches);
    return source_close(&source, done ? EXIT_FINE : cli_fail(EXIT_TROUBLE, &error));
}

static const struct option_spec option_per_context = {
    .name = "per-context",
    .type = OPTION_FLAG,
    .help = "also for each context; for the inliner, each caller",
};

const struct subcommand subcommand_stats = {
    .name = "stats",
    .usage = "[FILE] [--per-context] [--where EXPR] [--vocab DIR] [OPTIONS]",
    .summary = "show how the values of each feature are spread",
    .example = "mlgodb stats training.log --where 'advice == 1'",
    .options =
        (const struct option_spec *const[]){&option_per_context, &option_where,
                                            &option_only_advisor, &option_module, &option_branch,
                                            &option_vocab, &option_json, NULL},
    .most_operands = 1,
    .run = run,
};
