/* Making and keeping the plugin. A real build takes seconds, so these tests use a copy of clang
 * with stand-ins beside it: its clang++ hands over the plugin that all tests share. */
#include "support/test.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "mlgodb/base/file.h"
#include "mlgodb/compiler/tool/plugin.h"
#include "mlgodb/plugin/protocol.h"
#include "support/plugins.h"

#define HAND_OVER "cp \"$PLUGIN\" \"${@: -1}\""

static void write_script(struct sandbox *box, const char *name, const char *body)
{
    char *text =
        string_format("#!/bin/bash\necho %s >>'%s/work/calls'\n%s\n", name, box->root, body);
    char *path = path_join("bin", name);
    write_text(path, text);
    shell(box, 0, "chmod +x %s", path);
    free(path);
    free(text);
}

static struct sandbox *prepare(void **state)
{
    struct sandbox *box = *state;
    plugins_export("clang-22");
    unsetenv(PLUGIN_CACHE_VARIABLE);
    shell(box, 0,
          "mkdir bin; : >calls; cp \"$(llvm-config-22 --bindir)\"/{clang,llc} bin;"
          "ln -s \"$(llvm-config-22 --libdir)\" lib; ln -s \"$(llvm-config-22 --includedir)\" "
          "include");
    write_script(box, "llvm-config",
                 "if [ $1 = --includedir ]; then echo \"${0%/bin/*}/include\";"
                 "else exec llvm-config-22 \"$@\"; fi");
    write_script(box, "clang++", HAND_OVER);
    return box;
}

static struct tool examine(const char *program)
{
    struct tool tool;
    struct error error;
    if (!tool_examine(&tool, &(struct tool_place){.program = program}, &error))
        fail_msg("%s", error.message);
    return tool;
}

static void count_call(void *data)
{
    ++*(int *)data;
}

/* Expects a reason with that part, or for NULL a plugin. Returns how often it was announced. */
static int ensure(const char *program, bool retry, const char *reason)
{
    struct tool tool = examine(program);
    int announced = 0;
    struct plugin plugin = plugin_ensure(&(struct plugin_request){
        .tool = &tool, .retry = retry, .announce = count_call, .data = &announced});
    if (reason) {
        assert_int_equal(plugin.state, PLUGIN_UNAVAILABLE);
        assert_contains(plugin.reason, reason);
        assert_lacks(plugin.reason, "\n");
    } else if (plugin.state != PLUGIN_READY || !file_exists(plugin.path)) {
        fail_msg("%s", plugin.reason);
    }
    plugin_release(&plugin);
    tool_release(&tool);
    return announced;
}

static enum plugin_state query(const char *program)
{
    struct tool tool = examine(program);
    struct plugin plugin = plugin_query(&tool);
    enum plugin_state state = plugin.state;
    assert_true((state == PLUGIN_READY) == (plugin.reason == NULL));
    plugin_release(&plugin);
    tool_release(&tool);
    return state;
}

/* Since the last such check. */
static void assert_builds(struct sandbox *box, int count)
{
    shell(box, 0, "test $(grep -c ++ calls) = %d; : >calls", count);
}

static void assert_nothing_ran(struct sandbox *box)
{
    shell(box, 0, "! grep . calls");
}

/* Hides the system's C++ compilers, and keeps what the stand-ins need. Returns the old PATH. */
static char *narrow_path(struct sandbox *box)
{
    char *old = string_copy(getenv("PATH"));
    shell(box, 0, "mkdir few; ln -s $(type -P bash sh cp chmod grep llvm-config-22) few");
    char *few = path_absolute("few");
    setenv("PATH", few, 1);
    free(few);
    return old;
}

static void restore_path(char *old)
{
    setenv("PATH", old, 1);
    free(old);
}

static void it_is_built_once_for_an_llvm_and_checked_for_each_tool(void **state)
{
    struct sandbox *box = prepare(state);
    assert_int_equal(query("bin/clang"), PLUGIN_UNTRIED);
    assert_nothing_ran(box);
    assert_int_equal(ensure("bin/clang", false, NULL), 1);
    assert_builds(box, 1);
    assert_int_equal(query("bin/clang"), PLUGIN_READY);
    assert_int_equal(ensure("bin/clang", true, NULL), 0);
    assert_nothing_ran(box);

    assert_int_equal(query("bin/llc"), PLUGIN_UNTRIED);
    assert_int_equal(ensure("bin/llc", false, NULL), 0);
    shell(box, 0, "echo >>bin/clang");
    assert_int_equal(query("bin/clang"), PLUGIN_UNTRIED);
    assert_builds(box, 0);

    shell(box, 0, "truncate -s 0 $(find \"$XDG_CACHE_HOME\" -type f -name '*.so')");
    assert_int_equal(ensure("bin/llc", false, NULL), 1);
    assert_builds(box, 1);
}

