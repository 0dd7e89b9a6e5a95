/* `margin` in the debugger's expressions and in --where. That of the sampling inliner is the
 * logarithm of callee_users. */
#include "support/log_script.h"
#include "support/script.h"

static void commands_take_the_margin_from_the_policy(void **state)
{
    struct sandbox *box = *state;
    log_script(box,
               "write('log', {'features': [spec('callee_users'), spec('inlining_decision')]},\n"
               "      [Record('f', i, {'callee_users': users, 'inlining_decision': 0}, None)\n"
               "       for i, users in enumerate([1, 2, 9, 1, 30])])");
    shell(box, 0, "ln -s \"$TESTS\"/models/sampling/inline m");
    script(box, 0, "replay log",
           "break if margin > 2;policy model:m;print margin;continue;print index;continue;"
           "print index;policy expr:margin > 3;print suggested;goto 2;print suggested");
    assert_contains(box->out, "0.0\n");
    assert_contains(box->out, "\n2\n");
    assert_contains(box->out, "\n4\n1\n0\n");
    script(box, 0, "replay log --policy model:m", "filter margin > 0.5;screenshot -");
    assert_contains(box->out, " 3 pass ");
    script(box, 2, "replay log", "print 1 + margin");
    assert_contains(box->err, "column 5: 'margin' needs a model, and none was recorded");
    shell(box, 0, "mlgodb explain log --policy model:m --where 'margin > 2' --json");
    assert_int_equal(integer_at(box, "decisions"), 2);
}

static void a_trace_takes_it_from_the_recorded_model(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          "cp -R \"$TESTS\"/models/sampling/inline m; chmod -R u+w m\n"
          "mlgodb run --trace t --advisor inline,priority --policy model:m -- "
          "clang-22 -O2 -c reader.c\n"
          "where() { mlgodb dump t --format jsonl --where \"$1\"; }\n"
          "where 'margin > 0.5' >by-margin; test -s by-margin\n"
          "where 'callee_users > 1' | cmp - by-margin");
    script(box, 0, "replay t",
           "print (margin > 0.5) == (callee_users > 1);break if li_size;continue;print margin");
    assert_memory_equal(box->out, "1\n", 2);
    assert_contains(box->out, "\nnull\n");
    shell(box, 2, "rm -r m; mlgodb dump t --where 'margin > 0.5'");
    assert_contains(box->err, "the recorded model:m cannot be used");
}

static void the_model_is_found_behind_an_expression_and_checked(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          "mkdir m; cp -R \"$TESTS\"/models/sampling/inline m/saved_policy; chmod -R u+w m\n"
          "mlgodb run --trace t --policy model:m --policy 'expr:margin > 0.5' -- "
          "clang-22 -O2 -c reader.c");
    shell(box, 0, "mlgodb explain t --json");
    assert_true(integer_at(box, "decisions") > 0);
    shell(box, 0, "rm -r m; cp -R \"$TESTS\"/models/inline m");
    script(box, 2, "replay t", "print margin");
    assert_contains(box->err, "the file has changed since");
}

static void a_forced_choice_leads_without_bound(void **state)
{
    struct sandbox *box = *state;
    log_script(box, "features = [spec('mask', 'int64_t', 1, 33),\n"
                    "            spec('use_def_density', 'float', 1, 33), spec('index_to_evict')]\n"
                    "values = {'mask': [0] * 32 + [1], 'use_def_density': [1] * 33,\n"
                    "          'index_to_evict': 32}\n"
                    "write('log', {'features': features}, [Record('f', 0, values, None)])");
    script(box, 0, "replay log --policy model:$TESTS/models/sampling/evict",
           "print margin;explain");
    assert_memory_equal(box->out, "inf\n", 4);
    assert_contains(box->out, "margin inf\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(commands_take_the_margin_from_the_policy),
        sandbox_test(a_trace_takes_it_from_the_recorded_model),
        sandbox_test(the_model_is_found_behind_an_expression_and_checked),
        sandbox_test(a_forced_choice_leads_without_bound),
    };
    return RUN_TESTS(tests);
}
