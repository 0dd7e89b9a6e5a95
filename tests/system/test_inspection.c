/* What is learnt about a compile beyond its decisions: facts, measures, IR and assembly. */
#include "support/compiles.h"

#include "mlgodb/build/ir.h"
#include "mlgodb/compiler/driver/assembly.h"
#include "mlgodb/compiler/driver/invocation.h"

static struct plan *plan_for(const char *line)
{
    struct recording recording = {0};
    struct error error;
    assert_true(strings_split(&recording.command, line, NULL));
    struct plan *plan = plan_new(&recording, false, &error);
    recording_release(&recording);
    if (!plan)
        fail_msg("%s", error.message);
    return plan;
}

static void assert_no_checkpoints(const char *line, const char *reason)
{
    struct plan *plan = plan_for(line);
    const char *given = plan_facts(plan)->no_checkpoints;
    assert_contains(given ? given : "allowed", reason);
    plan_free(plan);
}

static void only_a_lone_process_is_forked(void **state)
{
    shell(*state, 0,
          "printf '#!/bin/sh\\nexec clang-22 \"$@\"\\n' >clang; chmod +x clang\n"
          "clang-22 -O2 -flto=thin -c pressure.c");
    assert_no_checkpoints("clang-22 -O2 -c mandatory.c", "allowed");
    assert_no_checkpoints("clang-22 -O2 -g -gsplit-dwarf -c mandatory.c", "allowed");
    assert_no_checkpoints("nice clang-22 -O2 -c mandatory.c", "launcher");
    assert_no_checkpoints("clang-22 -O2 -c mandatory.c pressure.c", "several jobs");
    assert_no_checkpoints("./clang -O2 -c mandatory.c", "script");
    assert_no_checkpoints("clang-22 -O2 -flto=thin -fuse-ld=lld pressure.o", "threads");
    assert_no_checkpoints("clang-22 -O2 -c -x c -", "standard input");
}

static void static_and_sanitized_compilers_are_not_forked(void **state)
{
    write_text("front.c", "#include <unistd.h>\n"
                          "int main(int count, char **words) {\n"
                          "    words[0] = \"clang-22\";\n"
                          "    return execvp(words[0], words);\n}\n");
    shell(*state, 0,
          "cc -static front.c -o static-clang; cc -fsanitize=address front.c -o checked-clang");
    assert_no_checkpoints("./static-clang -O2 -c mandatory.c", "static binary");
    assert_no_checkpoints("./checked-clang -O2 -c mandatory.c", "sanitizer");
}

static struct outcome *measure(const char *file)
{
    struct plan *plan = plan_for("clang-22 -O2 -c mandatory.c");
    struct invocation invocation = {0};
    struct outcome *outcome = outcome_new();
    strings_add(&invocation.outputs, file);
    struct inquiry blocking = {0};
    invocation_measure(&invocation, plan, ".", &blocking, outcome);
    inquiry_release(&blocking);
    invocation_release(&invocation);
    plan_free(plan);
    return outcome;
}

/* In `after`, a function that has grown stands between `steady` and what it calls. */
static void build_pair(struct sandbox *box, const char *flags)
{
    write_text("pair.c", "#define KEEP __attribute__((noinline))\n"
                         "extern volatile int sink;\n"
                         "KEEP static int left(int x) { return x * sink; }\n"
                         "KEEP static int right(int x) { return x + sink; }\n"
                         "int first(int x) { return left(x) * right(x); }\n"
                         "int growing(int x) {\n"
                         "#if AFTER\n"
                         "    sink = 1; sink = x * 1.7; sink = 3; sink = 4; sink = 5;\n"
                         "#endif\n"
                         "    return x;\n}\n"
                         "int steady(int x) { while (sink) x = left(x) * 0.3; return right(x); }\n"
                         "int switching(int x) { return (AFTER ? left : right)(x) + 1; }\n"
                         "#if AFTER\nint added(void) { return 42; }\n#endif\n"
                         "volatile int sink;\n");
    shell(box, 0, "for i in 0 1; do clang-22 -Os %s -DAFTER=$i pair.c -o $i.out; done", flags);
}

