/* What the files that make up a timeline share. */
#ifndef MLGODB_TRACE_PRIVATE_H
#define MLGODB_TRACE_PRIVATE_H

#include "codec.h"
#include "segment.h"
#include "spool.h"

struct log;

/* What `pack` added to a trace. */
struct packing {
    bool present;
    char *obstacle;     /* why it cannot be re-executed, or NULL */
    struct names paths; /* of the files that it holds */
    uint64_t *offsets;  /* of each one's record */
    struct strings command;
    struct inputs originals; /* once timeline_inputs names the unpacked copies */
};

struct notes {
    struct note *items;
    size_t count;
    size_t capacity;
};

/* The lines of one source file that sites point to. */
struct marked_file {
    const char *digest; /* NULL until its marks are recorded */
    struct names lines; /* each an int64_t */
    uint64_t *marks;    /* one for each line */
    bool has_unmarked;
};

struct marked_files {
    struct names names;
    struct marked_file *items;
};

/* Where else sources are looked for, and those that have been read. */
struct sources {
    struct strings folders;
    struct names names;
    struct source_text **texts; /* one for each name */
};

struct timeline {
    enum timeline_kind kind;
    char *path;
    char *warning;
    struct storage storage;
    struct timeline *parent; /* of a derived one */

    /* While it is being opened. */
    struct spool *spool;
    uint64_t scanned; /* the end of what is indexed */
    bool indexing;
    bool closed; /* the last record so far ends a session */
    bool damaged;
    struct log *log; /* NULL for a trace */

    bool writable;
    bool durable;      /* advice must reach the file at once */
    bool touched;      /* it holds advice given by hand, or a note */
    int closed_branch; /* the current one, according to the index */

    struct segment **segments;
    size_t segment_count;
    size_t segment_capacity;
    struct segment *current;

    struct schema **schemas;
    size_t schema_count;
    struct names header_lines; /* one for each schema */
    size_t schema_capacity;
    struct outcome **outcomes; /* also those that were superseded, which callers may still hold */
    size_t outcome_count;
    size_t outcome_capacity;
    struct notes notes;
    struct notes side_notes; /* those that are kept outside the file */
    char *side_name;         /* of the file that keeps them; NULL for a pipe */
    uint64_t *general;       /* the offsets of the records that are not about one decision */
    size_t general_count;
    size_t general_capacity;

    bool has_recording;
    struct recording recording;
    struct inputs inputs;
    const struct outcome *baseline;
    struct packing packing;
    struct marked_files marked;
    struct sources sources;
    struct names strings;

    struct buffer reading; /* the record that was read last */
    struct buffer writing; /* the record that is being made */
    struct decision scratch;
};

/* timeline.c */

/* An empty trace in memory. `name` is for messages. */
struct timeline *timeline_new(const char *name, struct timeline *parent, int64_t start);
/* Frees it without writing anything. */
void timeline_free(struct timeline *timeline);
/* Drops all that was learnt from the records. */
void timeline_reset(struct timeline *timeline);
/* The timeline that a derived one comes from in the end. */
struct timeline *timeline_root(const struct timeline *timeline);
/* The number of the schema with that header line, or -1. */
ptrdiff_t timeline_find_schema(const struct timeline *timeline, const char *line);
/* Takes over the caller's reference. */
size_t timeline_add_schema(struct timeline *timeline, struct schema *schema);

/* sources.c */

void sources_release(struct sources *sources);

/* open.c */

bool timeline_index_all(struct timeline *timeline, struct error *error);

/* create.c */

/* A writable trace without records. It takes over the descriptor, which may be -1. */
struct timeline *timeline_new_trace(const char *name, int descriptor);
/* Fills the file and closes the descriptor, also on failure. `name` is for messages. */
typedef bool trace_writer(struct timeline *timeline, int descriptor, const char *name,
                          struct error *error);
bool trace_write_atomically(struct timeline *timeline, const char *path, bool force,
                            trace_writer *writer, struct error *error);

/* read.c */

/* A decision on the way from a segment to the root. Its strings are those of `reader`. */
bool segment_get(struct segment *segment, int64_t index, struct timeline *reader,
                 struct decision *decision, struct error *error);
/* The fields after the branch and the index, in `reading` of the owner's timeline. The record must
 * exist. */
bool segment_read(struct segment *owner, int64_t index, enum part part, struct fields *fields,
                  struct error *error);

/* apply.c */

/* Takes a record into account, whether just read or just written. False if it makes no sense.
 * The index gives only the general ones. */
bool timeline_apply(struct timeline *timeline, const struct record *record, bool from_index);

/* write.c */

/* Starts a record in `writing`, and returns that. */
struct buffer *timeline_begin(struct timeline *timeline, enum record_type type);
/* Appends and applies it; with `flush`, only if it reaches the file. */
bool timeline_commit(struct timeline *timeline, bool flush, struct error *error);

/* index.c */

/* Appends the marks that are due, the index and the record that ends a session. */
bool index_write(struct timeline *timeline, struct error *error);
/* False, leaving the timeline empty, unless the trace ends with a sound index. */
bool index_load(struct timeline *timeline);

/* keys.c */

/* Call it once a decision has its first site. */
void keys_add_site(struct segment *owner, int64_t index);
void keys_forget(struct segment *segment);

/* marks.c */

void marked_files_release(struct marked_files *files);
/* Call it for each site that is written; marks_write then records the marks of their lines. */
void marks_note_site(struct timeline *timeline, const struct site *site);
bool marks_write(struct timeline *timeline, struct error *error);
bool marks_apply(struct timeline *timeline, struct fields *fields);

/* notes.c */

void notes_add(struct notes *notes, struct note note);
/* Reads the side notes of an opened file. */
void notes_load(struct timeline *timeline);
/* Records side notes in a writable trace. */
bool notes_adopt(struct timeline *timeline, const struct notes *notes, struct error *error);

/* packed.c */

/* Copies all but the index, and the recording if `to` has one, and selects the same branch. */
bool timeline_copy_records(struct timeline *to, struct timeline *from, struct error *error);

/* store.c */

/* Makes it if need be. The caller frees it. */
char *store_folder(struct error *error);

/* log.c */

struct log *log_new(void);
void log_free(struct log *log);
/* Indexes the next part of the storage. */
bool log_index_more(struct timeline *timeline, struct error *error);
/* Call it at the end of the input, or after damage. False if the log is cut off. */
bool log_finish(struct timeline *timeline);
int64_t log_answered(const struct log *log);
/* Fills in all but the default. It leaves room in the storage for that. */
bool log_get(struct timeline *timeline, int64_t index, struct decision *decision,
             struct error *error);

/* lock.c: a trace has one writer, and is not pruned while anyone has it open. */

void lock_for_reading(int descriptor);
/* False if someone else is writing. */
bool lock_for_writing(int descriptor);
bool lock_has_writer(int descriptor);
bool lock_has_others(int descriptor);

#endif
