/* The code of the current branch, which a trial finishes as suggested. */
#include <stdlib.h>
#include <string.h>

#include "code_view.h"
#include "mlgodb/base/text.h"
#include "mlgodb/expr/expression.h"
#include "mlgodb/session/location.h"
#include "state.h"

enum {
    NAMES_OFFERED = 4
};

struct disassembly {
    struct compiled compiled;
    struct recall recall;
    struct code_view *view;
    char *glob;
    bool follows; /* the user named none, so one that it was inlined into will do */
    enum notes_detail detail;
    const char *function; /* the outcome's; NULL until the glob has been looked up */
    struct error failure;
    struct code code;
};

bool disassembly_is_running(const struct session *session)
{
    const struct disassembly *disassembly = session->disassembly;
    return disassembly &&
           (!build_outcome(disassembly->compiled.build) || code_view_is_running(disassembly->view));
}

void disassembly_cancel(struct session *session)
{
    struct disassembly *disassembly = session->disassembly;
    if (!disassembly)
        return;
    code_view_free(disassembly->view);
    build_free(disassembly->compiled.build);
    timeline_close(disassembly->compiled.timeline, NULL);
    recall_release(&disassembly->recall);
    free(disassembly->glob);
    free(disassembly);
    session->disassembly = NULL;
}

/* Advice that has been given since may be other than the trial assumed. */
static void cancel_if_outdated(struct session *session)
{
    if (!session->disassembly)
        return;
    struct timeline *trial = session->disassembly->compiled.timeline;
    int64_t count = timeline_answered(session->timeline);
    if (count > timeline_answered(trial) && !build_outcome(session->disassembly->compiled.build))
        count = timeline_answered(trial);
    if (count > timeline_answered(trial) ||
        timeline_path_hash(trial, count) != timeline_path_hash(session->timeline, count))
        disassembly_cancel(session);
}

static bool start_trial(struct session *session, struct error *error)
{
    struct build_options options;
    if (!session_prepare_trials(session, &options, error))
        return false;
    struct disassembly *disassembly = session->disassembly =
        memory_allocate(1, sizeof *disassembly);
    recall_load(&disassembly->recall, session->timeline, timeline_current_branch(session->timeline),
                INT64_MAX, session->options.policies);
    disassembly->view = code_view_new(session);
    options.policies = recall_policies(&disassembly->recall);
    options.timeline = disassembly->compiled.timeline =
        timeline_derive(session->timeline, timeline_answered(session->timeline), error);
    disassembly->compiled.build = options.timeline ? build_start(&options, error) : NULL;
    if (!disassembly->compiled.build)
        disassembly_cancel(session);
    return session->disassembly != NULL;
}

bool disassembly_start(struct session *session, const char *glob, enum notes_detail detail,
                       struct error *error)
{
    bool follows = !*glob;
    if (follows) {
        int64_t last = timeline_count(session->timeline) - 1;
        if (last >= 0 && session_row(session, session->cursor < last ? session->cursor : last,
                                     &session->row, NULL))
            glob = decision_function(&session->row);
        if (!*glob)
            return FAIL(error, "no function is known here, so name one");
    }
    char *copy = string_copy(glob);
    cancel_if_outdated(session);
    if (!session->disassembly && !start_trial(session, error)) {
        free(copy);
        return false;
    }
    struct disassembly *disassembly = session->disassembly;
    free(disassembly->glob);
    disassembly->glob = copy;
    disassembly->follows = follows;
    disassembly->detail = detail;
    disassembly->function = NULL;
    *disassembly->failure.message = '\0';
    return true;
}

bool session_start_disassembly(struct session *session, const char *glob, struct error *error)
{
    return disassembly_start(session, glob, NOTES_LINES, error);
}

/* The function of the output in which an inlined one ended up, by way of its first caller; or NULL.
 */
