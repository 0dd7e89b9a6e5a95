#include "mlgodb/session/inspect.h"

#include <stdlib.h>

#include "mlgodb/compiler/run/ir.h"
#include "state.h"

struct inspector {
    struct inspection inspection;
    struct ir_fetch *fetch; /* NULL until the site is known */
    struct error failure;
};

bool inspector_is_running(const struct session *session)
{
    return session->inspector && !session->inspector->inspection.finished;
}

void inspector_cancel(struct session *session)
{
    if (session->inspector)
        ir_fetch_free(session->inspector->fetch);
    free(session->inspector);
    session->inspector = NULL;
}

static void on_fetched(void *data)
{
    struct inspector *inspector = data;
    const struct ir_result *result = ir_fetch_result(inspector->fetch);
    struct inspection *inspection = &inspector->inspection;
    inspection->finished = true;
    inspection->failure = result->failure;
    inspection->caller = result->caller;
    inspection->callee = result->callee;
    inspection->counted_blocks = result->callee_blocks;
}

void inspector_advance(struct session *session)
{
    struct inspector *inspector = session->inspector;
    if (!inspector_is_running(session) || inspector->fetch ||
        !compiles_fetch_sites(session, inspector->inspection.index))
        return;
    inspector->fetch =
        ir_fetch_start(session->options.loop, session->plan, session->timeline,
                       inspector->inspection.index, on_fetched, inspector, &inspector->failure);
    if (!inspector->fetch) {
        inspector->inspection.finished = true;
        inspector->inspection.failure = inspector->failure.message;
    }
}

bool session_start_inspection(struct session *session, struct error *error)
{
    struct decision *row = &session->row;
    if (session_inspection(session))
        return true;
    if (!session_current(session, row, error))
        return false;
    const struct tensor_spec *count = row->schema->block_count;
    if (!row->schema->advisor->has_sites)
        return FAIL(error, "only inlining decisions have IR to show");
    int64_t claimed = count && count != row->overwritten
                          ? tensor_get(count, row->features + count->offset, 0).integer
                          : -1;
    if (!compiles_prepare(session, error))
        return false;
    inspector_cancel(session);
    session->inspector = memory_allocate(1, sizeof *session->inspector);
    session->inspector->inspection =
        (struct inspection){.index = session->cursor, .claimed_blocks = claimed};
    inspector_advance(session);
    return true;
}

const struct inspection *session_inspection(struct session *session)
{
    const struct inspector *inspector = session->inspector;
    return inspector && inspector->inspection.index == session->cursor ? &inspector->inspection
                                                                       : NULL;
}
