/* The inside of the interpreter's table, and the groups of commands that it starts with. */
#ifndef MLGODB_COMMAND_CATALOG_H
#define MLGODB_COMMAND_CATALOG_H

#include "mlgodb/command/command.h"

struct entry {
    const struct command *command;
    void *data;
};

/* Zero-initialise it. It borrows the commands; its owner frees `entries`. */
struct catalog {
    struct entry *entries;
    size_t count;
    size_t capacity;
};

void catalog_add(struct catalog *catalog, const struct command *commands, size_t count, void *data);
/* The entry that a line names. `*argument` is left on what follows the name. */
const struct entry *catalog_find(const struct catalog *catalog, const char *line,
                                 const char **argument, struct error *error);
/* As interpreter_complete. It fills in the rest of `call` for the command's own completion. */
size_t catalog_complete(const struct catalog *catalog, const char *line, struct call *call,
                        struct strings *words);

struct command_group {
    const struct command *commands;
    size_t count;
};

extern const struct command_group motion_commands, breakpoint_commands, policy_commands,
    whatif_commands, why_commands, branch_commands, info_commands, inliner_commands,
    allocator_commands, code_commands, export_commands, general_commands;

/* For handlers */

/* Reads the argument as a whole number from `least` up. Without one, `*number` stays as it is. */
bool call_number(struct call *call, int64_t least, int64_t *number);
/* The argument as a path, which the caller frees: quotes are optional, and ~/ is the home folder.
 */
char *call_path(const struct call *call);
/* Adds the names that an expression may use. */
void complete_expression(struct call *call, struct strings *words);

#endif
