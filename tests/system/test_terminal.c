/* The real program on a real terminal, in tmux. */
#include <sys/syscall.h>

#include "support/test.h"

#define DEBUG "mlgodb --trace t -- clang-22 -Oz -c header.c"

/* `restored` checks that the shell has its terminal back as it was. */
static void in_tmux(struct sandbox *box, const char *script)
{
    shell(box, 0,
          ". \"$TESTS\"/tools/in-tmux; cp \"$TESTS\"/data/header.c .\n"
          "debug() { start 80 24 \"stty -g > modes; $1; echo status=\\$?; stty -g > after\"; }\n"
          "pid() { read -r child < <(ps -o pid= --ppid \"$(property pane_pid)\"); echo $child; }\n"
          "restored() {\n"
          "  until_true cmp -s modes after\n"
          "  [ $(property alternate_on)$(property mouse_any_flag)$(property cursor_flag) = 001 ]\n"
          "}\n%s",
          script);
}

static void keys_typed_ahead_are_all_answered(void **state)
{
    struct sandbox *box = *state;
    in_tmux(box,
            "debug '" DEBUG "'; await Decisions; press y y k k j j n y q\n"
            "await 'Finish it as suggested, or abandon'; press Escape\n"
            "await 'paused at 4'; until_true lacks abandon\n"
            "press q a; await status=125; restored; test ! -e header.o\n"
            "mlgodb dump t --format jsonl | grep -o '\"advice\":[01],\"by\":\"hand' | cut -c10");
    assert_string_equal(box->out, "1\n1\n0\n1\n");
}

static void a_burst_that_ends_in_abandoning_loses_nothing(void **state)
{
    struct sandbox *box = *state;
    in_tmux(box, "debug '" DEBUG "'; await Decisions; press y n Space q a; await status=125\n"
                 "mlgodb dump t --format jsonl | grep -c '\"advice\":[01]'");
    assert_string_equal(box->out, "3\n");
}

static void unknown_escape_sequences_are_not_taken_for_keys(void **state)
{
    in_tmux(*state, "debug '" DEBUG "'; await 'paused at 0'; press -l $'\\e[0n\\e[?1;2c\\e[2;1$y'\n"
                    "press Space; await 'paused at 1'; press -l $'\\e[A'; await '▶  0 .* no  no'\n"
                    "press Escape Space; await '▶  1'; shows 'paused at 1'");
}

static void finishing_on_quit_passes_breakpoints_and_writes_the_object(void **state)
{
    in_tmux(*state, "debug '" DEBUG "'; await 'paused at 0'\n"
                    "press b; enter get32; press q f; await status=0; restored\n"
                    "clang-22 -Oz -c header.c -o plain.o; cmp header.o plain.o");
}

static void the_layout_follows_the_size(void **state)
{
    in_tmux(*state, "debug '" DEBUG "'; await 'paused at 0'; lacks Contexts\n"
                    "terminal resize-window -x 200 -y 60; await Contexts; shows inlining_default\n"
                    "terminal resize-window -x 30 -y 6; await 'needs a terminal'\n"
                    "terminal resize-window -x 80 -y 24; press Space; await 'paused at 1'");
}

static void ctrl_c_interrupts_and_never_quits(void **state)
{
    write_text("slow.sh", "while read -r _; do sleep 0.2; echo 0; done\n");
    in_tmux(*state, "debug \"mlgodb --policy 'exec:sh slow.sh' --advisor priority --"
                    " clang-22 -O2 -c pressure.c\"\n"
                    "await 'paused at 0'; press c; await 'working at [1-9]'\n"
                    "await 'Ctrl-C interrupt'; press '?'; await Help; press q C-c\n"
                    "await 'paused at'; idle() { press C-c; shows 'Nothing is running'; }\n"
                    "until_true idle; press Escape; said='Nothing is running|Interrupted'\n"
                    "until_true lacks \"$said\"; kill -INT $(pid); await \"$said\"\n"
                    "press : C-c q; await abandon; press a; await status=125");
}

static void ctrl_z_gives_the_terminal_back_and_fg_takes_it(void **state)
{
    in_tmux(*state, "debug '" DEBUG "'; await 'paused at 0'; press C-z; await Stopped; restored\n"
                    "terminal resize-window -x 160 -y 40; enter fg; await 'What if'\n"
                    "press y; await 'paused at 1'; [ $(property mouse_any_flag) = 1 ]");
}

static void signals_restore_the_terminal(void **state)
{
    in_tmux(*state, "debug '" DEBUG "'; await 'paused at 0'; kill -TERM $(pid)\n"
                    "await status=143; restored; rm after\n"
                    "enter 'clear; ulimit -c 0; sh -c \"mlgodb replay t; stty -g > after\"'\n"
                    "await replay$; kill -ABRT $(ps -o pid= --ppid $(pid)); restored");
}

