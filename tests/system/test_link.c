/* --link, and what is said without it, against plain links. */
#include "support/test.h"

#define LINK "ld.lld-22 -shared --gc-sections"
#define CORPUS "mlgodb corpus compile_commands.json --policy always --size-cap=off "
#define LINKED CORPUS "--link '" LINK "' "

static void make_project(struct sandbox *box)
{
    shell(box, 0,
          "cp \"$TESTS\"/data/linked/* .; for u in u?.cpp; do"
          " echo \"{\\\"directory\\\":\\\"$PWD\\\",\\\"file\\\":\\\"$u\\\","
          "\\\"command\\\":\\\"clang++-22 -Oz -fPIC -c $u\\\"}\"; done |"
          " paste -sd, | sed 's/.*/[&]/' > compile_commands.json");
}

/* The program's size, where the files that the glob matches are built under `always`. */
static int64_t link_by_hand(struct sandbox *box, const char *advised)
{
    shell(box, 0,
          "clang++-22 -Oz -fPIC -c u?.cpp; for u in %s; do"
          " mlgodb run --policy always --size-cap=off -- clang++-22 -Oz -fPIC -c $u; done;" LINK
          " u?.o -o by-hand; llvm-size-22 by-hand | awk 'NR == 2 {print $1}'; rm by-hand u?.o",
          advised);
    return strtoll(box->out, NULL, 10);
}

static void assert_linked(struct sandbox *box)
{
    assert_int_equal(integer_at(box, "linked_baseline_size"), 710);
    assert_int_equal(integer_at(box, "linked_size"), 805);
    assert_string_equal(text_at(box, "modules.3.name"), "u4.cpp");
    assert_int_equal(integer_at(box, "modules.3.linked_change"), 61);
}

static void a_gain_in_the_objects_is_a_loss_in_the_program(void **state)
{
    struct sandbox *box = *state;
    make_project(box);
    assert_int_equal(link_by_hand(box, ""), 710);
    assert_int_equal(link_by_hand(box, "u?.cpp"), 805);
    assert_int_equal(link_by_hand(box, "u4.cpp"), 710 + 61);
    shell(box, 0, "find . > ../before;" LINKED "--json");
    assert_linked(box);
    assert_true(integer_at(box, "size") < integer_at(box, "baseline_size"));
    shell(box, 0, "find . | diff - ../before; test -z \"$(ls -A \"$TMPDIR\")\"");
    shell(box, 0, LINKED);
    assert_contains(box->out, "4 worse, 0 better");
    assert_contains(box->out, "linked 805 B against 710 B (+95)");
    assert_lacks(box->out, "merge or drop");
    shell(box, 0, LINKED "--top 1");
    assert_contains(box->out, "2 more");
    assert_contains(box->out, "   +61 ");
}

static void without_a_link_the_mergeable_share_is_given(void **state)
{
    struct sandbox *box = *state;
    make_project(box);
    /* tally() has 45 bytes, and 28 of unwinding. */
    for (int pass = 0; pass < 2; pass++) {
        shell(box, 0, CORPUS "--out out");
        assert_contains(box->out, "merge or drop change by -292 B, the rest by +247 B");
        assert_contains(box->out, "warning: linking could turn");
    }
    shell(box, 0, "mlgodb run --baseline --policy always -- clang++-22 -Oz -c u1.cpp");
    assert_contains(box->err, "warning: linking could turn");
    shell(box, 0, "mlgodb u1.cpp --batch --ex whatif");
    assert_contains(box->out, "-73 B in what the linker may merge or drop; linking could turn");
    shell(box, 0, "mlgodb run --baseline --policy never -- clang-22 -Oz -c mandatory.c");
    assert_lacks(box->err, "linker");
}

static void shards_and_resumed_runs_are_linked_too(void **state)
{
    struct sandbox *box = *state;
    make_project(box);
    shell(box, 0, LINKED "--shard 1/3 --out a --json");
    assert_true(json_is_null(json_at(box, "linked_size")));
    assert_contains(box->err, "--merge");
    shell(box, 0,
          LINKED "--shard 2/3 --out b >/dev/null;" LINKED "--shard 3/3 --out b >/dev/null;"
                 "mlgodb corpus --merge b a --out all --json");
    assert_linked(box);
    shell(box, 0, "rm -r a b; mv all moved;" LINKED "--out moved --json");
    assert_string_equal(box->err, "mlgodb: reused 4 of 4 results from moved\n");
    assert_linked(box);
    shell(box, 0, "mlgodb replay moved");
    assert_contains(box->out, "linked 805 B against 710 B");
    shell(box, 0, CORPUS "--out moved >/dev/null; mlgodb replay moved");
    assert_lacks(box->out, "linked");
}

