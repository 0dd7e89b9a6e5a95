/* Landlock, by which the kernel keeps a process and its children from changing files. */
#ifndef MLGODB_BASE_CONFINEMENT_H
#define MLGODB_BASE_CONFINEMENT_H

#include "mlgodb/base/strings.h"

/* Returns a descriptor for rules that allow changes only beneath the folders, or -1. */
int confinement_make(const struct strings *folders, struct error *error);
/* Puts the caller under them for good, or sets errno. It makes only system calls. */
bool confinement_enter(int rules);

#endif
