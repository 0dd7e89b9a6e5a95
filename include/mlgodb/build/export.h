/* Takes the overrides of traces out of mlgodb: to an advice file, or to stock LLVM's replay file,
 * which is then checked by building with it. */
#ifndef MLGODB_BUILD_EXPORT_H
#define MLGODB_BUILD_EXPORT_H

#include "mlgodb/compiler/driver/plan.h"
#include "mlgodb/trace/timeline.h"

enum export_format {
    EXPORT_ADVICE,
    EXPORT_REPLAY,
};

/* All that it points to must outlive the export. */
struct export_options {
    struct loop *loop;
    enum export_format format;
    const char *path;            /* for advice, NULL writes nothing */
    struct timeline *timeline;   /* of which the current branch is exported; or NULL, and then */
    const struct strings *paths; /* these are opened in turn */
    struct timeline *(*open)(const char *path, struct error *error); /* for each of those */
    double timeout;
    void (*announce)(const struct recording *recording); /* of the first compile; may be NULL */
};

/* An override that the file lacks. It owns its texts, which are safe for a terminal. */
struct omission {
    int64_t index;
    char *trace; /* NULL where there is only one */
    char *description;
    char *reason;
};

struct export_result {
    const char *failure; /* why nothing, or nothing that was checked, has been written; or NULL */
    struct buffer text;  /* of the file */
    int64_t overrides;   /* with those that are left out */
    struct omission *left_out;
    size_t left_out_count;
    size_t left_out_capacity;
    bool capped; /* a compile reached the size cap, which neither format keeps */

    struct strings flags;  /* that make a compiler read a replay file */
    size_t checked;        /* builds with them */
    size_t by_size;        /* of those, the ones whose bytes cannot be compared */
    struct strings unlike; /* a clause for each trace whose output the file will not give */
};

struct export;

struct export *export_start(const struct export_options *options);
/* NULL until it has finished. It belongs to the export. */
const struct export_result *export_result(const struct export *export);
/* Cancels it if it is still at work. Accepts NULL. */
void export_free(struct export *export);

bool export_parse_format(const char *text, enum export_format *format, struct error *error);
/* Whether the file gives all that the traces have. */
bool export_is_whole(const struct export_result *result);
/* Appends whole lines on what was written, and what was not. */
void export_describe(const struct export_options *options, const struct export_result *result,
                     struct buffer *out);

/* For the formats */

struct omission omission_of(const struct decision *decision, const char *trace);
void omission_release(struct omission *omission);
/* Takes over the omission. */
void export_omit(struct export_result *result, struct omission omission, const char *reason);
/* Counts an override. Says whether the decision is of a named call; any other is left out. */
bool export_takes(struct export_result *result, const struct decision *decision, const char *trace);
void export_result_release(struct export_result *result);

#endif
