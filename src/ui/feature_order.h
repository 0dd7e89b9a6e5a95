/* The order in which the screen lists features: those that say most, then the header's. */
#ifndef MLGODB_UI_FEATURE_ORDER_H
#define MLGODB_UI_FEATURE_ORDER_H

#include "mlgodb/advisor/advisor.h"

/* Zero-initialise it. It points into the schema that it was last given. */
struct feature_order {
    const struct tensor_spec **specs;
    size_t count;
    size_t capacity;
    int longest_name;
};

void feature_order_update(struct feature_order *order, const struct schema *schema);
void feature_order_release(struct feature_order *order);

#endif
