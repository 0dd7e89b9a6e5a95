/* The one check on every file that the user asks mlgodb to write: it must not be one that the work
 * in hand depends on, nor one that the compiler will write over. */
#ifndef MLGODB_BUILD_DESTINATION_H
#define MLGODB_BUILD_DESTINATION_H

#include "mlgodb/compiler/driver/plan.h"
#include "mlgodb/trace/timeline.h"

enum content {
    CONTENT_REPORT,
    CONTENT_TRACE,  /* with --force it may replace the trace that it is made from */
    CONTENT_OUTPUT, /* the compile's own, which may go where the command puts it */
};

/* Any pointer but the path may be NULL. */
struct destination {
    const char *path;
    enum content content;
    struct timeline *timeline;     /* that is being read or written */
    bool in_session;               /* that one is a debugging session's */
    struct plan *plan;             /* of a command that is being run */
    const struct strings *command; /* the same, where there is no plan */
};

bool destination_check(const struct destination *destination, struct error *error);

#endif
