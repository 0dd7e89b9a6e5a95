/* What /proc says of processes and their memory. */
#ifndef MLGODB_BASE_PROCESSES_H
#define MLGODB_BASE_PROCESSES_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct process_status {
    pid_t parent;
    bool stopped;
    bool wants_core; /* it runs, is ready to, or waits for a disk */
    bool is_fork;    /* it has loaded no program of its own */
    int64_t faults;
    int64_t resident; /* bytes */
};

struct process_weight {
    int64_t share; /* its proportional set size, with swap */
    int64_t own;   /* what its end would free */
};

/* Visits those of this session, as all are that mlgodb starts, unless they become daemons. */
void processes_visit(void (*visit)(void *data, pid_t pid), void *data);
/* In nanoseconds, or -1 if it has gone. This is far cheaper than the others. */
int64_t process_time(pid_t pid);
/* False once it has ended and given back its memory. */
bool process_read_status(pid_t pid, struct process_status *status);
/* Its resident bytes that no file backs, shared or not. */
int64_t process_heap(pid_t pid);
/* The kernel looks at every page for this, which takes a millisecond or two for a compiler. */
bool process_weigh(pid_t pid, struct process_weight *weight);

#endif
