/* The symbols inside a function. A disassembler takes each for the start of another, and where a
 * linker may shrink code, as on RISC-V, even a jump to one is a relocation. */
#ifndef MLGODB_COMPILER_TOOL_OBJECT_LABELS_H
#define MLGODB_COMPILER_TOOL_OBJECT_LABELS_H

#include <stdint.h>

#include "mlgodb/base/names.h"

struct label_use {
    uint64_t address;
    uint64_t destination;
    const char *function; /* in its place, where the relocation names only that one's section */
};

/* Zero-initialise it. It owns all that it points to. */
struct object_labels {
    struct names entries;   /* the function's name, and its aliases */
    struct names inner;     /* those that lie further in */
    struct names callees;   /* holds the uses' functions */
    struct label_use *uses; /* the function's relocations to one of those, by address */
    size_t use_count;
    size_t use_capacity;
};

void object_find_labels(const char *path, const char *function, struct object_labels *labels);
void object_labels_release(struct object_labels *labels);
/* NULL if there is none at that address. */
const struct label_use *label_use_at(const struct object_labels *labels, uint64_t address);

#endif
