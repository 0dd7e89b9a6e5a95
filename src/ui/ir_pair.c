#include "ir_pair.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "call_lines.h"
#include "mlgodb/base/file.h"
#include "mlgodb/session/inspection.h"
#include "pane/diff.h"
#include "screen.h"

enum {
    WIDTH_FOR_TWO = 120, /* a narrower pane has one column, as a unified diff does */
    CONTEXT_ROWS = 2,
};

/* Each side's row of call_lines_draw, or -1. */
struct paired_row {
    int64_t sides[2];
    bool differs;
};

static const char *name_of(const struct timeline *timeline)
{
    return timeline_path(timeline) ? path_base(timeline_path(timeline)) : "-";
}

static void start_theirs(struct ir_pair *pair, struct session *session)
{
    if (pair->deferred && !session_has_consent(session)) {
        error_set(&pair->failure, "its command was not run");
        pair->deferred = false;
    } else {
        bool fine = session_start_ir(session, &pair->failure);
        pair->deferred = !fine && session_status(session).deferring;
        if (fine || pair->deferred)
            *pair->failure.message = '\0';
    }
    pair->started = !pair->deferred;
}

/* NULL while it is on its way, and on failure. */
static const struct call_code *fetch_theirs(struct ir_pair *pair, struct ui *ui, int64_t partner)
{
    struct session_options options = {.loop = session_loop(ui->session),
                                      .timeline = ui->compared,
                                      .policies = session_policies(ui->session),
                                      .interactive = true};
    if (!ui->second) {
        pair->partner = -1;
        ui->second = session_new(&options, &pair->failure);
    }
    if (!ui->second || session_is_busy(ui->second))
        return NULL;
    if (pair->partner != partner) {
        session_select(ui->second, partner);
        /* Or it would start a what-if that nobody sees. */
        session_interrupt(ui->second);
        pair->partner = partner;
        pair->started = false;
    }
    if (!pair->started && !session_status(ui->second).deferring)
        start_theirs(pair, ui->second);
    const struct inspection *inspection = session_inspection(ui->second);
    if (inspection && inspection->failure)
        error_set(&pair->failure, "%s", inspection->failure);
    return inspection ? inspection->call : NULL;
}

/* One more instruction renumbers all values after it, and metadata is numbered by module. So those
 * numbers are left out, and so are metadata and comments. */
static void append_key(const struct ir_line *ir, struct buffer *out)
{
    const char *text = ir ? ir->text : "title";
    bool numbering = true;
    for (; *text && *text != ';' && *text != '!'; text++) {
        numbering = strchr("%#", *text) || (numbering && isdigit((unsigned char)*text));
        if (!(numbering && isdigit((unsigned char)*text)) && *text != ' ' && *text != ',')
            buffer_append_byte(out, *text);
    }
    buffer_append_byte(out, '\n');
}

static void add_rows(struct ir_pair *pair, const char *signs)
{
    pair->differing = 0;
    int64_t next[2] = {0};
    while (*signs) {
        size_t lost = strspn(signs, "-");
        size_t gained = strspn(signs + lost, "+");
        struct paired_row row = {.sides = {-1, -1}, .differs = *signs != ' '};
        if (!row.differs) {
            row.sides[0] = next[0]++;
            row.sides[1] = next[1]++;
            buffer_append(&pair->rows, &row, sizeof row);
        }
        signs += row.differs ? lost + gained : 1;
        while (lost || gained) {
            bool takes_left = lost;
            bool takes_right = gained && (pair->beside || !lost);
            row.sides[0] = takes_left ? next[0]++ : -1;
            row.sides[1] = takes_right ? next[1]++ : -1;
            lost -= takes_left;
            gained -= takes_right;
            pair->differing++;
            buffer_append(&pair->rows, &row, sizeof row);
        }
    }
}

/* The decisions and the advice before them settle both texts, but for the plugin's coming. */
static uint64_t identify(const struct ir_pair *pair, struct ui *ui)
{
    const int64_t parts[] = {(int64_t)timeline_path_hash(ui_timeline(ui), ui->view.index),
                             ui->view.index, pair->partner, pair->sides[0]->is_exact,
                             pair->sides[1]->is_exact};
    return hash_bytes(1, parts, sizeof parts);
}

static void start_diff(struct ir_pair *pair, struct ui *ui)
{
    struct buffer texts[2] = {0};
    for (size_t side = 0; side < 2; side++)
        for (int64_t row = 0; row < call_lines_count(pair->sides[side]); row++)
            append_key(call_lines_get(pair->sides[side], row), &texts[side]);
    capture_release(&pair->diff.capture);
    buffer_clear(&pair->rows);
    line_diff_start(&pair->diff, session_loop(ui->session), texts, NULL, NULL, &pair->failure);
    buffer_release(&texts[0]);
    buffer_release(&texts[1]);
}

/* Says whether the rows are ready. */
static bool compare(struct ir_pair *pair, struct pane *pane)
{
    uint64_t identity = identify(pair, pane->ui);
    bool beside = pane->width >= WIDTH_FOR_TWO;
    if (identity != pair->compared)
        start_diff(pair, pane->ui);
    if (beside != pair->beside)
        buffer_clear(&pair->rows);
    pair->compared = identity;
    pair->beside = beside;
    struct buffer signs = {0};
    if (!pair->rows.length && pair->diff.capture.finished &&
        line_diff_signs(&pair->diff, &signs, &pair->failure))
        add_rows(pair, buffer_text(&signs));
    buffer_release(&signs);
    return pair->rows.length;
}

