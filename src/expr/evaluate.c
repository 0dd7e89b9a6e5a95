/* Runs an expression's steps. Each step replaces its operands on the stack with its result. */
#include <stdlib.h>
#include <string.h>

#include "mlgodb/trace/recount.h"
#include "mlgodb/wire/header.h"
#include "program.h"

static struct operand *push(struct expression *expression, struct value value,
                            const struct step *origin)
{
    struct operand *operand = &expression->stack[expression->depth++];
    operand->value = value;
    operand->origin = origin;
    return operand;
}

/* Leaves the first of the top `count` operands on the stack, to take the result. */
static struct operand *pop(struct expression *expression, size_t count)
{
    expression->depth -= count - 1;
    return &expression->stack[expression->depth - 1];
}

static bool give_number(struct operand *result, struct number number)
{
    result->value = (struct value){.kind = VALUE_NUMBER, .number = number};
    result->origin = NULL;
    return true;
}

/* Swaps their storage, so that each still has its own. */
static bool give_operand(struct operand *result, struct operand *from)
{
    struct buffer spare = result->storage;
    *result = *from;
    from->storage = spare;
    if (result->value.spec == &from->spec)
        result->value.spec = &result->spec;
    return true;
}

/* Packs the expression's first `count` elements. */
static bool give_elements(struct expression *expression, struct operand *result, size_t count,
                          struct error *error)
{
    enum element_type type = ELEMENT_INT64;
    for (size_t i = 0; i < count && type != ELEMENT_DOUBLE; i++)
        if (expression->elements[i].kind != NUMBER_INTEGER)
            type = expression->elements[i].kind == NUMBER_REAL ? ELEMENT_DOUBLE : ELEMENT_UINT64;
    result->spec = (struct tensor_spec){.name = "the result",
                                        .type = type,
                                        .rank = 1,
                                        .shape = {(int64_t)count},
                                        .count = count,
                                        .size = count * element_type_size(type)};
    char *bytes = buffer_reserve(&result->storage, result->spec.size);
    for (size_t i = 0; i < count; i++) {
        struct number number = expression->elements[i];
        if (type == ELEMENT_DOUBLE)
            number = number_from_real(number_to_real(number));
        if (!tensor_set(&result->spec, bytes, i, number, error))
            return false;
    }
    result->value = value_from_tensor(&result->spec, (const uint8_t *)bytes);
    result->origin = NULL;
    return true;
}

static bool reserve_elements(struct expression *expression, size_t count, struct error *error)
{
    if (count > WIRE_MAX_OBSERVATION / sizeof(int64_t))
        return FAIL(error, "a tensor of %zu elements is too large to compute with", count);
    expression->elements = memory_grow(expression->elements, &expression->element_capacity, count,
                                       sizeof *expression->elements);
    return true;
}

/* Makes the result unknown if any operand is. */
static bool spread_unknown(struct operand *operands, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (operands[i].value.kind == VALUE_UNKNOWN) {
            operands[0].value = operands[i].value;
            operands[0].origin = operands[i].origin;
            return true;
        }
    }
    return false;
}

static bool need_numbers(const struct operand *operands, size_t count, struct error *error)
{
    for (size_t i = 0; i < count; i++)
        if (operands[i].value.kind == VALUE_TEXT)
            return FAIL(error, "text stands where a number is needed");
    return true;
}

static bool is_number(const struct operand *operand, bool truth)
{
    return operand->value.kind == VALUE_NUMBER &&
           arithmetic_is_true(operand->value.number) == truth;
}

static struct value read_feature(struct step *step, const struct decision *decision)
{
    const struct header *header = &decision->schema->header;
    const struct tensor_spec *spec =
        step->position < header->feature_count &&
                strcmp(header->features[step->position].name, step->text) == 0
            ? &header->features[step->position]
            : header_find(header, step->text);
    if (!spec || spec == decision->overwritten)
        return (struct value){.kind = VALUE_UNKNOWN};
    step->position = (size_t)(spec - header->features);
    return value_from_tensor(spec, decision->features + spec->offset);
}

static bool run_recount(struct expression *expression, const struct step *step,
                        const struct decision *decision)
{
    struct operand *operand = &expression->stack[expression->depth];
    struct recount *recount = decision_recount(decision);
    const struct recounted *item = recount_find(recount, step->text);
    struct value value = {.kind = VALUE_UNKNOWN};
    if (item && item->spec->count == 1) {
        value = (struct value){.kind = VALUE_NUMBER, .number = recount_number(*item->counted)};
    } else if (item) {
        operand->spec = *item->spec;
        operand->spec.type = ELEMENT_DOUBLE;
        operand->spec.size = item->spec->count * sizeof *item->counted;
        buffer_assign(&operand->storage, item->counted, operand->spec.size);
        value = value_from_tensor(&operand->spec, (const uint8_t *)operand->storage.data);
    }
    recount_free(recount);
    return push(expression, value, step);
}

