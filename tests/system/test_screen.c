/* The screen on real compilers, through --batch, `key` and `screenshot`. */
#include <locale.h>
#include <regex.h>

#include "../../src/ui/line.h"
#include "mlgodb/trace/timeline.h"
#include "support/log_script.h"

#define HEADER "-- clang-22 -Oz -c header.c"
#define EVICTION "--no-plugin --advisor evict -- clang-22 -O2 -c pressure.c"

/* Runs the commands, one a line, and then takes a screenshot unless they took one. */
static void drive(struct sandbox *box, const char *arguments, const char *commands)
{
    char *script =
        string_format("%s\n%s", commands, strstr(commands, "screenshot") ? "" : "screenshot -\n");
    write_text("script", script);
    free(script);
    bool replay = text_starts_with(arguments, "replay ");
    shell(box, 0,
          "unset COLUMNS LINES; cp -f \"$TESTS\"/data/header.c .\n"
          "mlgodb %s --batch -x script %s",
          replay ? "replay" : "debug", arguments + (replay ? strlen("replay ") : 0));
}

static bool holds(const char *text, const char *pattern)
{
    regex_t compiled;
    assert_int_equal(regcomp(&compiled, pattern, REG_EXTENDED | REG_NEWLINE | REG_NOSUB), 0);
    bool found = regexec(&compiled, text, 0, NULL, 0) == 0;
    regfree(&compiled);
    return found;
}

static void shows(const struct sandbox *box, const char *pattern)
{
    if (!holds(box->out, pattern))
        fail_msg("/%s/ is not on the screen:\n%s", pattern, box->out);
}

static void hides(const struct sandbox *box, const char *pattern)
{
    if (holds(box->out, pattern))
        fail_msg("/%s/ is on the screen:\n%s", pattern, box->out);
}

static void the_waiting_decision_is_named_before_its_answer(void **state)
{
    struct sandbox *box = *state;
    drive(box, HEADER, "key Space n");
    shows(box, "^ mlgodb  clang-22 -Oz -c header.c +inline · paused at 2 · ● recording$");
    shows(box, "▶  2 get32 → get16 +no +\\?");
    shows(box, " 5 read_header → twice +yes +·");
    shows(box, "^ caller +get32  at header.c:16:15$");
    shows(box, "^ callee +get16$");
    shows(box, "^ default +no \\(cost [0-9]+, threshold [0-9]+\\)  suggested no$");
    shows(box, "16▶ +int low = get16\\(in\\);");
    shows(box, "callee_basic_block_count +1 +-3 ");
    shows(box, "Basic blocks in the callee");
    shows(box, "yours, projected +[0-9]+ B +same");
    shows(box, "^ y yes  n no  Space accept  u back .*\\? help$");
}

static void an_audit_leads_to_its_stale_features(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          "cp \"$TESTS\"/data/stale_users.c .\n"
          "mlgodb run --audit --trace t -- clang-22 -O2 -c stale_users.c\n"
          "mlgodb run --trace plain -- clang-22 -O2 -c stale_users.c");
    drive(box, "replay t", "summary\nscreenshot -");
    shows(box, "^2 decisions have a stale feature");
    shows(box, "│ ▶  0 .*\n│≠   1 ");
    shows(box, " d next stale ");
    drive(box, "replay t", "key d");
    shows(box, "│≠▶  1 ");
    shows(box, "Features, 1 stale");
    shows(box, "callee_users +3 ≠ 2");
    shows(box, "Stale: it differs from the recount");
    drive(box, "replay plain", "");
    hides(box, "≠|stale ");
    shell(box, 2, "mlgodb replay plain --batch --ex difference");
    assert_contains(box->err, "--audit");
}

static void an_alternative_is_set_against_the_overrides_so_far(void **state)
{
    struct sandbox *box = *state;
    drive(box, HEADER, "key y\nwhatif\nscreenshot -");
    write_text("screen", box->out);
    shell(
        box, 0,
        "size() { mlgodb run --policy \"expr:default || index <= $1\" -- clang-22 -Oz -c header.c\n"
        "  llvm-size-22 header.o | awk 'NR == 2 { print $1 }'; }\n"
        "no=$(size 0) yes=$(size 1); word=more; [ $yes -gt $no ] || word=less\n"
        "change=$((yes - no)); grep -E \"if yes, ${change#-} $word +$yes B\" screen");
}

