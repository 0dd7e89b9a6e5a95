/* blame over a results folder. The ledger comes from the traces, and the budget goes to the
 * overrides of the modules that grew most. */
#include <math.h>
#include <stdlib.h>

#include "blamer.h"
#include "mlgodb/base/text.h"
#include "mlgodb/corpus/out_folder.h"

/* A module gets at least these parts of the time that is left, and of the whole budget. Less would
 * go on its first builds, and name no decision. */
static const double least_of_rest = 1.0 / 3;
static const double least_of_budget = 1.0 / 8;

struct survey {
    struct blamer *blamer;
    struct results results;
    double weight_left; /* of the modules that are still to come */
    size_t unsearched;
    size_t unitemised;
    double bare_cost;
};

static double weight_of(const struct module_result *module)
{
    return module->failure || !module->overrides ? 0 : 1 + fabs(module->cost - module->baseline);
}

static double time_for(const struct survey *survey, const struct module_result *module)
{
    const struct blamer *blamer = survey->blamer;
    double left = blamer->start + blamer->budget - clock_now();
    double share = fmax(least_of_rest, weight_of(module) / fmax(1, survey->weight_left));
    return blamer->signal_number ? 0
                                 : fmin(left, fmax(left * share, blamer->budget * least_of_budget));
}

static void note_trouble(struct survey *survey, const struct module_result *module,
                         const char *message)
{
    buffer_printf(&survey->blamer->troubles, "%s: %s\n", module->name, message);
}

/* `as_recorded`: the folder's costs are those that were asked for. */
static void add_module(struct survey *survey, const struct module_result *module,
                       const struct blame_report *part, bool as_recorded)
{
    struct blame_report *report = &survey->blamer->report;
    const double cost[SIDES] = {[SIDE_TRACE] = module->cost, [SIDE_REFERENCE] = module->baseline};
    if (part->has_ledger) {
        blame_report_add_ledger(report, part, module->name);
    } else if (as_recorded) {
        ledger_enter_remainder(&report->ledger, "(modules that were not built again)", cost);
        for (enum side side = 0; side < SIDES; side++)
            report->cost[side] += cost[side];
        report->has_ledger = true;
    } else {
        survey->unitemised++;
    }
    blame_report_add_charges(report, part, module->name);
    if (!part->overrides.count && !part->trials) {
        report->unlisted += (size_t)module->overrides;
        survey->unsearched += module->overrides > 0;
    }
    survey->bare_cost += as_recorded && !module->overrides ? module->cost : part->bare_cost;
    if (!isnan(part->recorded_cost) && part->recorded_cost != part->cost[SIDE_TRACE])
        note_trouble(survey, module, "built again, its advice does not cost what it did");
}

/* It fails only for a fault in the options, which every module would meet. */
static bool visit_trace(struct survey *survey, const struct module_result *module,
                        struct timeline *trace, struct error *error)
{
    struct blamer *blamer = survey->blamer;
    struct rerun rerun = {0};
    struct error trouble;
    if (!rerun_prepare(&rerun, trace, &trouble)) {
        note_trouble(survey, module, trouble.message);
        survey->unitemised++;
        return true;
    }
    if (!cli_scoring(blamer->arguments, NULL, &rerun.recording, error)) {
        rerun_release(&rerun);
        return false;
    }
    struct blame_report part;
    blame_report_set_up(&part, &rerun.recording);
    blamer->report.ledger.unit = part.ledger.unit;
    bool as_recorded = recording_scores_alike(timeline_recording(trace), &rerun.recording) &&
                       !arguments_have(blamer->arguments, "policy");
    if (as_recorded)
        blame_report_recall(&part, trace);
    double seconds = time_for(survey, module);
    if (seconds > 0 && (module->overrides || !part.has_ledger)) {
        cli_announce(&rerun.recording);
        if (!blamer_search(blamer, trace, &rerun, seconds, module->name, &part, &trouble))
            note_trouble(survey, module, trouble.message);
    }
    add_module(survey, module, &part, as_recorded);
    blame_report_release(&part);
    rerun_release(&rerun);
    return true;
}

static bool visit(struct survey *survey, const struct module_result *module, struct error *error)
{
    struct error trouble = {"it has no trace"};
    struct timeline *trace =
        module->trace && !module->failure ? timeline_open(module->trace, &trouble) : NULL;
    bool fine = !trace || visit_trace(survey, module, trace, error);
    if (!trace) {
        note_trouble(survey, module, module->failure ? module->failure : trouble.message);
        survey->unitemised++;
    }
    timeline_close(trace, NULL);
    survey->weight_left -= weight_of(module);
    return fine;
}

static void remark_on_gaps(const struct survey *survey)
{
    struct buffer *out = &survey->blamer->remarks;
    if (survey->unsearched)
        buffer_printf(out, "not searched: %zu of %zu modules\n", survey->unsearched,
                      survey->results.count);
    if (survey->unitemised)
        buffer_printf(out, "left out of every figure: %zu of %zu modules\n", survey->unitemised,
                      survey->results.count);
}

bool blamer_search_folder(struct blamer *blamer, struct error *error)
{
    struct survey survey = {.blamer = blamer};
    struct results *results = &survey.results;
    struct strings folders = {0};
    strings_add(&folders, blamer->folder);
    blame_report_set_up(&blamer->report, &(struct recording){0});
    bool fine = out_folder_merge(&folders, NULL, results, error);
    for (size_t i = 0; fine && i < results->count; i++)
        survey.weight_left += weight_of(&results->items[i]);
    for (size_t i = 0; fine && i < results->count; i++)
        fine = visit(&survey, &results->items[i], error);
    blamer->report.bare_cost = survey.unitemised ? NAN : survey.bare_cost;
    remark_on_gaps(&survey);
    if (fine && !blamer->report.has_ledger && !blamer->signal_number)
        fine = FAIL(error, "no module of %s could be measured%s%s", blamer->folder,
                    blamer->troubles.length ? ":\n" : " within the --budget",
                    blamer->troubles.length ? text_trim(blamer->troubles.data) : "");
    strings_release(&folders);
    results_release(results);
    return fine;
}
