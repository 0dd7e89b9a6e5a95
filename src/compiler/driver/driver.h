/* The inside of a plan, and the table of operations that each kind of command implements. */
#ifndef MLGODB_COMPILER_DRIVER_DRIVER_H
#define MLGODB_COMPILER_DRIVER_DRIVER_H

#include "job.h"
#include "mlgodb/compiler/driver/invocation.h"
#include "mlgodb/compiler/tool/plugin.h"
#include "response.h"

struct plan {
    struct recording recording;
    struct plan_facts facts;
    struct inputs inputs;
    const struct driver *driver;
    struct inquiry *inquiry; /* only while the plan is being made */
    struct tool tool;
    struct tool linker;   /* the lld that clang runs for LTO; its path is NULL otherwise */
    struct plugin plugin; /* for each of those; the path is NULL where none is loaded */
    struct plugin linker_plugin;

    struct strings environment;   /* changes for every process */
    struct strings launcher;      /* the recording's, then any wrapper that begins the command */
    struct strings side_launcher; /* the same, less compiler caches */
    struct strings command;       /* the user's, from the compiler on */
    struct strings words;         /* that, with response files expanded */

    const char *working_folder; /* from clang's -working-directory, or NULL */

    struct job *jobs; /* the processes that do the work, in order */
    size_t job_count;
    bool jobs_are_guessed;      /* clang is not asked for them until a side run needs them */
    struct strings by_products; /* files that the command writes, and no job's option names */
    struct strings databases;   /* the files of clang's -MJ, and its folders for fragments of one */
    struct strings without_models; /* LLVM options that undo a request for a model that is absent */
    bool stands_aside;
    bool is_bare;
    struct names texts; /* what the facts and jobs point to */
};

/* An invocation under construction. */
struct layout {
    struct plan *plan;
    const struct invocation_request *request;
    struct invocation *invocation;
    bool is_plain; /* it is the user's own build: the baseline, or a real run that stands aside */
    struct strings llvm;       /* the options for each advised job */
    const char *remark_passes; /* NULL if no remarks are taken */
    bool tracks_locations;     /* also set without remarks, where the plugin takes their place */
};

struct driver {
    const char *name;
    /* Adds the plan's jobs, with any notes and facts that do not follow from them. */
    bool (*understand)(struct plan *plan, struct error *error);
    /* Each adds the steps and outputs. The second serves every role but the real one. */
    bool (*lay_out_real)(struct layout *layout, struct error *error);
    bool (*lay_out_side)(struct layout *layout, struct error *error);
    /* Reads the list of included files that its runs write; NULL if there is none. */
    void (*collect_inputs)(struct plan *plan, char *list);
};

extern const struct driver driver_channel, driver_clang, driver_link, driver_llc, driver_opaque,
    driver_opt, driver_rustc;

/* The scratch file in which a run lists the files that it includes. */
#define INCLUDED_FILES "included-files"

/* The text lasts as long as the plan. */
const char *plan_text(struct plan *plan, const char *format, ...) PRINTF_LIKE(2, 3);
/* The first reason given stands. */
void plan_refuse_side_runs(struct plan *plan, const char *reason);
void plan_refuse_checkpoints(struct plan *plan, const char *reason);
/* Whether it uses any advisor of that stage. */
bool plan_advises(const struct plan *plan, enum advisor_stage stage);
/* Where the user named no advisor, takes the first of that stage. */
void plan_default_to(struct plan *plan, enum advisor_stage stage);
/* The value of a recorded variable, or NULL. */
const char *plan_variable(const struct plan *plan, const char *name);
/* Sets `words`. Unless replaying, it first puts what response files on pipes hold in the command.
 */
bool plan_read_words(struct plan *plan, bool replaying, struct error *error);
/* Adds the words with their response files expanded, and makes those files inputs. */
void plan_expand(struct plan *plan, const struct strings *words, enum quoting quoting,
                 struct strings *expanded);
bool words_are_cc1(const struct strings *words);
bool plan_is_clang_cl(const struct plan *plan);
/* Whether any word of the command or of its jobs holds the text. */
bool plan_mentions(const struct plan *plan, const char *text);
struct tool_place plan_place(const struct plan *plan, const char *program);
bool plan_examine_tool(const struct plan *plan, const char *program, struct tool *tool,
                       struct error *error);
/* Adds the compiler or one of its jobs' programs, behind the launcher that side runs use. */
void plan_add_program(const struct plan *plan, const char *program, struct strings *command);
/* Runs such a program, as tool_ask does. `change` is one to its environment, or NULL. */
const struct capture *plan_ask(const struct plan *plan, struct inquiry *inquiry,
                               const struct strings *words, const char *change,
                               struct error *error);
/* Hands the command to driver_opaque, because the compiler does not answer that option. */
void plan_make_opaque(struct plan *plan, const char *option);

/* Settles what becomes of the job's requests for a model that is embedded in the tool. */
void plan_judge_models(struct plan *plan, const struct job *job, const struct tool *tool);
/* The tool that a job runs. */
const struct tool *plan_tool_of(const struct plan *plan, const struct job *job);
/* Gets the plugin if the recording wants it and the command can use it, and says which in the
 * recording. It fails only where there is no doing without. */
bool plan_settle_plugin(struct plan *plan, bool replaying, struct error *error);
/* Refuses --objective frame for a command that reaches an advisor, but gives no frames. */
bool plan_check_frames(const struct plan *plan, struct error *error);
/* Works out the facts that follow from the tool and the jobs, or refuses the command. */
bool plan_conclude(struct plan *plan, struct error *error);

/* Starts a step with its launcher and program. The pointer lasts until the next one starts. */
struct strings *layout_add_step(struct layout *layout, const char *program);
/* Starts the real run's step: the user's command, with the options before any "--". */
void layout_add_command(struct layout *layout, const struct strings *options);
/* The add_options of a dialect that takes LLVM's options as the plan's tool does, and no others. */
void layout_add_llvm_options(const struct layout *layout, const struct job *job,
                             struct strings *words);
/* Settles whether this run has the plugin, and tells it what to do. */
void layout_choose_plugin(struct layout *layout);
/* Adds the words that load it, if this run has the plugin. */
void layout_add_plugin(const struct layout *layout, const struct plugin *plugin,
                       enum tool_kind spelling, struct strings *words);
/* Adds the words that have cc1 list the stack frames, where the plan allows that. */
void layout_add_frames(const struct layout *layout, struct strings *words);
/* A scratch file as the compiler must spell it. The caller frees it. */
char *layout_path(const struct layout *layout, const char *name);
/* Names the file for a job's remarks, and returns it as layout_path does. */
char *layout_remark_path(const struct layout *layout, const struct job *job);
/* Makes a folder in scratch, for a run that is never forked. */
void layout_make_folder(const struct layout *layout, const char *name);
/* Lists the jobs' own outputs as the invocation's. */
void layout_add_real_outputs(struct layout *layout);
/* The operations of a driver whose command is its only job, and of any that has only jobs. */
bool layout_real_job(struct layout *layout, struct error *error);
bool layout_side_jobs(struct layout *layout, struct error *error);

#endif