static void overrides_stand_out_and_the_end_shows_the_true_sizes(void **state)
{
    struct sandbox *box = *state;
    drive(box, HEADER, "key y y c [ g");
    shows(box, "0 get16 → get8 +no YES");
    shows(box, "\\*  1 ");
    shows(box, "finished$");
    shows(box, "reward +[-+]0\\.[0-9]+");
    write_text("screen", box->out);
    shell(box, 0,
          "size_of() { llvm-size-22 \"$1\" | awk 'NR == 2 { print $1 }'; }\n"
          "clang-22 -Oz -c header.c -o plain.o\n"
          "mine=$(size_of header.o) plain=$(size_of plain.o)\n"
          "grep -E \"plain build +$plain B\" screen\n"
          "grep -E \"yours +$mine B +[+]$((mine - plain))\" screen");
}

static void moving_never_answers(void **state)
{
    struct sandbox *box = *state;
    drive(box, HEADER, "key Space j j PgDn G g G j j j");
    shows(box, "paused at 1 ");
    shows(box, "▶  1 get16 → get8 +no +\\?");
    shows(box, "^ caller +read_header ");
    shows(box, "predicted no$");
    drive(box, HEADER, "key j j y");
    shows(box, "paused at 0 ");
    shows(box, "decision 2 is only a prediction");
    drive(box, HEADER, "key j j Enter");
    shows(box, "paused at 2 ");
}

static void no_command_acts_on_the_frontier_behind_a_prediction(void **state)
{
    static const char *const commands[] = {"whatif",    "info decision", "info ir", "break",
                                           "tbreak",    "tune 1",        "explain", "a yes",
                                           "note here", "print index"};
    struct sandbox *box = *state;
    shell(box, 0, "cp \"$TESTS\"/data/header.c .");
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        shell(box, 0,
              "printf 'key j j\\n%s\\n' >script\n"
              "if mlgodb --batch -x script " HEADER " 2>&1; then exit 1; fi",
              commands[i]);
        assert_contains(box->out, "script:2: decision 2 is only a prediction");
    }
    drive(box, HEADER, "key j j\nbreak get32\nkey Esc\ninfo decision");
    shows(box, "^decision 0: inline");
}

static void the_filter_notes_and_breakpoints_mark_rows(void **state)
{
    struct sandbox *box = *state;
    drive(box, HEADER, "note look here\nbreak twice\nfilter caller == \"read_header\"");
    shows(box, "5 pass");
    shows(box, "◆▶  0 get16 → get8");
    shows(box, "● +5 read_header → twice");
    shows(box, "^ ◆ look here$");
    hides(box, "2 get32 → get16");
}

static void search_goes_round_and_reports_a_miss(void **state)
{
    struct sandbox *box = *state;
    drive(box, HEADER, "continue\nkey g / t w i c e Enter");
    shows(box, "▶  5 read_header → twice");
    drive(box, "replay ", "search header.c:16\nkey G F3");
    shows(box, "▶  2 get32 → get16");
    drive(box, "replay ", "pane features\nsearch node_count");
    shows(box, "^.*│node_count +[0-9]+");
    shell(box, 2, "mlgodb replay --batch --ex 'search nowhere'");
    assert_contains(box->err, "no row of this pane holds \"nowhere\"");
}

static void what_if_lists_functions_and_their_assembly(void **state)
{
    struct sandbox *box = *state;
    drive(box, HEADER, "goto 5\nkey w\nscreenshot - 120x40");
    shows(box, "yes \\(suggested\\) +[0-9]+ B");
    shows(box, "if no +[0-9]+ B +\\+[0-9]+");
    shows(box, "twice +appears +\\+[0-9]+");
    shows(box, "Assembly of (twice|read_header)");
    shows(box, "│[ 0-9]+\\+callq +<twice>");
}

static void the_ir_checks_the_count_of_blocks(void **state)
{
    struct sandbox *box = *state;
    drive(box, HEADER, "key i z\nscreenshot - 100x60");
    shows(box, "cost 30 = 65 instructions - 35 call; threshold 5");
    shows(box, "13 of 13 recounts agree");
    shows(box, "▶ .*call .*@get8");
    shows(box, "define .*@get8");
    shows(box, "define .*@get16");
}

