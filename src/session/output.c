/* Saving what the current branch's compile produced. */
#include "state.h"

#include <stdlib.h>

#include "mlgodb/base/file.h"
#include "mlgodb/build/report.h"
#include "mlgodb/compiler/driver/invocation.h"
#include "mlgodb/trace/packed.h"

/* Where the user's own command puts each output. Only standard output has a relative name. */
static bool list_own_places(struct plan *plan, struct strings *places, struct error *error)
{
    struct invocation invocation;
    if (!invocation_make(&invocation, plan,
                         &(struct invocation_request){.role = ROLE_REAL, .scratch = "/"}, error))
        return false;
    strings_add_all(places, &invocation.outputs);
    invocation_release(&invocation);
    return true;
}

bool session_may_write(struct session *session, const char *path, enum content content,
                       struct error *error)
{
    /* In a replay, the compiler writes only to scratch. */
    struct plan *plan = content == CONTENT_OUTPUT ? session->plan : session->options.plan;
    struct timeline *timelines[] = {session->options.timeline, session->timeline};
    for (size_t i = 0; i < COUNT_OF(timelines); i++)
        if (!destination_check(&(struct destination){.path = path,
                                                     .content = content,
                                                     .timeline = timelines[i],
                                                     .in_session = true,
                                                     .plan = plan},
                               error))
            return false;
    return true;
}

bool output_choose_places(struct session *session, const char *path, struct strings *places,
                          struct error *error)
{
    struct strings own = {0};
    bool chosen = list_own_places(session->plan, &own, error) &&
                  (own.count || FAIL(error, "the command has no output to write"));
    /* A pack's own folder is on another machine, or is none of its business. */
    if (!path && timeline_is_packed(session->timeline))
        path = ".";
    bool one_file = path && !folder_exists(path);
    for (size_t i = 0; chosen && i < (one_file ? 1 : own.count); i++) {
        char *place = one_file ? string_copy(path)
                      : path   ? path_join(path, path_base(own.items[i]))
                               : string_copy(own.items[i]);
        if (!path && *place != '/')
            chosen = FAIL(error, "the command writes to standard output; use 'write FILE'");
        else if (strings_contain(places, place))
            chosen = FAIL(error, "two outputs would both be %s", place);
        else
            chosen = session_may_write(session, place, CONTENT_OUTPUT, error);
        strings_add(places, place);
        free(place);
    }
    strings_release(&own);
    return chosen;
}

bool output_write(struct session *session, const struct strings *places, struct error *error)
{
    struct strings outputs = {0};
    if (outcome_succeeded(session_outcome(session)))
        build_outputs(session->build, &outputs);
    bool written = outputs.count || FAIL(error, "the compile gave no output to write");
    for (size_t i = 0; written && i < outputs.count && i < places->count; i++) {
        const char *from = outputs.items[i];
        /* A companion, such as split debug information, is not always made. */
        if (i && !file_exists(from))
            continue;
        written = file_is_same(from, places->items[i]) || file_copy(from, places->items[i], error);
        if (written)
            session_say(session, "wrote %s", places->items[i]);
    }
    if (written && outputs.count > places->count)
        session_say(session, "that is the first of %zu outputs; 'write FOLDER' saves them all",
                    outputs.count);
    if (written && report_overrides(session->timeline))
        session_say(session, "a build system will replace that at its next compile; 'export FILE' "
                             "keeps the overrides for every build");
    strings_release(&outputs);
    return written;
}
