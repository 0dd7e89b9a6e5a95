#include <stdlib.h>
#include <string.h>

#include "lint_checks.h"

/* The misplaced default comes first, because it silences its own symptoms. */
static const struct check_family *const families[] = {
    &check_default, &check_model, &check_advice,   &check_numbering,
    &check_values,  &check_drift, &check_sameness, &check_recount,
};

struct group {
    struct subject subject;
    void *states[COUNT_OF(families)];
};

struct lint {
    struct lint_options options;
    struct names schemas;  /* by address */
    struct group **groups; /* one for each */
    struct group *latest[ADVISOR_KINDS];
    struct findings findings;
};

const char *severity_name(enum severity severity)
{
    static const char *const names[SEVERITIES] = {"error", "warning", "note"};
    return names[severity];
}

void findings_release(struct findings *findings)
{
    for (size_t i = 0; i < findings->count; i++) {
        free(findings->items[i].feature);
        free(findings->items[i].message);
    }
    free(findings->items);
    *findings = (struct findings){0};
}

static void findings_add(struct findings *findings, struct finding finding)
{
    findings->items =
        memory_grow(findings->items, &findings->capacity, findings->count + 1, sizeof finding);
    findings->items[findings->count++] = finding;
}

bool affected_add(struct affected *affected, const struct decision *decision)
{
    if (affected->count++ > 0)
        return false;
    affected->first = decision->index;
    return true;
}

static bool is_symptom(const struct subject *subject, const char *feature)
{
    return subject->default_is_misplaced && feature &&
           (strcmp(feature, subject->schema->block_count->name) == 0 ||
            strcmp(feature, subject->schema->default_feature->name) == 0);
}

void subject_report(struct subject *subject, const char *check, enum severity severity,
                    const char *feature, struct affected affected, const char *format, ...)
{
    if (affected.count == 0 || is_symptom(subject, feature))
        return;
    struct buffer message = {0};
    va_list values;
    va_start(values, format);
    buffer_vprintf(&message, format, values);
    va_end(values);
    findings_add(subject->findings, (struct finding){.check = check,
                                                     .severity = severity,
                                                     .advisor = subject->schema->advisor->kind,
                                                     .feature = string_copy(feature),
                                                     .count = affected.count,
                                                     .first = affected.first,
                                                     .message = buffer_take(&message)});
}

struct lint *lint_new(const struct lint_options *options)
{
    struct lint *lint = memory_allocate(1, sizeof *lint);
    lint->options = *options;
    return lint;
}

static struct group *group_for(struct lint *lint, const struct schema *schema)
{
    struct group **entry = NAMES_ENTRY(&lint->schemas, lint->groups, &schema, sizeof schema);
    if (*entry)
        return *entry;
    struct group *group = *entry = memory_allocate(1, sizeof *group);
    group->subject = (struct subject){
        .schema = schema_hold(schema), .options = &lint->options, .findings = &lint->findings};
    for (size_t i = 0; i < COUNT_OF(families); i++)
        group->states[i] = families[i]->start(&group->subject);
    return group;
}

void lint_add(struct lint *lint, const struct decision *decision)
{
    struct group **latest = &lint->latest[decision->schema->advisor->kind];
    if (!*latest || (*latest)->subject.schema != decision->schema)
        *latest = group_for(lint, decision->schema);
    struct group *group = *latest;
    affected_add(&group->subject.all, decision);
    for (size_t i = 0; i < COUNT_OF(families); i++)
        if (group->states[i] && families[i]->add)
            families[i]->add(group->states[i], decision);
}

/* What several headers share is one finding. A note's message holds its point, such as a value. */
static void merge(struct findings *findings, struct names *keys, struct finding finding)
{
    char *key = string_format("%s %d %d %s\n%s", finding.check, finding.severity, finding.advisor,
                              finding.feature ? finding.feature : "",
                              finding.severity == SEVERITY_NOTE ? finding.message : "");
    size_t number = names_add(keys, key, strlen(key));
    free(key);
    if (number == findings->count) {
        findings_add(findings, finding);
        return;
    }
    struct finding *kept = &findings->items[number];
    struct finding later = finding;
    if (finding.first < kept->first) {
        later = *kept;
        *kept = finding;
    }
    kept->count += later.count;
    free(later.feature);
    free(later.message);
}

void lint_finish(struct lint *lint, struct findings *findings)
{
    for (size_t number = 0; number < lint->schemas.count; number++) {
        struct group *group = lint->groups[number];
        for (size_t i = 0; i < COUNT_OF(families); i++)
            if (group->states[i])
                families[i]->finish(group->states[i], &group->subject);
        schema_drop(group->subject.schema);
        free(group);
    }
    struct names keys = {0};
    *findings = (struct findings){0};
    for (enum severity severity = SEVERITY_ERROR; severity < SEVERITIES; severity++)
        for (size_t i = 0; i < lint->findings.count; i++)
            if (lint->findings.items[i].severity == severity)
                merge(findings, &keys, lint->findings.items[i]);
    names_release(&keys);
    free(lint->findings.items);
    free(lint->groups);
    names_release(&lint->schemas);
    free(lint);
}