static void branches_are_listed_and_enter_switches(void **state)
{
    struct sandbox *box = *state;
    drive(box, HEADER, "key c g y c r");
    shows(box, "│   0  the start +9 +[0-9]+ B +same");
    shows(box, "│▶  1  branch 0 at 0 ");
    drive(box, "replay ", "key r k Enter");
    shows(box, "│▶  0  the start");
    drive(box, "replay ", "key x G Enter");
    shows(box, "▶read_header ");
    shows(box, "^ caller +read_header ");
}

static void eviction_is_a_table_in_which_enter_picks(void **state)
{
    struct sandbox *box = *state;
    drive(box, "--policy first-legal " EVICTION, "key Right");
    shows(box, "Candidates .* [0-9]+ of 33 are legal");
    shows(box, "│evict +3 +▶4 ");
    shows(box, "│use_def_density +[0-9.]+ +[0-9.]+ ");
    shows(box, "stand-in");
    shows(box, "static proxy");
    shows(box, "│f +[0-9]+/[0-9]+ +[0-9]+/[0-9]+ +[0-9]+/[0-9]+│");
    drive(box, "--policy first-legal " EVICTION, "key Right Enter u\nprint advice");
    shows(box, "^4$");
    shows(box, "advice 4 by hand");
}

static void a_model_shows_its_scores_and_the_vocabulary_quantiles(void **state)
{
    struct sandbox *box = *state;
    drive(box, "--policy model:$TESTS/models/inline --vocab $TESTS/models/inline/vocab " HEADER,
          "");
    shows(box, "policy model");
    shows(box, "^ scores +\\*(yes|no) [-0-9.]+ +(yes|no) [-0-9.]+$");
    shows(box, "callee_users +3 +[0-9]+% ");
    drive(box, "--policy model:$TESTS/models/evict " EVICTION, "");
    shows(box, "│model's score +[-0-9.]+ +[-0-9.]+ ");
}

static void what_is_missing_or_overwritten_is_said(void **state)
{
    struct sandbox *box = *state;
    drive(box, "-- clang-19 -Oz -x c -c - -o header.o < header.c", "");
    shows(box, "callee_basic_block_count +overwritten");
    shows(box, "Overwritten: this LLVM wrote");
    shows(box, "^ no side runs");
    drive(box, "-- clang-19 -Oz -c header.c", "");
    shows(box, "callee_basic_block_count +4 ");
}

static void a_compile_without_decisions_says_why(void **state)
{
    struct sandbox *box = *state;
    drive(box, "-- clang-22 -O0 -c header.c", "");
    shows(box, "There are no decisions");
    shows(box, "^│.*-O0");
    write_text("bad.c", "int f( {\n");
    shell(box, 1, "mlgodb --batch --ex 'screenshot - 80x40' -- clang-22 -O2 -c bad.c");
    shows(box, "failed$");
    shows(box, "│bad.c:1:8: error: expected");
}

static void any_log_opens_with_its_tensors_and_statistics(void **state)
{
    struct sandbox *box = *state;
    log_script(box, "write_rows('a.log', [spec('cube', 'int16_t', 2, 2, 3), spec('ratio', 'float'),"
                    " spec('choice')], [(list(range(i, i + 12)), float('nan') if i else 0.5, i)"
                    " for i in range(3)], 'evil\\x1b[2J日本')");
    drive(box, "replay a.log", "key j t");
    shows(box, "Tensor cube: int16_t\\[2,2,3\\]");
    shows(box, "│\\[1,0,0\\] +7 +8 +9 ");
    shows(box, "evil\\\\x1b\\[2J日本");
    assert_lacks(box->out, "\033");
    drive(box, "replay a.log", "key s");
    shows(box, "over 3 decisions");
    shows(box, "│ratio +0?\\.5 +0?\\.5 +0?\\.5 +0?\\.5 +0% +2 +1 ");
    shows(box, "│choice +0 +1 +1 +2 +33% +0 +3 ");
    drive(box, "replay a.log", "key s\nfilter choice > 0");
    shows(box, "over 2 filtered decisions");
    shows(box, "│choice +1 +[12] +1.5 +2 +0% +0 +2 ");
}

