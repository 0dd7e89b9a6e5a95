#include "walk.h"

static const double slice_seconds = 0.003;

enum command_result walk_on(struct walk *walk, struct call *call, struct timeline *timeline,
                            walk_visitor *visit)
{
    if (call->cancelled)
        return COMMAND_FAILED;
    if (session_is_indexing(call->session))
        return COMMAND_WAITING;
    double deadline = clock_now() + slice_seconds;
    while (walk->next >= 0 && walk->next < timeline_count(timeline)) {
        if (!timeline_get(timeline, walk->next, &walk->decision, call->error))
            return COMMAND_FAILED;
        if (!visit(call, &walk->decision))
            break;
        walk->next += walk->backwards ? -1 : 1;
        if (clock_now() > deadline) {
            timer_start(&walk->wake, session_loop(call->session), 0, NULL, NULL);
            return COMMAND_WAITING;
        }
    }
    return COMMAND_DONE;
}

void walk_release(struct walk *walk)
{
    timer_stop(&walk->wake);
    decision_release(&walk->decision);
}
