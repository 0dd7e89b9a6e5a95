/* `mlgodb eval`: what a policy would advise for recorded decisions. No compiler runs. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "mlgodb/analysis/margins.h"
#include "source.h"

struct evaluation {
    const struct arguments *arguments;
    struct source source;
    struct loop *loop;
    struct policies *policies; /* new for each member, as they are for each compile */
    bool as_json;
    bool with_scores;
    bool woken;
    bool output_failed;
    struct buffer advice;
    struct model_scores scores;
    struct buffer text;    /* one line, or with --json the member's part of the list */
    struct buffer remarks; /* of the policies */
    bool list_is_open;     /* on standard output */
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
    struct question question = {.timeline = evaluation->source.selection.timeline,
                                .decision = decision,
                                .wake = wake,
                                .data = evaluation};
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

static void append_reals(const struct evaluation *evaluation, const double *values, size_t count,
                         struct buffer *out)
{
    struct tensor_spec spec = {.type = ELEMENT_DOUBLE, .count = 1};
    for (size_t i = 0; i < count; i++) {
        buffer_append_text(out, i == 0 ? "" : ",");
        (evaluation->as_json ? tensor_format_json : tensor_format)(&spec, &values[i], out);
    }
}

static bool append_scores(struct evaluation *evaluation, const struct decision *decision,
                          struct error *error)
{
    struct buffer *text = &evaluation->text;
    struct model_scores *scores = &evaluation->scores;
    bool as_json = evaluation->as_json;
    struct policy *policy = policies_model(evaluation->policies, decision->schema->advisor->kind);
    if (!policy) {
        buffer_append_text(text, as_json ? ",\"margin\":null,\"scores\":null" : "\t-\t-");
        return true;
    }
    if (!model_policy_scores(policy, decision, scores, error))
        return decision_blame(decision, error);
    buffer_append_text(text, as_json ? ",\"margin\":" : "\t");
    if (scores->chosen < 0)
        buffer_append_text(text, as_json ? "null" : "-");
    else
        append_reals(evaluation, &(double){model_scores_lead(scores, decision, scores->chosen)}, 1,
                     text);
    buffer_append_text(text, as_json ? ",\"scores\":[" : "\t");
    append_reals(evaluation, scores->values, scores->count, text);
    buffer_append_text(text, as_json ? "]" : "");
    return true;
}

static void append_answer(struct evaluation *evaluation, const struct decision *decision)
{
    const struct member *member = evaluation->source.member;
    struct buffer *text = &evaluation->text;
    if (evaluation->as_json) {
        buffer_printf(text,
                      "%s{\"index\":%" PRId64 ",\"advice\":", evaluation->decisions ? "," : "",
                      decision->index);
        tensor_format_json(decision->schema->advice, evaluation->advice.data, text);
        if (member->name) {
            buffer_append_byte(text, ',');
            member_format_place(member, decision, text);
        }
        return;
    }
    buffer_clear(text);
    if (member->name) {
        member_describe(member, decision, text);
        buffer_append_byte(text, '\t');
    }
    tensor_format(decision->schema->advice, evaluation->advice.data, text);
}

static void judge(struct evaluation *evaluation, const struct decision *decision)
{
    const struct schema *schema = decision->schema;
    const struct buffer *advice = &evaluation->advice;
    struct error *reason = evaluation->illegal ? NULL : &evaluation->first_illegal;
    if (!schema->advisor->check(schema, decision->features, advice->data, reason) &&
        !evaluation->illegal++) {
        struct buffer place = {0};
        member_describe(evaluation->source.member, decision, &place);
        error_prefix(reason, "%s", place.data);
        buffer_release(&place);
    }
    /* A trace has the priority that the compiler got, and a log may have the model's own. */
    if (decision->advice && memcmp(decision->advice, advice->data, advice->length) != 0) {
        schema->advisor->saturate(schema, advice->data);
        evaluation->differences += memcmp(decision->advice, advice->data, advice->length) != 0;
    }
    evaluation->decisions++;
}

static bool evaluate(void *data, const struct decision *decision, struct error *error)
{
    struct evaluation *evaluation = data;
    if (!ask(evaluation, decision, error))
        return false;
    append_answer(evaluation, decision);
    judge(evaluation, decision);
    if (evaluation->with_scores && !append_scores(evaluation, decision, error))
        return false;
    if (evaluation->as_json)
        buffer_append_byte(&evaluation->text, '}');
    else
        evaluation->output_failed = puts(evaluation->text.data) == EOF;
    return !evaluation->output_failed;
}

/* The unknown advisor is always among them. That tells a policy to check its features against the
 * headers, which are at hand, and not against the glossary. */
static unsigned advisors_in(const struct source *source)
{
    unsigned advisors = 0;
    for (size_t i = 0; i < source->collection.headers.count; i++) {
        const struct schema *schema = source->collection.schemas[i];
        if (selection_has_schema(&source->selection, schema))
            advisors |= ADVISOR_BIT(schema->advisor->kind);
    }
    return advisors ? advisors | ADVISOR_BIT(ADVISOR_UNKNOWN) : ADVISOR_BIT(ADVISOR_KINDS) - 1;
}

