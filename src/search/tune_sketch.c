#include "tune_sketch.h"

#include <stdlib.h>
#include <string.h>

#include "mlgodb/base/file.h"
#include "mlgodb/compiler/driver/invocation.h"
#include "mlgodb/plugin/protocol.h"

enum {
    MOST_REPLY_BYTES = 256 << 20
};

/* An alias has it, and adds no weight to its function's. */
static const uint64_t no_fingerprint = 0;

bool sketchbook_is_open(const struct sketchbook *book, const struct plan *plan)
{
    /* A checkpoint at a later advisor's decision would hand the sketch on to a whole compile. */
    const struct recording *recording = plan_recording(plan);
    return !book->closed && recording->inliner_plugin && !recording_is_scored(recording) &&
           recording->advisors == advisors_with_sites();
}

void sketchbook_ask(const struct sketchbook *book, const struct build *build, bool sketch)
{
    struct buffer known = {0};
    if (sketch)
        buffer_append(&known, &no_fingerprint, sizeof no_fingerprint);
    for (size_t i = 0; sketch && i < book->fingerprints.count; i++)
        buffer_append(&known, book->fingerprints.items[i].text, sizeof(uint64_t));
    char *path = path_join(build_scratch(build), INVOCATION_REQUEST PLUGIN_SKETCH_KNOWN);
    file_replace(path, buffer_text(&known), known.length, NULL);
    free(path);
    buffer_release(&known);
}

/* The reading of one reply. */
struct reading {
    struct sketchbook *book;
    struct weights *weights;
    bool sketch;
    size_t listed; /* of the functions in the weights */
    bool lacking;
};

/* False for a line that names no function. */
static bool take_line(struct reading *reading, char *line)
{
    struct sketchbook *book = reading->book;
    struct weights *weights = reading->weights;
    char *name = NULL;
    uint64_t fingerprint = strtoull(line + 1, &name, 10);
    if (*name++ != ' ')
        return false;
    int64_t weight = weights_find(weights, name);
    if (!weight && *line != PLUGIN_SKETCH_DROPPED)
        return true;
    reading->listed++;
    ptrdiff_t number = names_find(&book->fingerprints, &fingerprint, sizeof fingerprint);
    if (fingerprint == no_fingerprint)
        weight = 0;
    else if (number >= 0)
        weight = book->weights[number];
    else if (reading->sketch)
        *NAMES_ENTRY(&book->fingerprints, book->weights, &fingerprint, sizeof fingerprint) = weight;
    else
        reading->lacking = true;
    *NAMES_ENTRY(&weights->symbols, weights->bytes, name, strlen(name)) = weight;
    return true;
}

/* False unless the reply accounts for every function of the object. */
static bool take_reply(struct reading *reading, const struct build *build)
{
    struct buffer reply = {0};
    char *path = path_join(build_scratch(build), INVOCATION_REQUEST PLUGIN_SKETCH_REPLY);
    bool taken = file_read(path, MOST_REPLY_BYTES, &reply, NULL) && reply.length;
    char *rest = reply.data;
    for (char *line; taken && (line = strtok_r(rest, "\n", &rest));)
        taken = take_line(reading, line);
    buffer_release(&reply);
    free(path);
    return taken && reading->listed && reading->listed == reading->weights->symbols.count;
}

static bool has_one_module(struct timeline *timeline)
{
    struct decision last = {0};
    bool one = timeline_get(timeline, timeline_count(timeline) - 1, &last, NULL) && !last.module;
    decision_release(&last);
    return one;
}

bool sketchbook_complete(struct sketchbook *book, const struct build *build, bool sketch,
                         struct timeline *timeline, struct weights *weights)
{
    struct reading reading = {.book = book, .weights = weights, .sketch = sketch};
    if (!outcome_succeeded(build_outcome(build)))
        book->closed = book->closed || sketch;
    else if (!take_reply(&reading, build) || !has_one_module(timeline))
        book->closed = true;
    return !reading.lacking;
}

void sketchbook_release(struct sketchbook *book)
{
    names_release(&book->fingerprints);
    free(book->weights);
}
