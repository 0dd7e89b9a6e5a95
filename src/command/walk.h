/* A command's pass over the recorded decisions, in slices, so that keys never wait. */
#ifndef MLGODB_COMMAND_WALK_H
#define MLGODB_COMMAND_WALK_H

#include "mlgodb/command/command.h"

/* Zero-initialise it, and set where it starts. */
struct walk {
    int64_t next;
    bool backwards;
    struct decision decision;
    struct timer wake;
};

/* Returns whether to go on. */
typedef bool walk_visitor(struct call *call, const struct decision *decision);

/* Does one slice. It is done at the timeline's end, or once the visitor stops it. A cancelled call
 * fails, without a message. */
enum command_result walk_on(struct walk *walk, struct call *call, struct timeline *timeline,
                            walk_visitor *visit);
void walk_release(struct walk *walk);

#endif
