/* The names that an expression may use, and the check of those that it does use. */
#include <math.h>
#include <string.h>

#include "mlgodb/advisor/glossary.h"
#include "mlgodb/base/text.h"
#include "program.h"

enum {
    LONGEST_COMPARED = 256, /* edit distance is quadratic */
    LETTERS_PER_SLIP = 4,
    MOST_SLIPS = 2,
};

static struct value integer_if(bool known, int64_t integer)
{
    return (struct value){.kind = known ? VALUE_NUMBER : VALUE_UNKNOWN,
                          .number = number_from_integer(integer)};
}

static struct value text_if(bool known, const char *text)
{
    return (struct value){.kind = known && text ? VALUE_TEXT : VALUE_UNKNOWN, .text = text};
}

static struct value read_index(const struct decision *decision)
{
    return integer_if(true, decision->index);
}

static struct value read_advisor(const struct decision *decision)
{
    return text_if(true, decision->schema->advisor->name);
}

static struct value read_module(const struct decision *decision)
{
    return integer_if(true, decision->module);
}

static struct value read_context(const struct decision *decision)
{
    return text_if(true, decision->context);
}

static struct value read_observation(const struct decision *decision)
{
    return integer_if(true, decision->observation);
}

static struct value read_caller(const struct decision *decision)
{
    return text_if(decision->has_site, decision->site.caller);
}

static struct value read_callee(const struct decision *decision)
{
    return text_if(decision->has_site, decision->site.callee);
}

static struct value read_file(const struct decision *decision)
{
    return text_if(decision->has_site, decision->site.file);
}

static struct value read_line(const struct decision *decision)
{
    return integer_if(decision->has_site && decision->site.file, decision->site.line);
}

static struct value read_column(const struct decision *decision)
{
    return integer_if(decision->has_site && decision->site.file, decision->site.column);
}

static struct value read_cost(const struct decision *decision)
{
    return integer_if(decision->has_site && decision->site.has_cost, decision->site.cost);
}

static struct value read_default(const struct decision *decision)
{
    return value_from_tensor(decision->schema->advice, decision->default_advice);
}

static struct value read_suggested(const struct decision *decision)
{
    return value_from_tensor(decision->schema->advice, decision->suggested);
}

static struct value read_advice(const struct decision *decision)
{
    return value_from_tensor(decision->schema->advice, decision->advice);
}

static struct value read_by(const struct decision *decision)
{
    return text_if(true, decision->by);
}

static struct value make_variable(const struct decision *decision, struct buffer *storage)
{
    struct decision_subject *subject = decision_range(decision);
    buffer_clear(storage);
    for (size_t i = 0; subject && i < subject->range.variables.count; i++)
        buffer_printf(storage, "%s%s", i ? NAME_SEPARATOR : "", subject->range.variables.names[i]);
    struct value value = text_if(subject, buffer_text(storage));
    value.is_several = true;
    subject_free(subject);
    return value;
}

static const struct variable variables[] = {
    {.name = "index", .read = read_index},
    {.name = "advisor", .is_text = true, .read = read_advisor},
    {.name = "module", .read = read_module},
    {.name = "context", .is_text = true, .read = read_context},
    {.name = "observation", .read = read_observation},
    {.name = "caller", .is_text = true, .read = read_caller, .uses = USES_SITE},
    {.name = "callee", .is_text = true, .read = read_callee, .uses = USES_SITE},
    {.name = "file", .is_text = true, .read = read_file, .uses = USES_SITE},
    {.name = "line", .read = read_line, .uses = USES_SITE},
    {.name = "column", .read = read_column, .uses = USES_SITE},
    {.name = "cost", .yields = true, .read = read_cost, .uses = USES_SITE},
    {.name = "variable",
     .is_text = true,
     .yields = true,
     .make = make_variable,
     .uses = USES_VARIABLES},
    {.name = "margin", .yields = true, .uses = USES_MARGIN},
    {.name = "default", .read = read_default},
    {.name = "suggested", .read = read_suggested, .uses = USES_SUGGESTED},
    {.name = "advice", .read = read_advice, .uses = USES_ADVICE},
    {.name = "by", .is_text = true, .read = read_by, .uses = USES_ADVICE},
};

static const struct constant {
    const char *name;
    struct number number;
} constants[] = {
    {.name = "yes", .number = {.kind = NUMBER_INTEGER, .integer = 1}},
    {.name = "no", .number = {.kind = NUMBER_INTEGER, .integer = 0}},
    {.name = "true", .number = {.kind = NUMBER_INTEGER, .integer = 1}},
    {.name = "false", .number = {.kind = NUMBER_INTEGER, .integer = 0}},
    {.name = "inf", .number = {.kind = NUMBER_REAL, .real = INFINITY}},
    {.name = "nan", .number = {.kind = NUMBER_REAL, .real = NAN}},
};

