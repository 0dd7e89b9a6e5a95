#include "support/log_script.h"

#define READER "python3 -B \"$TESTS/tools/training_log.py\""
#define INLINER_LOG "\"$TESTS/models/inline/observations.log\""

static void text_is_what_a_python_reader_prints(void **state)
{
    struct sandbox *box = *state;
    save_streams(box, ".", "inline,evict,priority", "clang-22 -O2 -c pressure.c");
    save_streams(box, ".", "inline", "clang-19 -O2 -c mandatory.c");
    log_script(box, "specs = [spec(name, name, 2) for name in FORMATS]\n"
                    "row = {name: [0, 127] for name in FORMATS}\n"
                    "row.update(float=[.1, -inf], double=[1e-320, nan], int64_t=[-2**63, 1],\n"
                    "           uint64_t=[2**64 - 1, 0], int8_t=[-128, 0])\n"
                    "write('types.out', {'features': specs, 'score': spec('reward', 'float')},\n"
                    "      [Record(c, 0, row, 1.5) for c in ('f', '\\u00e9', 'f')])");
    shell(box, 0,
          "for f in inline evict priority types; do\n"
          "  mlgodb dump $f.out > ours; test -s ours; " READER " $f.out | cmp - ours\n"
          "done\n"
          "gzip < types.out | mlgodb dump - | cmp - ours\n"
          "mlgodb dump types.out --format log | cmp - types.out");
}

static void a_trace_adds_sites_advice_and_notes(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          "mlgodb --batch --ex 'note look here' --ex 'advise no' --ex continue"
          " -- clang-22 -O2 -c mandatory.c");
    shell(box, 0, "mlgodb dump --where 'index == 0'");
    assert_contains(box->out, "# decision 0 (top -> call at mandatory.c:7:");
    assert_contains(box->out, "\ninlining_default: 1\n# default: yes");
    assert_contains(box->out, "\n# advice: no, by hand (override)\n# note: look here\n");
    assert_lacks(box->out, "# decision 1");
}

static void branches_are_chosen_by_number(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          "mlgodb --batch --ex 'step 2' --ex 'goto 0' --ex 'advise no' --ex continue"
          " -- clang-22 -O2 -c mandatory.c");
    shell(box, 0, "mlgodb dump --format jsonl --where 'index == 0'");
    assert_int_equal(integer_at(box, "advice"), 0);
    shell(box, 0, "mlgodb dump --format jsonl --where 'index == 0' --branch 0");
    assert_int_equal(integer_at(box, "advice"), 1);
    shell(box, 2, "mlgodb dump --branch 2");
    assert_contains(box->err, "no branch 2; the last is 1");
}

static void a_trace_becomes_a_training_log_with_its_reward(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          "cp mandatory.c again.c\n"
          "mlgodb run --baseline --json --policy never -- clang-19 -O2 -c mandatory.c again.c"
          " > run.json\n"
          "mlgodb dump --format log -o both.log\n"
          "mlgodb dump --format log -o second.log --module 1");
    log_script(box, "run = json.load(open('run.json'))\n"
                    "header, records = read('both.log')\n"
                    "assert list(header) == ['features', 'score']\n"
                    "names = [s['name'] for s in header['features']]\n"
                    "assert names[-2:] == ['inlining_default', 'inlining_decision']\n"
                    "assert [r.number for r in records] == list(range(run['decisions']))\n"
                    "assert all(r.features['inlining_decision'] == [0] for r in records)\n"
                    "assert all(r.features['callee_basic_block_count'] == [1] for r in records)\n"
                    "assert all(r.features['inlining_default'] == [1] for r in records)\n"
                    "assert all(r.score == [0] for r in records[:-1])\n"
                    "assert run['reward'] != 0\n"
                    "assert math.isclose(records[-1].score[0], run['reward'], rel_tol=1e-6)\n"
                    "assert 2 * len(read('second.log')[1]) == len(records)");
    shell(box, 0, "mlgodb lint both.log");
    shell(box, 0, "mlgodb dump --format log --advisor evict");
    assert_string_equal(box->out, "");
    assert_contains(box->err, "the log is empty");
}

