/* The processes and files of one run, as its plan lays them out. */
#ifndef MLGODB_COMPILER_DRIVER_INVOCATION_H
#define MLGODB_COMPILER_DRIVER_INVOCATION_H

#include "mlgodb/advisor/advisor.h"
#include "mlgodb/compiler/driver/plan.h"

/* The plugin's two files in scratch. */
#define INVOCATION_RECORDS "records"
#define INVOCATION_REQUEST "request"

struct invocation_request {
    enum role role;
    struct inquiry *inquiry; /* for any role but the real one, which may need `-###` first */
    /* The run's empty scratch folder, as mlgodb spells it and as the compiler must. They differ
     * for a run that can be forked, where the second is /proc/self/fd/N. */
    const char *scratch;
    const char *scratch_for_compiler;
    bool sites;                 /* have calls named, where this role can */
    bool fates;                 /* by the inliner's remarks, even where the plugin could */
    bool spills;                /* ask for the allocator's remarks */
    const struct strings *llvm; /* further LLVM options, without a prefix; may be NULL */
};

/* It owns what it points to. File names are relative to the scratch folder, or absolute, so that a
 * forked run can use them with a folder of its own. */
struct invocation {
    struct strings *steps;      /* commands, with the launcher, to run in order until one fails */
    size_t step_count;          /* 0 where someone else starts the compiler */
    struct strings environment; /* changes, as child_options takes them */
    /* The bases, NULL where unused: the run makes BASE.in and BASE.out. A base from --channel is
     * under ADVISOR_UNKNOWN, whatever its header turns out to be. */
    char *channels[ADVISOR_KINDS];
    /* YAML remarks. `remark_pipe`, unless NULL, takes those of every module in order, and the run
     * makes it a FIFO. Otherwise they come in regular files that match the `remark_files` glob, one
     * module after another in strverscmp's order; both are NULL if there are none. */
    char *remark_pipe;
    char *remark_files;
    char *frames_file; /* where clang lists the stack frames, or NULL */
    bool has_records;  /* the plugin is loaded */
    bool remarks_name_sites;
    struct strings outputs; /* what is measured, the main one first */
    /* A glob for the files that stand for the first output where it comes in parts; or NULL. */
    char *output_parts;
    struct strings added; /* the words that the real run adds for clang's driver */
    char *stdout_file;    /* where the run must save stdout because it is the output; or NULL */
    /* The outputs hold mlgodb's flags, or what those brought about, such as source locations. Only
     * the sizes of their sections compare. */
    bool embeds_flags;
};

bool invocation_make(struct invocation *invocation, struct plan *plan,
                     const struct invocation_request *request, struct error *error);
void invocation_copy(struct invocation *to, const struct invocation *from);
void invocation_release(struct invocation *invocation);

/* Adds the files that the compiler has read so far to the plan's inputs. A run that was not forked
 * calls it at each module's first decision and at its end. */
void invocation_collect_inputs(const struct invocation *invocation, struct plan *plan,
                               const char *scratch);
/* For a run that has ended: takes mlgodb's flags out of the compilation database that it wrote. */
bool invocation_finish(const struct invocation *invocation, struct plan *plan, struct error *error);
/* Fills in the size, the digest and each function's size and hash. */
void invocation_measure(const struct invocation *invocation, struct plan *plan, const char *scratch,
                        struct inquiry *inquiry, struct outcome *outcome);
/* Then adds the stack frames, where the run has listed them. */
void invocation_measure_frames(const struct invocation *invocation, const char *scratch,
                               struct outcome *outcome);

#endif
