#include "mlgodb/analysis/print.h"

#include <stdlib.h>
#include <string.h>

#include "mlgodb/base/text.h"

static void add_label(struct strings *labels, const struct tensor_spec *spec)
{
    struct buffer label = {0};
    text_append_safe(&label, spec->name);
    strings_add_format(labels, "%s: ", buffer_text(&label));
    buffer_release(&label);
}

/* Names are made safe once for each header, which would otherwise take most of the time. */
static void use_schema(struct printer *printer, const struct schema *schema)
{
    schema_drop(printer->schema);
    printer->schema = schema_hold(schema);
    strings_release(&printer->labels);
    for (size_t i = 0; i < schema->header.feature_count; i++)
        add_label(&printer->labels, &schema->header.features[i]);
    if (schema->header.score)
        add_label(&printer->labels, schema->header.score);
}

static void print_quantiles(const struct buckets *buckets, const struct tensor_spec *spec,
                            const uint8_t *bytes, struct buffer *out)
{
    for (size_t i = 0; i < spec->count; i++) {
        double value = number_to_real(tensor_get(spec, bytes, i));
        buffer_append_text(out, i == 0 ? " (quantile " : ",");
        buffer_printf(out, "%.3g", buckets_quantile(buckets, value));
    }
    buffer_append_byte(out, ')');
}

static void print_tensor(const struct printer *printer, size_t label,
                         const struct tensor_spec *spec, const uint8_t *bytes, struct buffer *out)
{
    buffer_append_text(out, printer->labels.items[label]);
    tensor_format(spec, bytes, out);
    const struct buckets *buckets = vocabulary_find(printer->vocabulary, spec->name);
    if (buckets)
        print_quantiles(buckets, spec, bytes, out);
    buffer_append_byte(out, '\n');
}

void print_observation(struct printer *printer, const struct decision *decision, struct buffer *out)
{
    if (printer->schema != decision->schema)
        use_schema(printer, decision->schema);
    if (!printer->context || strcmp(printer->context, decision->context) != 0) {
        free(printer->context);
        printer->context = string_copy(decision->context);
        buffer_append_text(out, "context: ");
        text_append_safe(out, decision->context);
        buffer_append_byte(out, '\n');
    }
    buffer_append_text(out, "observation: ");
    number_format(number_from_integer(decision->observation), out);
    buffer_append_byte(out, '\n');

    const struct header *header = &decision->schema->header;
    const uint8_t *bytes = printer->raw ? decision->raw : decision->features;
    for (size_t i = 0; i < header->feature_count; i++) {
        const struct tensor_spec *spec = &header->features[i];
        if (spec == decision->overwritten && !printer->raw)
            buffer_printf(out, "%soverwritten\n", printer->labels.items[i]);
        else
            print_tensor(printer, i, spec, bytes + spec->offset, out);
    }
    if (header->score && decision->score)
        print_tensor(printer, header->feature_count, header->score, decision->score, out);
}

void printer_release(struct printer *printer)
{
    free(printer->context);
    schema_drop(printer->schema);
    strings_release(&printer->labels);
    *printer = (struct printer){0};
}
