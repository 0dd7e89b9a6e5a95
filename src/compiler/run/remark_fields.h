/* The fields of one remark, parsed by libyaml from the few lines of it that were kept. */
#ifndef MLGODB_COMPILER_RUN_REMARK_FIELDS_H
#define MLGODB_COMPILER_RUN_REMARK_FIELDS_H

#include "mlgodb/base/strings.h"
#include "mlgodb/trace/decision.h"
#include "mlgodb/trace/outcome.h"

/* The site's strings live in `storage`, whose earlier content is released. */
bool remark_parse_site(const char *yaml, struct strings *storage, struct site *site);
/* Adds the figures of an allocator's remark to its function's. */
void remark_parse_spills(const char *yaml, struct outcome *outcome);

#endif
