/* Makes a fresh set of the user's policies for each compile, since a policy may keep state. */
#ifndef MLGODB_BUILD_POLICY_SOURCE_H
#define MLGODB_BUILD_POLICY_SOURCE_H

#include "mlgodb/policy/policy.h"

struct policy_source {
    /* The caller frees the result. */
    struct policies *(*make)(const void *data, struct loop *loop, unsigned advisors,
                             struct error *error);
    const void *data;
};

#endif
