/* Link-time optimisation through lld, started by clang or directly. */
#include "support/compiles.h"

static void compile_modules(struct sandbox *box, const char *clang)
{
    write_text("main.c", "int top(int);\n"
                         "int other(int x) { return x * x + 3; }\n"
                         "int main(int count, char **words) { return top(count) == 0; }\n");
    shell(box, 0, "%s -O2 -fPIC -flto=thin -c main.c mandatory.c", clang);
}

static void thin_links_match(void **state)
{
    struct sandbox *box = *state;
    compile_modules(box, "clang-22");
    assert_same_as_plain(box, "", "clang-22 -O2 -flto=thin -fuse-ld=lld main.o mandatory.o");
    assert_contains(box->err, "--thinlto-jobs=1");
    shell(box, 0, "grep -c '\"caller\":\"main\",\"callee\":\"top\"' ../decisions");
    assert_same_as_plain(box, "VARYING='link.*'",
                         "ld.lld-22 -shared main.o mandatory.o -o lib.so --Map link.map "
                         "--why-extract=link.txt --opt-remarks-filename link.yaml");
}

static void old_linkers_are_corrected(void **state)
{
    struct sandbox *box = *state;
    compile_modules(box, "clang-19");
    shell(box, 0, "llvm-ar-19 rc libtop.a mandatory.o");
    assert_same_as_plain(box, "", "clang-19 -O2 -fuse-ld=lld main.o -L. -ltop");
    shell(box, 0, "grep -c '\"default\":1' ../decisions");
    shell(box, 0,
          "llvm-ar-19 r libtop.a main.o; { mlgodb verify ../trace || true; } | grep libtop.a");
}

static void bitcode_is_found_in_archives(void **state)
{
    struct sandbox *box = *state;
    compile_modules(box, "clang-22");
    shell(box, 0, "llvm-ar-22 rc liball.a mandatory.o main.o");
    assert_same_as_plain(box, "", "clang-22 -fuse-ld=lld liball.a");
    assert_same_as_plain(box, "", "clang-22 -fuse-ld=lld -L. -lall");
    assert_same_as_plain(box, "", "ld.lld-22 -shared -u main liball.a -ojoined.so");
}

static void compiling_and_linking_at_once_matches(void **state)
{
    struct sandbox *box = *state;
    compile_modules(box, "clang-22");
    assert_same_as_plain(box, "", "clang-22 -O2 -flto=thin -fuse-ld=lld main.c mandatory.c");
    shell(box, 0, "grep -c '\"callee\":\"wrap\"' ../decisions");
    shell(box, 0, "grep -c '\"caller\":\"main\",\"callee\":\"top\"' ../decisions");
}

static void a_warm_cache_hides_nothing(void **state)
{
    struct sandbox *box = *state;
    compile_modules(box, "clang-22");
    shell(box, 0,
          "link='ld.lld-22 -shared main.o mandatory.o --thinlto-cache-dir=cache --thinlto-jobs=4'\n"
          "$link; ls cache >../before; mlgodb run --json --policy never -- $link\n"
          "ls cache | cmp - ../before");
    assert_true(integer_at(box, "decisions") > 0);
    assert_contains(box->err, "cache off");
}

static void full_links_reach_the_allocator(void **state)
{
    struct sandbox *box = *state;
    shell(
        box, 0,
        "clang-22 -O2 -flto -c pressure.c; clang-22 pressure.c -o plain\n"
        "mlgodb run --policy random:1 -- clang-22 -O2 -flto -fuse-ld=lld pressure.o\n"
        "test $(./a.out) = $(./plain); mlgodb verify >&2; mlgodb dump --format jsonl | sed -n 1p");
    assert_string_equal(json_string_value(json_at(box, "advisor")), "evict");
    shell(box, 0,
          "mlgodb run -- clang-22 -O2 -flto -fuse-ld=lld pressure.o "
          "-Wl,-plugin-opt=lto-partitions=2; mlgodb dump --format jsonl | cut -d, -f3 | uniq");
    assert_string_equal(box->out, "\"module\":0\n");
    assert_contains(box->err, "--lto-partitions=1");
    assert_silent(box, 0, "--advisor inline -- clang-22 -O2 -flto -fuse-ld=lld pressure.o",
                  "full LTO");
}

static void links_without_bitcode_say_so(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0, "clang-22 -O2 -fPIC -c mandatory.c");
    assert_silent(box, 0, "-- ld.lld-22 -shared mandatory.o", "no input is bitcode");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(thin_links_match),
        sandbox_test(old_linkers_are_corrected),
        sandbox_test(bitcode_is_found_in_archives),
        sandbox_test(compiling_and_linking_at_once_matches),
        sandbox_test(a_warm_cache_hides_nothing),
        sandbox_test(full_links_reach_the_allocator),
        sandbox_test(links_without_bitcode_say_so),
    };
    return RUN_TESTS(tests);
}
