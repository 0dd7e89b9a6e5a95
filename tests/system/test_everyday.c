/* display, edit, shell, copy, help and completion. */
#include "support/script.h"

#define COMPILE "clang-22 -Oz -c reader.c"

static void record(struct sandbox *box)
{
    shell(box, 0, "mlgodb run --trace t -- " COMPILE);
}

static void displays_follow_the_cursor(void **state)
{
    struct sandbox *box = *state;
    record(box);
    script(box, 0, "replay t",
           "display index;step;display index * 10;p 7;goto 3;undisplay 1;rs;undisplay;s;display");
    assert_string_equal(box->out, "1: index = 0\n1: index = 1\n2: index * 10 = 10\n7\n"
                                  "1: index = 3\n2: index * 10 = 30\n2: index * 10 = 20\n"
                                  "No displays.\n");
    script(box, 0, "replay t", "display index;display -index;key j j;screenshot -");
    assert_contains(box->out, " 1: index = 2  2: -index = -2\n");
    script(box, 2, "replay t", "display calee");
    assert_contains(box->err, "callee");
    script(box, 2, "replay t", "undisplay 1");
    assert_contains(box->err, "no display has the number 1");
}

static void the_editor_gets_the_calls_line(void **state)
{
    struct sandbox *box = *state;
    record(box);
    shell(box, 0,
          "line=$(mlgodb replay t --batch --ex 'goto 3' --ex 'p line'); here=$PWD; cd /\n"
          "said=$(EDITOR='echo -' mlgodb replay \"$here\"/t --batch --ex 'goto 3' --ex edit)\n"
          "test \"$said\" = \"- +$line $here/reader.c\"");
    shell(box, 2, "EDITOR=no-such-editor mlgodb replay t --batch --ex edit");
    assert_contains(box->err, "$EDITOR, ended with status 127");
    shell(box, 2, "mlgodb pack t -o p; rm reader.c; mlgodb replay p --batch --ex edit");
    assert_contains(box->err, "only in the pack");
}

static void a_scripts_shell_commands_run_in_order(void **state)
{
    struct sandbox *box = *state;
    script(box, 2, "debug -- " COMPILE, "p 1;shell echo 2;p 3;shell exit 4;p 5");
    assert_string_equal(box->out, "1\n2\n3\n");
    assert_contains(box->err, "ended with status 4");
}

static void programs_borrow_the_terminal(void **state)
{
    shell(*state, 0,
          ". \"$TESTS\"/tools/in-tmux; export SHELL=/bin/sh\n"
          "start 80 24 'mlgodb -- " COMPILE "'; await 'paused at 0'\n"
          "press :; enter 'shell echo a$((1 + 1))b; exec cat'; await a2b; lacks Decisions\n"
          "press C-c; await 'Press Enter'; press Enter; await 'status 130'; shows 'paused at 0'\n"
          "press :; enter shell; until_true lacks Decisions; enter 'echo c$((1 + 2))d'; await c3d\n"
          "enter exit; await Decisions; press y; await 'paused at 1'\n"
          "[ $(property alternate_on)$(property mouse_any_flag) = 11 ]");
}

static void copy_reaches_the_clipboard(void **state)
{
    struct sandbox *box = *state;
    record(box);
    shell(box, 0,
          "say() { mlgodb replay t --batch --ex 'pane features' --ex \"$1\"; }\n"
          "test \"$(say 'copy value')\" = \"$(say \"print $(say 'copy name')\")\"\n"
          ". \"$TESTS\"/tools/in-tmux; start 80 24 'mlgodb replay t'; await Decisions\n"
          "terminal set-option -g set-clipboard on\n"
          "holds() { [[ $(terminal show-buffer 2>/dev/null) == $1 ]]; }\n"
          "for number in 1 12 123 1234; do\n"
          "  press :; enter \"copy $number\"; until_true holds $number\n"
          "done\n"
          "press :; enter 'copy name'; until_true holds \"$(say 'print callee')\"\n"
          "press Y; until_true holds \"0 *$(say 'print caller')*$(say 'print callee')*\"");
}