static void objects_are_linked_in_the_order_of_the_corpus(void **state)
{
    struct sandbox *box = *state;
    make_project(box);
    write_text("link.sh", "echo \"$@\" | grep -o 'u[0-9]' | paste -sd' ' >> log; " LINK " \"$@\"");
    shell(box, 0,
          CORPUS "--shard 1/2 --out a >&2;" CORPUS "--shard 2/2 --out b >&2;"
                 "mlgodb corpus --merge b a --out all >&2;"
                 "mlgodb corpus --merge all --link 'sh link.sh' --json");
    assert_linked(box);
    shell(box, 0, "test $(grep -c 'u1 u2 u3 u4' log) = 6");
}

static void a_folder_builds_its_objects_once(void **state)
{
    struct sandbox *box = *state;
    const char *whatif = "mlgodb replay --link '" LINK "' out u4.cpp --batch --ex whatif";
    make_project(box);
    shell(box, 0, CORPUS "--out out; %s", whatif);
    assert_contains(box->err, "-c u1.cpp");
    assert_contains(box->out, "linked 710 B (-61)");
    shell(box, 0, "%s", whatif);
    assert_lacks(box->err, "-c u1.cpp");
    shell(box, 0, "echo 'int more;' >> u1.cpp; %s", whatif);
    assert_contains(box->err, "the kept objects of 1 of 4 modules are stale");
    shell(box, 2, "rm out/u1.cpp.plain.o; %s", whatif);
    assert_contains(box->err, "u1.cpp has changed since");
    shell(box, 2, "rm out/u1.cpp.result; %s", whatif);
    assert_contains(box->err, "has 3 of 4");
}

static void a_database_brings_the_other_modules(void **state)
{
    struct sandbox *box = *state;
    make_project(box);
    shell(box, 0, "mlgodb --link '" LINK "' u4.cpp --batch --ex whatif");
    assert_contains(box->out, "linked 771 B (+61)");
    shell(box, 0,
          "echo 'int more(int x) { return x; }' >> u1.cpp;"
          "mlgodb run --link '" LINK "' --baseline --json u4.cpp");
    int64_t linked = integer_at(box, "linked_baseline_size");
    assert_int_equal(integer_at(box, "size"), 140);
    assert_int_equal(linked, link_by_hand(box, ""));
    shell(box, 0, "mlgodb run --link '" LINK "' -- clang++-22 -Oz -fPIC -c u4.cpp");
    assert_contains(box->err, "no other module's object is known");
}

static void a_bad_link_names_its_cause(void **state)
{
    struct sandbox *box = *state;
    make_project(box);
    shell(box, 2, CORPUS "--link ld.lld-22");
    assert_contains(box->err, "the link command failed: it ended with status 1: ld.lld-22: error: "
                              "undefined symbol: put(int)");
    shell(box, 2, CORPUS "--link true");
    assert_contains(box->err, "it wrote nothing");
    shell(box, 2, CORPUS "--link ' '");
    assert_contains(box->err, "--link needs a command");
    shell(box, 2, LINKED "--objective frame");
    assert_contains(box->err, "contradict");
    shell(box, 2, LINKED "--shard 1/2");
    assert_contains(box->err, "needs --out");
    shell(box, 1, "echo ! >> u2.cpp;" LINKED "--json");
    assert_contains(box->err, "cannot be linked without u2.cpp");
    assert_true(json_is_null(json_at(box, "linked_size")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(a_gain_in_the_objects_is_a_loss_in_the_program),
        sandbox_test(without_a_link_the_mergeable_share_is_given),
        sandbox_test(shards_and_resumed_runs_are_linked_too),
        sandbox_test(objects_are_linked_in_the_order_of_the_corpus),
        sandbox_test(a_folder_builds_its_objects_once),
        sandbox_test(a_database_brings_the_other_modules),
        sandbox_test(a_bad_link_names_its_cause),
    };
    return RUN_TESTS(tests);
}
