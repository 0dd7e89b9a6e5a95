/* A run at one decision, kept for later: a parked process, mlgodb's own state, and the files that
 * the compiler had written. */
#ifndef MLGODB_COMPILER_RUN_SNAPSHOT_H
#define MLGODB_COMPILER_RUN_SNAPSHOT_H

#include "run_private.h"

struct saved_file {
    char *name; /* within scratch */
    mode_t mode;
    struct buffer content;
};

struct snapshot {
    struct copy parked;
    struct run_progress progress;
    struct saved_file *files; /* each folder comes before what it holds */
    size_t file_count;
    size_t file_capacity;
    size_t file_bytes;
};

/* Whether the run waits at a decision and has the library. It may set the run's refusal. */
bool snapshot_is_possible(struct run *run);
/* It may set the run's refusal. On failure there is nothing to release. */
bool snapshot_take(struct snapshot *snapshot, struct run *run, struct reaper *reaper);
/* NULL if the parked process has died, or resources are short. The reaper must outlive the run. */
struct run *snapshot_resume(const struct snapshot *snapshot, const struct run_options *options,
                            struct reaper *reaper);
void snapshot_release(struct snapshot *snapshot, struct reaper *reaper);

#endif
