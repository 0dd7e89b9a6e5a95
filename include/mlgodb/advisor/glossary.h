/* What each feature means. The screen and mlgodb-features(7) both come from this table, which is
 * static. */
#ifndef MLGODB_ADVISOR_GLOSSARY_H
#define MLGODB_ADVISOR_GLOSSARY_H

#include "mlgodb/advisor/advisor.h"

enum {
    LAST_CALL_BONUS = 15000 /* what the last call of a local function gets off its cost */
};

/* The finite values that LLVM's code can give a feature. */
enum feature_range {
    RANGE_ANY,
    RANGE_FLAG,     /* 0 or 1 */
    RANGE_COUNT,    /* from 0 up */
    RANGE_POSITIVE, /* from 1 up */
    RANGE_FRACTION, /* from 0 to 1 */
};

struct glossary_entry {
    const char *name;
    enum feature_range range;
    const char *meaning; /* one or two sentences */
};

/* NULL for a feature that is not known. */
const struct glossary_entry *glossary_find(enum advisor_kind kind, const char *feature);

/* The bounds are inclusive, and infinite where there is none. */
struct range_bounds {
    double least;
    double most;
    const char *text; /* such as "0 or 1" */
};

const struct range_bounds *glossary_bounds(enum feature_range range);

#endif
