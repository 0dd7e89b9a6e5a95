/* A compiler's program, and what it was seen to do.
 *
 * Vendors rename and renumber LLVM, so a tool is judged by what it prints and by a tiny compile,
 * the probe. The findings are cached under $XDG_CACHE_HOME until the program or its libraries
 * change. */
#ifndef MLGODB_COMPILER_TOOL_TOOL_H
#define MLGODB_COMPILER_TOOL_TOOL_H

#include "mlgodb/advisor/advisor.h"
#include "mlgodb/compiler/tool/inquiry.h"
#include "mlgodb/trace/inputs.h"

/* ccache would answer without compiling, and even under -### write the object that it kept. */
#define CACHE_OFF "CCACHE_DISABLE=1"

/* The variables that have clang's driver or lld write a log. The list ends with NULL. */
extern const char *const tool_log_variables[];

enum tool_kind {
    TOOL_CLANG,
    TOOL_OPT,
    TOOL_LLC,
    TOOL_LLD,
    TOOL_RUSTC,
    TOOL_KINDS,
};

/* It owns what it points to. */
struct tool {
    enum tool_kind kind;
    char *path;      /* as the shell finds it */
    char *real_path; /* with links followed */
    char *version;   /* the line of --version that names it */
    int major;       /* the LLVM release that it claims to be, or 0 */
    struct input content;
    /* A key for whatever is made with it, on this machine. It changes with the program, and with
     * the LLVM libraries that the loader takes for it, even behind a script. */
    struct digest identity;

    bool mute;       /* it runs, but does not say what it is */
    bool direct;     /* the program is the compiler itself, not a script or a proxy */
    bool unconfined; /* it is a wrapper not yet seen to work without writing files of its own */
    bool configured; /* clang may have a configuration file or a target other than Linux */
    bool preloads;   /* it is linked dynamically, for mlgodb's word size */
    bool sanitized;  /* it runs under a sanitizer */

    bool probed;            /* what follows was seen, not inferred from `major` */
    unsigned channels;      /* a mask of ADVISOR_BIT */
    bool default_misplaced; /* the fault of LLVM 17 to 20 */
    bool legacy_mangling;   /* rustc's default is the older scheme of symbol names */
};

struct tool_place {
    struct inquiry
        *inquiry; /* which puts the questions; tool_examine takes NULL, and then blocks */
    const char *program;
    const char *folder;                /* NULL for the current one */
    const struct strings *environment; /* changes, as child_options takes them; may be NULL */
    const struct strings *launcher;    /* tried if the program does not run alone; may be NULL */
    double timeout;                    /* the user's bound on a compile, or 0 */
};

/* Fails for a program that is missing or is none of the kinds. Release the tool even then. */
bool tool_examine(struct tool *tool, const struct tool_place *place, struct error *error);
void tool_release(struct tool *tool);
/* Runs one of the tool's commands, as inquiry_ask does, letting it write only in the inquiry's
 * scratch folder. It fails if the command ran short of disk or memory. */
const struct capture *tool_ask(const struct tool *tool, const struct tool_place *place,
                               const struct strings *command, struct error *error);
/* Whether the tool was seen to have no embedded model for the advisor. The place needs an inquiry.
 */
bool tool_lacks_model(const struct tool *tool, const struct tool_place *place,
                      const struct advisor *advisor);
/* What keeps the program from being forked, as in "has a sanitizer runtime"; or NULL. */
const char *tool_refuse_forking(const struct tool *tool);

const char *tool_kind_name(enum tool_kind kind);
/* The advisors that a recent tool of that kind can reach. */
unsigned tool_kind_advisors(enum tool_kind kind);
/* Adds an option for LLVM, spelt as that kind of tool takes it. */
void tool_add_option(enum tool_kind kind, const char *option, struct strings *words);

/* Where the compiler stands in a command that may begin with wrappers, such as "nice -n 5". */
size_t tool_find_in_command(const struct strings *command, const char *folder);
/* How many words at the end of a launcher are a script's interpreter, such as "python3 -u". */
size_t tool_count_interpreter_words(const struct strings *launcher);
/* Whether the program skips compiles or sends them elsewhere, as ccache and distcc do. */
bool tool_is_cache(const char *program);

/* Whether a program's name is a usual one for a compiler, such as "x86_64-linux-clang++-22". */
bool tool_name_is_known(const char *program);
/* The kind that a program's name suggests, or TOOL_KINDS. It runs nothing. */
enum tool_kind tool_kind_by_name(const char *program);
/* Adds the path of each distinct tool in PATH and in the usual folders of LLVM's packages. */
void tool_search(struct strings *paths);
/* The name of the newest clang-N in PATH that has channels, or else "clang". The caller frees it.
 */
char *tool_newest_clang(void);
/* Finds a program in another's folder. The caller frees the path. NULL if there is none. */
char *tool_find_beside(const char *program, const char *name);
/* Finds another program of the same toolchain, such as "llvm-size", or failing that one in PATH.
 * The caller frees the path. NULL if there is none. */
char *tool_find_sibling(const struct tool *tool, const char *name);

#endif