/* No release miscounts blocks in a way that mlgodb cannot correct, so the trace is made to. */
static void a_count_that_the_ir_contradicts_is_flagged(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0, "mlgodb run --trace true -- clang-19 -Oz -c reader.c");
    struct decision first = {0};
    struct timeline *real = timeline_open("true", NULL);
    assert_true(real && timeline_get(real, 0, &first, NULL));
    struct timeline *wrong = timeline_create("t", false, timeline_recording(real), NULL);
    struct observation sent = {
        .schema = first.schema, .context = "", .bytes = first.raw, .default_misplaced = true};
    assert_true(wrong && timeline_observe(wrong, &sent, NULL));
    assert_true(timeline_set_block_count(wrong, 0, 99, NULL) && timeline_close(wrong, NULL));
    decision_release(&first);
    timeline_close(real, NULL);
    drive(box, "replay t", "info ir\nkey i");
    shows(box, "^callee_basic_block_count: 99; counted in the IR: 4 \\(MISMATCH\\)");
    shows(box, "recounts agree; callee_basic_block_count 99 ≠ 4");
}

static void an_eviction_table_can_have_any_width(void **state)
{
    struct sandbox *box = *state;
    log_script(box, "write_rows('a.log', [spec('mask', 'int64_t', 1, 70),"
                    " spec('use_def_density', 'float', 1, 70), spec('index_to_evict')],"
                    " [([i % 2 for i in range(70)], [i / 100 for i in range(70)], 65)], 'f')");
    drive(box, "replay a.log", "key Right Right Right");
    shows(box, "35 of 70 are legal");
    shows(box, "│evict +←.* 65 +67 *▶none");
    shows(box, "│use_def_density .* 0.65 +0.67 +0.69");
}

static void the_size_cap_is_reported(void **state)
{
    struct sandbox *box = *state;
    drive(box, "--policy always " HEADER, "continue");
    shows(box, "│Size cap reached");
}

static void help_follows_the_key_map_and_the_commands(void **state)
{
    struct sandbox *box = *state;
    drive(box, HEADER,
          "bind S step 3\nunbind y\nbind Y advise yes\nkey S\nscreenshot -\n"
          "key ?\nscreenshot - 100x150");
    shows(box, "paused at 3 ");
    shows(box, "^ Y yes  n no ");
    shows(box, "S +:step 3");
    shows(box, "│reverse-continue");
    shows(box, "│screenshot FILE ");
    shell(box, 2, "mlgodb replay --batch --ex 'bind Hyper step'");
    assert_contains(box->err, "no key is named \"Hyper\"");
    shell(box, 2, "mlgodb replay --batch --ex 'pane nowhere'");
    assert_contains(box->err, "is not one of decisions, candidates, priority, features");
}

static void an_empty_line_repeats_and_tab_completes(void **state)
{
    struct sandbox *box = *state;
    drive(box, HEADER, "key : s t e p Space 2 Enter : Enter : r e v Tab");
    shows(box, "paused at 4 ");
    shows(box, "^ reverse-continue  reverse-follow  reverse-step$");
    shows(box, "^:reverse-$");
}

static void check_size(const char **at, int width, int height)
{
    for (int row = 0; row < height; row++) {
        size_t length = strcspn(*at, "\n");
        char *text = string_copy_part(*at, length);
        if (!(*at)[length] || cells_needed(text) > width ||
            (text_starts_with(text, "│") && cells_needed(text) != width))
            fail_msg("row %d at %dx%d is \"%s\"", row, width, height, text);
        free(text);
        *at += length + 1;
    }
}

