/* The expression language, on one made-up eviction. */
#include "support/traces.h"

#include <math.h>

#include "mlgodb/expr/expression.h"

#define SPEC(name, type, shape)                                                                    \
    "{\"name\":\"" name "\",\"type\":\"" type "\",\"port\":0,\"shape\":[" shape "]}"

/* clang-format off */
static const char header[] = "{\"features\":["
    SPEC("mask", "int64_t", "1,4") ","
    SPEC("big", "int64_t", "1") ","
    SPEC("huge", "uint64_t", "1") ","
    SPEC("index", "int64_t", "1") ","
    SPEC("use_def_density", "float", "1,4")
    "],\"advice\":" SPEC("index_to_evict", "int64_t", "1") "}";
/* clang-format on */

static const struct {
    int64_t mask[4];
    int64_t big;
    uint64_t huge;
    int64_t index;
    float density[4];
} features = {
    .mask = {0, 1, 1, 1},
    .big = 9007199254740993,
    .huge = UINT64_MAX,
    .index = 77,
    .density = {0, NAN, 0.75F, 0.5F},
};

static int set_up(void **state)
{
    static const int64_t default_advice = 3;
    struct decision *decision = memory_allocate(1, sizeof *decision);
    *decision = (struct decision){
        .index = 12,
        .schema = schema_new(header, strlen(header), NULL),
        .context = "main",
        .features = (const uint8_t *)&features,
        .default_advice = (const uint8_t *)&default_advice,
        .has_site = true,
        .site = {.caller = "top.llvm.42", .callee = "_ZNSt6vectorIiSaIiEEixEm"},
    };
    *state = decision;
    return decision->schema ? 0 : -1;
}

static int tear_down(void **state)
{
    struct decision *decision = *state;
    schema_drop((struct schema *)decision->schema);
    free(decision);
    return 0;
}

/* The value, or the message of whichever stage refuses the text. */
static void gives(void **state, const char *text, const char *expected)
{
    const struct decision *decision = *state;
    struct error error;
    struct value value;
    struct buffer shown = {0};
    struct expression *expression = expression_parse(text, &error);
    if (expression && expression_check(expression, &decision->schema, 1, 0, &error) &&
        expression_evaluate(expression, decision, &value, &error))
        value_format(&value, &shown);
    else
        buffer_append_text(&shown, error.message);
    if (strcmp(buffer_text(&shown), expected) != 0)
        fail_msg("%.80s gives '%s', not '%s'", text, buffer_text(&shown), expected);
    expression_free(expression);
    buffer_release(&shown);
}

/* The C compiler is the oracle. */
#define AS_IN_C(expression) gives_integer(state, #expression, (expression))

static void gives_integer(void **state, const char *text, long long expected)
{
    char *number = string_format("%lld", expected);
    gives(state, text, number);
    free(number);
}

#pragma GCC diagnostic ignored "-Wparentheses"

static void operators_are_those_of_c(void **state)
{
    AS_IN_C(1 + 2 * 3 - 8 / 3 % 4);
    AS_IN_C(20 - 5 - 3);
    AS_IN_C(-7 / 2 * 10 + -7 % 2);
    AS_IN_C(1 << 2 + 1);
    AS_IN_C(-16 >> 2 < 3);
    AS_IN_C(1 < 2 == 3 >= 3);
    AS_IN_C(6 & 3 == 2);
    AS_IN_C(1 | 6 ^ 7 & 12);
    AS_IN_C(1 || 3 && 0);
    AS_IN_C(4 | 1 && 2);
    AS_IN_C(!0 + ~5 - -3 + +1 + !~0);
    AS_IN_C(0 ? 1 : 0 ? 2 : 3);
    AS_IN_C(1 ? 0 ? 5 : 6 : 7);
    AS_IN_C(0 || 2 ? 10 : 20 + 1);
    AS_IN_C(0x1f + 010 + 0xe + 1);
    AS_IN_C(2 <= 2 != 3 > 4);
    gives(state, "7 / 2.0 + .25 + 1e-2 * 0", "3.75");
    gives(state, "yes + true + no + false", "2");
}

