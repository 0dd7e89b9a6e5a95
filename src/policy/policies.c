/* The set of policies, one for each advisor. Several advisors may share one policy. */
#include <stdlib.h>
#include <string.h>

#include "kinds.h"
#include "mlgodb/base/text.h"
#include "mlgodb/policy/model_policy.h"

struct seat {
    struct policy *policy;   /* NULL for the default */
    struct policy *model;    /* that one, or the last model before it; or NULL */
    struct schema *prepared; /* the last header that the policy accepted */
    bool asked;
};

struct policies {
    struct policy_options options;
    struct policy *default_policy;
    struct seat seats[ADVISOR_KINDS];
};

struct policies *policies_new(const struct policy_options *options)
{
    struct policies *policies = memory_allocate(1, sizeof *policies);
    if (options)
        policies->options = *options;
    policies->default_policy = default_policy_new(NULL, options, NULL);
    return policies;
}

static unsigned seats_of(const struct policies *policies, const struct policy *policy)
{
    unsigned advisors = 0;
    for (int kind = 0; kind < ADVISOR_KINDS; kind++)
        if (policies->seats[kind].policy == policy)
            advisors |= ADVISOR_BIT(kind);
    return advisors;
}

/* The seat's policy, unless an earlier seat has it too: for visiting each policy once. */
static struct policy *first_use(const struct policies *policies, int kind)
{
    struct policy *policy = policies->seats[kind].policy;
    return seats_of(policies, policy) & (ADVISOR_BIT(kind) - 1) ? NULL : policy;
}

static void free_if_unseated(const struct policies *policies, struct policy *policy)
{
    for (int kind = 0; kind < ADVISOR_KINDS; kind++)
        if (policies->seats[kind].policy == policy || policies->seats[kind].model == policy)
            return;
    policy_free(policy);
}

void policies_adopt(struct policies *policies, unsigned advisors, struct policy *policy)
{
    for (int kind = 0; kind < ADVISOR_KINDS; kind++) {
        if (!(advisors & ADVISOR_BIT(kind)))
            continue;
        struct seat old = policies->seats[kind];
        policies->seats[kind] = (struct seat){
            .policy = policy, .model = !policy || policy_is_model(policy) ? policy : old.model};
        schema_drop(old.prepared);
        if (old.model != old.policy)
            free_if_unseated(policies, old.model);
        free_if_unseated(policies, old.policy);
    }
    free_if_unseated(policies, policy);
}

void policies_free(struct policies *policies)
{
    if (!policies)
        return;
    policies_adopt(policies, ADVISOR_BIT(ADVISOR_KINDS) - 1, NULL);
    policy_free(policies->default_policy);
    free(policies);
}

const char *policy_bare_spec(const char *spec)
{
    size_t length = strcspn(spec, "=:");
    return spec[length] == '=' ? spec + length + 1 : spec;
}

/* Takes "ADVISOR=" off the spec, if it is there. */
static bool take_advisor(const char **spec, unsigned *advisors, struct error *error)
{
    const char *bare = policy_bare_spec(*spec);
    if (bare == *spec)
        return true;
    char *name = string_copy_part(*spec, (size_t)(bare - *spec) - 1);
    const struct advisor *advisor = advisor_find(name);
    if (advisor)
        *advisors = ADVISOR_BIT(advisor->kind);
    else
        error_set(error, "unknown advisor '%s' in a policy; choose from inline, evict, priority",
                  name);
    free(name);
    *spec = bare;
    return advisor != NULL;
}

static struct policy *make_suited(const struct policies *policies, const char *spec,
                                  unsigned *advisors, struct error *error)
{
    struct policy *policy =
        take_advisor(&spec, advisors, error) ? policy_new(spec, &policies->options, error) : NULL;
    if (!policy)
        return NULL;
    const struct policy_operations *operations = policy->operations;
    if ((!operations->follow || operations->follow(policy, policies, advisors, error)) &&
        (!operations->suit || operations->suit(policy, advisors, error)))
        return policy;
    policy_free(policy);
    error_prefix(error, "policy %.200s", spec);
    return NULL;
}

bool policies_set(struct policies *policies, const char *spec, unsigned advisors,
                  struct error *error)
{
    struct policy *policy = make_suited(policies, spec, &advisors, error);
    if (policy)
        policies_adopt(policies, advisors, policy);
    return policy != NULL;
}

bool policies_try(const struct policies *policies, const char *spec, unsigned advisors,
                  const struct timeline *timeline, struct error *error)
{
    struct policy *policy = make_suited(policies, spec, &advisors, error);
    if (!policy)
        return false;
    struct policies *trial = policies_new(&policies->options);
    policies_adopt(trial, advisors, policy);
    bool usable = policies_prepare(trial, timeline, error);
    policies_free(trial);
    return usable;
}

struct policy *policies_model(const struct policies *policies, enum advisor_kind kind)
{
    return policies->seats[kind].model;
}

struct policy *policies_get(const struct policies *policies, enum advisor_kind kind, bool side)
{
    struct policy *policy = policies->seats[kind].policy;
    return !policy || (side && policy->keeps_state) ? policies->default_policy : policy;
}

static bool prepare(struct policies *policies, const struct schema *schema, struct error *error)
{
    struct seat *seat = &policies->seats[schema->advisor->kind];
    if (seat->prepared == schema)
        return true;
    if (!schema->advice)
        return FAIL(error, "the header names no advice, so no policy can answer");
    struct policy *policy = seat->policy;
    if (policy && policy->operations->prepare &&
        !policy->operations->prepare(policy, schema, error))
        return FAIL_PREFIX(error, "policy %.200s", policy->spec);
    schema_drop(seat->prepared);
    seat->prepared = schema_hold(schema);
    return true;
}