static void every_pane_draws_at_every_size(void **state)
{
    static const char *const panes[] = {"decisions", "features", "source",   "outcome",
                                        "contexts",  "whatif",   "ir",       "tensor",
                                        "stats",     "branches", "output",   "breakpoints",
                                        "messages",  "site",     "assembly", "help"};
    static const int sizes[][2] = {{1, 1},   {35, 4},   {36, 10},  {68, 18},
                                   {80, 24}, {150, 35}, {200, 60}, {320, 90}};
    static const char *const sessions[] = {HEADER, "--advisor evict,priority " HEADER,
                                           "-- clang-22 -O0 -c header.c"};
    struct sandbox *box = *state;
    struct buffer script = {0};
    for (size_t pane = 0; pane < COUNT_OF(panes); pane++)
        for (size_t size = 0; size < COUNT_OF(sizes); size++)
            buffer_printf(&script, "pane %s\nscreenshot - %dx%d\nmove right\nmove page-up\n",
                          panes[pane], sizes[size][0], sizes[size][1]);
    for (size_t session = 0; session < COUNT_OF(sessions); session++) {
        drive(box, sessions[session], buffer_text(&script));
        const char *at = box->out;
        for (size_t shot = 0; shot < COUNT_OF(panes) * COUNT_OF(sizes); shot++)
            check_size(&at, sizes[shot % COUNT_OF(sizes)][0], sizes[shot % COUNT_OF(sizes)][1]);
        assert_string_equal(at, "");
    }
    buffer_release(&script);
}

static void no_pane_cuts_a_number_at_any_size(void **state)
{
    static const char *const panes[] = {
        "decisions", "features", "source",   "outcome",     "contexts", "whatif", "assembly",
        "inlined",   "ir",       "tensor",   "stats",       "branches", "site",   "candidates",
        "priority",  "spills",   "messages", "disassembly", "mir"};
    static const char *const sessions[][2] = {
        {HEADER, "step 5\ndisplay index * 1000003\ninfo decision\nkey Esc"},
        {"--advisor evict,priority -- clang-22 -O2 -g -c pressure.c", "step 40"},
        {EVICTION, "step 3"},
    };
    struct sandbox *box = *state;
    for (size_t session = 0; session < COUNT_OF(sessions); session++) {
        struct buffer script = {0};
        buffer_printf(&script, "%s\n", sessions[session][1]);
        for (size_t pane = 0; pane < COUNT_OF(panes); pane++)
            for (int width = 36; width < 170; width += width < 90 ? 1 : 7)
                buffer_printf(&script, "pane %s\nscreenshot - %dx%d\n", panes[pane], width,
                              10 + width * 11 % 40);
        /* And each as small as the user can make it. */
        for (size_t pane = 0; pane < COUNT_OF(panes); pane++)
            buffer_printf(&script,
                          "pane %s\nscreenshot - 80x24\nresize narrower 99\nresize shorter 99\n"
                          "screenshot - 80x24\nscreenshot - 160x48\n",
                          panes[pane]);
        drive(box, sessions[session][0], buffer_text(&script));
        write_text("screens", box->out);
        shell(box, 0, "grep -m5 -E '(^|[^[:alnum:]_])[0-9]+[.,/]?…' screens || true");
        assert_string_equal(box->out, "");
        buffer_release(&script);
    }
}

static void outcome_names_its_baseline_and_sizes_its_columns(void **state)
{
    struct sandbox *box = *state;
    drive(box, HEADER, "");
    shows(box, "Outcome ─+ against the plain build ┐");
    drive(box, "--no-plugin --advisor evict -- clang-22 -O2 -c hot_loop.c",
          "pane outcome\nscreenshot - 38x24\nscreenshot - 80x24\nscreenshot - 160x48");
    shows(box, "[0-9]+/[0-9]+ +[0-9]+/[0-9]+ +[0-9]+/[0-9]+");
    hides(box, "[0-9] *…│");
}

/* The size of the pane with that title, with its border. */
static void expect_pane(struct sandbox *box, const char *title, int width, int height)
{
    const char *at = strstr(box->out, title);
    assert_non_null(at);
    const char *corner = at;
    while (!text_starts_with(corner, "┌"))
        corner--;
    const char *row = corner;
    while (row[-1] != '\n')
        row--;
    char *before = string_copy_part(row, (size_t)(corner - row));
    char *top = string_copy_part(corner, (size_t)(strstr(corner, "┐") - corner));
    int rows = 1;
    for (bool bottom = false; !bottom; rows++) {
        row = strchr(row, '\n') + 1;
        struct line line = {0};
        line_add_bytes(&line, STYLE_PLAIN, row, strcspn(row, "\n"));
        assert_true(line.width > cells_needed(before));
        bottom = line.cells[cells_needed(before)].character == U'└';
        line_release(&line);
    }
    if (cells_needed(top) + 1 != width || rows != height)
        fail_msg("%s is %dx%d:\n%s", title, cells_needed(top) + 1, rows, box->out);
    free(before);
    free(top);
}

