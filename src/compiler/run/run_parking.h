/* A checkpoint is a run at one decision, kept for later: a parked process, mlgodb's own state, and
 * the files that the compiler had written.
 *
 * Linux keeps a list of a process's living forebears for each of its mappings, so a fork gets
 * slower with every generation: 25 ms after 250. A scout goes back and on thousands of times.
 * So it guesses in a fork, while the original waits and then takes the true answer. */
#ifndef MLGODB_COMPILER_RUN_RUN_PARKING_H
#define MLGODB_COMPILER_RUN_RUN_PARKING_H

#include "run_private.h"

struct saved_file {
    char *name; /* within scratch */
    mode_t mode;
    struct buffer content;
};

struct checkpoint {
    struct fork parked;
    const char *family; /* the only folder in which it can write */
    struct run_progress progress;
    struct saved_file *files; /* each folder comes before what it holds */
    size_t file_count;
    size_t file_capacity;
    size_t file_bytes;
};

/* Whether the run waits at a decision and has the library. It may set the run's refusal. */
bool checkpoint_is_possible(struct run *run);
/* With `guessing`, the run will probably be dropped for the checkpoint. It may set the run's
 * refusal. On failure there is nothing to release. */
bool checkpoint_take(struct checkpoint *checkpoint, struct run *run, bool guessing,
                     struct reaper *reaper);

enum resumption {
    RESUME_FORK,
    RESUME_ORIGINAL, /* a fork takes its place */
    RESUME_FOR_GOOD, /* without a fork; the checkpoint can then only be released */
};

/* NULL if the parked process has died, or resources are short; then release the checkpoint. The
 * reaper must outlive the run. */
struct run *checkpoint_resume(struct checkpoint *checkpoint, const struct run_options *options,
                              enum resumption how, struct reaper *reaper);
void checkpoint_release(struct checkpoint *checkpoint, struct reaper *reaper);

#endif
