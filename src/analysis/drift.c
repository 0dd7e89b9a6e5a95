#include "mlgodb/analysis/drift.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "mlgodb/analysis/selection.h"

static void add_feature(struct drift *drift, const struct diff_feature *feature)
{
    char *key = string_format("%d %s", feature->advisor, diff_feature_name(feature));
    struct feature_drift *total = NAMES_ENTRY(&drift->keys, drift->features, key, strlen(key));
    free(key);
    if (!total->name)
        *total = (struct feature_drift){.advisor = feature->advisor,
                                        .name = string_copy(diff_feature_name(feature))};
    if (!total->change)
        total->change = diff_feature_change(feature);
    total->compared += feature->compared;
    total->different += feature->different.count;
    total->unknown += feature->unknown;
}

static bool add_to_stats(void *data, const struct decision *decision, struct error *error)
{
    (void)error;
    stats_add(data, decision);
    return true;
}

bool drift_add(struct drift *drift, struct timeline *left, struct timeline *right,
               const struct diff_options *options, struct error *error)
{
    struct timeline *timelines[DIFF_SIDES] = {left, right};
    struct diff diff;
    bool fine = diff_compare(&diff, left, right, options, error);
    drift->different_files += !diff.same;
    drift->pairs += diff.pairs;
    drift->pairs_by_site += diff.pairs_by_site;
    drift->different_pairs += diff.different_pairs;
    for (size_t i = 0; i < diff.feature_count; i++)
        add_feature(drift, &diff.features[i]);
    for (size_t side = 0; fine && side < DIFF_SIDES; side++) {
        drift->unpaired[side] += diff.unpaired[side].count;
        if (!drift->stats[side])
            drift->stats[side] = stats_new();
        fine = selection_visit(&(struct selection){.timeline = timelines[side]}, add_to_stats,
                               drift->stats[side], error);
    }
    diff_release(&diff);
    return fine;
}

static void measure(struct stats *stats[DIFF_SIDES], struct feature_drift *feature)
{
    ptrdiff_t numbers[DIFF_SIDES];
    for (size_t side = 0; side < DIFF_SIDES; side++) {
        numbers[side] = stats_find(stats[side], feature->advisor, feature->name);
        const struct feature_summary *summary =
            numbers[side] < 0 ? NULL : stats_summary(stats[side], (size_t)numbers[side]);
        feature->means[side] = summary && summary->finite > 0 ? summary->mean : NAN;
        feature->estimated |= summary && summary->estimated;
    }
    feature->distance = numbers[DIFF_LEFT] < 0 || numbers[DIFF_RIGHT] < 0
                            ? NAN
                            : stats_distance(stats[DIFF_LEFT], (size_t)numbers[DIFF_LEFT],
                                             stats[DIFF_RIGHT], (size_t)numbers[DIFF_RIGHT]);
}

static int compare_features(const void *left, const void *right)
{
    const struct feature_drift *one = left;
    const struct feature_drift *other = right;
    double mine = isnan(one->distance) ? -1 : one->distance;
    double theirs = isnan(other->distance) ? -1 : other->distance;
    if (one->advisor != other->advisor)
        return one->advisor < other->advisor ? -1 : 1;
    if (mine != theirs)
        return mine > theirs ? -1 : 1;
    return strcmp(one->name, other->name);
}

void drift_finish(struct drift *drift)
{
    for (size_t i = 0; i < drift->keys.count; i++)
        measure(drift->stats, &drift->features[i]);
    if (drift->keys.count > 0)
        qsort(drift->features, drift->keys.count, sizeof *drift->features, compare_features);
}

void drift_release(struct drift *drift)
{
    for (size_t i = 0; i < drift->keys.count; i++)
        free(drift->features[i].name);
    for (size_t side = 0; side < DIFF_SIDES; side++)
        stats_free(drift->stats[side]);
    free(drift->features);
    names_release(&drift->keys);
    *drift = (struct drift){0};
}
