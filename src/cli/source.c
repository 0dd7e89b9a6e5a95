#include "source.h"

#include <stdlib.h>

#include "mlgodb/analysis/margins.h"
#include "mlgodb/base/text.h"

const struct option_spec option_branch = {
    .name = "branch",
    .type = OPTION_TEXT,
    .value = "N|NAME",
    .help = "that branch of a trace, not the one that was current last",
};
const struct option_spec option_module = {
    .name = "module",
    .type = OPTION_TEXT,
    .value = "N",
    .help = "only the decisions of that module; the first is 0",
};
const struct option_spec option_only_advisor = {
    .name = "advisor",
    .type = OPTION_TEXT,
    .value = "LIST",
    .help = "only the decisions of these: inline, evict, priority",
};

static bool parse_number(const char *option, const char *text, int64_t *number, struct error *error)
{
    return (text_parse_integer(text, number) && *number >= 0) ||
           FAIL(error, "--%s takes a number from 0 up, not '%s'", option, text);
}

bool source_select_branch(struct timeline *timeline, const struct arguments *arguments,
                          struct error *error)
{
    return collection_select_branch(timeline, arguments_text(arguments, "branch"), error);
}

static bool check_names(const struct source *source, struct error *error)
{
    size_t count = source->collection.headers.count;
    /* A file without a header could have been any advisor's. */
    unsigned unseen = count == 0 ? ADVISOR_BIT(ADVISOR_UNKNOWN) - 1 : 0;
    return expression_check(source->selection.where, collection_schemas(&source->collection), count,
                            unseen, error);
}

/* What can be refused without the file comes first, since a large one takes a while to open. */
bool source_open(struct source *source, const struct arguments *arguments, struct error *error)
{
    *source = (struct source){.collection.branch = arguments_text(arguments, "branch")};
    struct selection *selection = &source->selection;
    const char *advisors = arguments_text(arguments, "advisor");
    const char *module = arguments_text(arguments, "module");
    const char *where = arguments_text(arguments, "where");
    const char *vocabulary = arguments_text(arguments, "vocab");

    if (advisors && !advisor_parse_list(advisors, &selection->advisors, error))
        return false;
    selection->one_module = module != NULL;
    if (module && !parse_number("module", module, &selection->module, error))
        return false;
    selection->where = where ? expression_parse(where, error) : NULL;
    if (where && !selection->where)
        return FAIL_PREFIX(error, "--where");
    source->vocabulary = vocabulary ? vocabulary_load(vocabulary, error) : NULL;
    if (vocabulary && !source->vocabulary)
        return false;

    if (!collection_open(&source->collection, arguments->operands.items, arguments->operands.count,
                         error))
        return false;
    return !where || check_names(source, error) || FAIL_PREFIX(error, "--where");
}

bool source_each(struct source *source, member_visitor *visit, void *data, struct error *error)
{
    bool fine = true;
    for (size_t i = 0; fine && i < source->collection.count; i++) {
        struct member *member = source->member = &source->collection.members[i];
        source->selection.timeline = member_open(&source->collection, member);
        if (!source->selection.timeline)
            continue;
        margins_supply(source->selection.where, source->models, &source->selection.timeline);
        fine = visit(data, source, error);
        if (!fine && member->name)
            error_prefix(error, "%s", member->name);
        member_close(member, source->selection.timeline);
        source->selection.timeline = NULL;
    }
    return fine && collection_check_any(&source->collection, error);
}

struct visit {
    decision_visitor *visit;
    void *data;
};

static bool visit_member(void *data, struct source *source, struct error *error)
{
    const struct visit *visit = data;
    return selection_visit(&source->selection, visit->visit, visit->data, error);
}

bool source_visit(struct source *source, decision_visitor *visit, void *data, struct error *error)
{
    return source_each(source, visit_member, &(struct visit){.visit = visit, .data = data}, error);
}

/* A model that meets no header of its advisor would otherwise pass unnoticed. */
static bool models_apply(const struct policies *policies, const struct collection *collection,
                         struct error *error)
{
    size_t count = collection->headers.count;
    for (size_t i = 0; i < count; i++)
        if (policy_is_model(policies_get(policies, collection->schemas[i]->advisor->kind, false)))
            return true;
    return count == 0 || FAIL(error, "the model is for another advisor than %s, %s",
                              collection->several ? "these modules'" : "this file's",
                              collection->schemas[0]->advisor->name);
}

struct policies *source_models(struct source *source, const struct arguments *arguments,
                               struct loop *loop, const char *purpose, struct error *error)
{
    struct policies *policies =
        cli_policies(arguments, loop, ADVISOR_BIT(ADVISOR_KINDS) - 1, error);
    if (!policies)
        return NULL;
    bool any = false;
    for (enum advisor_kind kind = 0; kind < ADVISOR_KINDS; kind++)
        any |= policy_is_model(policies_get(policies, kind, false));
    if (!any) {
        error_set(error, "%s the inputs of a model, so --policy must be model:PATH", purpose);
    } else if (models_apply(policies, &source->collection, error)) {
        source->models = policies;
        return policies;
    }
    policies_free(policies);
    return NULL;
}

int source_close(struct source *source, int status)
{
    expression_free(source->selection.where);
    vocabulary_free(source->vocabulary);
    return collection_close(&source->collection, status);
}
