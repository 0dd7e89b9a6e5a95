/* From an expression's text to its steps, by precedence climbing. */
#include <stdlib.h>
#include <string.h>

#include "literal.h"
#include "mlgodb/base/text.h"
#include "program.h"

enum {
    MOST_NESTING = 256
};

struct parser {
    struct expression *expression;
    const char *cursor;
    int nesting;
    struct error *error;
};

/* A symbol comes before those that it starts with. */
static const struct infix {
    const char *symbol;
    int precedence;
    enum operation operation;
    bool matches; /* a glob; then the operation says whether it must or must not match */
} infixes[] = {
    {.symbol = "||", .precedence = 1, .operation = OPERATION_OR},
    {.symbol = "&&", .precedence = 2, .operation = OPERATION_AND},
    {.symbol = "|", .precedence = 3, .operation = OPERATION_BIT_OR},
    {.symbol = "^", .precedence = 4, .operation = OPERATION_BIT_XOR},
    {.symbol = "&", .precedence = 5, .operation = OPERATION_BIT_AND},
    {.symbol = "==", .precedence = 6, .operation = OPERATION_EQUAL},
    {.symbol = "!=", .precedence = 6, .operation = OPERATION_NOT_EQUAL},
    {.symbol = "~", .precedence = 6, .operation = OPERATION_EQUAL, .matches = true},
    {.symbol = "!~", .precedence = 6, .operation = OPERATION_NOT_EQUAL, .matches = true},
    {.symbol = "<<", .precedence = 8, .operation = OPERATION_SHIFT_LEFT},
    {.symbol = ">>", .precedence = 8, .operation = OPERATION_SHIFT_RIGHT},
    {.symbol = "<=", .precedence = 7, .operation = OPERATION_LESS_EQUAL},
    {.symbol = ">=", .precedence = 7, .operation = OPERATION_GREATER_EQUAL},
    {.symbol = "<", .precedence = 7, .operation = OPERATION_LESS},
    {.symbol = ">", .precedence = 7, .operation = OPERATION_GREATER},
    {.symbol = "+", .precedence = 9, .operation = OPERATION_ADD},
    {.symbol = "-", .precedence = 9, .operation = OPERATION_SUBTRACT},
    {.symbol = "*", .precedence = 10, .operation = OPERATION_MULTIPLY},
    {.symbol = "/", .precedence = 10, .operation = OPERATION_DIVIDE},
    {.symbol = "%", .precedence = 10, .operation = OPERATION_REMAINDER},
};

static const struct function {
    const char *name;
    enum step_kind kind;
    enum operation operation;
} functions[] = {
    {.name = "min", .kind = STEP_REDUCE, .operation = OPERATION_MIN},
    {.name = "max", .kind = STEP_REDUCE, .operation = OPERATION_MAX},
    {.name = "sum", .kind = STEP_REDUCE, .operation = OPERATION_ADD},
    {.name = "abs", .kind = STEP_APPLY, .operation = OPERATION_ABS},
    {.name = "isnan", .kind = STEP_APPLY, .operation = OPERATION_ISNAN},
    {.name = "argmin", .kind = STEP_POSITION, .operation = OPERATION_MIN},
    {.name = "argmax", .kind = STEP_POSITION, .operation = OPERATION_MAX},
};

static bool parse_conditional(struct parser *parser);

/* Skips white space, and gives the offset of what follows. */
static size_t here(struct parser *parser)
{
    parser->cursor += strspn(parser->cursor, " \t\r\n");
    return (size_t)(parser->cursor - parser->expression->text);
}

static bool take(struct parser *parser, char symbol)
{
    here(parser);
    if (*parser->cursor != symbol)
        return false;
    parser->cursor++;
    return true;
}

static bool fail_here(struct parser *parser)
{
    return expression_locate(parser->expression, here(parser), parser->error);
}

static bool fail_expecting(struct parser *parser, const char *wanted)
{
    here(parser);
    size_t length = strcspn(parser->cursor, " \t\r\n");
    if (!length)
        error_set(parser->error, "expected %s, but the expression ends", wanted);
    else
        error_set(parser->error, "expected %s, found '%.*s'%s", wanted,
                  length < 20 ? (int)length : 20, parser->cursor,
                  *parser->cursor == '=' ? "; to compare, write ==" : "");
    return fail_here(parser);
}

static bool expect(struct parser *parser, char symbol)
{
    return take(parser, symbol) || fail_expecting(parser, (char[]){'\'', symbol, '\'', '\0'});
}