static bool make_policies(struct evaluation *evaluation, struct error *error)
{
    evaluation->policies = cli_policies(evaluation->arguments, evaluation->loop,
                                        advisors_in(&evaluation->source), error);
    if (!evaluation->policies || !evaluation->with_scores)
        return evaluation->policies != NULL;
    for (enum advisor_kind kind = 0; kind < ADVISOR_KINDS; kind++)
        if (policies_model(evaluation->policies, kind))
            return true;
    return FAIL(error, "only a model has scores, so --policy must be model:PATH");
}

/* A corpus's answers are too many to hold, so they go before the totals. */
static void pass_on(struct evaluation *evaluation)
{
    if (evaluation->as_json) {
        printf("%s%s", evaluation->list_is_open ? "" : "{\"answers\":[",
               buffer_text(&evaluation->text));
        evaluation->list_is_open = true;
        buffer_clear(&evaluation->text);
    }
    if (evaluation->remarks.length)
        member_remark(&evaluation->source.collection, evaluation->source.member,
                      evaluation->remarks.data);
    buffer_clear(&evaluation->remarks);
}

static bool evaluate_member(void *data, struct source *source, struct error *error)
{
    struct evaluation *evaluation = data;
    if (!evaluation->policies && !make_policies(evaluation, error))
        return false;
    if (!policies_prepare(evaluation->policies, source->selection.timeline, error))
        return member_leave_out(&source->collection, source->member, error);
    margins_supply(source->selection.where, evaluation->policies, &source->selection.timeline);
    if (!selection_visit(&source->selection, evaluate, evaluation, error))
        return false;
    policies_report(evaluation->policies, &evaluation->remarks);
    policies_free(evaluation->policies);
    evaluation->policies = NULL;
    if (source->member->name)
        pass_on(evaluation);
    return true;
}

static void report(const struct evaluation *evaluation)
{
    if (evaluation->as_json) {
        printf("%s\"decisions\":%" PRId64 ",\"differences\":%" PRId64 ",\"illegal\":%" PRId64,
               evaluation->list_is_open ? "]," : "{", evaluation->decisions,
               evaluation->differences, evaluation->illegal);
        if (!evaluation->list_is_open)
            printf(",\"answers\":[%s]", buffer_text(&evaluation->text));
        collection_print_json(&evaluation->source.collection);
        puts("}");
    }
    if (evaluation->illegal)
        cli_say("warning: illegal advice, which a compile would refuse, for %" PRId64
                " decision%s; the first is %s",
                evaluation->illegal, evaluation->illegal == 1 ? "" : "s",
                evaluation->first_illegal.message);
    if (evaluation->remarks.length)
        cli_say("%s", evaluation->remarks.data);
}

static int run(const struct arguments *arguments)
{
    if (!arguments_have(arguments, "policy"))
        return cli_usage_error(arguments, "eval needs --policy");
    struct evaluation evaluation = {.arguments = arguments,
                                    .loop = loop_new(),
                                    .as_json = arguments_have(arguments, "json"),
                                    .with_scores = arguments_have(arguments, "scores")};
    struct error error;
    bool done = source_open(&evaluation.source, arguments, &error) &&
                make_policies(&evaluation, &error) &&
                source_each(&evaluation.source, evaluate_member, &evaluation, &error);
    if (done)
        report(&evaluation);
    policies_free(evaluation.policies);
    loop_free(evaluation.loop);
    model_scores_release(&evaluation.scores);
    buffer_release(&evaluation.advice);
    buffer_release(&evaluation.text);
    buffer_release(&evaluation.remarks);
    /* main tells a reader that has left from a full disk. */
    return source_close(&evaluation.source, done || evaluation.output_failed
                                                ? EXIT_FINE
                                                : cli_fail(EXIT_TROUBLE, &error));
}

static const struct option_spec option_scores = {
    .name = "scores",
    .type = OPTION_FLAG,
    .help = "also print a model's margin and scores",
};
static const struct option_spec option_reply_timeout = {
    .name = "timeout",
    .type = OPTION_NUMBER,
    .value = "SECONDS",
    .help = "bound each reply of an exec: policy",
};

const struct subcommand subcommand_eval = {
    .name = "eval",
    .usage = "[FILE...|FOLDER] --policy [ADVISOR=]SPEC [OPTIONS]",
    .summary = "print a policy's advice for each recorded decision",
    .example = "mlgodb eval training.log --policy model:saved_policy",
    .options = (const struct option_spec *const[]){&option_policy, &option_seed, &option_scores,
                                                   &option_where, &option_only_advisor,
                                                   &option_module, &option_branch, &option_sites,
                                                   &option_reply_timeout, &option_json, NULL},
    .most_operands = SIZE_MAX,
    .run = run,
};