static void rows_go_to_the_pane_that_needs_them(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          "(echo 'static int g(int x) { return x * 3; }'\n"
          " seq 60 | sed 's/.*/int f&(int x) { return g(x + &); }/') >many.c");
    drive(box, "-- clang-22 -Oz -c many.c", "screenshot - 160x48");
    expect_pane(box, "Decisions", 106, 26);
    expect_pane(box, "Outcome", 54, 6);
    drive(box, "-- clang-22 -Oz -c many.c", "pane breakpoints\nscreenshot - 160x48");
    expect_pane(box, "Decisions", 106, 34);
    drive(box, HEADER, "screenshot - 160x48");
    expect_pane(box, "Decisions", 106, 15);
}

static void panes_are_resized_within_limits(void **state)
{
    struct sandbox *box = *state;
    drive(box, HEADER, "key + + - ) )");
    expect_pane(box, "Decisions", 48, 12);
    drive(box, HEADER, "pane outcome\nresize wider 999\nresize taller 3\nresize wider");
    shows(box, "^Outcome can be no wider.$");
    expect_pane(box, "[Outcome", 56, 10);
    drive(box, HEADER, "key + ) =");
    expect_pane(box, "Decisions", 40, 11);
    shell(box, 2, "mlgodb replay --batch --ex 'resize wider much'");
    assert_contains(box->err, "give a number of columns");
    shell(box, 2, "mlgodb replay --batch --ex 'resize up'");
    assert_contains(box->err, "taller, shorter");
}

static void a_screenshot_goes_to_a_file_at_the_size_of_the_environment(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          "LC_ALL=C COLUMNS=100 LINES=30 mlgodb --batch --ex 'screenshot my shot' --"
          " clang-22 -O2 -c mandatory.c\n"
          "if LC_ALL=C grep -P '[^ -~]' 'my shot'; then exit 1; fi\n"
          "wc -lL < 'my shot' | xargs");
    assert_string_equal(box->out, "30 100\n");
    shell(box, 2, "mlgodb replay --batch --ex 'screenshot - 0x5'");
    assert_contains(box->err, "WIDTHxHEIGHT");
}

int main(void)
{
    setlocale(LC_CTYPE, "C.UTF-8");
    const struct CMUnitTest tests[] = {
        sandbox_test(the_waiting_decision_is_named_before_its_answer),
        sandbox_test(overrides_stand_out_and_the_end_shows_the_true_sizes),
        sandbox_test(moving_never_answers),
        sandbox_test(no_command_acts_on_the_frontier_behind_a_prediction),
        sandbox_test(the_filter_notes_and_breakpoints_mark_rows),
        sandbox_test(search_goes_round_and_reports_a_miss),
        sandbox_test(what_if_lists_functions_and_their_assembly),
        sandbox_test(the_ir_checks_the_count_of_blocks),
        sandbox_test(branches_are_listed_and_enter_switches),
        sandbox_test(eviction_is_a_table_in_which_enter_picks),
        sandbox_test(a_model_shows_its_scores_and_the_vocabulary_quantiles),
        sandbox_test(what_is_missing_or_overwritten_is_said),
        sandbox_test(a_compile_without_decisions_says_why),
        sandbox_test(any_log_opens_with_its_tensors_and_statistics),
        sandbox_test(a_count_that_the_ir_contradicts_is_flagged),
        sandbox_test(an_eviction_table_can_have_any_width),
        sandbox_test(the_size_cap_is_reported),
        sandbox_test(help_follows_the_key_map_and_the_commands),
        sandbox_test(an_audit_leads_to_its_stale_features),
        sandbox_test(an_alternative_is_set_against_the_overrides_so_far),
        sandbox_test(an_empty_line_repeats_and_tab_completes),
        sandbox_test(every_pane_draws_at_every_size),
        sandbox_test(no_pane_cuts_a_number_at_any_size),
        sandbox_test(outcome_names_its_baseline_and_sizes_its_columns),
        sandbox_test(rows_go_to_the_pane_that_needs_them),
        sandbox_test(panes_are_resized_within_limits),
        sandbox_test(a_screenshot_goes_to_a_file_at_the_size_of_the_environment),
    };
    return RUN_TESTS(tests);
}
