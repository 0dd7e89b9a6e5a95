/* blame over a results folder. The ledger comes from the traces, and the budget goes to the
 * overrides of the modules that grew most. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "blamer.h"
#include "mlgodb/base/text.h"
#include "mlgodb/compiler/tool/linking.h"
#include "mlgodb/corpus/out_folder.h"

/* A module gets at least these parts of the time that is left, and of the whole budget. Less would
 * go on its first builds, and name no decision. */
static const double least_of_rest = 1.0 / 3;
static const double least_of_budget = 1.0 / 8;

struct survey {
    struct blamer *blamer;
    struct results results;
    size_t total;                    /* of the corpus's modules, also those without a result */
    struct link_recipe links[SIDES]; /* zeroed without a link */
    struct strings linked_modules;   /* whose each of their objects is */
    double weight_left;              /* of the modules that are still to come */
    size_t unsearched;
    size_t unitemised;
    double bare_cost;
};

static double weight_of(const struct module_result *module)
{
    double change =
        module->is_linked ? (double)module->linked_change : module->cost - module->baseline;
    return module->failure || !module->overrides ? 0 : 1 + fabs(change);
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
    if (report->linked) {
        report->capped |= module->capped;
    } else if (part->has_ledger) {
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
    survey->bare_cost =
        ledger_join(part->ledger.unit, survey->bare_cost,
                    as_recorded && !module->overrides ? module->cost : part->bare_cost);
    if (!isnan(part->recorded_cost) && part->recorded_cost != part->cost[SIDE_TRACE])
        note_trouble(survey, module, "built again, its advice does not cost what it did");
}

/* An override is undone in the program that has all the other modules' advice. */
static bool choose_scoring(const struct survey *survey, const struct module_result *module,
                           struct recording *recording, struct error *error)
{
    if (!survey->blamer->report.linked)
        return cli_scoring(survey->blamer->arguments, NULL, recording, error);
    recording_drop_scoring(recording);
    link_copy(&recording->link, &survey->links[SIDE_TRACE]);
    char **objects = recording->link.objects.items;
    for (size_t i = 0; i < survey->linked_modules.count; i++) {
        if (strcmp(survey->linked_modules.items[i], module->name) == 0) {
            free(objects[i]);
            objects[i] = string_copy(LINK_OWN_OBJECT);
        }
    }
    return true;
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
    if (!choose_scoring(survey, module, &rerun.recording, error)) {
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
    if (seconds > 0 && (module->overrides || !(part.has_ledger || part.linked))) {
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
        module->trace && !module->failure ? out_trace_open(module->trace, &trouble) : NULL;
    bool fine = !trace || visit_trace(survey, module, trace, error);
    if (!trace) {
        note_trouble(survey, module, module->failure ? module->failure : trouble.message);
        survey->unitemised++;
    }
    timeline_close(trace, NULL);
    survey->weight_left -= weight_of(module);
    return fine;
}

static void on_linked(void *data)
{
    *(bool *)data = true;
}

static bool link_side(struct survey *survey, enum side side, struct linking *linking,
                      struct error *error)
{
    struct blamer *blamer = survey->blamer;
    bool done = false;
    if (!linking_start(linking, blamer->loop, &survey->links[side], NULL,
                       arguments_number(blamer->arguments, "timeout", 0), on_linked, &done, error))
        return false;
    while (!done && !blamer->signal_number) {
        loop_once(blamer->loop, -1);
        blamer->signal_number = cli_take_signal(blamer->loop);
    }
    return linking->program || FAIL(error, "%s", done ? linking->failure.message : "interrupted");
}

/* What a linker merges makes the modules' own changes add up to something else. */
static bool compare_programs(struct survey *survey, struct error *error)
{
    struct blamer *blamer = survey->blamer;
    const char *objective = arguments_text(blamer->arguments, "objective");
    if (arguments_have(blamer->arguments, "link") &&
        (arguments_have(blamer->arguments, "score") ||
         (objective && strcmp(objective, objective_name(OBJECTIVE_SIZE)) != 0)))
        return FAIL(error, "--link and --%s contradict each other",
                    objective ? "objective" : "score");
    if (!cli_folder_links(blamer->arguments, blamer->folder, &survey->links[SIDE_REFERENCE],
                          &survey->links[SIDE_TRACE], &survey->linked_modules, error))
        return false;
    if (!survey->links[SIDE_TRACE].command)
        return true;
    if (arguments_have(blamer->arguments, "policy"))
        return FAIL(error, "a folder's linked program is compared only with the plain build, so "
                           "--policy needs one trace, or --objective size in place of the link");
    struct linking programs[SIDES] = {0};
    blamer->report.linked = true;
    bool linked = link_side(survey, SIDE_TRACE, &programs[SIDE_TRACE], error) &&
                  link_side(survey, SIDE_REFERENCE, &programs[SIDE_REFERENCE], error);
    if (linked)
        blame_report_compare(&blamer->report, programs[SIDE_TRACE].program,
                             programs[SIDE_REFERENCE].program);
    for (enum side side = 0; side < SIDES; side++)
        linking_release(&programs[side]);
    return linked;
}

static void remark_on_gaps(const struct survey *survey)
{
    struct buffer *out = &survey->blamer->remarks;
    if (survey->unsearched)
        buffer_printf(out, "not searched: %zu of %zu modules\n", survey->unsearched,
                      survey->results.count);
    size_t missing = survey->unitemised + survey->total - survey->results.count;
    if (missing && !survey->blamer->report.linked)
        buffer_printf(out, "left out of every figure: %zu of %zu modules\n", missing,
                      survey->total);
}

bool blamer_search_folder(struct blamer *blamer, struct error *error)
{
    struct survey survey = {.blamer = blamer};
    struct results *results = &survey.results;
    blame_report_set_up(&blamer->report, &(struct recording){0});
    bool fine = out_folder_read(blamer->folder, results, &survey.total, error) &&
                compare_programs(&survey, error);
    for (size_t i = 0; fine && i < results->count; i++)
        survey.weight_left += weight_of(&results->items[i]);
    for (size_t i = 0; fine && i < results->count; i++)
        fine = visit(&survey, &results->items[i], error);
    blamer->report.bare_cost = survey.unitemised || blamer->report.linked ? NAN : survey.bare_cost;
    remark_on_gaps(&survey);
    if (fine && !blamer->report.has_ledger && !blamer->signal_number)
        fine = FAIL(error, "no module of %s could be measured%s%s", blamer->folder,
                    blamer->troubles.length ? ":\n" : " within the --budget",
                    blamer->troubles.length ? text_trim(blamer->troubles.data) : "");
    for (enum side side = 0; side < SIDES; side++)
        link_release(&survey.links[side]);
    strings_release(&survey.linked_modules);
    results_release(results);
    return fine;
}
