#include <stdlib.h>
#include <string.h>

#include "mlgodb/base/text.h"
#include "run_private.h"

enum {
    MOST_NAMED = 3,
    LONGEST_QUOTE = 1000
};

static void append_function(struct buffer *out, const char *symbol)
{
    char *name = text_demangle(symbol, false);
    text_append_safe(out, name);
    free(name);
}

static void explain_baseline(const struct run *run, struct buffer *out)
{
    const struct names *functions = remarks_self_inliners(run->progress.remarks);
    size_t count = functions->count;
    if (!count)
        return;
    size_t named = count > MOST_NAMED + 1 ? MOST_NAMED : count;
    buffer_append_text(out, "LLVM's heuristic inlines ");
    for (size_t i = 0; i < named; i++) {
        if (i)
            buffer_append_text(out, i + 1 == count ? " and " : ", ");
        append_function(out, functions->items[i].text);
    }
    if (named < count)
        buffer_printf(out, " and %zu more functions", count - named);
    buffer_printf(out, " into %s, which its ML advisor refuses without asking",
                  count == 1 ? "itself" : "themselves");
}

/* A launcher may shrug off the refusal of its log, and the compile then fail for its own reasons.
 * So a refusal counts only if it is called an error, or if nothing after it is. */
static const char *find_refusal(const char *printed)
{
    const char *found = NULL;
    for (const char *line; (line = shortage_find_line(printed, "Permission denied"));) {
        printed = strchrnul(line, '\n');
        const char *error = strcasestr(line, "error");
        if (error && error < printed)
            return line;
        found = error ? NULL : line;
    }
    return found;
}

static bool explain_refusal(const struct run *run, struct buffer *out)
{
    bool confined = run->options.role != ROLE_REAL && child_can_confine();
    const char *line = confined && run->outcome->ending == ENDING_EXITED
                           ? find_refusal(buffer_text(&run->complaints))
                           : NULL;
    if (!line)
        return false;
    size_t length = strcspn(line, "\n");
    buffer_append_text(out, "a side run may write only in its scratch folder (MLGODB_NO_LANDLOCK=1 "
                            "lifts that), and was refused: ");
    text_append_safe_lines(out, line, length < LONGEST_QUOTE ? length : LONGEST_QUOTE);
    return true;
}

static bool explain_shortage(const struct run *run, struct buffer *out)
{
    const struct outcome *outcome = run->outcome;
    const char *cause = shortage_cause(outcome->status, buffer_text(&run->complaints), run->kills);
    if (cause && outcome->message)
        buffer_printf(out, "%s: %s", outcome->message, cause);
    else if (cause)
        buffer_printf(out, "the compiler stopped with status %d: %s", outcome->status, cause);
    return cause != NULL;
}

void run_explain(struct run *run)
{
    struct outcome *outcome = run->outcome;
    struct buffer message = {0};
    if (outcome_succeeded(outcome)) {
        if (run->options.role == ROLE_BASELINE)
            explain_baseline(run, &message);
    } else if (explain_shortage(run, &message) || explain_refusal(run, &message)) {
        /* Such an end says nothing of the advice, which is all that a side run is there to try. */
        if (run->options.role != ROLE_REAL)
            outcome->ending = ENDING_FAILED;
    }
    if (message.length) {
        free(outcome->message);
        outcome->message = string_copy(message.data);
    }
    buffer_release(&message);
}
