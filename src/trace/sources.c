/* The files that a trace refers to, from its pack or from the disk. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "mlgodb/base/file.h"
#include "mlgodb/trace/packed.h"
#include "mlgodb/trace/sources.h"
#include "private.h"

enum {
    LARGEST_SOURCE = 256 << 20
};

/* Takes the first name off `*path`, and walks `reached` along it. The root is the first `root`
 * bytes of `reached`, and is its own parent. */
static void walk(struct buffer *reached, size_t root, const char **path)
{
    const char *name = *path + strspn(*path, "/");
    size_t length = strcspn(name, "/");
    *path = name + length;
    if (length == 2 && !memcmp(name, "..", 2)) {
        const char *slash = strrchr(buffer_text(reached) + root, '/');
        buffer_truncate(reached, slash ? (size_t)(slash - reached->data) : root);
    } else if (length > 1 || (length == 1 && *name != '.')) {
        buffer_append_byte(reached, '/');
        buffer_append(reached, name, length);
    }
}

char *path_simplify(const char *path)
{
    struct buffer simple = {0};
    while (*path)
        walk(&simple, 0, &path);
    if (!simple.length)
        buffer_append_byte(&simple, '/');
    return buffer_take(&simple);
}

static ptrdiff_t find_packed(const struct timeline *root, const char *path)
{
    char *simple = path_simplify(path);
    ptrdiff_t number = names_find(&root->packing.paths, simple, strlen(simple));
    free(simple);
    return number;
}

