/* What the parsers of the plugin's JSON share. A reader remembers its first fault and from then on
 * gives harmless values, so that a parser checks only once, at its end. */
#ifndef MLGODB_TRACE_SUBJECT_READER_H
#define MLGODB_TRACE_SUBJECT_READER_H

#include <jansson.h>

#include "mlgodb/trace/subject.h"

struct subject_reader {
    json_t *root;
    struct subject_storage *storage;
    struct error *error;
    bool failed;
};

enum key_need {
    KEY_OPTIONAL, /* absent or null, it reads as zero, NULL or empty */
    KEY_REQUIRED,
};

struct subject_reader subject_reader_start(const char *text, size_t length, struct error *error);
/* Returns the storage, or after a fault frees it and returns NULL. */
struct subject_storage *subject_reader_finish(struct subject_reader *reader);
void subject_reader_fail(struct subject_reader *reader, const char *key, const char *expected);

/* Zeroed memory that belongs to the storage. */
NEVER_NULL void *subject_reader_allocate(struct subject_reader *reader, size_t count, size_t size);
/* A copy that belongs to the storage; NULL for NULL. */
const char *subject_reader_keep(struct subject_reader *reader, const char *text);

/* Each reads a key of an object. Texts are copied to the storage. */
json_t *subject_read_array(struct subject_reader *reader, json_t *object, const char *key,
                           enum key_need need);
const char *subject_read_text(struct subject_reader *reader, json_t *object, const char *key,
                              enum key_need need);
uint32_t subject_read_count(struct subject_reader *reader, json_t *object, const char *key,
                            enum key_need need);
/* Says whether it is there. */
bool subject_read_integer(struct subject_reader *reader, json_t *object, const char *key,
                          int64_t *value);
/* -1 where it is absent. */
int64_t subject_read_index(struct subject_reader *reader, json_t *object, const char *key);
double subject_read_real(struct subject_reader *reader, json_t *object, const char *key);
bool subject_read_flag(struct subject_reader *reader, json_t *object, const char *key);
struct variables subject_read_variables(struct subject_reader *reader, json_t *object);

#endif