static void a_terminal_that_hangs_up_ends_the_session(void **state)
{
    in_tmux(*state, "debug 'trap \"\" HUP; " DEBUG "'; await 'paused at 0'; press y\n"
                    "await 'paused at 1'; child=$(pid); terminal kill-server\n"
                    "gone() { ! ps -o stat= -p $child | grep -qv Z; }; until_true gone\n"
                    "mlgodb dump t --format jsonl | grep '\"by\":\"hand\"'");
}

static void the_mouse_selects_and_scrolls(void **state)
{
    in_tmux(*state, "debug '" DEBUG "'; await 'paused at 0'; press c; await finished\n"
                    "press g; await '▶  0'; click '│    2 '; await '▶  2'\n"
                    "wheel_down '▶  2'; await '▶  5'; click Features; await '\\[Features\\]'\n"
                    "press Escape; await '^ y yes .* u back'; click 'u back'; await '▶  4'");
}

static void a_dragged_border_is_kept_for_the_next_session(void **state)
{
    in_tmux(*state, "debug '" DEBUG "'; await 'paused at 0'; await '^│.{38}││.{38}(│|┃)$'\n"
                    "drag 40 5 50 5; await '^│.{48}││.{28}(│|┃)$'\n"
                    "press q a; await status=125\n"
                    "mlgodb replay t --batch --ex 'screenshot -' | grep -E '^│.{38}││'\n"
                    "printf 'rows 99999999999\\nlower\\n' >>\"$XDG_STATE_HOME\"/mlgodb/layout\n"
                    "enter 'clear; mlgodb replay t; echo left'; await '^│.{48}││.{28}(│|┃)$'\n"
                    "press =; await '^│.{38}││.{38}(│|┃)$'; press q; await ^left\n"
                    "test ! -s \"$XDG_STATE_HOME\"/mlgodb/layout");
}

static void panes_stay_put_when_their_content_shrinks(void **state)
{
    in_tmux(*state, "debug '" DEBUG "'; await 'paused at 0'\n"
                    "place() { screen | grep -n -m1 '\\[Breakpoints' | cut -d: -f1; }\n"
                    "press B; await '\\[Breakpoints'; empty=$(place)\n"
                    "for line in 11 12 13 14 15 16 17; do enter \":break header.c:$line\"; done\n"
                    "await '│.*header.c:17'; press l; await '│.*header.c:11'; full=$(place)\n"
                    "enter :delete; until_true lacks '│.*header.c:11'; await '\\[Breakpoints'\n"
                    "test $full -lt $empty; test $(place) = $full");
}

static void control_codes_never_reach_the_terminal(void **state)
{
    write_text("evil.c", "#warning \033]2;taken\007\n"
                         "static int g(int x) __asm__(\"g\\033]2;taken\\007\");\n"
                         "static int g(int x) { return x * x + 3; }\n"
                         "int f(int x) { return g(x) + g(x + 1); } /* \033]2;taken\007 */\n");
    in_tmux(*state, "debug 'mlgodb -- clang-22 -Oz -c evil.c'; await 'callee +g.x1b.2;taken.x07'\n"
                    "await '1 #warning .x1b|2 static'; press o; await 'warning: '; press q f\n"
                    "await status=; [ \"$(property pane_title)\" != taken ]");
}

static void a_plain_terminal_gets_no_colour_and_only_ascii(void **state)
{
    in_tmux(*state, "debug 'NO_COLOR=1 LC_ALL=C " DEBUG "'; await '>  0 get16 > get8'\n"
                    "styled_screen > shot; grep -q $'\\e\\\\[[0-9;]*7m' shot\n"
                    "if LC_ALL=C grep -P '[^\\x00-\\x7f]|[[;]([34][0-8]|9[0-7])[;m]' shot;"
                    " then exit 1; fi\n"
                    "press q a; await status=; enter 'clear; mlgodb replay t'; await '▶'\n"
                    "styled_screen | grep -c $'\\e\\\\[36m'");
}

static void standard_input_is_left_to_the_compiler(void **state)
{
    in_tmux(*state, "debug 'mlgodb -- clang-22 -Oz -x c -c - -o in.o < header.c'\n"
                    "await 'paused at 0'; press c; await finished; press q; await status=0\n"
                    "llvm-nm-22 in.o | grep read_header");
}

/* The kernel shows the arguments of the call that a process is blocked in. The third is poll's
 * timeout, so a timer of any length is seen without waiting for it. */
static void a_paused_session_never_wakes(void **state)
{
#ifdef SYS_poll
    char *endless = string_format("^%d \\S+ \\S+ 0x(f{8})+ ", SYS_poll);
#else
    char *endless = string_format("^%d \\S+ \\S+ 0x0 ", SYS_ppoll);
#endif
    write_text("endless", endless);
    free(endless);
    in_tmux(*state,
            "debug '" DEBUG "'; await 'if yes +[0-9]+ B'; child=$(pid)\n"
            "activity() { grep ctxt /proc/$child/status; cut -d' ' -f14,15 /proc/$child/stat; }\n"
            "still() {\n"
            "  before=$(activity); grep -qEf endless /proc/$child/syscall && sleep 0.3 &&\n"
            "  [ \"$before\" = \"$(activity)\" ]\n"
            "}\n"
            "until_true still; [ -z \"$(find /proc/$child/fd -lname '*timerfd*')\" ]");
}

