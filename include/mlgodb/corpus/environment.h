/* ml-compiler-opt's gym loop: one episode at a time, and snapshots from which to start others. */
#ifndef MLGODB_CORPUS_ENVIRONMENT_H
#define MLGODB_CORPUS_ENVIRONMENT_H

#include <jansson.h>

#include "mlgodb/corpus/corpus.h"

struct environment;

/* All that it points to must outlive the environment. */
struct environment_options {
    struct loop *loop;
    const struct recording *recording; /* without a command */
    const struct corpus *corpus;       /* may be NULL */
    const char *out;                   /* an existing folder for traces, or NULL */
    bool sites; /* hold each inlining decision back until its site is known */
    bool no_checkpoints;
    double timeout;
    /* Gets a line of JSON that lacks its newline. It must not call anything here. */
    void (*reply)(void *data, const char *line);
    void *data;
};

struct environment *environment_new(const struct environment_options *options);
/* It fails if the trace of an unfinished episode cannot be kept. Accepts NULL. */
bool environment_free(struct environment *environment, struct error *error);
/* On success one reply comes, at once or from the loop, and the next request must wait for it. */
bool environment_request(struct environment *environment, const json_t *request,
                         struct error *error);

#endif
