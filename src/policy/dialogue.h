/* A child process that answers each line on its stdin with one line on its stdout. Nothing here
 * blocks, except the short wait in dialogue_end. */
#ifndef MLGODB_POLICY_DIALOGUE_H
#define MLGODB_POLICY_DIALOGUE_H

#include "mlgodb/base/child.h"

enum dialogue_state {
    DIALOGUE_STOPPED,
    DIALOGUE_IDLE,
    DIALOGUE_WAITING,
    DIALOGUE_BROKEN, /* `trouble` says why; the child is gone */
};

/* The caller owns it, zero-initialises it and fills the first four fields. */
struct dialogue {
    struct loop *loop;
    double timeout;
    loop_callback *settled; /* called when DIALOGUE_WAITING ends; it may release the dialogue */
    void *data;

    enum dialogue_state state;
    bool has_reply; /* to the last line sent; it outlasts the child's exit */
    struct buffer reply;
    struct error trouble;
    bool misbehaved;      /* the trouble is more than a clean exit between two questions */
    struct buffer errors; /* the end of its stderr */

    struct child child;
    int input;
    struct buffer unsent;
    struct watch input_watch;
    struct watch output_watch;
    struct watch error_watch;
    struct watch exit_watch;
    struct timer timer;
};

/* Runs the command through the shell, after ending any earlier child. */
bool dialogue_start(struct dialogue *dialogue, const char *command, struct error *error);
/* Takes in what has arrived since the loop last looked, without calling back. */
void dialogue_poll(struct dialogue *dialogue);
/* In DIALOGUE_IDLE, sends a line, which has no newline. */
void dialogue_send(struct dialogue *dialogue, const char *line);
/* Ends the child at once. */
void dialogue_stop(struct dialogue *dialogue);
/* Closes the child's stdin, lets it finish for a moment, ends it and frees the buffers. */
void dialogue_end(struct dialogue *dialogue);

#endif
