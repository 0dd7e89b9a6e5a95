/* The questions that one piece of work puts to programs, and their answers.
 *
 * The work is written as if each answer came at once. On a loop, the first new question is only
 * started, and `waiting` is set. From then on every new question fails, and the caller throws away
 * whatever came of the attempt. When the answer is in, `retry` does the work again from its start.
 * So it must ask in the same words each time, and leave nothing lasting while `waiting` is set. */
#ifndef MLGODB_COMPILER_TOOL_INQUIRY_H
#define MLGODB_COMPILER_TOOL_INQUIRY_H

#include "mlgodb/base/capture.h"
#include "mlgodb/base/scratch.h"

enum {
    INQUIRY_SECONDS = 60
};

/* The caller owns it, and sets the first three members or none. */
struct inquiry {
    struct loop *loop;    /* NULL to block at each question, which suits only work before a loop */
    loop_callback *retry; /* may release the inquiry */
    void *data;
    bool waiting;
    const char *shortage;   /* the lack of disk or memory that spoilt an answer, or NULL */
    struct scratch scratch; /* for files that must last from one attempt to the next */
    struct question *questions;
};

/* The answer belongs to the inquiry. NULL if the program could not start, or has yet to answer.
 * Where it blocks, a signal that ends mlgodb counts as a timeout if `interruptible`. */
const struct capture *inquiry_ask(struct inquiry *inquiry, const struct child_options *options,
                                  double seconds, bool interruptible, struct error *error);
/* Fails, naming the program, if a shortage spoilt an answer. Nothing may be concluded then. */
bool inquiry_check(const struct inquiry *inquiry, const char *program, struct error *error);
/* Ends the program that is being asked, and forgets the answers. */
void inquiry_release(struct inquiry *inquiry);

#endif
