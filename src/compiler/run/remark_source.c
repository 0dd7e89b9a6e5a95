#include "remark_source.h"

#include <fcntl.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "mlgodb/base/file.h"

enum {
    CHUNK = 65536
};

void glob_append_literal(struct buffer *pattern, const char *text)
{
    for (const char *at = text; *at; at++) {
        if (strchr("*?[\\", *at))
            buffer_append_byte(pattern, '\\');
        buffer_append_byte(pattern, *at);
    }
}

static char *pattern_under(const char *folder, const char *pattern)
{
    struct buffer escaped = {0};
    glob_append_literal(&escaped, folder);
    char *joined = path_join(escaped.data, pattern);
    buffer_release(&escaped);
    return joined;
}

bool remark_source_open(struct remark_source *source, const struct invocation *invocation,
                        const char *scratch, struct error *error)
{
    *source = (struct remark_source){.pipe = -1};
    if (!invocation->remark_pipe) {
        if (invocation->remark_files)
            source->pattern = pattern_under(scratch, invocation->remark_files);
        return true;
    }
    char *path = path_join(scratch, invocation->remark_pipe);
    if (mkfifo(path, 0600) == 0)
        source->pipe = open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
    bool opened = source->pipe >= 0 || FAIL_ERRNO(error, "cannot make the FIFO %s", path);
    free(path);
    return opened;
}

void remark_source_close(struct remark_source *source)
{
    file_close(&source->pipe);
    free(source->pattern);
    names_release(&source->files);
    free(source->offsets);
    buffer_release(&source->chunk);
    *source = (struct remark_source){.pipe = -1};
}

static void find_files(struct remark_source *source)
{
    size_t known = source->files.count;
    glob_t found = {0};
    size_t count = glob(source->pattern, 0, NULL, &found) == 0 ? found.gl_pathc : 0;
    for (size_t i = 0; i < count; i++)
        names_add(&source->files, found.gl_pathv[i], strlen(found.gl_pathv[i]));
    globfree(&found);
    source->offsets = memory_grow(source->offsets, &source->offset_capacity, source->files.count,
                                  sizeof *source->offsets);
    for (size_t i = known; i < source->files.count; i++)
        source->offsets[i] = 0;
    if (source->files.count > known)
        source->first_growing = known;
}

static size_t whole_documents(const struct buffer *text)
{
    static const char ending[] = "\n...\n";
    for (size_t length = text->length; length >= strlen(ending); length--)
        if (memcmp(text->data + length - strlen(ending), ending, strlen(ending)) == 0)
            return length;
    return 0;
}

/* Only whole documents are fed, since the next bytes may come from another file. */
static void read_file(struct remark_source *source, size_t number, struct remarks *remarks)
{
    struct buffer *chunk = &source->chunk;
    int descriptor = open(source->files.items[number].text, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    buffer_clear(chunk);
    while (descriptor >= 0) {
        ssize_t got = pread(descriptor, buffer_reserve(chunk, CHUNK), CHUNK,
                            source->offsets[number] + (off_t)chunk->length);
        if (got <= 0)
            break;
        buffer_commit(chunk, (size_t)got);
        size_t whole = whole_documents(chunk);
        remarks_feed(remarks, chunk->data, whole);
        buffer_consume(chunk, whole);
        source->offsets[number] += (off_t)whole;
    }
    file_close(&descriptor);
}

void remark_source_read(struct remark_source *source, bool new_module, struct remarks *remarks)
{
    for (ssize_t got = CHUNK; source->pipe >= 0 && got == CHUNK;) {
        char *bytes = buffer_reserve(&source->chunk, CHUNK);
        got = read(source->pipe, bytes, CHUNK);
        if (got > 0)
            remarks_feed(remarks, bytes, (size_t)got);
    }
    if (!source->pattern)
        return;
    size_t first = new_module ? 0 : source->first_growing;
    if (new_module)
        find_files(source);
    for (size_t i = first; i < source->files.count; i++)
        read_file(source, i, remarks);
}
