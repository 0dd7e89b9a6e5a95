/* The program that a corpus's modules are linked into, from the objects kept beside their results.
 *
 * The results must be those of a whole corpus. The functions that take `work` block, running its
 * loop, so they are not for callbacks. */
#ifndef MLGODB_CORPUS_PROGRAM_H
#define MLGODB_CORPUS_PROGRAM_H

#include "mlgodb/base/loop.h"
#include "mlgodb/corpus/results.h"

enum kept_object {
    KEPT_PLAIN,
    KEPT_ADVISED,
};

struct program_work {
    struct loop *loop;
    size_t jobs; /* 0 for one on each processor */
    double timeout;
    /* Is told the progress after each turn of the loop, and returns false to give up. */
    bool (*go_on)(void *data, const char *doing, size_t done, size_t total);
    /* Is told of each recorded command before it runs. */
    void (*announce)(void *data, const struct recording *recording);
    void *data;
};

/* Keeps a copy of a build's main output beside the module's result. */
bool kept_object_store(const char *folder, const char *module, enum kept_object kind,
                       const struct strings *outputs, struct error *error);

/* Adds each module's object in the corpus's order, with LINK_OWN_OBJECT for the module `own`, and
 * its name to `modules`. Either of those may be NULL. */
void program_list(const struct results *results, enum kept_object kind, const char *own,
                  struct strings *objects, struct strings *modules);
/* Builds from their traces the objects that are not yet kept, but for that of `own`. */
bool program_build(const struct results *results, enum kept_object kind, const char *own,
                   const struct program_work *work, struct error *error);
/* Counts the modules whose inputs have changed since their results, and describes the first. */
size_t program_find_stale(const struct results *results, struct error *first);
/* Links by the results' own command, and gives them their linked sizes. Of ranked results, `top`
 * modules from each end get their linked change: that of the plain program with this one object
 * advised. */
bool program_measure(struct results *results, size_t top, const struct program_work *work,
                     struct error *error);

#endif
