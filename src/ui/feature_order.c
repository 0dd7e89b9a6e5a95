#include "feature_order.h"

#include <stdlib.h>
#include <string.h>

static void add(struct feature_order *order, const struct tensor_spec *spec)
{
    order->specs =
        memory_grow(order->specs, &order->capacity, order->count + 1, sizeof *order->specs);
    order->specs[order->count++] = spec;
    size_t length = strnlen(spec->name, 60);
    if ((int)length > order->longest_name)
        order->longest_name = (int)length;
}

void feature_order_update(struct feature_order *order, const struct schema *schema)
{
    order->count = 0;
    order->longest_name = 0;
    for (const char *const *name = schema->advisor->leading_features; name && *name; name++) {
        const struct tensor_spec *spec = header_find(&schema->header, *name);
        if (spec && spec < schema->header.features + schema->feature_count)
            add(order, spec);
    }
    size_t leading = order->count;
    for (size_t i = 0; i < schema->feature_count; i++) {
        size_t at = 0;
        while (at < leading && order->specs[at] != &schema->header.features[i])
            at++;
        if (at == leading)
            add(order, &schema->header.features[i]);
    }
}

void feature_order_release(struct feature_order *order)
{
    free(order->specs);
    *order = (struct feature_order){0};
}
