#include "codec.h"

#include <stdio.h>

void put_recording(struct buffer *out, const struct recording *recording)
{
    put_strings(out, &recording->command);
    put_strings(out, &recording->launcher);
    put_strings(out, &recording->environment);
    put_text(out, recording->folder);
    put_text(out, recording->compiler);
    put_text(out, recording->channel);
    put_text(out, recording->score);
    put_strings(out, &recording->policies);
    put_unsigned(out, recording->advisors);
    put_unsigned(out, recording->size_cap);
    put_unsigned(out, recording->plugin);
    put_unsigned(out, recording->objective);
    put_unsigned(out, recording->inliner_plugin);
    put_unsigned(out, recording->every_inliner);
    put_unsigned(out, recording->audit);
    if (!recording->link.command && !recording->has_seed)
        return;
    put_text(out, recording->link.command);
    put_text(out, recording->link.folder);
    put_strings(out, &recording->link.objects);
    if (recording->has_seed)
        put_signed(out, recording->seed);
    if (recording->has_seed && recording->models.count)
        put_strings(out, &recording->models);
}

void take_recording(struct fields *fields, struct recording *recording)
{
    take_strings(fields, &recording->command);
    take_strings(fields, &recording->launcher);
    take_strings(fields, &recording->environment);
    recording->folder = string_copy(take_optional_text(fields));
    recording->compiler = string_copy(take_optional_text(fields));
    recording->channel = string_copy(take_optional_text(fields));
    recording->score = string_copy(take_optional_text(fields));
    take_strings(fields, &recording->policies);
    recording->advisors = (unsigned)take_below(fields, ADVISOR_BIT(ADVISOR_KINDS));
    recording->size_cap = take_below(fields, 2);
    if (!fields->left)
        return;
    recording->plugin = take_below(fields, 2);
    recording->objective = (enum objective)take_below(fields, OBJECTIVES);
    if (!fields->left)
        return;
    recording->inliner_plugin = take_below(fields, 2);
    recording->every_inliner = take_below(fields, 2);
    recording->audit = take_below(fields, 2);
    if (!fields->left)
        return;
    recording->link.command = string_copy(take_optional_text(fields));
    recording->link.folder = string_copy(take_optional_text(fields));
    take_strings(fields, &recording->link.objects);
    recording->has_seed = fields->left;
    recording->seed = fields->left ? take_signed(fields) : 0;
    if (fields->left)
        take_strings(fields, &recording->models);
}

static void put_measure(struct buffer *out, const struct measure *measure)
{
    put_signed(out, measure->size);
    put_unsigned(out, measure->hash);
    put_unsigned(out, measure->has_spills);
    put_signed(out, measure->spills);
    put_signed(out, measure->reloads);
    put_signed(out, measure->copies);
    put_real(out, measure->spill_cost);
    put_unsigned(out, measure->has_score);
    put_real(out, measure->score);
}

static void take_measure(struct fields *fields, struct measure *measure)
{
    measure->size = take_signed(fields);
    measure->hash = take_unsigned(fields);
    measure->has_spills = take_below(fields, 2);
    measure->spills = take_signed(fields);
    measure->reloads = take_signed(fields);
    measure->copies = take_signed(fields);
    measure->spill_cost = take_real(fields);
    measure->has_score = take_below(fields, 2);
    measure->score = take_real(fields);
}

static void put_what_ships(struct buffer *out, const struct outcome *outcome)
{
    put_signed(out, outcome->linked_size);
    for (size_t i = 0; i < outcome->names.count; i++) {
        const struct measure *measure = &outcome->measures[i];
        put_unsigned(out, measure->has_frame);
        put_signed(out, measure->frame);
        put_unsigned(out, measure->dynamic_frame);
        put_unsigned(out, measure->mergeable);
        put_signed(out, measure->shared);
    }
    put_signed(out, outcome->code_size);
    put_unsigned(out, outcome->sections.count);
    for (size_t i = 0; i < outcome->sections.count; i++) {
        put_text(out, outcome->sections.items[i].text);
        put_signed(out, outcome->section_sizes[i]);
    }
    put_signed(out, outcome->mergeable_size);
    put_unsigned(out, outcome->has_frames);
}

static void take_what_ships(struct fields *fields, struct outcome *outcome)
{
    outcome->linked_size = take_signed(fields);
    for (size_t i = 0; i < outcome->names.count; i++) {
        struct measure *measure = &outcome->measures[i];
        measure->has_frame = take_below(fields, 2);
        measure->frame = take_signed(fields);
        measure->dynamic_frame = take_below(fields, 2);
        measure->mergeable = take_below(fields, 2);
        measure->shared = take_signed(fields);
    }
    outcome->code_size = take_signed(fields);
    for (uint64_t count = take_unsigned(fields); count && !fields->bad; count--) {
        const char *name = take_text(fields);
        outcome_add_section(outcome, name, take_signed(fields));
    }
    outcome->mergeable_size = take_signed(fields);
    outcome->has_frames = take_below(fields, 2);
}

