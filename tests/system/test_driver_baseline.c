/* The baseline is the user's own build, whatever advised runs have to change. */
#include "support/compiles.h"

#include <unistd.h>

#include "mlgodb/base/file.h"
#include "mlgodb/compiler/driver/invocation.h"

static struct plan *plan_of(const char *command)
{
    struct recording recording = {0};
    struct error error;
    strings_split(&recording.command, command, NULL);
    struct plan *plan = plan_new(&recording, false, &error);
    recording_release(&recording);
    if (!plan)
        fail_msg("%s", error.message);
    return plan;
}

static void assert_unlike(const char *command, const char *reason)
{
    struct plan *plan = plan_of(command);
    const char *given = plan_facts(plan)->unlike_baseline;
    assert_contains(given ? given : "alike", reason);
    plan_free(plan);
}

static void partitions_stay_in_the_baseline(void **state)
{
    static const char link[] =
        "ld.lld-22 -shared mandatory.o pressure.o --lto-partitions=4 -o x.so";
    struct sandbox *box = *state;
    shell(box, 0, "clang-22 -O2 -fPIC -flto -c mandatory.c pressure.c; %s", link);
    int64_t plain = size_of(box, "x.so");
    shell(box, 0, "mlgodb run --json --baseline --advisor evict -- %s", link);
    assert_int_equal(integer_at(box, "baseline_size"), plain);
    assert_unlike(link, "and 4 in the plain build");
    assert_unlike("ld.lld-22 -shared mandatory.o", "alike");
}

static void requests_for_absent_models_are_dropped(void **state)
{
    static const char *const commands[][2] = {
        {"clang-22 -O2 -c mandatory.c", "-mllvm -enable-ml-inliner=release"},
        {"clang-19 -O2 -c mandatory.c", "-mllvm -regalloc-enable-advisor=release -mllvm "
                                        "--regalloc-enable-priority-advisor=release"},
        {"opt-22 -O2 thin.bc", "-enable-ml-inliner release"},
        {"llc-22 -filetype=obj thin.bc", "-regalloc-enable-advisor=release"},
        {"ld.lld-22 -shared thin.bc", "-plugin-opt=-enable-ml-inliner=release"},
        {"clang-22 -shared -fuse-ld=lld thin.bc -flto=thin -O2",
         "-Wl,-mllvm,-regalloc-enable-advisor=release"},
    };
    struct sandbox *box = *state;
    shell(box, 0, "clang-22 -O2 -fPIC -flto=thin -c mandatory.c -o thin.bc");
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        shell(box, 0,
              "%s -o plain; mlgodb run --json --baseline -- %s %s -o advised; cmp plain advised",
              commands[i][0], commands[i][0], commands[i][1]);
        assert_int_equal(integer_at(box, "baseline_size"), integer_at(box, "size"));
        assert_contains(box->err, "no embedded model");
    }
}

/* The stand-in's model inlines nothing. */
static void an_embedded_model_is_the_baseline(void **state)
{
    static const char command[] = "../model-opt -O2 raw.bc -enable-ml-inliner=release -o out.bc";
    struct sandbox *box = *state;
    write_text("../model-opt", "#!/bin/sh\ncase \"$*\" in\n"
                               "*-interactive-*) ;;\n"
                               "*=release*) set -- \"$@\" -enable-ml-inliner=default "
                               "-inline-threshold=-99999;;\n"
                               "esac; exec opt-22 \"$@\"\n");
    shell(box, 0,
          "chmod +x ../model-opt; clang-22 -O2 -c -emit-llvm -Xclang -disable-llvm-passes "
          "mandatory.c -o raw.bc; %s; wc -c <out.bc",
          command);
    int64_t plain = strtoll(box->out, NULL, 10);
    shell(box, 0, "mlgodb run --json --baseline -- %s", command);
    assert_int_equal(integer_at(box, "baseline_size"), plain);
    assert_int_not_equal(integer_at(box, "size"), plain);
    assert_lacks(box->err, "no embedded model");
    shell(box, 0, "grep -lx false \"$XDG_CACHE_HOME\"/mlgodb/*");
    assert_unlike(command, "embedded model");
}

static void a_plan_can_stand_aside(void **state)
{
    static const char *const commands[] = {"clang-22 -O2 -c mandatory.c -o x",
                                           "clang-22 -O2 -flto -fuse-ld=lld pressure.c -o x",
                                           "clang-22 -cc1 -O2 -emit-obj mandatory.c -o x"};
    (void)state;
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        struct plan *plan = plan_of(commands[i]);
        struct invocation invocation;
        struct buffer step = {0};
        plan_stand_aside(plan);
        const struct invocation_request request = {
            .role = ROLE_REAL, .scratch = ".", .sites = true};
        assert_true(invocation_make(&invocation, plan, &request, NULL));
        strings_quote(&invocation.steps[0], &step);
        assert_string_equal(step.data, commands[i]);
        assert_string_equal(path_base(invocation.outputs.items[0]), "x");
        buffer_release(&step);
        invocation_release(&invocation);
        plan_free(plan);
    }
}

static void every_written_file_is_listed(void **state)
{
    static const char *const commands[] = {
        "clang-22 -O2 -c ../mandatory.c -MD -o x.y.o",
        "clang-22 -O2 -c ../mandatory.c -MMD -MF rule",
        "clang-22 -O2 -c ../mandatory.c -g -gsplit-dwarf -MD -MJ entry --coverage -ftime-trace "
        "-fstack-usage -fsave-optimization-record --serialize-diagnostics notes",
        "clang-22 -O2 ../pressure.c -fno-integrated-as -Wa,-al=listing -Wl,-Map,map",
    };
    struct sandbox *box = *state;
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        shell(box, 0, "rm -rf empty; mkdir empty; cd empty; %s; find \"$PWD\" -type f",
              commands[i]);
        struct strings written = {0};
        struct strings listed = {0};
        strings_split(&written, box->out, NULL);
        assert_true(written.count >= 2);
        assert_int_equal(chdir("empty"), 0);
        struct plan *plan = plan_of(commands[i]);
        assert_int_equal(chdir(".."), 0);
        plan_outputs(plan, &listed);
        for (size_t j = 0; j < written.count; j++)
            if (!strings_contain(&listed, written.items[j]))
                fail_msg("%s is not listed", written.items[j]);
        strings_release(&written);
        strings_release(&listed);
        plan_free(plan);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(partitions_stay_in_the_baseline),
        sandbox_test(requests_for_absent_models_are_dropped),
        sandbox_test(an_embedded_model_is_the_baseline),
        sandbox_test(a_plan_can_stand_aside),
        sandbox_test(every_written_file_is_listed),
    };
    return RUN_TESTS(tests);
}
