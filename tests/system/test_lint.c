#include "support/log_script.h"

#define INLINER_LOG "\"$TESTS/models/inline/observations.log\""

/* Lints, and leaves a line "check severity feature count first" for each finding as the output. */
static void lint(struct sandbox *box, int status, const char *arguments)
{
    shell(box, status, "mlgodb lint --json %s > findings.json", arguments);
    log_script(box,
               "for f in json.load(open('findings.json'))['findings']:\n"
               "    print(*(f[k] for k in ('check', 'severity', 'feature', 'count', 'first')))");
}

static void write_small_modules(void)
{
    write_text("accepted.c", "static int square(int x) { return x * x; }\n"
                             "int f(int x) { return square(x); }\n");
    write_text("refused.c", "int g(int);\n"
                            "int h(int x) { return g(g(g(g(x) * 3) * 5) * 7) + 1; }\n"
                            "int f(int x) { return h(x) * h(x + 1); }\n");
}

static void the_overwritten_feature_shows_in_a_raw_stream(void **state)
{
    struct sandbox *box = *state;
    write_small_modules();
    static const char *const cases[][2] = {
        {"clang-19 -Oz -c accepted.c", "1 0\n"},
        {"clang-19 -Oz -c refused.c", "2 0\n"},
        {"clang-19 -Oz -c mandatory.c", "3 0\n"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        save_streams(box, "old", "inline", cases[i][0]);
        lint(box, 1, "old/inline.out");
        char *line =
            string_format("default-overwritten error callee_basic_block_count %s", cases[i][1]);
        assert_contains(box->out, line);
        assert_lacks(box->out, "impossible");
        assert_lacks(box->out, "inlining_default");
        free(line);
    }
}

/* refused.c looks most like the fault: one-block callees, whose default is always 0. */
static void healthy_inliner_streams_give_only_notes(void **state)
{
    struct sandbox *box = *state;
    write_small_modules();
    static const char *const commands[] = {
        "clang-22 -Oz -c accepted.c", "clang-22 -O2 -c mandatory.c", "clang-22 -Oz -c refused.c"};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        save_streams(box, "new", "inline", commands[i]);
        lint(box, 0, "new/inline.out");
        assert_lacks(box->out, "default-overwritten");
    }
    assert_contains(box->out, "constant note inlining_default 2 0\n");
    lint(box, 0, INLINER_LOG);
    assert_contains(box->out, "duplicate note nr_ctant_params");
    shell(box, 0, ": | mlgodb lint -");
    assert_string_equal(box->out, "0 decisions: 0 errors, 0 warnings, 0 notes\n");
}

/* The heuristic gives up before it reaches the indirect call, whose bonus makes the cost negative.
 */
static void a_refused_call_of_negative_cost_is_not_always_a_fault(void **state)
{
    struct sandbox *box = *state;
    write_text("late.c", "int g(int);\n"
                         "int same(int x) { return x; }\n"
                         "int h(int (*p)(int), int x) { return p(g(g(x) * 3) * 5); }\n"
                         "int f(int x) { return h(same, x); }\n");
    save_streams(box, "new", "inline", "clang-22 -Oz -c late.c");
    shell(box, 0, "mlgodb dump new/inline.out --format jsonl");
    assert_true(integer_at(box, "features.cost_estimate") < 0);
    assert_int_equal(integer_at(box, "default"), 0);
    lint(box, 0, "new/inline.out");
}

static void traces_are_judged_by_their_compiler(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0, "mlgodb run -- clang-22 -O2 -c mandatory.c && mlgodb lint");
    shell(box, 0, "mlgodb run -- clang-19 -O2 -c mandatory.c");
    lint(box, 1, "");
    assert_contains(box->out, "default-overwritten warning callee_basic_block_count");
    shell(box, 1, "mlgodb lint");
    assert_contains(box->out, "first in decision 0 (top -> call at mandatory.c:7:");
}

static void the_allocators_infinities_are_counted(void **state)
{
    struct sandbox *box = *state;
    save_streams(box, "saved", "priority", "clang-22 -O2 -c pressure.c");
    log_script(box, "seen = [r.features['weight'] for r in read('saved/priority.out')[1]]\n"
                    "print('inf warning weight', seen.count([inf]), seen.index([inf]))");
    char *expected = string_copy(box->out);
    lint(box, 1, "saved/priority.out");
    assert_string_equal(box->out, expected);
    free(expected);
}

