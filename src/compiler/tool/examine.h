/* The parts of tool_examine. */
#ifndef MLGODB_COMPILER_TOOL_EXAMINE_H
#define MLGODB_COMPILER_TOOL_EXAMINE_H

#include "mlgodb/compiler/tool/tool.h"

/* Releases of LLVM, for when there is only a number to go by. */
enum {
    FIRST_WITH_CHANNELS = 17,
    LAST_WITH_MISPLACED_DEFAULT = 20,
};

/* Compiles a tiny program with the tool, which `start` runs. If the compile shows which channels
 * the tool has, it sets `probed` and the fields after it. */
void tool_probe(struct tool *tool, const struct tool_place *place, const struct strings *start);

bool tool_is_native(const char *path);
/* Sets `preloads` and `sanitized`. */
void tool_read_program(struct tool *tool);
/* Adds each path at which the loader found one of LLVM's libraries, or would have. */
void tool_list_libraries(const struct tool *tool, const struct tool_place *place,
                         const struct strings *start, struct strings *paths);

/* Sets `identity` from the program, and from those of the paths that are files. */
void tool_set_identity(struct tool *tool, const struct strings *paths);
/* The cache is only a saving, so neither of these reports failure. An entry holds while `paths`
 * stay as they were, or stay absent. */
bool tool_cache_load(struct tool *tool, const char *key);
void tool_cache_store(const struct tool *tool, const char *key, const struct strings *paths);

#endif
