/* What identifies one of the allocator's questions across compiles.
 *
 * Other advice changes all the questions that follow it in its function, and their numbers. So a
 * question goes by the value that asks, and by how often it has asked. It needs the plugin, and
 * holds only between builds that agree in having a namer, since -g can renumber values. */
#ifndef MLGODB_SEARCH_QUESTION_H
#define MLGODB_SEARCH_QUESTION_H

#include "mlgodb/base/names.h"
#include "mlgodb/trace/decision.h"

/* `asked` holds the keys so far in this compile, and gains this one. No key comes twice. */
uint64_t question_key(const struct decision *decision, struct names *asked);

#endif
