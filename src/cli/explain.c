/* `mlgodb explain`: which features sway a model most, over all recorded decisions. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "mlgodb/analysis/ranking.h"
#include "mlgodb/analysis/recorded_model.h"
#include "mlgodb/base/text.h"
#include "mlgodb/wire/json.h"
#include "source.h"

struct explanation {
    struct source source;
    bool as_json;
    struct policies *given; /* NULL without --policy */
    /* Otherwise, for the member in hand, each advisor's model, or NULL where it had none. */
    struct policies *recorded[ADVISOR_KINDS];
    struct ranking *ranking;
    int64_t unserved; /* decisions for which there is no model */
};

static void write_place(void *data, const struct decision *decision, struct buffer *out)
{
    const struct explanation *explanation = data;
    if (!explanation->as_json) {
        member_describe(explanation->source.member, decision, out);
        return;
    }
    buffer_printf(out, "\"index\":%" PRId64 ",", decision->index);
    member_format_place(explanation->source.member, decision, out);
}

static struct policy *model_for(const struct explanation *explanation, enum advisor_kind kind)
{
    const struct policies *policies =
        explanation->given ? explanation->given : explanation->recorded[kind];
    return policies ? policies_model(policies, kind) : NULL;
}

static bool open_recorded(void *data, const struct decision *decision, struct error *error)
{
    struct explanation *explanation = data;
    struct policies **policies = &explanation->recorded[decision->schema->advisor->kind];
    if (*policies || !recorded_model_answered(explanation->source.selection.timeline, decision))
        return true;
    *policies = recorded_model_open(explanation->source.selection.timeline, decision,
                                    "--policy model:PATH", error);
    return *policies != NULL;
}

static void close_recorded(struct explanation *explanation)
{
    for (size_t kind = 0; kind < ADVISOR_KINDS; kind++) {
        policies_free(explanation->recorded[kind]);
        explanation->recorded[kind] = NULL;
    }
}

static bool add_sample(void *data, const struct decision *decision, struct error *error)
{
    (void)error;
    ranking_sample(data, decision);
    return true;
}

/* The medians do not depend on --where, so that a decision has the effects that the debugger shows.
 */
static bool sample_member(void *data, struct source *source, struct error *error)
{
    struct explanation *explanation = data;
    struct selection all = {.timeline = source->selection.timeline,
                            .advisors = source->selection.advisors};
    if (explanation->given && !policies_prepare(explanation->given, all.timeline, error))
        return member_leave_out(&source->collection, source->member, error);
    return selection_visit(&all, add_sample, explanation->ranking, error);
}

static bool add_decision(void *data, const struct decision *decision, struct error *error)
{
    struct explanation *explanation = data;
    struct policy *model = model_for(explanation, decision->schema->advisor->kind);
    explanation->unserved += !model;
    return !model || ranking_add(explanation->ranking, model, decision, error) ||
           decision_blame(decision, error);
}

static bool explain_member(void *data, struct source *source, struct error *error)
{
    struct explanation *explanation = data;
    const struct selection *selection = &source->selection;
    bool fine = (explanation->given || !recorded_model_is_named(selection->timeline) ||
                 selection_visit(selection, open_recorded, explanation, error)) &&
                selection_visit(selection, add_decision, explanation, error);
    close_recorded(explanation);
    return fine;
}

static void append_real(struct buffer *out, const char *key, double value)
{
    buffer_printf(out, ",\"%s\":", key);
    number_format(number_from_real(value), out);
}

static void append_feature(struct buffer *out, const struct ranked_feature *feature)
{
    buffer_printf(out, "{\"advisor\":\"%s\",\"name\":", advisor_get(feature->advisor)->name);
    json_append_string(out, feature->name);
    if (feature->measured > 0)
        append_real(out, "effect", feature->magnitude);
    else
        buffer_append_text(out, ",\"effect\":null");
    buffer_printf(out,
                  ",\"flips\":%" PRId64 ",\"measured\":%" PRId64 ",\"unknown\":%" PRId64
                  ",\"input\":%s,\"largest\":",
                  feature->flips, feature->measured, feature->unmeasured,
                  feature->is_input ? "true" : "false");
    if (feature->place) {
        buffer_printf(out, "{%s", feature->place);
        append_real(out, "effect", feature->largest);
    }
    buffer_append_text(out, feature->place ? "}}" : "null}");
}

