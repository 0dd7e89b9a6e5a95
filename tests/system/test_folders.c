/* stats, lint, dump, eval, explain and diff over several files and over results folders. */
#include "support/log_script.h"

#define MODEL "model:\"$TESTS\"/models/inline"
/* Python, with `run` for mlgodb's JSON, `lines` for its JSON lines, and `$TESTS` expanded. */
#define SCRIPT(box, text)                                                                          \
    log_script(box, "import os, statistics, subprocess\n"                                          \
                    "def lines(words, status=0):\n"                                                \
                    "    done = subprocess.run('mlgodb ' + words, shell=True, stdout=-1)\n"        \
                    "    assert done.returncode == status, words\n"                                \
                    "    return [json.loads(line) for line in done.stdout.splitlines()]\n"         \
                    "def run(words, status=0): return lines(words + ' --json', status)[0]\n"       \
                    "def named(items): return {item['name']: item for item in items}\n" text)

static void make_folder(struct sandbox *box, const char *arguments)
{
    shell(box, 0,
          "mkdir -p corpus; cp reader.c corpus; cp \"$TESTS\"/data/tunable.c corpus\n"
          "echo 'int none;' > corpus/empty.c; mlgodb corpus corpus --no-plugin %s",
          arguments);
}

static void a_folder_is_the_sum_of_its_modules(void **state)
{
    struct sandbox *box = *state;
    make_folder(box, "--out out --policy " MODEL);
    shell(box, 0,
          "mlgodb dump out --format csv > all.csv; mlgodb dump out --format log -o all.log");
    assert_string_equal(box->err, "");
    SCRIPT(
        box,
        "import csv\n"
        "names = ['reader.c', 'tunable.c']\n"
        "rows = [dict(row, module_name=name) for name in names\n"
        "        for row in lines(f'dump out/{name}.trace --format jsonl')]\n"
        "assert {row['module_name'] for row in rows} == set(names)\n"
        "assert lines('dump out --format jsonl') == rows\n"
        "assert [(r['module_name'], r['callee']) for r in csv.DictReader(open('all.csv'))] == \\\n"
        "    [(r['module_name'], r['site']['callee']) for r in rows]\n"
        "assert [r.context for r in read('all.log')[1]] == \\\n"
        "    [r['module_name'] + ':' for r in rows]\n"
        "stats = run('stats out --per-module --per-context')\n"
        "assert (stats['decisions'], stats['module_count']) == (len(rows), 3)\n"
        "assert math.isclose(named(stats['features'])['cost_estimate']['mean'],\n"
        "                    statistics.mean(r['features']['cost_estimate'] for r in rows))\n"
        "assert stats['modules'][2]['features'] == run('stats out/tunable.c.trace')['features']\n"
        "assert {(c['module_name'], c['context']) for c in stats['contexts']} == \\\n"
        "    {(r['module_name'], r['site']['caller']) for r in rows}\n"
        "for policy in 'random:3', '" MODEL "':\n"
        "    answers = run(f'eval out --policy {policy}')['answers']\n"
        "    assert [a['advice'] for a in answers] == [a['advice'] for name in names for a in\n"
        "        run(f'eval out/{name}.trace --policy {policy}')['answers']]\n"
        "assert all(a[k] == r[k] for a, r in zip(answers, rows) for k in a)\n"
        "assert run('explain out') == run('explain out --policy " MODEL "')");
    shell(box, 0, "mlgodb dump out; mlgodb eval out --policy never");
    assert_contains(box->out, "# module: tunable.c\n# decision 0 (");
    assert_contains(box->out, "\ntunable.c, decision 0 (");
    shell(box, 2, "mlgodb dump out -o out/tunable.c.trace");
    assert_contains(box->err, "is the file being read");
    shell(box, 2, "mlgodb stats corpus");
    assert_contains(box->err, "corpus is not the --out folder of a corpus run");
}