static bool run_margin(struct expression *expression, const struct step *step,
                       const struct decision *decision, struct error *error)
{
    struct margin_source *source = expression->margins;
    struct operand *result = push(expression, (struct value){.kind = VALUE_UNKNOWN}, step);
    return source ? source->read(source, decision, &result->value, error)
                  : FAIL(error, "'margin' needs a model");
}

static bool run_variable(struct expression *expression, const struct step *step,
                         const struct decision *decision, struct error *error)
{
    const struct variable *variable = step->variable;
    const struct tensor_spec *feature =
        variable->yields ? header_find(&decision->schema->header, variable->name) : NULL;
    if (feature)
        return push(expression, value_from_tensor(feature, decision->features + feature->offset),
                    step);
    if (variable->uses & USES_MARGIN)
        return run_margin(expression, step, decision, error);
    struct buffer *storage = &expression->stack[expression->depth].storage;
    return push(expression,
                variable->read ? variable->read(decision) : variable->make(decision, storage),
                step);
}

static bool run_list(struct expression *expression, const struct step *step, struct error *error)
{
    struct operand *items = pop(expression, step->count);
    if (spread_unknown(items, step->count))
        return true;
    if (!need_numbers(items, step->count, error))
        return false;
    size_t total = 0;
    for (size_t i = 0; i < step->count; i++) {
        size_t count = value_count(&items[i].value);
        if (!reserve_elements(expression, total + count, error))
            return false;
        for (size_t j = 0; j < count; j++)
            expression->elements[total++] = value_element(&items[i].value, j);
    }
    return give_elements(expression, items, total, error);
}

static bool run_index(struct operand *operands, struct error *error)
{
    if (spread_unknown(operands, 2))
        return true;
    if (!need_numbers(operands, 2, error))
        return false;
    const struct value *index = &operands[1].value;
    size_t count = value_count(&operands[0].value);
    if (index->kind != VALUE_NUMBER || index->number.kind == NUMBER_REAL)
        return FAIL(error, "an index must be one integer");
    if (index->number.large >= count) {
        struct buffer shown = {0};
        number_format(index->number, &shown);
        error_set(error, "index %s is out of range for %zu element%s", shown.data, count,
                  count == 1 ? "" : "s");
        buffer_release(&shown);
        return false;
    }
    return give_number(operands, value_element(&operands[0].value, index->number.large));
}

static bool apply_to_elements(struct expression *expression, enum operation operation,
                              struct operand *operands, struct error *error)
{
    size_t arity = arithmetic_arity(operation);
    size_t count = 1;
    for (size_t i = 0; i < arity; i++) {
        size_t own = value_count(&operands[i].value);
        if (own != 1 && count != 1 && own != count)
            return FAIL(error, "tensors of %zu and %zu elements cannot be combined", count, own);
        count = own != 1 ? own : count;
    }
    if (!reserve_elements(expression, count, error))
        return false;
    for (size_t element = 0; element < count; element++) {
        struct number numbers[MOST_OPERANDS] = {0};
        for (size_t i = 0; i < arity; i++)
            numbers[i] = value_element(&operands[i].value, element);
        if (!arithmetic_apply(operation, numbers, &expression->elements[element], error))
            return false;
    }
    return count == 1 ? give_number(operands, expression->elements[0])
                      : give_elements(expression, operands, count, error);
}

typedef bool comparison(struct symbols *symbols, const char *text, const char *symbol);

static bool any_name_is(struct expression *expression, comparison *compare, const char *text,
                        const struct value *value)
{
    if (!value->is_several)
        return compare(&expression->symbols, text, value->text);
    char *names = string_copy(value->text);
    bool found = false;
    for (char *name = names, *next; name && !found; name = next) {
        next = strstr(name, NAME_SEPARATOR);
        if (next) {
            *next = '\0';
            next += strlen(NAME_SEPARATOR);
        }
        found = compare(&expression->symbols, text, name);
    }
    free(names);
    return found;
}

/* A string in the expression may be any spelling of a symbol; two symbols must be the same. */
static bool texts_equal(struct expression *expression, const struct operand *operands)
{
    for (size_t i = 0; i < 2; i++)
        if (operands[i].origin->kind == STEP_TEXT)
            return any_name_is(expression, symbols_equal, operands[i].value.text,
                               &operands[1 - i].value);
    return strcmp(operands[0].value.text, operands[1].value.text) == 0;
}

static bool run_apply(struct expression *expression, enum operation operation, struct error *error)
{
    size_t arity = arithmetic_arity(operation);
    struct operand *operands = pop(expression, arity);
    if (operation == OPERATION_SELECT && operands->value.kind == VALUE_NUMBER)
        return give_operand(operands, &operands[is_number(operands, true) ? 1 : 2]);
    /* One side can settle these two, although the other is unknown. */
    bool settling = operation == OPERATION_OR;
    if ((settling || operation == OPERATION_AND) &&
        (is_number(&operands[0], settling) ||
         (operands->value.kind == VALUE_UNKNOWN && is_number(&operands[1], settling))))
        return give_number(operands, number_from_integer(settling));
    if (spread_unknown(operands, arity))
        return true;
    if ((operation == OPERATION_EQUAL || operation == OPERATION_NOT_EQUAL) &&
        operands[0].value.kind == VALUE_TEXT && operands[1].value.kind == VALUE_TEXT)
        return give_number(operands, number_from_integer(texts_equal(expression, operands) ==
                                                         (operation == OPERATION_EQUAL)));
    return need_numbers(operands, arity, error) &&
           apply_to_elements(expression, operation, operands, error);
}

