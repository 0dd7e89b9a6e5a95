#include "support/log_script.h"

static void figures_agree_with_python_overall_and_by_context(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          "cp \"$TESTS/models/evict/observations.log\" x.log\n"
          "mlgodb stats x.log --json --per-context --where 'index %% 5 != 2' > stats.json");
    log_script(
        box,
        "def check(report, records):\n"
        "    assert report['decisions'] == len(records) > 0\n"
        "    assert len(report['features']) >= 21\n"
        "    for f in report['features']:\n"
        "        values = [v for r in records\n"
        "                  for v, legal in zip(r.features[f['name']], r.features['mask'])\n"
        "                  if legal or f['name'] == 'mask' or len(r.features[f['name']]) < 2]\n"
        "        finite = sorted(filter(math.isfinite, values))\n"
        "        assert f['count'] == len(values) and not f['estimated']\n"
        "        assert f['nan'] == sum(map(math.isnan, values))\n"
        "        assert f['zeros'] == values.count(0)\n"
        "        assert f['distinct'] == len(set(finite))\n"
        "        assert (f['min'], f['max']) == (finite[0], finite[-1])\n"
        "        assert math.isclose(f['mean'], math.fsum(finite) / len(finite))\n"
        "        assert sum(f['histogram']) == len(finite)\n"
        "        for percent, value in f['quantiles'].items():\n"
        "            assert value == finite[-(-int(percent) * len(finite) // 100) - 1]\n"
        "report = json.load(open('stats.json'))\n"
        "records = [r for i, r in enumerate(read('x.log')[1]) if i % 5 != 2]\n"
        "check(report, records)\n"
        "assert {c['context'] for c in report['contexts']} == {r.context for r in records}\n"
        "for c in report['contexts']:\n"
        "    check(c, [r for r in records if r.context == c['context']])");
}

static void the_table_shows_quantiles_in_the_vocabulary(void **state)
{
    struct sandbox *box = *state;
    log_script(box, "write_rows('x.log', [spec('a\\x1b', 'float'), spec('b')],\n"
                    "           [(nan, 0), (nan, 2), (inf, 2), (nan, 10)])");
    shell(box, 0, "seq 4 > b.buckets; LC_ALL=C mlgodb stats x.log --vocab . | tr -s ' '");
    assert_string_equal(
        box->out,
        "unknown: 4 decisions\n"
        "feature count min 25% median 75% 95% max mean distinct zeros nan inf histogram\n"
        "a\\x1b 4 - - - - - - - 0 0% 3 1\n"
        "b 4 0 (0.00) 0 (0.00) 2 (0.50) 2 (0.50) 10 (1.00) 10 (1.00) 3.5 3 25% 0 0 = # =\n"
        "In brackets is a value's quantile in the training data.\n");
    shell(box, 0, "mlgodb stats x.log --vocab . --json");
    assert_true(json_is_null(json_at(box, "features.0.min")));
    assert_true(json_real_value(json_at(box, "features.1.vocabulary.quantiles.50")) == 0.5);
    shell(box, 0, "mlgodb stats x.log --where 'b > 10'");
    assert_string_equal(box->out, "no decisions\n");
}

static void the_inliners_contexts_are_its_callers(void **state)
{
    struct sandbox *box = *state;
    write_text("calls.cpp", "int g(int);\n"
                            "int leaf(int x) { return g(x) + 1; }\n"
                            "int once(int x) { return leaf(x); }\n"
                            "int twice(int x) { return leaf(x) * leaf(x + 1); }\n");
    shell(box, 0, "mlgodb run -- clang++-22 -O2 -c calls.cpp");
    shell(box, 0, "mlgodb stats --per-context | grep '^inline[ :]'");
    assert_string_equal(box->out, "inline: 3 decisions\n"
                                  "inline in once(int): 1 decision\n"
                                  "inline in twice(int): 2 decisions\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(figures_agree_with_python_overall_and_by_context),
        sandbox_test(the_table_shows_quantiles_in_the_vocabulary),
        sandbox_test(the_inliners_contexts_are_its_callers),
    };
    return RUN_TESTS(tests);
}
