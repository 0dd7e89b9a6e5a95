/* `trace:FILE`, and any other policy that answers from a table of choices. */
#include <inttypes.h>

#include "choice_table.h"
#include "kinds.h"
#include "mlgodb/base/text.h"

enum {
    MOST_LISTED = 10
};

struct trace_policy {
    struct policy policy;
    struct choices *choices;
    int64_t drift;         /* of the last match's index from its recorded one */
    int64_t unrecorded;    /* decisions that had no choice */
    struct buffer warning; /* about the file */
};

static bool is_legal(const struct choice *choice, const struct decision *decision)
{
    const struct schema *schema = decision->schema;
    if (choice->schema->advice->type != schema->advice->type ||
        choice->advice.length != schema->advice->size)
        return false;
    return schema->advisor->check(schema, decision->features, choice->advice.data, NULL);
}

static enum policy_result ask(struct policy *policy, const struct question *question,
                              struct buffer *advice, struct error *error)
{
    struct trace_policy *self = (struct trace_policy *)policy;
    struct choice *choice = choices_find(self->choices, question);
    bool legal = choice && is_legal(choice, question->decision);
    enum policy_result result = POLICY_ANSWERED;
    if (legal)
        buffer_assign(advice, choice->advice.data, choice->advice.length);
    else if (policy->fallback)
        result = policies_ask(policy->fallback, question, advice, error);
    else
        advice_default(question->decision, advice);
    if (choice)
        self->drift = question->decision->index - choice->index;
    if (question->side || result != POLICY_ANSWERED)
        return result;
    self->unrecorded += !choice;
    if (choice) {
        choice->matched = true;
        struct decision answered = *question->decision;
        answered.advice = (const uint8_t *)advice->data;
        choice->was_illegal = !legal;
        choice->became_override = legal && choice->was_default && decision_is_override(&answered);
    }
    return result;
}

static bool guess(struct policy *policy, const struct question *question, struct buffer *advice)
{
    const struct trace_policy *self = (const struct trace_policy *)policy;
    const struct choice *choice =
        choices_find_alike(self->choices, question->decision, self->drift);
    if (!choice || !is_legal(choice, question->decision))
        return false;
    buffer_assign(advice, choice->advice.data, choice->advice.length);
    return true;
}

static void list_choice(const struct choice *choice, struct buffer *out)
{
    struct decision recorded = {
        .index = choice->index,
        .schema = choice->schema,
        .context = choice->context,
        .observation = choice->observation,
        .has_site = choice->has_site,
        .site = choice->site,
    };
    buffer_append_text(out, "  ");
    decision_describe(&recorded, out);
    buffer_append_text(out, ": ");
    choice->schema->advisor->label(choice->schema, choice->advice.data, out);
    buffer_append_text(out, choice->is_override ? ", an override\n" : "\n");
}

static bool is_unmatched(const struct choice *choice)
{
    return !choice->matched;
}

static bool was_illegal(const struct choice *choice)
{
    return choice->was_illegal;
}

static bool became_override(const struct choice *choice)
{
    return choice->became_override;
}

/* Overrides come first, since they are what the user would miss. */
static void report_choices(const struct choices *choices, bool (*wanted)(const struct choice *),
                           const char *fate, struct buffer *out)
{
    struct buffer lines = {0};
    size_t total = 0;
    size_t overrides = 0;
    for (int overriding = 1; overriding >= 0; overriding--) {
        for (size_t i = 0; i < choices_count(choices); i++) {
            const struct choice *choice = choices->by_key.choices[i];
            if (!wanted(choice) || choice->is_override != overriding)
                continue;
            overrides += choice->is_override;
            if (total++ < MOST_LISTED)
                list_choice(choice, &lines);
        }
    }
    if (total)
        buffer_printf(out, "%zu recorded choice%s (%zu override%s) %s:\n%s", total,
                      total == 1 ? "" : "s", overrides, overrides == 1 ? "" : "s", fate,
                      lines.data);
    if (total > MOST_LISTED)
        buffer_printf(out, "  and %zu more\n", total - MOST_LISTED);
    buffer_release(&lines);
}

static void report(struct policy *policy, struct buffer *out)
{
    const struct trace_policy *self = (const struct trace_policy *)policy;
    const char *fallback = policy->fallback ? "the other policy" : "the default";
    buffer_append_text(out, buffer_text(&self->warning));
    report_choices(self->choices, is_unmatched, "matched nothing", out);
    report_choices(self->choices, became_override,
                   "only accepted the default then, but went against it here", out);
    struct buffer fate = {0};
    buffer_printf(&fate, "would be illegal here, so %s answered", fallback);
    report_choices(self->choices, was_illegal, fate.data, out);
    buffer_release(&fate);
    if (self->unrecorded)
        buffer_printf(out, "%" PRId64 " decision%s had no recorded choice, so %s answered\n",
                      self->unrecorded, self->unrecorded == 1 ? "" : "s", fallback);
}

static void release(struct policy *policy)
{
    struct trace_policy *self = (struct trace_policy *)policy;
    choices_free(self->choices);
    buffer_release(&self->warning);
}

static const struct policy_operations operations = {
    .name = "trace",
    .ask = ask,
    .guess = guess,
    .report = report,
    .free = release,
};

struct policy *choices_policy(struct choices *choices, struct policies *fallback)
{
    struct trace_policy *self = policy_allocate(sizeof *self, &operations);
    self->choices = choices;
    self->policy.needs_site = choices->has_sites;
    if (fallback)
        policy_fall_back(&self->policy, fallback);
    return &self->policy;
}

static struct policy *from_timeline(struct timeline *timeline, struct error *error)
{
    if (timeline_kind(timeline) == TIMELINE_STREAM && timeline_count(timeline)) {
        error_set(error, "a saved channel stream holds no advice; give a trace or a training log");
        return NULL;
    }
    if (timeline_is_damaged(timeline)) {
        error_set(error, "%s; mlgodb pack makes a sound copy of those", timeline_warning(timeline));
        return NULL;
    }
    struct choices *choices = choices_from_timeline(timeline, NULL, 0, error);
    if (!choices)
        return NULL;
    struct trace_policy *self = (struct trace_policy *)choices_policy(choices, NULL);
    /* A training log comes from a compile under LLVM's own settings. */
    const struct recording *recording = timeline_recording(timeline);
    self->policy.keeps_size_cap = !recording || recording->size_cap;
    if (timeline_warning(timeline)) {
        text_append_safe(&self->warning, timeline_warning(timeline));
        buffer_append_byte(&self->warning, '\n');
    }
    return &self->policy;
}

struct policy *trace_policy_new(const char *argument, const struct policy_options *options,
                                struct error *error)
{
    (void)options;
    struct timeline *timeline = timeline_open(argument, error);
    if (!timeline)
        return NULL;
    struct policy *policy = from_timeline(timeline, error);
    timeline_close(timeline, NULL);
    return policy;
}
