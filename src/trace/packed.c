#include "mlgodb/trace/packed.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "mlgodb/base/file.h"
#include "private.h"

enum {
    LARGEST_SOURCE = 256 << 20
};

bool timeline_is_packed(const struct timeline *timeline)
{
    return timeline_root(timeline)->packing.present;
}

static bool read_packed(struct timeline *root, size_t number, struct buffer *out,
                        struct error *error)
{
    struct record record;
    if (record_read(&root->storage, root->packing.offsets[number], &root->reading, &record,
                    error) != RECORD_WHOLE)
        return false;
    size_t size = 0;
    take_text(&record.fields);
    const uint8_t *bytes = take_bytes(&record.fields, &size);
    buffer_append(out, bytes, size);
    return !record.fields.bad || record_refuse(&root->storage, record.offset, error);
}

bool timeline_read_source(struct timeline *timeline, const char *file, struct buffer *out,
                          struct error *error)
{
    struct timeline *root = timeline_root(timeline);
    char *path = path_join(root->recording.folder, file);
    ptrdiff_t number = names_find(&root->packing.paths, path, strlen(path));
    struct stat status;
    bool read = false;
    if (number >= 0)
        read = read_packed(root, (size_t)number, out, error);
    else if (root->packing.present)
        error_set(error, "%s is not in the pack", file);
    else if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        error_set(error, "%s is not a regular file", path);
    else
        read = file_read(path, LARGEST_SOURCE, out, error);
    free(path);
    return read;
}
