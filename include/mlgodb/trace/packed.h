/* Packed traces: compressed, and holding the files that they need. */
#ifndef MLGODB_TRACE_PACKED_H
#define MLGODB_TRACE_PACKED_H

#include "mlgodb/trace/timeline.h"

/* What goes into a pack beside the records. Zero-initialise it; it owns what it points to. */
struct pack_contents {
    struct names paths;   /* absolute, without "." or ".." */
    struct buffer *files; /* one for each path */
    /* The compile, as it runs in a tree of these files: its folder's path leads from the tree's
     * root, and so must those of its inputs. */
    struct strings command;
    char *obstacle;  /* why there is no such command, or NULL */
    bool sizes_only; /* its output names the input's path, so only sizes can be compared */
};

/* Takes over `content`, and leaves it empty. The path must be absolute. */
void pack_contents_add(struct pack_contents *contents, const char *path, struct buffer *content);
/* Fails for anything but a regular file. */
bool pack_contents_add_file(struct pack_contents *contents, const char *path, struct error *error);
void pack_contents_release(struct pack_contents *contents);

/* Writes the pack atomically, with every branch. A trace that is packed already keeps its own
 * contents. */
bool timeline_pack(struct timeline *timeline, const struct pack_contents *contents,
                   const char *path, bool force, struct error *error);
/* Fills a new trace with all of another but its outcomes, code and inputs. A pack's copy is
 * re-executed by `command`. */
bool timeline_copy_decisions(struct timeline *to, struct timeline *from,
                             const struct strings *command, struct error *error);

bool timeline_is_packed(const struct timeline *timeline);
/* How many files a pack holds, and why it cannot be re-executed, or NULL. */
size_t timeline_packed_files(const struct timeline *timeline, const char **obstacle);
/* Writes a pack's files under `folder`, which is the caller's and empty, and never outside it.
 * Fills in the recording to run there, which the caller releases, and makes timeline_inputs name
 * the copies. It fails, with the reason, on a pack that cannot be re-executed. */
bool timeline_unpack(struct timeline *timeline, const char *folder, struct recording *recording,
                     struct error *error);

/* Where a site's file is on the disk, or NULL. The caller frees it. */
char *timeline_find_source(const struct timeline *timeline, const char *file);
/* An absolute path with "." and ".." worked out by its spelling alone. The caller frees it. */
NEVER_NULL char *path_simplify(const char *path);

#endif
