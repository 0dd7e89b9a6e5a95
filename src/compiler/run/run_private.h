/* The inside of a run, which these files share:
 *   run.c          its life, and the decisions
 *   run_process.c  its processes
 *   run_output.c   what they print
 *   run_strays.c   those that leave its process group
 *   run_ending.c   its outcome
 *   run_cause.c    why it ended as it did
 *   run_parking.c  parking it, and resuming a parked one */
#ifndef MLGODB_COMPILER_RUN_RUN_PRIVATE_H
#define MLGODB_COMPILER_RUN_RUN_PRIVATE_H

#include "forking.h"
#include "mlgodb/base/capture.h"
#include "mlgodb/base/scratch.h"
#include "mlgodb/compiler/driver/rewording.h"
#include "mlgodb/compiler/run/run.h"
#include "mlgodb/compiler/tool/linking.h"
#include "remark_source.h"
#include "run_channel.h"
#include "run_records.h"

enum {
    RUN_STATUS_TIMED_OUT = 124,
    RUN_STATUS_FAILED = 125
};

/* How far the compile has come: all that a resumed run inherits. */
struct run_progress {
    struct invocation invocation;
    size_t step;
    struct run_channel channels[ADVISOR_KINDS];
    struct remarks *remarks;
    struct run_records records;
    int64_t index; /* of the waiting or next decision */
    int64_t module;
    double worked; /* seconds, less those spent waiting for advice */
    /* For the pool: the latest checkpoint on this path, or 0, and the processor time since. */
    uint64_t checkpoint;
    double since_checkpoint;
};

enum stdout_route {
    STDOUT_EVENTS,    /* through a pipe, and then events */
    STDOUT_INHERITED, /* mlgodb's own descriptor */
    /* These two are for a command whose output is its standard output, which is to be measured. */
    STDOUT_RELAYED,   /* through a pipe or a socket, and passed on at the end */
    STDOUT_READ_BACK, /* mlgodb's own descriptor, a regular file that was empty */
};

struct run_output {
    struct run *run;
    int number; /* 1 or 2 */
    int ends[2];
    struct watch watch;
};

/* The process of the present step: mlgodb's child, a fork, or one that the user started. */
struct run_process {
    struct child child;
    int control; /* to a child's library, or -1 */
    bool greeted;
    struct fork forked;
    pid_t attached;
    int exit_descriptor; /* of an attached process, or -1 */
    struct watch exit_watch;
    pid_t metered; /* the process whose time the pool last read, and that reading */
    double meter;
};

struct run {
    struct run_options options;
    struct run_events events;
    struct strings llvm;    /* the options', kept until the run has been laid out */
    struct inquiry inquiry; /* for clang's jobs at the start, and for llvm-size at the end */
    struct scratch scratch;
    const char *family; /* the folder that holds its scratch and that of its forks, or NULL */
    struct run_progress progress;
    struct run_process process;
    struct child sweeper; /* ends strays; zeroed where there can be none */
    int64_t kills;        /* shortage_count_kills, when it began */

    struct run_output outputs[2];
    enum stdout_route stdout_route;
    struct buffer relayed;       /* standard output, under STDOUT_RELAYED */
    struct buffer complaints;    /* the end of standard error */
    struct rewording *rewording; /* of the remarks there, or NULL */
    struct remark_source remark_source;
    struct watch remark_watch;
    struct timer remark_timer;

    int folder;            /* scratch as a forkable compiler reaches it, or -1 */
    int library;           /* the one to preload into each step, or -1 */
    const char *refusal;   /* why it cannot be forked although that was allowed */
    struct reaper *reaper; /* the pool's, in a run that it started; else NULL */
    bool resumed;
    int64_t first_index;

    struct run_channel *asking; /* whose observation has been handed out, or NULL */
    struct observation observation;
    double working_since; /* 0 while the clock stands still */
    struct timer timeout_timer;
    struct timer dispatch_timer;
    struct timer request_timer;

    struct outcome *outcome; /* set once the compiler has ended */
    struct capture score;
    struct linking linking;

    /* An event may free the run, so its memory stays until the loop's callback returns. */
    bool in_callback;
    bool freed;
};

/* run.c */

/* A run with a scratch folder and nothing else. The family may be NULL, and must outlive it. */
struct run *run_new(const struct run_options *options, const char *family, struct error *error);
struct run *run_start_in(const struct run_options *options, const char *family,
                         struct error *error);
/* Makes the FIFOs and pipes of its invocation. */
bool run_open(struct run *run, struct error *error);
/* Every callback from the loop goes through this. */
void run_call(struct run *run, void (*action)(struct run *run));
void run_start_clock(struct run *run);
/* Hands out a waiting observation on the loop's next turn. */
void run_dispatch_soon(struct run *run);
/* Returns how many bytes came, or -1. */
ptrdiff_t run_read_channels(struct run *run, struct error *error);
void run_report_sites(struct run *run);
/* Gives that event, if the plugin has answered a request. */
void run_report_instructions(struct run *run);
/* Ends the processes and stops every watch and timer, but those for output. */
void run_halt(struct run *run);
void run_progress_release(struct run_progress *progress);

/* run_output.c */

bool run_open_outputs(struct run *run, struct error *error);
void run_drain_outputs(struct run *run);
/* Passes on the standard error that was held back for rewording. */
void run_end_rewording(struct run *run);
void run_close_outputs(struct run *run);
/* The descriptor that the compiler gets as its standard output. */
int run_stdout(const struct run *run);
/* Where standard output is the output, puts a copy in scratch to be measured, if one can be had. */
void run_save_stdout(struct run *run);
/* Gives the user what was held back for that. It may give an event. */
bool run_pass_on_stdout(struct run *run, struct error *error);

/* run_strays.c */
bool run_watch_strays(struct run *run, struct error *error);
/* Closes the channels, and ends what still has them or was about to open them. */
void run_end_strays(struct run *run);

/* run_cause.c */
/* Adds what is known to the outcome of a compiler that has ended by itself. */
void run_explain(struct run *run);

/* run_process.c */
bool run_start_step(struct run *run, struct error *error);
/* Has its fork, which is parked, go on compiling. */
bool run_resume_fork(struct run *run);
void run_exchange_fork(struct run *run, struct fork *other);
/* Looks for the compiler that the user has started, to learn when it ends. */
bool run_attach(struct run *run, struct error *error);
void run_release_process(struct run *run);

/* run_ending.c; each may give the last event */

void run_step_ended(struct run *run, int status, bool signalled);
void run_measure(struct run *run);
void run_end(struct run *run, enum ending ending, int status, const char *message);

#endif
