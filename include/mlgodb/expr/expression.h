/* The expression language of breakpoints, filters and `expr:` policies. */
#ifndef MLGODB_EXPR_EXPRESSION_H
#define MLGODB_EXPR_EXPRESSION_H

#include "mlgodb/expr/symbols.h"
#include "mlgodb/trace/decision.h"

struct expression;

enum value_kind {
    VALUE_UNKNOWN, /* such as `callee` without a site, or another advisor's feature */
    VALUE_NUMBER,
    VALUE_TEXT,
    VALUE_TENSOR,
};

/* Its pointers last as long as the decision, and until the expression is evaluated again. */
struct value {
    enum value_kind kind;
    struct number number;
    const char *text;
    bool is_several; /* the text lists names, any of which may match */
    const struct tensor_spec *spec;
    const uint8_t *bytes;
};

/* What an expression reads. */
enum expression_use {
    USES_SITE = 1,
    USES_SUGGESTED = 2,
    USES_ADVICE = 4,
    USES_BLOCK_COUNT = 8,
    USES_VARIABLES = 16,
    USES_RECOUNT = 32,
    USES_MARGIN = 64,
};

/* What gives `margin` its value, since this layer knows no models. Embed it as a first member. */
struct margin_source {
    /* The value starts as unknown. */
    bool (*read)(struct margin_source *source, const struct decision *decision, struct value *value,
                 struct error *error);
    void (*free)(struct margin_source *source); /* may be NULL */
};

/* Checks the syntax. An error gives the column. */
struct expression *expression_parse(const char *text, struct error *error);
void expression_free(struct expression *expression);
const char *expression_text(const struct expression *expression);
unsigned expression_uses(const struct expression *expression);
/* The source is freed with the expression, or when it is replaced. Without one, `margin` is an
 * error. */
void expression_set_margins(struct expression *expression, struct margin_source *source);

/* Checks that each name is built in, or is a feature of one of the schemas, or is in the glossary
 * of one of the `unseen` advisors, whose header has not come yet. An error gives the column and
 * the nearest valid name. */
bool expression_check(const struct expression *expression, const struct schema *const *schemas,
                      size_t schema_count, unsigned unseen, struct error *error);

/* Those of `advisors` whose glossary has every feature that the expression names. */
unsigned expression_advisors(const struct expression *expression, unsigned advisors);
/* Before any header has come, a name may be a feature that no glossary has. This refuses only
 * those that lie a slip of the finger from a name of these advisors. */
bool expression_check_spelling(const struct expression *expression, unsigned advisors,
                               struct error *error);
/* Refuses, with its column, a name that follows from the advice, and without a model to go by, one
 * that needs it. */
bool expression_check_for_policy(const struct expression *expression, bool has_model,
                                 struct error *error);

bool expression_evaluate(struct expression *expression, const struct decision *decision,
                         struct value *value, struct error *error);
/* Evaluates it as a condition. What is unknown does not hold; a tensor holds if any element does.
 */
bool expression_test(struct expression *expression, const struct decision *decision, bool *holds,
                     struct error *error);

/* After an evaluation that gave an unknown value, the name that was unknown. */
const char *expression_unknown_name(const struct expression *expression);

/* Of a number or a tensor. Every element of a number is that number. */
size_t value_count(const struct value *value);
struct number value_element(const struct value *value, size_t element);
/* The bare value on one line; "null" if it is unknown. */
void value_format(const struct value *value, struct buffer *out);
/* Whether a glob matches a symbol: mangled, or demangled with or without its parameters. This
 * demangles at each call; for many calls, see symbols_match. */
bool symbol_matches(const char *glob, const char *symbol);

#endif
