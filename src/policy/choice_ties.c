/* Tells apart the calls from one caller to one callee in a file that has been edited, where their
 * order alone would hand each choice after a new or deleted call to its neighbour.
 *
 * A call's sort is the mark of its line if that is both recorded and still in the file; all calls
 * on new, changed and deleted lines are of sort 0. The Nth of a sort gets the Nth's choice. */
#include <stdlib.h>
#include <string.h>

#include "choice_table.h"
#include "mlgodb/trace/marks.h"

/* The work for each call grows with their number, so more than this go by their order alone. */
enum {
    MOST_TIED = 1000
};

struct edited_file {
    const char *recorded_digest;
    bool is_read;
    struct marks marks;
    struct names present; /* the marks of its lines */
};

void ties_release(struct ties *ties)
{
    for (size_t i = 0; i < ties->names.count; i++) {
        marks_release(&ties->files[i].marks);
        names_release(&ties->files[i].present);
    }
    free(ties->files);
    names_release(&ties->names);
}

void ties_add(struct choices *choices, struct choice *choice, const struct timeline *timeline)
{
    struct ties *ties = &choices->ties;
    const char *digest = timeline_marked_digest(timeline, choice->site.file);
    if (!digest)
        return;
    choice->mark = timeline_mark(timeline, &choice->site);
    const char *name = choice->site.file;
    NAMES_ENTRY(&ties->names, ties->files, name, strlen(name))->recorded_digest =
        names_intern(&choices->strings, digest);
}

/* False for a recorded compile whose sources were edited later, as `eval` may be given. */
static bool sites_fit_sources(struct timeline *timeline)
{
    struct strings changed = {0};
    inputs_find_changed(timeline_inputs(timeline), timeline_recording(timeline)->folder, &changed);
    bool fit = changed.count == 0;
    strings_release(&changed);
    return fit;
}

/* NULL if the file is as it was, or if that cannot be told. */
static const struct edited_file *find_edited(struct ties *ties, struct timeline *timeline,
                                             const char *name)
{
    ptrdiff_t number = name ? names_find(&ties->names, name, strlen(name)) : -1;
    if (number < 0)
        return NULL;
    struct edited_file *file = &ties->files[number];
    if (!file->is_read) {
        file->is_read = true;
        marks_read(&file->marks, timeline, name);
        if (strcmp(file->marks.digest.text, file->recorded_digest) != 0 &&
            sites_fit_sources(timeline))
            for (size_t i = 0; i < file->marks.count; i++)
                names_add(&file->present, &file->marks.lines[i], sizeof(uint64_t));
    }
    return file->present.count ? file : NULL;
}

/* The recorded calls between the same two functions, in the same file. */
struct rivals {
    const char *name;
    const struct edited_file *file;
    struct choice *choices[MOST_TIED];
    uint64_t sorts[MOST_TIED];
    size_t count;
};

static bool is_in(const struct site *site, const char *file)
{
    return site->file && strcmp(site->file, file) == 0;
}

/* False if there are too many. It overwrites the occurrence at the end of the key. */
static bool list_rivals(struct choices *choices, struct buffer *key, struct rivals *rivals)
{
    size_t stem = (size_t)(strrchr(key->data, ' ') + 1 - key->data);
    for (int occurrence = 0; occurrence < MOST_TIED; occurrence++) {
        buffer_truncate(key, stem);
        number_format(number_from_integer(occurrence), key);
        ptrdiff_t number = names_find(&choices->by_key.keys, key->data, key->length);
        if (number < 0)
            return true;
        struct choice *choice = choices->by_key.choices[number];
        if (!is_in(&choice->site, rivals->name))
            continue;
        bool stays = names_find(&rivals->file->present, &choice->mark, sizeof choice->mark) >= 0;
        rivals->sorts[rivals->count] = stays ? choice->mark : 0;
        rivals->choices[rivals->count++] = choice;
    }
    return false;
}

static uint64_t sort_of(const struct rivals *rivals, const struct site *site)
{
    uint64_t mark = marks_of_line(&rivals->file->marks, site->line);
    for (size_t i = 0; i < rivals->count; i++)
        if (rivals->sorts[i] == mark)
            return mark;
    return 0;
}

bool ties_break(struct choices *choices, const struct question *question, struct choice **choice)
{
    const struct site *site = &question->decision->site;
    const struct edited_file *file = find_edited(&choices->ties, question->timeline, site->file);
    if (!file)
        return false;
    struct rivals rivals = {.name = site->file, .file = file};
    int64_t index = question->decision->index;
    if (!timeline_key(question->timeline, index, &choices->key) ||
        !list_rivals(choices, &choices->key, &rivals))
        return false;

    uint64_t sort = sort_of(&rivals, site);
    size_t before = 0;
    const struct decision *earlier = &choices->scratch;
    while (before < rivals.count && (index = timeline_earlier_call(question->timeline, index)) >= 0)
        before += timeline_get(question->timeline, index, &choices->scratch, NULL) &&
                  is_in(&earlier->site, site->file) && sort_of(&rivals, &earlier->site) == sort;
    *choice = NULL;
    for (size_t i = 0; i < rivals.count && !*choice; i++)
        if (rivals.sorts[i] == sort && before-- == 0)
            *choice = rivals.choices[i];
    return true;
}
