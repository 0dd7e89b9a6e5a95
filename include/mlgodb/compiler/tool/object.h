/* The size of what a compile produced, and of each function in it. */
#ifndef MLGODB_COMPILER_TOOL_OBJECT_H
#define MLGODB_COMPILER_TOOL_OBJECT_H

#include "mlgodb/compiler/tool/tool.h"
#include "mlgodb/trace/outcome.h"

struct object_size {
    int64_t bytes;
    bool is_whole_file; /* it has no sections, as with bitcode and text, so its length stands in */
};

/* Gives the first column of llvm-size, and adds the functions of an ELF file to the outcome. Other
 * object formats are left to the llvm-size beside the tool. False if it is not a regular file. */
bool object_measure(const char *path, const struct tool *tool, struct inquiry *inquiry,
                    struct outcome *outcome, struct object_size *size);
/* The same into the outcome's size, for an ELF file or an archive of them alone. */
bool object_measure_elf(const char *path, struct outcome *outcome);

/* What that size is made of. Zero-initialise it. */
struct object_parts {
    int64_t code;      /* all executable sections */
    int64_t functions; /* of that, the bytes that lie in some function */
    int64_t data;      /* read-only */
    int64_t unwinding;
};

/* Adds those of an ELF file, or of an archive of them. Any other file adds nothing. */
void object_add_parts(const char *path, struct object_parts *parts);

/* Whether the file is bitcode, or an archive with a member that is. */
bool object_holds_bitcode(const char *path);

#endif
