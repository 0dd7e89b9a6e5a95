/* One trial: a compile with a base's overrides and some moves, all matched by site.
 *
 * Without the plugin a site is named only after its decision has been answered, and a scout would
 * double the cost of every trial. So the trial guesses each site from the likeness of its
 * observation, checks its answer when the name comes, and goes back to a checkpoint in the rare
 * case that it was wrong. */
#ifndef MLGODB_SEARCH_TUNE_TRIAL_H
#define MLGODB_SEARCH_TUNE_TRIAL_H

#include "mlgodb/build/build.h"
#include "mlgodb/search/tune.h"
#include "tune_moves.h"
#include "tune_sketch.h"

/* Takes the place of moves, for an advisor without sites. */
struct trial_guide {
    int64_t first; /* the decisions before this one are the base's */
    /* Is told of each later decision in turn. False leaves it to the default. */
    bool (*advise)(struct trial_guide *guide, const struct decision *decision,
                   struct buffer *advice);
    void (*free)(struct trial_guide *guide);
};

/* The caller owns it, zero-initialises it and fills the first members. */
struct trial {
    struct tune_base *base; /* a reference; NULL for the default after the fixed decisions */
    struct moves moves;     /* each changes the base; with none, its overrides are built afresh */
    struct trial_guide *guide; /* the trial frees it; may be NULL */
    /* Of a batch. There every other call stays as it is in the base, whatever the default says, so
     * that nothing changes outside the footprints. */
    size_t *attempts; /* the trial frees it */
    size_t attempt_count;
    bool gathers; /* they are winners */
    /* It is sketched first, and built whole only if that beats the base. Afterwards this is true
     * only if it did not, and then the cost is infinite. */
    bool screened;
    struct sketchbook *book;
    loop_callback *done; /* may release the trial */
    void *data;

    /* For the caller to read, once it has finished. */
    bool finished;
    struct timeline *timeline;
    double cost; /* NaN if it failed; of a batch that does not gather, it tells no more */
    struct error failure;
    int64_t overrides;      /* of the inliner, after the fixed decisions */
    struct strings outputs; /* the files last as long as the trial */
    struct weights weights;
    double started;

    const struct tune_options *search;
    struct build_options options;
    struct build *build;
    struct build *weighing;   /* a sketch of the same advice, after it; or NULL */
    struct timeline *repeat;  /* its timeline */
    bool has_asked;           /* the sketchbook, for `build` */
    signed char *call_wishes; /* for each of the base's calls and functions: an enum wish */
    signed char *callee_wishes;
    bool *held;      /* for each function: its calls do not follow the default */
    int64_t first;   /* the decisions before this one are inherited */
    int64_t checked; /* the decisions before this one are known to be answered rightly */
    int64_t drift;   /* of the last checked decision that the base has too, from its index there */
    struct lookalikes mistakes; /* the decisions that were guessed wrongly; each tag is a wish */
    struct decision row;
    struct buffer advice;
    struct buffer key;
};

bool trial_start(struct trial *trial, const struct tune_options *options, struct error *error);
/* Whether only its weights count. */
bool trial_is_sketch(const struct trial *trial);
/* Leaves it zeroed. */
void trial_release(struct trial *trial);

#endif
