/* Notes. Those on a file that cannot be written to are kept beside the store's traces, as lines of
 * JSON in a file named after the other's path, size and time. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "mlgodb/base/file.h"
#include "mlgodb/wire/json.h"
#include "private.h"

enum {
    LARGEST_SIDE_FILE = 64 << 20
};

void notes_add(struct notes *notes, struct note note)
{
    notes->items = memory_grow(notes->items, &notes->capacity, notes->count + 1, sizeof note);
    notes->items[notes->count++] = note;
}

size_t timeline_note_count(const struct timeline *timeline)
{
    return timeline->notes.count + timeline->side_notes.count;
}

const struct note *timeline_note(const struct timeline *timeline, size_t number)
{
    size_t own = timeline->notes.count;
    return number < own ? &timeline->notes.items[number]
                        : &timeline->side_notes.items[number - own];
}

static char *name_side_file(const char *path)
{
    struct stat status;
    char *real = path ? realpath(path, NULL) : NULL;
    char *name = NULL;
    if (real && stat(real, &status) == 0 && S_ISREG(status.st_mode)) {
        char *key = string_format("%lld %lld.%ld %s", (long long)status.st_size,
                                  (long long)status.st_mtim.tv_sec, status.st_mtim.tv_nsec, real);
        struct digest digest = digest_bytes(key, strlen(key));
        name = string_format("%s.notes", digest.text);
        free(key);
    }
    free(real);
    return name;
}

static char *side_file(const struct timeline *timeline, struct error *error)
{
    char *folder = store_folder(error);
    char *path = folder ? path_join(folder, timeline->side_name) : NULL;
    free(folder);
    return path;
}

static void load_line(struct timeline *timeline, const char *line)
{
    json_t *object = json_loads(line, 0, NULL);
    struct note note = {0};
    json_int_t index = 0;
    if (object && json_unpack(object, "{s:i,s:I,s:s}", "branch", &note.branch, "index", &index,
                              "text", &note.text) == 0) {
        note.index = index;
        note.text = names_intern(&timeline->strings, note.text);
        notes_add(&timeline->side_notes, note);
    }
    json_decref(object);
}

void notes_load(struct timeline *timeline)
{
    timeline->side_name = name_side_file(timeline->path);
    char *path = timeline->side_name ? side_file(timeline, NULL) : NULL;
    struct buffer text = {0};
    if (path && file_read(path, LARGEST_SIDE_FILE, &text, NULL))
        for (char *rest = text.data; rest;)
            load_line(timeline, strsep(&rest, "\n"));
    buffer_release(&text);
    free(path);
}

static bool append_to_side_file(const struct timeline *timeline, const struct note *note,
                                struct error *error)
{
    if (!timeline->log && !timeline->spool && lock_has_writer(timeline->storage.descriptor))
        return FAIL(error, "%s is being written by another mlgodb", timeline->storage.name);
    char *path = side_file(timeline, error);
    if (!path)
        return false;
    /* The newline goes first, so that a line that a full disk cut short spoils no other. */
    struct buffer line = {0};
    buffer_printf(&line, "\n{\"branch\":%d,\"index\":%lld,\"text\":", note->branch,
                  (long long)note->index);
    json_append_string(&line, note->text);
    buffer_append_byte(&line, '}');
    int descriptor = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, S_IRUSR | S_IWUSR);
    bool appended = (descriptor >= 0 && file_write_all(descriptor, line.data, line.length)) ||
                    FAIL_ERRNO(error, "cannot write %s", path);
    file_close(&descriptor);
    buffer_release(&line);
    free(path);
    return appended;
}

static bool record_note(struct timeline *timeline, const struct note *note, struct error *error)
{
    struct buffer *out = timeline_begin(timeline, RECORD_NOTE);
    put_unsigned(out, (uint64_t)note->branch);
    put_signed(out, note->index);
    put_text(out, note->text);
    return timeline_commit(timeline, true, error);
}

bool notes_adopt(struct timeline *timeline, const struct notes *notes, struct error *error)
{
    for (size_t i = 0; i < notes->count; i++) {
        const struct note *note = &notes->items[i];
        if (note->branch >= 0 && note->branch < timeline_branch_count(timeline) &&
            !record_note(timeline, note, error))
            return false;
    }
    return true;
}

bool timeline_add_note(struct timeline *timeline, int64_t index, const char *text,
                       struct error *error)
{
    const struct note note = {
        .branch = timeline_current_branch(timeline),
        .index = index,
        .text = names_intern(&timeline->strings, text),
    };
    if (timeline->writable)
        return record_note(timeline, &note, error);
    if (timeline->side_name && !append_to_side_file(timeline, &note, error))
        return false;
    notes_add(&timeline->side_notes, note);
    return true;
}
