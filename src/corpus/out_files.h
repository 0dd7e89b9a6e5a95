/* The single files of an --out folder. */
#ifndef MLGODB_CORPUS_OUT_FILES_H
#define MLGODB_CORPUS_OUT_FILES_H

#include "mlgodb/base/hash.h"
#include "mlgodb/base/strings.h"
#include "mlgodb/corpus/program.h"

/* One shard's list. It owns what it points to. */
struct manifest {
    json_t *settings;     /* what all shards of a run have in common */
    struct digest corpus; /* of the names of all modules */
    size_t shard;         /* from 1 */
    size_t shards;
    size_t total; /* of modules, in all shards */
    struct strings modules;
};

/* What a result was made from. */
struct provenance {
    struct digest settings;
    struct digest module; /* of its command and compiler; meaningful on one machine only */
};

/* Adds the paths of the folder's manifests. */
void manifest_find_all(const char *folder, struct strings *paths);
bool manifest_read(struct manifest *manifest, const char *path, struct error *error);
/* Makes the folder if need be. It removes the manifests of other runs, and sets `replacing` if
 * their results are of no use to this one. Only a search may replace a search's. */
bool manifest_write(const struct manifest *manifest, const char *folder, bool *replacing,
                    struct error *error);
void manifest_release(struct manifest *manifest);
struct digest settings_digest(const json_t *settings);
/* Appends the keys in which they differ, each after a comma unless `out` is empty. */
void settings_compare(json_t *left, json_t *right, struct buffer *out);

/* The path of a module's file, which lies inside the folder whatever the name is. */
char *out_file_path(const char *folder, const char *name, const char *extension);
/* That of a kept object, which is absolute. */
char *out_object_path(const char *folder, const char *name, enum kept_object kind);
/* Makes way for a module's new files. A trace that is `valued`, or that a person has worked on, is
 * renamed and not removed. */
bool out_files_clear(const char *folder, const char *name, bool valued, struct error *error);
/* Copies such a trace instead, so that it can be replaced in one step. */
bool out_trace_back_up(const char *path, struct error *error);

/* False where the folder has no sound result for that name. */
bool result_file_read(const char *folder, const char *name, struct module_result *result,
                      struct provenance *provenance);
bool result_file_write(const char *folder, const struct module_result *result,
                       const struct provenance *provenance, struct error *error);

/* Gives the results what out_folder_keep_link kept, or no link. */
void out_link_read(const char *folder, struct results *results);

#endif
