#include "bans.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct bans_policy {
    struct policy policy;
    const struct names *bans;
};

bool ban_is_possible(const struct decision *decision)
{
    return decision->has_site && decision->site.file && decision->site.line;
}

static char *make_key(const struct site *site)
{
    return string_format("%s\n%s:%" PRId64 ":%" PRId64, site->callee, site->file, site->line,
                         site->column);
}

static bool holds(const struct names *names, const char *name)
{
    return names_find(names, name, strlen(name)) >= 0;
}

void bans_add(struct names *bans, const struct decision *decision)
{
    char *key = make_key(&decision->site);
    names_intern(bans, key);
    free(key);
}

bool bans_hold(const struct names *bans, const struct decision *decision)
{
    if (!ban_is_possible(decision))
        return false;
    char *key = make_key(&decision->site);
    bool held = holds(bans, key);
    free(key);
    return held;
}

static enum policy_result ask(struct policy *policy, const struct question *question,
                              struct buffer *advice, struct error *error)
{
    const struct bans_policy *self = (const struct bans_policy *)policy;
    if (!bans_hold(self->bans, question->decision))
        return policies_ask(policy->fallback, question, advice, error);
    return decision_parse_advice(question->decision, "no", advice, error) ? POLICY_ANSWERED
                                                                          : POLICY_FAILED;
}

struct policy *bans_policy(const struct names *bans, struct policies *others)
{
    static const struct policy_operations operations = {.name = "trace", .ask = ask};
    struct bans_policy *self = policy_allocate(sizeof *self, &operations);
    self->bans = bans;
    self->policy.needs_site = true;
    policy_fall_back(&self->policy, others);
    return &self->policy;
}

int64_t find_inlined_copy(struct timeline *timeline, const struct decision *decision)
{
    struct names call = {0};
    struct names holders = {0}; /* the functions into which the caller has been inlined */
    struct decision later = {0};
    int64_t found = -1;
    bans_add(&call, decision);
    names_intern(&holders, decision->site.caller);
    for (int64_t i = decision->index + 1; found < 0 && i < timeline_answered(timeline); i++) {
        if (!timeline_get(timeline, i, &later, NULL) || !later.has_site ||
            !decision_inlines(&later))
            continue;
        if (bans_hold(&call, &later) && holds(&holders, later.site.caller))
            found = i;
        if (holds(&holders, later.site.callee))
            names_intern(&holders, later.site.caller);
    }
    decision_release(&later);
    names_release(&holders);
    names_release(&call);
    return found;
}
