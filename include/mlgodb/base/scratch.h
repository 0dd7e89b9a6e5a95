/* Scratch folders under $TMPDIR, private to the user.
 *
 * Each is locked for as long as it is in use, so that one whose owner was killed can be told from
 * one that belongs to another running mlgodb. */
#ifndef MLGODB_BASE_SCRATCH_H
#define MLGODB_BASE_SCRATCH_H

#include "mlgodb/base/error.h"

struct scratch {
    char *path; /* absolute; NULL while there is no folder */
    int lock;
};

bool scratch_make(struct scratch *scratch, struct error *error);
/* The same within another scratch folder. */
bool scratch_make_in(struct scratch *scratch, const char *parent, struct error *error);
/* Removes the folder and all that it holds. Harmless on a zeroed or released one. */
void scratch_release(struct scratch *scratch);
/* Removes the folders that killed processes left behind. Every compile from the start does this. */
void scratch_clear_stale(void);

#endif
