/* Finding tools by their names. */
#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include "examine.h"
#include "mlgodb/base/file.h"
#include "mlgodb/compiler/tool/tool.h"

/* Whether `part` stands between dashes in the program's name. */
static bool name_has_part(const char *program, const char *part)
{
    char *name = string_format("-%s-", path_base(program));
    char *wanted = string_format("-%s-", part);
    bool found = strstr(name, wanted) != NULL;
    free(wanted);
    free(name);
    return found;
}

enum tool_kind tool_kind_by_name(const char *program)
{
    static const struct {
        const char *part;
        enum tool_kind kind;
    } names[] = {
        {"clang", TOOL_CLANG}, {"clang++", TOOL_CLANG}, {"opt", TOOL_OPT},     {"llc", TOOL_LLC},
        {"ld.lld", TOOL_LLD},  {"lld", TOOL_LLD},       {"rustc", TOOL_RUSTC},
    };
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (name_has_part(program, names[i].part))
            return names[i].kind;
    return TOOL_KINDS;
}

bool tool_name_is_known(const char *program)
{
    static const char *const others[] = {"cc", "c++", "gcc", "g++"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (name_has_part(program, others[i]))
            return true;
    return tool_kind_by_name(program) != TOOL_KINDS;
}

char *tool_find_beside(const char *program, const char *name)
{
    char *folder = path_folder(program);
    char *path = path_join(folder, name);
    char *found = path_find_program(path, NULL);
    free(path);
    free(folder);
    return found;
}

char *tool_find_sibling(const struct tool *tool, const char *name)
{
    char *numbered = string_format("%s-%d", name, tool->major);
    char *found = tool->real_path ? tool_find_beside(tool->real_path, name) : NULL;
    if (!found)
        found = path_find_program(numbered, NULL);
    if (!found)
        found = path_find_program(name, NULL);
    free(numbered);
    return found;
}

/* NAME, or NAME- and a version. */
static bool is_tool_named(const char *path, const char *name)
{
    const char *version = path_base(path) + strlen(name);
    return !*version ||
           (version[0] == '-' && version[1] && !version[1 + strspn(version + 1, "0123456789.")]);
}

static void search_folder(const char *folder, const char *name, struct strings *seen,
                          struct strings *paths)
{
    char *pattern = string_format("%s/%s*", folder, name);
    glob_t found = {0};
    size_t count = glob(pattern, 0, NULL, &found) == 0 ? found.gl_pathc : 0;
    for (size_t i = 0; i < count; i++) {
        const char *path = found.gl_pathv[i];
        char *program = is_tool_named(path, name) ? path_find_program(path, NULL) : NULL;
        char *real = program ? realpath(program, NULL) : NULL;
        char *identity = real ? string_format("%s %s", name, real) : NULL;
        if (identity && !strings_contain(seen, identity) && !strstr(path_base(real), "ccache")) {
            strings_add(seen, identity);
            strings_add(paths, path);
        }
        free(identity);
        free(real);
        free(program);
    }
    globfree(&found);
    free(pattern);
}

void tool_search(struct strings *paths)
{
    static const char *const names[] = {"clang", "opt", "llc", "ld.lld", "rustc"};
    struct strings seen = {0};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *search = getenv("PATH");
        char *folders = string_format("%s:/usr/lib/llvm-*/bin", search ? search : "/usr/bin");
        for (char *rest = folders, *folder; (folder = strsep(&rest, ":"));)
            if (folder[0] == '/')
                search_folder(folder, names[i], &seen, paths);
        free(folders);
    }
    strings_release(&seen);
}

char *tool_newest_clang(void)
{
    for (int release = 99; release >= FIRST_WITH_CHANNELS; release--) {
        char *name = string_format("clang-%d", release);
        char *path = path_find_program(name, NULL);
        bool found = path != NULL;
        free(path);
        if (found)
            return name;
        free(name);
    }
    return string_copy("clang");
}
