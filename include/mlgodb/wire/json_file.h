/* Files that hold one JSON value. */
#ifndef MLGODB_WIRE_JSON_FILE_H
#define MLGODB_WIRE_JSON_FILE_H

#include <jansson.h>

#include "mlgodb/base/strings.h"

/* The caller owns the value. A byte-order mark is skipped. */
json_t *json_file_read(const char *path, struct error *error);
/* Replaces the file atomically, and drops the caller's reference. */
bool json_file_write(const char *path, json_t *value, struct error *error);

/* Adds an array's strings to the list. False for anything else. */
bool json_to_strings(const json_t *array, struct strings *list);
json_t *json_from_strings(const struct strings *list);

#endif
