/* Runs of real compilers: sites, modules, channels together, and outcomes. */
#include "support/test.h"

#include <fcntl.h>
#include <unistd.h>

#include "mlgodb/base/file.h"
#include "support/run_host.h"

static const char *const mandatory_sites[] = {
    "top>call mandatory.c:7:25",
    "top>wrap mandatory.c:7:42",
    "top>call mandatory.c:7:52",
    "top>wrap mandatory.c:4:48",
};

static void assert_mandatory_sites(const struct run_host *host, size_t modules)
{
    assert_int_equal(host->sites.count, modules * COUNT_OF(mandatory_sites));
    for (size_t i = 0; i < host->sites.count; i++) {
        char *expected = string_format("%zu %s", i, mandatory_sites[i % COUNT_OF(mandatory_sites)]);
        assert_string_equal(host->sites.items[i], expected);
        free(expected);
    }
}

static void a_mandatory_inlining_is_no_decision(void **state)
{
    const char *commands[] = {"clang-22 -O2 -c mandatory.c", "clang-19 -O2 -c mandatory.c"};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        struct run_host host;
        run_host_plan(&host, commands[i], (struct recording){0});
        host.options.sites = true;
        run_host_start(&host, ROLE_REAL);
        assert_int_equal(run_host_finish(&host), 4);
        assert_mandatory_sites(&host, 1);
        assert_true(outcome_succeeded(host.outcome) && host.outcome->size > 0);
        run_host_release(&host, NULL);
        shell(*state, 0, "%s -o plain.o; cmp plain.o mandatory.o", commands[i]);
    }
}

static void modules_are_numbered_and_all_named(void **state)
{
    struct run_host host;
    shell(*state, 0, "echo 'int no_calls;' >empty.c; echo '#include \"mandatory.c\"' >again.c");
    run_host_plan(&host, "clang-22 -O2 -c mandatory.c empty.c again.c", (struct recording){0});
    host.options.sites = true;
    for (enum role role = ROLE_REAL; role <= ROLE_SIDE; role++) {
        run_host_start(&host, role);
        while (run_host_next(&host)) {
            assert_int_equal(host.observation->module, host.index < 4 ? 0 : 2);
            run_host_answer(&host, &(int64_t){1});
        }
        assert_int_equal(host.sites.count, 8);
        assert_contains(host.sites.items[7], "7 top>wrap ");
        assert_contains(host.sites.items[7], "mandatory.c:4:48");
    }
    run_host_release(&host, NULL);
}

static void identical_decisions_keep_their_own_sites_and_reasons(void **state)
{
    (void)state;
    struct run_host host;
    write_text("twice.c", "int sink(int);\n"
                          "int f(int x) { return sink(x) + sink(x + 1) + sink(x + 2); }\n"
                          "int g(int x) { return f(x) + \n"
                          "f(x); }\n");
    run_host_plan(&host, "clang-22 -Oz -c twice.c", (struct recording){0});
    host.options.sites = true;
    run_host_start(&host, ROLE_SIDE);
    struct digest seen[2];
    while (run_host_next(&host)) {
        assert_in_range(host.index, 0, 1);
        seen[host.index] = digest_bytes(host.observation->bytes,
                                        host.observation->schema->header.observation_size);
        run_host_answer(&host, &host.index);
    }
    assert_string_equal(seen[0].text, seen[1].text);
    assert_int_equal(host.sites.count, 2);
    assert_contains(host.sites.items[0], "0 g>f twice.c:3:23 cost ");
    assert_contains(host.sites.items[1], "1 g>f twice.c:4:1 cost ");
    assert_contains(host.sites.items[1], ", threshold 5");
    run_host_release(&host, NULL);
}

static void a_link_names_sites_from_its_remark_files(void **state)
{
    struct run_host host;
    write_text("a.c", "int f(int); int g(int); int main(int n, char **v) { return f(n); }\n");
    write_text("b.c", "int g(int); int f(int x) { return g(x) * 3; }\n");
    write_text("c.c", "int g(int x) { return x + 1; }\n");
    shell(*state, 0, "clang-22 -O2 -g -flto=thin -c a.c b.c c.c");
    run_host_plan(&host, "clang-22 -O2 -flto=thin -fuse-ld=lld a.o b.o c.o", (struct recording){0});
    host.options.sites = true;
    run_host_start(&host, ROLE_SIDE);
    assert_int_equal(run_host_finish(&host), 3);
    assert_int_equal(host.sites.count, 3);
    assert_contains(host.sites.items[1], "1 main>f a.c:1:60");
    assert_contains(host.sites.items[2], "2 f>g b.c:1:35");
    run_host_release(&host, NULL);
}

