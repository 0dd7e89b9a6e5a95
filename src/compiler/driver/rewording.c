#include "mlgodb/compiler/driver/rewording.h"

#include <stdlib.h>
#include <string.h>

#include "driver.h"
#include "mlgodb/base/text.h"

enum {
    FEWEST_FEATURES = 30
};

struct call {
    int64_t index;
    bool inlined;
    const char *caller; /* NULL without a site */
    const char *callee;
    size_t next; /* the next call with the same features, counted from 1; or 0 */
};

/* The calls with the same features that no remark has been found for, counted from 1. */
struct queue {
    size_t first;
    size_t last;
};

struct rewording {
    struct names features; /* as LLVM prints them, less the default */
    struct queue *queues;
    struct call *calls;
    size_t count;
    size_t capacity;
    struct names functions;
    struct buffer held;
    bool holding;
};

/* The parts of an advisor's remark, within its line. */
struct remark {
    const char *callee;
    const char *verdict; /* "true" or "false" */
    const char *end;
};

struct rewording *rewording_new(const struct plan *plan)
{
    bool prints = plan_mentions(plan, "-Rpass") || plan_mentions(plan, "-pass-remarks") ||
                  plan_mentions(plan, "remark=");
    return prints && plan->driver != &driver_channel ? memory_allocate(1, sizeof(struct rewording))
                                                     : NULL;
}

void rewording_free(struct rewording *rewording)
{
    if (!rewording)
        return;
    names_release(&rewording->features);
    names_release(&rewording->functions);
    buffer_release(&rewording->held);
    free(rewording->queues);
    free(rewording->calls);
    free(rewording);
}

void rewording_add_decision(struct rewording *rewording, int64_t index, const struct header *header,
                            const uint8_t *observation, bool inlined)
{
    if (!rewording)
        return;
    struct buffer digits = {0};
    for (size_t i = 0; i < header->feature_count; i++) {
        const struct tensor_spec *feature = &header->features[i];
        int64_t value = 0;
        memcpy(&value, observation + feature->offset,
               feature->size < sizeof value ? feature->size : sizeof value);
        if (strcmp(feature->name, "inlining_default") != 0)
            buffer_printf(&digits, "%lld", (long long)value);
    }
    rewording->calls = memory_grow(rewording->calls, &rewording->capacity, rewording->count + 1,
                                   sizeof *rewording->calls);
    rewording->calls[rewording->count++] = (struct call){.index = index, .inlined = inlined};
    struct queue *queue =
        NAMES_ENTRY(&rewording->features, rewording->queues, buffer_text(&digits), digits.length);
    *(queue->last ? &rewording->calls[queue->last - 1].next : &queue->first) = rewording->count;
    queue->last = rewording->count;
    buffer_release(&digits);
}

void rewording_add_site(struct rewording *rewording, int64_t index, const struct site *site)
{
    if (!rewording)
        return;
    size_t at = memory_count_below(rewording->calls, rewording->count, sizeof(struct call), index);
    if (at == rewording->count || rewording->calls[at].index != index)
        return;
    rewording->calls[at].caller = names_intern(&rewording->functions, site->caller);
    rewording->calls[at].callee = names_intern(&rewording->functions, site->callee);
}

static bool is_digit_or_sign(char byte)
{
    return byte && strchr("-0123456789", byte);
}

static bool find_remark(const char *line, const char *end, struct remark *remark)
{
    size_t digits = 0;
    for (const char *at = line; at < end; digits = is_digit_or_sign(*at++) ? digits + 1 : 0) {
        if (*at == ' ')
            remark->callee = at + 1;
        if (*at == '\033') /* a colour */
            remark->callee = at + strcspn(at, "m") + 1;
        if (digits >= FEWEST_FEATURES && remark->callee &&
            (text_starts_with(at, "true") || text_starts_with(at, "false"))) {
            remark->verdict = at;
            remark->end = at + strlen(*at == 't' ? "true" : "false");
            return true;
        }
    }
    return false;
}

/* Finds the features, and so the length of the name before them. Newer releases print the default
 * after them. */
static struct queue *find_features(struct rewording *rewording, const struct remark *remark,
                                   size_t *length)
{
    for (const char *at = remark->callee + 1; at + FEWEST_FEATURES <= remark->verdict; at++) {
        for (size_t extra = 0; extra < 2 && is_digit_or_sign(*at); extra++) {
            ptrdiff_t found =
                names_find(&rewording->features, at, (size_t)(remark->verdict - at) - extra);
            *length = (size_t)(at - remark->callee);
            if (found >= 0)
                return &rewording->queues[found];
        }
    }
    return NULL;
}