static size_t emit(struct parser *parser, struct step step)
{
    struct expression *expression = parser->expression;
    expression->steps = memory_grow(expression->steps, &expression->step_capacity,
                                    expression->step_count + 1, sizeof step);
    expression->steps[expression->step_count] = step;
    return expression->step_count++;
}

static void emit_operation(struct parser *parser, enum step_kind kind, enum operation operation,
                           size_t offset)
{
    emit(parser, (struct step){.kind = kind, .operation = operation, .offset = offset});
}

/* Makes an earlier step skip to the next one. */
static void land(struct parser *parser, size_t step)
{
    parser->expression->steps[step].target = parser->expression->step_count;
}

/* Every recursion passes through here. */
static bool parse_nested(struct parser *parser, bool (*parse)(struct parser *))
{
    if (parser->nesting == MOST_NESTING) {
        error_set(parser->error, "the expression is nested more than %d deep", MOST_NESTING);
        return fail_here(parser);
    }
    parser->nesting++;
    bool parsed = parse(parser);
    parser->nesting--;
    return parsed;
}

static bool parse_items(struct parser *parser, char closer, size_t *count)
{
    do {
        if (!parse_nested(parser, parse_conditional))
            return false;
        ++*count;
    } while (take(parser, ','));
    return expect(parser, closer);
}

static const struct function *find_function(const char *name, struct error *error)
{
    const struct function *nearest = functions;
    for (size_t i = 1; i < COUNT_OF(functions); i++)
        if (text_distance(name, functions[i].name) < text_distance(name, nearest->name))
            nearest = &functions[i];
    if (strcmp(nearest->name, name) == 0)
        return nearest;
    error_set(error, "unknown function '%.40s'; did you mean '%s'?", name, nearest->name);
    return NULL;
}

static bool parse_recount(struct parser *parser, size_t offset)
{
    struct expression *expression = parser->expression;
    size_t before = expression->step_count;
    size_t count = 0;
    if (!parse_items(parser, ')', &count))
        return false;
    if (expression->step_count != before + 1 || expression->steps[before].kind != STEP_FEATURE ||
        expression->steps[before].recounted) {
        error_set(parser->error, "recount takes the name of one feature");
        return expression_locate(expression, offset, parser->error);
    }
    expression->steps[before].recounted = true;
    expression->uses |= USES_RECOUNT;
    return true;
}

static bool parse_call(struct parser *parser, const char *name, size_t offset)
{
    if (strcmp(name, "recount") == 0)
        return parse_recount(parser, offset);
    const struct function *function = find_function(name, parser->error);
    if (!function)
        return expression_locate(parser->expression, offset, parser->error);
    size_t count = 0;
    if (!parse_items(parser, ')', &count))
        return false;
    if (count > 1 && function->kind != STEP_REDUCE) {
        error_set(parser->error, "%s takes one argument", name);
        return expression_locate(parser->expression, offset, parser->error);
    }
    if (count == 1)
        emit_operation(parser, function->kind, function->operation, offset);
    for (size_t i = 1; i < count; i++)
        emit_operation(parser, STEP_APPLY, function->operation, offset);
    return true;
}

/* Takes ownership of the name. */
static void emit_feature(struct parser *parser, char *name, bool quoted, size_t offset)
{
    if (strcmp(name, "callee_basic_block_count") == 0)
        parser->expression->uses |= USES_BLOCK_COUNT;
    emit(parser,
         (struct step){.kind = STEP_FEATURE, .text = name, .quoted = quoted, .offset = offset});
}

static bool parse_name(struct parser *parser, size_t offset)
{
    char *name = literal_read_name(&parser->cursor);
    struct step step = {.kind = STEP_NUMBER, .variable = variable_find(name), .offset = offset};
    bool parsed = true;
    if (take(parser, '(')) {
        parsed = parse_call(parser, name, offset);
    } else if (step.variable) {
        step.kind = STEP_VARIABLE;
        parser->expression->uses |= step.variable->uses;
        emit(parser, step);
    } else if (constant_find(name, &step.number)) {
        emit(parser, step);
    } else {
        emit_feature(parser, name, false, offset);
        return true;
    }
    free(name);
    return parsed;
}

static bool parse_quoted(struct parser *parser, size_t offset)
{
    bool is_name = *parser->cursor == '`';
    char *text = literal_read_quoted(&parser->cursor, parser->error);
    if (!text)
        return fail_here(parser);
    if (is_name)
        emit_feature(parser, text, true, offset);
    else
        emit(parser, (struct step){.kind = STEP_TEXT, .text = text, .offset = offset});
    return true;
}

