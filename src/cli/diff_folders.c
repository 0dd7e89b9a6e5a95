#include "diff_folders.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "collection.h"
#include "mlgodb/analysis/drift.h"
#include "mlgodb/base/text.h"
#include "mlgodb/wire/json.h"
#include "mlgodb/wire/json_file.h"

enum {
    DEFAULT_TOP = 20
};

struct comparison {
    struct collection sides[DIFF_SIDES];
    struct strings alone[DIFF_SIDES]; /* modules that the other side does not list */
    struct drift drift;
    size_t modules;              /* that were compared */
    const struct member *member; /* in hand */
    double tolerance;
    bool as_json;
    int64_t top;
    int64_t flips;
    int64_t plain_flips; /* whose features are the same */
    struct table table;  /* of the first flips */
};

/* Flips */

/* They may be too many to hold, so they come first in the object. */
static void print_flip_json(const struct comparison *comparison, const struct diff_pair *pair)
{
    const struct decision *left = &pair->decisions[DIFF_LEFT];
    struct buffer out = {0};
    member_format_place(comparison->member, left, &out);
    for (size_t side = 0; side < DIFF_SIDES; side++) {
        const struct decision *decision = &pair->decisions[side];
        buffer_printf(&out, ",\"%c\":{\"index\":%" PRId64 ",\"advice\":", "ab"[side],
                      decision -> index);
        tensor_format_json(decision->schema->advice, decision->advice, &out);
        buffer_append_byte(&out, '}');
    }
    printf("%s{\"advisor\":\"%s\",%s,\"different_features\":%zu}", comparison->flips ? "," : "",
           left->schema->advisor->name, out.data, pair->different_features);
    buffer_release(&out);
}

static void add_flip_row(struct comparison *comparison, const struct diff_pair *pair)
{
    struct buffer text = {0};
    for (size_t side = 0; side < DIFF_SIDES; side++) {
        decision_spell(&pair->decisions[side], pair->decisions[side].advice, &text);
        table_add(&comparison->table, "%s", buffer_text(&text));
        buffer_clear(&text);
    }
    table_add(&comparison->table, pair->different_features ? "%zu changed" : "same",
              pair->different_features);
    member_describe(comparison->member, &pair->decisions[DIFF_LEFT], &text);
    table_add(&comparison->table, "%s", text.data);
    buffer_release(&text);
}

static void on_pair(void *data, const struct diff_pair *pair)
{
    struct comparison *comparison = data;
    if (!pair->advice_differs)
        return;
    if (comparison->as_json)
        print_flip_json(comparison, pair);
    else if (comparison->flips < comparison->top)
        add_flip_row(comparison, pair);
    comparison->flips++;
    comparison->plain_flips += pair->different_features == 0;
}

/* Modules */

static bool compare_module(struct comparison *comparison, struct member *members[DIFF_SIDES],
                           struct error *error)
{
    struct timeline *left = member_open(&comparison->sides[DIFF_LEFT], members[DIFF_LEFT]);
    struct timeline *right = member_open(&comparison->sides[DIFF_RIGHT], members[DIFF_RIGHT]);
    struct diff_options options = {
        .tolerance = comparison->tolerance, .on_pair = on_pair, .data = comparison};
    comparison->member = members[DIFF_LEFT];
    comparison->modules += left && right;
    bool fine = !left || !right || drift_add(&comparison->drift, left, right, &options, error) ||
                FAIL_PREFIX(error, "%s", comparison->member->name);
    member_close(members[DIFF_LEFT], left);
    member_close(members[DIFF_RIGHT], right);
    return fine;
}

