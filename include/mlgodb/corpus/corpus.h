/* A corpus: named modules, each with the command that compiles it.
 *
 * It is read from an ml-compiler-opt corpus, a compile_commands.json or a folder of sources. */
#ifndef MLGODB_CORPUS_CORPUS_H
#define MLGODB_CORPUS_CORPUS_H

#include "mlgodb/base/hash.h"
#include "mlgodb/base/loop.h"
#include "mlgodb/corpus/flags.h"
#include "mlgodb/trace/recording.h"

struct corpus;
struct preparation;

struct corpus_options {
    const char *compiler;    /* NULL for a database's own, and otherwise the newest clang */
    struct strings override; /* flags to start from, in place of each module's own; may be empty */
    struct flag_edits edits;
    double timeout; /* seconds to make one module's bitcode; 0 for none */
};

/* It copies the options, and runs nothing. */
struct corpus *corpus_open(const char *path, const struct corpus_options *options,
                           struct error *error);
void corpus_free(struct corpus *corpus);

/* Modules are numbered in the same order on every machine. */
size_t corpus_count(const struct corpus *corpus);
const char *corpus_name(const struct corpus *corpus, size_t module);
/* Tells it from other corpora on this machine, and from itself under other flags. */
struct digest corpus_identity(const struct corpus *corpus);
/* Whether its command reads headers, as a database's does. The others compile bitcode. */
bool corpus_preprocesses(const struct corpus *corpus, size_t module);
/* Takes a name, with or without a source's extension, or benchmark://DATASET/NAME. */
bool corpus_find(const struct corpus *corpus, const char *name, size_t *module,
                 struct error *error);
/* In a compilation database, the first module that compiles a file, given by its path or by the end
 * of that. It adds the names of the file's further modules to `others`. */
bool corpus_find_source(const struct corpus *corpus, const char *file, size_t *module,
                        struct strings *others, struct error *error);

/* Sets the recording's command and folder to the module's, having first compiled a source to
 * cached bitcode behind the recording's launcher. The command names outputs that may be the user's
 * own, so it is meant for side runs.
 *
 * `done` comes from the loop, with a NULL `failure` on success, and may free the preparation. The
 * corpus and the recording must last until then. */
typedef void preparation_callback(void *data, const struct error *failure);
struct preparation *corpus_prepare(const struct corpus *corpus, size_t module,
                                   struct recording *recording, struct loop *loop,
                                   preparation_callback *done, void *data);
/* Stops it if it is unfinished. Accepts NULL. */
void preparation_free(struct preparation *preparation);

#endif
