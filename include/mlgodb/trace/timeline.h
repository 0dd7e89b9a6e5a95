/* The list of decisions in a trace, a training log or a saved stream, read through an index.
 *
 * Reading and writing concern the current branch. Returned pointers belong to the timeline. Those
 * to strings, schemas, outcomes and the recording last until it closes; those to list entries,
 * until the next write. */
#ifndef MLGODB_TRACE_TIMELINE_H
#define MLGODB_TRACE_TIMELINE_H

#include "mlgodb/trace/decision.h"
#include "mlgodb/trace/inputs.h"
#include "mlgodb/trace/outcome.h"
#include "mlgodb/trace/recording.h"

struct timeline;

enum timeline_kind {
    TIMELINE_TRACE,
    TIMELINE_LOG,
    TIMELINE_STREAM,
};

struct branch {
    int parent;    /* -1 for the first, which is number 0 */
    int64_t start; /* the first decision whose advice is its own */
    int64_t count;
    const struct outcome
        *outcome; /* the latest recorded; NULL if none, or if the compile went on */
};

/* A trace opens at the first note that starts with this. */
#define NOTE_CULPRIT "culprit found by bisect"
/* Or, before any of those, at the last that starts with this. */
#define NOTE_COSTLIEST "costliest override found by blame"

struct note {
    int branch;
    int64_t index;
    const char *text;
};

/* Opening and closing */

/* Tells the kind by content, also through gzip; "-" is standard input. It runs nothing. A trace
 * opens on the branch that was current last. */
struct timeline *timeline_open(const char *path, struct error *error);
/* The same, but indexes only the start of a large file, and checks the records of a large trace
 * only as they are read. While timeline_progress is below 1,
 * timeline_index_more adds a few milliseconds' worth of decisions. */
struct timeline *timeline_open_lazily(const char *path, struct error *error);
bool timeline_index_more(struct timeline *timeline, struct error *error);
double timeline_progress(const struct timeline *timeline);

/* Starts a trace; with a NULL path, in an unlinked file. Only `force` replaces a file. */
struct timeline *timeline_create(const char *path, bool force, const struct recording *recording,
                                 struct error *error);
/* Lets an opened trace be written to, keeping every whole record. It fails on a trace that is
 * compressed, read-only, damaged before its end or being written by another mlgodb. */
bool timeline_make_writable(struct timeline *timeline, struct error *error);
/* A private timeline for a side run, which starts with the first `count` decisions of the parent's
 * current branch, all answered. It costs the same for any count. The parent must outlive it, and
 * may go on growing and branching. Indexes, the recording and the inputs are the parent's. Sites
 * and other details that are set on the parent's part are ignored. */
struct timeline *timeline_derive(struct timeline *parent, int64_t count, struct error *error);
/* One branch's decisions, to read or to derive from, while the timeline stays on its own. Close it
 * before the timeline. */
struct timeline *timeline_view(struct timeline *timeline, int branch);
/* Writes the current branch as a trace of its own, atomically. */
bool timeline_save(struct timeline *timeline, const char *path, bool force, struct error *error);
/* Whether any mlgodb, this one included, has the file open. */
bool timeline_is_open(const char *path);
/* Ends a written trace with its index. The timeline is freed even on failure. Accepts NULL. */
bool timeline_close(struct timeline *timeline, struct error *error);

/* Reading */

enum timeline_kind timeline_kind(const struct timeline *timeline);
/* NULL for an unlinked file. */
const char *timeline_path(const struct timeline *timeline);
/* Says that the file is cut off or was not closed; NULL if it is whole. */
const char *timeline_warning(const struct timeline *timeline);
/* Whether the warning is of a damaged record, after which there may have been more. */
bool timeline_is_damaged(const struct timeline *timeline);
/* NULL unless it is a trace. */
const struct recording *timeline_recording(const struct timeline *timeline);
struct inputs *timeline_inputs(struct timeline *timeline);

int64_t timeline_count(const struct timeline *timeline);
/* How many decisions have advice. In a trace only the last can lack it. */
int64_t timeline_answered(const struct timeline *timeline);
bool timeline_get(struct timeline *timeline, int64_t index, struct decision *decision,
                  struct error *error);
/* The distinct headers so far, on any branch. */
size_t timeline_schema_count(const struct timeline *timeline);
const struct schema *timeline_schema(const struct timeline *timeline, size_t number);
const struct schema *const *timeline_schemas(const struct timeline *timeline);
/* A mask of their advisors. */
unsigned timeline_advisors(const struct timeline *timeline);

