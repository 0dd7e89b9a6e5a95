/* How one function's machine code differs between two object files. */
#ifndef MLGODB_COMPILER_DRIVER_ASSEMBLY_H
#define MLGODB_COMPILER_DRIVER_ASSEMBLY_H

#include "mlgodb/base/loop.h"
#include "mlgodb/compiler/driver/plan.h"

struct assembly_diff;

struct assembly_request {
    const char *function; /* mangled; either file may lack it */
    const char *before;   /* the files must last until the callback */
    const char *after;
};

struct assembly_result {
    const char *failure; /* why there is no diff, or NULL */
    /* The hunks of a unified diff, without addresses: each line starts with '@', ' ', '-' or '+'.
     * It is empty if the code is the same, and not yet safe for a terminal. */
    const char *text;
    size_t removed; /* lines */
    size_t added;
};

/* Uses the llvm-objdump beside the plan's compiler. It copies the request. */
struct assembly_diff *assembly_diff_start(struct loop *loop, const struct plan *plan,
                                          const struct assembly_request *request,
                                          struct error *error);
/* NULL while it is at work. The result belongs to the diff. */
const struct assembly_result *assembly_diff_result(const struct assembly_diff *diff);
/* Cancels it if it is still at work. Accepts NULL. */
void assembly_diff_free(struct assembly_diff *diff);

#endif
