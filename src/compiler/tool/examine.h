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

/* lld reads no source, so the clang or opt that was built with it is probed in its place. The
 * caller releases the sibling. */
bool tool_find_stand_in(const struct tool *tool, const struct tool_place *place,
                        struct tool *sibling);
/* Keeps the user's hidden options and logs, which may name files, from the place's questions. The
 * caller releases the environment. */
void tool_make_neutral(struct tool_place *place, struct strings *environment);
/* Sets `configured` if clang may read a default configuration file, and adds the folders in which
 * one could appear. */
void tool_find_configuration(struct tool *tool, const struct tool_place *place,
                             const struct strings *start, struct strings *paths);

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

/* A finding about a tool that few commands need, which holds as long as its identity. Loading
 * leaves `value` alone and returns false if there is none. */
bool tool_cache_load_fact(const struct tool *tool, const char *name, bool *value);
void tool_cache_store_fact(const struct tool *tool, const char *name, bool value);

#endif
