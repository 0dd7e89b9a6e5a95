/* What became of every call. The plain compiler's -Rpass=inline is the oracle. */
#include "support/script.h"

#define FRAME "clang-22 -O2 -c big_frame.c"
#define SILENT "clang-22 -O2 -c never_asked.c"

static const char *const compilers[] = {"clang-22", "clang-19"};

static struct sandbox *prepare(void **state)
{
    shell(*state, 0, "cp -rn $TESTS/data/*.c $TESTS/data/profiled.prof $TESTS/data/full_lto .");
    return *state;
}

/* Both become lines of "PLACE CALLER CALLEE inlined" or "PLACE CALLER CALLEE REASON". */
static void compare_with_plain(struct sandbox *box, const char *options, const char *compiler,
                               const char *arguments)
{
    write_text("lines.py",
               "import json, re, sys\n"
               "if sys.argv[1] == 'why':\n"
               "    for c in json.load(sys.stdin)['calls']:\n"
               "        if c['reason'] not in ('no definition here', 'an indirect call'):\n"
               "            print('{file}:{line}:{column} {caller} {callee}'.format(**c),\n"
               "                  'inlined' if c['inlined'] else c['reason']\n"
               "                  if c['index'] is None else 'costly')\n"
               "for m in re.finditer(r\"(\\S+): remark: '(.*?)' (not )?inlined into '(.*?)'\"\n"
               "                     r'(.*never\\): (.*) \\[)?', sys.stdin.read()):\n"
               "    print(m[1], m[4], m[2], m[6] or 'costly' if m[3] else 'inlined')\n");
    shell(box, 0,
          "mlgodb why %s --json '*' -- %s %s -o out.o | python3 lines.py why | sort -u >a;"
          "test ! -e out.o;"
          "%s %s -o /dev/null -Rpass=inline -Rpass-missed=inline 2>&1 | python3 lines.py plain |"
          "sort -u >b; test -s b; diff a b",
          options, compiler, arguments, compiler, arguments);
}

static void it_agrees_with_the_plain_compiler(void **state)
{
    static const char *const compiles[] = {
        "-O2 -c never_asked.c",
        "-O2 -flto -c never_asked.c",
        "-O2 -g -c refused.c",
        "-O2 -c copies.c",
        "-Oz -c reader.c",
        "-O2 -fprofile-generate -c profiled.c",
        "-O2 -gline-tables-only -fprofile-sample-use=profiled.prof -c profiled.c"};
    struct sandbox *box = prepare(state);
    static const char *const options[] = {"", "--no-plugin", "--every-inliner"};
    /* The copy of the call in `middle` is gone when the inliner has finished. */
    write_text("copies.c", "__attribute__((noinline)) int kept(int x) { return x * x; }\n"
                           "static int inner(int x) { return kept(x) + 1; }\n"
                           "static int middle(int x) { return inner(x) * 3; }\n"
                           "int outer(int x) { return middle(x) - 5; }\n");
    for (size_t i = 0; i < COUNT_OF(compilers) * COUNT_OF(options); i++)
        for (size_t j = 0; j < COUNT_OF(compiles); j++)
            compare_with_plain(box, options[i / COUNT_OF(compilers)],
                               compilers[i % COUNT_OF(compilers)], compiles[j]);
}

static void every_inliner_turns_them_into_decisions(void **state)
{
    static const char *const compiles[][2] = {
        {"step", "-O2 -fprofile-generate -c profiled.c"},
        {"scale", "-Oz -flto -fuse-ld=lld full_lto/lib.c full_lto/main.c"}};
    struct sandbox *box = prepare(state);
    for (size_t i = 0; i < COUNT_OF(compilers) * COUNT_OF(compiles); i++) {
        const char *const *compile = compiles[i % COUNT_OF(compiles)];
        shell(box, 0, "mlgodb why --every-inliner --policy never --json %s -- %s %s", compile[0],
              compilers[i / COUNT_OF(compiles)], compile[1]);
        assert_int_equal(integer_at(box, "calls.0.index"), 0);
        assert_int_equal(integer_at(box, "calls.1.index"), 1);
        assert_true(json_is_false(json_at(box, "calls.0.inlined")));
    }
}

/* The remark of an inliner without an advisor has a cost that is cut short. */
static void a_cost_is_whole_or_called_a_bound(void **state)
{
    struct sandbox *box = prepare(state);
    shell(box, 0, "mlgodb why mix -- clang-22 -Oz -c far_over.c");
    assert_contains(box->out, "(cost 280, threshold 5)");
    shell(box, 0, "mlgodb why --no-plugin mix -- clang-22 -Oz -c far_over.c");
    assert_contains(box->out, "(cost 280, threshold 5)");
    shell(box, 0,
          "clang-22 -Oz -flto -fPIC -c far_over.c\n"
          "mlgodb why mix -- clang-22 -Oz -flto -fuse-ld=lld -shared far_over.o");
    assert_contains(box->out, "(cost at least ");
}