/* A hash of the advice of the first `count` decisions. Where two timelines of one command agree on
 * it, their compilers are in the same state at decision `count`. Constant time, amortised. */
uint64_t timeline_path_hash(struct timeline *timeline, int64_t count);
/* These replace `key` with text that identifies a decision across compiles, and ends in a space
 * and a number. They take constant time, amortised.
 *
 * Its position: advisor, module, context, which visit of that context, and number. */
void timeline_position_key(struct timeline *timeline, const struct decision *decision,
                           struct buffer *key);
/* Its site: module, caller, callee (both less any .llvm.N) and occurrence. Without a site it gives
 * the position, and false if the decision should have had one. */
bool timeline_key(struct timeline *timeline, int64_t index, struct buffer *key);
/* The last decision before that one, which must exist, whose key differs only in the occurrence;
 * or -1. */
int64_t timeline_earlier_call(struct timeline *timeline, int64_t index);

/* The code behind a decision, if someone has looked at it; or NULL. For the allocator it is what
 * range_instructions_parse reads, and for a call what call_code_parse does. */
const char *timeline_instructions(const struct timeline *timeline, int64_t index);
/* All that the compiler printed on this branch. */
const struct buffer *timeline_output(struct timeline *timeline);
const struct outcome *timeline_outcome(const struct timeline *timeline);
const struct outcome *timeline_baseline(const struct timeline *timeline);
size_t timeline_note_count(const struct timeline *timeline);
const struct note *timeline_note(const struct timeline *timeline, size_t number);
/* Appends a source file named by a site, from a packed trace or else from the disk. */
bool timeline_read_source(struct timeline *timeline, const char *file, struct buffer *out,
                          struct error *error);

int timeline_branch_count(const struct timeline *timeline);
int timeline_current_branch(const struct timeline *timeline);
struct branch timeline_branch(const struct timeline *timeline, int number);
/* Nothing is written. */
void timeline_select_branch(struct timeline *timeline, int number);

/* Writing. Records may wait in memory until timeline_advise, timeline_flush or the close. */

/* Adds a decision, once all earlier ones are answered. */
bool timeline_observe(struct timeline *timeline, const struct observation *observation,
                      struct error *error);
/* Answers the last decision. When it returns, the advice is in the file. `suggested` may be NULL.
 */
bool timeline_advise(struct timeline *timeline, const void *advice, const void *suggested,
                     const char *by, struct error *error);
/* What is learnt later about any decision, also one that a parent branch owns. A site that is
 * already recorded with as much detail is not written again. */
bool timeline_set_site(struct timeline *timeline, int64_t index, const struct site *site,
                       struct error *error);
bool timeline_set_block_count(struct timeline *timeline, int64_t index, int64_t count,
                              struct error *error);
/* The first that is given stands, except that a `nameless` subject gives way to any other. */
bool timeline_set_subject(struct timeline *timeline, int64_t index, const char *subject,
                          bool nameless, struct error *error);
/* A longer one, which counts more, takes the place of a shorter. */
bool timeline_set_recount(struct timeline *timeline, int64_t index, const char *recount,
                          struct error *error);
bool timeline_set_instructions(struct timeline *timeline, int64_t index, const char *text,
                               struct error *error);
/* Starts and selects a branch that shares the decisions before `index`, and has that decision's
 * observation, site and correction, unanswered. */
bool timeline_start_branch(struct timeline *timeline, int64_t index, struct error *error);
/* Records those that the trace does not have yet. */
bool timeline_add_inputs(struct timeline *timeline, const struct inputs *inputs,
                         struct error *error);
bool timeline_add_output(struct timeline *timeline, const void *bytes, size_t size,
                         struct error *error);
/* A note, like an outcome, is flushed at once. It needs no writable timeline: one on any other
 * file is kept in the store, and comes back when that file is opened unchanged. */
bool timeline_add_note(struct timeline *timeline, int64_t index, const char *text,
                       struct error *error);
bool timeline_set_outcome(struct timeline *timeline, const struct outcome *outcome,
                          struct error *error);
bool timeline_set_baseline(struct timeline *timeline, const struct outcome *outcome,
                           struct error *error);
bool timeline_flush(struct timeline *timeline, struct error *error);

#endif
