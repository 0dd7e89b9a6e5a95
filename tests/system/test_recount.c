/* What the plugin finds inside the inliner, and its recount of features, on real LLVM. */
#include "mlgodb/base/text.h"
#include "support/log_script.h"
#include "support/script.h"

#define DATA "cp -r \"$TESTS\"/data/{*.c,*.cpp,full_lto} .; "
#define JSONL "mlgodb dump --format jsonl "
/* Prints what lint says of recounts, a line each: check, feature, count and first decision. */
#define FINDINGS                                                                                   \
    "{ mlgodb lint t --json || [ $? = 1 ]; } | jq -r '.findings[] | select(.check | "              \
    "startswith(\"recount\")) |"                                                                   \
    "\"\\(.check) \\(.feature) \\(.count) \\(.first)\"'"

static const char *const compilers[] = {"clang-22", "clang-19"};

static void audit(struct sandbox *box, const char *options, const char *compiler,
                  const char *arguments)
{
    shell(box, 0, DATA "mlgodb run --audit --force --trace t %s -- %s %s; " FINDINGS, options,
          compiler, arguments);
}

static void a_stale_count_of_users_is_found(void **state)
{
    struct sandbox *box = *state;
    for (size_t i = 0; i < COUNT_OF(compilers); i++) {
        audit(box, "", compilers[i], "-O2 -c stale_users.c");
        assert_string_equal(box->out, "recount callee_users 2 1\n");
        shell(box, 0, JSONL "t | jq -j '.features.callee_users, .recount.callee_users, \" \"'");
        assert_string_equal(box->out, "33 32 31 ");
    }
}

/* $MLGODB_TEST_LLVM, as "/opt/llvm/bin/%", picks another release. */
static void opt_loads_the_plugin(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          DATA "eval \"pattern=${MLGODB_TEST_LLVM:-%%-22}\"; ln -s \"$(which "
               "\"${pattern/\\%%/opt}\")\" opt\n"
               "clang-19 -O2 -g -Xclang -disable-llvm-passes -emit-llvm -c stale_users.c\n"
               "./opt -O2 stale_users.bc -o plain.bc");
    audit(box, "", "./opt", "-O2 stale_users.bc -o out.bc");
    assert_string_equal(box->out, "recount callee_users 2 1\n");
    shell(box, 0, "cmp plain.bc out.bc");
    script(box, 0, "replay t", "info cost;backtrace");
    assert_contains(box->out, "      5 the callee's instructions\n    -35 the call");
    assert_contains(box->out, "#0  a at stale_users.c:2:23\n");
}

static void the_debugger_recounts_without_an_audit(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0, DATA "true");
    script(box, 0, "debug --trace t -- clang-22 -O2 -c stale_users.c",
           "break if recount(callee_users) != callee_users;c;p index;p recount(callee_users);"
           "info recount;screenshot - 100x40;info ir;delete;c");
    assert_true(text_starts_with(box->out, "1\n2\n"));
    assert_contains(box->out, "callee_users                          STALE       3        2\n");
    assert_contains(box->out, " 3 ≠ 2");
    /* What was looked at stays in the trace. */
    shell(box, 0, "PATH=/nowhere $(which mlgodb) replay t --batch --ex s --ex 'info cost'");
    assert_contains(box->out, "cost -30, threshold ");

    script(box, 2, "debug --no-plugin -- clang-22 -O2 -c stale_users.c", "info recount");
    assert_contains(box->err, "without the plugin");
    shell(box, 125, "mlgodb run --audit --no-plugin -- clang-22 -O2 -c stale_users.c");
    assert_contains(box->err, "--audit needs the plugin");
}

static void recursion_raises_no_alarm_about_blocks(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0, DATA "true");
    script(box, 0, "debug -- clang-22 -O2 -c mutual.c", "goto 2;info ir");
    assert_contains(box->out, "callee_basic_block_count: 5; counted in the IR: 5\n");
    assert_contains(box->out, "; <- this call\n");
    script(box, 0, "debug --no-plugin -- clang-22 -O2 -c mutual.c",
           "goto 2;info ir;key i z;screenshot -");
    assert_contains(box->out, "may be stale");
    assert_lacks(box->out, "MISMATCH");
    assert_lacks(box->out, "agree");
}

static void deleted_comdats_explain_the_count_of_nodes(void **state)
{
    struct sandbox *box = *state;
    audit(box, "", "clang++-22", "-O2 -c comdat.cpp");
    assert_contains(box->out, "recount-definition node_count 2 1\n");
    assert_lacks(box->out, "recount node_count");
    shell(box, 0, JSONL "t | jq -j '.features.node_count, .recount.node_count, \" \"'");
    assert_string_equal(box->out, "33 32 32 ");
}

