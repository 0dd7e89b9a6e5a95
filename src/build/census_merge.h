/* Joins the three accounts of a census into one. */
#ifndef MLGODB_BUILD_CENSUS_MERGE_H
#define MLGODB_BUILD_CENSUS_MERGE_H

#include "mlgodb/compiler/run/fates.h"
#include "mlgodb/trace/timeline.h"

/* It borrows them all. */
struct accounts {
    struct timeline *timeline;
    const struct fates *remarked;  /* by the compile itself */
    const struct fates *remaining; /* in its IR after inlining */
    const struct fates *plain;     /* remarked by the plain build */
};

void census_merge(const struct accounts *accounts, struct fates *calls);

#endif
