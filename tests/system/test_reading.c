/* Sources on the screen and from `list`, and the tree of what has been inlined. */
#include "support/script.h"

#define NESTED " -- clang-22 -O2 -c nested.c"
/* It leaves the call of `late` to be inlined once `middle` has been. */
#define TO_LAST "advise no;step;step;"

static const char *const ways[] = {"debug" NESTED, "debug --no-plugin" NESTED,
                                   "debug -- clang-19 -O2 -g -c nested.c"};

static struct sandbox *prepare(void **state)
{
    shell(*state, 0, "cp \"$TESTS\"/data/nested.c .");
    return *state;
}

static void list_finds_any_function(void **state)
{
    struct sandbox *box = prepare(state);
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        script(box, 0, ways[i], "list;list leaf;list forced;list top");
        assert_contains(box->out, "late at ");
        assert_contains(box->out, "nested.c:14\n14\tstatic int late(int n)\n15\t{\n");
        assert_contains(box->out, "enough to scroll */\n12\t}\nforced at ");
        assert_contains(box->out, "6\t    return outside(n) ^ 21;\n7\t}\ntop at ");
        assert_contains(box->out, "nested.c:25\n25\ttop(int n)\n");
    }
    script(box, 2, ways[0], "list absent");
    assert_contains(box->err, "no function called absent");
}

static void one_key_switches_between_call_and_callee(void **state)
{
    struct sandbox *box = prepare(state);
    script(box, 0, ways[0], "key L;screenshot - 80x24");
    assert_contains(box->out, "late, nested.c:14");
    assert_contains(box->out, "14▶static int late(int n)");
    script(box, 0, ways[0], "key L L;screenshot - 80x24");
    assert_contains(box->out, "21▶");
    script(box, 0, ways[1], "key L;screenshot - 80x24");
    assert_contains(box->out, "It takes the plugin");
}

static void scrolling_right_keeps_the_line_numbers(void **state)
{
    struct sandbox *box = prepare(state);
    script(box, 0, ways[0], "list leaf;key l l;screenshot - 80x24");
    assert_contains(box->out, "│11 de(n) * 3;");
}

static void sources_are_found_by_their_folder_or_by_directory(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          "mkdir sub; cd sub\n"
          "echo 'int helper(int); int main(int n, char **v) { return helper(n); }' > a.c\n"
          "echo 'int helper(int x) { return x * 7; }' > b.c\n"
          "clang-22 -O2 -g -flto=thin -c a.c b.c\n"
          "echo 'another file of that name' > ../a.c");
    script(box, 0, "debug --trace t -- clang-22 -O2 -flto=thin -fuse-ld=lld sub/a.o sub/b.o",
           "screenshot - 160x48;list;continue");
    assert_contains(box->out, "int main(int n");
    assert_contains(box->out, "1\tint helper(int x)");
    shell(box, 0, "mlgodb pack t -o packed; mv sub moved; rm a.c");
    script(box, 0, "replay packed", "screenshot - 160x48;list");
    assert_contains(box->out, "int main(int n");
    assert_contains(box->out, "1\tint helper(int x)");
    script(box, 0, "replay t", "screenshot - 160x48");
    assert_contains(box->out, "Say where it is with :directory");
    script(box, 0, "replay t", "screenshot -;directory moved;screenshot - 160x48;list");
    assert_contains(box->out, "int main(int n");
    assert_contains(box->out, "1\tint helper(int x)");
    script(box, 2, "replay t", "directory sub");
    assert_contains(box->err, "there is no folder");
}

static void the_tree_nests_what_came_with_each_body(void **state)
{
    struct sandbox *box = prepare(state);
    script(box, 0, ways[0], TO_LAST "key I;screenshot - 100x40");
    assert_contains(box->out, "2 └ middle  nested.c:27:12 ");
    assert_contains(box->out, "    ├ forced  nested.c:21:32  not asked");
    assert_contains(box->out, "1   ├ leaf  nested.c:21:22 ");
    assert_contains(box->out, "3▶  └ late  nested.c:21:12  undecided");
    assert_lacks(box->out, "may ");
    script(box, 0, ways[1], TO_LAST "key I;screenshot - 100x40");
    assert_contains(box->out, "3▶└ late");
    assert_contains(box->out, "A call with no known stack");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(list_finds_any_function),
        sandbox_test(one_key_switches_between_call_and_callee),
        sandbox_test(scrolling_right_keeps_the_line_numbers),
        sandbox_test(sources_are_found_by_their_folder_or_by_directory),
        sandbox_test(the_tree_nests_what_came_with_each_body),
    };
    return RUN_TESTS(tests);
}