static void it_names_whatever_settled_a_call(void **state)
{
    static const struct {
        const char *location;
        const char *arguments;
        const char *reason;
        bool inlined;
    } cases[] = {
        {"forced", "-O2 -c refused.c", "always_inline", true},
        {"'kept -> put'", "-O2 -c refused.c", "no definition here", false},
        {"refused.c:12", "-O2 -c refused.c", "an indirect call", false},
        {"step", "-O2 -fprofile-generate -c profiled.c", "early inliner", true},
        {"profiled.c:6:13", "-O2 -g -fprofile-sample-use=profiled.prof -c profiled.c", "loader",
         true},
        {"scale", "-Oz -flto -fuse-ld=lld full_lto/lib.c full_lto/main.c", "full LTO", true},
        {"trim", "-O2 -c big_frame.c -mllvm -ml-advisor-size-increase-threshold=0.5", "size cap",
         false},
        {"'emit -> emit'", "-O2 -c self_call.c", "recursive, though the plain build inlines",
         false},
    };
    struct sandbox *box = prepare(state);
    for (size_t i = 0; i < COUNT_OF(compilers) * COUNT_OF(cases); i++) {
        size_t number = i % COUNT_OF(cases);
        shell(box, 0, "mlgodb why --no-trace --json %s -- %s %s", cases[number].location,
              compilers[i / COUNT_OF(cases)], cases[number].arguments);
        assert_contains(text_at(box, "calls.0.reason"), cases[number].reason);
        assert_int_equal(json_is_true(json_at(box, "calls.0.inlined")), cases[number].inlined);
        assert_true(json_is_null(json_at(box, "calls.0.index")));
    }
}

static void it_follows_the_advice_of_this_compile(void **state)
{
    struct sandbox *box = prepare(state);
    shell(box, 0, "mlgodb why --no-trace wide -- clang-22 -O2 -c refused.c");
    assert_contains(box->out, "top -> wide at refused.c:8:35: not inlined, and not asked: conf");
    shell(box, 0, "mlgodb why --no-trace --policy never wide -- clang-22 -O2 -c refused.c");
    assert_contains(box->out, "helper -> wide");
    assert_lacks(box->out, "top -> wide");

    shell(box, 1, "mlgodb why --trace t --json --policy never absent -- " FRAME);
    assert_int_equal(json_array_size(json_at(box, "calls")), 0);
    shell(box, 0, "mlgodb why --no-trace --json --policy never 'stage->parse' -- " FRAME);
    assert_int_equal(integer_at(box, "calls.0.index"), 1);
    assert_int_equal(integer_at(box, "calls.0.advice"), 0);
    script(box, 0, "replay t", "why trim");
    assert_contains(box->out, "not inlined at decision 2: advised no, against LLVM's default (cost "
                              "-15030, threshold 337)\n");

    script(box, 0, "debug -- " FRAME, "why parse;step;advise no;why parse");
    assert_contains(box->out, "inlined at decision 1: advised yes, as LLVM's default");
    assert_contains(box->out, "not inlined at decision 1: advised no by hand");
    assert_contains(box->out, "entry -> parse at big_frame.c:5:60: inlined at decision 4");
}

static void it_says_what_is_wrong(void **state)
{
    struct sandbox *box = prepare(state);
    shell(box, 1, "mlgodb why wdie -- " SILENT);
    assert_contains(box->err, "the nearest are wide, ");
    shell(box, 2, "mlgodb why wide -- clang-22 -c never_asked.c");
    assert_contains(box->err, "-O0");
    shell(box, 2, "mlgodb why --advisor evict wide -- " SILENT);
    assert_contains(box->err, "--advisor");
    shell(box, 2, "mlgodb why 'a -> b -> c' -- " SILENT);
    assert_contains(box->err, "one arrow");
    shell(box, 1, "echo 'int f( {' >bad.c; mlgodb why f -- clang-22 -O2 -c bad.c");
    assert_contains(box->err, "error:");
    shell(box, 0, "mlgodb run -- " SILENT);
    assert_lacks(box->err, "no calls");
    assert_contains(box->err, "mlgodb why");
    /* Which is to be taken at its word. */
    shell(box, 0,
          "mlgodb why -- " SILENT " >all; grep -c 'not asked' all\n"
          "mlgodb --batch --ex why -- " SILENT " | diff all -");
    assert_string_equal(box->out, "7\n");
}

static void a_breakpoint_takes_a_call(void **state)
{
    struct sandbox *box = prepare(state);
    script(box, 0, "debug -- " FRAME, "break stage -> parse;break entry → st*;c;p index;c;p index");
    assert_string_equal(box->out, "1\n3\n");
    assert_lacks(box->err, "nothing");
    write_text("p.cpp", "struct P { int v; P *operator->() { return this; } };\n"
                        "int f(P p) { return p->v; }\n");
    script(box, 0, "debug -- clang++-22 -O2 -c p.cpp", "b P::operator->;b f -> P::operator->;c");
    assert_contains(box->err, "Breakpoint 1 at decision 0");
    assert_contains(box->err, "Breakpoint 2 at decision 0");
}

