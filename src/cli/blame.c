#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "blamer.h"
#include "mlgodb/base/file.h"
#include "mlgodb/build/destination.h"
#include "mlgodb/build/summary.h"
#include "mlgodb/corpus/out_folder.h"
#include "mlgodb/trace/store.h"

static const struct option_spec option_budget = {
    .name = "budget",
    .type = OPTION_NUMBER,
    .value = "SECONDS",
    .help = "search the overrides for at most this long (default 60)"};
static const struct option_spec option_top = {.name = "top",
                                              .type = OPTION_COUNT,
                                              .value = "N",
                                              .help = "list N rows of each table (default 8)"};

bool blamer_search(struct blamer *blamer, struct timeline *trace, struct rerun *rerun,
                   double seconds, const char *module, struct blame_report *report,
                   struct error *error)
{
    double deadline = clock_now() + seconds;
    if (!trials_plan(trace, rerun, error))
        return false;
    struct blame_options options = {
        .trials = trials_options(blamer->arguments, blamer->loop, trace, rerun),
        .against_policy = arguments_have(blamer->arguments, "policy"),
        .budget = deadline - clock_now()};
    struct blame *blame = blame_start(&options, report);
    while (blame_is_running(blame) && !blamer->signal_number) {
        double spent = clock_now() - blamer->start;
        progress_show(&blamer->line, spent < blamer->budget ? spent / blamer->budget : 1,
                      "%s%s%zu of %zu overrides measured in %zu builds", module ? module : "",
                      module ? ": " : "", report->overrides.measured, report->overrides.count,
                      report->trials);
        loop_once(blamer->loop, -1);
        blamer->signal_number = cli_take_signal(blamer->loop);
    }
    progress_end(&blamer->line);
    bool fine = !blame_failure(blame) || FAIL(error, "%s", blame_failure(blame));
    blame_free(blame);
    checkpoints_free(options.trials.checkpoints);
    return fine;
}

static bool search_trace(struct blamer *blamer, struct timeline *trace, struct error *error)
{
    struct rerun rerun = {0};
    bool done = trials_prepare(blamer->arguments, trace, &rerun, error);
    if (done) {
        cli_announce(&rerun.recording);
        blame_report_set_up(&blamer->report, &rerun.recording);
        done = blamer_search(blamer, trace, &rerun, blamer->budget, NULL, &blamer->report, error);
    }
    if (done && !blamer->report.overrides.count && !arguments_have(blamer->arguments, "policy") &&
        timeline_advisors(trace) & advisors_with_sites())
        buffer_append_text(&blamer->remarks, TRIALS_NO_OVERRIDES "\n");
    rerun_release(&rerun);
    return done;
}

static bool note_costliest(const struct blame_report *report, struct timeline *copy,
                           struct error *error)
{
    const struct charge *costliest = blame_costliest(report);
    struct buffer text = {0};
    buffer_append_text(&text, NOTE_COSTLIEST ": undoing it ");
    if (costliest->overrides > 1)
        buffer_printf(&text, "with the %zu like it ", costliest->overrides - 1);
    buffer_append_text(&text, report->linked ? "saves the linked program " : "saves ");
    summary_cost(costliest->change, &text);
    buffer_append_text(&text, report->ledger.unit == UNIT_SCORE ? "" : " B");
    size_t count = timeline_note_count(copy);
    const struct note *last = count ? timeline_note(copy, count - 1) : NULL;
    bool noted = (last && last->index == costliest->index && strcmp(last->text, text.data) == 0) ||
                 timeline_add_note(copy, costliest->index, text.data, error);
    buffer_release(&text);
    return noted;
}

static bool move_trace(struct blamer *blamer, const char *path, struct error *error)
{
    if (!file_copy(blamer->written, path, error))
        return false;
    store_set_latest(path, NULL);
    unlink(blamer->written);
    free(blamer->written);
    blamer->written = string_copy(path);
    return true;
}

/* The note goes in a copy, since a results folder takes a trace with notes for the user's work. */
static bool write_trace(struct blamer *blamer, struct timeline *trace, struct error *error)
{
    const char *path = arguments_text(blamer->arguments, "trace");
    struct timeline *copy = store_copy(trace, error);
    if (!copy)
        return false;
    blamer->written = string_copy(timeline_path(copy));
    bool noted = note_costliest(&blamer->report, copy, error);
    return timeline_close(copy, noted ? error : NULL) && noted &&
           (!path || move_trace(blamer, path, error));
}

static bool may_write(const struct blamer *blamer, struct timeline *trace, struct error *error)
{
    struct destination destination = {.path = arguments_text(blamer->arguments, "trace"),
                                      .content = CONTENT_TRACE,
                                      .timeline = trace};
    return !destination.path || destination_check(&destination, error);
}

/* For a folder it opens `*trace`, as that of the module with the costliest override. */
static bool hand_over(struct blamer *blamer, struct timeline **trace, struct error *error)
{
    const struct charge *costliest = blame_costliest(&blamer->report);
    if (!costliest || blamer->signal_number || arguments_have(blamer->arguments, "no-trace"))
        return true;
    if (blamer->folder) {
        char *path = out_folder_trace(blamer->folder, costliest->module);
        *trace = out_trace_open(path, error);
        free(path);
    }
    return *trace && may_write(blamer, *trace, error) && write_trace(blamer, *trace, error);
}

static int conclude(struct blamer *blamer, struct timeline **trace)
{
    struct error error;
    if (!blamer->report.has_ledger)
        return 128 + blamer->signal_number;
    bool handed = hand_over(blamer, trace, &error);
    if (!handed) {
        free(blamer->written);
        blamer->written = NULL;
    }
    if (arguments_have(blamer->arguments, "json"))
        blamer_print_json(blamer);
    else
        blamer_print_report(blamer);
    if (!handed)
        return cli_fail(EXIT_TROUBLE, &error);
    return blamer->signal_number     ? 128 + blamer->signal_number
           : blamer->troubles.length ? EXIT_FINDING
                                     : EXIT_FINE;
}

static int run_blame(const struct arguments *arguments)
{
    int status = trials_check_trace_option(arguments);
    if (status != EXIT_FINE)
        return status;
    const char *path = arguments->operands.count ? arguments->operands.items[0] : NULL;
    struct error error;
    struct blamer blamer = {.arguments = arguments,
                            .budget = arguments_number(arguments, "budget", BLAME_DEFAULT_BUDGET),
                            .start = clock_now(),
                            .folder = path && folder_exists(path) ? path : NULL};
    struct timeline *trace = blamer.folder ? NULL : cli_open(path, &error);
    blamer.loop = cli_loop();
    bool done = blamer.folder ? blamer_search_folder(&blamer, &error)
                              : trace && may_write(&blamer, trace, &error) &&
                                    search_trace(&blamer, trace, &error);
    status =
        done ? conclude(&blamer, &trace)
             : cli_fail(blamer.signal_number ? 128 + blamer.signal_number : EXIT_TROUBLE, &error);
    status = cli_close(trace, status);
    loop_free(blamer.loop);
    blame_report_release(&blamer.report);
    buffer_release(&blamer.troubles);
    buffer_release(&blamer.remarks);
    free(blamer.written);
    return status;
}

const struct subcommand subcommand_blame = {
    .name = "blame",
    .usage = "[OPTIONS] [TRACE | FOLDER]",
    .summary = "say where the bytes went, and which overrides cost most",
    .example = "mlgodb blame results --budget 120",
    .options =
        (const struct option_spec *const[]){&option_budget, &option_top, TRIALS_OPTIONS, NULL},
    .most_operands = 1,
    .run = run_blame,
};
