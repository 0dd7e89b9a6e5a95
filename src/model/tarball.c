#include "mlgodb/model/tarball.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "mlgodb/base/text.h"

enum {
    CHUNK = 1 << 16,
    GZIP_WINDOW = 16 + MAX_WBITS,
    LONGEST_NAME = 4096,
};

/* The block in front of each member. Numbers are octal, and a full field has no NUL. */
struct member {
    char name[100];
    char permissions[24];
    char size[12];
    char time[12];
    char checksum[8];
    char type;
    char link[100];
    char magic[6];
    char owner[82];
    char prefix[155];
    char padding[12];
};

enum {
    BLOCK = sizeof(struct member)
};

static bool inflate_all(const struct buffer *bytes, size_t limit, struct buffer *out,
                        struct error *error)
{
    z_stream stream = {.next_in = (Bytef *)bytes->data, .avail_in = (uInt)bytes->length};
    int status = inflateInit2(&stream, GZIP_WINDOW);
    while (status == Z_OK && out->length <= limit) {
        stream.next_out = (Bytef *)buffer_reserve(out, CHUNK);
        stream.avail_out = CHUNK;
        status = inflate(&stream, Z_NO_FLUSH);
        buffer_commit(out, CHUNK - stream.avail_out);
        /* One file may hold several streams, and zeros after them. */
        if (status == Z_STREAM_END && stream.avail_in && *stream.next_in)
            status = inflateReset(&stream);
    }
    inflateEnd(&stream);
    if (out->length > limit)
        return FAIL(error, "unpacked, it is larger than the limit of %zu MiB", limit >> 20);
    return status == Z_STREAM_END ||
           FAIL(error, "its gzip data is %s", status == Z_BUF_ERROR ? "cut short" : "damaged");
}

bool tarball_is_one(const struct buffer *bytes)
{
    return bytes->length >= BLOCK &&
           memcmp(((const struct member *)bytes->data)->magic, "ustar", strlen("ustar")) == 0;
}

bool tarball_decompress(struct buffer *bytes, size_t limit, struct error *error)
{
    static const char *const others[][2] = {
        {"\3757zXZ", "xz"}, {"BZh", "bzip2"}, {"\x28\xb5\x2f\xfd", "zstd"}, {"PK\3\4", "zip"}};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (text_starts_with(buffer_text(bytes), others[i][0]) && !tarball_is_one(bytes))
            return FAIL(error,
                        "it is packed with %s, but only .tar and .tar.gz are read; unpack it",
                        others[i][1]);
    if (!text_starts_with(buffer_text(bytes), "\x1f\x8b\x08"))
        return true;
    struct buffer plain = {0};
    bool inflated = inflate_all(bytes, limit, &plain, error);
    buffer_release(bytes);
    *bytes = plain;
    return inflated;
}

static size_t octal(const char *field, size_t width)
{
    size_t number = 0;
    for (size_t i = 0; i < width; i++)
        if (field[i] >= '0' && field[i] <= '7')
            number = number * 8 + (size_t)(field[i] - '0');
    return number;
}

/* The checksum counts its own field as spaces. */
static bool is_sound(const struct member *member)
{
    struct member blank = *member;
    memset(blank.checksum, ' ', sizeof blank.checksum);
    size_t sum = 0;
    for (size_t i = 0; i < BLOCK; i++)
        sum += ((const unsigned char *)&blank)[i];
    return sum == octal(member->checksum, sizeof member->checksum);
}

static void append_field(struct buffer *name, const char *field, size_t width)
{
    buffer_append(name, field, strnlen(field, width < LONGEST_NAME ? width : LONGEST_NAME));
}

/* Each record is "LENGTH KEY=VALUE\n". */
static void read_extended_name(const char *records, size_t size, struct buffer *name)
{
    static const char key[] = " path=";
    for (size_t at = 0, length = 0; at < size; at += length) {
        char *rest = NULL;
        length = strtoul(records + at, &rest, 10);
        if (!length || length > size - at)
            return;
        const char *end = records + at + length - 1;
        if (end - rest >= (ptrdiff_t)strlen(key) && text_starts_with(rest, key)) {
            buffer_clear(name);
            append_field(name, rest + strlen(key), (size_t)(end - rest) - strlen(key));
        }
    }
}

/* A long name comes as a member of its own, before the one that it is for. */
static void add_member(struct tarball *tarball, const struct member *member, size_t size,
                       struct buffer *name)
{
    const char *content = (const char *)(member + 1);
    if (member->type == 'L') {
        buffer_clear(name);
        append_field(name, content, size);
        return;
    }
    if (member->type == 'x') {
        read_extended_name(content, size, name);
        return;
    }
    if (!name->length) {
        /* GNU tar, whose magic ends in a space, keeps other things in the prefix. */
        if (*member->prefix && !member->magic[sizeof member->magic - 1]) {
            append_field(name, member->prefix, sizeof member->prefix);
            buffer_append_byte(name, '/');
        }
        append_field(name, member->name, sizeof member->name);
    }
    const char *bare = buffer_text(name);
    while (text_starts_with(bare, "./"))
        bare += 2;
    bool is_link = member->type == '1' || member->type == '2';
    if (is_link || member->type == '0' || member->type == '\0')
        *NAMES_ENTRY(&tarball->names, tarball->files, bare, strlen(bare)) =
            is_link ? (struct tarball_file){0}
                    : (struct tarball_file){.bytes = content, .size = size};
    buffer_clear(name);
}

/* Without its last block, which is zeros, the wanted file may be among those that are missing. */
bool tarball_read(struct tarball *tarball, const struct buffer *bytes, struct error *error)
{
    struct buffer name = {0};
    const char *fault = "cut short";
    for (size_t at = 0; at + BLOCK <= bytes->length;) {
        const struct member *member = (const struct member *)(bytes->data + at);
        if (!is_sound(member)) {
            fault = *member->name ? "damaged" : NULL;
            break;
        }
        size_t size = octal(member->size, sizeof member->size);
        at += BLOCK + (size + BLOCK - 1) / BLOCK * BLOCK;
        if (at <= bytes->length)
            add_member(tarball, member, size, &name);
    }
    buffer_release(&name);
    return !fault || FAIL(error, "the archive is %s", fault);
}

const struct tarball_file *tarball_find(const struct tarball *tarball, const char *name)
{
    ptrdiff_t number = names_find(&tarball->names, name, strlen(name));
    return number < 0 ? NULL : &tarball->files[number];
}

void tarball_release(struct tarball *tarball)
{
    names_release(&tarball->names);
    free(tarball->files);
    *tarball = (struct tarball){0};
}