static void the_allocator_is_rewarded_by_function(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          "mlgodb run --advisor evict --no-plugin -- clang-22 -O2 -c pressure.c\n"
          "llvm-nm-22 -S -td pressure.o | awk '$4 == \"f\" { print $2 }' > size\n"
          "mlgodb dump --format log -o sized.log");
    assert_contains(box->err, "a reward is the function's size");
    shell(box, 0,
          "set -- --advisor evict,priority --policy evict=random:1 -- clang-22 -O2 -c pressure.c\n"
          "mlgodb run --objective allocation --json \"$@\" > run.json\n"
          "mlgodb run --baseline \"$@\"\n"
          "for name in evict priority; do mlgodb dump --format log --advisor $name -o $name.log; "
          "done");
    log_script(box,
               "def reward(log):\n"
               "    scores = [r.score[0] for r in read(log)[1] if r.context == 'f']\n"
               "    assert not any(scores[:-1])\n"
               "    return scores[-1]\n"
               "assert reward('sized.log') == int(open('size').read())\n"
               "assert reward('evict.log') == reward('priority.log')\n"
               "total = sum(r.score[0] for r in read('priority.log')[1])\n"
               "assert math.isclose(total, json.load(open('run.json'))['size'], rel_tol=1e-6)");
    shell(box, 2, "cp evict.log kept.log; mlgodb dump --format log -o evict.log");
    assert_contains(box->err, "choose with --advisor");
    shell(box, 0, "cmp evict.log kept.log; test -z \"$(find . -name '*.partial')\"");

    shell(box, 0, "mlgodb dump --format csv > all.csv; mlgodb dump --format jsonl > all.jsonl");
    log_script(box, "import csv\n"
                    "rows = list(csv.DictReader(open('all.csv')))\n"
                    "assert {row['advisor'] for row in rows} == {'evict', 'priority'}\n"
                    "for row, line in zip(rows, open('all.jsonl'), strict=True):\n"
                    "    seen = json.loads(line)\n"
                    "    assert row['advice'] == str(seen['advice']) and row['caller'] == ''\n"
                    "    assert row['weight'] == str(seen['features'].get('weight', ''))\n"
                    "    assert row['mask[32]'] == str(seen['features'].get('mask', [''])[-1])");
}

static void csv_holds_no_formula(void **state)
{
    struct sandbox *box = *state;
    log_script(box, "names = ['=1+1', ' @a', '-b,\"c\"', '\\t=d', 'e;=f', '+g\\n']\n"
                    "write('x.log', {'features': [spec('=x', 'float', 2), spec('y')]},\n"
                    "      [Record(n, 0, {'=x': [-inf, -1], 'y': 0}, None) for n in names])");
    shell(box, 0, "mlgodb dump x.log --format csv -o x.csv; cat x.csv");
    assert_contains(box->out, ",\"e;=f\",");
    log_script(box, "import csv\n"
                    "for row in csv.DictReader(open('x.csv')):\n"
                    "    print(row['context'], row[\"'=x[0]\"], row[\"'=x[1]\"])");
    assert_string_equal(box->out, "'=1+1 '-inf -1.0\n' @a '-inf -1.0\n'-b,\"c\" '-inf -1.0\n"
                                  "\\x09=d '-inf -1.0\ne;=f '-inf -1.0\n'+g\\x0a '-inf -1.0\n");
}

static void values_show_their_quantiles(void **state)
{
    struct sandbox *box = *state;
    log_script(box, "write_rows('x.log', [spec('a', 'float', 2), spec('b')], [([3, nan], 3)])");
    shell(box, 0, "seq 4 > a.buckets; mlgodb dump x.log --vocab .");
    assert_contains(box->out, "\na: 3.0,nan (quantile 0.75,nan)\nb: 3\n");
}

static void a_closed_pipe_is_no_trouble(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0, "mlgodb dump " INLINER_LOG " | head -n 2");
    assert_string_equal(box->out, "context: \nobservation: 0\n");
    assert_string_equal(box->err, "");
}

static void trouble_is_named(void **state)
{
    struct sandbox *box = *state;
    static const char *const cases[][2] = {
        {"x.log --format xml", "text, jsonl, csv or log"},
        {"x.log --where 'calee_users > 1'", "callee_users"},
        {"x.log --where '1 / (index - 2) > 9'", "decision 2"},
        {"x.log --module -1", "from 0 up"},
        {"x.log -o ./x.log", "the file being read"},
        {"x.log -o absent/y", "cannot write absent/y"},
        {"x.log > /dev/full", "No space left"},
        {"inline.out --format log", "holds no advice"},
    };
    save_streams(box, ".", "inline", "clang-22 -O2 -c mandatory.c");
    shell(box, 0, "cat " INLINER_LOG " > x.log");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        shell(box, 2, "mlgodb dump %s", cases[i][0]);
        assert_contains(box->err, cases[i][1]);
    }
    shell(box, 0, "cmp x.log " INLINER_LOG);
}

static void features_of_one_name_are_kept_apart(void **state)
{
    struct sandbox *box = *state;
    log_script(box, "open('a.log', 'wb').write(json_line({'features': [spec('a'), spec('a')]})\n"
                    "    + json_line({'observation': 0}) + struct.pack('=qq', 5, 6) + b'\\n')");
    shell(box, 0, "mlgodb diff a.log a.log; mlgodb dump --format jsonl a.log");
    assert_contains(box->out, "\"features\":{\"a\":5,\"a#1\":6}");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(text_is_what_a_python_reader_prints),
        sandbox_test(a_trace_adds_sites_advice_and_notes),
        sandbox_test(branches_are_chosen_by_number),
        sandbox_test(a_trace_becomes_a_training_log_with_its_reward),
        sandbox_test(the_allocator_is_rewarded_by_function),
        sandbox_test(csv_holds_no_formula),
        sandbox_test(values_show_their_quantiles),
        sandbox_test(a_closed_pipe_is_no_trouble),
        sandbox_test(features_of_one_name_are_kept_apart),
        sandbox_test(trouble_is_named),
    };
    return RUN_TESTS(tests);
}
