#include <locale.h>
#include <math.h>

#include "../../src/ui/document.h"
#include "../../src/ui/figure.h"
#include "../../src/ui/grid.h"
#include "../../src/ui/spellings.h"
#include "mlgodb/base/hash.h"
#include "support/test.h"

/* Checks the line's text, and releases it. */
static void expect_line(struct line *line, const char *expected)
{
    struct buffer text = {0};
    cells_format(line->cells, line->width, false, &text);
    assert_string_equal(buffer_text(&text), expected);
    buffer_release(&text);
    line_release(line);
}

static void expect_grid(const struct grid *grid, bool ascii, const char *expected)
{
    struct buffer text = {0};
    grid_format(grid, ascii, &text);
    assert_string_equal(buffer_text(&text), expected);
    buffer_release(&text);
}

static void put(struct grid *grid, int column, int width, const char *text, int skip)
{
    struct line line = {0};
    line_add(&line, STYLE_PLAIN, text);
    grid_put(grid, column, 0, width, &line, skip);
    line_release(&line);
}

static void control_codes_are_spelt_out(void **state)
{
    (void)state;
    struct line line = {0};
    line_add(&line, STYLE_PLAIN, "a\033[2J\n\r\xff\xc2\x9b\x7f");
    expect_line(&line, "a\\x1b[2J\\x0a\\x0d\\xff\\xc2\\x9b\\x7f");
    line_add_bytes(&line, STYLE_PLAIN, "a\0b\tc", 5);
    expect_line(&line, "a\\x00b  c");
}

static void wide_and_combining_characters_take_their_cells(void **state)
{
    (void)state;
    assert_int_equal(cells_needed("日本"), 4);
    assert_int_equal(cells_needed("e\xcc\x81x"), 2);
    assert_int_equal(cells_needed("\xcc\x81"), 0);
    struct line line = {0};
    line_add(&line, STYLE_PLAIN,
             "日\xcc\x81"
             "e\xcc\x81");
    expect_line(&line, "日\xcc\x81"
                       "e\xcc\x81");
    line_left(&line, STYLE_PLAIN, "日本語", 4);
    assert_int_equal(line.width, 4);
    expect_line(&line, "日 …");
    line_right(&line, STYLE_PLAIN, "日", 5);
    expect_line(&line, "   日");
}

static void half_a_wide_character_is_blanked(void **state)
{
    (void)state;
    struct grid grid = {0};
    grid_reset(&grid, 7, 1);
    put(&grid, 0, 7, "日本語字", 0);
    expect_grid(&grid, false, "日本語\n");
    put(&grid, 1, 2, "xy", 0);
    expect_grid(&grid, false, " xy 語\n");
    put(&grid, 0, 7, "日本語", 1);
    expect_grid(&grid, false, " 本語\n");
    grid_release(&grid);
}

static void random_drawing_keeps_every_row_at_its_width(void **state)
{
    (void)state;
    static const char *const pieces[] = {"日本", "a", "e\xcc\x81", "\t", "\033", "語x", "→"};
    struct grid grid = {0};
    grid_reset(&grid, 12, 1);
    for (uint64_t turn = 0; turn < 5000; turn++) {
        uint64_t bits = hash_mix(turn);
        struct line line = {0};
        for (int i = 0; i < 5; i++)
            line_add_name(&line, STYLE_PLAIN, pieces[(bits >> (i * 4)) % COUNT_OF(pieces)],
                          (int)((bits >> (20 + i * 2)) % 5));
        grid_put(&grid, (int)((bits >> 32) % 13), 0, (int)((bits >> 40) % 14), &line,
                 (int)((bits >> 48) % 4));
        grid_put_glyph(&grid, 11, 0, STYLE_PLAIN, '|');
        struct buffer text = {0};
        cells_format(grid.cells, grid.width, false, &text);
        assert_int_equal(cells_needed(buffer_text(&text)), 12);
        buffer_release(&text);
        line_release(&line);
    }
    grid_release(&grid);
}

