/* Stepping the register allocator with the plugin: its commands and its panes. */
#include "support/script.h"

#define BOTH "debug --advisor evict,priority -- clang-22 -O2 -c pressure.c"
#define RECORD "mlgodb run --advisor evict,priority --trace t -- clang-22 -O2 -c pressure.c"
#define GPU                                                                                        \
    "debug --advisor evict -- clang-22 --target=amdgcn-amd-amdhsa -mcpu=gfx900 -nogpulib -O2 -c "  \
    "hot_loop.c"

/* Runs the commands, and keeps what they print in the file "out". */
static void drive(struct sandbox *box, const char *arguments, const char *commands)
{
    setenv("LC_ALL", "C.UTF-8", 1);
    unsetenv("COLUMNS");
    unsetenv("LINES");
    script(box, 0, arguments, commands);
    char *both = string_format("%s%s", box->out, box->err);
    write_text("out", both);
    free(both);
}

static void shows(struct sandbox *box, const char *pattern)
{
    write_text("pattern", pattern);
    shell(box, 0, "grep -Eqf pattern out || { cat pattern out; false; }");
}

static void the_best_candidate_is_named_when_it_is_out_of_sight(void **state)
{
    struct sandbox *box = *state;
    drive(box, "demo allocator", "goto 13;whatif;screenshot - 80x24");
    shows(box, "^if none: .*\\(-14\\.375\\)");
    shows(box, " needs samples .* best: none ");
    assert_null(strstr(box->out, "│ none "));
}

static void an_eviction_names_its_value_and_registers(void **state)
{
    struct sandbox *box = *state;
    drive(box, BOTH, "goto 63;screenshot -;info decision;key T;screenshot -");
    shows(box, "value +line +LLVM +you");
    shows(box, "▶ 63 evict t +8,17,26 +rdi +\\?");
    shows(box, "17▶ *i \\^= s \\+ t;");
    shows(box, "Candidates for t ─+ score ");
    shows(box, "▶rdi +p \\+ v +[▆▃·]+ +0.028[0-9]{2} +21 +←LLVM");
    shows(box, "^candidate 4 \\(rdi\\), LLVM's choice: evicts p \\(%79, GR64\\).*; v \\(%170");
    shows(box, "evict +rsi +▶rdi +r8 ");

    drive(box, BOTH, "goto 63;key Right Enter u;screenshot -");
    shows(box, "63 evict t +8,17,26 +rdi +r8");
    drive(box, BOTH, "complete;goto 0;search r11;print index;search %171;reverse-follow");
    shows(box, "^49$");
    shows(box, "t \\(%171, GR64\\) loses r11 to q$");
}

static void a_priority_is_exact_and_taken_apart(void **state)
{
    struct sandbox *box = *state;
    drive(box, BOTH, "goto 46;screenshot -;info decision");
    shows(box, "^ default +2684357774 \\(LLVM's choice\\)");
    shows(box, "│ size +3214 << 0 ");
    shell(box, 0,
          "test $(( $(sed -nE 's/^    [a-z]+ +([0-9]+) +(<< [0-9]+).*/(\\1 \\2) +/p' out) 0 )) = "
          "2684357774");
}

static void a_value_is_followed_through_evictions_and_splits(void **state)
{
    struct sandbox *box = *state;
    drive(box, BOTH, "goto 49;follow b;key > > > < < < <;print index");
    shows(box, "decision 50: b \\(%152, GR64_with_sub_8bit\\) is queued");
    shows(box, "decision 51: b .* needs a register, and is about to get none");
    shows(box, "decision 106: b \\(%189, GR64, split from %152\\)");
    shows(box, "decision 49: b \\(%152, GR64_with_sub_8bit\\) loses r11 to t");
    /* Decision 49 is about t, but it is still b that is followed. */
    drive(box, BOTH, "goto 50;key < >;print index");
    shows(box, "^50$");
    script(box, 2, BOTH, "follow nothing");
    assert_contains(box->err, "no later decision of this function concerns nothing");
    script(box, 2, BOTH, "goto 50;reverse-follow b;reverse-follow;reverse-follow;reverse-follow");
    assert_contains(box->err, "no earlier decision of this function concerns %152, which holds b");
}

