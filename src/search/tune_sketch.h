/* What each function weighs in a section of its own, by a fingerprint of its IR after inlining.
 * Where a trial needs only weights, the plugin leaves out the functions whose fingerprint is known:
 * most of them, also inside the footprints. Weights say nothing of data, padding or the length of
 * a jump to a neighbour, so a sketch never becomes the best. */
#ifndef MLGODB_SEARCH_TUNE_SKETCH_H
#define MLGODB_SEARCH_TUNE_SKETCH_H

#include "mlgodb/build/build.h"
#include "mlgodb/compiler/tool/weights.h"

/* Zero-initialise it. */
struct sketchbook {
    /* A function's weight may depend on others, as with an outliner, or a sketch has failed. */
    bool closed;
    struct names fingerprints;
    int64_t *weights; /* one for each */
};

bool sketchbook_is_open(const struct sketchbook *book, const struct plan *plan);
/* For an open one, and a build at which a decision waits. Unless `sketch`, the build only lists
 * its functions. */
void sketchbook_ask(const struct sketchbook *book, const struct build *build, bool sketch);
/* Of that build once it has finished, with the weights of its object: learns those of a sketch, and
 * replaces them by the book's. False if the book lacks one. */
bool sketchbook_complete(struct sketchbook *book, const struct build *build, bool sketch,
                         struct timeline *timeline, struct weights *weights);
void sketchbook_release(struct sketchbook *book);

#endif
