/* The steps of plugin_ensure. */
#ifndef MLGODB_COMPILER_TOOL_PLUGIN_PRIVATE_H
#define MLGODB_COMPILER_TOOL_PLUGIN_PRIVATE_H

#include "mlgodb/base/capture.h"
#include "mlgodb/base/scratch.h"
#include "mlgodb/compiler/tool/plugin.h"

/* One tool's plugin. It owns its texts, which are NULL until they are known. */
struct plugin_work {
    const struct tool *tool;
    char *llvm_config;
    char *source;
    struct digest source_digest;
    char *cache; /* the folder */

    /* Only plugin_ensure has the rest. */
    const char *folder; /* in which programs run */
    struct strings environment;
    struct scratch scratch;
    char *header;         /* one that the plugin needs, whether it is there or not */
    struct strings flags; /* for the C++ compiler */
    char *library;        /* where the build is in the cache, or will be */
    bool may_pass;        /* the failure says nothing of the next try, and is not to be kept */
};

/* plugin_cache.c. For a tool it holds either a link to a library that passed the check, or the
 * reason for a failure. */
bool plugin_cache_find(struct plugin_work *work, struct error *error);
/* The caller frees the path. */
NEVER_NULL char *plugin_cache_path(const struct plugin_work *work, const char *key,
                                   const char *suffix);
struct plugin plugin_cache_look(const struct plugin_work *work, bool with_failures);
/* Returns a descriptor that holds the lock, or -1. `before_waiting` comes if another holds it. */
int plugin_cache_lock(const struct plugin_work *work, loop_callback *before_waiting, void *data,
                      struct error *error);
/* These three need the lock. */
bool plugin_cache_trust(const struct plugin_work *work, struct error *error);
void plugin_cache_fail(const struct plugin_work *work, const char *reason);
void plugin_cache_prune(const struct plugin_work *work);
/* Whether a library is there, and was not cut to nothing by a crash of the machine. */
bool plugin_cache_has_library(const char *path);

/* plugin_build.c */
/* Adds the C++ compilers to try, the likeliest first. */
void plugin_list_compilers(const struct plugin_work *work, struct strings *paths);
/* Fails unless the command ends with status 0 in time. Release the capture even then. */
bool plugin_run(struct plugin_work *work, const struct strings *command, struct capture *answer,
                struct error *error);
/* Asks llvm-config, and appends the answer without its last newline. */
bool plugin_ask_llvm(struct plugin_work *work, const char *options, struct buffer *out,
                     struct error *error);
/* Finds out whether the plugin can be built, and sets `header`, `flags` and `library`. */
bool plugin_prepare(struct plugin_work *work, struct error *error);
bool plugin_build(struct plugin_work *work, struct error *error);

/* plugin_check.c */
bool plugin_check(struct plugin_work *work, struct error *error);

/* plugin_host.c: one compile for the check, with the advisors that the plugin serves. */
enum plugin_advice {
    PLUGIN_ADVICE_ABSENT, /* the advisors are off */
    PLUGIN_ADVICE_STAND_IN,
    PLUGIN_ADVICE_OWN,
};

/* Zero-initialise it. */
struct plugin_trial {
    struct buffer streams[ADVISOR_KINDS];
    struct buffer output;
    bool strayed; /* one of LLVM's own choices could not be sent */
};

/* Adds the output and the advisors to the command. With the plugin loaded, it also fails if the
 * records do not fit the observations. Release the trial even then. */
bool plugin_try(struct plugin_work *work, const struct strings *command, bool loaded,
                enum plugin_advice advice, struct plugin_trial *trial, struct error *error);
void plugin_trial_release(struct plugin_trial *trial);

#endif
