/* What a policy did to each module of a corpus, ranked and totalled. A cost is a size or a score,
 * and NaN where there is none. */
#ifndef MLGODB_CORPUS_RESULTS_H
#define MLGODB_CORPUS_RESULTS_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

#include "mlgodb/build/merging.h"
#include "mlgodb/trace/recording.h"

/* It owns its strings. */
struct module_result {
    char *name;
    int64_t decisions;
    int64_t overrides;
    double cost;
    double baseline;
    bool capped;
    char *failure;   /* NULL if it has both costs */
    char *caveat;    /* why it differs from the baseline without an override, or NULL */
    char *no_plugin; /* why the allocator's default was the stand-in against the user's wish, or
                        NULL */
    char *trace;     /* its path, or NULL */
    char *home;      /* the folder of its files, or NULL if none are kept */
    size_t place;    /* its number in the corpus */
    struct merging merging;
    bool is_linked;
    int64_t linked_change; /* of the plain program, with this module alone advised */
};

/* Zero-initialise it. */
struct results {
    struct module_result *items;
    size_t count;
    size_t capacity;
    /* In a folder, the modules that a manifest lists and that have no sound result. */
    struct strings unfinished;
    bool scored; /* the costs come from --score or --objective */
    bool by_frame;
    struct link_recipe link; /* without objects */
    bool is_linked;
    int64_t linked; /* the program's size */
    int64_t linked_baseline;
};

/* Over the modules that did not fail. */
struct totals {
    size_t measured;
    size_t grown;
    size_t shrunk;
    size_t capped;
    size_t uncertain; /* of those that changed, how many a link could turn */
    struct merging merging;
    int64_t decisions;
    double cost;
    double baseline;
    double largest; /* of the costs */
    double largest_baseline;
    double reward; /* of the sums, so each module weighs as much as its bytes */
    double median_reward;
};

void module_result_release(struct module_result *result);
/* The caller owns the object. Reading fails on one that lacks a key. */
json_t *module_result_json(const struct module_result *result);
bool module_result_parse(struct module_result *result, const json_t *object);

void results_release(struct results *results);
/* Takes over the result's strings. */
void results_add(struct results *results, struct module_result *result);
/* The module that grew most comes first, and those that failed last. Growth is that of the
 * program where it is known for every module. */
void results_rank(struct results *results);
/* Leaves only the link command, and ranks by the objects again. */
void results_forget_links(struct results *results);
/* Whether a list of `top` from each end has the module of that rank. */
bool results_lists(size_t measured, size_t top, size_t rank);
struct totals results_totals(const struct results *results);

json_t *results_json(const struct results *results);
/* Appends one line of safe text, without its newline. */
void results_format_totals(const struct results *results, struct buffer *out);
/* Appends a heading and a line for each module of ranked results, but only `top` from each end of
 * those that were measured. */
void results_format_modules(const struct results *results, size_t top, struct buffer *out);

#endif