void put_outcome(struct buffer *out, const struct outcome *outcome)
{
    put_unsigned(out, outcome->ending);
    put_signed(out, outcome->status);
    put_text(out, outcome->message);
    put_signed(out, outcome->size);
    put_text(out, outcome->digest.text);
    put_unsigned(out, outcome->capped);
    put_unsigned(out, outcome->names.count);
    for (size_t i = 0; i < outcome->names.count; i++) {
        put_text(out, outcome->names.items[i].text);
        put_measure(out, &outcome->measures[i]);
    }
    for (size_t i = 0; i < outcome->names.count; i++) {
        put_unsigned(out, outcome->measures[i].has_allocation);
        put_real(out, outcome->measures[i].allocation);
    }
    put_strings(out, &outcome->allocations);
    put_what_ships(out, outcome);
}

struct outcome *take_outcome(struct fields *fields)
{
    struct outcome *outcome = outcome_new();
    outcome->ending = (enum ending)take_below(fields, ENDING_FAILED + 1);
    outcome->status = (int)take_signed(fields);
    outcome->message = string_copy(take_optional_text(fields));
    outcome->size = take_signed(fields);
    snprintf(outcome->digest.text, sizeof outcome->digest.text, "%s", take_text(fields));
    outcome->capped = take_below(fields, 2);
    for (uint64_t count = take_unsigned(fields); count && !fields->bad; count--)
        take_measure(fields, outcome_measure(outcome, take_text(fields)));
    if (!fields->left)
        return outcome;
    for (size_t i = 0; i < outcome->names.count; i++) {
        outcome->measures[i].has_allocation = take_below(fields, 2);
        outcome->measures[i].allocation = take_real(fields);
    }
    take_strings(fields, &outcome->allocations);
    if (fields->left)
        take_what_ships(fields, outcome);
    return outcome;
}

bool site_has_details(const struct site *site)
{
    return site->has_cost || site->has_threshold || site->depth || site->callee_file ||
           site->inliner || site->source;
}

void put_site(struct buffer *out, const struct site *site)
{
    put_text(out, site->caller ? site->caller : "");
    put_text(out, site->callee ? site->callee : "");
    put_text(out, site->file);
    put_signed(out, site->line);
    put_signed(out, site->column);
    put_text(out, site->reason);
    if (!site_has_details(site))
        return;
    put_unsigned(out, site->has_cost);
    put_signed(out, site->cost);
    put_unsigned(out, site->has_threshold);
    put_signed(out, site->threshold);
    put_text(out, site->folder);
    put_text(out, site->callee_file);
    put_signed(out, site->callee_line);
    put_text(out, site->inliner);
    put_unsigned(out, site->depth);
    for (size_t i = 0; i < site->depth; i++) {
        const struct frame *frame = &site->stack[i];
        put_text(out, frame->function);
        put_text(out, frame->file);
        put_signed(out, frame->line);
        put_signed(out, frame->column);
    }
    put_text(out, site->location);
    put_text(out, site->source);
    put_unsigned(out, site->at_link);
}

/* The frames are kept among the strings, as bytes. */
static void take_stack(struct fields *fields, struct names *strings, struct site *site)
{
    struct buffer frames = {0};
    for (uint64_t count = take_unsigned(fields); count && !fields->bad; count--) {
        struct frame frame;
        frame.function = names_intern(strings, take_text(fields));
        frame.file = names_intern(strings, take_text(fields));
        frame.line = take_signed(fields);
        frame.column = take_signed(fields);
        buffer_append(&frames, &frame, sizeof frame);
    }
    site->depth = frames.length / sizeof *site->stack;
    if (site->depth) {
        size_t number = names_add(strings, frames.data, frames.length);
        site->stack = (const struct frame *)strings->items[number].text;
    }
    buffer_release(&frames);
}

struct site take_site(struct fields *fields, struct names *strings)
{
    struct site site = {0};
    site.caller = names_intern(strings, take_text(fields));
    site.callee = names_intern(strings, take_text(fields));
    site.file = names_intern(strings, take_optional_text(fields));
    site.line = take_signed(fields);
    site.column = take_signed(fields);
    site.reason = names_intern(strings, take_optional_text(fields));
    if (!fields->left)
        return site;
    site.has_cost = take_below(fields, 2);
    site.cost = take_signed(fields);
    site.has_threshold = take_below(fields, 2);
    site.threshold = take_signed(fields);
    site.folder = names_intern(strings, take_optional_text(fields));
    site.callee_file = names_intern(strings, take_optional_text(fields));
    site.callee_line = take_signed(fields);
    site.inliner = names_intern(strings, take_optional_text(fields));
    take_stack(fields, strings, &site);
    site.location = fields->left ? names_intern(strings, take_optional_text(fields)) : NULL;
    site.source = fields->left ? names_intern(strings, take_optional_text(fields)) : NULL;
    site.at_link = fields->left && take_below(fields, 2);
    return site;
}

void put_details(struct buffer *out, const struct details *details)
{
    put_signed(out, details->number);
    if (details->subject || details->recount)
        put_text(out, details->subject);
    if (details->recount)
        put_text(out, details->recount);
}

struct details take_details(struct fields *fields)
{
    struct details details = {.number = take_signed(fields)};
    details.subject = fields->left ? take_optional_text(fields) : NULL;
    details.recount = fields->left ? take_optional_text(fields) : NULL;
    return details;
}