/* The oracle writes the true counts into a log, and has the model answer both. */
static void a_model_is_asked_again_with_the_true_values(void **state)
{
    struct sandbox *box = *state;
    audit(box, "", "clang-22", "-Oz -c image.c");
    assert_true(text_starts_with(box->out, "recount callee_users "));
    assert_string_equal(strchr(box->out, '\n'), "\n");
    shell(box, 0, JSONL "t >t.jsonl");
    log_script(box,
               "import json\n"
               "seen = [json.loads(line) for line in open('t.jsonl')]\n"
               "names = list(seen[0]['features'])\n"
               "for log, take in ('sent', lambda d: {}), ('true', lambda d: d['recount']):\n"
               "    write_rows(log, [spec(name) for name in names + ['inlining_decision']],\n"
               "               [[take(d).get(name, d['features'][name]) for name in names] + [0]\n"
               "                for d in seen], 'f')");
    shell(
        box, 0,
        "model=\"model:$TESTS/models/inline\"; for log in sent true; do\n"
        "  mlgodb eval $log --policy \"$model\" --json | jq -c '.answers[]' >$log.answers; done\n"
        "swayed=$(comm -23 <(sort sent.answers) <(sort true.answers) | wc -l); [ $swayed -gt 0 ]\n"
        "! mlgodb lint t --policy \"$model\" >found; grep \"model's advice in $swayed of\" found");
}

static void the_plugin_changes_no_question_and_no_site(void **state)
{
    static const char *const commands[] = {"clang-22 -O2 -c reader.c", "clang-19 -O2 -c mutual.c",
                                           "clang++-22 -std=c++20 -Oz -c coroutine.cpp",
                                           "clang-22 -O2 -fprofile-generate -c reader.c"};
    struct sandbox *box = *state;
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        shell(box, 0,
              DATA
              "for way in audit no-plugin; do\n"
              "  mlgodb run --$way --force --trace $way -- %s -o $way.o\n" JSONL
              "$way | jq -c '[.features, .default, (.site | .caller, .callee, .line, .column)]'"
              " >$way.seen; done\n"
              "test -s audit.seen; cmp audit.seen no-plugin.seen; cmp audit.o no-plugin.o",
              commands[i]);
}

/* Asking the plain compiler for its misses makes it count to the end. */
static void the_cost_is_the_whole_one(void **state)
{
    static const char *const ways[] = {"", "--no-plugin"};
    struct sandbox *box = *state;
    shell(box, 0, DATA "clang-22 -Oz -c far_over.c -Rpass-missed=inline");
    assert_contains(box->err, "(cost=280, threshold=5)");
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        shell(box, 0,
              "mlgodb run %s --force --trace t -- clang-22 -Oz -c far_over.c;" JSONL
              "t --where 'cost > 100'",
              ways[i]);
        assert_int_equal(integer_at(box, "site.cost"), 280);
        assert_int_equal(integer_at(box, "site.threshold"), 5);
        assert_string_equal(text_at(box, "site.reason"), "cost 280, threshold 5");
    }
}

static void a_threshold_that_holds_bonuses_is_only_a_bound(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0, DATA "clang-22 -O2 -c mutual.c -Rpass-missed=inline");
    assert_contains(box->err, "(cost=665, threshold=225)");
    shell(box, 0, "mlgodb run --trace t -- clang-22 -O2 -c mutual.c;" JSONL "t --where index==2");
    assert_string_equal(text_at(box, "site.reason"), "cost 665, threshold 225");
    shell(box, 0,
          "mlgodb run --no-plugin --trace u -- clang-22 -O2 -c mutual.c;" JSONL
          "u --where index==2");
    assert_string_equal(text_at(box, "site.reason"), "cost 665, threshold at most 562");
    assert_true(json_is_null(json_at(box, "site.threshold")));

    /* IR that clang made for -O2 lacks minsize, so it has bonuses at -Oz too. */
    static const char small[] = "mlgodb run %s -- opt-22 -Oz raw.bc -o small.bc\n" JSONL
                                "| jq -s '[.[].site.threshold | values] | unique'";
    shell(box, 0, "clang-22 -O2 -Xclang -disable-llvm-passes -emit-llvm -c reader.c -o raw.bc");
    shell(box, 0, small, "");
    assert_contains(box->out, " 5");
    assert_lacks(box->out, " 12");
    shell(box, 0, small, "--no-plugin");
    assert_lacks(box->out, " 12");
    shell(box, 0, JSONL);
    assert_contains(box->out, "threshold at most 12");
}

static void the_cost_is_itemised_for_this_call(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0, DATA "true");
    for (size_t i = 0; i < COUNT_OF(compilers); i++) {
        char *way = string_format("debug -- %s -Oz -c folding.c", compilers[i]);
        script(box, 0, way, "break top -> pick;c;info cost;p cost");
        assert_contains(box->out, "; folds to i1 false\n");
        assert_contains(box->out, "; folds to i32 4\n");
        assert_contains(box->out, "   dead   tail call void @put(");
        assert_lacks(box->out, "does not itemise");
        free(way);
    }
    script(box, 0, "debug -- clang-22 -Oz -c far_over.c", "info cost");
    assert_contains(box->out, "    315 the callee's instructions\n    -35 the call");
    assert_contains(box->out, "cost 280, threshold 5\n");
}

