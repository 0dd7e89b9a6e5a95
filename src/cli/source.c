#include "source.h"

#include <stdlib.h>

#include "mlgodb/base/text.h"
#include "mlgodb/trace/branch_names.h"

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
    const char *text = arguments_text(arguments, "branch");
    int number = timeline_current_branch(timeline);
    if (text && !branch_find(timeline, text, &number, error))
        return FAIL_PREFIX(error, "--branch");
    timeline_select_branch(timeline, number);
    return true;
}

static bool check_names(const struct selection *selection, struct error *error)
{
    size_t count = timeline_schema_count(selection->timeline);
    /* A file without a header could have been any advisor's. */
    unsigned unseen = count == 0 ? ADVISOR_BIT(ADVISOR_UNKNOWN) - 1 : 0;
    return expression_check(selection->where, timeline_schemas(selection->timeline), count, unseen,
                            error);
}

/* What can be refused without the file comes first, since a large one takes a while to open. */
bool source_open(struct source *source, const struct arguments *arguments, struct error *error)
{
    *source = (struct source){0};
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

    selection->timeline =
        cli_open(arguments->operands.count > 0 ? arguments->operands.items[0] : NULL, error);
    if (!selection->timeline || !source_select_branch(selection->timeline, arguments, error))
        return false;
    return !where || check_names(selection, error) || FAIL_PREFIX(error, "--where");
}

int source_close(struct source *source, int status)
{
    expression_free(source->selection.where);
    vocabulary_free(source->vocabulary);
    return cli_close(source->selection.timeline, status);
}
