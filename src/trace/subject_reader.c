#include "subject_reader.h"

#include <stdlib.h>

#include "mlgodb/base/names.h"

enum {
    LONGEST_LIST = 1000000
};

struct subject_storage {
    struct names texts;
    void **blocks;
    size_t block_count;
    size_t block_capacity;
};

struct subject_reader subject_reader_start(const char *text, size_t length, struct error *error)
{
    struct subject_reader reader = {.storage = memory_allocate(1, sizeof *reader.storage),
                                    .error = error};
    json_error_t fault;
    if (length > SUBJECT_LONGEST_TEXT)
        error_set(error, "the plugin's record is longer than %d bytes", SUBJECT_LONGEST_TEXT);
    else if (!(reader.root = json_loadb(length ? text : "", length, 0, &fault)))
        error_set(error, "the plugin's record is not JSON at byte %d", fault.position);
    reader.failed = !reader.root;
    return reader;
}

struct subject_storage *subject_reader_finish(struct subject_reader *reader)
{
    json_decref(reader->root);
    if (!reader->failed)
        return reader->storage;
    subject_storage_free(reader->storage);
    return NULL;
}

void subject_storage_free(struct subject_storage *storage)
{
    if (!storage)
        return;
    for (size_t i = 0; i < storage->block_count; i++)
        free(storage->blocks[i]);
    free(storage->blocks);
    names_release(&storage->texts);
    free(storage);
}

void subject_reader_fail(struct subject_reader *reader, const char *key, const char *expected)
{
    if (!reader->failed)
        error_set(reader->error, "in the plugin's record, \"%s\" is not %s", key, expected);
    reader->failed = true;
}

void *subject_reader_allocate(struct subject_reader *reader, size_t count, size_t size)
{
    struct subject_storage *storage = reader->storage;
    void *block = memory_allocate(count ? count : 1, size);
    storage->blocks = memory_grow(storage->blocks, &storage->block_capacity,
                                  storage->block_count + 1, sizeof *storage->blocks);
    storage->blocks[storage->block_count++] = block;
    return block;
}

const char *subject_reader_keep(struct subject_reader *reader, const char *text)
{
    return names_intern(&reader->storage->texts, text);
}

static json_t *find(struct subject_reader *reader, json_t *object, const char *key,
                    enum key_need need, json_type type, const char *expected)
{
    json_t *value = reader->failed ? NULL : json_object_get(object, key);
    if (value && json_typeof(value) == type)
        return value;
    if (need == KEY_REQUIRED || (value && !json_is_null(value)))
        subject_reader_fail(reader, key, expected);
    return NULL;
}

json_t *subject_read_array(struct subject_reader *reader, json_t *object, const char *key,
                           enum key_need need)
{
    json_t *array = find(reader, object, key, need, JSON_ARRAY, "a list");
    if (json_array_size(array) > LONGEST_LIST)
        subject_reader_fail(reader, key, "a list of at most a million");
    return reader->failed ? NULL : array;
}

const char *subject_read_text(struct subject_reader *reader, json_t *object, const char *key,
                              enum key_need need)
{
    json_t *value = find(reader, object, key, need, JSON_STRING, "a string");
    return subject_reader_keep(reader, json_string_value(value));
}

uint32_t subject_read_count(struct subject_reader *reader, json_t *object, const char *key,
                            enum key_need need)
{
    const char *expected = "a whole number of 32 bits";
    json_int_t value = json_integer_value(find(reader, object, key, need, JSON_INTEGER, expected));
    if (value < 0 || value > UINT32_MAX)
        subject_reader_fail(reader, key, expected);
    return (uint32_t)value;
}

bool subject_read_integer(struct subject_reader *reader, json_t *object, const char *key,
                          int64_t *value)
{
    const char *expected = "a whole number of 32 bits";
    json_t *found = find(reader, object, key, KEY_OPTIONAL, JSON_INTEGER, expected);
    *value = json_integer_value(found);
    if (*value >= INT32_MIN && *value <= INT32_MAX)
        return found != NULL;
    subject_reader_fail(reader, key, expected);
    *value = 0;
    return false;
}

int64_t subject_read_index(struct subject_reader *reader, json_t *object, const char *key)
{
    json_t *value = json_object_get(object, key);
    if (!value || json_is_null(value))
        return -1;
    return subject_read_count(reader, object, key, KEY_REQUIRED);
}

double subject_read_real(struct subject_reader *reader, json_t *object, const char *key)
{
    json_t *value = json_object_get(object, key);
    /* The bound keeps sums finite. */
    if (json_is_number(value) && json_number_value(value) >= 0 && json_number_value(value) < 1e100)
        return json_number_value(value);
    subject_reader_fail(reader, key, "a number from 0 to 1e100");
    return 0;
}

bool subject_read_flag(struct subject_reader *reader, json_t *object, const char *key)
{
    return !json_is_false(json_object_get(object, key)) &&
           find(reader, object, key, KEY_OPTIONAL, JSON_TRUE, "true or false");
}

struct variables subject_read_variables(struct subject_reader *reader, json_t *object)
{
    json_t *list = subject_read_array(reader, object, "variables", KEY_OPTIONAL);
    struct variables variables = {.count = json_array_size(list)};
    if (variables.count)
        variables.names = subject_reader_allocate(reader, variables.count, sizeof *variables.names);
    for (size_t i = 0; i < variables.count; i++) {
        const char *name = json_string_value(json_array_get(list, i));
        if (!name)
            subject_reader_fail(reader, "variables", "a list of strings");
        variables.names[i] = subject_reader_keep(reader, name);
    }
    return variables;
}
