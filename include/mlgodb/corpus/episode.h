/* One episode of ml-compiler-opt's gym loop: a compile in scratch that waits for each answer,
 * beside its baseline. */
#ifndef MLGODB_CORPUS_EPISODE_H
#define MLGODB_CORPUS_EPISODE_H

#include <jansson.h>

#include "mlgodb/corpus/corpus.h"

struct episode;

/* The recording and the name are copied. The corpus must outlive the episode. */
struct episode_options {
    struct loop *loop;
    const struct recording *recording;
    const struct corpus *corpus; /* NULL if the recording has its command */
    size_t module;
    const char *name; /* each reply's module_name */
    bool sites;       /* hold each inlining decision back until its site is known */
    double timeout;
    /* Comes from the loop, once after the start and once after each step, with a line of JSON
     * that lacks its newline. It must not call anything here. */
    void (*reply)(void *data, const char *line);
    void *data;
};

struct episode *episode_start(const struct episode_options *options);
/* Accepts NULL. */
void episode_free(struct episode *episode);
/* On failure no reply follows, and a decision that waited still does. */
bool episode_step(struct episode *episode, const json_t *advice, struct error *error);

#endif
