/* The names that users give to branches. A name is a note on no decision, so it goes wherever notes
 * do, also beside a file that cannot be written to. */
#ifndef MLGODB_TRACE_BRANCH_NAMES_H
#define MLGODB_TRACE_BRANCH_NAMES_H

#include "mlgodb/trace/timeline.h"

enum {
    BRANCH_NAME_INDEX = -1 /* of such a note */
};

/* It belongs to the timeline. NULL if the branch has none. */
const char *branch_name(const struct timeline *timeline, int number);
/* The name must be one word, not a number, and no other branch's. */
bool branch_set_name(struct timeline *timeline, int number, const char *name, struct error *error);
/* Takes a number or a name. */
bool branch_find(const struct timeline *timeline, const char *text, int *number,
                 struct error *error);
/* Appends "branch 2" or "branch 2 (small)", safe for a terminal. */
void branch_describe(const struct timeline *timeline, int number, struct buffer *out);

#endif
