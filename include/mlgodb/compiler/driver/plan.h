/* A compile command, understood: which tool it is, and how to run it in each role. */
#ifndef MLGODB_COMPILER_DRIVER_PLAN_H
#define MLGODB_COMPILER_DRIVER_PLAN_H

#include "mlgodb/compiler/tool/tool.h"
#include "mlgodb/trace/outcome.h"
#include "mlgodb/trace/recording.h"

struct plan;
struct planning;

/* What a command must be for its runs to learn their stack frames. */
#define FRAMES_NEED                                                                                \
    "clang to optimise one file to machine code, without LTO; with sanitizers, OpenMP, -S or "     \
    "-save-temps, also add -fstack-usage"

enum role {
    ROLE_REAL,     /* the user's own command; it alone writes the user's files */
    ROLE_SIDE,     /* the same compile, with every output in scratch */
    ROLE_TWIN,     /* a side run that does not ask for the inliner's default */
    ROLE_NAMER,    /* a side run with debug information, from which the plugin names variables */
    ROLE_BASELINE, /* a side run without advisors */
};

/* Whether it is there only to add to the observations, so that its output is of no interest. */
static inline bool role_is_companion(enum role role)
{
    return role == ROLE_TWIN || role == ROLE_NAMER;
}

struct plan_facts {
    const char *driver; /* "clang", "opt", "llc", "link", "rustc", "opaque" or "channel" */
    /* Why something cannot be had, or NULL if it can. */
    const char *no_side_runs;
    const char *no_sites; /* from any role */
    const char *no_checkpoints;
    /* For the allocator and for the inliner. Also NULL where it is unwanted or would be idle. */
    const char *no_plugin;
    const char *no_inliner_plugin;
    /* Why a build that accepts every default may still differ from the baseline, or NULL. It is a
     * clause, as in "rustc builds one codegen unit under mlgodb, and 16 in the plain build". */
    const char *unlike_baseline;
    bool real_names_sites; /* with no need of a side run */
    /* A side run that is asked for sites builds other bytes than the real run, as under -flto. It
     * then reports no digest, and no size for bitcode or text: use a run without sites for those.
     */
    bool sites_change_output;
    bool wants_namer;       /* the plugin is loaded, and the command has no -g */
    bool default_misplaced; /* the compiler has the fault of LLVM 17 to 20 */
    bool reads_stdin;
    bool preloads;        /* every run is one thread, which can load mlgodb's library */
    bool may_read_stdin;  /* mlgodb does not know what the program reads */
    bool passes_through;  /* the command cannot reach an advisor, so nothing is added to it */
    struct strings notes; /* what mlgodb changed, such as making back ends serial */
};

/* Makes a plan on the loop, which takes `-###` and a cached probe. It copies the recording. A NULL
 * folder is the current one. With `replaying`, the recording's environment is used in place of the
 * present one. `done` comes once, from the loop, with a plan that is now the caller's or else a
 * failure, and may free the planning. */
typedef void planning_callback(void *data, struct plan *plan, const struct error *failure);
struct planning *planning_start(struct loop *loop, const struct recording *recording,
                                bool replaying, planning_callback *done, void *data);
/* Cancels it if it is still at work. Accepts NULL. */
void planning_free(struct planning *planning);
/* The same, but blocks, so it is for use before a loop runs. */
struct plan *plan_new(const struct recording *recording, bool replaying, struct error *error);
/* Accepts NULL. */
void plan_free(struct plan *plan);
/* For a plan that has had no run yet. */
void plan_keep_size_cap(struct plan *plan);
/* The same, for runs of which only the decisions and the plugin's scores matter. They go without
 * remarks and stack frames, and so cannot tell of sites, spills or the size cap. */
void plan_make_bare(struct plan *plan);
/* From now on the real run is the user's own command, with no advisor and nothing made serial. Its
 * outputs are still measured. */
void plan_stand_aside(struct plan *plan);

/* The recording, completed with the folder, environment, compiler and advisors. */
const struct recording *plan_recording(const struct plan *plan);
const struct plan_facts *plan_facts(const struct plan *plan);
/* The compiler. With --channel it may be zeroed. */
const struct tool *plan_tool(const struct plan *plan);
/* The inputs seen so far. Runs add the headers as they learn them. */
struct inputs *plan_inputs(struct plan *plan);
/* Adds the absolute path of each file that the user's command is known to write: its outputs, and
 * by-products such as dependency files and maps. It asks the compiler nothing. */
void plan_outputs(struct plan *plan, struct strings *paths);
/* Fails, naming one, if any has changed since it was seen. */
bool plan_check_inputs(struct plan *plan, struct error *error);
/* Says why a compile that ended this way, having printed `output`, asked for no advice. */
void plan_explain_silence(const struct plan *plan, const struct outcome *outcome,
                          const char *output, struct buffer *out);

#endif