static void what_is_not_sound_is_named_and_left_out(void **state)
{
    static const char *const cases[][2] = {
        {"rm bad/reader.c.trace", "its trace is missing"},
        {"echo { > bad/reader.c.result", "its result is damaged"},
        {"truncate -s $(($(stat -c %s out/reader.c.trace) / 2)) bad/reader.c.trace", "cut off"},
        {"printf xxxx | dd of=bad/reader.c.trace bs=1 conv=notrunc status=none"
         " seek=$(($(stat -c %s out/reader.c.trace) / 2))",
         "damaged"},
    };
    struct sandbox *box = *state;
    shell(box, 0, "mkdir corpus; echo 'not C' > corpus/wrong.c");
    make_folder(box, "--out out || test $? = 1");
    shell(box, 0, "mlgodb stats out --json");
    assert_contains(box->err, "wrong.c is left out: it failed");
    assert_string_equal(text_at(box, "left_out.0.module_name"), "wrong.c");
    shell(box, 0, "mlgodb stats out/tunable.c.trace --json");
    int64_t rest = integer_at(box, "decisions");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        shell(box, 0, "rm -rf bad; cp -r out bad; %s", cases[i][0]);
        static const char *const commands[] = {"stats", "lint", "eval --policy never",
                                               "explain --policy " MODEL};
        for (size_t j = 0; j < COUNT_OF(commands); j++) {
            shell(box, 2, "mlgodb %s bad --json", commands[j]);
            assert_contains(box->err, "reader.c is left out");
            assert_contains(text_at(box, "left_out.0.reason"), cases[i][1]);
            assert_int_equal(integer_at(box, "decisions"), rest);
        }
        shell(box, 2, "mlgodb export bad -o advice");
        assert_contains(box->err, cases[i][1]);
        shell(box, 2, "test ! -e advice; mlgodb diff out bad --json");
        assert_string_equal(text_at(box, "b.left_out.0.module_name"), "reader.c");
        assert_int_equal(integer_at(box, "pairs"), rest);
    }
    shell(box, 2, "mlgodb stats absent lost");
    assert_contains(box->err, "every module is left out");
}

static void a_branch_that_someone_tried_is_not_the_result(void **state)
{
    struct sandbox *box = *state;
    make_folder(box, "--out out --policy never");
    shell(box, 0,
          "report() { mlgodb dump out; mlgodb export out; mlgodb blame out --no-trace --json | jq "
          "'del(.trials)'; }\n"
          "report > before; cp -r out copy\n"
          "mlgodb replay out tunable.c --batch --ex 'goto 1' --ex 'advise yes'\n"
          "test $(mlgodb dump out/tunable.c.trace | wc -l) != $(mlgodb dump copy/tunable.c.trace | "
          "wc -l)\n"
          "report | cmp - before; mlgodb diff copy out");
}

static void a_file_of_another_shape_is_named(void **state)
{
    struct sandbox *box = *state;
    log_script(box, "for name in 'ac':\n"
                    "    write_rows(name, [spec('x'), spec('y'), spec('act')], [(1, 2, 0)])\n"
                    "write_rows('b', [spec('x', 'int64_t', 2), spec('z'), spec('act')],\n"
                    "           [([3, 4], 5, 1)])");
    shell(box, 0, "mlgodb dump a b - --format csv < <(cat c) | cut -d, -f1,15-");
    assert_contains(box->err, "of b are not those of -; missing: y; added: z; reshaped: x");
    assert_string_equal(box->out,
                        "module_name,x[0],x[1],y,act,z\na,1,,2,0,\nb,3,4,,1,5\n'-,1,,2,0,\n");
    shell(box, 0, "mlgodb stats a b --where 'z == 5' --json");
    assert_int_equal(integer_at(box, "decisions"), 1);
    shell(box, 2, "mlgodb dump a b c --format log -o log");
    assert_contains(box->err, "b is left out: a training log has one header");
    log_script(box, "assert [r.context for r in read('log')[1]] == ['a:', 'c:']");
    shell(box, 2, "mlgodb eval a b c --policy expr:y");
    assert_contains(box->err, "b is left out");
    assert_string_equal(box->out, "a, decision 0 (unknown)\t2\nc, decision 0 (unknown)\t2\n");
}

