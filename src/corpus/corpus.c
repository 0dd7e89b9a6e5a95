#include "corpus_module.h"

#include <stdlib.h>
#include <string.h>

#include "mlgodb/base/file.h"
#include "mlgodb/base/text.h"
#include "mlgodb/compiler/tool/tool.h"
#include "mlgodb/wire/json_file.h"

enum {
    MOST_TYPING_ERRORS = 3,
};

static const char what_a_corpus_is[] =
    "a corpus is a " CORPUS_DESCRIPTION
    ", a compile_commands.json, or a folder of C, C++, .ll and .bc files";

struct module *corpus_add(struct corpus *corpus, const char *name, enum module_kind kind,
                          const char *path)
{
    struct buffer unique = {0};
    text_append_safe(&unique, name);
    size_t length = unique.length;
    size_t number = corpus->names.count;
    size_t first = names_add(&corpus->names, unique.data, length);
    for (size_t taken = first; taken != number;
         taken = names_add(&corpus->names, unique.data, unique.length)) {
        buffer_truncate(&unique, length);
        buffer_printf(&unique, "#%zu", 1 + ++corpus->modules[first].namesakes);
    }
    buffer_release(&unique);
    corpus->modules =
        memory_grow(corpus->modules, &corpus->capacity, number + 1, sizeof *corpus->modules);
    corpus->modules[number] = (struct module){.kind = kind, .path = string_copy(path)};
    return &corpus->modules[number];
}

static bool read_listing(struct corpus *corpus, const char *path, struct error *error)
{
    json_t *listing = json_file_read(path, error);
    bool read = listing && (json_is_array(listing)
                                ? corpus_read_database(corpus, path, listing, error)
                                : corpus_read_description(corpus, path, listing, "", error));
    json_decref(listing);
    return read;
}

static bool read_modules(struct corpus *corpus, const char *path, struct error *error)
{
    enum module_kind kind;
    if (!folder_exists(path))
        return module_kind_of_file(path, &kind)
                   ? FAIL(error, "%s is one module; %s", path, what_a_corpus_is)
                   : read_listing(corpus, path, error);
    char *database = path_join(path, "compile_commands.json");
    char *description = path_join(path, CORPUS_DESCRIPTION);
    bool read = file_exists(database) && !file_exists(description)
                    ? read_listing(corpus, database, error)
                    : corpus_read_folder(corpus, path, error);
    free(database);
    free(description);
    return read;
}

static bool choose_compiler(struct corpus *corpus, const char *given, struct error *error)
{
    if (!given && corpus->modules[0].compiler)
        return true;
    /* A database's modules are compiled in folders of their own. */
    corpus->compiler = !given               ? tool_newest_clang()
                       : strchr(given, '/') ? path_absolute(given)
                                            : string_copy(given);
    corpus->options.compiler = corpus->compiler;
    char *path = path_find_program(corpus->compiler, NULL);
    bool found = path != NULL;
    free(path);
    return found ||
           FAIL(error, "cannot find the compiler %s; name one with --compiler", corpus->compiler);
}

struct corpus *corpus_open(const char *path, const struct corpus_options *options,
                           struct error *error)
{
    struct corpus *corpus = memory_allocate(1, sizeof *corpus);
    corpus->options.timeout = options->timeout;
    strings_add_all(&corpus->options.override, &options->override);
    flag_edits_copy(&corpus->options.edits, &options->edits);

    /* Links are followed only for a folder: a linked database keeps its own relative paths. */
    char *absolute = folder_exists(path) ? realpath(path, NULL) : path_absolute(path);
    bool opened = absolute ? read_modules(corpus, absolute, error)
                           : FAIL_ERRNO(error, "cannot open %s", path);
    free(absolute);
    if (opened && !corpus->names.count)
        opened = FAIL(error, "%s has no modules; %s", path, what_a_corpus_is);
    if (opened && choose_compiler(corpus, options->compiler, error))
        return corpus;
    corpus_free(corpus);
    return NULL;
}

void corpus_free(struct corpus *corpus)
{
    if (!corpus)
        return;
    for (size_t i = 0; i < corpus->names.count; i++) {
        struct module *module = &corpus->modules[i];
        free(module->path);
        free(module->folder);
        free(module->compiler);
        strings_release(&module->flags);
    }
    free(corpus->modules);
    free(corpus->compiler);
    names_release(&corpus->names);
    strings_release(&corpus->options.override);
    flag_edits_release(&corpus->options.edits);
    free(corpus);
}

size_t corpus_count(const struct corpus *corpus)
{
    return corpus->names.count;
}

const char *corpus_name(const struct corpus *corpus, size_t module)
{
    return corpus->names.items[module].text;
}

struct digest corpus_identity(const struct corpus *corpus)
{
    const struct corpus_options *options = &corpus->options;
    const struct strings *lists[] = {&options->override, &options->edits.added,
                                     &options->edits.deleted, &options->edits.replaced};
    struct buffer text = {0};
    buffer_printf(&text, "%s\n", corpus->compiler ? corpus->compiler : "");
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        strings_quote(lists[i], &text);
        buffer_append_byte(&text, '\n');
    }
    for (const struct module *module = corpus->modules;
         module < corpus->modules + corpus_count(corpus); module++) {
        buffer_printf(&text, "%s\n%s\n", module->path, module->folder ? module->folder : "");
        strings_quote(&module->flags, &text);
    }
    struct digest digest = digest_bytes(text.data, text.length);
    buffer_release(&text);
    return digest;
}

bool corpus_preprocesses(const struct corpus *corpus, size_t module)
{
    return corpus->modules[module].kind == MODULE_ENTRY;
}

static bool adds_extension(const char *name, const char *stem)
{
    enum module_kind kind;
    return text_starts_with(name, stem) && name + strlen(stem) == strrchr(name, '.') &&
           module_kind_of_file(name, &kind);
}

static bool fail_with_nearest(const struct corpus *corpus, const char *name, struct error *error)
{
    const char *nearest = NULL;
    size_t least = MOST_TYPING_ERRORS + 1;
    for (size_t i = 0; i < corpus_count(corpus); i++) {
        const char *other = corpus_name(corpus, i);
        size_t distance = strcmp(path_base(other), name) == 0 ? 0 : text_distance(name, other);
        if (distance < least) {
            least = distance;
            nearest = other;
        }
    }
    if (nearest)
        return FAIL(error, "the corpus has no module '%s'; did you mean '%s'?", name, nearest);
    return FAIL(error, "the corpus has no module '%s'; its first is '%s'", name,
                corpus_name(corpus, 0));
}

bool corpus_find(const struct corpus *corpus, const char *name, size_t *module, struct error *error)
{
    static const char scheme[] = "benchmark://";
    if (text_starts_with(name, scheme))
        name += strlen(scheme);
    ptrdiff_t found = names_find(&corpus->names, name, strlen(name));
    bool exact = found >= 0;
    for (size_t i = 0; !exact && i < corpus_count(corpus); i++) {
        if (!adds_extension(corpus_name(corpus, i), name))
            continue;
        if (found >= 0)
            return FAIL(error, "'%s' could be '%s' or '%s'; add the extension", name,
                        corpus_name(corpus, (size_t)found), corpus_name(corpus, i));
        found = (ptrdiff_t)i;
    }
    if (found < 0)
        return fail_with_nearest(corpus, name, error);
    *module = (size_t)found;
    return true;
}
