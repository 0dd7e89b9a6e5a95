#include "mlgodb/analysis/lint.h"

#include <inttypes.h>
#include <stdio.h>

#include "mlgodb/base/text.h"
#include "mlgodb/policy/model_policy.h"
#include "mlgodb/wire/json.h"
#include "source.h"

static json_t *finding_json(const struct finding *finding)
{
    return json_pack("{s:s, s:s, s:o, s:I, s:I, s:s, s:o}", "check", finding->check, "severity",
                     severity_name(finding->severity), "feature",
                     finding->feature ? json_from_text(finding->feature) : json_null(), "count",
                     (json_int_t)finding->count, "first", (json_int_t)finding->first, "advisor",
                     advisor_get(finding->advisor)->name, "message",
                     json_from_text(finding->message));
}

static void print_json(const struct findings *findings, int64_t decisions)
{
    json_t *list = json_array();
    for (size_t i = 0; i < findings->count; i++)
        json_array_append_new(list, finding_json(&findings->items[i]));
    cli_print_json(json_pack("{s:o, s:I}", "findings", list, "decisions", (json_int_t)decisions));
}

static void append_count(struct buffer *out, int64_t count, const char *noun)
{
    text_append_grouped(out, count);
    buffer_printf(out, " %s%s", noun, count == 1 ? "" : "s");
}

/* A note mostly concerns every decision, so it gets one line. */
static void append_finding(struct buffer *out, const struct finding *finding,
                           struct timeline *timeline)
{
    buffer_printf(out, "%s: ", severity_name(finding->severity));
    if (finding->feature) {
        text_append_safe(out, finding->feature);
        buffer_append_text(out, ": ");
    }
    text_append_safe(out, finding->message);
    buffer_printf(out, " [%s]\n", finding->check);
    struct decision first = {0};
    if (finding->severity != SEVERITY_NOTE &&
        timeline_get(timeline, finding->first, &first, NULL)) {
        buffer_append_text(out, "    in ");
        append_count(out, finding->count, "decision");
        buffer_append_text(out, ", first in ");
        decision_describe(&first, out);
        buffer_append_byte(out, '\n');
    }
    decision_release(&first);
}

/* The most severe come last, next to the prompt. */
static void print_text(const struct findings *findings, struct timeline *timeline)
{
    struct buffer out = {0};
    int64_t counts[SEVERITIES] = {0};
    for (size_t severity = SEVERITIES; severity-- > 0;) {
        for (size_t i = 0; i < findings->count; i++) {
            if (findings->items[i].severity == severity) {
                append_finding(&out, &findings->items[i], timeline);
                counts[severity]++;
            }
        }
    }
    append_count(&out, timeline_count(timeline), "decision");
    for (enum severity severity = 0; severity < SEVERITIES; severity++) {
        buffer_append_text(&out, severity == 0 ? ": " : ", ");
        append_count(&out, counts[severity], severity_name(severity));
    }
    puts(out.data);
    buffer_release(&out);
}

static struct policies *load_models(const struct arguments *arguments, struct loop *loop,
                                    struct error *error)
{
    unsigned any = ADVISOR_BIT(ADVISOR_KINDS) - 1;
    struct policies *policies = cli_policies(arguments, loop, any, error);
    if (!policies)
        return NULL;
    for (enum advisor_kind kind = 0; kind < ADVISOR_KINDS; kind++)
        if (policy_is_model(policies_get(policies, kind, false)))
            return policies;
    error_set(error, "lint checks the inputs of a model, so --policy must be model:PATH");
    policies_free(policies);
    return NULL;
}

/* A model that meets no header of its advisor would otherwise pass unchecked. */
static bool models_apply(const struct policies *policies, const struct timeline *timeline,
                         struct error *error)
{
    size_t count = timeline_schema_count(timeline);
    for (size_t i = 0; i < count; i++) {
        enum advisor_kind kind = timeline_schema(timeline, i)->advisor->kind;
        if (policy_is_model(policies_get(policies, kind, false)))
            return true;
    }
    return count == 0 || FAIL(error, "the model is for another advisor than this file's, %s",
                              timeline_schema(timeline, 0)->advisor->name);
}

static bool add_to_lint(void *data, const struct decision *decision, struct error *error)
{
    (void)error;
    lint_add(data, decision);
    return true;
}

static bool find(const struct arguments *arguments, const struct source *source,
                 struct findings *findings, struct error *error)
{
    struct loop *loop = loop_new();
    struct policies *policies = NULL;
    bool fine = true;
    if (arguments_have(arguments, "policy")) {
        policies = load_models(arguments, loop, error);
        fine = policies && models_apply(policies, source->selection.timeline, error);
    }
    if (fine) {
        struct lint *lint = lint_new(
            &(struct lint_options){.vocabulary = source->vocabulary, .policies = policies});
        fine = selection_visit(&source->selection, add_to_lint, lint, error);
        lint_finish(lint, findings);
    }
    policies_free(policies);
    loop_free(loop);
    return fine;
}

static int run(const struct arguments *arguments)
{
    struct source source;
    struct findings findings = {0};
    struct error error;
    int status = EXIT_FINE;
    if (!source_open(&source, arguments, &error) || !find(arguments, &source, &findings, &error))
        status = cli_fail(EXIT_TROUBLE, &error);
    else if (arguments_have(arguments, "json"))
        print_json(&findings, timeline_count(source.selection.timeline));
    else
        print_text(&findings, source.selection.timeline);
    if (status == EXIT_FINE && findings.count > 0 && findings.items[0].severity != SEVERITY_NOTE)
        status = EXIT_FINDING;
    findings_release(&findings);
    return source_close(&source, status);
}

static const struct option_spec option_model = {
    .name = "policy",
    .type = OPTION_TEXT,
    .value = "model:PATH",
    .help = "also check that model's inputs against the features",
};

const struct subcommand subcommand_lint = {
    .name = "lint",
    .usage = "[FILE] [--vocab DIR] [--policy model:PATH] [OPTIONS]",
    .summary = "find faults in the features that a compiler sent",
    .example = "mlgodb lint training.log --vocab vocab",
    .options = (const struct option_spec *const[]){&option_vocab, &option_model, &option_branch,
                                                   &option_json, NULL},
    .most_operands = 1,
    .run = run,
};
