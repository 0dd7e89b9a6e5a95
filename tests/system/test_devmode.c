/* mlgodb-devmode, held to what ml-compiler-opt's runners need of a compiler. */
#include "support/log_script.h"

#define INLINE " -mllvm -enable-ml-inliner=development -mllvm -training-log="
#define EVICT " -mllvm -regalloc-enable-advisor=development -mllvm -regalloc-training-log="
#define PRIORITY                                                                                   \
    " -mllvm -regalloc-enable-priority-advisor=development"                                        \
    " -mllvm -regalloc-priority-training-log="

static void assert_silent(const struct sandbox *box)
{
    assert_string_equal(box->out, "");
    assert_string_equal(box->err, "");
}

static void the_inliner_logs_llvms_choices(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          "for v in 19 22; do\n"
          "  clang-$v -O2 -c mandatory.c -o plain.o\n"
          "  mlgodb-devmode clang-$v -O2 -c mandatory.c" INLINE "$v.log\n"
          "  cmp plain.o mandatory.o\n"
          "done; find \"$XDG_DATA_HOME\" \"$TMPDIR\" -mindepth 1");
    assert_silent(box);
    shell(box, 0, "mlgodb run --json -- clang-22 -O2 -c mandatory.c >run.json");
    log_script(box,
               "sent = json.load(open(\"" TEST_SOURCE_FOLDER
               "/tests/headers/llvm22-inliner-include-default.json\"))\n"
               "for name in '19.log', '22.log':\n"
               "    header, records = read(name)\n"
               "    assert header == {'features': sent['features'] + [sent['advice']]}\n"
               "    count = json.load(open('run.json'))['decisions']\n"
               "    assert count and [r[:2] for r in records] == [('', n) for n in range(count)]\n"
               "    for f in (r.features for r in records):\n"
               "        assert f['inlining_decision'] == f['inlining_default'] == [1]\n"
               "        assert f['callee_basic_block_count'] == [1]");
}

static void the_allocator_is_rewarded_with_its_score(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          "cat pressure.c hot_loop.c >both.c\n"
          "clang-22 -O2 -c both.c -o plain.o\n"
          "mlgodb-devmode clang-22 -O2 -c both.c" EVICT "evict" PRIORITY "priority" INLINE "inline"
          "\ncmp plain.o both.o");
    assert_silent(box);
    shell(box, 0,
          "mlgodb run --objective allocation --advisor evict,priority --trace t -q"
          " -- clang-22 -O2 -c both.c; mlgodb dump t --format jsonl >all.jsonl\n"
          "mlgodb run --objective allocation --json -- clang-22 -O2 -c both.c >run.json");
    log_script(box,
               "seen = [json.loads(line) for line in open('all.jsonl')]\n"
               "for name, advice in (('evict', spec('index_to_evict')),\n"
               "                     ('priority', spec('priority', 'float'))):\n"
               "    header, records = read(name)\n"
               "    assert header['features'][-1] == advice and 'advice' not in header\n"
               "    assert header['score'] == spec('reward', 'float')\n"
               "    own = [d for d in seen if d['advisor'] == name]\n"
               "    assert {d['default_by'] for d in own} == {'llvm'}\n"
               "    assert [(r.context, r.number, r.features[advice['name']]) for r in records] =="
               " [(d['context'], d['observation'], [d['default']]) for d in own]\n"
               "    last = {r.context: r for r in records}\n"
               "    assert len(last) > 1\n"
               "    assert all((r.score[0] > 0) == (r is last[r.context]) for r in records)\n"
               "total = sum(r.score[0] for r in records)\n"
               "assert math.isclose(total, json.load(open('run.json'))['size'], rel_tol=1e-6)\n"
               "assert 'score' not in read('inline')[0]");
}

static void models_choose_with_or_without_a_log(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          "ln -s \"$TESTS\"/models .; cat mandatory.c hot_loop.c >both.c\n"
          "mlgodb run -q --advisor inline,evict --policy model:models/inline"
          " --policy model:models/evict -- clang-19 -O2 -c both.c -o run.o\n"
          "mlgodb-devmode clang-19 -O2 -c both.c" INLINE "inline" EVICT
          " -mllvm -ml-inliner-model-under-training=models/inline -mllvm "
          "-regalloc-model=models/evict\n"
          "cmp run.o both.o; mlgodb dump --format log --advisor inline | cmp - inline\n"
          "mlgodb-devmode clang-22 -O2 -c pressure.c" PRIORITY "priority"
          " -mllvm -regalloc-priority-model=models/priority");
    assert_silent(box);
    log_script(box, "assert max(r.features['priority'][0] for r in read('priority')[1]) > 2 ** 32");
}

