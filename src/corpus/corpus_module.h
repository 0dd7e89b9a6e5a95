/* What the readers of corpora share: one reader for each kind, which adds its modules. */
#ifndef MLGODB_CORPUS_CORPUS_MODULE_H
#define MLGODB_CORPUS_CORPUS_MODULE_H

#include <jansson.h>

#include "mlgodb/base/names.h"
#include "mlgodb/corpus/corpus.h"

#define CORPUS_DESCRIPTION "corpus_description.json"

enum module_kind {
    MODULE_DESCRIBED, /* of an ml-compiler-opt corpus */
    MODULE_ENTRY,     /* of a compilation database */
    MODULE_SOURCE,
    MODULE_IR,
};

/* It owns what it points to. */
struct module {
    enum module_kind kind;
    char *path;           /* of its input, absolute; a described module's lacks the extension */
    char *folder;         /* NULL for the current one */
    char *compiler;       /* NULL unless it names its own */
    struct strings flags; /* an entry's, or a description's override */
    bool thinlto;
    size_t namesakes; /* later modules that were given its name with a number */
};

struct corpus {
    struct corpus_options options; /* its compiler is `compiler` */
    char *compiler;
    struct names names;
    struct module *modules; /* one for each name */
    size_t capacity;
};

/* Makes the name printable and unique. The pointer lasts until the next addition. */
struct module *corpus_add(struct corpus *corpus, const char *name, enum module_kind kind,
                          const char *path);
/* False for a file that is neither C, C++ nor IR. */
bool module_kind_of_file(const char *name, enum module_kind *kind);

/* Paths are absolute. `prefix`, which may be empty, is the folder's part of each name. */
bool corpus_read_description(struct corpus *corpus, const char *path, const json_t *description,
                             const char *prefix, struct error *error);
bool corpus_read_database(struct corpus *corpus, const char *path, const json_t *database,
                          struct error *error);
bool corpus_read_folder(struct corpus *corpus, const char *folder, struct error *error);

/* Adds the flags that a described module starts from. */
bool description_flags(const struct module *module, struct strings *flags, struct error *error);
/* Takes out the flags that belong to the build from which the module was extracted. */
void description_clean(struct strings *flags);

#endif
