/* ml-compiler-opt's corpora: a description, and NAME.bc and NAME.cmd for each module. */
#include "corpus_module.h"

#include <stdlib.h>
#include <string.h>

#include "mlgodb/base/file.h"
#include "mlgodb/wire/json_file.h"

enum {
    MOST_COMMAND_BYTES = 16 << 20
};

static bool read_override(const struct corpus *corpus, const json_t *description,
                          struct strings *override, struct error *error)
{
    const json_t *given = json_object_get(description, "global_command_override");
    if (!given || json_is_null(given))
        return true;
    if (!json_to_strings(given, override))
        return FAIL(error, "\"global_command_override\" must be a list of strings");
    if (strings_contain(override, "<UNSPECIFIED>") && !corpus->options.override.count)
        return FAIL(error, "\"global_command_override\" is <UNSPECIFIED>; fill it in, or give the "
                           "flags with --flags");
    return true;
}

static bool read_names(const json_t *description, struct strings *names, struct error *error)
{
    if (!json_to_strings(json_object_get(description, "modules"), names))
        return FAIL(error, "\"modules\" must be a list of names");
    return !strings_contain(names, "") || FAIL(error, "\"modules\" holds an empty name");
}

static bool read_thinlto(const json_t *description, bool *thinlto, struct error *error)
{
    const json_t *given = json_object_get(description, "has_thinlto");
    *thinlto = json_is_true(given);
    return json_is_boolean(given) || FAIL(error, "\"has_thinlto\" must be true or false");
}

bool corpus_read_description(struct corpus *corpus, const char *path, const json_t *description,
                             const char *prefix, struct error *error)
{
    struct strings names = {0};
    struct strings override = {0};
    bool thinlto = false;
    bool read = read_names(description, &names, error) &&
                read_thinlto(description, &thinlto, error) &&
                read_override(corpus, description, &override, error);
    char *folder = path_folder(path);
    for (size_t i = 0; read && i < names.count; i++) {
        char *name = path_join(prefix, names.items[i]);
        char *stem = path_join(folder, names.items[i]);
        struct module *module = corpus_add(corpus, name, MODULE_DESCRIBED, stem);
        module->thinlto = thinlto;
        strings_add_all(&module->flags, &override);
        free(name);
        free(stem);
    }
    free(folder);
    strings_release(&names);
    strings_release(&override);
    return read || FAIL_PREFIX(error, "%s", path);
}

bool description_flags(const struct module *module, struct strings *flags, struct error *error)
{
    if (module->flags.count) {
        strings_add_all(flags, &module->flags);
        return true;
    }
    char *path = string_format("%s.cmd", module->path);
    struct buffer content = {0};
    bool read = file_read(path, MOST_COMMAND_BYTES, &content, error);
    if (read && strcmp(buffer_text(&content), "-cc1") != 0)
        read = FAIL(error, "%s does not start with -cc1 and a NUL", path);
    /* An editor may have added a line ending. */
    while (read && strchr("\r\n", content.data[content.length - 1]))
        buffer_truncate(&content, content.length - 1);
    for (size_t at = 0; read && at < content.length; at += strlen(content.data + at) + 1)
        strings_add(flags, content.data + at);
    buffer_release(&content);
    free(path);
    return read;
}

void description_clean(struct strings *flags)
{
    static const char *const stale[] = {"-fembed-bitcode", "-fthinlto-index", "-split-dwarf-file",
                                        "-split-dwarf-output", "--warning-suppression-mappings"};
    for (size_t i = 0; i < COUNT_OF(stale); i++)
        flags_delete(flags, stale[i], NULL);
}
