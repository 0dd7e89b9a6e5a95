/* The quick part of the search for inlining advice.
 *
 * One trial makes many attempts whose footprints are separate, and each is judged by the weights of
 * its own functions. That is an estimate, so now and then a trial gathers the winners alone: only a
 * compile that was really made becomes the best. Room that is left in a batch goes to attempts that
 * lose a little alone, two at a time, which leads out of a local minimum. */
#ifndef MLGODB_SEARCH_TUNE_BATCH_H
#define MLGODB_SEARCH_TUNE_BATCH_H

#include "tune_attempts.h"
#include "tune_trial.h"

/* Zero-initialise it. The caller sets the first members at any time. */
struct batcher {
    bool pruning; /* only overrides are undone */
    bool hurry;   /* winners are gathered at once */

    struct attempts attempts;
    uint64_t batches;
    uint64_t fruitless;   /* batches since the last gain */
    unsigned ungathered;  /* batches since a winner was found, or 0 */
    bool gathering;       /* one trial at a time, or each would outdate the other */
    size_t most_gathered; /* after a gathering has failed; or 0 */
};

/* Call it for the first base, and for each that takes its place. */
void batcher_rebase(struct batcher *batcher, const struct tune_base *base);
/* Gives the trial its moves. False if there are none for now. */
bool batcher_next(struct batcher *batcher, const struct tune_base *base, struct trial *trial);
void batcher_judge(struct batcher *batcher, const struct trial *trial);
void batcher_release(struct batcher *batcher);

#endif
