/* `mlgodb eval`: what a policy would advise for recorded decisions. No compiler runs. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "source.h"

struct evaluation {
    struct timeline *timeline;
    struct loop *loop;
    struct policies *policies;
    bool as_json;
    bool woken;
    bool output_failed;
    struct buffer advice;
    struct buffer text; /* one line, or with --json the list so far */
    int64_t decisions;
    int64_t differences; /* from the recorded advice */
    int64_t illegal;
    struct error first_illegal;
};

static void wake(void *data)
{
    ((struct evaluation *)data)->woken = true;
}

static bool ask(struct evaluation *evaluation, const struct decision *decision, struct error *error)
{
    struct question question = {
        .timeline = evaluation->timeline, .decision = decision, .wake = wake, .data = evaluation};
    for (;;) {
        evaluation->woken = false;
        enum policy_result result =
            policies_ask(evaluation->policies, &question, &evaluation->advice, error);
        if (result != POLICY_PENDING)
            return result == POLICY_ANSWERED || decision_blame(decision, error);
        while (!evaluation->woken)
            loop_once(evaluation->loop, -1);
    }
}

static bool evaluate(void *data, const struct decision *decision, struct error *error)
{
    struct evaluation *evaluation = data;
    if (!ask(evaluation, decision, error))
        return false;
    const struct schema *schema = decision->schema;
    const struct buffer *advice = &evaluation->advice;
    struct error *reason = evaluation->illegal ? NULL : &evaluation->first_illegal;
    if (!schema->advisor->check(schema, decision->features, advice->data, reason) &&
        !evaluation->illegal++)
        decision_blame(decision, reason);
    evaluation->differences +=
        decision->advice && memcmp(decision->advice, advice->data, advice->length) != 0;
    struct buffer *text = &evaluation->text;
    if (evaluation->as_json) {
        buffer_printf(text,
                      "%s{\"index\":%" PRId64 ",\"advice\":", evaluation->decisions++ ? "," : "",
                      decision->index);
        tensor_format_json(schema->advice, advice->data, text);
        buffer_append_byte(text, '}');
        return true;
    }
    buffer_clear(text);
    tensor_format(schema->advice, advice->data, text);
    evaluation->output_failed = puts(buffer_text(text)) == EOF;
    return !evaluation->output_failed;
}

/* The unknown advisor is always among them. That tells a policy to check its features against the
 * headers, which are at hand, and not against the glossary. */
static unsigned advisors_in(const struct selection *selection)
{
    unsigned advisors = 0;
    for (size_t i = 0; i < timeline_schema_count(selection->timeline); i++) {
        const struct schema *schema = timeline_schema(selection->timeline, i);
        if (selection_has_schema(selection, schema))
            advisors |= ADVISOR_BIT(schema->advisor->kind);
    }
    return advisors ? advisors | ADVISOR_BIT(ADVISOR_UNKNOWN) : ADVISOR_BIT(ADVISOR_KINDS) - 1;
}

static void report(const struct evaluation *evaluation)
{
    if (evaluation->as_json)
        printf("{\"decisions\":%" PRId64 ",\"differences\":%" PRId64 ",\"illegal\":%" PRId64
               ",\"answers\":[%s]}\n",
               evaluation->decisions, evaluation->differences, evaluation->illegal,
               buffer_text(&evaluation->text));
    if (evaluation->illegal)
        cli_say("warning: illegal advice, which a compile would refuse, for %" PRId64
                " decision%s; the first is %s",
                evaluation->illegal, evaluation->illegal == 1 ? "" : "s",
                evaluation->first_illegal.message);
    struct buffer lines = {0};
    policies_report(evaluation->policies, &lines);
    if (lines.length)
        cli_say("%s", lines.data);
    buffer_release(&lines);
}

static bool evaluate_all(const struct arguments *arguments, const struct selection *selection,
                         struct error *error)
{
    struct evaluation evaluation = {.timeline = selection->timeline,
                                    .loop = loop_new(),
                                    .as_json = arguments_have(arguments, "json")};
    unsigned advisors = advisors_in(selection);
    evaluation.policies = cli_policies(arguments, evaluation.loop, advisors, error);
    bool done = evaluation.policies &&
                policies_prepare(evaluation.policies, selection->timeline, error) &&
                selection_visit(selection, evaluate, &evaluation, error);
    if (done)
        report(&evaluation);
    policies_free(evaluation.policies);
    loop_free(evaluation.loop);
    buffer_release(&evaluation.advice);
    buffer_release(&evaluation.text);
    /* main tells a reader that has left from a full disk. */
    return done || evaluation.output_failed;
}

static int run(const struct arguments *arguments)
{
    if (!arguments_have(arguments, "policy"))
        return cli_usage_error(arguments, "eval needs --policy");
    struct source source;
    struct error error;
    bool done = source_open(&source, arguments, &error) &&
                evaluate_all(arguments, &source.selection, &error);
    return source_close(&source, done ? EXIT_FINE : cli_fail(EXIT_TROUBLE, &error));
}

static const struct option_spec option_reply_timeout = {
    .name = "timeout",
    .type = OPTION_NUMBER,
    .value = "SECONDS",
    .help = "bound each reply of an exec: policy",
};

const struct subcommand subcommand_eval = {
    .name = "eval",
    .usage = "[FILE] --policy [ADVISOR=]SPEC [OPTIONS]",
    .summary = "print a policy's advice for each recorded decision",
    .example = "mlgodb eval training.log --policy model:saved_policy",
    .options =
        (const struct option_spec *const[]){&option_policy, &option_where, &option_only_advisor,
                                            &option_module, &option_branch, &option_sites,
                                            &option_reply_timeout, &option_json, NULL},
    .most_operands = 1,
    .run = run,
};
