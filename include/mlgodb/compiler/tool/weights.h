/* What each function adds to the size of an object: its code and its entry in the unwind table. */
#ifndef MLGODB_COMPILER_TOOL_WEIGHTS_H
#define MLGODB_COMPILER_TOOL_WEIGHTS_H

#include "mlgodb/base/names.h"

/* Zero-initialise it; it owns what it points to. */
struct weights {
    struct names symbols;
    int64_t *bytes; /* one for each symbol */
};

/* Adds the functions of an ELF file. Any other file adds nothing. */
void weights_add_object(struct weights *weights, const char *path);
/* 0 for a function that is absent. */
int64_t weights_find(const struct weights *weights, const char *symbol);
void weights_release(struct weights *weights);

#endif
