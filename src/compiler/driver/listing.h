/* Makes llvm-objdump's disassembly of a function independent of where the function lies. */
#ifndef MLGODB_COMPILER_DRIVER_LISTING_H
#define MLGODB_COMPILER_DRIVER_LISTING_H

#include "mlgodb/base/buffer.h"

/* Appends one line for each instruction, without addresses or padding, and with each relocation's
 * symbol in its instruction. It cuts `listing` into pieces. */
void listing_normalise(char *listing, struct buffer *out);

#endif
