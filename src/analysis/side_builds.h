/* What the searches have in common when they build in scratch. */
#ifndef MLGODB_ANALYSIS_SIDE_BUILDS_H
#define MLGODB_ANALYSIS_SIDE_BUILDS_H

#include "mlgodb/session/build.h"

/* How many builds to run at a time: `asked`, or for 0 one on each processor that mlgodb may use. */
size_t side_builds_at_once(size_t asked);

/* Where naming the sites changes the output, as under -flto, a build has to be repeated without
 * them to be measured. Call this from `finished` with the build's options. If it returns true, it
 * has changed the options and replaced the build, and `finished` will come again. */
bool side_build_remeasure(struct build **build, struct build_options *options);

#endif