static void lint_judges_the_files_together(void **state)
{
    struct sandbox *box = *state;
    SCRIPT(
        box,
        "specs = [spec('local'), spec('fixed'), spec('real', 'float')]\n"
        "write_rows('a', specs, [(1, 7, 0), (1, 7, 1)])\n"
        "write_rows('empty', specs, [])\n"
        "write_rows('b', specs, [(2, 7, 0), (2, 7, nan)])\n"
        "write('c', {'features': specs}, [Record('', 2, dict(local=3, fixed=7, real=nan), None)])\n"
        "found = run('lint a empty b c', 1)['findings']\n"
        "assert [(f['check'], f['feature'], f['count'], f['module_name'], f['first'])\n"
        "        for f in found] == [('observation-gap', None, 1, 'c', 0),\n"
        "                            ('nan', 'real', 2, 'b', 1),\n"
        "                            ('constant', 'fixed', 5, 'a', 0)], found");
    shell(box, 1, "mlgodb lint a b");
    assert_contains(box->out, "in 1 decision, first in b, decision 1 (");
}

static void many_files_need_few_descriptors_and_few_warnings(void **state)
{
    struct sandbox *box = *state;
    log_script(box,
               "for i in range(100): write_rows(f'{i}.log', [spec('x'), spec('y')], [(i, i)])");
    shell(box, 0,
          "ulimit -n 24; mlgodb dump *.log > /dev/null; mlgodb lint *.log > /dev/null\n"
          "mlgodb eval *.log --policy expr:x > /dev/null; mlgodb stats *.log --json");
    assert_int_equal(integer_at(box, "features.0.distinct"), 100);
    shell(box, 0,
          "mlgodb eval *.log --policy evict=random:1 2>&1 > /dev/null | grep 'never asked'");
    assert_contains(box->out, "\nmlgodb: in 100 modules: policy random:1 was never asked");
    assert_lacks(box->out, "99.log");
}

static void two_folders_give_drift_and_flips(void **state)
{
    struct sandbox *box = *state;
    make_folder(box, "--out a");
    shell(box, 0, "mlgodb diff a a; echo 'int more;' > corpus/more.c");
    assert_contains(box->out, "same: modules compared: 3");
    make_folder(box, "--out b --policy always");
    SCRIPT(
        box,
        "sides = [lines(f'dump {side} --format jsonl') for side in 'ab']\n"
        "diff = run('diff a b', 1)\n"
        "assert (diff['a']['only_here'], diff['b']['only_here']) == ([], ['more.c'])\n"
        "assert any(f['drift'] for f in diff['features'])\n"
        "for f in diff['features']:\n"
        "    a, b = ([row['features'][f['name']] for row in side] for side in sides)\n"
        "    below = lambda values, x: sum(value <= x for value in values) / len(values)\n"
        "    assert math.isclose(f['drift'], max(abs(below(a, x) - below(b, x)) for x in a + b))\n"
        "    assert math.isclose(f['mean_b'], statistics.mean(b))\n"
        "def keyed(rows):\n"
        "    seen, result = collections.Counter(), {}\n"
        "    for row in rows:\n"
        "        key = row['module_name'], row['site']['caller'], row['site']['callee']\n"
        "        seen[key] += 1\n"
        "        result[key, seen[key]] = row\n"
        "    return result\n"
        "a, b = map(keyed, sides)\n"
        "flips = [(k[0][0], a[k]['site'], b[k]['index'], a[k]['features'] != b[k]['features'])\n"
        "         for k in a if k in b and a[k]['advice'] != b[k]['advice']]\n"
        "assert flips and flips == [(f['module_name'], f['site'], f['b']['index'],\n"
        "                            f['different_features'] > 0) for f in diff['flips']]\n"
        "assert diff['b']['unpaired'] == len(b.keys() - a.keys())");
    shell(box, 1, "mlgodb diff a b --top 1");
    assert_contains(box->out, "modules only here: more.c");
    assert_contains(box->out, "\nno  yes  same      reader.c, decision ");
}

