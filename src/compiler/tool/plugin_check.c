/* The test compiles that a plugin has to pass with each tool. With the same advice, stream and
 * output must be as without it; and the choices that it calls LLVM's must give the plain build. */
#include "plugin_private.h"

#include <stdlib.h>
#include <string.h>

#include "mlgodb/base/file.h"

/* More than the usual targets have registers. */
enum {
    LIVE_VALUES = 36
};

static bool write_program(const char *path, struct error *error)
{
    struct buffer text = {0};
    buffer_append_text(&text, "define internal void @mark(ptr %p) {\n"
                              "  store volatile i8 0, ptr %p\n  ret void\n}\n"
                              "define void @crowded(ptr %p) {\nentry:\n"
                              "  call void @mark(ptr %p)\n  call void @mark(ptr %p)\n");
    for (int i = 0; i < LIVE_VALUES; i++)
        buffer_printf(&text, "  %%v%d = load volatile i32, ptr %%p\n", i);
    buffer_append_text(&text, "  br label %loop\nloop:\n");
    for (int i = 0; i < LIVE_VALUES + LIVE_VALUES / 2; i++)
        buffer_printf(&text, "  store volatile i32 %%v%d, ptr %%p\n",
                      LIVE_VALUES - 1 - i % LIVE_VALUES);
    buffer_append_text(&text, "  %again = load volatile i1, ptr %p\n"
                              "  br i1 %again, label %loop, label %end\nend:\n  ret void\n}\n");
    bool written = file_replace(path, text.data, text.length, error);
    buffer_release(&text);
    return written;
}

/* lld reads only bitcode, which opt makes in place of the text. Only ThinLTO asks the inliner. */
static bool assemble(struct plugin_work *work, const char *program, struct error *error)
{
    char *opt = tool_find_beside(work->llvm_config, "opt");
    if (!opt)
        return FAIL(error, "there is no opt beside %s to make bitcode", work->llvm_config);
    struct buffer triple = {0};
    struct strings command = {0};
    struct capture answer = {0};
    bool made = plugin_ask_llvm(work, "--host-target", &triple, error);
    strings_add(&command, opt);
    strings_add(&command, "-module-summary");
    strings_add_format(&command, "-mtriple=%s", buffer_text(&triple));
    strings_add(&command, program);
    strings_add_format(&command, "-o=%s", program);
    made = made && plugin_run(work, &command, &answer, error);
    capture_release(&answer);
    strings_release(&command);
    buffer_release(&triple);
    free(opt);
    return made;
}

static bool make_command(struct plugin_work *work, struct strings *command, struct error *error)
{
    static const char *const options[TOOL_KINDS] = {
        [TOOL_CLANG] = "--driver-mode=gcc -w -O2 -fno-crash-diagnostics -c",
        [TOOL_LLC] = "-O2 -filetype=obj",
        [TOOL_OPT] = "-O2",
        [TOOL_LLD] = "-shared",
    };
    char *program = path_join(work->scratch.path, "crowded.ll");
    strings_add(command, work->tool->path);
    strings_split(command, options[work->tool->kind], NULL);
    strings_add(command, program);
    bool made = write_program(program, error) &&
                (work->tool->kind != TOOL_LLD || assemble(work, program, error));
    free(program);
    return made;
}

static bool are_equal(const struct buffer *left, const struct buffer *right)
{
    return left->length == right->length &&
           memcmp(buffer_text(left), buffer_text(right), left->length) == 0;
}

static bool check_same_advice(struct plugin_work *work, const struct strings *command,
                              struct error *error)
{
    struct plugin_trial without = {0};
    struct plugin_trial with = {0};
    bool passed = plugin_try(work, command, false, PLUGIN_ADVICE_STAND_IN, &without, error) &&
                  plugin_try(work, command, true, PLUGIN_ADVICE_STAND_IN, &with, error);
    for (enum advisor_kind kind = 0; passed && kind < ADVISOR_KINDS; kind++)
        if (!are_equal(&with.streams[kind], &without.streams[kind]))
            passed = FAIL(error, "it changes the stream of %s", advisor_get(kind)->name);
    if (passed && !are_equal(&with.output, &without.output))
        passed = FAIL(error, "it changes the output");
    plugin_trial_release(&with);
    plugin_trial_release(&without);
    return passed;
}

static bool check_own_choices(struct plugin_work *work, const struct strings *command,
                              struct error *error)
{
    struct plugin_trial plain = {0};
    struct plugin_trial own = {0};
    bool passed = plugin_try(work, command, false, PLUGIN_ADVICE_ABSENT, &plain, error) &&
                  plugin_try(work, command, true, PLUGIN_ADVICE_OWN, &own, error);
    if (passed && !own.strayed && !are_equal(&own.output, &plain.output))
        passed = FAIL(error, "the choices that it reports do not give the plain build");
    plugin_trial_release(&own);
    plugin_trial_release(&plain);
    return passed;
}

bool plugin_check(struct plugin_work *work, struct error *error)
{
    struct strings command = {0};
    bool passed = make_command(work, &command, error) && check_same_advice(work, &command, error) &&
                  check_own_choices(work, &command, error);
    strings_release(&command);
    return passed || FAIL_PREFIX(error, "the plugin failed its check with %s", work->tool->path);
}
