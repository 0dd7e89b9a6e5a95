/* A finished compile made again under the same advice, for source lines and the marks of spills. */
#ifndef MLGODB_BUILD_NOTES_H
#define MLGODB_BUILD_NOTES_H

#include "mlgodb/build/build.h"
#include "mlgodb/compiler/driver/assembly.h"

struct notes_fetch;

struct notes_result {
    bool finished;               /* the rest is valid only then */
    const char *failure;         /* why that compile failed, or NULL */
    struct assembly_notes notes; /* empty on failure, and where the command can give none */
};

/* Of the options it uses the loop, plan, timeline and timeout. */
NEVER_NULL struct notes_fetch *notes_fetch_start(const struct build_options *options,
                                                 enum notes_detail detail);
/* It belongs to the fetch, as do the files that it names. */
const struct notes_result *notes_fetch_result(const struct notes_fetch *fetch);
/* Cancels it if it is still at work. Accepts NULL. */
void notes_fetch_free(struct notes_fetch *fetch);

#endif