/* tests/tools/make_sampling_models.py says what each model gives. */
#define SAMPLE                                                                                     \
    "ln -sfn \"$TESTS\"/models/sampling models; cat mandatory.c hot_loop.c >both.c\n"              \
    "sample() { mkdir $1; mlgodb-devmode clang-22 -O2 -c both.c -o $1/object" INLINE               \
    "$1/inline" EVICT "$1/evict" PRIORITY "$1/priority"                                            \
    " -mllvm -ml-inliner-model-under-training=models/inline -mllvm -regalloc-model=models/evict"   \
    " -mllvm -regalloc-priority-model=models/priority; }\n"

static void a_sample_is_logged_after_the_outputs_that_it_was_drawn_from(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0, SAMPLE "sample out");
    assert_silent(box);
    log_script(
        box, "def rows(name, *last):\n"
             "    header, records = read('out/' + name)\n"
             "    assert records and [s['name'] for s in header['features'][-3:]] == list(last)\n"
             "    return [r.features for r in records]\n"
             "for f in rows('inline', 'logits', 'inlining_default', 'inlining_decision'):\n"
             "    assert math.isclose(f['logits'][1], -math.log(f['callee_users'][0]),"
             " abs_tol=1e-6)\n"
             "for f in rows('evict', 'progress', 'logits', 'index_to_evict'):\n"
             "    [at] = f['index_to_evict']\n"
             "    assert f['mask'][at] and str(f['logits'][at]) == str(-f['use_def_density'][at])\n"
             "drawn = rows('priority', 'weight', 'mean', 'priority')\n"
             "assert all(f['mean'][0] == f['li_size'][0] + 1000 for f in drawn)\n"
             "noise = {f['priority'][0] - f['mean'][0] for f in drawn}\n"
             "assert len(noise) > 10 and any(n % 1 for n in noise) and max(map(abs, noise)) < 100");
}

static void each_compile_draws_anew_unless_it_has_a_seed(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          SAMPLE "MLGODB_TRACE=t sample first; sample second\n"
                 "if cmp -s first/priority second/priority; then exit 1; fi\n"
                 "for d in one other; do MLGODB_SEED=7 sample $d; done; diff -r one other\n"
                 "mlgodb eval t --json --advisor priority --policy model:models/priority");
    assert_true(integer_at(box, "decisions") > 10);
    assert_int_equal(integer_at(box, "differences"), 0);
}

static void a_log_without_decisions_has_its_header(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          "cat mandatory.c hot_loop.c >both.c; echo 'int f(int a) { return a * a; }' >none.c\n"
          "for f in both none; do\n"
          "  mlgodb-devmode clang-22 -O2 -c $f.c" INLINE "$f.inline" EVICT "$f.evict\n"
          "done; for log in inline evict; do head -n 1 both.$log | cmp - none.$log; done");
    assert_silent(box);
    shell(box, 0, "mlgodb collect --json -o log -- clang-22 -O2 -c none.c");
    assert_int_equal(integer_at(box, "decisions"), 0);
}

/* The trainer passes the corpus's own words, among them -fembed-bitcode, and puts ours last. */
static void a_corpus_module_is_compiled_as_the_runners_do_it(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          "cat mandatory.c hot_loop.c >m.c; clang-22 -O2 -Xclang -fembed-bitcode=all -c m.c\n"
          "llvm-objcopy-22 --dump-section=.llvmbc=m.bc --dump-section=.llvmcmd=m.cmd m.o\n"
          "mapfile -d '' words <m.cmd; set -- clang-22 \"${words[@]}\" -x ir m.bc\n"
          "mlgodb-devmode \"$@\"" INLINE "inline -o inline.o\n"
          "mlgodb-devmode \"$@\"" EVICT "evict -o evict.o\n"
          "for o in m inline evict; do llvm-objcopy-22 -O binary -j .text $o.o $o.text; done\n"
          "cmp m.text inline.text; cmp m.text evict.text");
    assert_silent(box);
    log_script(box, "assert len({r.context for r in read('inline')[1]}) == 1\n"
                    "assert read('evict')[1][-1].score[0] > 0");
}

