/* Highlighting: each case gives a letter for the style of each cell of a text's last line. */
#include "../../src/ui/syntax.h"
#include "support/test.h"

static void check(const char *file, const char *first, const char *last, const char *expected)
{
    size_t starts[] = {0, strlen(first) + 1};
    struct source_text text = {.starts = starts, .count = COUNT_OF(starts)};
    struct syntax syntax = {0};
    struct line line = {0};
    struct buffer letters = {0};
    buffer_printf(&text.bytes, "%s\n%s", first, last);
    syntax_choose(&syntax, &text, file);
    syntax_draw(&syntax, 2, &line);
    for (int i = 0; i < line.width; i++) {
        unsigned style = line.cells[i].style;
        buffer_append_text(&letters, style == STYLE_DIM       ? "c"
                                     : style == STYLE_GREEN   ? "l"
                                     : style == STYLE_MAGENTA ? "k"
                                                              : ".");
    }
    assert_string_equal(buffer_text(&letters), expected);
    buffer_release(&letters);
    line_release(&line);
    syntax_release(&syntax);
    buffer_release(&text.bytes);
}

static void each_language_has_its_words(void **state)
{
    (void)state;
    check("a.c", "", "int new = 1'0; // if", "kkk.......lll..ccccc");
    check("a.cc", "", "new iffy", "kkk.....");
    check("a.h", "\nnamespace a {", "#if new", "kkk.kkk");
    check("a.rs", "", "fn f<'a>(x: 'b')", "kk..........lll.");
    check("a.zig", "", "if 1", "....");
}

static void comments_and_strings_span_lines(void **state)
{
    (void)state;
    check("a.c", "/* /* a", "*/ if \"\\\"/*\"", "cc.kk.llllll");
    check("a.rs", "/* /* a", "*/ if */ if", "cccccccc.kk");
    check("a.cpp", "R\"x( )\"", ")x\" if", "lll.kk");
    check("a.rs", "r#\" \"", "\"# if", "ll.kk");
    check("a.c", "#error don't", "if", "kk");
    check("a.c", "", "\"\\", "ll");
    check("a.c", "", "/* *", "cccc");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_language_has_its_words),
        cmocka_unit_test(comments_and_strings_span_lines),
    };
    return RUN_TESTS(tests);
}
