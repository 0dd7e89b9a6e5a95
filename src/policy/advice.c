/* `advice:FILE`: the last line that matches a call answers, and otherwise the default. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "advice_sources.h"
#include "kinds.h"
#include "mlgodb/base/file.h"
#include "mlgodb/base/text.h"
#include "mlgodb/expr/symbols.h"
#include "mlgodb/policy/advice_file.h"

enum {
    LARGEST_FILE = 256 << 20
};

/* What has become of a rule in this compile. */
struct use {
    bool concerned; /* it names one of the sources, at a stage that this compile has */
    bool applies;   /* to the source of the last question */
    bool matched;
    int64_t questions; /* about its caller and callee */
};

struct advice_policy {
    struct policy policy;
    char *path;
    struct advice_file file;
    struct use *uses;
    bool knows_sources;
    struct strings named; /* by the command */
    char *source;         /* of the last question */
    struct symbols symbols;
    struct buffer key;
};

static bool suit(struct policy *policy, unsigned *advisors, struct error *error)
{
    (void)policy;
    return policy_suit_only(advisors_with_sites(), advisors, error);
}

static void learn_sources(struct advice_policy *self, const struct recording *recording)
{
    if (recording && !self->knows_sources)
        sources_of_command(recording, &self->named);
    self->knows_sources = true;
}

/* A file that no line concerns is compiled without the trouble of naming its calls. Bitcode may
 * have come from any source. */
static void begin(struct policy *policy, const struct recording *recording)
{
    struct advice_policy *self = (struct advice_policy *)policy;
    learn_sources(self, recording);
    policy->needs_site = !self->named.count;
    for (size_t k = 0; k < self->named.count; k++) {
        const char *path = self->named.items[k];
        policy->needs_site |= text_ends_with(path, ".bc") || text_ends_with(path, ".ll");
        for (size_t i = 0; i < self->file.count; i++) {
            const struct advice_rule *rule = &self->file.rules[i];
            bool matches = source_matches(rule->source, path);
            self->uses[i].concerned |= matches && rule->stage != INLINING_LINK;
            policy->needs_site |= matches;
        }
    }
}

static void enter_source(struct advice_policy *self, const struct question *question)
{
    const struct recording *recording = timeline_recording(question->timeline);
    learn_sources(self, recording);
    char *source = source_of_site(recording, &self->named, &question->decision->site);
    bool is_new = !self->source || strcmp(source, self->source) != 0;
    free(self->source);
    self->source = source;
    for (size_t i = 0; is_new && i < self->file.count; i++)
        self->uses[i].applies = source_matches(self->file.rules[i].source, source);
}

static bool is_at(const struct advice_rule *rule, const struct site *site, int64_t nth)
{
    if (!rule->file)
        return !rule->nth || rule->nth == nth;
    return site->file && site->line == rule->file_line &&
           (!rule->column || site->column == rule->column) &&
           path_end_matches(rule->file, site->file);
}

static enum policy_result ask(struct policy *policy, const struct question *question,
                              struct buffer *advice, struct error *error)
{
    struct advice_policy *self = (struct advice_policy *)policy;
    const struct decision *decision = question->decision;
    const struct site *site = &decision->site;
    advice_default(decision, advice);
    if (!decision->has_site)
        return POLICY_ANSWERED;
    enter_source(self, question);
    enum inlining_stage stage = inlining_stage_of(site);
    int64_t nth = advice_count_question(question->timeline, decision->index, &self->key);
    for (size_t i = 0; i < self->file.count; i++) {
        const struct advice_rule *rule = &self->file.rules[i];
        struct use *use = &self->uses[i];
        if (!use->applies || (rule->nth && rule->stage != stage))
            continue;
        use->concerned |= rule->nth || stage != INLINING_LINK;
        if (!symbols_match(&self->symbols, rule->callee, site->callee) ||
            !symbols_match(&self->symbols, rule->caller, site->caller))
            continue;
        bool matches = is_at(rule, site, nth);
        if (matches &&
            !advice_set(decision->schema, advice, 0, number_from_integer(rule->inlines), error))
            return POLICY_FAILED;
        if (!question->side) {
            use->matched |= matches;
            use->questions = nth > use->questions ? nth : use->questions;
        }
    }
    return POLICY_ANSWERED;
}

static void report_rule(const struct advice_policy *self, size_t number, struct buffer *out)
{
    const struct advice_rule *rule = &self->file.rules[number];
    const struct use *use = &self->uses[number];
    bool miscounted = rule->total && use->questions != rule->total;
    if (use->matched && !miscounted)
        return;
    char *caller = text_demangle(rule->caller, false);
    char *callee = text_demangle(rule->callee, false);
    struct buffer line = {0};
    buffer_printf(&line, "%s:%zu: %s: ", self->path, rule->line,
                  use->matched ? "may now mean another call" : "matches nothing");
    if (!use->questions)
        buffer_printf(
            &line, "LLVM did not ask about %s -> %s in %s%s", caller, callee, rule->source,
            rule->stage == INLINING_EARLY ? "; its early inliner needs --every-inliner" : "");
    else if (miscounted)
        buffer_printf(&line, "LLVM asked about %s -> %s %" PRId64 " time%s, not %" PRId64, caller,
                      callee, use->questions, use->questions == 1 ? "" : "s", rule->total);
    else
        buffer_printf(&line, "no call of %s -> %s is at that place", caller, callee);
    text_append_safe(out, line.data);
    buffer_append_byte(out, '\n');
    buffer_release(&line);
    free(caller);
    free(callee);
}

/* A line for many sources cannot be expected to match in each. */
static void report(struct policy *policy, struct buffer *out)
{
    const struct advice_policy *self = (const struct advice_policy *)policy;
    for (size_t i = 0; i < self->file.count; i++)
        if (self->uses[i].concerned && !strpbrk(self->file.rules[i].source, "*?["))
            report_rule(self, i, out);
}

static void release(struct policy *policy)
{
    struct advice_policy *self = (struct advice_policy *)policy;
    free(self->path);
    advice_file_release(&self->file);
    free(self->uses);
    strings_release(&self->named);
    free(self->source);
    symbols_release(&self->symbols);
    buffer_release(&self->key);
}

static const struct policy_operations operations = {
    .name = "advice",
    .suit = suit,
    .begin = begin,
    .ask = ask,
    .report = report,
    .free = release,
};

struct policy *advice_policy_from_text(const char *name, const struct buffer *text,
                                       struct error *error)
{
    struct advice_policy *self = policy_allocate(sizeof *self, &operations);
    bool read = advice_file_parse(&self->file, buffer_text(text), text->length, error);
    self->path = string_copy(name);
    self->uses = memory_allocate(self->file.count + 1, sizeof *self->uses);
    self->policy.needs_site = self->file.count > 0;
    if (read)
        return &self->policy;
    policy_free(&self->policy);
    return NULL;
}

struct policy *advice_policy_new(const char *argument, const struct policy_options *options,
                                 struct error *error)
{
    (void)options;
    struct buffer text = {0};
    struct policy *policy = file_read(argument, LARGEST_FILE, &text, error)
                                ? advice_policy_from_text(argument, &text, error)
                                : NULL;
    buffer_release(&text);
    return policy;
}
