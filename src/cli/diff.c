#include <string.h>

#include "collection.h"
#include "diff_folders.h"
#include "diff_report.h"
#include "mlgodb/cli/common.h"
#include "mlgodb/wire/json.h"
#include "mlgodb/wire/json_file.h"

static json_t *index_json(int64_t index)
{
    return index < 0 ? json_null() : json_integer(index);
}

static json_t *count_json(struct diff_count count)
{
    return json_pack("{s:I, s:o}", "count", (json_int_t)count.count, "first",
                     index_json(count.count > 0 ? count.first : -1));
}

/* Headers differ from the first decision on. */
static json_t *first_json(const struct diff *diff)
{
    if (diff->same)
        return json_null();
    int64_t index = diff->first[diff->first[DIFF_LEFT] >= 0 ? DIFF_LEFT : DIFF_RIGHT];
    json_t *features = json_from_strings(&diff->first_features);
    return json_pack("{s:I, s:o, s:b, s:o, s:o}", "index", (json_int_t)(index < 0 ? 0 : index),
                     "features", features, "advice", diff->first_advice_differs, "a",
                     index_json(diff->first[DIFF_LEFT]), "b", index_json(diff->first[DIFF_RIGHT]));
}

static void add_feature_json(json_t *report, const struct diff_feature *feature)
{
    const char *name = diff_feature_name(feature);
    const char *change = diff_feature_change(feature);
    if (change)
        json_array_append_new(json_object_get(report, change), json_from_text(name));
    if (feature->unknown > 0)
        json_array_append_new(json_object_get(report, "not_compared"), json_from_text(name));
    if (feature->different.count > 0) {
        json_t *entry = json_pack("{s:o, s:s}", "name", json_from_text(name), "advisor",
                                  advisor_get(feature->advisor)->name);
        json_object_update_new(entry, count_json(feature->different));
        json_array_append_new(json_object_get(report, "features"), entry);
    }
}

static void print_json(const struct diff *diff)
{
    json_t *report = json_pack(
        "{s:b, s:o, s:I, s:I, s:I, s:o, s:o, s:o, s:[], s:[], s:[], s:[], s:[]}", "same",
        diff->same, "first", first_json(diff), "pairs", (json_int_t)diff->pairs, "pairs_by_site",
        (json_int_t)diff->pairs_by_site, "different_pairs", (json_int_t)diff->different_pairs,
        "only_a", count_json(diff->unpaired[DIFF_LEFT]), "only_b",
        count_json(diff->unpaired[DIFF_RIGHT]), "advice", count_json(diff->advice), "features",
        "added", "removed", "reshaped", "not_compared");
    for (size_t i = 0; i < diff->feature_count; i++)
        add_feature_json(report, &diff->features[i]);
    cli_print_json(report);
}

static int compare(struct diff_report *report, struct diff *diff, bool as_json)
{
    struct error error;
    for (size_t side = 0; side < DIFF_SIDES; side++) {
        report->timelines[side] = cli_open(report->names[side], &error);
        if (!report->timelines[side])
            return cli_fail(EXIT_TROUBLE, &error);
    }
    if (!diff_compare(diff, report->timelines[DIFF_LEFT], report->timelines[DIFF_RIGHT],
                      &(struct diff_options){.tolerance = report->tolerance}, &error))
        return cli_fail(EXIT_TROUBLE, &error);
    if (as_json)
        print_json(diff);
    else
        diff_print_text(report);
    return diff->same ? EXIT_FINE : EXIT_FINDING;
}

static int run(const struct arguments *arguments)
{
    const char *left = arguments->operands.items[0];
    const char *right = arguments->operands.items[1];
    bool as_json = arguments_have(arguments, "json");
    if (strcmp(left, "-") == 0 && strcmp(right, "-") == 0)
        return cli_usage_error(arguments, "only one of the two files can be standard input");
    if (collection_is_folder(left) && collection_is_folder(right))
        return arguments_have(arguments, "screen")
                   ? cli_usage_error(arguments, "--screen takes two files, not folders")
                   : diff_folders(arguments);
    if (arguments_have(arguments, "top"))
        return cli_usage_error(arguments, "--top applies only to two results folders");
    if (arguments_have(arguments, "screen")) {
        if (as_json || arguments_have(arguments, "tolerance"))
            return cli_usage_error(arguments, "--screen takes neither --json nor --tolerance");
        return cli_replay(arguments, left, right);
    }

    struct diff diff = {0};
    struct diff_report report = {
        .diff = &diff,
        .names = {left, right},
        .tolerance = arguments_number(arguments, "tolerance", 0),
    };
    int status = compare(&report, &diff, as_json);
    diff_release(&diff);
    for (size_t side = 0; side < DIFF_SIDES; side++)
        status = cli_close(report.timelines[side], status);
    return status;
}

static const struct option_spec option_tolerance = {
    .name = "tolerance",
    .type = OPTION_NUMBER,
    .value = "X",
    .help = "let floats differ by X, or by that share of a value above 1",
};
static const struct option_spec option_screen = {
    .name = "screen",
    .type = OPTION_FLAG,
    .help = "open the two side by side in the debugger",
};
static const struct option_spec option_top = {
    .name = "top",
    .type = OPTION_COUNT,
    .value = "N",
    .help = "list N flipped decisions of two folders (default 20)",
};

const struct subcommand subcommand_diff = {
    .name = "diff",
    .usage = "A B [--tolerance X] [--json | --screen]",
    .summary = "compare two recordings or folders, decision by decision",
    .example = "mlgodb diff before.log after.log --tolerance 1e-6",
    .options = (const struct option_spec *const[]){&option_tolerance, &option_top, &option_json,
                                                   &option_screen, NULL},
    .least_operands = 2,
    .most_operands = 2,
    .run = run,
};