static void integers_are_exact(void **state)
{
    gives(state, "big + 2", "9007199254740995");
    gives(state, "big == 9007199254740992", "0");
    gives(state, "big > 9007199254740992.0", "1");
    gives(state, "-9223372036854775808", "-9223372036854775808");
    gives(state, "-9223372036854775808 % -1", "0");
    gives(state, "huge - 1", "18446744073709551614");
    gives(state, "huge > -1", "1");
    gives(state, "9223372036854775807 + 1", "column 21: integer overflow");
    gives(state, "big * big", "column 5: integer overflow");
    gives(state, "huge * huge", "column 6: integer overflow");
    gives(state, "-9223372036854775808 / -1", "column 22: integer overflow");
    gives(state, "abs(-9223372036854775808)", "column 1: integer overflow");
    gives(state, "1 << 63", "column 3: integer overflow");
    gives(state, "1 >> 64", "column 3: a shift must be by 0 to 63");
    gives(state, "1.0 & 1", "column 5: bit operators need integers");
}

static void bad_operands_fail_unless_skipped(void **state)
{
    gives(state, "1 / mask[0]", "column 3: division by zero");
    gives(state, "1.5 / 0.0", "column 5: division by zero");
    gives(state, "1 % 0", "column 3: division by zero");
    gives(state, "mask[4]", "column 5: index 4 is out of range for 4 elements");
    gives(state, "mask[-1]", "column 5: index -1 is out of range for 4 elements");
    gives(state, "mask[1.0]", "column 5: an index must be one integer");
    gives(state, "callee + 1", "column 8: text stands where a number is needed");
    gives(state, "1 ~ \"a\"", "column 3: ~ needs text on its left and a glob on its right");
    gives(state, "mask + [1, 2]", "column 6: tensors of 4 and 2 elements cannot be combined");
    gives(state, "0 && 1 / 0", "0");
    gives(state, "5 || mask[9]", "1");
    gives(state, "(1 ? 2 : 1 / 0) + (0 ? 1 / 0 : 3)", "5");
}

static void tensors_work_by_element(void **state)
{
    gives(state, "mask", "0,1,1,1");
    gives(state, "(mask + 1) * (mask - 3) + [10, 20, 30, 40]", "7,16,26,36");
    gives(state, "mask ? use_def_density : -1", "-1.0,nan,0.75,0.5");
    gives(state, "(index ? mask + 1 : 0) + (mask + 5)", "6,8,8,8");
    gives(state, "mask && !isnan(use_def_density)", "0,0,1,1");
    gives(state, "[sum(mask), min(use_def_density), max(use_def_density)]", "3.0,0.0,0.75");
    gives(state, "min(3, 1, 2) + max(mask, 5)[0] + abs(-10)", "16");
}

static void positions_respect_the_mask_and_put_nan_last(void **state)
{
    gives(state, "argmin(use_def_density)", "3");
    gives(state, "argmax(use_def_density)", "2");
    gives(state, "argmax(-use_def_density)", "3");
    gives(state, "argmin(mask)", "1");
    gives(state, "argmin([0, nan, inf, nan])", "2");
    gives(state, "argmin([0, nan, nan, nan])", "1");
    gives(state, "argmin([0, 1])", "0");
}

static void symbols_match_in_any_spelling(void **state)
{
    gives(state, "callee ~ \"_ZNSt6vector*\"", "1");
    gives(state, "callee ~ 'std::vector<*>::operator*'", "1");
    gives(state, "callee ~ '*(unsigned long)'", "1");
    gives(state, "callee ~ 'std::vector<int, std::allocator<int> >::operator[]'", "1");
    gives(state, "callee ~ 'vector'", "0");
    gives(state, "callee !~ '*map*'", "1");
    gives(state, "caller == 'top' && caller != callee && advisor == \"evict\"", "1");
    gives(state, "'a\\'b\x1b'", "a'b\\x1b");
    assert_true(symbol_matches("a::b", "_ZN1a1bEi"));
    assert_false(symbol_matches("a::b(long)", "_ZN1a1bEi"));
}

static void the_unknown_spreads_unless_logic_settles_it(void **state)
{
    gives(state, "[index, `index`, default]", "12,77,3");
    gives(state, "advice + 1", "null");
    gives(state, "!(line == 3)", "null");
    gives(state, "file ~ '*' ? 1 / 0 : 2", "null");
    gives(state, "advice || 1", "1");
    gives(state, "advice && 0", "0");
    gives(state, "advice && 1", "null");
    struct decision decision = *(struct decision *)*state;
    decision.overwritten = header_find(&decision.schema->header, "big");
    gives(&(void *){&decision}, "big", "null");
}

