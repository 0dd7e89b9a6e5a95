/* The words for the allocator's values and choices, which the screen and the commands share. What
 * is appended is not yet safe for a terminal. */
#ifndef MLGODB_SESSION_VALUE_H
#define MLGODB_SESSION_VALUE_H

#include "mlgodb/session/session.h"

/* "s, t" */
void value_format_variables(const struct variables *variables, struct buffer *out);
/* Its variables, or else its virtual register. */
void value_format_name(const struct live_range *range, struct buffer *out);
/* " (%189, GR64, split from %152)", which follows the name. */
void value_format_register(const struct live_range *range, struct buffer *out);
/* "s (%189, GR64, split from %152)" */
void value_format_identity(const struct live_range *range, struct buffer *out);
/* "8,17-19", or nothing. */
void value_format_lines(const struct live_range *range, struct buffer *out);
/* The identity, and then " at a.c:8,17-19" where that is known. */
void value_describe(const struct live_range *range, struct buffer *out);
/* Whether the name is that of one of its variables, or is its or its original's "%N". */
bool value_has_name(const struct live_range *range, const char *name);

/* Below, `subject` is the decision's, and may be NULL. */

/* The register that the advice takes. NULL for none, for NULL advice and for a priority. */
const struct register_candidate *choice_candidate(const struct decision *decision,
                                                  const struct decision_subject *subject,
                                                  const void *advice);
/* As decision_label, without parsing again, and with LLVM's own priority unrounded. */
void choice_format(const struct decision *decision, const struct decision_subject *subject,
                   const void *advice, struct buffer *out);
/* The register that LLVM would take, where the default is a stand-in for it; or NULL. */
const struct register_candidate *choice_out_of_reach(const struct decision *decision,
                                                     const struct decision_subject *subject);
/* Appends why the default is a stand-in, as a clause. */
void choice_explain_stand_in(const struct decision *decision,
                             const struct decision_subject *subject, struct buffer *out);

/* One line on why the allocator's decisions have no subjects, and how to get them. */
void session_explain_no_subjects(const struct session *session, struct buffer *out);

#endif
