/* One process of a compile: a cc1, an assembler, a linker, opt, llc or rustc. */
#ifndef MLGODB_COMPILER_DRIVER_JOB_H
#define MLGODB_COMPILER_DRIVER_JOB_H

#include "options.h"

struct layout;
struct plan;

/* It owns its words; its other strings are its plan's. */
struct job {
    const struct dialect *dialect;
    struct strings words;
    struct strings side_words; /* what a side run adds, so that its output keeps the user's names */
    const char *output;        /* "-" for standard output; NULL if there is none */
    const char *companion;     /* a second output, or NULL */
    bool intermediate;         /* a later job reads its output */

    /* Why it cannot reach any advisor, or NULL. Only a job that can is given mlgodb's options. */
    const char *idle;
    /* Why it is likely to ask nothing all the same, or NULL. */
    const char *hint;
    bool has_own_remarks;       /* the user asked for an optimisation record */
    bool remarks_change_output; /* so only a side run may ask for them */
    bool remarks_per_module;    /* they come in files that the job names itself */
    bool partitioned;           /* the plain build generates code in parts, which give no remarks */
    bool embeds_flags;
    bool ends_in_ir;           /* so it allocates no registers */
    bool lacks_variables;      /* it compiles source, without debug information for them */
    bool omits_system_headers; /* from the user's dependency file, as under -MMD */
};

/* How one kind of job spells its options. */
struct dialect {
    const struct option_rule *rules;
    /* For an assembler or a linker, a list of the options without a rule that write nothing. */
    const char *harmless;
    const char *output_prefix; /* how the output is named, if not by -o */
    bool links;                /* it may put the base names of its files in its output */
    /* Adds the layout's LLVM options and remarks to a job that is not idle. */
    void (*add_options)(const struct layout *layout, const struct job *job, struct strings *words);
};

extern const struct dialect dialect_cc1, dialect_cc1as, dialect_assembler, dialect_linker;
/* Rules out side runs if options that are passed on to such a tool may write a file. */
void dialect_check_passed_on(struct plan *plan, const struct dialect *dialect,
                             const struct strings *words);

/* Adds a job, finds its outputs and looks for what would rule out side runs. The pointer lasts
 * until the next job is added. */
struct job *job_add(struct plan *plan, const struct dialect *dialect, const struct strings *words);
void jobs_release(struct plan *plan);
/* Adds the files that the job's options name to the plan's inputs. */
void job_collect_inputs(struct plan *plan, const struct job *job);
/* Whether the job has the option, and the value of the last. `value` may be NULL. */
bool job_find(const struct job *job, const char *name, const char **value);
/* The base name of `input` with another extension, in the current folder or beside the input. */
const char *job_output_name(struct plan *plan, const char *input, const char *extension,
                            bool beside);
/* Each of these rules out side runs. */
void job_reads_stdin(struct plan *plan);
void job_writes_unknown_files(struct plan *plan, const char *option);
/* So does this, if the input can be read only once. */
void job_check_input(struct plan *plan, const char *input);
/* A path in a job, as seen from the compile's folder. It lasts as long as the plan. */
const char *job_path(struct plan *plan, const char *path);
void job_add_input(struct plan *plan, const char *path);
/* Whether a word names something other than a folder. */
bool job_is_file(const struct plan *plan, const char *word);

/* These add a job of their dialect and work out the rest of what is known about it. */
struct job *job_add_cc1(struct plan *plan, const struct strings *words);
struct job *job_add_linker(struct plan *plan, const struct strings *words);
/* Adds the job of a clang command that is plain enough to understand without `-###`. */
bool job_guess_cc1(struct plan *plan);
/* Whether the command names an output with -o, and has only options that write nothing else. */
bool job_names_only_output(const struct plan *plan);
/* Marks a linker's job as one in which lld compiles bitcode. */
void job_optimises_at_link(struct plan *plan, struct job *job);
bool job_links_bitcode(const struct plan *plan, const struct job *job);

#endif