static const char *const layouts[] = {
    "-c",
    "-c -ffunction-sections",
    "-c --target=aarch64-linux-gnu",
    "-shared -fPIC",
};

static void hashes_change_with_the_code_alone(void **state)
{
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        build_pair(*state, layouts[i]);
        struct outcome *before = measure("0.out");
        struct outcome *after = measure("1.out");
        assert_int_equal(after->size, size_of(*state, "1.out"));
        assert_int_equal(outcome_find(before, "steady")->hash, outcome_find(after, "steady")->hash);
        assert_int_equal(outcome_find(before, "switching")->size,
                         outcome_find(after, "switching")->size);
        assert_int_not_equal(outcome_find(before, "switching")->hash,
                             outcome_find(after, "switching")->hash);
        assert_true(outcome_find(before, "growing")->size < outcome_find(after, "growing")->size);
        assert_null(outcome_find(before, "added"));
        assert_non_null(outcome_find(after, "added"));
        outcome_free(before);
        outcome_free(after);
    }
}

static void damaged_objects_are_survived(void **state)
{
    shell(*state, 0, "clang-22 -O2 -c pressure.c; head -c 700 pressure.o >cut.o; : >empty.o");
    static const struct {
        const char *file;
        int64_t size;
    } cases[] = {{"cut.o", 0}, {"empty.o", 0}, {"absent.o", -1}, {"/dev/null", -1}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct outcome *outcome = measure(cases[i].file);
        assert_int_equal(outcome->size, cases[i].size);
        outcome_free(outcome);
    }
}

/* Returns the diff's text, or its failure. The caller frees it. */
static char *compare(const char *function, const char *before, const char *after)
{
    struct loop *loop = loop_new();
    struct plan *plan = plan_for("clang-22 -O2 -c mandatory.c");
    struct assembly_request request = {.function = function, .before = before, .after = after};
    struct assembly_diff *diff = assembly_diff_start(loop, plan, &request, NULL);
    assert_non_null(diff);
    const struct assembly_result *result;
    while (!(result = assembly_diff_result(diff)))
        loop_once(loop, -1);
    size_t count = 0;
    size_t removed = 0;
    size_t added = 0;
    struct buffer hunks = {0};
    struct assembly_line *lines = assembly_lines(result, ASSEMBLY_CHANGES, &count);
    for (size_t i = 0; i < count; i++) {
        removed += lines[i].sign == '-';
        added += lines[i].sign == '+';
        if (lines[i].row)
            buffer_printf(&hunks, "%c%s", lines[i].sign, lines[i].row->text);
        else
            assembly_format_hunk(&lines[i], &hunks);
        buffer_append_byte(&hunks, '\n');
    }
    char *text = string_format("-%zu +%zu %s", removed, added,
                               result->failure ? result->failure : buffer_text(&hunks));
    free(lines);
    buffer_release(&hunks);
    assembly_diff_free(diff);
    plan_free(plan);
    loop_free(loop);
    return text;
}

static void assert_diff(const char *function, const char *before, const char *after,
                        const char *part)
{
    char *text = compare(function, before, after);
    assert_contains(text, part);
    free(text);
}

static void assembly_diffs_ignore_addresses(void **state)
{
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        build_pair(*state, layouts[i]);
        assert_diff("steady", "0.out", "1.out", "-0 +0 ");
        assert_diff("switching", "0.out", "1.out", "-1 +1 @@");
        assert_diff("switching", "0.out", "1.out", "left>\n");
    }
    assert_diff("added", "0.out", "1.out", "-0 +2 @@ -0,0 +1,2 @@\n+movl    $0x2a, %eax\n+retq\n");
    assert_diff("added", "1.out", "0.out", "-2 +0 @@");
    assert_diff("added", "0.out", "pair.c", "llvm-objdump failed");
}

struct viewer {
    struct loop *loop;
    struct timeline *trace;
    struct plan *plan;
    struct ir_fetch *fetch;
    struct decision decision;
};

static void open_viewer(struct viewer *viewer)
{
    *viewer = (struct viewer){.loop = loop_new(), .trace = timeline_open("../trace", NULL)};
    assert_non_null(viewer->trace);
    viewer->plan = plan_new(timeline_recording(viewer->trace), true, NULL);
    assert_non_null(viewer->plan);
}

