/* What surrounds the parser and the evaluator. */
#include <stdlib.h>

#include "program.h"

void expression_free(struct expression *expression)
{
    if (!expression)
        return;
    for (size_t i = 0; i < expression->step_count; i++) {
        free(expression->steps[i].text);
        if (expression->stack)
            buffer_release(&expression->stack[i].storage);
    }
    symbols_release(&expression->symbols);
    expression_set_margins(expression, NULL);
    free(expression->elements);
    free(expression->stack);
    free(expression->steps);
    free(expression->text);
    free(expression);
}

const char *expression_text(const struct expression *expression)
{
    return expression->text;
}

unsigned expression_uses(const struct expression *expression)
{
    return expression->uses;
}

void expression_set_margins(struct expression *expression, struct margin_source *source)
{
    if (expression->margins && expression->margins->free)
        expression->margins->free(expression->margins);
    expression->margins = source;
}

bool expression_locate(const struct expression *expression, size_t offset, struct error *error)
{
    size_t column = 1;
    for (size_t i = 0; i < offset; i++)
        column += ((unsigned char)expression->text[i] & 0xc0) != 0x80; /* characters, not bytes */
    return FAIL_PREFIX(error, "column %zu", column);
}

const char *expression_unknown_name(const struct expression *expression)
{
    const struct step *origin = expression->stack[0].origin;
    return origin->kind == STEP_VARIABLE ? origin->variable->name : origin->text;
}

bool expression_test(struct expression *expression, const struct decision *decision, bool *holds,
                     struct error *error)
{
    struct value value;
    *holds = false;
    if (!expression_evaluate(expression, decision, &value, error))
        return false;
    if (value.kind == VALUE_TEXT)
        return FAIL(error, "text is not a condition; compare it with == or ~");
    for (size_t i = 0; value.kind != VALUE_UNKNOWN && !*holds && i < value_count(&value); i++)
        *holds = arithmetic_is_true(value_element(&value, i));
    return true;
}

bool expression_check_for_policy(const struct expression *expression, bool has_model,
                                 struct error *error)
{
    unsigned barred = has_model ? USES_ADVICE : USES_ADVICE | USES_SUGGESTED;
    for (size_t i = 0; i < expression->step_count; i++) {
        const struct step *step = &expression->steps[i];
        if (step->kind == STEP_VARIABLE && step->variable->uses & barred) {
            error_set(error, "a policy cannot use '%s'%s", step->variable->name,
                      step->variable->uses & USES_ADVICE ? ", which follows from its own answer"
                                                         : " unless a model comes before it");
            return expression_locate(expression, step->offset, error);
        }
    }
    return true;
}