static void a_call_has_its_inlining_stack(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0, DATA "true");
    script(box, 0, "debug --trace t -- clang-22 -Oz -c folding.c",
           "break top -> pick;c;advise yes;backtrace;screenshot - 100x40");
    assert_true(
        text_starts_with(box->out, "#0  pick at folding.c:8:5\n#1  top at folding.c:11:25\n"));
    assert_contains(box->out, "inlined");
    shell(box, 0, JSONL "t --where 'caller == \"top\" && callee == \"leaf\"'");
    assert_string_equal(text_at(box, "site.stack.0.function"), "pick");
    assert_int_equal(integer_at(box, "site.stack.1.line"), 11);
}

static void other_inliners_ask_only_when_told_to(void **state)
{
    static const char *const commands[][2] = {
        {"clang-22 -O2 -fprofile-generate -c profiled.c", "early"},
        {"clang-19 -O2 -fprofile-generate -c profiled.c", "early"},
        {"clang-22 -Oz -flto -fuse-ld=lld full_lto/*.c", "full LTO"},
    };
    struct sandbox *box = *state;
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        const char *command = commands[i][0];
        shell(box, 0, DATA "mlgodb run --advisor inline --json -- %s -o usual", command);
        assert_int_equal(integer_at(box, "decisions"), 0);
        shell(box, 0,
              "mlgodb run --every-inliner --force --trace t -- %s -o every; cmp usual every\n"
              "mlgodb verify t >&2;" JSONL "t --where index==1",
              command);
        assert_string_equal(text_at(box, "site.inliner"), commands[i][1]);
        shell(box, 0, "mlgodb run --every-inliner --policy never -- %s -o never", command);
        shell(box, 1, "cmp usual never");
    }
    shell(box, 125, "mlgodb run --every-inliner --no-plugin -- %s", commands[0][0]);
    assert_contains(box->err, "--every-inliner needs the plugin");
}

/* LLVM keeps a range's uses from when it first saw it, though the splitter has since added some. */
static void live_ranges_are_recounted(void **state)
{
    struct sandbox *box = *state;
    audit(box, "--advisor evict", "clang-22", "-O2 -g -c pressure.c");
    assert_contains(box->out, "recount-definition weighed_reads_by_max 88 0\n");
    assert_true(text_starts_with(box->out, "recount nr_defs_and_uses 9 79\n"));
    assert_lacks(strchr(box->out, '\n'), "recount ");
    audit(box, "--advisor evict", "clang-22", "--target=aarch64-linux-gnu -O2 -g -c hot_loop.c");
    assert_contains(box->out, "recount-definition ");
    assert_lacks(box->out, "recount ");
    audit(box, "--advisor priority", "clang-22", "-O2 -g -c pressure.c");
    assert_string_equal(box->out, "");
    shell(box, 0, JSONL "t | jq -se 'length > 0 and all(.recount.li_size == .features.li_size)'");
    script(box, 0, "debug --advisor evict -- clang-22 -O2 -c pressure.c", "info recount");
    assert_contains(box->out, "explained: LLVM counts a range once for each register unit");
}

static void two_recordings_show_their_ir_and_sizes(void **state)
{
    shell(*state, 0,
          ". \"$TESTS\"/tools/in-tmux; " DATA "mkdir other; cp folding.c other\n"
          "sed -i 's/how \\* 4 + x/how * 4 + x * x * 77/' other/folding.c\n"
          "mlgodb run --trace a -- clang-22 -Oz -c folding.c\n"
          "(cd other; mlgodb run --trace ../b -- clang-19 -Oz -c folding.c)\n"
          "start 140 50 'mlgodb diff a b --screen'; await '≠size of the output'\n"
          "size() { echo $((16#$(nm -S $1 | awk '/ other$/ {print $2}'))); }\n"
          "await \" other +$(size folding.o) B +$(size other/folding.o) B\"\n"
          "press i; await 'Run the recorded command.*clang-22'; press y\n"
          "await 'Run the recorded command.*clang-19'; press n; await 'No IR for b'\n"
          "press i; await 'Run the recorded command.*clang-19'; press y\n"
          "await '- a #[0-9].* cost .* \\+ b #[0-9].* cost'; await '\\+ .* mul .*, 77'");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(a_stale_count_of_users_is_found),
        sandbox_test(opt_loads_the_plugin),
        sandbox_test(the_debugger_recounts_without_an_audit),
        sandbox_test(recursion_raises_no_alarm_about_blocks),
        sandbox_test(deleted_comdats_explain_the_count_of_nodes),
        sandbox_test(a_model_is_asked_again_with_the_true_values),
        sandbox_test(the_plugin_changes_no_question_and_no_site),
        sandbox_test(the_cost_is_the_whole_one),
        sandbox_test(a_threshold_that_holds_bonuses_is_only_a_bound),
        sandbox_test(the_cost_is_itemised_for_this_call),
        sandbox_test(a_call_has_its_inlining_stack),
        sandbox_test(other_inliners_ask_only_when_told_to),
        sandbox_test(live_ranges_are_recounted),
        sandbox_test(two_recordings_show_their_ir_and_sizes),
    };
    return RUN_TESTS(tests);
}
