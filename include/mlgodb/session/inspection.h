/* The code behind the decision at the cursor, fetched on demand: a call's IR, or the machine
 * instructions that define and use a value. Its recount comes with it. Both are kept in the trace.
 */
#ifndef MLGODB_SESSION_INSPECTION_H
#define MLGODB_SESSION_INSPECTION_H

#include "mlgodb/session/session.h"
#include "mlgodb/trace/call_code.h"

/* All are NULL while the fetch is at work. They last until the loop's next turn. */
struct inspection {
    const struct call_code *call;
    const struct range_instructions *instructions;
    const char *failure;
    int64_t dumped_blocks; /* in the callee of a `call` that is not exact */
};

/* These fetch it in the background, unless the trace has it or that is under way. Each refuses the
 * other's kind of decision. */
bool session_start_ir(struct session *session, struct error *error);
bool session_start_mir(struct session *session, struct error *error);
/* NULL unless the trace has it, or one of those was called for the decision at the cursor. */
const struct inspection *session_inspection(struct session *session);

/* Recounts the decision at the cursor, if that can be done without asking the user. It returns true
 * once the row has all that it will get; until then, call it after each turn of the loop. With
 * `at_rest`, it first waits for the cursor to stand still. */
bool session_fetch_recount(struct session *session, bool at_rest);
/* Appends a clause on why calls lack what the plugin gives, and how to get it. */
void session_explain_no_inliner_plugin(const struct session *session, struct buffer *out);

#endif
