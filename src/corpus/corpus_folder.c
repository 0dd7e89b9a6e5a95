/* Folders of sources and IR. A subfolder may be an ml-compiler-opt corpus. */
#include "corpus_module.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "mlgodb/base/file.h"
#include "mlgodb/base/text.h"
#include "mlgodb/wire/json_file.h"

/* The folders above the one being read, so that a link back to one is not followed for ever. */
struct ancestor {
    struct stat status;
    const struct ancestor *parent;
};

bool module_kind_of_file(const char *name, enum module_kind *kind)
{
    static const char *const sources[] = {".c", ".cc", ".cpp", ".cxx", ".c++", ".C"};
    *kind = MODULE_SOURCE;
    for (size_t i = 0; i < COUNT_OF(sources); i++)
        if (text_ends_with(name, sources[i]))
            return true;
    *kind = MODULE_IR;
    return text_ends_with(name, ".ll") ||
           (text_ends_with(name, ".bc") && !text_ends_with(name, ".thinlto.bc"));
}

static bool list_folder(const char *folder, struct strings *entries, struct error *error)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return FAIL_ERRNO(error, "cannot read the folder %s", folder);
    for (const struct dirent *entry = readdir(listing); entry; entry = readdir(listing))
        if (entry->d_name[0] != '.')
            strings_add(entries, entry->d_name);
    closedir(listing);
    strings_sort(entries);
    return true;
}

static bool is_cycle(const struct ancestor *here)
{
    for (const struct ancestor *above = here->parent; above; above = above->parent)
        if (above->status.st_dev == here->status.st_dev &&
            above->status.st_ino == here->status.st_ino)
            return true;
    return false;
}

static bool read_described(struct corpus *corpus, const char *folder, const char *prefix,
                           struct error *error)
{
    char *path = path_join(folder, CORPUS_DESCRIPTION);
    json_t *description = json_file_read(path, error);
    bool read = description && corpus_read_description(corpus, path, description, prefix, error);
    json_decref(description);
    free(path);
    return read;
}

static bool visit(struct corpus *corpus, const char *path, const char *name,
                  const struct ancestor *parent, struct error *error)
{
    struct ancestor here = {.parent = parent};
    bool exists = stat(path, &here.status) == 0;
    if (!exists || !S_ISDIR(here.status.st_mode)) {
        /* A dangling link becomes a module that fails, so that it is not missed silently. */
        enum module_kind kind;
        if ((!exists || S_ISREG(here.status.st_mode)) && module_kind_of_file(name, &kind))
            corpus_add(corpus, name, kind, path);
        return true;
    }
    if (is_cycle(&here))
        return true;
    struct strings entries = {0};
    bool read = list_folder(path, &entries, error);
    bool described = strings_contain(&entries, CORPUS_DESCRIPTION);
    if (described)
        read = read_described(corpus, path, name, error);
    for (size_t i = 0; read && !described && i < entries.count; i++) {
        char *entry_path = path_join(path, entries.items[i]);
        char *entry_name = path_join(name, entries.items[i]);
        read = visit(corpus, entry_path, entry_name, &here, error);
        free(entry_path);
        free(entry_name);
    }
    strings_release(&entries);
    return read;
}

bool corpus_read_folder(struct corpus *corpus, const char *folder, struct error *error)
{
    return visit(corpus, folder, "", NULL, error);
}