static void the_allocator_reports_spills(void **state)
{
    (void)state;
    struct run_host host;
    unsigned advisors = ADVISOR_BIT(ADVISOR_EVICT) | ADVISOR_BIT(ADVISOR_PRIORITY);
    run_host_plan(&host, "clang-22 -O2 -c pressure.c", (struct recording){.advisors = advisors});
    host.options.spills = true;
    for (int baseline = 0; baseline <= 1; baseline++) {
        run_host_start(&host, baseline ? ROLE_BASELINE : ROLE_SIDE);
        assert_int_equal(run_host_finish(&host) == 0, baseline);
        int64_t spills = 0;
        for (size_t i = 0; i < host.outcome->names.count; i++)
            spills += host.outcome->measures[i].spills;
        assert_true(spills > 0);
    }
    run_host_release(&host, NULL);
}

static void reaching_the_size_cap_is_reported(void **state)
{
    struct run_host host;
    shell(*state, 0,
          "{ echo 'int s(int); int f(int x) { return s(s(s(s(s(s(s(s(x)))))))); }';"
          "  echo 'int g(int x) { return f(f(f(f(f(f(f(f(x)))))))); }'; } >grow.c");
    for (int kept = 0; kept <= 1; kept++) {
        run_host_plan(&host, "clang-22 -O2 -c grow.c", (struct recording){.size_cap = kept});
        run_host_start(&host, ROLE_SIDE);
        while (run_host_next(&host))
            run_host_answer(&host, &(int64_t){1});
        assert_int_equal(host.outcome->capped, kept);
        assert_int_equal(host.index < 7, kept);
        run_host_release(&host, NULL);
    }
}

static void score_with(struct run_host *host, char *score)
{
    run_host_plan(host, "clang-22 -O2 -c mandatory.c -o 'a b.o'",
                  (struct recording){.score = score});
    run_host_start(host, ROLE_REAL);
    run_host_finish(host);
}

static void a_score_command_scores_or_fails_the_run(void **state)
{
    (void)state;
    struct run_host host;
    score_with(&host, "f() { test -s \"$1\" && printf 'a b 1.5\\r\\n\\nc 2'; }; f");
    assert_true(outcome_cost(host.outcome) == 3.5);
    assert_true(outcome_find(host.outcome, "a b")->score == 1.5);
    run_host_release(&host, NULL);

    char *failures[][2] = {{"echo broken >&2; false", "status 1: broken"},
                           {"echo f nan; true", "\"f nan\", which is not"},
                           {"true", "no line of CONTEXT VALUE"}};
    for (size_t i = 0; i < COUNT_OF(failures); i++) {
        score_with(&host, failures[i][0]);
        assert_int_equal(host.outcome->ending, ENDING_FAILED);
        assert_contains(host.outcome->message, failures[i][1]);
        run_host_release(&host, NULL);
    }
}

static void standard_input_and_output_reach_the_real_run(void **state)
{
    struct sandbox *box = *state;
    struct run_host host;
    shell(box, 0, "clang-22 -O2 -c -x c - -o plain.o <mandatory.c; cat plain.o");
    int own = dup(STDIN_FILENO);
    int source = open("mandatory.c", O_RDONLY);
    dup2(source, STDIN_FILENO);
    run_host_plan(&host, "clang-22 -O2 -c -x c - -o -", (struct recording){0});
    run_host_start(&host, ROLE_REAL);
    dup2(own, STDIN_FILENO);
    close(own);
    close(source);
    assert_int_equal(run_host_finish(&host), 4);
    assert_int_equal(host.printed[1].length, box->last.out.length);
    assert_memory_equal(host.printed[1].data, box->out, box->last.out.length);
    run_host_release(&host, NULL);
}

static void a_failed_compile_measures_no_stale_output(void **state)
{
    struct run_host host;
    shell(*state, 0, "clang-22 -c mandatory.c; echo oops >>mandatory.c");
    run_host_plan(&host, "clang-22 -O2 -c mandatory.c", (struct recording){0});
    run_host_start(&host, ROLE_REAL);
    assert_int_equal(run_host_finish(&host), 0);
    assert_int_equal(host.outcome->status, 1);
    assert_int_equal(host.outcome->size, -1);
    assert_contains(buffer_text(&host.printed[2]), "unknown type name 'oops'");
    run_host_release(&host, NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(a_mandatory_inlining_is_no_decision),
        sandbox_test(modules_are_numbered_and_all_named),
        sandbox_test(identical_decisions_keep_their_own_sites_and_reasons),
        sandbox_test(a_link_names_sites_from_its_remark_files),
        sandbox_test(the_allocator_reports_spills),
        sandbox_test(reaching_the_size_cap_is_reported),
        sandbox_test(a_score_command_scores_or_fails_the_run),
        sandbox_test(standard_input_and_output_reach_the_real_run),
        sandbox_test(a_failed_compile_measures_no_stale_output),
    };
    return RUN_TESTS(tests);
}