static bool holds(void **state, const char *text)
{
    struct error error;
    struct expression *expression = expression_parse(text, &error);
    bool result = false;
    assert_succeeds(expression && expression_test(expression, *state, &result, &error));
    expression_free(expression);
    return result;
}

static void conditions(void **state)
{
    assert_true(holds(state, "isnan(use_def_density)"));
    assert_false(holds(state, "mask > 1"));
    assert_false(holds(state, "suggested != default"));
    assert_false(holds(state, "callee_users >= 0"));
}

static void mistakes_have_a_column_and_the_nearest_name(void **state)
{
    gives(state, "callee == maks",
          "column 11: unknown name 'maks'; did you mean 'mask'? Text goes in quotes.");
    gives(state, "1 + maks", "column 5: unknown name 'maks'; did you mean 'mask'?");
    gives(state, "'é' == calee", "column 8: unknown name 'calee'; did you mean 'callee'?");
    gives(state, "0 && argmni(mask)",
          "column 6: unknown function 'argmni'; did you mean 'argmin'?");
    gives(state, "", "column 1: expected a value, but the expression ends");
    gives(state, "(1 + 2", "column 7: expected ')', but the expression ends");
    gives(state, "1 ? 2", "column 6: expected ':', but the expression ends");
    gives(state, "1 2", "column 3: expected an operator, found '2'");
    gives(state, "big = 2", "column 5: expected an operator, found '='; to compare, write ==");
    gives(state, "1 + 12ab", "column 5: '12ab' is not a number");
    gives(state, "99999999999999999999", "column 1: 99999999999999999999 does not fit in 64 bits");
    gives(state, "callee ~ \"a", "column 10: the closing \" is missing");
    gives(state, "abs(1, 2)", "column 1: abs takes one argument");
}

static void unseen_advisors_lend_their_names(void **state)
{
    (void)state;
    struct error error;
    struct expression *expression = expression_parse("callee_basic_block_count > line", NULL);
    assert_int_equal(expression_uses(expression), USES_BLOCK_COUNT | USES_SITE);
    assert_true(expression_check(expression, NULL, 0, ADVISOR_BIT(ADVISOR_INLINE), &error));
    assert_false(expression_check(expression, NULL, 0, ADVISOR_BIT(ADVISOR_EVICT), &error));
    expression_free(expression);
}

static void gives_repeated(void **state, size_t times, const char *before, const char *after,
                           const char *expected)
{
    struct buffer text = {0};
    for (size_t i = 0; i < times; i++)
        buffer_append_text(&text, before);
    buffer_append_text(&text, "1");
    for (size_t i = 0; i < times; i++)
        buffer_append_text(&text, after);
    gives(state, text.data, expected);
    buffer_release(&text);
}

static void nesting_is_limited_but_length_is_not(void **state)
{
    gives_repeated(state, 256, "(", ")", "1");
    gives_repeated(state, 257, "(", ")", "column 258: the expression is nested more than 256 deep");
    gives_repeated(state, 99999, "-", "",
                   "column 258: the expression is nested more than 256 deep");
    gives_repeated(state, 99999, "[", "",
                   "column 258: the expression is nested more than 256 deep");
    gives_repeated(state, 100000, "1+", "", "100001");
    gives_repeated(state, 100000, "0||", "", "1");
    gives_repeated(state, 100000, "0?2:", "", "1");
    gives_repeated(state, 100000, "", "[0]", "1");
}

#define decision_test(function) cmocka_unit_test_setup_teardown(function, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        decision_test(operators_are_those_of_c),
        decision_test(integers_are_exact),
        decision_test(bad_operands_fail_unless_skipped),
        decision_test(tensors_work_by_element),
        decision_test(positions_respect_the_mask_and_put_nan_last),
        decision_test(symbols_match_in_any_spelling),
        decision_test(the_unknown_spreads_unless_logic_settles_it),
        decision_test(conditions),
        decision_test(mistakes_have_a_column_and_the_nearest_name),
        cmocka_unit_test(unseen_advisors_lend_their_names),
        decision_test(nesting_is_limited_but_length_is_not),
    };
    return RUN_TESTS(tests);
}
