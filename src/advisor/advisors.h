/* The advisors' tables, and what they share. */
#ifndef MLGODB_SRC_ADVISOR_ADVISORS_H
#define MLGODB_SRC_ADVISOR_ADVISORS_H

#include "mlgodb/advisor/glossary.h"

extern const struct advisor advisor_inline, advisor_evict, advisor_priority, advisor_unknown;

/* Whether the spec, which may be NULL, is one element with that name and type. */
bool spec_is_scalar(const struct tensor_spec *spec, const char *name, enum element_type type);
/* That feature if it is one int64, or else NULL. */
const struct tensor_spec *schema_find_integer(const struct schema *schema, const char *name);
struct number feature_get(const struct tensor_spec *spec, const void *features, size_t element);
bool position_is_legal(const struct schema *schema, const void *features, size_t position);

/* For advice that is one int64. */
int64_t advice_integer(const void *advice);
void advice_append_integer(struct buffer *advices, int64_t value);
void advice_assign_integer(struct buffer *advice, int64_t value);

/* Operations for advisors that have nothing to do in them. */
bool advice_accept_any(const struct schema *schema, const void *features, const void *advice,
                       struct error *error);
bool advice_leave_unchanged(const struct schema *schema, void *advice);

#endif
