#include "mlgodb/analysis/buckets_writer.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "mlgodb/base/file.h"
#include "mlgodb/base/names.h"

enum {
    BOUNDARIES = 1000
};

/* From the least value to the most, interpolated between neighbours as numpy.quantile does. */
static void append_boundaries(const struct frequency *values, int64_t total, struct buffer *out)
{
    int64_t passed = values->count;
    for (int64_t i = 0; i < BOUNDARIES; i++) {
        int64_t rank = i * (total - 1) / (BOUNDARIES - 1);
        double share = (double)(i * (total - 1) % (BOUNDARIES - 1)) / (BOUNDARIES - 1);
        while (passed <= rank)
            passed += (++values)->count;
        double value = values->value;
        if (share > 0 && rank + 1 == passed) /* halved, so that the step is finite */
            value = 2 * (value / 2 + (values[1].value / 2 - value / 2) * share);
        number_format(number_from_real(value), out);
        buffer_append_byte(out, '\n');
    }
}

static void warn(const struct feature_summary *summary, struct strings *warnings)
{
    const char *name = summary->spec->name;
    if (summary->finite == 0)
        strings_add_format(warnings, "%s has no known finite value, so it gets no buckets", name);
    else if (summary->finite < summary->count)
        strings_add_format(warnings,
                           "the buckets of %s leave out %" PRId64 " NaN and %" PRId64
                           " infinite values, of %" PRId64,
                           name, summary->nans, summary->infinities, summary->count);
    if (summary->estimated)
        strings_add_format(warnings, "the buckets of %s are estimates", name);
}

static bool write_feature(struct stats *stats, size_t feature, const char *folder,
                          struct error *error)
{
    const struct feature_summary *summary = stats_summary(stats, feature);
    size_t count;
    struct frequency *values = stats_frequencies(stats, feature, &count);
    struct buffer text = {0};
    append_boundaries(values, summary->finite, &text);
    char *path = string_format("%s/%s.buckets", folder, summary->spec->name);
    bool written = file_replace(path, text.data, text.length, error);
    free(path);
    buffer_release(&text);
    free(values);
    return written;
}

static bool check_names(struct stats *stats, struct error *error)
{
    struct names names = {0};
    bool fine = true;
    for (size_t i = 0; fine && i < stats_feature_count(stats); i++) {
        const char *name = stats_summary(stats, i)->spec->name;
        size_t known = names.count;
        if (stats_summary(stats, i)->is_answer)
            continue;
        if (!*name || *name == '.' || strchr(name, '/'))
            fine = FAIL(error, "the feature '%s' cannot give its name to a file of buckets", name);
        else if (names_add(&names, name, strlen(name)) < known)
            fine = FAIL(error,
                        "two features of different types or advisors are named %s, so they "
                        "would share one file of buckets",
                        name);
    }
    fine = fine && (names.count > 0 || FAIL(error, "there are no decisions to make buckets from"));
    names_release(&names);
    return fine;
}

bool buckets_write(struct stats *stats, const char *folder, struct strings *warnings,
                   struct error *error)
{
    if (!check_names(stats, error) || !folder_make(folder, 0777, error))
        return false;
    for (size_t i = 0; i < stats_feature_count(stats); i++) {
        const struct feature_summary *summary = stats_summary(stats, i);
        if (summary->is_answer)
            continue;
        warn(summary, warnings);
        if (summary->finite > 0 && !write_feature(stats, i, folder, error))
            return false;
    }
    return true;
}
