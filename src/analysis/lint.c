#include <stdlib.h>
#include <string.h>

#include "lint_checks.h"

/* The misplaced default comes first, because it silences its own symptoms. */
static const struct check_family *const families[] = {
    &check_default, &check_model, &check_advice,   &check_numbering,
    &check_values,  &check_drift, &check_sameness, &check_recount,
};

struct group {
    struct subject whole;
    struct subject in_file; /* its families have states only while it has decisions */
    void *states[COUNT_OF(families)];
};

struct lint {
    struct lint_options options;
    struct names headers;
    struct group **groups; /* one for each */
    /* For each advisor, the last header of this file, which is borrowed, and its group. */
    const struct schema *schemas[ADVISOR_KINDS];
    struct group *latest[ADVISOR_KINDS];
    int64_t first; /* of this file */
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

static struct subject *subject_for(struct group *group, const struct check_family *family)
{
    return family->per_file ? &group->in_file : &group->whole;
}

static struct group *group_for(struct lint *lint, const struct schema *schema)
{
    const char *text = schema->header.text;
    struct group **entry = NAMES_ENTRY(&lint->headers, lint->groups, text, strlen(text));
    if (!*entry) {
        *entry = memory_allocate(1, sizeof **entry);
        (*entry)->whole = (*entry)->in_file = (struct subject){
            .schema = schema_hold(schema), .options = &lint->options, .findings = &lint->findings};
    }
    struct group *group = *entry;
    for (size_t i = 0; i < COUNT_OF(families); i++)
        if (subject_for(group, families[i])->all.count == 0)
            group->states[i] = families[i]->start(subject_for(group, families[i]));
    return group;
}

static void add_to_group(struct group *group, const struct decision *decision)
{
    affected_add(&group->whole.all, decision);
    affected_add(&group->in_file.all, decision);
    for (size_t i = 0; i < COUNT_OF(families); i++)
        if (group->states[i] && families[i]->add)
            families[i]->add(group->states[i], decision);
}

void lint_add(struct lint *lint, const struct decision *decision)
{
    enum advisor_kind kind = decision->schema->advisor->kind;
    if (lint->schemas[kind] != decision->schema) {
        lint->schemas[kind] = decision->schema;
        lint->latest[kind] = group_for(lint, decision->schema);
    }
    struct group *group = lint->latest[kind];
    if (lint->first == 0 && decision->schema == group->whole.schema) {
        add_to_group(group, decision);
        return;
    }
    /* The checks know a feature by its address in the header that they started with. */
    struct decision moved = *decision;
    moved.index += lint->first;
    moved.schema = group->whole.schema;
    if (moved.overwritten)
        moved.overwritten = header_find(&moved.schema->header, moved.overwritten->name);
    add_to_group(group, &moved);
}

static void finish_group(struct group *group, bool file_only)
{
    for (size_t i = 0; i < COUNT_OF(families); i++) {
        if (!group->states[i] || (file_only && !families[i]->per_file))
            continue;
        families[i]->finish(group->states[i], subject_for(group, families[i]));
        group->states[i] = NULL;
        group->whole.default_is_misplaced |= group->in_file.default_is_misplaced;
    }
    group->in_file.all = (struct affected){0};
    group->in_file.default_is_misplaced = false;
}

/* What several headers or files share is one finding. A note's message holds its point, such as a
 * value. */
static void merge(struct findings *findings, struct names *keys, struct finding finding)
{
    char *key = string_format("%s %d %d %s\n%s", finding.check, finding.severity, finding.advisor,
                              finding.feature ? finding.feature : "",
                              finding.severity == SEVERITY_NOTE ? finding.message : "");
    size_t number = names_add(keys, key, strlen(key));
    free(key);
    if (number >= findings->count) {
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

static void merge_all(struct findings *findings)
{
    struct names keys = {0};
    struct findings merged = {0};
    for (enum severity severity = SEVERITY_ERROR; severity < SEVERITIES; severity++)
        for (size_t i = 0; i < findings->count; i++)
            if (findings->items[i].severity == severity)
                merge(&merged, &keys, findings->items[i]);
    names_release(&keys);
    free(findings->items);
    *findings = merged;
}

void lint_start_file(struct lint *lint, int64_t first)
{
    for (size_t number = 0; number < lint->headers.count; number++)
        finish_group(lint->groups[number], true);
    merge_all(&lint->findings);
    memset(lint->schemas, 0, sizeof lint->schemas);
    lint->first = first;
}

void lint_finish(struct lint *lint, struct findings *findings)
{
    for (size_t number = 0; number < lint->headers.count; number++) {
        finish_group(lint->groups[number], false);
        schema_drop(lint->groups[number]->whole.schema);
        free(lint->groups[number]);
    }
    merge_all(&lint->findings);
    *findings = lint->findings;
    free(lint->groups);
    names_release(&lint->headers);
    free(lint);
}
