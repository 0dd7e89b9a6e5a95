/* The one table of debugger commands, behind keys, the prompt and scripts. */
#ifndef MLGODB_COMMAND_COMMAND_H
#define MLGODB_COMMAND_COMMAND_H

#include "mlgodb/session/session.h"

struct interpreter;

enum command_result {
    COMMAND_DONE,
    COMMAND_FAILED,
    COMMAND_WAITING, /* call the handler again after the loop's next turn */
};

static inline enum command_result command_result_of(bool succeeded)
{
    return succeeded ? COMMAND_DONE : COMMAND_FAILED;
}

/* One use of a command. */
struct call {
    struct interpreter *interpreter;
    struct session *session;
    const char *argument; /* the rest of the line, trimmed; "" if there is none */
    void *data;           /* as given to interpreter_add_commands */
    int variant;          /* the command's */
    struct buffer *out;   /* for whole lines; it is made safe before it is shown */
    struct buffer *aside; /* the same, for confirmations, which a script does not ask for */
    struct error *error;
    bool first;     /* false when the handler is called again after COMMAND_WAITING */
    bool cancelled; /* the last call, after an interrupt: release `state` and return */
    void *state;    /* the handler's own, between calls */
};

/* What a screen must know of a command. */
enum {
    TRAIT_AT_CURSOR = 1, /* it concerns the decision at the cursor, so the guard is asked */
    TRAIT_AWAITED = 2,   /* when it is typed ahead, quitting waits for it */
    TRAIT_PICKS = 4,     /* it uses the selected row of the focused pane */
    TRAIT_MOVES = 8,     /* it moves in the focused pane */
    TRAIT_QUITS = 16,
};

struct command {
    const char *name;    /* one word, or two as in "info size" */
    const char *alias;   /* may be NULL */
    const char *usage;   /* of the argument, such as "[N]"; "" if it takes none */
    const char *summary; /* one sentence */
    bool repeats;        /* an empty line at the prompt runs it again */
    bool immediate;      /* when typed, it runs even while another waits; it must not wait itself */
    bool yields;         /* a prefix that it shares with one other command keeps meaning that one */
    unsigned traits;
    unsigned bare_traits; /* further ones, when it has no argument */
    int variant;          /* tells apart the commands that share a handler */
    enum command_result (*run)(struct call *call);
    /* Adds every word that its argument might hold; may be NULL. */
    void (*complete)(struct call *call, struct strings *words);
};

struct interpreter_events {
    /* Whole lines, safe for a terminal: a command's output, or what the session has to say. */
    void (*print)(void *data, const char *text);
    void (*error)(void *data, const char *message);
    /* If it is not NULL, it gets what was not asked for, such as a breakpoint's hit. */
    void (*notice)(void *data, const char *text);
};

/* It starts with the commands that need no screen. The session must outlive it. */
struct interpreter *interpreter_new(struct session *session);
void interpreter_free(struct interpreter *interpreter);
void interpreter_listen(struct interpreter *interpreter, const struct interpreter_events *events,
                        void *data);
/* The table must outlive the interpreter. An entry replaces an earlier one of its name. */
void interpreter_add_commands(struct interpreter *interpreter, const struct command *commands,
                              size_t count, void *data);
size_t interpreter_command_count(const struct interpreter *interpreter);
const struct command *interpreter_command(const struct interpreter *interpreter, size_t number);
/* The command that a line names, by name, alias or unique prefix. */
const struct command *interpreter_find(const struct interpreter *interpreter, const char *line,
                                       struct error *error);
/* Those of the line's command, given its argument; 0 if it names none. */
unsigned interpreter_traits(const struct interpreter *interpreter, const char *line);
/* The guard may refuse each command with TRAIT_AT_CURSOR as its turn comes. NULL removes it. */
void interpreter_guard(struct interpreter *interpreter,
                       bool (*guard)(void *data, struct error *error), void *data);
/* Adds the words that could replace the line's last word, which starts at the returned offset. */
size_t interpreter_complete(struct interpreter *interpreter, const char *line,
                            struct strings *words);

/* Queues a line behind those that have not finished, so that typing ahead loses nothing. Blank
 * lines and # comments do nothing. `origin`, such as "init:3", goes in front of an error; it may be
 * NULL. An error drops the rest of the queue. */
void interpreter_submit(struct interpreter *interpreter, const char *text, const char *origin);
/* From inside a handler: queues a line straight after its command, in the order of the calls. */
void interpreter_insert(struct interpreter *interpreter, const char *text);
/* Queues the lines of a file; from inside a handler, straight after its command. */
bool interpreter_source(struct interpreter *interpreter, const char *path, struct error *error);
/* Carries on with the queue. Call it after submitting, and after each turn of the loop. A
 * command that fails while the session is deferring waits, and is run again. */
void interpreter_poll(struct interpreter *interpreter);
bool interpreter_is_busy(const struct interpreter *interpreter);
/* Interrupts the session, cancels the waiting command and drops the queue. */
void interpreter_interrupt(struct interpreter *interpreter);

/* For handlers and the screen */
/* Appends a symbol's name with its parameters, made safe. */
void append_full_name(struct buffer *out, const char *symbol);
/* Whether the decision that the note is on belongs to the current branch too. */
bool note_is_in_sight(const struct timeline *timeline, const struct note *note);
/* The first feature that differs from its recount, or NULL. Only in an audit, where every decision
 * has been recounted, since elsewhere finding none would say nothing. */
const struct tensor_spec *audit_find_stale(const struct timeline *timeline,
                                           const struct decision *decision);
bool timeline_is_audited(const struct timeline *timeline);

/* Set by `quit`; whoever drives the loop then leaves it. */
void interpreter_quit(struct interpreter *interpreter);
bool interpreter_has_quit(const struct interpreter *interpreter);

#endif
