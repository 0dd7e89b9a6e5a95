/* Commands that reach outside the debugger: an editor, a shell and the clipboard. Each takes the
 * screen as its data. */
#ifndef MLGODB_UI_OUTSIDE_H
#define MLGODB_UI_OUTSIDE_H

#include "mlgodb/command/command.h"

enum command_result command_edit(struct call *call);
enum command_result command_shell(struct call *call);
enum command_result command_copy(struct call *call);

#endif
