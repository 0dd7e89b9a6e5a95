#include "mlgodb/analysis/vocabulary.h"

#include <dirent.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "mlgodb/base/file.h"
#include "mlgodb/base/names.h"
#include "mlgodb/base/text.h"

#define SUFFIX ".buckets"

enum {
    LARGEST_FILE = 16 << 20
};

struct vocabulary {
    struct names features;
    struct buckets *buckets; /* one for each feature */
};

static bool add_boundary(struct buckets *buckets, size_t *capacity, const char *text,
                         struct error *error)
{
    double value;
    if (!text_parse_real(text, &value) || isnan(value))
        return FAIL(error, "expected one number, not '%.60s'", text);
    if (buckets->count > 0 && (float)value < buckets->boundaries[buckets->count - 1])
        return FAIL(error, "%.60s is less than the number before it; they must ascend", text);
    buckets->boundaries =
        memory_grow(buckets->boundaries, capacity, buckets->count + 1, sizeof(float));
    buckets->boundaries[buckets->count++] = (float)value;
    return true;
}

static bool parse_buckets(struct buckets *buckets, const char *path, char *text,
                          struct error *error)
{
    size_t capacity = 0;
    text += text_mark_length(text);
    for (size_t number = 1; *text; number++) {
        char *line = text;
        char *end = line + strcspn(line, "\r\n");
        text = end + (text_starts_with(end, "\r\n") ? 2 : *end != '\0');
        *end = '\0';
        line = text_trim(line);
        if (*line && !add_boundary(buckets, &capacity, line, error))
            return FAIL_PREFIX(error, "%s:%zu", path, number);
    }
    return buckets->count > 0 || FAIL(error, "%s holds no numbers", path);
}

static bool read_buckets(struct buckets *buckets, const char *path, struct error *error)
{
    struct buffer text = {0};
    bool fine = file_read(path, LARGEST_FILE, &text, error);
    if (fine && strlen(buffer_text(&text)) != text.length)
        fine = FAIL(error, "%s is not UTF-8 text: it holds a NUL byte, as UTF-16 does", path);
    char *content = buffer_take(&text);
    fine = fine && parse_buckets(buckets, path, content, error);
    free(content);
    return fine;
}

static bool add_file(struct vocabulary *vocabulary, const char *folder, const char *name,
                     struct error *error)
{
    struct buckets *buckets = NAMES_ENTRY(&vocabulary->features, vocabulary->buckets, name,
                                          strlen(name) - strlen(SUFFIX));
    char *path = path_join(folder, name);
    bool fine = read_buckets(buckets, path, error);
    free(path);
    return fine;
}

/* Editors and archivers leave hidden files with the same ending. */
static int is_bucket_file(const struct dirent *entry)
{
    return entry->d_name[0] != '.' && text_ends_with(entry->d_name, SUFFIX);
}

static bool add_folder(struct vocabulary *vocabulary, const char *folder, struct error *error)
{
    struct dirent **entries;
    int count = scandir(folder, &entries, is_bucket_file, alphasort);
    if (count < 0)
        return FAIL_ERRNO(error, "cannot read the vocabulary folder %s", folder);
    bool fine = true;
    for (int i = 0; i < count; i++) {
        fine = fine && add_file(vocabulary, folder, entries[i]->d_name, error);
        free(entries[i]);
    }
    free(entries);
    return fine;
}

struct vocabulary *vocabulary_load(const char *folder, struct error *error)
{
    struct vocabulary *vocabulary = memory_allocate(1, sizeof *vocabulary);
    char *inner = path_join(folder, "vocab");
    bool fine = add_folder(vocabulary, folder, error);
    if (fine && vocabulary->features.count == 0 && folder_exists(inner))
        fine = add_folder(vocabulary, inner, error);
    if (fine && vocabulary->features.count == 0)
        fine = FAIL(error, "%s holds no FEATURE" SUFFIX " files", folder);
    free(inner);
    if (fine)
        return vocabulary;
    vocabulary_free(vocabulary);
    return NULL;
}

void vocabulary_free(struct vocabulary *vocabulary)
{
    if (!vocabulary)
        return;
    for (size_t i = 0; i < vocabulary->features.count; i++)
        free(vocabulary->buckets[i].boundaries);
    free(vocabulary->buckets);
    names_release(&vocabulary->features);
    free(vocabulary);
}

const struct buckets *vocabulary_find(const struct vocabulary *vocabulary, const char *feature)
{
    if (!vocabulary)
        return NULL;
    ptrdiff_t number = names_find(&vocabulary->features, feature, strlen(feature));
    return number < 0 ? NULL : &vocabulary->buckets[number];
}

double buckets_quantile(const struct buckets *buckets, double value)
{
    if (isnan(value))
        return NAN;
    size_t low = 0;
    size_t high = buckets->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (buckets->boundaries[middle] <= (float)value)
            low = middle + 1;
        else
            high = middle;
    }
    return (double)low / (double)buckets->count;
}
