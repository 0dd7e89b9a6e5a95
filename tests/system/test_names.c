/* How the names of functions are shown: shortened, told apart, and read where libiberty cannot. */
#include "support/test.h"

#include <locale.h>

#include "../../src/ui/spellings.h"

#define NAMES " -- clang++-22 -std=c++20 -Oz -c \"$TESTS\"/data/names.cpp"
#define SCREEN " --batch --ex 'screenshot - 80x40'"

static char *show(struct spellings *spellings, const char *symbol, int width)
{
    struct line line = {0};
    struct buffer text = {0};
    spellings_add_brief(spellings, &line, STYLE_PLAIN, symbol, width);
    assert_in_range(line.width, 1, width);
    cells_format(line.cells, line.width, false, &text);
    line_release(&line);
    return buffer_take(&text);
}

static void shortened_names_are_marked_and_never_alike(void **state)
{
    (void)state;
    static const char *const symbols[][2] = {
        {"_ZN1a1b5writeIiEEvT_", "a::b::write<int>"},
        {"_ZN1a1b5writeIlEEvT_", "a::b::write<long>"},
        {"_ZN1c1b5writeIiEEvT_", "c::b::write<int>"},
        {"_Z5writeIiEvT_", "write<int>"},
        {"_ZN1b5writeEi", "b::write"},
        {"_Z5writei", "write"},
        {"_Z5writel", "write"},
        {"write", "write"},
        {"_Z19write_number_paddedi", "write_number_padded"},
        {"_Z19write_string_paddedi", "write_string_padded"},
    };
    struct spellings spellings = {0};
    for (int width = 30; width >= 1; width--) {
        struct strings shown = {0};
        for (size_t i = 0; i < COUNT_OF(symbols); i++) {
            char *text = show(&spellings, symbols[i][0], width);
            char *again = show(&spellings, symbols[i][0], width);
            assert_string_equal(text, again);
            if (strings_contain(&shown, text) && strcmp(text, "…") != 0)
                fail_msg("two names are %s in %d cells", text, width);
            strings_add(&shown, text);
            text[strcspn(text, "#")] = '\0';
            if (!strstr(text, "…"))
                assert_string_equal(text, symbols[i][1]);
            free(text);
            free(again);
        }
        strings_release(&shown);
    }
    spellings_release(&spellings);
}

static void a_prefix_or_a_scope_is_never_dropped_silently(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0, "mlgodb run --trace t" NAMES "; mlgodb replay t" SCREEN);
    assert_contains(box->out, "0 f → …detail::write ");
    assert_contains(box->out, "1 f → …detail::write#2 ");
    assert_contains(box->out, "2 f → …detail::write ");
    assert_contains(box->out, "luaH_get → luaH_H…ortstr ");
    shell(box, 0, "mlgodb replay t --batch --ex 'screenshot - 160x48'");
    assert_contains(box->out, "luaH_finishnodeget → luaH_x ");
    assert_contains(box->out, "luaH_finishnodeget → luaH_Hgetshortstr ");
}

static void a_clone_keeps_its_suffix(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          "mlgodb run --trace t -- clang++-22 -std=c++20 -Oz -c \"$TESTS\"/data/coroutine.cpp\n"
          "mlgodb dump t --where 'caller == \"job\"'");
    assert_contains(box->out, "(job -> ");
    assert_contains(box->out, "(job.cleanup -> ");
    assert_contains(box->out, "(job.destroy -> ");
    assert_contains(box->out, "(job.resume -> ");
    shell(box, 0, "mlgodb dump t --where 'caller == \"job.resume\"'");
    assert_contains(box->out, "(job.resume -> ");
    assert_lacks(box->out, "(job -> ");
    shell(box, 0, "mlgodb replay t --batch --ex 'filter caller == \"job.resume\"'" SCREEN);
    assert_contains(box->out, " job.resume → ");

    static const char *const names[][2] = {
        {"_Z13long_functioni.resume", "lo…on.resume"},
        {"_Z3jobi.cold.1.llvm.42", "job.cold.1"},
        {"_ZN13_$LT$a..b$GT$1f17h0123456789abcdefE", "…b>::f"},
        {"_RNvC1a1f.cold", "a::f.cold"},
    };
    struct spellings spellings = {0};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        char *text = show(&spellings, names[i][0], 12);
        assert_string_equal(text, names[i][1]);
        free(text);
    }
    spellings_release(&spellings);
}

static void llvm_reads_the_names_that_libiberty_cannot(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0, "mlgodb debug --trace t --batch --ex 'step 3' --ex 'screenshot - 80x40'" NAMES);
    assert_contains(box->out, "3 f → …detail::modern ");
    assert_contains(box->out, "void library::detail::modern<long, 0>(long)");
    shell(box, 0, "mlgodb replay t" SCREEN);
    assert_contains(box->out, "3 f → …detail::modern ");

    shell(box, 0, "mlgodb dump t --where 'callee ~ \"*::modern<*\"'");
    assert_contains(box->out, "(f -> library::detail::modern<long, 0>");
    assert_lacks(box->out, "_ZN");
    shell(box, 0, "mlgodb dump t --format jsonl");
    assert_contains(box->out, "\"callee\":\"_ZN7library6detail6modern");
    shell(box, 0,
          "mlgodb replay t --batch --ex 'break library::detail::modern<*' --ex continue"
          " --ex 'info decision'");
    assert_contains(box->out, "decision 3");
    assert_contains(box->out, "void library::detail::modern<long, 0>(long)");

    /* A broken one leaves the symbol, but a compile asks its compiler's own. */
    shell(box, 0,
          "mkdir bin; cp /bin/false bin/llvm-cxxfilt-99\n"
          "PATH=$PWD/bin:$PATH mlgodb replay t" SCREEN);
    assert_contains(box->out, "→ _ZN7lib");
    shell(box, 0, "PATH=$PWD/bin:$PATH mlgodb --batch --ex 'step 3' --ex 'info decision'" NAMES);
    assert_contains(box->out, "void library::detail::modern<long, 0>(long)");
}

int main(void)
{
    setlocale(LC_CTYPE, "C.UTF-8");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shortened_names_are_marked_and_never_alike),
        sandbox_test(a_prefix_or_a_scope_is_never_dropped_silently),
        sandbox_test(a_clone_keeps_its_suffix),
        sandbox_test(llvm_reads_the_names_that_libiberty_cannot),
    };
    return RUN_TESTS(tests);
}
