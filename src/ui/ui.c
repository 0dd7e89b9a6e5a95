#include <inttypes.h>
#include <stdlib.h>

#include "reading.h"
#include "screen.h"

enum {
    MOST_MESSAGE_BYTES = 4 << 20
};

static const struct pane_type *const pane_types[PANES] = {
    [PANE_DECISIONS] = &pane_decisions,
    [PANE_CANDIDATES] = &pane_candidates,
    [PANE_PRIORITY] = &pane_priority,
    [PANE_FEATURES] = &pane_features,
    [PANE_SOURCE] = &pane_source,
    [PANE_OUTCOME] = &pane_outcome,
    [PANE_DIFF] = &pane_diff,
    [PANE_CONTEXTS] = &pane_contexts,
    [PANE_WHATIF] = &pane_whatif,
    [PANE_ASSEMBLY] = &pane_assembly,
    [PANE_DISASSEMBLY] = &pane_disassembly,
    [PANE_INLINED] = &pane_inlined,
    [PANE_IR] = &pane_ir,
    [PANE_SPILLS] = &pane_spills,
    [PANE_MIR] = &pane_mir,
    [PANE_BLAME] = &pane_blame,
    [PANE_TENSOR] = &pane_tensor,
    [PANE_STATS] = &pane_stats,
    [PANE_BREAKPOINTS] = &pane_breakpoints,
    [PANE_BRANCHES] = &pane_branches,
    [PANE_OUTPUT] = &pane_output,
    [PANE_MESSAGES] = &pane_messages,
    [PANE_SITE] = &pane_site,
    [PANE_HELP] = &pane_help,
};

struct ui *ui_new(const struct ui_options *options, struct error *error)
{
    struct vocabulary *vocabulary = NULL;
    if (options->vocabulary && !(vocabulary = vocabulary_load(options->vocabulary, error)))
        return NULL;
    struct ui *ui = memory_allocate(1, sizeof *ui);
    ui->session = options->session;
    ui->interpreter = options->interpreter;
    ui->compared = options->compared;
    ui->vocabulary = vocabulary;
    ui->guest = ui->compared ? PANE_DIFF : NO_PANE;
    ui->search_percent = -1;
    for (int id = 0; id < PANES; id++)
        pane_set_up(&ui->panes[id], pane_types[id], ui);
    grid_reset(&ui->grid, DEFAULT_WIDTH, DEFAULT_HEIGHT);
    keymap_add_defaults(&ui->keymap);
    commands_add(ui);
    reading_add_commands(ui);
    return ui;
}

void ui_free(struct ui *ui)
{
    if (!ui)
        return;
    timer_stop(&ui->wake);
    for (int id = 0; id < PANES; id++)
        pane_release(&ui->panes[id]);
    view_release(&ui->view);
    spellings_release(&ui->spellings);
    survey_release(&ui->survey);
    sieve_release(&ui->sieve);
    blaming_release(&ui->blaming);
    grid_release(&ui->grid);
    keymap_release(&ui->keymap);
    prompt_release(&ui->prompt);
    buffer_release(&ui->notice.text);
    buffer_release(&ui->messages);
    if (ui->vocabulary)
        vocabulary_free(ui->vocabulary);
    free(ui->repeated);
    free(ui->sought);
    free(ui);
}

struct timeline *ui_timeline(const struct ui *ui)
{
    return session_timeline(ui->session);
}

void ui_say(struct ui *ui, bool is_error, const char *format, ...)
{
    struct buffer text = {0};
    va_list values;
    va_start(values, format);
    buffer_vprintf(&text, format, values);
    va_end(values);
    if (text.length && text.data[text.length - 1] != '\n')
        buffer_append_byte(&text, '\n');
    if (ui->messages.length > MOST_MESSAGE_BYTES) {
        buffer_clear(&ui->messages);
        buffer_clear(&ui->notice.text);
    }
    if (!ui->notice.text.length)
        ui->last_message = ui->messages.length;
    /* An error is shown alone, so that nothing hides it. */
    if (is_error || ui->notice.is_error)
        buffer_clear(&ui->notice.text);
    ui->notice.is_error = is_error;
    buffer_append_text(&ui->notice.text, buffer_text(&text));
    buffer_printf(&ui->messages, "%s%s", is_error ? "error: " : "", buffer_text(&text));
    buffer_release(&text);
}

void ui_offer(struct pane *pane, const char *purpose)
{
    struct figure command = figure_printf("pane %s", pane->type->name);
    char *text =
        string_format("Press %s to %s.", keymap_way(&pane->ui->keymap, command.text).text, purpose);
    pane_explain(pane, text);
    free(text);
}

void ui_go_to(struct ui *ui, int64_t index)
{
    ui_then(ui, "goto %" PRId64, index);
    ui->zoomed = false;
    ui->view.ahead = 0;
    layout_close(ui);
}

void ui_then(struct ui *ui, const char *format, ...)
{
    struct buffer line = {0};
    va_list values;
    va_start(values, format);
    buffer_vprintf(&line, format, values);
    va_end(values);
    interpreter_insert(ui->interpreter, buffer_text(&line));
    buffer_release(&line);
}

void ui_wake(struct ui *ui)
{
    timer_start(&ui->wake, session_loop(ui->session), 0, NULL, NULL);
}

void ui_scan(struct ui *ui)
{
    blaming_advance(&ui->blaming, ui->session);
    /* The filter comes first, since the user is waiting for it. */
    ui->scanning = sieve_update(&ui->sieve, ui->session) || survey_update(&ui->survey, ui->session);
    if (ui->scanning)
        ui_wake(ui);
}

bool ui_is_working(struct ui *ui)
{
    struct session_status status = session_status(ui->session);
    return !status.question && (status.state == SESSION_WORKING ||
                                (ui->has_terminal && interpreter_is_busy(ui->interpreter)));
}

bool ui_script_must_wait(struct ui *ui)
{
    if (ui->has_terminal)
        return false;
    ui_scan(ui);
    struct session_status status = session_status(ui->session);
    return ui->scanning || blaming_is_running(&ui->blaming) || status.background ||
           status.state == SESSION_WORKING;
}
