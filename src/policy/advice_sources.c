#include "advice_sources.h"

#include <stdlib.h>
#include <string.h>

#include "mlgodb/base/file.h"
#include "mlgodb/base/text.h"

/* A source that is itself a link goes by its own name. */
static char *resolve(const char *folder, const char *name)
{
    char *joined = path_join(folder, name);
    char *parent = path_folder(joined);
    char *real = realpath(parent, NULL);
    char *path = real ? path_join(real, path_base(joined)) : string_copy(joined);
    free(real);
    free(parent);
    free(joined);
    return path;
}

void sources_of_command(const struct recording *recording, struct strings *paths)
{
    static const char *const endings[] = {".c",    ".cc", ".cpp", ".cxx", ".c++", ".C",
                                          ".cppm", ".m",  ".mm",  ".cu",  ".hip", ".i",
                                          ".ii",   ".rs", ".ll",  ".bc"};
    const struct strings *words = &recording->command;
    for (size_t i = 1; i < words->count; i++) {
        const char *word = words->items[i];
        const char *before = words->items[i - 1];
        if (*word == '-' || strcmp(before, "-o") == 0 || strcmp(before, "-include") == 0 ||
            strcmp(before, "-main-file-name") == 0)
            continue;
        for (size_t k = 0; k < COUNT_OF(endings); k++) {
            if (!text_ends_with(word, endings[k]))
                continue;
            char *path = resolve(recording->folder, word);
            strings_add(paths, path);
            free(path);
        }
    }
}

char *source_of_site(const struct recording *recording, const struct strings *named,
                     const struct site *site)
{
    const char *folder = recording ? recording->folder : NULL;
    if (site->source)
        return resolve(folder, site->source);
    if (named->count == 1)
        return string_copy(*named->items);
    char *path = site->file ? resolve(folder, site->file) : NULL;
    if (path && (!named->count || strings_contain(named, path)))
        return path;
    free(path);
    return string_copy("");
}

/* How much of the path names the repository that holds it, with its slash; or 0. */
static size_t measure_root(const char *path)
{
    for (size_t length = strlen(path); length--;) {
        if (path[length] != '/' || !length)
            continue;
        char *mark = string_format("%.*s/.git", (int)length, path);
        bool found = file_exists(mark) || folder_exists(mark);
        free(mark);
        if (found)
            return length + 1;
    }
    return 0;
}

char *source_shorten(const struct recording *recording, const char *path)
{
    if (!*path)
        return string_copy("*");
    size_t root = measure_root(path);
    if (root)
        return string_copy(path + root);
    char *folder = resolve(recording->folder, ".");
    size_t common = 0;
    while (path[common] && path[common] == folder[common])
        common++;
    common += !folder[common] && path[common] == '/';
    while (common && path[common - 1] != '/')
        common--;
    free(folder);
    return string_copy(common > 1 ? path + common : path_base(path));
}

bool source_matches(const char *glob, const char *path)
{
    if (!*path)
        return strcmp(glob, "*") == 0;
    if (!path_end_matches(glob, path))
        return false;
    /* Where a repository has both util.c and lib/util.c, the first means the one at its root. */
    size_t root = measure_root(path);
    char *meant = string_format("%.*s%s", (int)root, path, glob);
    bool is_another = root && file_exists(meant) && !file_is_same(meant, path);
    free(meant);
    return !is_another;
}
