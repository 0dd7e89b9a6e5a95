#include "replay_file.h"

#include <stdlib.h>
#include <string.h>

#include "mlgodb/base/text.h"

struct replay_key {
    char *first[2]; /* describes a decision that got no, and one that got yes; or NULL */
    char *line;     /* NULL unless an override has this key */
};

struct replay_override {
    size_t key;
    bool inlines;
    struct omission subject; /* without a reason */
};

static void add_call(struct replay_file *file, const struct decision *decision, const char *trace,
                     const struct buffer *key)
{
    const struct site *site = &decision->site;
    bool inlines = decision_inlines(decision);
    struct replay_key *entry = NAMES_ENTRY(&file->keys, file->entries, key->data, key->length);
    struct omission subject = omission_of(decision, trace);
    if (!entry->first[inlines])
        entry->first[inlines] = string_copy(subject.description);
    if (!decision_is_override(decision)) {
        omission_release(&subject);
        return;
    }
    if (!entry->line)
        entry->line = string_format("x: '%s' %sinlined into '%s' at callsite %s;\n", site->callee,
                                    inlines ? "" : "will not be ", site->caller, site->location);
    file->overrides =
        memory_grow(file->overrides, &file->capacity, file->count + 1, sizeof *file->overrides);
    file->overrides[file->count++] = (struct replay_override){
        .key = (size_t)(entry - file->entries), .inlines = inlines, .subject = subject};
}

bool replay_file_add(struct replay_file *file, struct timeline *timeline, const char *trace,
                     struct export_result *result, struct error *error)
{
    struct decision decision = {0};
    struct buffer key = {0};
    bool read = true;
    for (int64_t index = 0; read && index < timeline_answered(timeline); index++) {
        read = timeline_get(timeline, index, &decision, error);
        if (!read || !export_takes(result, &decision, trace))
            continue;
        if (site_replay_key(&decision.site, &key))
            add_call(file, &decision, trace, &key);
        else if (decision_is_override(&decision))
            export_omit(result, omission_of(&decision, trace), "it has no source location");
    }
    buffer_release(&key);
    decision_release(&decision);
    return read;
}

void replay_file_format(const struct replay_file *file, struct buffer *out,
                        struct export_result *result)
{
    for (const struct replay_key *entry = file->entries; entry < file->entries + file->keys.count;
         entry++)
        if (entry->line && !(entry->first[0] && entry->first[1]))
            buffer_append_text(out, entry->line);
    for (size_t i = 0; i < file->count; i++) {
        struct replay_override *override = &file->overrides[i];
        const char *rival = file->entries[override->key].first[!override->inlines];
        if (!rival)
            continue;
        char *reason =
            string_format("a replay file cannot tell it from %s, which went the other way", rival);
        export_omit(result, override->subject, reason);
        override->subject = (struct omission){0};
        free(reason);
    }
}

void replay_file_release(struct replay_file *file)
{
    for (size_t i = 0; i < file->keys.count; i++) {
        free(file->entries[i].first[0]);
        free(file->entries[i].first[1]);
        free(file->entries[i].line);
    }
    for (size_t i = 0; i < file->count; i++)
        omission_release(&file->overrides[i].subject);
    free(file->entries);
    free(file->overrides);
    names_release(&file->keys);
    *file = (struct replay_file){0};
}

void replay_file_flags(const struct plan *plan, const char *path, struct strings *flags)
{
    enum tool_kind kind = plan_tool(plan)->kind;
    bool links = kind == TOOL_CLANG && strcmp(plan_facts(plan)->driver, "link") == 0;
    char *file = string_format("-cgscc-inline-replay=%s", path);
    const char *options[] = {file, "-cgscc-inline-replay-scope=Module"};
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        if (links)
            strings_add_format(flags, "-Wl,-mllvm,%s", options[i]);
        else
            tool_add_option(kind, options[i], flags);
    }
    /* Asking for any remark makes clang keep source locations. No pass has this name. */
    if (kind == TOOL_CLANG && !links)
        strings_add(flags, "-Rpass=locations");
    free(file);
}
