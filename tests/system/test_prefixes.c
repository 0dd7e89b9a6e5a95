/* What could be typed in the first release keeps its meaning as commands and keys are added. */
#include "../../src/ui/keymap.h"
#include "support/test.h"

static const char first_words[] =
    "step advise continue complete finish reverse-step reverse-continue previous-context goto "
    "break "
    "tbreak watch delete info print filter policy explain tune whatif branch write note source "
    "help "
    "quit screenshot bind unbind key pane zoom close move pick within search difference prompt";
static const char info_words[] = "breakpoints branches notes decision size ir checkpoints";

/* Asks for help on a line, and notes the command that it must describe. */
static void expect(struct buffer *lines, struct buffer *names, const char *stem, const char *word,
                   size_t length)
{
    buffer_printf(lines, "help %s%.*s\n", stem, (int)length, word);
    buffer_printf(names, "%s%s\n", *stem ? "info " : "", word);
}

static void expect_prefixes(struct buffer *lines, struct buffer *names, const char *stem,
                            const char *list)
{
    struct strings words = {0};
    strings_split(&words, list, NULL);
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        for (size_t length = 1; length <= strlen(word) && strcmp(word, "info") != 0; length++) {
            size_t matches = 0;
            for (size_t j = 0; j < words.count; j++)
                matches += strncmp(words.items[j], word, length) == 0;
            if (matches == 1)
                expect(lines, names, stem, word, length);
        }
    }
    strings_release(&words);
}

static void every_prefix_and_alias_keeps_its_command(void **state)
{
    struct sandbox *box = *state;
    struct buffer lines = {0};
    struct buffer names = {0};
    buffer_append_text(&lines, "help s\nhelp a\nhelp c\nhelp f\nhelp rs\nhelp rc\nhelp g\nhelp b\n"
                               "help d\nhelp p\nhelp w\n");
    buffer_append_text(&names, "step\nadvise\ncontinue\nfinish\nreverse-step\nreverse-continue\n"
                               "goto\nbreak\ndelete\nprint\nwhatif\n");
    expect_prefixes(&lines, &names, "", first_words);
    static const char *const stems[] = {"i ", "in ", "inf ", "info "};
    for (size_t i = 0; i < COUNT_OF(stems); i++)
        expect_prefixes(&lines, &names, stems[i], info_words);
    buffer_append_text(&lines, "help info sp\nhelp info m\nhelp fo\nhelp reverse-f\n");
    buffer_append_text(&names, "info spills\ninfo mir\nfollow\nreverse-follow\n");
    write_text("lines", lines.data);
    write_text("names", names.data);
    shell(box, 0,
          "mlgodb replay \"$TESTS\"/data/version-1.trace --batch -x lines |\n"
          "grep -oE '^(info )?[a-z-]+' | diff names -");
    buffer_release(&lines);
    buffer_release(&names);
}

static void every_key_keeps_its_command(void **state)
{
    (void)state;
    struct strings pairs = {0};
    struct keymap keymap = {0};
    keymap_add_defaults(&keymap);
    strings_split(
        &pairs,
        "y 'advise yes' n 'advise no' a 'prompt advise' Space step u reverse-step c continue "
        "C reverse-continue f finish ] finish [ previous-context b 'prompt break' w 'pane whatif' "
        "e explain F 'prompt filter' N 'prompt note' : prompt ? 'pane help' q quit j 'move down' "
        "Down 'move down' k 'move up' Up 'move up' h 'move left' Left 'move left' l 'move right' "
        "Right 'move right' PgDn 'move page-down' Ctrl-F 'move page-down' PgUp 'move page-up' "
        "Ctrl-B 'move page-up' g 'move first' Home 'move first' G 'move last' End 'move last' "
        "Enter pick / 'prompt search' F3 search Tab 'pane next' Shift-Tab 'pane previous' z zoom "
        "Esc close v 'pane site' x 'pane contexts' i 'pane ir' t 'pane tensor' s 'pane stats' "
        "B 'pane breakpoints' r 'pane branches' o 'pane output' m 'pane messages'",
        NULL);
    assert_int_equal(pairs.count, 100);
    for (size_t i = 0; i < pairs.count; i += 2) {
        int key = 0;
        assert_true(key_parse(pairs.items[i], &key, NULL));
        assert_string_equal(keymap_command(&keymap, key), pairs.items[i + 1]);
    }
    keymap_release(&keymap);
    strings_release(&pairs);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(every_prefix_and_alias_keeps_its_command),
        cmocka_unit_test(every_key_keeps_its_command),
    };
    return RUN_TESTS(tests);
}