static void spills_agree_with_the_remarks(void **state)
{
    struct sandbox *box = *state;
    static const char *const targets[] = {"x86_64", "thumbv7"};
    for (size_t i = 0; i < COUNT_OF(targets); i++)
        shell(box, 0,
              "set -- clang-22 --target=%s-linux-gnueabi -O2 -c hot_loop.c\n"
              "mlgodb --batch --advisor evict --ex 'info spills' -- \"$@\" > out\n"
              "\"$@\" -Rpass-missed=regalloc 2>&1 | grep 'in function' > remark\n"
              "for kind in spill reload 'folded spill' 'folded reload'; do\n"
              "  theirs=$(grep -oE \" [0-9]+ ${kind}s\" remark | tr -dc 0-9 || true)\n"
              "  test $(grep -cE \"  $kind  \" out) = ${theirs:-0}\n"
              "done\n"
              "grep -q '  reload  ' out; awk '/ bb\\./ { print $1 }' out | sort -crg",
              targets[i]);
}

static void each_spill_names_a_decision_that_took_its_register(void **state)
{
    struct sandbox *box = *state;
    drive(box, BOTH, "info spills");
    shell(box, 0,
          RECORD "; mlgodb dump t --format jsonl > decisions; grep ' bb\\.' out > forecast");
    write_text(
        "check.py",
        "import json, re\n"
        "decisions = [json.loads(line) for line in open('decisions')]\n"
        "for line in open('forecast'):\n"
        "    value, index, how = re.search(r'(%\\d+).*decision (\\d+): (.*?)  ', line).groups()\n"
        "    decision = decisions[int(index)]\n"
        "    taken = [c for c in decision['candidates'] if c['position'] == decision['advice']]\n"
        "    losers = taken[0]['evicts'] if taken else [decision['range']]\n"
        "    assert ('evicted' in how) == bool(taken), line\n"
        "    assert value in [loser['original'] for loser in losers], line\n");
    shell(box, 0,
          "python3 check.py; rm pressure.c\n"
          "mlgodb replay t --batch --ex 'info spills' | grep ' bb\\.' | cmp - forecast");
    /* t is evicted at 61, takes another register at 63, and loses that for good. */
    shows(box, " t \\(%171\\) +decision 68: evicted");
    drive(box, "replay t", "key S Enter;print index;key >;print index");
    shows(box, "^170$");
    shows(box, "decision 171: z ");

    drive(box, "debug --advisor priority -- clang-22 -O2 -c hot_loop.c", "info spills");
    shows(box, "Evictions are not advised here");
}

static void instructions_are_kept_for_a_replay(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0, RECORD "; gzip -k t");
    drive(box, "replay t.gz", "goto 63;info mir");
    shows(box, "^ +20 +bb.3 +1 +pressure.c:17 +use +%158:gr64 = LEA64r %171");
    drive(box, "replay t", "goto 63;info mir");
    shell(box, 0, "rm pressure.c");
    drive(box, "replay t", "goto 63;info mir;key M;screenshot -");
    shows(box, "^ +1 +bb.0 +0 +pressure.c:8 +def +%171:gr64 = MOV64rm");
    shows(box, "│ +20 +1 +3 +17 use %158");
    script(box, 2, "replay t", "goto 68;info mir");
    assert_contains(box->err, "pressure.c");
}

static void what_if_ranks_by_the_score_that_follows(void **state)
{
    struct sandbox *box = *state;
    drive(box, BOTH,
          "goto 63;whatif;screenshot -;key w;screenshot -;advise r14;complete;info size;info "
          "spills;key Esc;screenshot - 100x40");
    shell(box, 0,
          "test $(grep -c '^if ' out) = 12\n"
          "sed -nE 's/^if .*allocation score ([0-9.]+).*/\\1/p' out | sort -cg");
    shows(box, "^if 10 \\(r14\\): 1051 B \\(\\+24\\), allocation score 2232.1 \\(-72\\), 31 "
               "spills, 30 reloads$");
    shows(box, "│ r14 +r .* 2232.1 +-72 ");
    shows(box, "│ r14 +2232.1 +-72 +31 +30 +1051│");
    shows(box, "^yours: 1051 B");
    shows(box, "^allocation score: [0-9.]+ \\(-72 from");
    shows(box, "│f +2232.1 +-72 +31/31 +30/31");
}