static bool run_match(struct expression *expression, const struct step *step, struct error *error)
{
    struct operand *operands = pop(expression, 2);
    if (spread_unknown(operands, 2))
        return true;
    if (operands[0].value.kind != VALUE_TEXT || operands[1].value.kind != VALUE_TEXT)
        return FAIL(error, "~ needs text on its left and a glob on its right");
    bool matches =
        any_name_is(expression, symbols_match, operands[1].value.text, &operands[0].value);
    return give_number(operands,
                       number_from_integer(matches == (step->operation == OPERATION_EQUAL)));
}

static bool reduce(enum operation operation, struct operand *operand, struct error *error)
{
    size_t count = value_count(&operand->value);
    if (!count && operation != OPERATION_ADD)
        return FAIL(error, "the tensor has no elements");
    struct number total = count ? value_element(&operand->value, 0) : number_from_integer(0);
    for (size_t i = 1; i < count; i++) {
        struct number pair[] = {total, value_element(&operand->value, i)};
        if (!arithmetic_apply(operation, pair, &total, error))
            return false;
    }
    return give_number(operand, total);
}

static bool find_position(enum operation operation, struct operand *operand,
                          const struct decision *decision, struct error *error)
{
    const struct value *value = &operand->value;
    size_t count = value_count(value);
    const struct tensor_spec *mask = decision->schema->mask;
    bool masked = mask && mask->count == count;
    size_t best = count;
    for (size_t i = 0; i < count; i++) {
        if (masked && !arithmetic_is_true(tensor_get(mask, decision->features + mask->offset, i)))
            continue;
        if (best == count ||
            arithmetic_beats(operation, value_element(value, i), value_element(value, best)))
            best = i;
    }
    if (best == count)
        return FAIL(error, "%s", count ? "the mask allows no position" : "the tensor is empty");
    return give_number(operand, number_from_integer((int64_t)best));
}

static bool run_summary(struct expression *expression, const struct step *step,
                        const struct decision *decision, struct error *error)
{
    struct operand *operand = pop(expression, 1);
    if (operand->value.kind == VALUE_UNKNOWN)
        return true;
    return need_numbers(operand, 1, error) &&
           (step->kind == STEP_REDUCE ? reduce(step->operation, operand, error)
                                      : find_position(step->operation, operand, decision, error));
}

/* A tensor as the condition needs both sides. */
static void run_skip(struct expression *expression, const struct step *step, size_t *next)
{
    const struct operand *condition =
        &expression->stack[expression->depth - (step->kind == STEP_ELSE ? 2 : 1)];
    bool skips = step->kind == STEP_SHORTCUT ? is_number(condition, step->operation == OPERATION_OR)
                                             : is_number(condition, step->kind == STEP_ELSE) ||
                                                   condition->value.kind == VALUE_UNKNOWN;
    if (skips) {
        push(expression, (struct value){.kind = VALUE_UNKNOWN}, NULL);
        *next = step->target;
    }
}

static bool run_step(struct expression *expression, struct step *step,
                     const struct decision *decision, size_t *next, struct error *error)
{
    switch (step->kind) {
    case STEP_NUMBER:
        return push(expression, (struct value){.kind = VALUE_NUMBER, .number = step->number}, step);
    case STEP_TEXT:
        return push(expression, (struct value){.kind = VALUE_TEXT, .text = step->text}, step);
    case STEP_VARIABLE:
        return run_variable(expression, step, decision, error);
    case STEP_FEATURE:
        if (step->recounted)
            return run_recount(expression, step, decision);
        return push(expression, read_feature(step, decision), step);
    case STEP_LIST:
        return run_list(expression, step, error);
    case STEP_INDEX:
        return run_index(pop(expression, 2), error);
    case STEP_APPLY:
        return run_apply(expression, step->operation, error);
    case STEP_MATCH:
        return run_match(expression, step, error);
    case STEP_REDUCE:
    case STEP_POSITION:
        return run_summary(expression, step, decision, error);
    default:
        run_skip(expression, step, next);
        return true;
    }
}

bool expression_evaluate(struct expression *expression, const struct decision *decision,
                         struct value *value, struct error *error)
{
    expression->depth = 0;
    for (size_t next = 0; next < expression->step_count;) {
        struct step *step = &expression->steps[next++];
        if (!run_step(expression, step, decision, &next, error))
            return expression_locate(expression, step->offset, error);
    }
    *value = expression->stack[0].value;
    return true;
}
