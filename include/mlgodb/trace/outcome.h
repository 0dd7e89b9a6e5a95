/* How a compile ended, and what it produced. An outcome owns all that it points to. */
#ifndef MLGODB_TRACE_OUTCOME_H
#define MLGODB_TRACE_OUTCOME_H

#include <stdint.h>

#include "mlgodb/base/hash.h"
#include "mlgodb/base/names.h"
#include "mlgodb/base/strings.h"

enum ending {
    ENDING_EXITED,
    ENDING_SIGNALLED,
    ENDING_TIMED_OUT,
    ENDING_ABANDONED,
    ENDING_FAILED, /* mlgodb could not go on: a damaged stream, a failed policy, a full disk */
};

/* What is known of one function or context. */
struct measure {
    int64_t size;   /* bytes, or -1 */
    int64_t shared; /* of its size, the bytes that another function, as an alias, has first */
    uint64_t hash;  /* of its code, or 0 */
    int64_t spills;
    int64_t reloads;
    int64_t copies;
    double spill_cost; /* of all three */
    double allocation; /* the score that MLGO trains the allocator on; lower is better */
    double score;
    int64_t frame;       /* bytes of stack, as -fstack-usage counts them */
    bool has_spills;     /* from the allocator's remarks: a static proxy for speed */
    bool has_allocation; /* from the plugin */
    bool has_score;      /* from --score or --objective */
    bool has_frame;
    bool dynamic_frame; /* it takes more at run time, as for alloca */
    bool mergeable;     /* weak or in a group, so the linker may take another copy, or none */
};

struct outcome {
    enum ending ending;
    int status; /* the compiler's, 128 plus its signal, 124 for a timeout, or else 125 */
    /* Why it failed. Of a baseline that succeeded, what it did that no advisor can. May be NULL. */
    char *message;
    int64_t size;        /* the first column of llvm-size over all outputs, or -1 */
    int64_t linked_size; /* the same of the program that --link made, or -1 */
    /* Of the size, what lies in mergeable functions and in their tables; or -1. */
    int64_t mergeable_size;
    bool has_frames; /* so a function without one was not compiled here, or is an alias */
    /* Of all outputs; empty if there are none, or if they embed mlgodb's own flags. */
    struct digest digest;
    bool capped; /* the inliner reached its size cap and stopped asking */
    struct names names;
    struct measure *measures; /* one for each name */
    /* For each function that spills, what allocation_parse reads. */
    struct strings allocations;
    /* What makes up the size of ELF outputs. A function's own section, such as .text.f, counts
     * under the one that a linker puts it in. Empty in older traces. */
    struct names sections;
    int64_t *section_sizes; /* one for each */
    int64_t code_size;      /* of those that are executable */
};

/* Starts as a clean exit with nothing measured. */
struct outcome *outcome_new(void);
struct outcome *outcome_copy(const struct outcome *outcome);
void outcome_free(struct outcome *outcome);

/* Finds or adds a name. The pointer lasts until the next addition. */
struct measure *outcome_measure(struct outcome *outcome, const char *name);
const struct measure *outcome_find(const struct outcome *outcome, const char *name);
/* Adds to a section's size. */
void outcome_add_section(struct outcome *outcome, const char *name, int64_t size);

/* NULL, like anything but an exit with status 0, is no success. */
bool outcome_succeeded(const struct outcome *outcome);
/* The figure to minimise: the sum of the scores if there are any, or else the linked size, or
 * else the size. NaN if it has none, or is no success. */
double outcome_cost(const struct outcome *outcome);
/* Whether the plugin has scored any function, and the sum of those scores. */
bool outcome_has_allocation(const struct outcome *outcome);
double outcome_allocation(const struct outcome *outcome);
bool outcome_has_frames(const struct outcome *outcome);
/* The largest frame, or -1 if that is not known. `function` may be NULL, and gets NULL for none. */
int64_t outcome_largest_frame(const struct outcome *outcome, const char **function);
/* The linked size, or else the size. */
int64_t outcome_bytes(const struct outcome *outcome);
/* Whether the cost is other than the size, linked or not. */
bool outcome_is_scored(const struct outcome *outcome);
/* ml-compiler-opt's reward: 1 - (policy + 1e-4) / (baseline + 1e-4). */
double outcome_reward(double policy, double baseline);
/* The same of two costs, so it may be NaN. */
double outcome_reward_over(const struct outcome *outcome, const struct outcome *baseline);

#endif
