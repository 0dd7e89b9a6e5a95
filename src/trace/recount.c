#include "mlgodb/trace/recount.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "subject_reader.h"

/* LLVM adds and divides floats, and the plugin doubles. */
static const double tolerance = 1e-4;

struct reading {
    struct subject_reader reader;
    const struct decision *decision;
    json_t *positions; /* of the columns that the plugin's lists stand for; NULL for scalars */
};

static bool is_legal(const struct decision *decision, size_t column)
{
    const struct tensor_spec *mask = decision->schema->mask;
    return !mask || number_to_real(tensor_get(mask, decision->features + mask->offset, column));
}

/* The plugin writes an infinite weight as null. */
static double read_value(struct reading *reading, const char *name, json_t *value)
{
    if (!json_is_null(value) && !json_is_number(value))
        subject_reader_fail(&reading->reader, name, "a number for each column");
    return json_is_null(value) ? INFINITY : json_number_value(value);
}

/* The plugin lists every legal column, and some others. It calls the last -1. */
static double *read_values(struct reading *reading, const struct tensor_spec *spec, json_t *given)
{
    double *values = subject_reader_allocate(&reading->reader, spec->count, sizeof *values);
    if (!reading->positions)
        *values = read_value(reading, spec->name, given);
    for (size_t i = 0; i < json_array_size(reading->positions); i++) {
        json_int_t position = json_integer_value(json_array_get(reading->positions, i));
        size_t column = position < 0 ? spec->count - 1 : (size_t)position;
        if ((position < 0 || column < spec->count - 1) && is_legal(reading->decision, column))
            values[column] = read_value(reading, spec->name, json_array_get(given, i));
    }
    return values;
}

/* LLVM divides each of an eviction's floats by the largest in its row. */
static double *read_scaled(struct reading *reading, const struct tensor_spec *spec, json_t *given)
{
    double *values = read_values(reading, spec, given);
    double largest = 0;
    for (size_t i = 0; i < spec->count; i++)
        largest = fmax(largest, values[i]);
    bool scales = reading->positions && element_type_is_real(spec->type) && largest > 0;
    for (size_t i = 0; scales && i < spec->count; i++)
        values[i] /= largest;
    return values;
}

static bool find_difference(const struct decision *decision, const double *values,
                            struct recounted *item)
{
    const struct tensor_spec *spec = item->spec;
    double slack = element_type_is_real(spec->type) ? tolerance : 0;
    for (size_t i = 0; i < spec->count; i++) {
        double sent = number_to_real(tensor_get(spec, decision->features + spec->offset, i));
        bool same = sent == values[i] || (isnan(sent) && isnan(values[i])) ||
                    (isfinite(sent) && fabs(sent - values[i]) <= slack * fabs(sent));
        if (!same && is_legal(decision, i)) {
            item->element = i;
            return true;
        }
    }
    return false;
}

static struct recounted read_feature(struct reading *reading, const struct tensor_spec *spec,
                                     json_t *counted)
{
    const struct decision *decision = reading->decision;
    json_t *defined = json_object_get(json_object_get(reading->reader.root, "defined"), spec->name);
    double *plain = read_scaled(reading, spec, counted);
    struct recounted item = {.spec = spec,
                             .counted = read_values(reading, spec, counted),
                             .due = defined ? read_scaled(reading, spec, defined) : plain};
    if (spec == decision->overwritten)
        item.verdict = RECOUNT_UNCOMPARED;
    else if (find_difference(decision, plain, &item))
        item.verdict =
            find_difference(decision, item.due, &item) ? RECOUNT_DIFFERS : RECOUNT_EXPLAINED;
    return item;
}

struct recount *decision_recount(const struct decision *decision)
{
    if (!decision->recount)
        return NULL;
    const struct schema *schema = decision->schema;
    struct reading reading = {
        .reader = subject_reader_start(decision->recount, strlen(decision->recount), NULL),
        .decision = decision};
    struct subject_reader *reader = &reading.reader;
    if (schema->mask)
        reading.positions = subject_read_array(reader, reader->root, "positions", KEY_REQUIRED);
    json_t *all = json_object_get(reader->root, "counted");
    struct recount recount = {
        .items = subject_reader_allocate(reader, schema->feature_count, sizeof *recount.items)};
    for (size_t i = 0; i < schema->feature_count && !reader->failed; i++) {
        const struct tensor_spec *spec = &schema->header.features[i];
        json_t *counted = json_object_get(all, spec->name);
        if (counted && spec->count == (schema->mask ? schema->mask->count : 1))
            recount.items[recount.count++] = read_feature(&reading, spec, counted);
    }
    recount.storage = subject_reader_finish(reader);
    return recount.storage ? memory_copy(&recount, sizeof recount) : NULL;
}

bool recount_is_whole(const struct decision *decision)
{
    return decision->recount && !strstr(decision->recount, "\"partial\":true");
}

void recount_free(struct recount *recount)
{
    if (recount)
        subject_storage_free(recount->storage);
    free(recount);
}

const struct recounted *recount_find(const struct recount *recount, const char *feature)
{
    for (size_t i = 0; recount && i < recount->count; i++)
        if (strcmp(recount->items[i].spec->name, feature) == 0)
            return &recount->items[i];
    return NULL;
}

struct number recount_number(double value)
{
    return fabs(value) < 1e15 && value == floor(value) ? number_from_integer((int64_t)value)
                                                       : number_from_real(value);
}

bool recount_correct(const struct recount *recount, uint8_t *features)
{
    bool corrected = false;
    for (const struct recounted *item = recount->items; item < recount->items + recount->count;
         item++) {
        if (item->verdict != RECOUNT_DIFFERS)
            continue;
        corrected = true;
        for (size_t i = 0; i < item->spec->count; i++)
            tensor_set(item->spec, features + item->spec->offset, i, recount_number(item->due[i]),
                       NULL);
    }
    return corrected;
}

static void format_counts(const struct decision *decision, const struct recounted *item,
                          struct buffer *out)
{
    static const struct tensor_spec real = {.type = ELEMENT_DOUBLE, .count = 1};
    for (size_t i = 0; i < item->spec->count; i++) {
        struct number number = recount_number(item->counted[i]);
        if (item->spec->count > 1)
            buffer_append_byte(out, i ? ',' : '[');
        if (!is_legal(decision, i))
            buffer_append_text(out, "null");
        else if (number.kind == NUMBER_REAL)
            tensor_format_json(&real, &number.real, out);
        else
            number_format(number, out);
    }
    if (item->spec->count > 1)
        buffer_append_byte(out, ']');
}

void recount_format_json(const struct decision *decision, struct buffer *out)
{
    struct recount *recount = decision_recount(decision);
    buffer_append_text(out, recount ? "{" : "null");
    for (size_t i = 0; recount && i < recount->count; i++) {
        const struct tensor_spec *spec = recount->items[i].spec;
        buffer_append(out, spec->json_key + !i, spec->json_key_length - !i);
        format_counts(decision, &recount->items[i], out);
    }
    if (recount)
        buffer_append_byte(out, '}');
    recount_free(recount);
}
