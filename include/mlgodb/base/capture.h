/* Runs a helper program to its end and keeps what it prints. */
#ifndef MLGODB_BASE_CAPTURE_H
#define MLGODB_BASE_CAPTURE_H

#include "mlgodb/base/child.h"
#include "mlgodb/base/shortage.h"

/* The caller owns it and zero-initialises it. The results are valid once `finished` is set. */
struct capture {
    struct buffer out;
    struct buffer err;
    int status;           /* as a shell gives it */
    const char *shortage; /* what shortage_cause makes of a failure, or NULL */
    bool timed_out;
    bool finished;

    struct child child;
    int64_t kills;
    struct watch out_watch;
    struct watch err_watch;
    struct watch exit_watch;
    struct timer timer;
    loop_callback *callback;
    void *data;
};

/* Zero seconds means no time limit. The callback may be NULL, and may release the capture. */
bool capture_start(struct capture *capture, struct loop *loop, const struct child_options *options,
                   double seconds, loop_callback *callback, void *data, struct error *error);
/* The same, but blocks. It fails only if the program could not start. */
bool capture_run(struct capture *capture, const struct child_options *options, double seconds,
                 struct error *error);
/* Ends the program if it still runs, and leaves the capture zeroed. */
void capture_release(struct capture *capture);

#endif