static void ascii_keeps_the_columns(void **state)
{
    (void)state;
    struct grid grid = {0};
    grid_reset(&grid, 8, 3);
    grid_box(&grid, (struct area){.width = 8, .height = 3}, STYLE_PLAIN);
    put(&grid, 1, 5, "▶é日…", 0);
    expect_grid(&grid, false, "┌▶é日…─┐\n│      │\n└──────┘\n");
    expect_grid(&grid, true,
                "+>??"
                "?~-+\n|      |\n+------+\n");
    grid_release(&grid);
}

static void names_shrink_by_templates_then_scopes_then_their_middle(void **state)
{
    (void)state;
    static const struct {
        int width;
        const char *shown;
    } steps[] = {{70, "std::vector<int, std::allocator<int> >::push_back(int const&)"},
                 {40, "std::vector<…>::push_back(int const&)"},
                 {25, "std::vector<…>::push_back"},
                 {12, "…push_back"},
                 {7, "pus…ack"}};
    struct spellings spellings = {0};
    struct line line = {0};
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        spellings_add_fullest(&spellings, &line, STYLE_PLAIN, "_ZNSt6vectorIiSaIiEE9push_backERKi",
                              steps[i].width);
        expect_line(&line, steps[i].shown);
    }
    assert_string_equal(spellings_get(&spellings, "_ZN1AIiElsEi").brief, "A<…>::operator<<");
    assert_string_equal(spellings_get(&spellings, "_ZN1AIiEptEv").brief, "A<…>::operator->");
    assert_string_equal(spellings_get(&spellings, "_ZeqISaIiEEbT_S1_").brief, "operator==<…>");
    spellings_release(&spellings);
}

/* Fails unless the text has the number whole and apart from any ellipsis, or none of its digits. */
static void expect_all_or_nothing(const char *text, const char *number)
{
    const char *found = strstr(text, number);
    if (found ? text_starts_with(found + strlen(number), "…") : !!strpbrk(text, "0123456789"))
        fail_msg("%s is cut in \"%s\"", number, text);
}

static void check_line(struct line *line, const char *number)
{
    struct buffer text = {0};
    cells_format(line->cells, line->width, false, &text);
    expect_all_or_nothing(buffer_text(&text), number);
    buffer_release(&text);
    line_release(line);
}

static void check_every_fitting(const char *text, const char *number, int width)
{
    struct line line = {0};
    line_left(&line, STYLE_PLAIN, text, width);
    assert_int_equal(line.width, width);
    check_line(&line, number);
    line_right(&line, STYLE_PLAIN, text, width);
    assert_int_equal(line.width, width);
    check_line(&line, number);
    line_add_name(&line, STYLE_PLAIN, text, width);
    assert_in_range(line.width, 1, width);
    check_line(&line, number);
    struct grid grid = {0};
    for (int skip = 0; skip < cells_needed(text); skip++) {
        grid_reset(&grid, width, 1);
        put(&grid, 0, width, text, skip);
        line_add_line(&line, &(struct line){.cells = grid.cells, .width = width});
        check_line(&line, number);
    }
    grid_release(&grid);
    struct page page = {0};
    page_add_text(&page, STYLE_PLAIN, text, width);
    for (int i = 0; i < page.count && width >= cells_needed(number); i++)
        check_line(&page.lines[i], number);
    page_release(&page);
}

static void a_number_is_kept_or_lost_whole(void **state)
{
    (void)state;
    static const char *const numbers[] = {"7",   "1299/1301", "41,230", "-1.5e-07", "+.25",
                                          "12k", "0x1f",      "%172",   "98%"};
    static const char *const settings[][2] = {
        {"", ""}, {"size ", " B"}, {"file.c:", ":x"}, {"(cost=", ")"}, {"日本", "語"}};
    for (size_t i = 0; i < COUNT_OF(numbers) * COUNT_OF(settings); i++) {
        const char *number = numbers[i / COUNT_OF(settings)];
        const char *const *around = settings[i % COUNT_OF(settings)];
        struct figure text = figure_printf("%s%s%s", around[0], number, around[1]);
        for (int width = 1; width <= cells_needed(text.text); width++)
            check_every_fitting(text.text, number, width);
    }
    struct line line = {0};
    line_left(&line, STYLE_PLAIN, "get1024bits", 6);
    expect_line(&line, "get10…");
}

