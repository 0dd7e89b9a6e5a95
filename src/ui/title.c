/* The top line: what is being debugged, and how far it has come. */
#include <inttypes.h>
#include <string.h>

#include "glyphs.h"
#include "mlgodb/base/file.h"
#include "mlgodb/trace/branch_names.h"
#include "screen.h"

enum {
    LEAST_SUBJECT = 20
};

static void format_subject(const struct ui *ui, struct buffer *out)
{
    const struct recording *recording = ui->compared ? NULL : timeline_recording(ui_timeline(ui));
    const char *path = timeline_path(ui_timeline(ui));
    if (recording && recording->command.count) {
        buffer_append_text(out, path_base(recording->command.items[0]));
        for (size_t i = 1; i < recording->command.count; i++)
            buffer_printf(out, " %s", recording->command.items[i]);
    } else if (recording && recording->channel) {
        buffer_printf(out, "channel %s", recording->channel);
    } else {
        buffer_append_text(out, path ? path_base(path) : "standard input");
    }
}

static void add_ending(struct line *line, const struct outcome *outcome)
{
    if (outcome_succeeded(outcome))
        line_add(line, STYLE_GREEN | STYLE_BOLD, "finished");
    else
        line_add(line, STYLE_ERROR, outcome ? figure_outcome(outcome).text : "ended");
}

static void add_state(struct ui *ui, struct line *line)
{
    static const char *const kinds[] = {
        [TIMELINE_TRACE] = "replay", [TIMELINE_LOG] = "log", [TIMELINE_STREAM] = "stream"};
    const struct session_status *status = &ui->view.status;
    const char *spinner = glyph_spinner(ui->has_terminal ? clock_now() : 0);
    double indexed = timeline_progress(ui_timeline(ui));
    if (ui->search_percent >= 0)
        line_printf(line, STYLE_ACCENT, "%s searching %d%%", spinner, ui->search_percent);
    else if (ui_is_working(ui))
        line_printf(line, STYLE_ACCENT, "%s working at %" PRId64, spinner, status->cursor);
    else if (status->state == SESSION_PAUSED)
        line_printf(line, STYLE_OVERRIDE, "paused at %" PRId64, status->frontier);
    else if (status->state == SESSION_ENDED)
        add_ending(line, timeline_outcome(ui_timeline(ui)));
    else
        line_add(line, STYLE_BOLD, kinds[timeline_kind(ui_timeline(ui))]);
    if (indexed < 1)
        line_printf(line, STYLE_CYAN, " · indexing %d%%", (int)(indexed * 100));
    if (timeline_branch_count(ui_timeline(ui)) > 1) {
        line_add(line, STYLE_DIM, " · ");
        int number = timeline_current_branch(ui_timeline(ui));
        const char *name = branch_name(ui_timeline(ui), number);
        line_printf(line, STYLE_MAGENTA, "branch %d%s", number, name ? " " : "");
        if (name)
            line_add_name(line, STYLE_MAGENTA, name, ui->grid.width / 6);
    }
    if (status->live && status->state != SESSION_ENDED && timeline_path(ui_timeline(ui))) {
        line_add(line, STYLE_DIM, " · ");
        line_add(line, STYLE_RED, "●");
        line_add(line, STYLE_PLAIN, " recording");
    }
}

/* The default policy is named only where it costs none of the subject. */
static void add_advisor(const struct ui *ui, struct line *line, int room, int subject)
{
    if (!ui->view.decision)
        return;
    const struct advisor *advisor = ui->view.decision->schema->advisor;
    const struct policy *policy = policies_get(session_policies(ui->session), advisor->kind, false);
    if (room - LEAST_SUBJECT < cells_needed(advisor->name) + cells_needed(" · "))
        return;
    line_add(line, STYLE_PLAIN, advisor->name);
    room -= line->width + cells_needed(" · policy  · ");
    const char *kind = policy->operations->name;
    bool chosen = strcmp(kind, "default") != 0;
    bool whole =
        cells_needed(policy->spec) <= room - subject && (chosen || session_plan(ui->session));
    if (whole || (chosen && cells_needed(kind) <= room - LEAST_SUBJECT)) {
        line_add(line, STYLE_DIM, " · policy ");
        line_add(line, STYLE_PLAIN, whole ? policy->spec : kind);
    }
    line_add(line, STYLE_DIM, " · ");
}

void title_draw(struct ui *ui)
{
    struct line line = {0};
    struct line state = {0};
    struct line right = {0};
    line_add(&line, STYLE_ACCENT, " mlgodb  ");
    add_state(ui, &state);
    struct buffer subject = {0};
    format_subject(ui, &subject);
    add_advisor(
        ui, &right, ui->grid.width - state.width - 3,
        clamp_cells(line.width + cells_needed(buffer_text(&subject)), 0, ui->grid.width / 2));
    line_add_line(&right, &state);
    line_add_name(&line, STYLE_PLAIN, buffer_text(&subject),
                  clamp_cells(ui->grid.width - right.width - line.width - 3, 0, ui->grid.width));
    buffer_release(&subject);
    line_pad(&line, ui->grid.width - right.width - 1);
    line_add_line(&line, &right);
    grid_put(&ui->grid, 0, 0, ui->grid.width, &line, 0);
    line_release(&line);
    line_release(&state);
    line_release(&right);
}