static void options_are_found_however_they_are_spelt(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          "mlgodb-devmode clang-22 -O2 -c mandatory.c" INLINE "first; test -s first\n"
          "try() { rm -f log; mlgodb-devmode \"$@\"; cmp first log; }\n"
          "try clang-22 -O2 -c mandatory.c -mllvm -enable-ml-inliner=release" INLINE "no" INLINE
          "log\n"
          "try nice clang-22 -O2 -c mandatory.c -mllvm=--enable-ml-inliner=development"
          " -Xclang -mllvm -Xclang -training-log -Xclang -mllvm -Xclang log\n"
          "echo -O2" INLINE "log >words; try clang-22 -c mandatory.c @words\n"
          "mlgodb-devmode clang-22 -O2 -c mandatory.c" INLINE "- | cmp first -\n"
          "try clang-22 -O2 -c pressure.c mandatory.c" INLINE "log\n"
          "clang-22 -O2 -c -emit-llvm -Xclang -disable-llvm-passes mandatory.c\n"
          "mlgodb-devmode opt-22 -O2 mandatory.bc -o out.bc -enable-ml-inliner development"
          " --training-log=opt.log; test -s opt.log; test ! -e no");
    assert_silent(box);
}

static void options_are_taken_out_of_a_linkers_lists(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          "clang-22 -O2 -fPIC -flto=thin -c reader.c\n"
          "try() { rm -f log map; mlgodb-devmode clang-22 -O2 -shared -flto=thin -fuse-ld=lld "
          "reader.o \"$@\"; test -s log; test -s map; }\n"
          "mode=-enable-ml-inliner=development\n"
          "try -Wl,-mllvm,$mode -Wl,-mllvm,-training-log=log,-Map=map\n"
          "try -Wl,-Map=map,-mllvm,$mode,-mllvm,-training-log=log\n"
          "try -Wl,-mllvm -Wl,$mode -Wl,-mllvm,-training-log -Wl,-mllvm,log -Wl,-Map=map");
    assert_silent(box);
}

static void a_command_that_asks_nothing_simply_runs(void **state)
{
    struct sandbox *box = *state;
    shell(box, 7, "echo in | mlgodb-devmode sh -c 'cat; echo \"$@\"; exit 7' sh -mllvm -x");
    assert_string_equal(box->out, "in\n-mllvm -x\n");
    shell(box, 0,
          "mlgodb-devmode clang-22 -O2 -c mandatory.c" INLINE "off"
          " -mllvm -enable-ml-inliner=default; test ! -e off\n"
          "echo stale >log; mlgodb-devmode clang-22 -O0 -c mandatory.c" EVICT "log"
          "; test -e log -a ! -s log");
    assert_silent(box);
    shell(box, 2, "mlgodb-devmode");
    assert_contains(box->err, "usage: mlgodb-devmode");
}

static void the_size_cap_is_kept(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          "cp \"$TESTS\"/data/capped.c .; clang-22 -O2 -c capped.c -o plain.o\n"
          "mlgodb run -q --size-cap -- clang-22 -O2 -c capped.c -o kept.o\n"
          "mlgodb-devmode clang-22 -O2 -c capped.c" INLINE "log\n"
          "cmp kept.o capped.o; if cmp -s plain.o capped.o; then exit 1; fi");
    assert_silent(box);
}

