/* Statistics of each feature over the answered decisions. */
#include <math.h>

#include "../screen.h"

enum {
    CELL = 7,
    HISTOGRAM = 8,
    LEAST_NAME = 20,
    LONGEST_NAME = 37,
};

enum column {
    COLUMN_LEAST,
    COLUMN_MEDIAN,
    COLUMN_MEAN,
    COLUMN_MOST,
    COLUMN_ZEROS,
    COLUMN_NOT_FINITE,
    COLUMN_DISTINCT,
    COLUMN_COUNT,
    COLUMNS,
};

struct table {
    int name_width;
    int columns; /* the footer has the rest */
    int histogram;
};

static const char *const headings[COLUMNS] = {"min",   "median", "mean",   "max",
                                              "zeros", "nonfin", "unique", "count"};

static struct figure cell(const struct feature_summary *summary, enum column column, int width)
{
    int64_t odd = summary->nans + summary->infinities;
    if (!summary->finite && column <= COLUMN_MOST)
        return figure_printf("-");
    switch (column) {
    case COLUMN_LEAST:
        return figure_number(summary->least, width);
    case COLUMN_MEDIAN:
        return figure_number(summary->quantiles[QUANTILE_50], width);
    case COLUMN_MEAN:
        return figure_real(summary->mean, width < 6 ? width : 5);
    case COLUMN_MOST:
        return figure_number(summary->most, width);
    case COLUMN_ZEROS:
        return figure_printf("%.0f%%",
                             100 * (double)summary->zeros / fmax((double)summary->count, 1));
    case COLUMN_NOT_FINITE:
        return figure_number(number_from_integer(odd), width);
    case COLUMN_DISTINCT:
        return figure_number(number_from_integer(summary->distinct), width);
    default:
        return figure_number(number_from_integer(summary->count), width);
    }
}

static void add_details(struct pane *pane, const struct feature_summary *summary)
{
    const struct table *table = pane->state;
    struct line *line = page_add(&pane->footer);
    line_printf(line, STYLE_CYAN, "%s %s ", advisor_get(summary->advisor)->name,
                summary->spec->name);
    for (int column = table->columns; column < COLUMNS; column++)
        line_printf(line, STYLE_DIM, " %s %s", headings[column], cell(summary, column, 20).text);
    line = page_add(&pane->footer);
    for (int quantile = 0; summary->finite && quantile < QUANTILES; quantile++) {
        line_printf(line, STYLE_DIM, "%d%% ", quantile_percent(quantile));
        line_printf(line, STYLE_PLAIN, "%s  ", figure_number(summary->quantiles[quantile], 7).text);
    }
    line_add(line, STYLE_DIM, summary->estimated ? "(estimates)" : "");
}

static void compose(struct pane *pane)
{
    struct table *table = pane->state;
    const struct survey *survey = &pane->ui->survey;
    while ((size_t)pane->more_rows < survey->spread_count &&
           survey->spreads[pane->more_rows].summary.spec)
        pane->more_rows++;
    if (!pane->more_rows) {
        pane_explain(pane, pane->ui->scanning ? "Reading…"
                           : survey->filter   ? "No answered decision passes the filter."
                                              : "No decision has been answered.");
        return;
    }
    int percent = scan_percent(&survey->scan);
    if (percent >= 0)
        line_printf(&pane->legend, STYLE_CYAN, " %d%% ", percent);
    else
        line_printf(&pane->legend, STYLE_DIM, " over %s %sdecisions ",
                    figure_count(survey->counted).text, survey->filter ? "filtered " : "");
    table->columns = clamp_cells((pane->width - LEAST_NAME - HISTOGRAM - 1) / CELL, 0, COLUMNS);
    int rest = pane->width - table->columns * CELL - 1;
    table->name_width = clamp_cells(rest - HISTOGRAM, 1, LONGEST_NAME);
    table->histogram = clamp_cells(rest - table->name_width, 1, 32);
    struct line *line = page_add(&pane->heading);
    line_pad(line, table->name_width);
    for (int column = 0; column < table->columns; column++)
        line_right(line, STYLE_DIM, headings[column], CELL);
    line_add(line, STYLE_DIM, " spread");
    pane->selected = clamp(pane->selected, 0, pane->more_rows - 1);
    if (pane->ui->focus == PANE_STATS)
        add_details(pane, &survey->spreads[pane->selected].summary);
}

static void row(struct pane *pane, int64_t number, struct line *line)
{
    const struct table *table = pane->state;
    const struct spread *spread = &pane->ui->survey.spreads[number];
    const struct feature_summary *summary = &spread->summary;
    line_add_name(line, STYLE_PLAIN, summary->spec->name, table->name_width);
    line_pad(line, table->name_width);
    for (int column = 0; column < table->columns; column++) {
        bool odd = column == COLUMN_NOT_FINITE && summary->finite < summary->count;
        line_right(line,
                   odd                     ? STYLE_ERROR
                   : summary->distinct < 2 ? STYLE_DIM
                                           : STYLE_PLAIN,
                   cell(summary, column, CELL - 1).text, CELL);
    }
    line_add(line, STYLE_PLAIN, " ");
    line_add_histogram(line, spread, NAN, table->histogram);
}

static bool matches(struct pane *pane, int64_t number, const char *text)
{
    return search_matches(pane->ui->survey.spreads[number].summary.spec->name, text);
}

const struct pane_type pane_stats = {
    .name = "stats",
    .title = "Statistics",
    .summary = "The range, quantiles and histogram of each feature.",
    .state_size = sizeof(struct table),
    .selects = true,
    .compose = compose,
    .row = row,
    .matches = matches,
};
