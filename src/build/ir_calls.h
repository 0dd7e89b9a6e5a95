/* Finds the calls in the modules that a compiler prints, however the text is split. */
#ifndef MLGODB_BUILD_IR_CALLS_H
#define MLGODB_BUILD_IR_CALLS_H

#include "mlgodb/compiler/run/fates.h"

/* Zero-initialise it. It owns all that it holds. */
struct ir_calls {
    /* Of the modules that have ended. Each is FATE_UNKNOWN, unless the IR shows why it stays. */
    struct fates found;

    struct buffer line;
    struct buffer caller; /* empty outside a function */
    struct fates pending; /* this module's; `index` is the number of each one's location */
    bool invoking;        /* the last call's location is on the next line */
    struct names defined;
    struct names declared;
    struct names numbers; /* of the metadata */
    struct ir_node *nodes;
};

void ir_calls_feed(struct ir_calls *calls, const char *bytes, size_t size);
/* Ends the last module. */
void ir_calls_end(struct ir_calls *calls);
void ir_calls_release(struct ir_calls *calls);

#endif
