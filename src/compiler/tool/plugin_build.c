/* Building the plugin against the headers that llvm-config names. It is linked to nothing of
 * LLVM's, and takes its symbols from the compiler that loads it. */
#include "plugin_private.h"

#include <stdlib.h>
#include <string.h>

#include "elf_file.h"
#include "mlgodb/base/file.h"
#include "mlgodb/base/text.h"

enum {
    /* Generous, because the build may have to share the machine with all of a `make -j`. */
    STEP_SECONDS = 600,
    FIRST_SIGNAL_STATUS = 129,
};

void plugin_list_compilers(const struct plugin_work *work, struct strings *paths)
{
    /* $CXX is passed over: in a build it may be a cross compiler, or mlgodb itself. */
    char *found[] = {tool_find_beside(work->llvm_config, "clang++"),
                     path_find_program("c++", NULL)};
    if (!found[1])
        found[1] = path_find_program("g++", NULL);
    if (!found[1])
        found[1] = path_find_program("clang++", NULL);
    for (size_t i = 0; i < COUNT_OF(found); i++) {
        char *path = found[i] ? path_absolute(found[i]) : NULL;
        if (path && !(paths->count && file_is_same(paths->items[paths->count - 1], path)))
            strings_add(paths, path);
        free(path);
        free(found[i]);
    }
}

bool plugin_run(struct plugin_work *work, const struct strings *command, struct capture *answer,
                struct error *error)
{
    struct child_options options = {
        .command = command, .folder = work->folder, .environment = &work->environment};
    if (!capture_run(answer, &options, STEP_SECONDS, error))
        return false;
    work->may_pass |= answer->timed_out || answer->status >= FIRST_SIGNAL_STATUS;
    const char *complaint = buffer_text(&answer->err);
    return answer->status == 0 || FAIL(error, "%s ended with status %d: %.*s", command->items[0],
                                       answer->status, (int)strcspn(complaint, "\n"), complaint);
}

bool plugin_ask_llvm(struct plugin_work *work, const char *options, struct buffer *out,
                     struct error *error)
{
    struct strings command = {0};
    struct capture answer = {0};
    strings_add(&command, work->llvm_config);
    strings_split(&command, options, NULL);
    bool answered = plugin_run(work, &command, &answer, error);
    buffer_append_text(out, answered && answer.out.length ? text_trim(answer.out.data) : "");
    capture_release(&answer);
    strings_release(&command);
    return answered;
}

/* The program has LLVM's symbols in its dynamic table if it takes them from a library, or if it was
 * linked so as to offer its own to plugins. */
static bool shares_llvm(const struct tool *tool, struct error *error)
{
    struct elf_file file;
    bool shares = false;
    if (elf_file_open(&file, tool->real_path)) {
        struct elf_symbols symbols = elf_symbols_find(file.elf, SHT_DYNSYM);
        struct elf_symbol symbol;
        for (size_t i = 0; !shares && elf_symbols_get(&symbols, i, &symbol); i++)
            shares = text_starts_with(symbol.name, "_ZN4llvm");
    }
    elf_file_close(&file);
    return shares || FAIL(error,
                          "%s has LLVM linked in statically, and hides it from plugins; use one "
                          "that links to libLLVM",
                          tool->path);
}

static bool has_same_release(struct plugin_work *work, struct error *error)
{
    struct buffer version = {0};
    bool same = plugin_ask_llvm(work, "--version", &version, error);
    int major = work->tool->major;
    if (same && major && strtol(buffer_text(&version), NULL, 10) != major)
        same = FAIL(error, "%s belongs to LLVM %s, and the compiler to %d; put its own beside it",
                    work->llvm_config, buffer_text(&version), major);
    buffer_release(&version);
    return same;
}

static bool has_headers(struct plugin_work *work, struct error *error)
{
    struct buffer folder = {0};
    bool has = plugin_ask_llvm(work, "--includedir", &folder, error);
    if (has)
        work->header = path_join(buffer_text(&folder), "llvm/Analysis/InlineAdvisor.h");
    if (has && !file_exists(work->header))
        has = FAIL(error, "LLVM's headers are not in %s; install llvm-%d-dev", buffer_text(&folder),
                   work->tool->major);
    buffer_release(&folder);
    return has;
}

/* The headers change only together with the libraries that were compiled from them. */
static bool name_library(struct plugin_work *work, struct error *error)
{
    struct buffer key = {0};
    struct buffer libraries = {0};
    bool named = plugin_ask_llvm(work, "--cxxflags", &key, error) &&
                 strings_split(&work->flags, buffer_text(&key), error);
    struct strings paths = {0};
    if (named && plugin_ask_llvm(work, "--libfiles codegen", &libraries, NULL))
        strings_split(&paths, buffer_text(&libraries), NULL);
    bool found = paths.count > 0;
    for (size_t i = 0; i < paths.count; i++) {
        buffer_printf(&key, "%s %llu\n", paths.items[i],
                      (unsigned long long)file_stamp(paths.items[i]));
        found &= file_exists(paths.items[i]);
    }
    /* Without its libraries to go by, a build serves only this tool. */
    buffer_printf(&key, "\n%s", found ? "" : work->tool->identity.text);
    work->library = plugin_cache_path(work, key.data, ".so");
    strings_release(&paths);
    buffer_release(&libraries);
    buffer_release(&key);
    return named;
}

bool plugin_prepare(struct plugin_work *work, struct error *error)
{
    return shares_llvm(work->tool, error) && has_same_release(work, error) &&
           has_headers(work, error) && name_library(work, error);
}

static bool compile(struct plugin_work *work, const char *compiler, const char *output,
                    struct buffer *log)
{
    struct strings command = {0};
    strings_add(&command, compiler);
    strings_add_all(&command, &work->flags);
    /* Bound at once, a symbol that LLVM lacks fails the check, and not some later compile. */
    strings_split(&command, "-O1 -w -shared -fPIC -fvisibility-inlines-hidden -Wl,-z,now", NULL);
    strings_add(&command, work->source);
    strings_add(&command, "-o");
    strings_add(&command, output);

    struct capture answer = {0};
    struct error error;
    bool compiled = plugin_run(work, &command, &answer, &error);
    strings_quote(&command, log);
    buffer_printf(log, "\n%s%s\n\n", buffer_text(&answer.err), compiled ? "" : error.message);
    capture_release(&answer);
    strings_release(&command);
    return compiled;
}

static void keep_log(const struct plugin_work *work, const struct buffer *log, struct error *error)
{
    char *path = plugin_cache_path(work, work->library, ".log");
    if (file_replace(path, log->data, log->length, error))
        error_set(error, "see %s", path);
    free(path);
    error_prefix(error, "the plugin did not build");
}

bool plugin_build(struct plugin_work *work, struct error *error)
{
    struct strings compilers = {0};
    plugin_list_compilers(work, &compilers);
    if (!compilers.count)
        return FAIL(error, "there is no C++ compiler to build the plugin with; install g++");
    char *output = path_join(work->scratch.path, "plugin.so");
    struct buffer log = {0};
    bool built = false;
    for (size_t i = 0; !built && i < compilers.count; i++)
        built = compile(work, compilers.items[i], output, &log);
    if (built) {
        built = file_copy(output, work->library, error);
        work->may_pass = !built;
    } else {
        keep_log(work, &log, error);
    }
    buffer_release(&log);
    free(output);
    strings_release(&compilers);
    return built;
}