static bool is_on_disk(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

static bool holds(const struct timeline *root, const char *path)
{
    return root->packing.present ? find_packed(root, path) >= 0 : is_on_disk(path);
}

/* Given an absolute path, clang drops the start that it shares with the compile's folder. So a
 * relative name may lead from any folder above that one. */
char *timeline_find_source(const struct timeline *timeline, const char *file)
{
    const struct timeline *root = timeline_root(timeline);
    char *folder = string_copy(root->recording.folder ? root->recording.folder : "");
    char *path = path_join(folder, file);
    while (path && !holds(root, path)) {
        free(path);
        char *slash = strrchr(folder, '/');
        if (slash)
            *slash = '\0';
        path = slash && *folder && *file != '/' ? path_join(folder, file) : NULL;
    }
    free(folder);
    return path;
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
    char *path = timeline_find_source(root, file);
    if (!path && root->packing.present)
        return FAIL(error, "%s is not in the pack", file);
    if (!path)
        return FAIL(error, "cannot find the file %s", file);
    bool read = root->packing.present
                    ? read_packed(root, (size_t)find_packed(root, path), out, error)
                    : file_read(path, LARGEST_SOURCE, out, error);
    free(path);
    return read;
}

/* A tree that has moved keeps the ends of its paths, so the longest end that is there wins. */
static char *find_in_folders(const struct strings *folders, const char *file)
{
    for (const char *end = file; end; end = strchr(end, '/')) {
        end += strspn(end, "/");
        for (size_t i = folders->count; i--;) {
            char *path = path_join(folders->items[i], end);
            if (is_on_disk(path))
                return path;
            free(path);
        }
    }
    return NULL;
}

char *timeline_name_source(const struct timeline *timeline, const char *folder, const char *file)
{
    char *joined = path_join(folder && *folder ? folder : NULL, file);
    char *found = timeline_find_source(timeline, joined);
    if (!found && (found = timeline_find_source(timeline, file))) {
        free(joined);
        joined = string_copy(file);
    }
    free(found);
    return joined;
}

/* The user's folders come last, since a base name alone may fit another file. */
char *timeline_locate_source(struct timeline *timeline, const char *folder, const char *file)
{
    char *name = timeline_name_source(timeline, folder, file);
    char *path = timeline_find_source(timeline, name);
    if (!path)
        path = find_in_folders(timeline_source_folders(timeline), name);
    free(name);
    return path;
}

static void read_text(struct timeline *root, const char *name, struct source_text *text)
{
    char *recorded = timeline_find_source(root, name);
    char *moved = recorded ? NULL : find_in_folders(&root->sources.folders, name);
    bool read = moved ? file_read(moved, LARGEST_SOURCE, &text->bytes, &text->failure)
                      : timeline_read_source(root, name, &text->bytes, &text->failure);
    size_t capacity = 0;
    for (size_t at = 0; read && at < text->bytes.length;) {
        text->starts = memory_grow(text->starts, &capacity, text->count + 1, sizeof *text->starts);
        text->starts[text->count++] = at;
        const char *end = memchr(text->bytes.data + at, '\n', text->bytes.length - at);
        at = end ? (size_t)(end - text->bytes.data) + 1 : text->bytes.length;
    }
    free(recorded);
    free(moved);
}

const struct source_text *timeline_source(struct timeline *timeline, const char *folder,
                                          const char *file)
{
    struct timeline *root = timeline_root(timeline);
    char *key = string_format("%s\n%s", folder ? folder : "", file);
    struct source_text **text =
        NAMES_ENTRY(&root->sources.names, root->sources.texts, key, strlen(key));
    free(key);
    if (!*text)
        *text = memory_allocate(1, sizeof **text);
    if ((*text)->edition != root->sources.folders.count + 1 && !(*text)->count) {
        char *name = timeline_name_source(root, folder, file);
        (*text)->edition = root->sources.folders.count + 1;
        *(*text)->failure.message = '\0';
        buffer_clear(&(*text)->bytes);
        read_text(root, name, *text);
        free(name);
    }
    return *text;
}

const char *source_line(const struct source_text *text, int64_t line, size_t *size)
{
    *size = 0;
    if (line < 1 || (uint64_t)line > text->count)
        return "";
    const char *start = text->bytes.data + text->starts[line - 1];
    *size = ((size_t)line < text->count ? text->starts[line] : text->bytes.length) -
            text->starts[line - 1];
    while (*size && (start[*size - 1] == '\n' || start[*size - 1] == '\r'))
        --*size;
    return start;
}

struct strings *timeline_source_folders(struct timeline *timeline)
{
    return &timeline_root(timeline)->sources.folders;
}

void sources_release(struct sources *sources)
{
    for (size_t i = 0; i < sources->names.count; i++) {
        buffer_release(&sources->texts[i]->bytes);
        free(sources->texts[i]->starts);
        free(sources->texts[i]);
    }
    free((void *)sources->texts);
    names_release(&sources->names);
    strings_release(&sources->folders);
}

/* Returns the place of `path` in the tree, after making every folder on the way there: the
 * compiler cannot follow "a/../b" unless "a" exists. */
static char *make_way(const char *tree, const char *path, struct error *error)
{
    struct buffer reached = {0};
    buffer_append_text(&reached, tree);
    while (*path) {
        if (!folder_exists(reached.data) && mkdir(reached.data, S_IRWXU) != 0) {
            error_set_errno(error, "cannot make the folder %s", reached.data);
            buffer_release(&reached);
            return NULL;
        }
        walk(&reached, strlen(tree), &path);
    }
    return buffer_take(&reached);
}

static bool unpack_files(struct timeline *root, const char *tree, struct error *error)
{
    bool unpacked = true;
    for (size_t i = 0; unpacked && i < root->packing.paths.count; i++) {
        struct buffer content = {0};
        char *path = make_way(tree, root->packing.paths.items[i].text, error);
        unpacked = path && read_packed(root, i, &content, error) &&
                   file_replace(path, content.data, content.length, error);
        buffer_release(&content);
        free(path);
    }
    return unpacked;
}

static bool move_inputs(struct timeline *root, const char *tree, struct error *error)
{
    struct inputs *originals = &root->packing.originals;
    if (!originals->paths.count)
        *originals = root->inputs;
    else
        inputs_release(&root->inputs);
    root->inputs = (struct inputs){0};
    for (size_t i = 0; i < originals->paths.count; i++) {
        char *original = path_join(root->recording.folder, originals->paths.items[i].text);
        bool is_packed = find_packed(root, original) >= 0;
        char *copy = is_packed ? make_way(tree, original, error) : string_copy(original);
        free(original);
        if (!copy)
            return false;
        inputs_add(&root->inputs, copy, &originals->items[i].digest);
        free(copy);
    }
    return true;
}

bool timeline_unpack(struct timeline *timeline, const char *folder, struct recording *recording,
                     struct error *error)
{
    struct timeline *root = timeline_root(timeline);
    const struct packing *packing = &root->packing;
    *recording = (struct recording){0};
    if (!packing->command.count || !root->recording.folder)
        return FAIL(error, "%s cannot be re-executed: %s", root->storage.name,
                    packing->obstacle ? packing->obstacle : "it holds no packed command");
    recording_copy(recording, &root->recording);
    strings_release(&recording->command);
    strings_add_all(&recording->command, &packing->command);
    /* These name programs that stayed behind. */
    strings_release(&recording->launcher);
    free(recording->score);
    recording->score = NULL;
    link_release(&recording->link);

    char *tree = path_absolute(folder);
    char *inside = path_join(root->recording.folder, ".");
    free(recording->folder);
    recording->folder = make_way(tree, inside, error);
    bool unpacked =
        recording->folder && unpack_files(root, tree, error) && move_inputs(root, tree, error);
    free(inside);
    free(tree);
    return unpacked;
}
