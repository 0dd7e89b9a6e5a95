/* Finds the entry of a compilation database that a user means by a file's name. */
#include "corpus_module.h"

#include <stdlib.h>
#include <string.h>

#include "mlgodb/base/file.h"
#include "mlgodb/base/text.h"

typedef bool module_test(const struct corpus *corpus, size_t module, const char *file);

static bool is_the_file(const struct corpus *corpus, size_t module, const char *file)
{
    return file_is_same(corpus->modules[module].path, file);
}

static bool ends_with_names(const char *path, const char *end)
{
    size_t length = strlen(path);
    return text_ends_with(path, end) &&
           (length == strlen(end) || path[length - strlen(end) - 1] == '/');
}

static bool has_that_end(const struct corpus *corpus, size_t module, const char *file)
{
    return ends_with_names(corpus->modules[module].path, file) ||
           ends_with_names(corpus_name(corpus, module), file);
}

static bool explain_absence(const struct corpus *corpus, const char *file, struct error *error)
{
    const char *nearest = NULL;
    size_t least = 3;
    for (size_t i = 0; i < corpus_count(corpus); i++) {
        size_t distance = text_distance(path_base(file), path_base(corpus->modules[i].path));
        if (distance < least) {
            least = distance;
            nearest = corpus->modules[i].path;
        }
    }
    enum module_kind kind;
    if (file_exists(file) && !module_kind_of_file(file, &kind))
        return FAIL(error, "no command compiles %s; name a source file, not a header or an object",
                    file);
    if (nearest)
        return FAIL(error, "no command compiles %s; did you mean %s?", file, nearest);
    return FAIL(error, "no command compiles %s", file);
}

bool corpus_find_source(const struct corpus *corpus, const char *file, size_t *module,
                        struct strings *others, struct error *error)
{
    if (corpus->modules[0].kind != MODULE_ENTRY)
        return FAIL(error, "this is not a compilation database");
    /* A file that exists is never taken for its namesake in another folder. */
    module_test *test = file_exists(file) ? is_the_file : has_that_end;
    const char *first = NULL;
    for (size_t i = 0; i < corpus_count(corpus); i++) {
        const char *path = corpus->modules[i].path;
        if (!test(corpus, i, file))
            continue;
        if (!first) {
            first = path;
            *module = i;
        } else if (strcmp(first, path) == 0 || file_is_same(first, path)) {
            strings_add(others, corpus_name(corpus, i));
        } else {
            return FAIL(error, "%s could be %s or %s", file, first, path);
        }
    }
    return first || explain_absence(corpus, file, error);
}