static const char *find_host(const struct compiled *compiled, const char *glob)
{
    struct decision decision = {0};
    const char *host = NULL;
    const struct measure *measure = NULL;
    for (int64_t index = 0;
         index < timeline_answered(compiled->timeline) && (!measure || measure->size < 0) &&
         timeline_get(compiled->timeline, index, &decision, NULL);
         index++) {
        const struct site *site = &decision.site;
        if (decision.has_site && decision_inlines(&decision) &&
            (host ? strcmp(host, site->callee) == 0 : symbol_matches(glob, site->callee))) {
            host = site->caller;
            measure = outcome_find(build_outcome(compiled->build), host);
        }
    }
    decision_release(&decision);
    return measure && measure->size >= 0 ? host : NULL;
}

static const char *miss_function(const struct disassembly *disassembly, struct error *error)
{
    const struct outcome *outcome = build_outcome(disassembly->compiled.build);
    const char *host = find_host(&disassembly->compiled, disassembly->glob);
    if (host && disassembly->follows)
        return host;
    struct location location = {.function = text_demangle(disassembly->glob, false)};
    struct nearest nearest = {0};
    struct buffer hint = {0};
    for (size_t i = 0; !host && i < outcome->names.count; i++)
        if (outcome->measures[i].size >= 0)
            nearest_add(&nearest, &location,
                        &(struct site){.caller = outcome->names.items[i].text});
    nearest_format(&nearest, &hint);
    char *name = host ? text_demangle(host, false) : NULL;
    error_set(error, "the output has no function called %s%s%s", location.function,
              name ? "; it was inlined into " : "", name ? name : buffer_text(&hint));
    free(name);
    buffer_release(&hint);
    nearest_release(&nearest);
    location_release(&location);
    return NULL;
}

static const char *find_function(const struct disassembly *disassembly, struct error *error)
{
    const struct outcome *outcome = build_outcome(disassembly->compiled.build);
    const char *glob = disassembly->glob;
    const char *found = NULL;
    size_t matches = 0;
    bool has_functions = false;
    struct buffer names = {0};
    for (size_t i = 0; i < outcome->names.count; i++) {
        const char *name = outcome->names.items[i].text;
        has_functions |= outcome->measures[i].size >= 0;
        if (outcome->measures[i].size < 0 || !symbol_matches(glob, name))
            continue;
        if (!found || strcmp(name, glob) == 0)
            found = name;
        char *spelt = text_demangle(name, true);
        if (matches++ < NAMES_OFFERED)
            buffer_printf(&names, "\n  %s%s%s", name, strcmp(name, spelt) ? "  " : "",
                          strcmp(name, spelt) ? spelt : "");
        free(spelt);
    }
    char *wanted = text_demangle(glob, false);
    if (!has_functions) {
        error_set(error, "the output is not ELF machine code with a symbol table");
    } else if (!found) {
        found = miss_function(disassembly, error);
    } else if (matches > 1 && strcmp(found, glob) != 0) {
        error_set(error, "%zu functions are called %s, such as:%s", matches, wanted, names.data);
        found = NULL;
    }
    free(wanted);
    buffer_release(&names);
    return found;
}

const struct code *session_fetch_disassembly(struct session *session)
{
    cancel_if_outdated(session);
    struct disassembly *disassembly = session->disassembly;
    if (!disassembly)
        return NULL;
    struct code *code = &disassembly->code;
    struct error *failure = &disassembly->failure;
    const struct outcome *outcome = build_outcome(disassembly->compiled.build);
    if (outcome && !outcome_succeeded(outcome))
        error_set(failure, "the compile fails%s%s", outcome->message ? ": " : "",
                  outcome->message ? outcome->message : "");
    else if (outcome && !disassembly->function && !*failure->message)
        disassembly->function = find_function(disassembly, failure);
    *code = (struct code){0};
    if (*failure->message)
        *code = (struct code){.failure = failure->message, .ready = true, .finished = true};
    else if (disassembly->function)
        *code = *code_view_fetch(disassembly->view,
                                 &(struct code_request){.function = disassembly->function,
                                                        .after = disassembly->compiled,
                                                        .detail = disassembly->detail});
    code->projected =
        timeline_answered(session->timeline) < timeline_count(disassembly->compiled.timeline);
    return code;
}