static void a_rebuilt_llvm_gets_a_new_one(void **state)
{
    struct sandbox *box = prepare(state);
    write_text("libLLVM.so", "old");
    write_script(box, "llvm-config",
                 "if [ $1 = --libfiles ]; then echo \"${0%/bin/*}/libLLVM.so\";"
                 "else exec llvm-config-22 \"$@\"; fi");
    ensure("bin/clang", false, NULL);
    shell(box, 0, "echo new >libLLVM.so; echo >>bin/clang");
    ensure("bin/clang", false, NULL);
    assert_builds(box, 2);
}

static pid_t ensure_in_child(const struct tool *tool)
{
    pid_t child = fork();
    if (child == 0)
        _exit(plugin_ensure(&(struct plugin_request){.tool = tool}).state);
    assert_true(child > 0);
    return child;
}

static void first_uses_at_once_build_it_once(void **state)
{
    struct sandbox *box = prepare(state);
    /* The build lasts until the three others wait for the lock. */
    write_script(box, "clang++",
                 "lock=$(stat -c %i \"$XDG_CACHE_HOME\"/mlgodb/plugins/lock)\n"
                 "until [ $(grep -c -e \"-> FLOCK.*:$lock \" /proc/locks) = 3 ]; do sleep 0.01; "
                 "done\n" HAND_OVER);
    struct tool tool = examine("bin/clang");
    pid_t children[4];
    for (size_t i = 0; i < COUNT_OF(children); i++)
        children[i] = ensure_in_child(&tool);
    for (size_t i = 0; i < COUNT_OF(children); i++) {
        int status;
        assert_int_equal(waitpid(children[i], &status, 0), children[i]);
        assert_true(WIFEXITED(status) && WEXITSTATUS(status) == PLUGIN_READY);
    }
    assert_builds(box, 1);
    tool_release(&tool);
}

static void a_killed_build_leaves_nothing(void **state)
{
    struct sandbox *box = prepare(state);
    write_script(box, "clang++", "echo half >\"${@: -1}\"; : >started; exec sleep 600");
    struct tool tool = examine("bin/clang");
    pid_t child = ensure_in_child(&tool);
    shell(box, 0, "until [ -e started ]; do sleep 0.01; done");
    kill(child, SIGKILL);
    assert_int_equal(waitpid(child, NULL, 0), child);
    assert_int_equal(query("bin/clang"), PLUGIN_UNTRIED);
    shell(box, 0, "test \"$(ls \"$XDG_CACHE_HOME\"/mlgodb/plugins)\" = lock");

    /* As when memory runs short: that is no verdict either. */
    char *path = narrow_path(box);
    write_script(box, "clang++", "kill -KILL $$");
    ensure("bin/clang", false, "did not build");
    assert_int_equal(query("bin/clang"), PLUGIN_UNTRIED);
    write_script(box, "clang++", HAND_OVER);
    ensure("bin/clang", false, NULL);
    restore_path(path);
    tool_release(&tool);
}

static void a_failure_is_kept_as_long_as_its_cause(void **state)
{
    struct sandbox *box = prepare(state);
    shell(box, 0, "mv include away; mv bin/llvm-config bin/clang++ .");
    ensure("bin/clang", false, "no llvm-config beside");
    shell(box, 0, "mv llvm-config bin");
    assert_int_equal(ensure("bin/clang", false, "; install llvm-22-dev"), 0);
    assert_builds(box, 0);
    ensure("bin/clang", false, "; install llvm-22-dev");
    assert_int_equal(query("bin/clang"), PLUGIN_UNAVAILABLE);
    assert_nothing_ran(box);

    shell(box, 0, "mv away include");
    char *path = narrow_path(box);
    ensure("bin/clang", false, "no C++ compiler");
    write_script(box, "clang++", "echo 'no such type' >&2; exit 1");
    ensure("bin/clang", false, "the plugin did not build: see ");
    ensure("bin/clang", false, ".log");
    assert_builds(box, 1);
    shell(box, 0, "grep -q 'no such type' \"$XDG_CACHE_HOME\"/mlgodb/plugins/*.log");
    ensure("bin/clang", true, "did not build");
    assert_builds(box, 1);
    restore_path(path);

    shell(box, 0, "touch -d '2 hours ago' \"$XDG_CACHE_HOME\"/mlgodb/plugins/*.failed");
    assert_int_equal(query("bin/clang"), PLUGIN_UNTRIED);
}