static int64_t count_rows(const struct ir_pair *pair)
{
    return pair->ready ? (int64_t)(pair->rows.length / sizeof(struct paired_row)) : 0;
}

static const struct paired_row *row_at(const struct ir_pair *pair, int64_t row)
{
    return (const struct paired_row *)pair->rows.data + row;
}

static void add_heading(const struct ir_pair *pair, struct pane *pane)
{
    const struct timeline *timelines[] = {ui_timeline(pane->ui), pane->ui->compared};
    const int64_t indexes[] = {pane->ui->view.index, pair->partner};
    struct line *line = NULL;
    for (size_t side = 0; side < 2; side++) {
        const struct call_code *code = pair->sides[side];
        if (!line || pane->width < WIDTH_FOR_TWO)
            line = page_add(&pane->heading);
        else
            line_pad(line, pane->width / 2);
        line_printf(line, side ? STYLE_GREEN : STYLE_RED, "%c %s #%" PRId64, "-+"[side],
                    name_of(timelines[side]), indexes[side]);
        if (code->has_cost)
            line_printf(line, STYLE_PLAIN, "  cost %" PRId64 ", threshold %" PRId64, code->cost,
                        code->threshold);
        if (!code->is_exact)
            line_add(line, STYLE_YELLOW, "  no plugin, so it may be stale");
    }
    if (pair->differing)
        line_printf(&pane->legend, STYLE_DIM, " differing rows: %" PRId64 " ", pair->differing);
    else
        line_add(&pane->legend, STYLE_DIM, " the same, but for numbering and metadata ");
}

static void explain(const struct ir_pair *pair, struct pane *pane)
{
    struct ui *ui = pane->ui;
    char *text = *pair->failure.message ? string_format("No IR for %s: %s", name_of(ui->compared),
                                                        pair->failure.message)
                                        : string_copy("Compiling both up to this call…");
    ui->awaiting |= !*pair->failure.message && !ui->view.status.question;
    page_add_text(&pane->heading, STYLE_DIM, text, pane->width);
    free(text);
}

void ir_pair_compose(struct ir_pair *pair, struct pane *pane, const struct call_code *ours)
{
    const struct decision *partner = diff_partner(pane->ui, pane->ui->view.index);
    pair->sides[0] = ours;
    pair->sides[1] = partner ? fetch_theirs(pair, pane->ui, partner->index) : NULL;
    pair->ready = ours && pair->sides[1] && compare(pair, pane);
    if (pair->ready) {
        add_heading(pair, pane);
        pane->more_rows = count_rows(pair);
        return;
    }
    if (partner)
        explain(pair, pane);
    else
        page_add_text(&pane->heading, STYLE_DIM, "The other recording has no such decision.",
                      pane->width);
    pane->more_rows = ours ? call_lines_count(ours) : 0;
}

static void draw_side(const struct ir_pair *pair, const struct paired_row *row, size_t side,
                      int shift, struct line *line)
{
    struct line own = {0};
    if (row->sides[side] >= 0) {
        line_printf(&own, (side ? STYLE_GREEN : STYLE_RED) | STYLE_BOLD, "%c",
                    row->differs ? "-+"[side] : ' ');
        call_lines_draw(pair->sides[side], row->sides[side], &own);
        line_restyle(&own, 0, row->differs ? STYLE_BOLD : 0);
    }
    if (shift < own.width)
        line_add_line(line, &(struct line){.cells = own.cells + shift, .width = own.width - shift});
    line_release(&own);
}

void ir_pair_draw(const struct ir_pair *pair, const struct pane *pane, int64_t row,
                  struct line *line)
{
    if (!count_rows(pair)) {
        call_lines_draw(pair->sides[0], row, line);
        return;
    }
    const struct paired_row *paired = row_at(pair, row);
    if (pane->width < WIDTH_FOR_TWO) {
        draw_side(pair, paired, paired->sides[0] < 0, 0, line);
        return;
    }
    /* Both columns scroll, and the pane takes its shift off the first. */
    int middle = pane->width / 2 + pane->shift;
    draw_side(pair, paired, 0, 0, line);
    line_cut(line, middle - 1);
    line_pad(line, middle);
    draw_side(pair, paired, 1, pane->shift, line);
}

void ir_pair_pick(const struct ir_pair *pair, struct pane *pane)
{
    int64_t last_top = count_rows(pair) - (pane->height - pane->heading.count);
    int64_t row = pane->top + CONTEXT_ROWS + 1;
    while (row < count_rows(pair) &&
           (!row_at(pair, row)->differs || row_at(pair, row - 1)->differs))
        row++;
    pane->top = row < count_rows(pair) && pane->top < last_top ? row - CONTEXT_ROWS : 0;
}

void ir_pair_release(struct ir_pair *pair, struct ui *ui)
{
    capture_release(&pair->diff.capture);
    buffer_release(&pair->rows);
    session_free(ui->second);
    ui->second = NULL;
}