static void a_recorded_command_runs_only_after_consent(void **state)
{
    in_tmux(*state,
            "mlgodb run --trace t -- clang-22 -Oz -c header.c\n"
            "debug 'mlgodb replay t'; await 'w compiles the plain build'\n"
            "press y; await 'y run it'\n"
            "shows 'clang-22 -Oz -c header.c'; press n; await 'y yes'; lacks 'branch 1'\n"
            "press w; await 'y run it'; press y; await 'if yes(, [0-9]+ (more|less))? +[0-9]+ B'\n"
            "press Escape; await 'plain build +[0-9]+ B'; lacks 'w compiles'\n"
            "press y; await 'branch 1'; press q; await status=0");
}

static void a_command_taller_than_the_screen_can_be_read_before_consent(void **state)
{
    in_tmux(*state, "mlgodb run --trace t -- clang-22 -Oz $(seq -f -DWORD_%g 300) -c header.c\n"
                    "debug 'mlgodb replay t'; await replay$; press w; await 'y run it.* scroll'\n"
                    "shows 'Run the recorded command.*clang-22'; shows 'rows 1 to 20 of'\n"
                    "lacks WORD_290; press Down; await 'rows 2 to 21 of'\n"
                    "press NPage NPage; await WORD_290; press n; await 'y yes'\n"
                    "press w; await 'rows 1 to 20 of'");
}

static void long_output_rises_and_history_is_kept(void **state)
{
    in_tmux(*state, "debug '" DEBUG "'; await 'paused at 0'; press :; enter 'help all'\n"
                    "await 'more: m shows it all'; press m; await '\\[Messages\\]'; shows step\n"
                    "press q :; enter 'print calee'; await 'callee'; press q a; await status=\n"
                    "enter 'clear; mlgodb replay t'; await replay$; press : Up\n"
                    "await '^:print calee$'");
}

static void an_empty_log_opens(void **state)
{
    in_tmux(*state, "touch a.log; debug 'mlgodb replay a.log'; await 'There are no decisions'\n"
                    "press j G Tab Tab s t q; await status=0");
}

static void two_recordings_stand_side_by_side(void **state)
{
    in_tmux(*state, "mlgodb run --trace a -- clang-22 -Oz -c header.c\n"
                    "mlgodb run --trace b --policy 'expr:default || index == 1' --"
                    " clang-22 -Oz -c header.c\n"
                    "debug 'mlgodb diff a b --screen'; await 'a #0 +b #0'; press d\n"
                    "await '≠advice +no +yes'; press d; await '≠callee_basic_block_count +1 +4'");
}

static void a_corpus_lists_its_modules_and_opens_one(void **state)
{
    in_tmux(*state, "mkdir sources; cp header.c mandatory.c sources\n"
                    "mlgodb corpus sources --policy never --out results\n"
                    "debug 'mlgodb replay results'; await Modules; press /; enter header\n"
                    "press Enter; await 'get16 → get8'; press q; await Modules; press q\n"
                    "await status=0; restored");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(keys_typed_ahead_are_all_answered),
        sandbox_test(a_burst_that_ends_in_abandoning_loses_nothing),
        sandbox_test(unknown_escape_sequences_are_not_taken_for_keys),
        sandbox_test(finishing_on_quit_passes_breakpoints_and_writes_the_object),
        sandbox_test(the_layout_follows_the_size),
        sandbox_test(ctrl_c_interrupts_and_never_quits),
        sandbox_test(ctrl_z_gives_the_terminal_back_and_fg_takes_it),
        sandbox_test(signals_restore_the_terminal),
        sandbox_test(a_terminal_that_hangs_up_ends_the_session),
        sandbox_test(the_mouse_selects_and_scrolls),
        sandbox_test(a_dragged_border_is_kept_for_the_next_session),
        sandbox_test(panes_stay_put_when_their_content_shrinks),
        sandbox_test(control_codes_never_reach_the_terminal),
        sandbox_test(a_plain_terminal_gets_no_colour_and_only_ascii),
        sandbox_test(standard_input_is_left_to_the_compiler),
        sandbox_test(a_paused_session_never_wakes),
        sandbox_test(a_recorded_command_runs_only_after_consent),
        sandbox_test(a_command_taller_than_the_screen_can_be_read_before_consent),
        sandbox_test(long_output_rises_and_history_is_kept),
        sandbox_test(an_empty_log_opens),
        sandbox_test(two_recordings_stand_side_by_side),
        sandbox_test(a_corpus_lists_its_modules_and_opens_one),
    };
    return RUN_TESTS(tests);
}
