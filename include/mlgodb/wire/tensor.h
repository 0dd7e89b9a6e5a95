/* Tensor specs, and the values in a tensor's raw bytes. Those bytes need no alignment. */
#ifndef MLGODB_WIRE_TENSOR_H
#define MLGODB_WIRE_TENSOR_H

#include <jansson.h>
#include <stdint.h>

#include "mlgodb/base/buffer.h"
#include "mlgodb/base/error.h"

enum {
    TENSOR_MAX_RANK = 8,
    NUMBER_MAX_TEXT = 32,
};

enum element_type {
    ELEMENT_FLOAT,
    ELEMENT_DOUBLE,
    ELEMENT_INT8,
    ELEMENT_UINT8,
    ELEMENT_INT16,
    ELEMENT_UINT16,
    ELEMENT_INT32,
    ELEMENT_UINT32,
    ELEMENT_INT64,
    ELEMENT_UINT64,
};

enum number_kind {
    NUMBER_INTEGER,
    NUMBER_LARGE, /* only for a uint64 above INT64_MAX */
    NUMBER_REAL,
};

/* One element, held exactly. */
struct number {
    enum number_kind kind;
    union {
        int64_t integer;
        uint64_t large;
        double real;
    };
};

struct tensor_spec {
    char *name; /* owned by the header that holds the spec */
    enum element_type type;
    int port;
    size_t rank;
    int64_t shape[TENSOR_MAX_RANK];
    size_t count;  /* elements */
    size_t size;   /* bytes */
    size_t offset; /* of a feature within its observation */
    /* Of a feature, for quick output: a comma, its name as a JSON string, and a colon. */
    char *json_key;
    size_t json_key_length;
};

/* LLVM's spelling, such as "int64_t". */
const char *element_type_name(enum element_type type);
size_t element_type_size(enum element_type type);
bool element_type_is_real(enum element_type type);

struct number number_from_integer(int64_t integer);
struct number number_from_real(double real);
double number_to_real(struct number number);
/* As Python prints it: 3, 0.0, 0.9532631635665894, nan, inf. */
void number_format(struct number number, struct buffer *out);
/* The same into NUMBER_MAX_TEXT bytes of room, without a NUL. Returns the end of the text. */
char *number_write(struct number number, char *room);

/* In these, `bytes` is the tensor's own first byte: an observation plus the spec's offset. */
struct number tensor_get(const struct tensor_spec *spec, const void *bytes, size_t element);
/* Refuses a value that the type cannot hold, such as 0.5 or 300 for an int8. */
bool tensor_set(const struct tensor_spec *spec, void *bytes, size_t element, struct number value,
                struct error *error);
/* The elements as number_format gives them, joined by commas. */
void tensor_format(const struct tensor_spec *spec, const void *bytes, struct buffer *out);
/* JSON text: a number for one element, else a flat array; "nan", "inf" and "-inf" as strings. */
void tensor_format_json(const struct tensor_spec *spec, const void *bytes, struct buffer *out);
/* Such as "int64_t[1,33]". */
void tensor_describe(const struct tensor_spec *spec, struct buffer *out);

/* These replace the content of `bytes` with a whole tensor. Text is numbers separated by commas or
 * spaces, with optional brackets; JSON is what tensor_format_json writes, or a boolean. */
bool tensor_parse(const struct tensor_spec *spec, const char *text, struct buffer *bytes,
                  struct error *error);
bool tensor_from_json(const struct tensor_spec *spec, const json_t *value, struct buffer *bytes,
                      struct error *error);

#endif
