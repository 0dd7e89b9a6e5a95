/* Compilation databases: compile_commands.json. */
#include "corpus_module.h"

#include <stdlib.h>
#include <string.h>

#include "mlgodb/base/file.h"
#include "mlgodb/base/text.h"
#include "mlgodb/compiler/tool/tool.h"
#include "mlgodb/trace/packed.h"
#include "mlgodb/wire/json_file.h"

static const char *entry_text(const json_t *entry, const char *key)
{
    const char *text = json_string_value(json_object_get(entry, key));
    return text && *text ? text : NULL;
}

static char *entry_folder(const json_t *entry, const char *home)
{
    const char *folder = entry_text(entry, "directory");
    return folder ? path_join(home, folder) : string_copy(home);
}

static bool add_source(const json_t *entry, const char *home, struct strings *sources,
                       struct error *error)
{
    if (!entry_text(entry, "file"))
        return FAIL(error, "\"file\" is missing");
    char *folder = entry_folder(entry, home);
    char *joined = path_join(folder, entry_text(entry, "file"));
    char *tidy = path_simplify(joined);
    strings_add(sources, tidy);
    free(folder);
    free(joined);
    free(tidy);
    return true;
}

/* The length of the deepest folder that holds the database and every source, with its slash. */
static size_t common_root(const char *database, const struct strings *sources)
{
    char *root = path_simplify(database);
    size_t length = strlen(root);
    for (size_t i = 0; i < sources->count; i++)
        while (length && (root[length - 1] != '/' || strncmp(root, sources->items[i], length) != 0))
            length--;
    free(root);
    return length;
}

static bool read_command(const json_t *entry, struct strings *words, struct error *error)
{
    const json_t *arguments = json_object_get(entry, "arguments");
    const char *command = entry_text(entry, "command");
    if (arguments && !json_is_null(arguments)) {
        if (!json_to_strings(arguments, words))
            return FAIL(error, "\"arguments\" must be a list of strings");
    } else if (command && !strings_split(words, command, error)) {
        return FAIL_PREFIX(error, "\"command\"");
    }
    /* A cache would skip the compile, and a distributor would run it where the channels are not. */
    while (words->count && tool_is_cache(words->items[0]))
        strings_remove(words, 0);
    return words->count || FAIL(error, "it needs \"arguments\" or a \"command\"");
}

/* A precompiled header or module holds no code, and its size would swamp the total. */
static bool only_precompiles(const struct strings *words)
{
    for (size_t i = 1; i < words->count; i++) {
        const char *word = words->items[i];
        bool is_language = text_starts_with(word, "-x") || strcmp(words->items[i - 1], "-x") == 0;
        if ((is_language && text_ends_with(word, "-header")) || strcmp(word, "-emit-pch") == 0 ||
            strcmp(word, "--precompile") == 0)
            return true;
    }
    return false;
}

static bool add_entry(struct corpus *corpus, const json_t *entry, const char *home,
                      const char *source, size_t root, struct error *error)
{
    struct strings words = {0};
    bool read = read_command(entry, &words, error);
    if (read && !only_precompiles(&words)) {
        struct module *module =
            corpus_add(corpus, source + (source[root] ? root : 0), MODULE_ENTRY, source);
        module->folder = entry_folder(entry, home);
        module->compiler = string_copy(words.items[0]);
        strings_remove(&words, 0);
        strings_add_all(&module->flags, &words);
    }
    strings_release(&words);
    return read;
}

bool corpus_read_database(struct corpus *corpus, const char *path, const json_t *database,
                          struct error *error)
{
    char *home = path_folder(path);
    struct strings sources = {0};
    bool read = true;
    for (size_t i = 0; read && i < json_array_size(database); i++)
        read = add_source(json_array_get(database, i), home, &sources, error) ||
               FAIL_PREFIX(error, "%s: entry %zu", path, i + 1);
    size_t root = common_root(path, &sources);
    for (size_t i = 0; read && i < sources.count; i++)
        read =
            add_entry(corpus, json_array_get(database, i), home, sources.items[i], root, error) ||
            FAIL_PREFIX(error, "%s: entry %zu", path, i + 1);
    strings_release(&sources);
    free(home);
    return read;
}
