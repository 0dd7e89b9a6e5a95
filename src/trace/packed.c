/* Makes packs. */
#include "mlgodb/trace/packed.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

#include "mlgodb/base/file.h"
#include "private.h"

enum {
    PART_SIZE = 256 << 10,
    LARGEST_FILE = RECORD_MAX_PAYLOAD / 2,
};

void pack_contents_add(struct pack_contents *contents, const char *path, struct buffer *content)
{
    char *simple = path_simplify(path);
    size_t known = contents->paths.count;
    struct buffer *file = NAMES_ENTRY(&contents->paths, contents->files, simple, strlen(simple));
    if (contents->paths.count > known) {
        *file = *content;
        *content = (struct buffer){0};
    }
    buffer_release(content);
    free(simple);
}

bool pack_contents_add_file(struct pack_contents *contents, const char *path, struct error *error)
{
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return FAIL(error, "%s is not a regular file", path);
    struct buffer content = {0};
    bool read = file_read(path, LARGEST_FILE, &content, error);
    if (read)
        pack_contents_add(contents, path, &content);
    buffer_release(&content);
    return read;
}

void pack_contents_release(struct pack_contents *contents)
{
    for (size_t i = 0; i < contents->paths.count; i++)
        buffer_release(&contents->files[i]);
    free(contents->files);
    names_release(&contents->paths);
    strings_release(&contents->command);
    free(contents->obstacle);
    *contents = (struct pack_contents){0};
}

bool timeline_is_packed(const struct timeline *timeline)
{
    return timeline_root(timeline)->packing.present;
}

size_t timeline_packed_files(const struct timeline *timeline, const char **obstacle)
{
    *obstacle = timeline->packing.obstacle;
    return timeline->packing.paths.count;
}

static bool copy_records(struct timeline *to, struct timeline *from, bool same_compiler,
                         struct error *error)
{
    if (!timeline_index_all(from, error))
        return false;
    uint64_t end = from->writable ? from->storage.size : from->scanned;
    for (struct record record = {.end = TRACE_PREAMBLE_SIZE}; record.end < end;) {
        if (record_read(&from->storage, record.end, &from->reading, &record, error) != RECORD_WHOLE)
            return false;
        if (record.type == RECORD_INDEX || record.type == RECORD_END ||
            (record.type == RECORD_RECORDING && to->has_recording) ||
            (!same_compiler && (record.type == RECORD_OUTCOME || record.type == RECORD_BASELINE ||
                                record.type == RECORD_INPUT || record.type == RECORD_INSTRUCTIONS)))
            continue;
        buffer_append(timeline_begin(to, record.type), record.fields.at, record.fields.left);
        if (!timeline_commit(to, false, error))
            return false;
    }
    timeline_select_branch(to, timeline_current_branch(from));
    return notes_adopt(to, &from->side_notes, error);
}

bool timeline_copy_records(struct timeline *to, struct timeline *from, struct error *error)
{
    return copy_records(to, from, true, error);
}

static bool record_pack(struct timeline *timeline, const char *obstacle,
                        const struct strings *command, struct error *error)
{
    struct buffer *out = timeline_begin(timeline, RECORD_PACK);
    put_text(out, obstacle);
    put_strings(out, command);
    return timeline_commit(timeline, false, error);
}

bool timeline_copy_decisions(struct timeline *to, struct timeline *from,
                             const struct strings *command, struct error *error)
{
    return copy_records(to, from, false, error) &&
           (!from->packing.present || record_pack(to, NULL, command, error));
}

static bool drop_digests(struct timeline *timeline, struct error *error)
{
    bool dropped = true;
    for (int branch = 0; dropped && branch < timeline_branch_count(timeline); branch++) {
        timeline_select_branch(timeline, branch);
        struct outcome *outcome = outcome_copy(timeline_outcome(timeline));
        if (outcome) {
            outcome->digest = (struct digest){0};
            dropped = timeline_set_outcome(timeline, outcome, error);
        }
        outcome_free(outcome);
    }
    return dropped;
}

static bool add_contents(struct timeline *timeline, const struct pack_contents *contents,
                         struct error *error)
{
    for (size_t i = 0; i < contents->paths.count; i++) {
        struct buffer *out = timeline_begin(timeline, RECORD_FILE);
        put_text(out, contents->paths.items[i].text);
        put_bytes(out, contents->files[i].data, contents->files[i].length);
        if (!timeline_commit(timeline, false, error))
            return false;
    }
    return record_pack(timeline, contents->obstacle, &contents->command, error) &&
           (!contents->sizes_only || drop_digests(timeline, error));
}

static bool write_compressed(struct timeline *timeline, int descriptor, const char *name,
                             struct error *error)
{
    /* Unlike a trace, a pack is made to be shared. Not every file system has modes. */
    mode_t mask = umask(0);
    umask(mask);
    fchmod(descriptor, DEFFILEMODE & ~mask);
    struct storage *storage = &timeline->storage;
    gzFile file = gzdopen(descriptor, "wb");
    struct buffer part = {0};
    bool written = true;
    for (uint64_t at = 0; written && at < storage->size; at += PART_SIZE) {
        size_t size = storage->size - at < PART_SIZE ? storage->size - at : PART_SIZE;
        buffer_clear(&part);
        written = storage_read(storage, at, size, &part, error) &&
                  (gzfwrite(part.data, 1, size, file) == size ||
                   FAIL_ERRNO(error, "cannot write %s", name));
    }
    buffer_release(&part);
    bool closed = gzclose(file) == Z_OK;
    return written && (closed || FAIL_ERRNO(error, "cannot write %s", name));
}

bool timeline_pack(struct timeline *timeline, const struct pack_contents *contents,
                   const char *path, bool force, struct error *error)
{
    if (!timeline->has_recording)
        return FAIL(error, "%s is not a trace", timeline->storage.name);
    struct timeline *copy = timeline_new_trace("the temporary copy of the trace", -1);
    bool packed = timeline_copy_records(copy, timeline, error) &&
                  (timeline->packing.present || add_contents(copy, contents, error));
    timeline_select_branch(copy, timeline_current_branch(timeline));
    packed = packed && index_write(copy, error) &&
             trace_write_atomically(copy, path, force, write_compressed, error);
    timeline_free(copy);
    return packed;
}