static void pages_wrap_at_spaces(void **state)
{
    (void)state;
    struct page page = {0};
    page_add_text(&page, STYLE_PLAIN, "one two three\nabcdefghijkl", 8);
    assert_int_equal(page.count, 4);
    page_fit(&page, 3, 8);
    expect_line(&page.lines[0], "one two");
    expect_line(&page.lines[1], "three");
    expect_line(&page.lines[2], "abcdefg…");
    page_release(&page);
}

static void a_growing_document_has_the_rows_of_a_whole_one(void **state)
{
    (void)state;
    static const char whole[] = "first line\r\n\nthe third is a longer one\nlast";
    static const char *const rows[] = {"first line",   "",    "the third ",
                                       "is a longer ", "one", "last"};
    struct buffer text = {0};
    struct document document = {0};
    for (const char *at = whole; *at; at++) {
        buffer_append_byte(&text, *at);
        document_update(&document, &text, 12);
    }
    assert_int_equal(document.count, COUNT_OF(rows));
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        size_t size = 0;
        const char *row = document_row(&document, &text, (int64_t)i, &size);
        assert_int_equal(size, strlen(rows[i]));
        assert_memory_equal(row, rows[i], size);
    }
    document_release(&document);
    buffer_release(&text);
}

static void figures_lose_digits_but_not_magnitude(void **state)
{
    (void)state;
    assert_string_equal(figure_number(number_from_integer(INT64_MAX), 20).text,
                        "9223372036854775807");
    assert_string_equal(figure_number(number_from_integer(-1234567), 5).text, "-1.2M");
    assert_string_equal(figure_number(number_from_integer(-15030), 4).text, "-15k");
    assert_string_equal(figure_real(0.000012345, 6).text, "1.2e-5");
    assert_string_equal(figure_real(0.634252, 4).text, ".634");
    assert_string_equal(figure_real(0.0005, 4).text, "5e-4");
    assert_string_equal(figure_real(-NAN, 4).text, "nan");
    assert_string_equal(figure_real(-INFINITY, 4).text, "-inf");
    struct number least = number_from_integer(INT64_MIN);
    assert_string_equal(figure_change(least, number_from_integer(INT64_MAX), 7).text, "+1.8e19");
    assert_string_equal(figure_change(least, least, 7).text, "");
}

static void shades_rise_with_the_value(void **state)
{
    (void)state;
    assert_int_equal(style_of_value(0, 0, 1), STYLE_DIM);
    assert_int_equal(style_of_value(0.1, 0, 1), STYLE_SHADE);
    assert_int_equal(style_of_value(1, 0, 1), STYLE_SHADE * SHADE_LEVELS);
    assert_int_equal(style_of_value(3, 3, 3), STYLE_PLAIN);
    assert_int_equal(style_of_value(NAN, 0, 1), STYLE_ERROR);
}

int main(void)
{
    setlocale(LC_CTYPE, "C.UTF-8");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(control_codes_are_spelt_out),
        cmocka_unit_test(wide_and_combining_characters_take_their_cells),
        cmocka_unit_test(half_a_wide_character_is_blanked),
        cmocka_unit_test(random_drawing_keeps_every_row_at_its_width),
        cmocka_unit_test(ascii_keeps_the_columns),
        cmocka_unit_test(names_shrink_by_templates_then_scopes_then_their_middle),
        cmocka_unit_test(a_number_is_kept_or_lost_whole),
        cmocka_unit_test(pages_wrap_at_spaces),
        cmocka_unit_test(a_growing_document_has_the_rows_of_a_whole_one),
        cmocka_unit_test(figures_lose_digits_but_not_magnitude),
        cmocka_unit_test(shades_rise_with_the_value),
    };
    return RUN_TESTS(tests);
}