static bool parse_primary(struct parser *parser)
{
    struct step step = {.offset = here(parser)};
    if (take(parser, '('))
        return parse_nested(parser, parse_conditional) && expect(parser, ')');
    if (literal_starts_name(parser->cursor))
        return parse_name(parser, step.offset);
    if (*parser->cursor && strchr("\"'`", *parser->cursor))
        return parse_quoted(parser, step.offset);
    if (take(parser, '[')) {
        step.kind = STEP_LIST;
        if (!parse_items(parser, ']', &step.count))
            return false;
    } else if (literal_starts_number(parser->cursor)) {
        step.kind = STEP_NUMBER;
        if (!literal_read_number(&parser->cursor, &step.number, parser->error))
            return fail_here(parser);
    } else {
        return fail_expecting(parser, "a value");
    }
    emit(parser, step);
    return true;
}

static bool parse_unary(struct parser *parser)
{
    static const char symbols[] = "+-!~";
    static const enum operation operations[] = {OPERATION_PLUS, OPERATION_NEGATE, OPERATION_NOT,
                                                OPERATION_COMPLEMENT};
    size_t offset = here(parser);
    for (size_t i = 0; i < COUNT_OF(operations); i++) {
        if (!take(parser, symbols[i]))
            continue;
        if (!parse_nested(parser, parse_unary))
            return false;
        emit_operation(parser, STEP_APPLY, operations[i], offset);
        return true;
    }
    if (!parse_primary(parser))
        return false;
    for (offset = here(parser); take(parser, '['); offset = here(parser)) {
        if (!parse_nested(parser, parse_conditional) || !expect(parser, ']'))
            return false;
        emit(parser, (struct step){.kind = STEP_INDEX, .offset = offset});
    }
    return true;
}

static const struct infix *peek_infix(const struct parser *parser)
{
    for (size_t i = 0; i < COUNT_OF(infixes); i++)
        if (text_starts_with(parser->cursor, infixes[i].symbol))
            return &infixes[i];
    return NULL;
}

static bool parse_infix(struct parser *parser, int least_precedence)
{
    if (!parse_unary(parser))
        return false;
    for (;;) {
        size_t offset = here(parser);
        const struct infix *infix = peek_infix(parser);
        if (!infix || infix->precedence < least_precedence)
            return true;
        parser->cursor += strlen(infix->symbol);
        bool lazy = infix->operation == OPERATION_AND || infix->operation == OPERATION_OR;
        size_t shortcut = parser->expression->step_count;
        if (lazy)
            emit_operation(parser, STEP_SHORTCUT, infix->operation, offset);
        if (!parse_infix(parser, infix->precedence + 1))
            return false;
        if (lazy)
            land(parser, shortcut);
        emit_operation(parser, infix->matches ? STEP_MATCH : STEP_APPLY, infix->operation, offset);
    }
}

/* `a ? b : c ? d : e` is read in a loop, since it is as flat as a chain of else-ifs. Until an
 * open STEP_ELSE has its target, that field links to the one before it. */
static bool parse_conditional(struct parser *parser)
{
    size_t open = 0;
    for (;;) {
        if (!parse_infix(parser, 1))
            return false;
        size_t offset = here(parser);
        if (!take(parser, '?'))
            break;
        size_t then = emit(parser, (struct step){.kind = STEP_THEN, .offset = offset});
        if (!parse_nested(parser, parse_conditional) || !expect(parser, ':'))
            return false;
        land(parser, then);
        open = emit(parser, (struct step){.kind = STEP_ELSE, .offset = offset, .target = open});
    }
    while (open) {
        struct step otherwise = parser->expression->steps[open];
        land(parser, open);
        emit_operation(parser, STEP_APPLY, OPERATION_SELECT, otherwise.offset);
        open = otherwise.target;
    }
    return true;
}

struct expression *expression_parse(const char *text, struct error *error)
{
    struct expression *expression = memory_allocate(1, sizeof *expression);
    expression->text = string_copy(text);
    struct parser parser = {.expression = expression, .cursor = expression->text, .error = error};
    if (!parse_conditional(&parser) ||
        (*parser.cursor && !fail_expecting(&parser, "an operator"))) {
        expression_free(expression);
        return NULL;
    }
    expression->stack = memory_allocate(expression->step_count, sizeof *expression->stack);
    return expression;
}