bool policies_prepare(struct policies *policies, const struct timeline *timeline,
                      struct error *error)
{
    for (size_t i = 0; i < timeline_schema_count(timeline); i++)
        if (!prepare(policies, timeline_schema(timeline, i), error))
            return false;
    return true;
}

enum policy_result policies_ask(struct policies *policies, const struct question *question,
                                struct buffer *advice, struct error *error)
{
    const struct schema *schema = question->decision->schema;
    if (!prepare(policies, schema, error))
        return POLICY_FAILED;
    policies->seats[schema->advisor->kind].asked |= !question->side;
    struct policy *policy = policies_get(policies, schema->advisor->kind, question->side);
    struct question whole = *question;
    whole.model = policies_model(policies, schema->advisor->kind);
    enum policy_result result = policy->operations->ask(policy, &whole, advice, error);
    if (result == POLICY_FAILED)
        error_prefix(error, "policy %.200s", policy->spec);
    return result;
}

void policies_guess(struct policies *policies, const struct question *question,
                    struct buffer *advice)
{
    struct policy *policy = policies_get(policies, question->decision->schema->advisor->kind, true);
    struct question aside = *question;
    aside.side = true;
    aside.model = policies_model(policies, question->decision->schema->advisor->kind);
    if (policy->needs_site) {
        if (policy->operations->guess && policy->operations->guess(policy, &aside, advice))
            return;
    } else if (policies_ask(policies, &aside, advice, NULL) == POLICY_ANSWERED) {
        return;
    }
    if (policy->fallback)
        policies_guess(policy->fallback, question, advice);
    else
        advice_default(question->decision, advice);
}

void policies_begin(struct policies *policies, const struct recording *recording)
{
    for (int kind = 0; kind < ADVISOR_KINDS; kind++) {
        struct policy *policy = first_use(policies, kind);
        if (policy && policy->operations->begin)
            policy->operations->begin(policy, recording);
    }
}

void policies_cancel(struct policies *policies)
{
    for (int kind = 0; kind < ADVISOR_KINDS; kind++) {
        struct policy *policy = first_use(policies, kind);
        if (policy && policy->operations->cancel)
            policy->operations->cancel(policy);
        if (policy && policy->fallback)
            policies_cancel(policy->fallback);
    }
}

struct policy *policies_for_sites(const struct policies *policies, bool side)
{
    return policies_get(policies, advisors_first(advisors_with_sites())->kind, side);
}

bool policies_keep_state(const struct policies *policies)
{
    for (int kind = 0; kind < ADVISOR_KINDS; kind++)
        if (policies_get(policies, kind, false)->keeps_state)
            return true;
    return false;
}

bool policies_keep_size_cap(const struct policies *policies)
{
    return policies_for_sites(policies, false)->keeps_size_cap;
}

void policies_describe(const struct policies *policies, unsigned advisors, struct buffer *out)
{
    struct buffer list = {0};
    const char *first = NULL;
    bool same = true;
    for (int kind = 0; kind < ADVISOR_KINDS; kind++) {
        if (!(advisors & ADVISOR_BIT(kind)))
            continue;
        const char *spec = policies_get(policies, kind, false)->spec;
        buffer_printf(&list, "%s%s=%s", first ? " " : "", advisor_get(kind)->name, spec);
        first = first ? first : spec;
        same = same && strcmp(first, spec) == 0;
    }
    buffer_append_text(out, !first ? "default" : same ? first : list.data);
    buffer_release(&list);
}

/* Otherwise a policy given for the wrong advisor would pass unnoticed. */
static void report_if_idle(const struct policies *policies, const struct policy *policy,
                           struct buffer *out)
{
    unsigned asked = 0;
    for (int kind = 0; kind < ADVISOR_KINDS; kind++)
        if (policies->seats[kind].asked)
            asked |= ADVISOR_BIT(kind);
    unsigned served = seats_of(policies, policy);
    if (asked & served || !(asked & seats_of(policies, NULL)))
        return;
    buffer_append_text(out, "policy ");
    text_append_safe(out, policy->spec);
    buffer_append_text(out, " was never asked: no decision came from ");
    unsigned known = served & ~ADVISOR_BIT(ADVISOR_UNKNOWN);
    advisor_format_list(known ? known : served, out);
    buffer_append_byte(out, '\n');
}

void policies_report(struct policies *policies, struct buffer *out)
{
    policies->default_policy->operations->report(policies->default_policy, out);
    for (int kind = 0; kind < ADVISOR_KINDS; kind++) {
        struct policy *policy = first_use(policies, kind);
        if (!policy)
            continue;
        report_if_idle(policies, policy, out);
        if (policy->operations->report)
            policy->operations->report(policy, out);
    }
    /* An expression may have asked the model that it replaced. */
    for (int kind = 0; kind < ADVISOR_UNKNOWN; kind++) {
        struct policy *model = policies_model(policies, kind);
        if (model && !seats_of(policies, model))
            model->operations->report(model, out);
    }
}

static struct policies *make_defaults(const void *data, struct loop *loop, unsigned advisors,
                                      struct error *error)
{
    (void)data;
    (void)advisors;
    (void)error;
    return policies_new(&(struct policy_options){.loop = loop});
}

const struct policy_source policy_source_default = {.make = make_defaults};
