/* What differs between the searches of two advisors: which trial comes next, and what to make of
 * it. A strategy runs nothing. */
#ifndef MLGODB_SEARCH_TUNE_STRATEGY_H
#define MLGODB_SEARCH_TUNE_STRATEGY_H

#include "tune_trial.h"

struct tune_standing {
    struct tune_base *best;
    int round;
    bool converged;
    bool has_winners; /* gains that the best does not have yet */
};

struct tune_time {
    double left;  /* seconds of the budget */
    bool pausing; /* only winners are still wanted, for now */
    double trial; /* what one that is built whole takes, on average */
};

/* `search` is what `begin` returned. */
struct tune_strategy {
    /* Takes over the reference to the first build. The options outlive the search. */
    void *(*begin)(struct tune_base *start, const struct tune_options *options,
                   struct error *error);
    void (*free)(void *search);
    struct tune_standing (*standing)(const void *search);
    /* Lets it prepare for the end of the budget. */
    void (*mind_time)(void *search, struct tune_time time);
    /* Gives an idle trial its base and its changes. False if there is none for now. */
    bool (*next)(void *search, struct trial *trial);
    bool (*judge)(void *search, const struct trial *trial, struct error *error);
    /* Once no trial is left: false if the search is over. This and the rest may be NULL. */
    bool (*advance)(void *search);
    /* Whether the oldest running trial, and so each one, has to be cancelled and taken back. */
    bool (*is_outdated)(const void *search, const struct trial *trial);
    void (*take_back)(void *search, const struct trial *trial);
};

extern const struct tune_strategy tune_inlining, tune_evictions;

#endif