/* Both lists are in the order of their names. */
static bool compare_all(struct comparison *comparison, struct error *error)
{
    const struct collection *sides = comparison->sides;
    size_t at[DIFF_SIDES] = {0};
    for (;;) {
        struct member *members[DIFF_SIDES];
        for (size_t side = 0; side < DIFF_SIDES; side++)
            members[side] = at[side] < sides[side].count ? &sides[side].members[at[side]] : NULL;
        const struct member *left = members[DIFF_LEFT];
        const struct member *right = members[DIFF_RIGHT];
        if (!left && !right)
            return true;
        int order = !left ? 1 : !right ? -1 : strcmp(left->name, right->name);
        if (order < 0)
            strings_add(&comparison->alone[DIFF_LEFT], left->name);
        else if (order > 0)
            strings_add(&comparison->alone[DIFF_RIGHT], right->name);
        else if (!compare_module(comparison, members, error))
            return false;
        at[DIFF_LEFT] += order <= 0;
        at[DIFF_RIGHT] += order >= 0;
    }
}

/* What could not be compared is not known to be the same. */
static bool is_same(const struct comparison *comparison)
{
    return comparison->drift.different_files == 0 &&
           comparison->modules == comparison->sides[DIFF_LEFT].count &&
           comparison->modules == comparison->sides[DIFF_RIGHT].count;
}

/* JSON */

