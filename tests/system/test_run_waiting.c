/* While mlgodb waits for a helper program's answer, its loop goes on turning. */
#include "support/run_host.h"
#include "support/test.h"

/* For a stand-in: it says that it has come this far, and stays until it is told to go on. */
#define HOLD "echo $$ >held; until test -e go; do sleep 0.01; done"
#define AWAIT(file) "until test -s " file "; do sleep 0.01; done\n"

/* Module a.c has the stand-in bin/clang for its compiler, and b.c the real one. */
static void write_database(struct sandbox *box, const char *flags)
{
    shell(box, 0,
          "chmod +x bin/*; cp mandatory.c a.c; cp mandatory.c b.c\n"
          "echo '[{\"file\":\"a.c\",\"command\":\"bin/clang -Oz %s -c a.c\"},"
          "{\"file\":\"b.c\",\"command\":\"clang-22 -Oz -c b.c\"}]' >compile_commands.json",
          flags);
}

/* The other module is scored only once the stand-in holds, so it cannot have got ahead. */
static void check_corpus_goes_on(struct sandbox *box)
{
    write_text("score.sh", "#!/bin/sh\n" AWAIT("held") "echo all 1\n");
    shell(box, 0,
          "rm -rf out held; set -m\n"
          "mlgodb corpus . --jobs 2 --out out --score 'sh score.sh' 2>said &\n" AWAIT(
              "out/b.c.result") "kill -0 $(cat held); kill -INT $!; wait $! || echo $?; cat said\n"
                                "while kill -0 $(cat held) 2>/dev/null; do sleep 0.01; done; ls -A "
                                "\"$TMPDIR\"");
    assert_contains(box->out, "130\n");
    assert_contains(box->out, "interrupted after 1 of 2 modules");
    assert_lacks(box->out, "mlgodb-");
}

static void a_corpus_goes_on_while_a_plan_is_made(void **state)
{
    static const char *const steps[] = {"--version", "*probe.c*", "-###*"};
    struct sandbox *box = *state;
    shell(box, 0, "mkdir bin");
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        char *script = string_format(
            "#!/bin/sh\ncase \"$*\" in %s) " HOLD ";; esac\nexec clang-22 \"$@\"\n", steps[i]);
        write_text("bin/clang", script);
        free(script);
        write_database(box, "");
        check_corpus_goes_on(box);
    }
    shell(box, 0, "touch go; mlgodb corpus . --json");
    assert_int_equal(integer_at(box, "modules.0.decisions"), 4);
    assert_int_equal(integer_at(box, "modules.0.size"), integer_at(box, "modules.1.size"));
}

static void a_corpus_goes_on_while_an_object_is_measured(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0, "mkdir bin");
    write_text("bin/clang", "#!/bin/sh\nexec clang-22 \"$@\"\n");
    write_text("bin/llvm-size", "#!/bin/sh\n" HOLD "\nexec llvm-size-22 \"$@\"\n");
    write_database(box, "--target=x86_64-apple-macos");
    check_corpus_goes_on(box);

    shell(box, 0,
          "clang-22 -Oz --target=x86_64-apple-macos -c a.c; llvm-size-22 a.o | awk 'NR == 2 {print "
          "$1}'");
    int64_t size = strtoll(box->out, NULL, 10);
    shell(box, 0, "touch go; mlgodb corpus . --json");
    assert_string_equal(text_at(box, "modules.0.name"), "a.c");
    assert_int_equal(integer_at(box, "modules.0.baseline_size"), size);
}

/* Only a native program has its jobs guessed, so this stand-in cannot be a script. */
static void a_side_run_starts_before_clang_lists_its_jobs(void **state)
{
    write_text("front.c", "#include <stdlib.h>\n#include <string.h>\n#include <unistd.h>\n"
                          "int main(int count, char **words) {\n"
                          "    if (!strcmp(words[1], \"-###\")) system(\"" HOLD "\");\n"
                          "    words[0] = \"clang-22\";\n"
                          "    return execvp(words[0], words);\n}\n");
    shell(*state, 0, "cc -w front.c -o held-clang");
    struct run_host host;
    run_host_plan(&host, "./held-clang -O2 -c mandatory.c", (struct recording){0});
    struct run *abandoned = run_start(&(struct run_options){.loop = host.options.loop,
                                                            .plan = host.options.plan,
                                                            .role = ROLE_SIDE},
                                      NULL);
    assert_non_null(abandoned);
    shell(*state, 0, AWAIT("held"));
    run_host_start(&host, ROLE_REAL);
    int64_t decisions = run_host_finish(&host);
    assert_true(decisions > 0);
    struct digest built = host.outcome->digest;
    run_free(abandoned);

    run_host_start(&host, ROLE_SIDE);
    write_text("go", "");
    assert_int_equal(run_host_finish(&host), decisions);
    assert_string_equal(host.outcome->digest.text, built.text);
    run_host_release(&host, NULL);
}

static void a_side_run_fails_if_clang_rejects_the_command(void **state)
{
    (void)state;
    struct run_host host;
    run_host_plan(&host, "clang-22 -O2 -mno-such-option -c mandatory.c", (struct recording){0});
    run_host_start(&host, ROLE_BASELINE);
    assert_false(run_host_next(&host));
    assert_int_equal(host.outcome->ending, ENDING_FAILED);
    assert_contains(host.outcome->message, "clang rejects the command: unknown argument");
    run_host_release(&host, NULL);
}

int main(void)
{
    /* The stand-ins say in a file that they hold, which confinement would forbid. */
    setenv("MLGODB_NO_LANDLOCK", "1", 1);
    const struct CMUnitTest tests[] = {
        sandbox_test(a_corpus_goes_on_while_a_plan_is_made),
        sandbox_test(a_corpus_goes_on_while_an_object_is_measured),
        sandbox_test(a_side_run_starts_before_clang_lists_its_jobs),
        sandbox_test(a_side_run_fails_if_clang_rejects_the_command),
    };
    return RUN_TESTS(tests);
}
