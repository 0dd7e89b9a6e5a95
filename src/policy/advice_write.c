#include "mlgodb/policy/advice_file.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "advice_sources.h"
#include "mlgodb/base/file.h"
#include "mlgodb/base/text.h"

enum {
    FIELDS = 5,
    WIDEST_COLUMN = 28, /* a longer name sticks out */
};

int64_t advice_count_question(struct timeline *timeline, int64_t index, struct buffer *key)
{
    timeline_key(timeline, index, key);
    char *last = strrchr(key->data, ' ');
    int64_t earlier = strtoll(last + 1, NULL, 10);
    buffer_truncate(key, (size_t)(last - key->data));
    return earlier + 1;
}

void advice_file_start(struct buffer *out)
{
    buffer_append_text(
        out, "# Inlining advice, for mlgodb run --policy advice:FILE. See mlgodb-policies(7).\n"
             "# SOURCE CALLER CALLEE PLACE ADVICE; 2/3 is the second of three such calls.\n");
}

/* Takes the text. ThinLTO's suffix changes with every edit, and is not needed to match. */
static void add_name(struct strings *cells, char *name)
{
    name[text_stem_length(name)] = '\0';
    struct buffer quoted = {0};
    strings_quote_word(name, &quoted);
    strings_add(cells, strcmp(name, "*") == 0 ? name : quoted.data);
    buffer_release(&quoted);
    free(name);
}

static void add_comment(struct strings *cells, const struct site *site)
{
    struct buffer text = {0};
    char *caller = text_demangle(site->caller, false);
    char *callee = text_demangle(site->callee, false);
    if (site->file)
        buffer_printf(&text, " %s:%" PRId64 ":%" PRId64, path_base(site->file), site->line,
                      site->column);
    if (strcmp(caller, site->caller) != 0 || strcmp(callee, site->callee) != 0)
        buffer_printf(&text, " %s -> %s", caller, callee);
    struct buffer safe = {0};
    buffer_append_text(&safe, text.length ? "#" : "");
    text_append_safe(&safe, buffer_text(&text));
    strings_add(cells, buffer_text(&safe));
    buffer_release(&safe);
    buffer_release(&text);
    free(caller);
    free(callee);
}

static void append_rows(const struct strings *cells, struct buffer *out)
{
    size_t widths[FIELDS + 1] = {0};
    for (size_t i = 0; i < cells->count; i++) {
        size_t *width = &widths[i % (FIELDS + 1)];
        size_t length = strlen(cells->items[i]);
        *width = length > *width && length <= WIDEST_COLUMN ? length : *width;
    }
    for (size_t i = 0; i < cells->count; i++) {
        size_t column = i % (FIELDS + 1);
        if (column == FIELDS)
            buffer_printf(out, "%s\n", cells->items[i]);
        else if (column == FIELDS - 1 && !*cells->items[i + 1])
            buffer_append_text(out, cells->items[i]);
        else
            buffer_printf(out, "%-*s  ", (int)widths[column], cells->items[i]);
    }
}

struct writer {
    struct timeline *timeline;
    struct strings named;
    struct names calls;
    int64_t *totals; /* for each of them */
    struct buffer key;
    struct strings cells;
};

static void add_override(struct writer *writer, const struct decision *decision)
{
    const struct recording *recording = timeline_recording(writer->timeline);
    const struct site *site = &decision->site;
    char *source = source_of_site(recording, &writer->named, site);
    add_name(&writer->cells, source_shorten(recording, source));
    add_name(&writer->cells, string_copy(site->caller));
    add_name(&writer->cells, string_copy(site->callee));
    int64_t nth = advice_count_question(writer->timeline, decision->index, &writer->key);
    int64_t total =
        *NAMES_ENTRY(&writer->calls, writer->totals, writer->key.data, writer->key.length);
    const char *stage = inlining_stage_prefix(inlining_stage_of(site));
    if (outcome_succeeded(timeline_outcome(writer->timeline)))
        strings_add_format(&writer->cells, "%s%" PRId64 "/%" PRId64, stage, nth, total);
    else
        strings_add_format(&writer->cells, "%s%" PRId64 "/?", stage, nth);
    strings_add(&writer->cells, decision_inlines(decision) ? "yes" : "no");
    add_comment(&writer->cells, site);
    free(source);
}

bool advice_file_add(struct timeline *timeline, struct buffer *out, struct error *error)
{
    struct writer writer = {.timeline = timeline};
    struct decision decision = {0};
    bool read = true;
    sources_of_command(timeline_recording(timeline), &writer.named);
    for (int pass = 0; pass < 2; pass++) {
        for (int64_t index = 0; read && index < timeline_count(timeline); index++) {
            read = timeline_get(timeline, index, &decision, error);
            if (read && decision.has_site && pass && decision_is_override(&decision))
                add_override(&writer, &decision);
            if (!read || !decision.has_site || pass)
                continue;
            int64_t nth = advice_count_question(timeline, index, &writer.key);
            *NAMES_ENTRY(&writer.calls, writer.totals, writer.key.data, writer.key.length) = nth;
        }
    }
    append_rows(&writer.cells, out);
    decision_release(&decision);
    strings_release(&writer.named);
    strings_release(&writer.cells);
    names_release(&writer.calls);
    buffer_release(&writer.key);
    free(writer.totals);
    return read;
}