static json_t *real_json(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

static json_t *feature_json(const struct feature_drift *feature)
{
    return json_pack("{s:s, s:o, s:o, s:b, s:o, s:o, s:I, s:I, s:I, s:s?}", "advisor",
                     advisor_get(feature->advisor)->name, "name", json_from_text(feature->name),
                     "drift", real_json(feature->distance), "estimated", feature->estimated,
                     "mean_a", real_json(feature->means[DIFF_LEFT]), "mean_b",
                     real_json(feature->means[DIFF_RIGHT]), "count", (json_int_t)feature->different,
                     "compared", (json_int_t)feature->compared, "not_compared",
                     (json_int_t)feature->unknown, "change", feature->change);
}

static json_t *side_json(const struct comparison *comparison, enum diff_side side)
{
    return json_pack("{s:I, s:o, s:o}", "unpaired", (json_int_t)comparison->drift.unpaired[side],
                     "only_here", json_from_strings(&comparison->alone[side]), "left_out",
                     collection_left_out(&comparison->sides[side]));
}

static void print_json(const struct comparison *comparison)
{
    const struct drift *drift = &comparison->drift;
    json_t *features = json_array();
    for (size_t i = 0; i < drift->keys.count; i++)
        json_array_append_new(features, feature_json(&drift->features[i]));
    json_t *rest =
        json_pack("{s:b, s:I, s:I, s:I, s:I, s:I, s:o, s:o, s:o}", "same", is_same(comparison),
                  "module_count", (json_int_t)comparison->modules, "different_modules",
                  (json_int_t)drift->different_files, "pairs", (json_int_t)drift->pairs,
                  "pairs_by_site", (json_int_t)drift->pairs_by_site, "different_pairs",
                  (json_int_t)drift->different_pairs, "a", side_json(comparison, DIFF_LEFT), "b",
                  side_json(comparison, DIFF_RIGHT), "features", features);
    fputs("],", stdout);
    json_dumpf(rest, stdout, JSON_COMPACT | JSON_ENSURE_ASCII | JSON_EMBED);
    puts("}");
    json_decref(rest);
}

/* Text */

static void append_count(struct buffer *out, const char *before, int64_t count)
{
    buffer_append_text(out, before);
    text_append_grouped(out, count);
}

static void append_side(struct buffer *out, const struct comparison *comparison,
                        enum diff_side side)
{
    const struct strings *alone = &comparison->alone[side];
    buffer_printf(out, "%c is ", "AB"[side]);
    text_append_safe(out, comparison->sides[side].label);
    append_count(out, "; decisions without a partner: ", comparison->drift.unpaired[side]);
    if (comparison->sides[side].left_out > 0)
        append_count(out, "; modules left out: ", (int64_t)comparison->sides[side].left_out);
    for (size_t i = 0; i < alone->count; i++) {
        buffer_append_text(out, i == 0 ? "; modules only here: " : ", ");
        text_append_safe(out, alone->items[i]);
    }
    buffer_append_byte(out, '\n');
}

static void print_summary(const struct comparison *comparison)
{
    const struct drift *drift = &comparison->drift;
    struct buffer out = {0};
    buffer_append_text(&out, is_same(comparison) ? "same" : "different");
    append_count(&out, ": modules compared: ", (int64_t)comparison->modules);
    append_count(&out, "; that differ: ", drift->different_files);
    append_count(&out, "\npairs of decisions: ", drift->pairs);
    append_count(&out, "; by site: ", drift->pairs_by_site);
    append_count(&out, "; that differ: ", drift->different_pairs);
    buffer_append_byte(&out, '\n');
    append_side(&out, comparison, DIFF_LEFT);
    append_side(&out, comparison, DIFF_RIGHT);
    fputs(out.data, stdout);
    buffer_release(&out);
}

static void add_real(struct table *table, bool estimated, double value)
{
    table_add(table, isnan(value) ? "-" : "%s%.4g", estimated ? "~" : "", value);
}

static void print_features(const struct drift *drift)
{
    struct table table = {.layout = "llrrrrrl"};
    for (size_t i = 0; i < drift->keys.count; i++) {
        const struct feature_drift *feature = &drift->features[i];
        if (!(feature->distance > 0 || feature->different || feature->unknown || feature->change))
            continue;
        if (table.cells.count == 0)
            strings_split(&table.cells,
                          "advisor feature drift 'mean A' 'mean B' differs 'of pairs' ''", NULL);
        table_add(&table, "%s", advisor_get(feature->advisor)->name);
        table_add(&table, "%s", feature->name);
        add_real(&table, feature->estimated, feature->distance);
        add_real(&table, false, feature->means[DIFF_LEFT]);
        add_real(&table, false, feature->means[DIFF_RIGHT]);
        table_add(&table, "%" PRId64, feature->different);
        table_add(&table, "%" PRId64, feature->compared);
        if (feature->change || feature->unknown == 0)
            table_add(&table, "%s", feature->change ? feature->change : "");
        else
            table_add(&table, "unknown in %" PRId64 " more", feature->unknown);
    }
    if (table.cells.count == 0)
        return;
    putchar('\n');
    cli_print_table(&table);
    puts("Drift is the widest gap between the two cumulative distributions, from 0 to 1.");
}

static void print_flips(struct comparison *comparison)
{
    if (comparison->flips == 0)
        return;
    struct buffer out = {0};
    append_count(&out, "\ndecisions that flipped: ", comparison->flips);
    append_count(&out, "; with the same features: ", comparison->plain_flips);
    puts(out.data);
    buffer_release(&out);
    cli_print_table(&comparison->table);
    if (comparison->flips > comparison->top)
        printf("and %" PRId64 " more; see --top and --json\n", comparison->flips - comparison->top);
}

static int compare(struct comparison *comparison, char *const *paths)
{
    struct error error;
    for (size_t side = 0; side < DIFF_SIDES; side++) {
        comparison->sides[side].label = paths[side];
        if (!collection_open(&comparison->sides[side], &paths[side], 1, &error))
            return cli_fail(EXIT_TROUBLE, &error);
    }
    fputs(comparison->as_json ? "{\"flips\":[" : "", stdout);
    if (!compare_all(comparison, &error))
        return cli_fail(EXIT_TROUBLE, &error);
    drift_finish(&comparison->drift);
    if (comparison->as_json) {
        print_json(comparison);
    } else {
        print_summary(comparison);
        print_features(&comparison->drift);
        print_flips(comparison);
    }
    return is_same(comparison) ? EXIT_FINE : EXIT_FINDING;
}

int diff_folders(const struct arguments *arguments)
{
    struct comparison comparison = {
        .tolerance = arguments_number(arguments, "tolerance", 0),
        .as_json = arguments_have(arguments, "json"),
        .top = arguments_count(arguments, "top", DEFAULT_TOP),
        .table.layout = "llll",
    };
    strings_split(&comparison.table.cells, "A B features 'in A'", NULL);
    int status = compare(&comparison, arguments->operands.items);
    strings_release(&comparison.table.cells);
    drift_release(&comparison.drift);
    for (size_t side = 0; side < DIFF_SIDES; side++) {
        strings_release(&comparison.alone[side]);
        status = collection_close(&comparison.sides[side], status);
    }
    return status;
}
