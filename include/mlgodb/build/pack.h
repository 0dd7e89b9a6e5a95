/* Gathers what a trace needs elsewhere, and writes it as one file. */
#ifndef MLGODB_BUILD_PACK_H
#define MLGODB_BUILD_PACK_H

#include "mlgodb/trace/timeline.h"

/* What went into a pack. Zero-initialise it; it owns what it points to. */
struct pack_report {
    size_t files;
    struct strings changed; /* inputs that were edited or removed since, and so are left out */
    struct strings missing; /* other files that sites point to, and that cannot be found */
    char *obstacle;         /* why the pack cannot be re-executed, or NULL */
    bool sizes_only;        /* `verify` will compare the output by its size alone */
};

/* It runs the recorded compiler's driver and preprocessor, which write nothing. */
bool pack_trace(struct timeline *timeline, const char *path, bool force, struct pack_report *report,
                struct error *error);
void pack_report_release(struct pack_report *report);

#endif