static void a_plugin_that_fails_its_check_is_not_trusted(void **state)
{
    static const char *const faults[][2] = {
        {"echo junk >\"${@: -1}\"", "unable to load plugin"},
        {"echo | cc -shared -x c - -o \"${@: -1}\"", "entry point not found"},
        /* The real one, kept from knowing where its records go. */
        {"sed s/" PLUGIN_RECORDS_VARIABLE "/MLGODB_PLUGIN_NOWHERE/ \"$PLUGIN\" >\"${@: -1}\"",
         "it did not report a decision"},
        /* The real one, with a library that sets an option of LLVM's. */
        {"echo 'void LLVMParseCommandLineOptions(int, const char **, const char *);"
         "__attribute__((constructor)) static void set(void) { LLVMParseCommandLineOptions(2,"
         "(const char *[]){\"\", \"-align-all-functions=9\"}, 0); }' |"
         "cc -shared -fPIC -x c - -x none -Wl,--no-as-needed \"$PLUGIN\" -o \"${@: -1}\"",
         "it changes the output"},
    };
    struct sandbox *box = prepare(state);
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        shell(box, 0, "rm -rf \"$XDG_CACHE_HOME\"/mlgodb/plugins");
        write_script(box, "clang++", faults[i][0]);
        ensure("bin/clang", false, faults[i][1]);
        ensure("bin/clang", false, "failed its check");
        assert_builds(box, 1);
    }
}

static void other_tools_say_why_they_have_none(void **state)
{
    struct sandbox *box = prepare(state);
    ensure("llc-19", false, "LLVM 19 lacks the interfaces");
    ensure("rustc", false, "without the headers");
    write_script(box, "wrapper", "exec clang-22 \"$@\"");
    ensure("bin/wrapper", false, "is a wrapper");
    write_script(box, "llvm-config", "echo 21.1.8");
    ensure("bin/clang", false, "belongs to LLVM 21.1.8");

    write_text("hidden.c", "#include <unistd.h>\n"
                           "int main(int count, char **words) { execvp(\"llc-22\", words); }\n");
    shell(box, 0, "cc hidden.c -o bin/llc; cc -static hidden.c -o bin/llc-static");
    ensure("bin/llc", false, "has LLVM linked in statically");
    ensure("bin/llc-static", false, "is statically linked");
    assert_builds(box, 0);
}

static void an_unwritable_cache_is_only_a_reason(void **state)
{
    struct sandbox *box = prepare(state);
    shell(box, 0, "mkdir -p \"$XDG_CACHE_HOME\"/mlgodb; : >\"$XDG_CACHE_HOME\"/mlgodb/plugins");
    ensure("bin/clang", false, "set " PLUGIN_CACHE_VARIABLE);
    assert_builds(box, 0);
    setenv(PLUGIN_CACHE_VARIABLE, "some where, else", 1);
    ensure("bin/clang", false, NULL);
}

static void old_entries_are_pruned(void **state)
{
    struct sandbox *box = prepare(state);
    ensure("bin/clang", false, NULL);
    shell(box, 0,
          "cd \"$XDG_CACHE_HOME\"/mlgodb/plugins; : >$(printf %%040d 0).so; : >mine.so;"
          "touch -h -d '40 days ago' *; touch -d yesterday $(seq -f %%040g.log 300)");
    assert_int_equal(query("bin/clang"), PLUGIN_READY);
    ensure("bin/llc", false, NULL);
    assert_int_equal(query("bin/clang"), PLUGIN_READY);
    assert_builds(box, 1);
    shell(box, 0,
          "cd \"$XDG_CACHE_HOME\"/mlgodb/plugins; test ! -e $(printf %%040d 0).so; test -e mine.so;"
          "test $(ls *.log | wc -l) = 198");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(it_is_built_once_for_an_llvm_and_checked_for_each_tool),
        sandbox_test(a_rebuilt_llvm_gets_a_new_one),
        sandbox_test(first_uses_at_once_build_it_once),
        sandbox_test(a_killed_build_leaves_nothing),
        sandbox_test(a_failure_is_kept_as_long_as_its_cause),
        sandbox_test(a_plugin_that_fails_its_check_is_not_trusted),
        sandbox_test(other_tools_say_why_they_have_none),
        sandbox_test(an_unwritable_cache_is_only_a_reason),
        sandbox_test(old_entries_are_pruned),
    };
    return RUN_TESTS(tests);
}
