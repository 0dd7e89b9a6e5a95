#include "mlgodb/analysis/lint.h"

#include <inttypes.h>
#include <stdio.h>

#include "mlgodb/base/text.h"
#include "mlgodb/wire/json.h"
#include "source.h"

/* A finding's first decision. Its site lasts while the timeline is open. */
struct origin {
    struct member *member;
    int64_t index;
    struct timeline *timeline;
    struct decision decision;
    bool was_read;
};

/* Decisions are numbered on from member to member. */
static void origin_open(struct origin *origin, struct collection *collection, int64_t first)
{
    *origin = (struct origin){.member = collection->members, .index = first};
    while (origin->member < &collection->members[collection->count - 1] &&
           origin->index >= origin->member->decisions)
        origin->index -= origin->member++->decisions;
    origin->timeline = member_open(collection, origin->member);
    origin->was_read =
        origin->timeline && timeline_get(origin->timeline, origin->index, &origin->decision, NULL);
}

static void origin_close(struct origin *origin)
{
    decision_release(&origin->decision);
    member_close(origin->member, origin->timeline);
}

static void print_finding_json(const struct finding *finding, struct collection *collection)
{
    struct origin origin;
    origin_open(&origin, collection, finding->first);
    json_t *object =
        json_pack("{s:s, s:s, s:o, s:I, s:I, s:s, s:o}", "check", finding->check, "severity",
                  severity_name(finding->severity), "feature",
                  finding->feature ? json_from_text(finding->feature) : json_null(), "count",
                  (json_int_t)finding->count, "first", (json_int_t)origin.index, "advisor",
                  advisor_get(finding->advisor)->name, "message", json_from_text(finding->message));
    struct buffer place = {0};
    if (origin.member->name && origin.was_read) {
        buffer_append_byte(&place, ',');
        member_format_place(origin.member, &origin.decision, &place);
    }
    putchar('{');
    json_dumpf(object, stdout, JSON_COMPACT | JSON_ENSURE_ASCII | JSON_EMBED);
    printf("%s}", buffer_text(&place));
    buffer_release(&place);
    json_decref(object);
    origin_close(&origin);
}

static void print_json(const struct findings *findings, struct collection *collection,
                       int64_t decisions)
{
    fputs("{\"findings\":[", stdout);
    for (size_t i = 0; i < findings->count; i++) {
        fputs(i == 0 ? "" : ",", stdout);
        print_finding_json(&findings->items[i], collection);
    }
    printf("],\"decisions\":%" PRId64, decisions);
    collection_print_json(collection);
    puts("}");
}

static void append_count(struct buffer *out, int64_t count, const char *noun)
{
    text_append_grouped(out, count);
    buffer_printf(out, " %s%s", noun, count == 1 ? "" : "s");
}

/* A note mostly concerns every decision, so it gets one line. */
static void append_finding(struct buffer *out, const struct finding *finding,
                           struct collection *collection)
{
    buffer_printf(out, "%s: ", severity_name(finding->severity));
    if (finding->feature) {
        text_append_safe(out, finding->feature);
        buffer_append_text(out, ": ");
    }
    text_append_safe(out, finding->message);
    buffer_printf(out, " [%s]\n", finding->check);
    if (finding->severity == SEVERITY_NOTE)
        return;
    struct origin origin;
    origin_open(&origin, collection, finding->first);
    if (origin.was_read) {
        buffer_append_text(out, "    in ");
        append_count(out, finding->count, "decision");
        buffer_append_text(out, ", first in ");
        member_describe(origin.member, &origin.decision, out);
        buffer_append_byte(out, '\n');
    }
    origin_close(&origin);
}

/* The most severe come last, next to the prompt. */
static void print_text(const struct findings *findings, struct collection *collection,
                       int64_t decisions)
{
    struct buffer out = {0};
    int64_t counts[SEVERITIES] = {0};
    for (size_t severity = SEVERITIES; severity-- > 0;) {
        for (size_t i = 0; i < findings->count; i++) {
            if (findings->items[i].severity == severity) {
                append_finding(&out, &findings->items[i], collection);
                counts[severity]++;
            }
        }
    }
    append_count(&out, decisions, "decision");
    for (enum severity severity = 0; severity < SEVERITIES; severity++) {
        buffer_append_text(&out, severity == 0 ? ": " : ", ");
        append_count(&out, counts[severity], severity_name(severity));
    }
    puts(out.data);
    collection_print_count(collection);
    buffer_release(&out);
}

static bool add_to_lint(void *data, const struct decision *decision, struct error *error)
{
    (void)error;
    lint_add(data, decision);
    return true;
}

struct linting {
    struct lint *lint;
    int64_t decisions;
};

static bool lint_member(void *data, struct source *source, struct error *error)
{
    struct linting *linting = data;
    lint_start_file(linting->lint, linting->decisions);
    linting->decisions += source->member->decisions;
    return selection_visit_range(&source->selection, 0, source->member->decisions, add_to_lint,
                                 linting->lint, error);
}

static bool find(const struct arguments *arguments, struct source *source,
                 struct findings *findings, int64_t *decisions, struct error *error)
{
    struct loop *loop = loop_new();
    struct policies *policies = NULL;
    bool fine = true;
    if (arguments_have(arguments, "policy")) {
        policies = source_models(source, arguments, loop, "lint checks", error);
        fine = policies != NULL;
    }
    if (fine) {
        struct linting linting = {.lint = lint_new(&(struct lint_options){
                                      .vocabulary = source->vocabulary, .policies = policies})};
        fine = source_each(source, lint_member, &linting, error);
        lint_finish(linting.lint, findings);
        *decisions = linting.decisions;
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
    int64_t decisions = 0;
    int status = EXIT_FINE;
    if (!source_open(&source, arguments, &error) ||
        !find(arguments, &source, &findings, &decisions, &error))
        status = cli_fail(EXIT_TROUBLE, &error);
    else if (arguments_have(arguments, "json"))
        print_json(&findings, &source.collection, decisions);
    else
        print_text(&findings, &source.collection, decisions);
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
    .usage = "[FILE...|FOLDER] [--vocab DIR] [--policy model:PATH] [OPTIONS]",
    .summary = "find faults in the features that a compiler sent",
    .example = "mlgodb lint training.log --vocab vocab",
    .options = (const struct option_spec *const[]){&option_vocab, &option_model, &option_branch,
                                                   &option_json, NULL},
    .most_operands = SIZE_MAX,
    .run = run,
};