static void failures_are_the_compilers_or_name_their_cause(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          "echo 'int f(void) { return missing; }' >bad.c; status=0\n"
          "clang-22 -O2 -c bad.c 2>plain || true\n"
          "mlgodb-devmode clang-22 -O2 -c bad.c" INLINE "log 2>ours || status=$?\n"
          "test $status = 1; cmp plain ours");
    shell(box, 125, "mlgodb-devmode clang-19 -O2 -c pressure.c" EVICT "log");
    assert_contains(box->err, "needs the plugin: LLVM 19");
    shell(box, 125, "mlgodb-devmode clang-19 -O2 -c -x c - -o out <mandatory.c" INLINE "log");
    assert_contains(box->err, "overwrites callee_basic_block_count");
    shell(box, 125, "mlgodb-devmode clang-22 -O2 -c pressure.c hot_loop.c" EVICT "log");
    assert_contains(box->err, "holds one module");
    shell(box, 125, "mlgodb-devmode clang-22 -O2 -c pressure.c" EVICT);
    assert_contains(box->err, "needs -regalloc-training-log=FILE or -regalloc-model=FOLDER");
    shell(box, 125, "mlgodb-devmode clang-22 -O2 -c pressure.c" INLINE "pressure.c");
    assert_contains(box->err, "an input of the compile");
    shell(box, 125, "mlgodb-devmode clang-22 -O2 -c pressure.c" INLINE "absent/log");
    assert_contains(box->err, "absent/log");
    shell(box, 125,
          "mlgodb-devmode clang-22 -O2 -c pressure.c -mllvm -regalloc-model=absent" EVICT "log");
    assert_contains(box->err, "absent");
    shell(box, 125, "MLGODB_SEED=x mlgodb-devmode clang-22 -O2 -c pressure.c" INLINE "log");
    assert_contains(box->err, "MLGODB_SEED");
    shell(box, 0, "test ! -e log");
}

static void a_trace_is_kept_on_request(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          "mkdir traces; for place in one.trace traces traces; do\n"
          "  MLGODB_TRACE=$place mlgodb-devmode clang-22 -O2 -c mandatory.c" INLINE "log\n"
          "done; test $(ls traces | wc -l) = 2");
    assert_silent(box);
    shell(box, 0, "mlgodb verify one.trace; mlgodb dump --format log one.trace | cmp - log");
}

/* The compiler reads a FIFO, so it is alive and asks nothing for as long as the test likes. */
#define PARKED                                                                                     \
    "state() { sed -n 's/^State:.\\(.\\).*/\\1/p' /proc/$1/status 2>/dev/null; }\n"                \
    "await() { until eval \"$1\"; do sleep 0.02; done; }\n"                                        \
    "rm -f gate; mkfifo gate; echo '#include \"gate\"' | cat - mandatory.c >parked.c\n"            \
    "mlgodb-devmode clang-22 -O2 -c parked.c" INLINE "log & host=$!\n"                             \
    "exec 3>gate; family=$(cat /proc/$host/task/$host/children)\n"                                 \
    "for pid in $family; do grep -qa parked.c /proc/$pid/cmdline && grep -q clang /proc/$pid/comm" \
    " && compiler=$pid; done\n"                                                                    \
    "kill -STOP $host; await '[ $(state $compiler) = T ]'\n"

static void the_compiler_stops_and_continues_with_it(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          PARKED "kill -CONT $host; await '[ $(state $compiler) != T ]'\n"
                 "exec 3>&-; wait $host; test -s log -a -s parked.o");
}

static void no_process_outlives_it(void **state)
{
    struct sandbox *box = *state;
    static const char *const endings[] = {"kill -KILL $host", "kill -CONT $host; kill -KILL $host",
                                          "kill -TERM $host; kill -CONT $host"};
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        shell(box, 0,
              PARKED "%s; for pid in $host $family; do await '[[ $(state $pid) = ?(Z) ]]'; done\n"
                     "test ! -e log",
              endings[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(the_inliner_logs_llvms_choices),
        sandbox_test(the_allocator_is_rewarded_with_its_score),
        sandbox_test(models_choose_with_or_without_a_log),
        sandbox_test(a_sample_is_logged_after_the_outputs_that_it_was_drawn_from),
        sandbox_test(each_compile_draws_anew_unless_it_has_a_seed),
        sandbox_test(a_log_without_decisions_has_its_header),
        sandbox_test(a_corpus_module_is_compiled_as_the_runners_do_it),
        sandbox_test(options_are_found_however_they_are_spelt),
        sandbox_test(options_are_taken_out_of_a_linkers_lists),
        sandbox_test(a_command_that_asks_nothing_simply_runs),
        sandbox_test(the_size_cap_is_kept),
        sandbox_test(failures_are_the_compilers_or_name_their_cause),
        sandbox_test(a_trace_is_kept_on_request),
        sandbox_test(the_compiler_stops_and_continues_with_it),
        sandbox_test(no_process_outlives_it),
    };
    return RUN_TESTS(tests);
}