const struct variable *variable_find(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        if (strcmp(variables[i].name, name) == 0)
            return &variables[i];
    return NULL;
}

bool constant_find(const char *name, struct number *number)
{
    for (size_t i = 0; i < COUNT_OF(constants); i++) {
        if (strcmp(constants[i].name, name) == 0) {
            *number = constants[i].number;
            return true;
        }
    }
    return false;
}

static void add_schema(struct names *valid, const struct schema *schema)
{
    for (size_t i = 0; i < schema->header.feature_count; i++)
        names_intern(valid, schema->header.features[i].name);
}

static void add_glossaries(struct names *valid, unsigned advisors)
{
    for (int kind = 0; kind < ADVISOR_KINDS; kind++)
        for (size_t i = 0; advisors & ADVISOR_BIT(kind) && i < advisor_get(kind)->glossary_size;
             i++)
            names_intern(valid, advisor_get(kind)->glossary[i].name);
}

struct nearest {
    const char *name;
    size_t distance;
};

static void consider(struct nearest *nearest, const char *name, const char *candidate)
{
    if (strlen(name) > LONGEST_COMPARED || strlen(candidate) > LONGEST_COMPARED)
        return;
    size_t distance = text_distance(name, candidate);
    if (distance && distance < nearest->distance)
        *nearest = (struct nearest){.name = candidate, .distance = distance};
}

static struct nearest find_nearest(const char *name, const struct names *features)
{
    struct nearest nearest = {.distance = SIZE_MAX};
    for (size_t i = 0; i < features->count; i++)
        consider(&nearest, name, features->items[i].text);
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        consider(&nearest, name, variables[i].name);
    for (size_t i = 0; i < COUNT_OF(constants); i++)
        consider(&nearest, name, constants[i].name);
    return nearest;
}

static bool is_stranger(const struct step *step, const struct names *features)
{
    return step->kind == STEP_FEATURE && names_find(features, step->text, strlen(step->text)) < 0;
}

/* As in `callee == main`, whose quotes a shell may have taken. */
static bool is_compared_with_text(const struct expression *expression, const struct step *step)
{
    if (step == expression->steps || step + 1 == expression->steps + expression->step_count)
        return false;
    return step[-1].kind == STEP_VARIABLE && step[-1].variable->is_text &&
           (step[1].operation == OPERATION_EQUAL || step[1].operation == OPERATION_NOT_EQUAL);
}

static bool refuse(const struct expression *expression, const struct step *step,
                   const char *nearest, const char *hint, struct error *error)
{
    if (is_compared_with_text(expression, step))
        hint = " Text goes in quotes.";
    if (nearest)
        error_set(error, "unknown name '%s'; did you mean '%s'?%s", step->text, nearest, hint);
    else
        error_set(error, "unknown name '%.40s...'", step->text);
    return expression_locate(expression, step->offset, error);
}

bool expression_check(const struct expression *expression, const struct schema *const *schemas,
                      size_t schema_count, unsigned unseen, struct error *error)
{
    struct names features = {0};
    for (size_t i = 0; i < schema_count; i++)
        add_schema(&features, schemas[i]);
    add_glossaries(&features, unseen);
    bool valid = true;
    for (size_t i = 0; valid && i < expression->step_count; i++) {
        const struct step *step = &expression->steps[i];
        if (is_stranger(step, &features))
            valid = refuse(expression, step, find_nearest(step->text, &features).name, "", error);
    }
    names_release(&features);
    return valid;
}

bool expression_check_spelling(const struct expression *expression, unsigned advisors,
                               struct error *error)
{
    struct names features = {0};
    add_glossaries(&features, advisors);
    bool valid = true;
    for (size_t i = 0; valid && i < expression->step_count; i++) {
        const struct step *step = &expression->steps[i];
        if (step->quoted || !is_stranger(step, &features))
            continue;
        struct nearest nearest = find_nearest(step->text, &features);
        if (nearest.distance <= MOST_SLIPS &&
            nearest.distance * LETTERS_PER_SLIP <= strlen(step->text))
            valid = refuse(expression, step, nearest.name,
                           " (If it is a new feature, put it in backquotes.)", error);
    }
    names_release(&features);
    return valid;
}

unsigned expression_advisors(const struct expression *expression, unsigned advisors)
{
    for (size_t i = 0; i < expression->step_count; i++)
        for (int kind = 0; kind < ADVISOR_KINDS; kind++)
            if (expression->steps[i].kind == STEP_FEATURE &&
                !glossary_find(kind, expression->steps[i].text))
                advisors &= ~ADVISOR_BIT(kind);
    return advisors;
}
