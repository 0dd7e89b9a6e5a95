/* A compiler's identity follows the libraries that the loader takes for it. */
#include "support/test.h"

#include "mlgodb/compiler/tool/tool.h"

/* A clang that loads a library from lib64, as in a shared build of LLVM. */
static void build_front(struct sandbox *box)
{
    write_text("library.c", "int pass(void) { return 0; }\n");
    write_text("front.c", "#include <unistd.h>\nint pass(void);\n"
                          "int main(int count, char **words) {\n"
                          "    words[0] = \"clang-22\";\n"
                          "    return pass() + execvp(words[0], words);\n}\n");
    write_text("script", "#!/bin/sh\nexec \"$(dirname \"$0\")\"/bin/clang \"$@\"\n");
    shell(box, 0,
          "chmod +x script; mkdir bin lib64 empty; cc -shared -fPIC library.c -o "
          "lib64/libLLVMPass.so\n"
          "cc front.c -o bin/clang -Llib64 -lLLVMPass "
          "-Wl,--enable-new-dtags,-rpath,'$ORIGIN/../lib64'");
}

/* Says whether it differs from the last one. */
static bool identity_changed(const char *program, struct digest *last)
{
    struct strings environment = {0};
    struct tool tool;
    strings_add(&environment, "LD_LIBRARY_PATH=absent:empty");
    assert_true(tool_examine(
        &tool, &(struct tool_place){.program = program, .environment = &environment}, NULL));
    bool changed = strcmp(tool.identity.text, last->text) != 0;
    *last = tool.identity;
    tool_release(&tool);
    strings_release(&environment);
    return changed;
}

static void identity_changes_with_the_loaded_library_alone(void **state)
{
    static const struct {
        const char *edit;
        bool changes;
    } steps[] = {
        {"true", true},
        {"touch bin/other lib64/libother.so", false},
        {"rm -r \"$XDG_CACHE_HOME\"/mlgodb", false},
        {"echo >>lib64/libLLVMPass.so", true},
        {"cp lib64/libLLVMPass.so empty", true},
        {"echo >>lib64/libLLVMPass.so", false},
        {"echo >>empty/libLLVMPass.so", true},
        {"mkdir absent; cp lib64/libLLVMPass.so absent", true},
    };
    struct digest direct = {0};
    struct digest wrapped = {0};
    build_front(*state);
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        shell(*state, 0, "%s", steps[i].edit);
        if (identity_changed("bin/clang", &direct) != steps[i].changes ||
            identity_changed("./script", &wrapped) != steps[i].changes)
            fail_msg("wrong after step %zu: %s", i, steps[i].edit);
    }
}

static void a_corpus_is_built_again_after_a_library_is(void **state)
{
    struct sandbox *box = *state;
    build_front(box);
    shell(box, 0,
          "mkdir src; cp mandatory.c src\n"
          "check() { mlgodb corpus src --compiler bin/clang --out out >/dev/null 2>said\n"
          "  echo $(grep -c reused said) $(ls \"$XDG_CACHE_HOME\"/mlgodb/bitcode | wc -l); }\n"
          "check; check; echo >>lib64/libLLVMPass.so; check");
    assert_string_equal(box->out, "0 1\n1 1\n0 2\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(identity_changes_with_the_loaded_library_alone),
        sandbox_test(a_corpus_is_built_again_after_a_library_is),
    };
    return RUN_TESTS(tests);
}
