/* From a spec to a policy. */
#include <stdlib.h>
#include <string.h>

#include "kinds.h"

static const struct kind {
    const char *name;
    const char *argument; /* its name in messages, or NULL */
    policy_constructor *construct;
} kinds[] = {
    {.name = "default", .construct = default_policy_new},
    {.name = "always", .construct = always_policy_new},
    {.name = "never", .construct = never_policy_new},
    {.name = "first-legal", .construct = first_legal_policy_new},
    {.name = "lightest", .construct = lightest_policy_new},
    {.name = "random", .argument = "SEED", .construct = random_policy_new},
    {.name = "expr", .argument = "EXPR", .construct = expression_policy_new},
    {.name = "model", .argument = "PATH", .construct = model_policy_new},
    {.name = "exec", .argument = "COMMAND", .construct = exec_policy_new},
    {.name = "trace", .argument = "FILE", .construct = trace_policy_new},
    {.name = "advice", .argument = "FILE", .construct = advice_policy_new},
};

static const struct kind *find_kind(const char *name, size_t length, struct error *error)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (strlen(kinds[i].name) == length && strncmp(kinds[i].name, name, length) == 0)
            return &kinds[i];
    struct buffer list = {0};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        buffer_printf(&list, "%s%s", i ? ", " : "", kinds[i].name);
        if (kinds[i].argument)
            buffer_printf(&list, ":%s", kinds[i].argument);
    }
    error_set(error, "unknown policy '%.*s'; choose from %s", (int)length, name, list.data);
    buffer_release(&list);
    return NULL;
}

struct policy *policy_new(const char *spec, const struct policy_options *options,
                          struct error *error)
{
    size_t length = strcspn(spec, ":");
    const struct kind *kind = find_kind(spec, length, error);
    if (!kind)
        return NULL;
    const char *argument = spec[length] ? spec + length + 1 : NULL;
    if (kind->argument && (!argument || !*argument)) {
        error_set(error, "policy %s needs an argument: %s:%s", kind->name, kind->name,
                  kind->argument);
        return NULL;
    }
    if (!kind->argument && argument) {
        error_set(error, "policy %s takes no argument", kind->name);
        return NULL;
    }
    struct policy *policy = kind->construct(argument, options, error);
    if (!policy) {
        error_prefix(error, "policy %.200s", spec);
        return NULL;
    }
    free(policy->spec);
    policy->spec = string_copy(spec);
    return policy;
}

void policy_free(struct policy *policy)
{
    if (!policy)
        return;
    if (policy->operations->free)
        policy->operations->free(policy);
    free(policy->spec);
    free(policy);
}

void *policy_allocate(size_t size, const struct policy_operations *operations)
{
    struct policy *policy = memory_allocate(1, size);
    policy->operations = operations;
    policy->spec = string_copy(operations->name);
    return policy;
}

void policy_fall_back(struct policy *policy, struct policies *fallback)
{
    const struct policy *inliner = policies_for_sites(fallback, false);
    policy->fallback = fallback;
    policy->needs_site |= inliner->needs_site;
    policy->reads_block_count |= inliner->reads_block_count;
    policy->keeps_size_cap |= inliner->keeps_size_cap;
    for (int kind = 0; kind < ADVISOR_KINDS; kind++)
        policy->reads_variables |= policies_get(fallback, kind, false)->reads_variables;
}

bool policy_suit_only(unsigned served, unsigned *advisors, struct error *error)
{
    if (!(*advisors & served))
        return FAIL(error, "it serves only the %s advisor, which is not in use here",
                    advisors_first(served)->name);
    *advisors &= served;
    return true;
}

struct site site_intern(const struct site *site, struct names *strings)
{
    return (struct site){
        .caller = names_intern(strings, site->caller),
        .callee = names_intern(strings, site->callee),
        .file = names_intern(strings, site->file),
        .line = site->line,
        .column = site->column,
    };
}

void advice_zero(const struct schema *schema, struct buffer *advice)
{
    size_t size = schema->advice ? schema->advice->size : 0;
    buffer_clear(advice);
    memset(buffer_reserve(advice, size), 0, size);
    buffer_commit(advice, size);
}

bool advice_default(const struct decision *decision, struct buffer *advice)
{
    const struct schema *schema = decision->schema;
    if (decision->default_advice) {
        buffer_assign(advice, decision->default_advice, schema->advice->size);
        return true;
    }
    if (schema->advisor->default_advice(schema, decision->features, advice))
        return true;
    advice_zero(schema, advice);
    return false;
}

bool advice_set(const struct schema *schema, struct buffer *advice, size_t element,
                struct number number, struct error *error)
{
    if (schema->advice->type == ELEMENT_FLOAT)
        number = number_from_real((float)number_to_real(number));
    else if (schema->advice->type == ELEMENT_DOUBLE)
        number = number_from_real(number_to_real(number));
    return tensor_set(schema->advice, advice->data, element, number, error);
}