static void a_choice_beyond_the_table_is_not_passed_off(void **state)
{
    struct sandbox *box = *state;
    drive(box, GPU, "screenshot -;info decision;step;screenshot - 160x48");
    shows(box, "31 of 63 registers are left out");
    shows(box, "LLVM takes v\\[58:59\\], which lies beyond the table, so no advice can name it");
    shows(box, "▶v\\[0:1\\] .* stand-in");
    shows(box, " 0 .*\\(v\\[58:59\\]\\) +~v\\[0:1\\]");
    shell(box, 1, "grep -m1 -A12 Candidates out | grep ←LLVM");
}

static void without_the_plugin_one_line_says_so(void **state)
{
    struct sandbox *box = *state;
    const char *arguments = "debug --no-plugin --advisor evict -- clang-22 -O2 -c pressure.c";
    drive(box, arguments, "screenshot -");
    shows(box, "^ no register or variable names: they need the plugin; leave out --no-plugin$");
    shows(box, "stand-in");
    static const char *const commands[] = {"info spills", "info mir", "follow"};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        script(box, 2, arguments, commands[i]);
        assert_contains(box->err, "leave out --no-plugin");
    }
}

static void a_models_scores_name_registers(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          "mlgodb --batch --advisor evict --policy model:\"$TESTS\"/models/evict --ex 'info "
          "decision' "
          "-- clang-22 -O2 -c pressure.c | grep -E '^scores: .*r[a-z0-9]+ -?[0-9]'");
}

static void every_pane_draws_at_every_size(void **state)
{
    struct sandbox *box = *state;
    static const char *const panes[] = {"candidates", "priority", "spills", "mir",      "whatif",
                                        "outcome",    "source",   "site",   "decisions"};
    static const char *const sizes[] = {"36x10", "50x14", "68x18", "80x24", "160x48", "300x90"};
    static const char *const places[] = {"goto 62", "goto 63", "complete"};
    struct buffer commands = {0};
    for (size_t place = 0; place < COUNT_OF(places); place++) {
        buffer_printf(&commands, "%s;", places[place]);
        for (size_t pane = 0; pane < COUNT_OF(panes); pane++)
            for (size_t size = 0; size < COUNT_OF(sizes); size++)
                buffer_printf(&commands, "pane %s;screenshot - %s;", panes[pane], sizes[size]);
    }
    drive(box, BOTH, commands.data);
    shell(box, 0, "test $(grep -c '^ mlgodb ' out) = %zu",
          COUNT_OF(places) * COUNT_OF(panes) * COUNT_OF(sizes));
    buffer_release(&commands);
}

static void the_demo_has_two_examples(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0, "mlgodb demo allocator </dev/null");
    assert_contains(box->out, "rises (%79)  decision 13: evicted");
    shell(box, 0, "mlgodb demo --advisor inline,evict --batch --ex 'print callee'");
    assert_string_equal(box->out, "fail\n");
    shell(box, 2, "mlgodb demo linker");
    assert_contains(box->err, "the examples are inliner and allocator");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(an_eviction_names_its_value_and_registers),
        sandbox_test(the_best_candidate_is_named_when_it_is_out_of_sight),
        sandbox_test(a_priority_is_exact_and_taken_apart),
        sandbox_test(a_value_is_followed_through_evictions_and_splits),
        sandbox_test(spills_agree_with_the_remarks),
        sandbox_test(each_spill_names_a_decision_that_took_its_register),
        sandbox_test(instructions_are_kept_for_a_replay),
        sandbox_test(what_if_ranks_by_the_score_that_follows),
        sandbox_test(a_choice_beyond_the_table_is_not_passed_off),
        sandbox_test(without_the_plugin_one_line_says_so),
        sandbox_test(a_models_scores_name_registers),
        sandbox_test(the_demo_has_two_examples),
        sandbox_test(every_pane_draws_at_every_size),
    };
    return RUN_TESTS(tests);
}
