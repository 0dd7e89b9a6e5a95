#include "../../src/ui/keymap.h"
#include "../../src/ui/prompt.h"
#include "support/test.h"

/* Presses keys, given by name with spaces between. */
static enum prompt_result press(struct prompt *prompt, const char *keys)
{
    struct strings names = {0};
    enum prompt_result result = PROMPT_EDITING;
    assert_true(strings_split(&names, keys, NULL));
    for (size_t i = 0; i < names.count; i++) {
        int key = 0;
        assert_true(key_parse(names.items[i], &key, NULL));
        result = prompt_key(prompt, key);
    }
    strings_release(&names);
    return result;
}

static void expect(struct prompt *prompt, const char *keys, const char *text)
{
    assert_int_equal(press(prompt, keys), PROMPT_EDITING);
    assert_string_equal(buffer_text(&prompt->text), text);
}

static void enter(struct prompt *prompt, const char *line)
{
    prompt_open(prompt, line);
    assert_int_equal(press(prompt, "Enter"), PROMPT_ENTERED);
}

static void editing_works_on_whole_characters(void **state)
{
    (void)state;
    struct prompt prompt = {0};
    prompt_open(&prompt, "note ");
    expect(&prompt, "é 日 x", "note é日x");
    expect(&prompt, "Left Backspace", "note éx");
    expect(&prompt, "Left Delete Right Right !", "note x!");
    expect(&prompt, "Space a b Space Ctrl-W", "note x! ");
    expect(&prompt, "Home Left Backspace Right Ctrl-K", "n");
    expect(&prompt, "F5 Ctrl-X Ctrl-U", "");
    assert_int_equal(press(&prompt, "Tab"), PROMPT_COMPLETE);
    assert_int_equal(press(&prompt, "Backspace"), PROMPT_CANCELLED);
    assert_false(prompt.open);
    prompt_release(&prompt);
}

static void history_recalls_by_prefix_and_keeps_the_draft(void **state)
{
    (void)state;
    struct prompt prompt = {0};
    enter(&prompt, "break f");
    enter(&prompt, "step");
    enter(&prompt, "step");
    enter(&prompt, "  ");
    prompt_open(&prompt, "");
    expect(&prompt, "Up", "step");
    expect(&prompt, "Up Up", "break f");
    expect(&prompt, "Down Down Down", "");
    expect(&prompt, "b r Up", "break f");
    expect(&prompt, "Down", "br");
    prompt_release(&prompt);
}

static void history_outlasts_the_session_and_stays_bounded(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0, "seq -f 'goto %%g' 3000 | sed 's/$/\\r/' > history");
    struct prompt prompt = {0};
    prompt_keep_history(&prompt, "history");
    enter(&prompt, "finish");
    prompt_release(&prompt);
    prompt_keep_history(&prompt, "history");
    prompt_open(&prompt, "");
    expect(&prompt, "Up", "finish");
    expect(&prompt, "Up", "goto 3000");
    prompt_release(&prompt);
    shell(box, 0, "wc -l < history");
    assert_string_equal(box->out, "501\n");
}

static void completion_adds_what_all_words_share(void **state)
{
    (void)state;
    struct prompt prompt = {0};
    struct strings words = {0};
    prompt_open(&prompt, "print ca");
    prompt_complete(&prompt, 6, &words);
    assert_string_equal(prompt.text.data, "print ca");
    strings_split(&words, "callee_users caller_users", NULL);
    prompt_complete(&prompt, 6, &words);
    assert_string_equal(prompt.text.data, "print calle");
    strings_remove(&words, 1);
    prompt_complete(&prompt, 6, &words);
    assert_string_equal(prompt.text.data, "print callee_users ");
    strings_release(&words);
    prompt_release(&prompt);
}

static void every_default_key_reads_back_from_its_name(void **state)
{
    (void)state;
    struct keymap keymap = {0};
    keymap_add_defaults(&keymap);
    assert_string_equal(keymap_command(&keymap, ' '), "step");
    assert_string_equal(keymap_command(&keymap, PRESS_FUNCTION + 3), "search");
    for (size_t i = 0; i < keymap.count; i++) {
        struct buffer name = {0};
        int key = 0;
        key_format(keymap.bindings[i].key, &name);
        assert_true(key_parse(buffer_text(&name), &key, NULL));
        assert_int_equal(key, keymap.bindings[i].key);
        buffer_release(&name);
    }
    keymap_bind(&keymap, 'f', "step 10");
    assert_int_equal(keymap_key(&keymap, "finish"), ']');
    keymap_bind(&keymap, ']', NULL);
    assert_int_equal(keymap_key(&keymap, "finish"), 0);
    keymap_release(&keymap);

    struct error error;
    int key = 0;
    assert_false(key_parse("F99", &key, &error));
    assert_contains(error.message, "no key is named \"F99\"");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(editing_works_on_whole_characters),
        cmocka_unit_test(history_recalls_by_prefix_and_keeps_the_draft),
        sandbox_test(history_outlasts_the_session_and_stays_bounded),
        cmocka_unit_test(completion_adds_what_all_words_share),
        cmocka_unit_test(every_default_key_reads_back_from_its_name),
    };
    return RUN_TESTS(tests);
}