static void each_fault_points_to_its_first_decision(void **state)
{
    struct sandbox *box = *state;
    log_script(box,
               "specs = [spec('mask', 'int64_t', 1, 3), spec('is_hint', 'int64_t', 1, 3),\n"
               "         spec('use_def_density', 'float', 1, 3), spec('index_to_evict')]\n"
               "good = dict(mask=[1, 0, 1], is_hint=[0, 0, 0], use_def_density=[1, 0, .5],\n"
               "            index_to_evict=0)\n"
               "rows = [('f', 0, {}), ('f', 1, dict(use_def_density=[nan, 0, nan])),\n"
               "        ('g', 0, dict(index_to_evict=1)), ('f', 2, dict(is_hint=[0, 2, 0])),\n"
               "        ('f', 4, dict(use_def_density=[nan, 0, -inf])),\n"
               "        ('h', 1, dict(mask=[0, 0, 0])), ('f', 0, dict(index_to_evict=3))]\n"
               "write('bad.log', {'features': specs, 'score': spec('reward', 'double')},\n"
               "      [Record(c, n, good | row, nan if c == 'h' else 0) for c, n, row in rows])");
    lint(box, 1, "bad.log");
    assert_string_equal(box->out, "empty-mask error mask 1 5\n"
                                  "illegal-advice error index_to_evict 3 2\n"
                                  "impossible error is_hint 1 3\n"
                                  "observation-gap warning None 2 4\n"
                                  "nan warning use_def_density 2 1\n"
                                  "inf warning use_def_density 1 4\n"
                                  "nan warning reward 1 5\n");
    shell(box, 1, "mlgodb lint bad.log");
    assert_contains(box->out, "position 1 is masked; the legal positions are 0, 2 (none)");
    assert_contains(box->out, "observation 4 follows 2 [observation-gap]\n"
                              "    in 2 decisions, first in decision 4 (evict in f)\n");
}

static void constants_and_duplicates_agree_with_brute_force(void **state)
{
    log_script(
        *state,
        "import random, subprocess\n"
        "random.seed(1)\n"
        "for count in [2, 3, 4, 5] * 5:\n"
        "    columns = [[random.randrange(2) for _ in range(count)] for _ in range(13)]\n"
        "    write_rows('x.log', [spec(str(i), 'int8_t') for i in range(13)], zip(*columns))\n"
        "    report = subprocess.check_output('mlgodb lint --json x.log'.split())\n"
        "    found = {int(f['feature']): f['message']\n"
        "             for f in json.loads(report)['findings']}\n"
        "    same = {i: f'always equal to {columns.index(c)}'\n"
        "            for i, c in enumerate(columns) if columns.index(c) < i}\n"
        "    same |= {i: f'always {c[0]}' for i, c in enumerate(columns) if len({*c}) == 1}\n"
        "    assert found == same, (found, same)");
}

static void drift_is_more_than_the_usual_tails(void **state)
{
    struct sandbox *box = *state;
    lint(box, 0, INLINER_LOG " --vocab \"$TESTS/models/inline/vocab\"");
    shell(box, 0, "mkdir vocab; for name in a b c; do seq 99 > vocab/$name.buckets; done");
    log_script(box, "write_rows('x.log', [spec(name) for name in 'abc'],\n"
                    "           [(i, i + 5, i + 30) for i in range(1, 101)])");
    lint(box, 1, "x.log --vocab vocab");
    assert_string_equal(box->out, "drift warning c 31 69\ndrift note b 6 94\n");
}

static void a_models_inputs_are_checked(void **state)
{
    struct sandbox *box = *state;
    lint(box, 0, INLINER_LOG " --policy \"model:$TESTS/models/inline\"");
    log_script(box,
               "import os\n"
               "header, records = read(os.environ['TESTS'] + '/models/inline/observations.log')\n"
               "users = next(s for s in header['features'] if s['name'] == 'callee_users')\n"
               "users['shape'] = [2]\n"
               "records[0].features.update(callee_users=[1, 2], renamed=1)\n"
               "write('reshaped.log', header, records[:1])\n"
               "users.update(name='renamed', shape=[1])\n"
               "write('renamed.log', header, records[:1])");
    lint(box, 1, "renamed.log --policy \"model:$TESTS/models/inline\"");
    assert_contains(box->out, "missing-input error callee_users 1 0\n");
    assert_contains(box->out, "unused-feature note renamed 1 0\n");
    lint(box, 1, "reshaped.log --policy \"model:$TESTS/models/inline\"");
    assert_contains(box->out, "model-mismatch error");
    shell(box, 2, "mlgodb lint renamed.log --policy \"model:$TESTS/models/evict\"");
    assert_contains(box->err, "another advisor");
    shell(box, 2, "mlgodb lint renamed.log --policy always");
    assert_contains(box->err, "must be model:PATH");
}

static void headers_share_their_findings(void **state)
{
    struct sandbox *box = *state;
    log_script(box, "write_rows('a', [spec('w', 'float'), spec('x')], [[1, 1], [nan, 2]])\n"
                    "write_rows('b', [spec('w', 'float'), spec('y')], [[nan, 1], [2, 2]])");
    shell(box, 0, "cat a b a >all");
    lint(box, 1, "all");
    assert_string_equal(box->out, "nan warning w 3 1\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(the_overwritten_feature_shows_in_a_raw_stream),
        sandbox_test(healthy_inliner_streams_give_only_notes),
        sandbox_test(a_refused_call_of_negative_cost_is_not_always_a_fault),
        sandbox_test(traces_are_judged_by_their_compiler),
        sandbox_test(the_allocators_infinities_are_counted),
        sandbox_test(each_fault_points_to_its_first_decision),
        sandbox_test(constants_and_duplicates_agree_with_brute_force),
        sandbox_test(drift_is_more_than_the_usual_tails),
        sandbox_test(a_models_inputs_are_checked),
        sandbox_test(headers_share_their_findings),
    };
    return RUN_TESTS(tests);
}