static void buckets_are_interpolated_quantiles_of_every_finite_element(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          "cp \"$TESTS\"/models/evict/observations.log log; mlgodb stats log --buckets vocab\n"
          "mlgodb lint log --vocab vocab > findings || test $? = 1");
    shell(box, 1, "grep drift findings");
    log_script(box,
               "import os, statistics\n"
               "header, records = read('log')\n"
               "names = [feature['name'] for feature in header['features']]\n"
               "assert sorted(os.listdir('vocab')) == sorted(name + '.buckets' for name in names)\n"
               "for name in names:\n"
               "    values = [x for r in records for x in r.features[name] if math.isfinite(x)]\n"
               "    inner = statistics.quantiles(values, n=999, method='inclusive')\n"
               "    ours = map(float, open(f'vocab/{name}.buckets'))\n"
               "    assert all(math.isclose(x, y) for x, y in\n"
               "               zip(ours, [min(values), *inner, max(values)], strict=True)), name\n"
               "write_rows('odd', [spec('x', 'float'), spec('y', 'float')],\n"
               "           [(inf, nan), (2, nan), (-inf, nan), (nan, nan)])\n"
               "write_rows('path', [spec('../x')], [(1,)])");
    shell(box, 0, "mlgodb stats odd --buckets few > /dev/null; ls few; sort -u few/*");
    assert_string_equal(box->out, "x.buckets\n2.0\n");
    assert_contains(box->err, "of x leave out 1 NaN and 2 infinite values");
    assert_contains(box->err, "y has no known finite value");
    shell(box, 2, "mlgodb stats path --buckets few");
    assert_contains(box->err, "'../x' cannot give its name");
}

static void scores_give_the_advice_and_the_margin(void **state)
{
    struct sandbox *box = *state;
    SCRIPT(box, "def answers(name):\n"
                "    folder = os.path.expandvars(f'$TESTS/models/{name}')\n"
                "    log = folder + '/observations.log'\n"
                "    return zip(run(f'eval {log} --policy model:{folder} --scores')['answers'], "
                "read(log)[1])\n"
                "for name in 'inline', 'evict':\n"
                "    for a, record in answers(name):\n"
                "        mask = record.features.get('mask', [1, 1])\n"
                "        legal = sorted(s for s, m in zip(a['scores'], mask, strict=True) if m)\n"
                "        assert a['scores'][a['advice']] == legal[-1]\n"
                "        assert len(legal) < 2 or a['margin'] == legal[-1] - legal[-2]\n"
                "assert all(a['margin'] is None and a['scores'] == [a['advice']]\n"
                "           for a, _ in answers('priority'))");
    shell(box, 0,
          "mlgodb eval \"$TESTS\"/models/inline/observations.log --scores --policy " MODEL
          " | awk -F '[\\t,]' 'NF != 4 || $1 != ($4 > $3) { exit 1 }'");
    shell(box, 2, "mlgodb eval \"$TESTS\"/models/inline/observations.log --scores --policy never");
    assert_contains(box->err, "only a model has scores");
}

/* The mock priority model gives the sum of its three features. */
static void explain_gives_each_feature_s_mean_distance_from_its_median(void **state)
{
    struct sandbox *box = *state;
    SCRIPT(
        box,
        "specs = [spec('li_size'), spec('stage'), spec('weight', 'float'), spec('more'),\n"
        "         spec('priority', 'float')]\n"
        "write_rows('a', specs, [(10, 1, 2, 5, 0), (20, 2, 2, 6, 0)])\n"
        "write_rows('b', specs, [(30, 3, 2, 7, 0), (40, 4, 2, 8, 0), (100, 5, inf, 9, 0)])\n"
        "words = 'explain a b --policy model:$TESTS/models/priority'\n"
        "features = run(words + ' --where \"li_size < 100\"')['features']\n"
        "assert [(f['name'], f['effect'], f['input']) for f in features] == [\n"
        "    ('li_size', 10, True), ('stage', 1, True), ('more', 0, False), ('weight', 0, True)]\n"
        "largest = features[0]['largest']\n"
        "assert (largest['module_name'], largest['index'], largest['effect']) == ('a', 0, -20)\n"
        "assert named(run(words)['features'])['weight']['unknown'] == 1");
    shell(box, 2, "mlgodb explain a");
    assert_contains(box->err, "name one with --policy");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(a_folder_is_the_sum_of_its_modules),
        sandbox_test(what_is_not_sound_is_named_and_left_out),
        sandbox_test(a_branch_that_someone_tried_is_not_the_result),
        sandbox_test(a_file_of_another_shape_is_named),
        sandbox_test(lint_judges_the_files_together),
        sandbox_test(many_files_need_few_descriptors_and_few_warnings),
        sandbox_test(two_folders_give_drift_and_flips),
        sandbox_test(buckets_are_interpolated_quantiles_of_every_finite_element),
        sandbox_test(scores_give_the_advice_and_the_margin),
        sandbox_test(explain_gives_each_feature_s_mean_distance_from_its_median),
    };
    return RUN_TESTS(tests);
}
