/* Child processes that cannot outlive mlgodb.
 *
 * Each child gets a process group of its own, led by a guardian that ends the group when its pipe
 * from mlgodb closes. That covers `kill -9` of mlgodb, and a compiler's own children. */
#ifndef MLGODB_BASE_CHILD_H
#define MLGODB_BASE_CHILD_H

#include <sys/types.h>

#include "mlgodb/base/loop.h"
#include "mlgodb/base/strings.h"

/* Hands mlgodb's descriptor `from` to the child as `to`. */
struct redirection {
    int from;
    int to;
};

struct child_options {
    const struct strings *command;
    const char *folder;                /* NULL for the current one */
    const struct strings *environment; /* NAME=VALUE sets and NAME unsets; may be NULL */
    /* Standard descriptors that these leave out are /dev/null. */
    const struct redirection *redirections;
    size_t redirection_count;
    /* Unless this is NULL, and where child_can_confine, the child and its own children can write,
     * make and remove files only beneath these folders. They keep /dev/null and the descriptors
     * that they inherit, and gain no privileges from a set-user-ID program. */
    const struct strings *writable;
    /* Unless this is NULL, a fork of mlgodb calls it and ends, and the command is only a name. The
     * fork keeps no descriptor but the standard ones, and ignores `environment`. */
    loop_callback *function;
    void *data;
};

struct child {
    pid_t pid; /* 0 once it has been waited for */
    pid_t group;
    int exit_descriptor; /* readable once the child has ended */
    int guardian_pipe;
};

/* Whether the kernel has Landlock, as of Linux 5.19, and MLGODB_NO_LANDLOCK is unset or empty. */
bool child_can_confine(void);

bool child_start(struct child *child, const struct child_options *options, struct error *error);
/* Waits for the child and returns a shell's status: its own, or 128 plus the signal. */
int child_wait(struct child *child, bool *signalled);
/* Ends what is left of the group. With `gently`, a running child first gets SIGTERM and up to a
 * second to remove its temporary files. Harmless on a zeroed or released child. */
void child_release(struct child *child, bool gently);
/* The same at once, and without waiting for a large process to go. The caller must wait for the
 * `pid` and the `group` that it returns, unless they are 0. */
struct child child_kill(struct child *child);

/* A guardian without a child, which runs the script of sh once mlgodb has gone. As a shell it
 * shares neither memory nor a name with mlgodb, and so survives whatever kills that. The arguments
 * may be NULL. child_release dismisses it. */
bool child_start_guardian(struct child *child, const char *script, const struct strings *arguments,
                          struct error *error);
/* Has such a guardian run its script now, and waits for it. Harmless on a zeroed one. */
void child_call_guardian(struct child *child);

#endif
