/* The experiments behind tool_examine, and the cache of their results. */
#ifndef MLGODB_COMPILER_TOOL_PROBE_H
#define MLGODB_COMPILER_TOOL_PROBE_H

#include "mlgodb/base/capture.h"
#include "mlgodb/compiler/tool/tool.h"

/* ccache would answer without compiling, and even under -### write the object that it kept. */
#define CACHE_OFF "CCACHE_DISABLE=1"

enum {
    PROBE_SECONDS = 60,
    /* Releases of LLVM, for when there is only a number to go by. */
    FIRST_WITH_CHANNELS = 17,
    LAST_WITH_MISPLACED_DEFAULT = 20,
};

/* Runs one of the tool's commands to its end. It fails only if the command could not start. */
bool probe_ask(const struct tool *tool, const struct tool_place *place,
               const struct strings *command, struct capture *answer, struct error *error);
/* Compiles a tiny program with the tool, which `start` runs. If the compile shows which channels
 * the tool has, it sets `probed` and the fields after it. */
void probe_channels(struct tool *tool, const struct tool_place *place, const struct strings *start);
/* Sets `preloads` and `sanitized`, and adds the LLVM libraries that the program loads. */
void probe_program(struct tool *tool, const struct tool_place *place, struct strings *libraries);
bool probe_is_native_program(const char *path);

/* The cache is only a saving, so neither of these reports failure. An entry holds while `files`
 * stay as they were. */
bool probe_cache_load(struct tool *tool, const char *key);
void probe_cache_store(const struct tool *tool, const char *key, const struct strings *files);

#endif