static const struct ir_result *view(struct viewer *viewer, int64_t index)
{
    struct error error;
    ir_fetch_free(viewer->fetch);
    viewer->fetch = ir_fetch_start(viewer->loop, viewer->plan, viewer->trace, index, &error);
    if (!viewer->fetch)
        fail_msg("%s", error.message);
    while (!ir_fetch_result(viewer->fetch)->finished)
        loop_once(viewer->loop, -1);
    const struct ir_result *result = ir_fetch_result(viewer->fetch);
    if (result->failure)
        fail_msg("%s", result->failure);
    assert_true(timeline_get(viewer->trace, index, &viewer->decision, NULL));
    return result;
}

static void close_viewer(struct viewer *viewer)
{
    ir_fetch_free(viewer->fetch);
    decision_release(&viewer->decision);
    plan_free(viewer->plan);
    timeline_close(viewer->trace, NULL);
    loop_free(viewer->loop);
}

static void blocks_in_the_ir_match_the_feature(void **state)
{
    static const char *const commands[] = {
        "opt-22 -O2 \"$TESTS\"/data/calls.ll -o calls.bc",
        "opt-19 -O2 \"$TESTS\"/data/calls.ll -o calls.bc",
        "clang-22 -O2 -g -c odd.c",
        "ld.lld-22 -shared caller.o callee.o",
    };
    write_text("odd.c", "void mark(void);\nstatic void né(int x) { if (x) mark(); }\n"
                        "void top(int x) { né(x); }\n");
    write_text("caller.c", "void top(int);\nvoid outer(int x) { top(x + 1); }\n");
    shell(*state, 0,
          "cp odd.c callee.c; clang-22 -O2 -fPIC -fvisibility=protected -flto=thin -c calle[re].c");
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        struct viewer viewer;
        shell(*state, 0, "mlgodb run --force --trace ../trace -- %s", commands[i]);
        open_viewer(&viewer);
        assert_true(timeline_count(viewer.trace) > 0);
        for (int64_t index = 0; index < timeline_count(viewer.trace); index++) {
            const struct ir_result *result = view(&viewer, index);
            const struct tensor_spec *spec = viewer.decision.schema->block_count;
            assert_int_equal(result->counted_blocks,
                             tensor_get(spec, viewer.decision.features + spec->offset, 0).integer);
            assert_contains(result->caller, viewer.decision.site.caller);
        }
        close_viewer(&viewer);
    }
}

/* Once `call` is inlined, the call through its pointer becomes direct, and `top` is entered again.
 */
static void the_latest_entry_to_the_caller_is_shown(void **state)
{
    write_text("twice.c", "int other(int);\n"
                          "static int wrap(int x) { return other(x) * 3; }\n"
                          "static void set(int (**to)(int)) { *to = wrap; }\n"
                          "int top(int x) { int (*f)(int); set(&f); return f(x); }\n");
    shell(*state, 0, "mlgodb run --trace ../trace -- clang-22 -O2 -c twice.c");
    struct viewer viewer;
    open_viewer(&viewer);
    assert_int_equal(timeline_count(viewer.trace), 2);
    const struct ir_result *result = view(&viewer, 0);
    assert_contains(result->caller, "@set(");
    assert_lacks(result->caller, "@wrap(");
    result = view(&viewer, 1);
    assert_lacks(result->caller, "@set(");
    assert_contains(result->caller, "@wrap(");
    assert_contains(result->callee, "@other(");

    struct error error;
    shell(*state, 0, "echo >>twice.c");
    assert_null(ir_fetch_start(viewer.loop, viewer.plan, viewer.trace, 0, &error));
    assert_contains(error.message, "twice.c has changed");
    close_viewer(&viewer);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(only_a_lone_process_is_forked),
        sandbox_test(static_and_sanitized_compilers_are_not_forked),
        sandbox_test(hashes_change_with_the_code_alone),
        sandbox_test(damaged_objects_are_survived),
        sandbox_test(assembly_diffs_ignore_addresses),
        sandbox_test(blocks_in_the_ir_match_the_feature),
        sandbox_test(the_latest_entry_to_the_caller_is_shown),
    };
    return RUN_TESTS(tests);
}
