/* The longer handlers of the commands in branches.c, with which one reads another's session. */
#ifndef MLGODB_COMMAND_HANDOVER_H
#define MLGODB_COMMAND_HANDOVER_H

#include "mlgodb/command/command.h"

/* overrides.c */
enum command_result list_overrides(struct call *call);
/* The variant is the direction. */
enum command_result go_to_override(struct call *call);
enum command_result summarise(struct call *call);
/* Appends what a decision concerns, safe and on one line: its call, or its value and function. */
void format_question(const struct decision *decision, struct buffer *out);

/* compare.c */
enum command_result compare_branches(struct call *call);

/* branches.c: appends the branch's name, count of decisions, size and origin. */
void format_branch(struct session *session, int number, struct buffer *out);

#endif
