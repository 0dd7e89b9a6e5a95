/* The recordings that a command line names: one file, several, or the modules of results folders.
 *
 * One file is a collection of one member without a name, and is open throughout. Of several, only
 * one is open at a time, and one that cannot be used is named on stderr and left out whole. */
#ifndef MLGODB_SRC_CLI_COLLECTION_H
#define MLGODB_SRC_CLI_COLLECTION_H

#include "mlgodb/cli/common.h"

struct member {
    char *name;            /* the module's, or the path as given; NULL for a lone file */
    char *path;            /* NULL if there is no file */
    char *problem;         /* why it is left out, or NULL */
    struct timeline *kept; /* a lone file's, or a pipe's, which cannot be read twice */
    int64_t decisions;
    bool in_folder;
};

/* Zero-initialise it. It owns what it points to, but for `branch`. */
struct collection {
    const char *branch; /* from --branch, or NULL */
    const char *label;  /* goes before a member's name in warnings; may be NULL */
    bool several;
    struct member *members; /* a folder's are in the order of their names */
    size_t count;
    size_t capacity;
    size_t left_out;
    bool troubled; /* something was left out for a worse reason than that it did not compile */
    struct names remarks;
    size_t *repeats; /* one for each of those */
    struct names headers;
    struct schema **schemas; /* one for each of those */
};

bool collection_is_folder(const char *path);
/* As --branch says; `name` may be NULL. */
bool collection_select_branch(struct timeline *timeline, const char *name, struct error *error);

/* Looks into each, to learn its headers and whether it is sound. Without a path it takes the latest
 * trace. The caller closes it, even on failure. */
bool collection_open(struct collection *collection, char *const *paths, size_t count,
                     struct error *error);
/* Only finds the members, as several, and opens none. */
bool collection_list(struct collection *collection, char *const *paths, size_t count,
                     struct error *error);
/* Returns the status, which is EXIT_TROUBLE if the results lack something damaged. */
int collection_close(struct collection *collection, int status);
/* The distinct headers of all that was sound. */
const struct schema *const *collection_schemas(const struct collection *collection);

/* NULL for a member that is left out. Give the timeline back with member_close. */
struct timeline *member_open(struct collection *collection, struct member *member);
void member_close(const struct member *member, struct timeline *timeline);
/* For a member that turns out to be of no use. For a lone file it only returns false. */
bool member_leave_out(struct collection *collection, struct member *member,
                      const struct error *reason);

/* Fails if all are left out. */
bool collection_check_any(const struct collection *collection, struct error *error);

/* Says something of a member on stderr. What was said of another is only counted, for the close. */
void member_remark(struct collection *collection, const struct member *member, const char *text);
/* As decision_describe, after the member's name if it has one. */
void member_describe(const struct member *member, const struct decision *decision,
                     struct buffer *out);
/* The keys "module_name", if it has one, "context", "site", and for the allocator "range". */
void member_format_place(const struct member *member, const struct decision *decision,
                         struct buffer *out);
/* A list with the name of each and the reason, which the caller owns. */
json_t *collection_left_out(const struct collection *collection);
/* Both print nothing for a lone file. One is a last line, which counts the modules. The other is
 * the keys "module_count" and "left_out", each after a comma. */
void collection_print_count(const struct collection *collection);
void collection_print_json(const struct collection *collection);

#endif
