#include "demangler.h"

#include <stdlib.h>
#include <string.h>

#include "mlgodb/base/file.h"
#include "mlgodb/base/text.h"
#include "mlgodb/compiler/driver/plan.h"

enum {
    /* The symbols are arguments, which the system limits. */
    MOST_BYTES = 100000,
    MOST_SECONDS = 5,
};

static void end_question(struct demangler *demangler)
{
    strings_release(&demangler->asked);
    capture_release(&demangler->full);
    capture_release(&demangler->bare);
}

void demangler_release(struct demangler *demangler)
{
    end_question(demangler);
    strings_release(&demangler->waiting);
}

void demangler_want(struct demangler *demangler, const char *symbol)
{
    /* Answers are told apart by their lines. */
    if (text_starts_with(symbol, "_Z") && !strchr(symbol, '\n') && strlen(symbol) < MOST_BYTES)
        strings_add(&demangler->waiting, symbol);
}

void demangler_collect(struct demangler *demangler, demangler_answer *answer, void *data)
{
    if (!demangler->full.finished || !demangler->bare.finished)
        return;
    char *fulls = demangler->full.status ? NULL : demangler->full.out.data;
    /* An old llvm-cxxfilt cannot leave out the parameters. */
    char *bares = demangler->bare.status ? NULL : demangler->bare.out.data;
    for (size_t i = 0; i < demangler->asked.count; i++) {
        const char *full = strsep(&fulls, "\n");
        const char *bare = strsep(&bares, "\n");
        if (full && *full && !text_starts_with(full, "_Z"))
            answer(data, demangler->asked.items[i], full, bare && *bare ? bare : full);
    }
    end_question(demangler);
}

/* A trace's compiler is anybody's choice, so until there is a plan the newest clang stands in. */
static char *find_program(const struct session *session)
{
    static const char name[] = "llvm-cxxfilt";
    if (session_plan(session))
        return tool_find_sibling(plan_tool(session_plan(session)), name);
    char *clang = tool_newest_clang();
    char *path = path_find_program(clang, NULL);
    struct tool newest = {.real_path = path ? realpath(path, NULL) : NULL};
    char *found = tool_find_sibling(&newest, name);
    free(newest.real_path);
    free(path);
    free(clang);
    return found;
}

static bool start(struct demangler *demangler, struct capture *capture, struct loop *loop,
                  const char *program)
{
    struct strings command = {0};
    strings_add(&command, program);
    if (capture == &demangler->bare)
        strings_add(&command, "--no-params");
    for (size_t i = 0; i < demangler->asked.count; i++) {
        const char *symbol = demangler->asked.items[i];
        strings_add_format(&command, "%.*s", (int)(text_symbol_suffix(symbol) - symbol), symbol);
    }
    bool started = capture_start(capture, loop, &(struct child_options){.command = &command},
                                 MOST_SECONDS, NULL, NULL, NULL);
    strings_release(&command);
    return started;
}

bool demangler_ask(struct demangler *demangler, struct session *session)
{
    struct strings *waiting = &demangler->waiting;
    if (demangler->asked.count || !waiting->count)
        return demangler->asked.count != 0;
    for (size_t bytes = 0; waiting->count && bytes < MOST_BYTES;) {
        const char *symbol = waiting->items[waiting->count - 1];
        bytes += strlen(symbol);
        strings_add(&demangler->asked, symbol);
        strings_remove(waiting, waiting->count - 1);
    }
    char *program = find_program(session);
    struct loop *loop = session_loop(session);
    bool started = program && start(demangler, &demangler->full, loop, program) &&
                   start(demangler, &demangler->bare, loop, program);
    free(program);
    if (!started)
        demangler_release(demangler);
    return started;
}
