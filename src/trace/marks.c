#include "mlgodb/trace/marks.h"

#include <stdlib.h>
#include <string.h>

#include "private.h"

/* It spoils the source. */
static void hash_lines(struct marks *marks, struct buffer *source)
{
    size_t capacity = 0;
    for (size_t at = 0; at < source->length; at++) {
        char *text = source->data + at;
        size_t length = 0;
        for (; at < source->length && source->data[at] != '\n'; at++)
            if ((unsigned char)source->data[at] > ' ')
                text[length++] = source->data[at];
        marks->lines = memory_grow(marks->lines, &capacity, marks->count + 1, sizeof(uint64_t));
        marks->lines[marks->count++] = hash_bytes(0, text, length);
    }
}

static void mix_in_copies(uint64_t *hashes, size_t count)
{
    struct names distinct = {0};
    uint64_t *copies = memory_allocate(count + 1, sizeof *copies);
    for (size_t i = 0; i < count; i++)
        copies[names_add(&distinct, &hashes[i], sizeof *hashes)]++;
    for (size_t i = 0; i < count; i++)
        hashes[i] =
            hash_mix(hashes[i] + copies[names_add(&distinct, &hashes[i], sizeof *hashes)]) | 1;
    free(copies);
    names_release(&distinct);
}

void marks_read(struct marks *marks, struct timeline *timeline, const char *file)
{
    *marks = (struct marks){0};
    struct buffer source = {0};
    if (timeline_read_source(timeline, file, &source, NULL)) {
        marks->digest = digest_bytes(source.data, source.length);
        hash_lines(marks, &source);
        mix_in_copies(marks->lines, marks->count);
    }
    buffer_release(&source);
}

void marks_release(struct marks *marks)
{
    free(marks->lines);
    *marks = (struct marks){0};
}

uint64_t marks_of_line(const struct marks *marks, int64_t line)
{
    return line > 0 && (uint64_t)line <= marks->count ? marks->lines[line - 1] : 0;
}

/* In a trace */

static struct marked_file *enter_file(struct marked_files *files, const char *name)
{
    return NAMES_ENTRY(&files->names, files->items, name, strlen(name));
}

static uint64_t *enter_line(struct marked_file *file, int64_t line)
{
    return NAMES_ENTRY(&file->lines, file->marks, &line, sizeof line);
}

void marked_files_release(struct marked_files *files)
{
    for (size_t i = 0; i < files->names.count; i++) {
        names_release(&files->items[i].lines);
        free(files->items[i].marks);
    }
    names_release(&files->names);
    free(files->items);
    *files = (struct marked_files){0};
}

void marks_note_site(struct timeline *timeline, const struct site *site)
{
    if (!site->file || timeline->parent)
        return;
    struct marked_file *file = enter_file(&timeline->marked, site->file);
    file->has_unmarked |= !*enter_line(file, site->line);
}

/* A file that has been edited since, or that only debug information names, may say anything. */
static bool was_compiled(const struct timeline *timeline, const struct digest *digest)
{
    for (size_t i = 0; i < timeline->inputs.paths.count; i++)
        if (strcmp(timeline->inputs.items[i].digest.text, digest->text) == 0)
            return true;
    return false;
}

static bool write_file(struct timeline *timeline, size_t number, struct error *error)
{
    const char *name = timeline->marked.names.items[number].text;
    const struct names *lines = &timeline->marked.items[number].lines;
    struct marks marks;
    marks_read(&marks, timeline, name);
    struct buffer *out = timeline_begin(timeline, RECORD_MARKS);
    put_text(out, name);
    put_text(out, marks.digest.text);
    put_unsigned(out, lines->count);
    for (size_t i = 0; i < lines->count; i++) {
        int64_t line;
        memcpy(&line, lines->items[i].text, sizeof line);
        put_signed(out, line);
        put_unsigned(out, marks_of_line(&marks, line));
    }
    bool written =
        !was_compiled(timeline, &marks.digest) || timeline_commit(timeline, false, error);
    marks_release(&marks);
    return written;
}

bool marks_write(struct timeline *timeline, struct error *error)
{
    for (size_t i = 0; i < timeline->marked.names.count; i++)
        if (timeline->marked.items[i].has_unmarked && !write_file(timeline, i, error))
            return false;
    return true;
}

bool marks_apply(struct timeline *timeline, struct fields *fields)
{
    struct marked_file *file = enter_file(&timeline->marked, take_text(fields));
    file->digest = names_intern(&timeline->strings, take_text(fields));
    for (uint64_t count = take_unsigned(fields); count && !fields->bad; count--) {
        uint64_t *mark = enter_line(file, take_signed(fields));
        *mark = take_unsigned(fields);
    }
    return !fields->bad;
}

static const struct marked_file *find_file(const struct timeline *timeline, const char *name)
{
    ptrdiff_t number = name ? names_find(&timeline->marked.names, name, strlen(name)) : -1;
    return number < 0 ? NULL : &timeline->marked.items[number];
}

const char *timeline_marked_digest(const struct timeline *timeline, const char *file)
{
    const struct marked_file *marked = find_file(timeline, file);
    return marked ? marked->digest : NULL;
}

uint64_t timeline_mark(const struct timeline *timeline, const struct site *site)
{
    const struct marked_file *file = find_file(timeline, site->file);
    ptrdiff_t number = file ? names_find(&file->lines, &site->line, sizeof site->line) : -1;
    return number < 0 ? 0 : file->marks[number];
}
