/* Whether a model's inputs and a header's features fit one another. */
#include "lint_checks.h"
#include "mlgodb/policy/model_policy.h"

/* The state is the policy, which stays its owner's. */
static void *start(struct subject *subject)
{
    const struct policies *policies = subject->options->policies;
    if (!policies)
        return NULL;
    struct policy *policy = policies_get(policies, subject->schema->advisor->kind, false);
    return policy_is_model(policy) ? policy : NULL;
}

static void finish(void *data, struct subject *subject)
{
    struct policy *policy = data;
    const struct schema *schema = subject->schema;
    struct strings missing = {0};
    model_policy_missing(policy, schema, &missing);
    for (size_t i = 0; i < missing.count; i++)
        subject_report(subject, "missing-input", SEVERITY_ERROR, missing.items[i], subject->all,
                       "the model needs it, and the compiler does not send it");
    struct error error;
    if (missing.count == 0 && !policy->operations->prepare(policy, schema, &error))
        subject_report(subject, "model-mismatch", SEVERITY_ERROR, NULL, subject->all, "%s",
                       error.message);
    strings_release(&missing);

    for (size_t i = 0; i < schema->feature_count; i++) {
        const struct tensor_spec *spec = &schema->header.features[i];
        if (spec != schema->default_feature && !model_policy_reads(policy, spec->name))
            subject_report(subject, "unused-feature", SEVERITY_NOTE, spec->name, subject->all,
                           "the model has no input for it");
    }
}

const struct check_family check_model = {.start = start, .finish = finish};