static void help_leaves_no_command_out_and_starts_with_one_page(void **state)
{
    struct sandbox *box = *state;
    /* Completion lists the table by itself, so it is the oracle. */
    shell(box, 0,
          ": >empty; say() { mlgodb replay empty --batch --ex \"$1\" --ex \"${2:-}\"; }\n"
          "say help >overview; test $(wc -l <overview) -le 16\n"
          "say 'key ?' 'screenshot - 200x400' >pane\n"
          "for task in $(grep -o '^[a-z]*' overview); do say \"help $task\"; done >tasks\n"
          "for letter in {a..z}; do say \"key : $letter Tab\" 'screenshot - 400x24' |\n"
          "  tail -3 | head -2 | grep -oE '[a-z-]{2,}' || true; done | sort -u >names\n"
          "test $(wc -l <names) -gt 45");
    shell(box, 0,
          "for name in $(cat names); do grep -q \"^$name\" tasks; grep -q \"  $name\" overview\n"
          "  grep -qE \"(│|\\|)$name\" pane; done\n"
          "test -z \"$(grep -oE '^(info )?[a-z-]+' tasks | sort | uniq -d)\"");
    script(box, 0, "replay empty", "key ?;screenshot - 80x24");
    assert_contains(box->out, "Answer    y inline");
    assert_contains(box->out, "q quit");
    assert_contains(box->out, "The cursor, an override");
}

static void assert_completes(struct sandbox *box, const char *typed, const char *line)
{
    struct buffer keys = {0};
    buffer_append_text(&keys, "key :");
    for (; *typed; typed++)
        buffer_printf(&keys, *typed == ' ' ? " Space" : " %c", *typed);
    buffer_append_text(&keys, " Tab;screenshot -");
    script(box, 0, "replay t", keys.data);
    char *wanted = string_format("\n:%s\n", line);
    assert_contains(box->out, wanted);
    free(wanted);
    buffer_release(&keys);
}

static void tab_completes_names(void **state)
{
    static const char *const cases[][2] = {
        {"break lib::gr", "break lib::grow"},
        {"tbreak outer -> lib::tw", "tbreak outer -> lib::twice<*"},
        {"break outer->lib::g", "break outer->lib::grow"},
        {"break na", "break names.cpp:"},
        {"break outer if callee_u", "break outer if callee_users"},
        {"whatif ou", "whatif outer"},
        {"display 1-callee_u", "display 1-callee_users"},
        {"filter callee == \"lib::g", "filter callee == \"lib::grow\""},
        {"policy expr:callee_u", "policy expr:callee_users"},
        {"write ./su", "write ./sub.folder/"},
        {"shell cat nam", "shell cat names."},
        {"copy callee_u", "copy callee_users"},
        {"print reco", "print recount"},
        {"why lib::gr", "why lib::grow"},
        {"list ou", "list outer"},
        {"disassemble ou", "disassemble outer"},
        {"directory su", "directory sub.folder/"},
        {"info ov", "info overrides"},
        {"reverse-s", "reverse-step"},
    };
    struct sandbox *box = *state;
    write_text("names.cpp", "namespace lib { int grow(int x) { return x * 3; }\n"
                            "template <class T> T twice(T x) { return x + x; } }\n"
                            "int outer(int x) { return lib::grow(x) + lib::twice(x); }\n");
    shell(box, 0, "mkdir sub.folder; mlgodb run --trace t -- clang-22 -Oz -c names.cpp");
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_completes(box, cases[i][0], cases[i][1]);
    shell(box, 0, "mlgodb run --force --trace t --advisor evict -- clang-22 -O2 -c pressure.c");
    script(box, 0, "replay t", "key : a Space r 1 Tab;screenshot -");
    assert_contains(box->out, " r12  r13 ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(displays_follow_the_cursor),
        sandbox_test(the_editor_gets_the_calls_line),
        sandbox_test(a_scripts_shell_commands_run_in_order),
        sandbox_test(programs_borrow_the_terminal),
        sandbox_test(copy_reaches_the_clipboard),
        sandbox_test(help_leaves_no_command_out_and_starts_with_one_page),
        sandbox_test(tab_completes_names),
    };
    return RUN_TESTS(tests);
}
