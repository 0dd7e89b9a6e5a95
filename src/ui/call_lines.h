/* A call's IR as rows of a pane: the callee's lines, and then the caller's, each under a title. */
#ifndef MLGODB_UI_CALL_LINES_H
#define MLGODB_UI_CALL_LINES_H

#include "line.h"
#include "mlgodb/trace/call_code.h"

int64_t call_lines_count(const struct call_code *code);
/* The row of the call in the caller, or -1. */
int64_t call_lines_find_call(const struct call_code *code);
/* NULL for a title, and past the end. */
const struct ir_line *call_lines_get(const struct call_code *code, int64_t row);
void call_lines_draw(const struct call_code *code, int64_t row, struct line *line);

#endif