/* A mandatory inlining repeats the features of the decision before it, and has no call here. */
static const char *take_caller(struct rewording *rewording, struct queue *queue, const char *callee,
                               bool inlined)
{
    for (size_t at = queue->first; at; at = rewording->calls[at - 1].next) {
        const struct call *call = &rewording->calls[at - 1];
        if (call->inlined == inlined && call->callee && strcmp(call->callee, callee) == 0) {
            queue->first = call->next;
            return call->caller;
        }
    }
    return NULL;
}

/* The pass is named as in the plain build. */
static void append_around(const char *from, const char *end, struct buffer *out)
{
    const char *name = memmem(from, (size_t)(end - from), "inline-ml", strlen("inline-ml"));
    if (name) {
        buffer_append(out, from, (size_t)(name - from) + strlen("inline"));
        from = name + strlen("inline-ml");
    }
    buffer_append(out, from, (size_t)(end - from));
}

/* Appends the line, reworded, unless the heuristic has just given its own reason for the same
 * refusal in `previous`. Says whether it did. */
static bool reword(struct rewording *rewording, const char *line, const char *end,
                   const struct remark *remark, const struct buffer *previous, struct buffer *out)
{
    size_t length = 0;
    struct queue *queue = find_features(rewording, remark, &length);
    if (!queue) {
        buffer_append(out, line, (size_t)(end - line));
        return true;
    }
    bool inlined = *remark->verdict == 't';
    char *callee = string_copy_part(remark->callee, length);
    const char *caller = take_caller(rewording, queue, callee, inlined);
    char *refusal = string_format("'%s' not inlined into", callee);
    bool shown = inlined || !strstr(buffer_text(previous), refusal);
    if (shown) {
        append_around(line, remark->callee, out);
        buffer_printf(out, "'%s' %sinlined", callee, inlined ? "" : "not ");
        if (caller)
            buffer_printf(out, " into '%s'", caller);
        buffer_append_text(out, inlined ? "" : " on advice");
        append_around(remark->end, end, out);
    }
    free(refusal);
    free(callee);
    return shown;
}

static const char *line_end(const struct buffer *text, const char *line)
{
    const char *newline = memchr(line, '\n', (size_t)(text->data + text->length - line));
    return newline ? newline + 1 : NULL;
}

void rewording_feed(struct rewording *rewording, const char *bytes, size_t size, struct buffer *out)
{
    struct buffer *held = &rewording->held;
    buffer_append(held, bytes, size);
    const char *line = held->data;
    for (const char *end; !rewording->holding && (end = line_end(held, line));) {
        rewording->holding = find_remark(line, end, &(struct remark){0}) ||
                             memmem(line, (size_t)(end - line), "' not inlined into", 18);
        line = rewording->holding ? line : end;
    }
    size_t passed = (size_t)(line - held->data);
    buffer_append(out, held->data, passed);
    if (passed)
        buffer_consume(held, passed);
}

/* Whether the line is quoted source, a note or a space that goes with the remark before it. */
static bool is_sequel(const char *line, const char *end)
{
    while (*line == '\033')
        line += strcspn(line, "m") + (line[strcspn(line, "m")] != '\0');
    line += strspn(line, " 0123456789");
    const char *note = line < end ? memmem(line, (size_t)(end - line), "note: ", 6) : NULL;
    return *line == '|' || *line == '\n' || (note && note > line);
}

void rewording_end(struct rewording *rewording, struct buffer *out)
{
    static const char reset[] = "\033[0m";
    struct buffer *held = &rewording->held;
    struct buffer previous = {0};
    bool shown = true;
    const char *line = buffer_text(held);
    for (const char *end; held->length && (end = line_end(held, line)); line = end) {
        struct remark remark = {0};
        /* clang ends a caret's colour on the next line, which may be one that is left out. */
        if (text_starts_with(line, reset) && shown)
            buffer_append_text(out, reset);
        line += text_starts_with(line, reset) ? strlen(reset) : 0;
        if (find_remark(line, end, &remark)) {
            shown = reword(rewording, line, end, &remark, &previous, out);
            buffer_clear(&previous);
            continue;
        }
        if (!is_sequel(line, end)) {
            shown = true;
            buffer_assign(&previous, line, (size_t)(end - line));
        }
        if (shown)
            buffer_append(out, line, (size_t)(end - line));
    }
    buffer_append(out, line, held->length - (size_t)(line - buffer_text(held)));
    buffer_clear(held);
    buffer_release(&previous);
}