static void print_json(const struct explanation *explanation, int64_t decisions,
                       const struct ranked_feature *features, size_t count)
{
    struct buffer out = {0};
    for (size_t i = 0; i < count; i++) {
        buffer_append_text(&out, i == 0 ? "" : ",");
        append_feature(&out, &features[i]);
    }
    printf("{\"decisions\":%" PRId64 ",\"features\":[%s]", decisions, buffer_text(&out));
    collection_print_json(&explanation->source.collection);
    puts("}");
    buffer_release(&out);
}

static void add_row(struct table *table, const struct ranked_feature *feature)
{
    table_add(table, "%s", feature->name);
    table_add(table, feature->measured > 0 ? "%.4g" : "-", feature->magnitude);
    table_add(table, "%" PRId64, feature->flips);
    table_add(table, "%" PRId64, feature->unmeasured);
    table_add(table, feature->place ? "%+.4g" : "-", feature->largest);
    table_add(table, "%s", feature->place ? feature->place : feature->is_input ? "" : "unused");
}

static void print_text(const struct explanation *explanation, const struct ranked_feature *features,
                       size_t count)
{
    struct buffer heading = {0};
    for (size_t i = 0; i < count;) {
        enum advisor_kind kind = features[i].advisor;
        int64_t decisions = ranking_decisions(explanation->ranking, kind);
        buffer_clear(&heading);
        text_append_grouped(&heading, decisions);
        printf("%s%s: %s decision%s\n", i == 0 ? "" : "\n", advisor_get(kind)->name, heading.data,
               decisions == 1 ? "" : "s");
        struct table table = {.layout = "lrrrrl"};
        strings_split(&table.cells, "feature effect flips unknown largest at", NULL);
        for (; i < count && features[i].advisor == kind; i++)
            add_row(&table, &features[i]);
        cli_print_table(&table);
    }
    buffer_release(&heading);
    puts("The effect is how far the margin moves, on average, with the feature at its median.");
    collection_print_count(&explanation->source.collection);
}

static bool explain(const struct arguments *arguments, struct explanation *explanation,
                    struct loop *loop, struct error *error)
{
    struct source *source = &explanation->source;
    if (arguments_have(arguments, "policy")) {
        explanation->given = source_models(source, arguments, loop, "explain weighs", error);
        if (!explanation->given)
            return false;
    }
    if (!source_each(source, sample_member, explanation, error) ||
        !source_each(source, explain_member, explanation, error))
        return false;
    int64_t decisions = 0;
    for (enum advisor_kind kind = 0; kind < ADVISOR_KINDS; kind++)
        decisions += ranking_decisions(explanation->ranking, kind);
    if (decisions == 0)
        return FAIL(error,
                    explanation->given
                        ? "there are no such decisions for the model to explain"
                        : "no model answered any such decision, or none that the recording names; "
                          "name one with --policy model:PATH");
    if (explanation->unserved > 0)
        cli_say("warning: decisions that are left out, having no model: %" PRId64,
                explanation->unserved);
    size_t count;
    const struct ranked_feature *features = ranking_finish(explanation->ranking, &count);
    if (explanation->as_json)
        print_json(explanation, decisions, features, count);
    else
        print_text(explanation, features, count);
    return true;
}

static int run(const struct arguments *arguments)
{
    struct explanation explanation = {.as_json = arguments_have(arguments, "json")};
    explanation.ranking = ranking_new(write_place, &explanation);
    struct loop *loop = loop_new();
    struct error error;
    bool done = source_open(&explanation.source, arguments, &error) &&
                explain(arguments, &explanation, loop, &error);
    policies_free(explanation.given);
    loop_free(loop);
    ranking_free(explanation.ranking);
    return source_close(&explanation.source, done ? EXIT_FINE : cli_fail(EXIT_TROUBLE, &error));
}

static const struct option_spec option_model = {
    .name = "policy",
    .type = OPTION_TEXT,
    .value = "model:PATH",
    .help = "that model, not the one that was recorded",
};

const struct subcommand subcommand_explain = {
    .name = "explain",
    .usage = "[FILE...|FOLDER] [--policy model:PATH] [OPTIONS]",
    .summary = "rank the features by how much they sway a model",
    .example = "mlgodb explain results --policy model:saved_policy",
    .options =
        (const struct option_spec *const[]){&option_model, &option_where, &option_only_advisor,
                                            &option_module, &option_branch, &option_json, NULL},
    .most_operands = SIZE_MAX,
    .run = run,
};
