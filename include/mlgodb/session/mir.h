/* The machine instructions that define and use the value at the cursor. They are fetched on demand,
 * and then kept in the trace. */
#ifndef MLGODB_SESSION_MIR_H
#define MLGODB_SESSION_MIR_H

#include "mlgodb/session/session.h"

/* Both are NULL while the fetch is at work. They last until the loop's next turn. */
struct mir_result {
    const struct range_instructions *instructions;
    const char *failure;
};

/* Fetches them in the background, unless the trace has them or that is under way. */
bool session_start_mir(struct session *session, struct error *error);
/* NULL unless the trace has them, or a fetch was started for the decision at the cursor. */
const struct mir_result *session_mir(struct session *session);

#endif
