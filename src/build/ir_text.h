/* Reading LLVM's textual IR, as far as its layout in lines allows. */
#ifndef MLGODB_BUILD_IR_TEXT_H
#define MLGODB_BUILD_IR_TEXT_H

#include <stdbool.h>
#include <stdint.h>

#include "mlgodb/base/buffer.h"

/* Appends the definition of a function, from "define" to its closing brace. */
bool ir_text_find_function(const char *module, const char *name, struct buffer *out);
int64_t ir_text_count_blocks(const char *function);

#endif