static void a_breakpoint_that_cannot_stop_says_so(void **state)
{
    struct sandbox *box = prepare(state);
    script(box, 0, "debug --trace t -- " FRAME,
           "b prase;b big_frame.c:8;b entry -> parse;b parse if index > 50;b fill;c");
    assert_contains(box->err, "1 matches nothing in the predicted run; the nearest are parse, ");
    assert_contains(box->err, "the nearest are big_frame.c:7, ");
    assert_contains(box->err, "Breakpoint 3 matches nothing");
    assert_contains(box->err, "its condition never holds");
    assert_contains(box->err, "Breakpoint 5 will never stop: parse -> fill");
    script(box, 0, "replay t", "b prase");
    assert_contains(box->err, "matches nothing in this run; the nearest are parse, ");
    assert_lacks(box->err, "running");
    script(box, 0, "debug --advisor evict -- clang-22 -O2 -c pressure.c", "b pressure.c:400");
    assert_contains(box->err, "the nearest are pressure.c:");
    script(box, 0, "debug -- " FRAME, "b if index && recount(callee_users);c");
    assert_lacks(box->err, "matches nothing");
    assert_contains(box->err, "Breakpoint 1 at decision 1");
    script(box, 0, "debug -- " SILENT, "b sized");
    assert_contains(box->err, "will never stop: top -> sized");
    shell(box, 0,
          ". \"$TESTS\"/tools/in-tmux; start 160 48 'mlgodb -- " FRAME "'; await 'paused at 0'\n"
          "press b; enter prase; await '1 matches nothing.*parse'\n"
          "press b; enter fill; await '2 will never stop: parse -> fill'");
    script(box, 0, "debug -- " SILENT, "b hook");
    assert_contains(box->err, "will never stop: top -> hook at never_asked.c:7:61: not inlined, "
                              "and not asked: interposable");
}

static void unasked_calls_are_rows_that_cannot_be_answered(void **state)
{
    struct sandbox *box = prepare(state);
    script(box, 0, "debug -- " FRAME, "screenshot - 160x48");
    assert_lacks(box->out, "no body");
    script(box, 0, "debug -- " FRAME, "key U;screenshot - 160x48;key k;key j;advise no;p index");
    assert_contains(box->out, "parse → fill");
    assert_contains(box->out, "no body");
    assert_contains(box->out, "\n1\n");
    script(box, 2, "debug -- " FRAME, "unasked on;screenshot -;move up;advise no");
    assert_contains(box->err, "no decision: no definition here");
    script(box, 0, "debug -- " SILENT, "unasked;search hook;screenshot - 160x48");
    assert_contains(box->out, "interposable");
    shell(box, 0,
          "EDITOR=echo mlgodb --batch --ex unasked --ex 'search use' --ex 'copy name' --ex edit "
          "-- " SILENT);
    assert_contains(box->out, "use\n+6 /");
}

static void never_keeps_a_call_that_no_only_puts_off(void **state)
{
    static const char *const scripts[] = {"step;never;c", "c;goto 1;never;c",
                                          "step;advise no;c;goto 1;never;c",
                                          "step;never;goto 0;advise no;goto 0;advise yes;c"};
    struct sandbox *box = prepare(state);
    shell(box, 0,
          "mlgodb run --json --policy 'expr:callee != \"parse\"' -- " FRAME " -o expected.o");
    char *offer = string_format("if never: %lld B", (long long)integer_at(box, "size"));
    script(box, 0, "debug -- " FRAME, "break parse;c;whatif");
    assert_contains(box->out, "(+0)\n    decision 4 inlines the same call later");
    assert_contains(box->out, offer);
    free(offer);
    script(box, 0, "debug -- " FRAME, "step;key w;screenshot - 160x48");
    assert_contains(box->out, "#4 inlines the same call");
    script(box, 0, "debug -- " FRAME, "break trim;c;whatif");
    assert_lacks(box->out, "never");
    for (size_t i = 0; i < COUNT_OF(scripts); i++) {
        script(box, 0, "debug -- " FRAME, scripts[i]);
        shell(box, 0, "cmp big_frame.o expected.o; rm big_frame.o");
    }
    script(box, 0, "debug --trace t -- " FRAME, "step;never");
    script(box, 0, "replay t", "goto 2;c;write kept.o");
    shell(box, 0, "cmp kept.o expected.o");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(it_agrees_with_the_plain_compiler),
        sandbox_test(every_inliner_turns_them_into_decisions),
        sandbox_test(a_cost_is_whole_or_called_a_bound),
        sandbox_test(it_names_whatever_settled_a_call),
        sandbox_test(it_follows_the_advice_of_this_compile),
        sandbox_test(it_says_what_is_wrong),
        sandbox_test(a_breakpoint_takes_a_call),
        sandbox_test(a_breakpoint_that_cannot_stop_says_so),
        sandbox_test(unasked_calls_are_rows_that_cannot_be_answered),
        sandbox_test(never_keeps_a_call_that_no_only_puts_off),
    };
    return RUN_TESTS(tests);
}
