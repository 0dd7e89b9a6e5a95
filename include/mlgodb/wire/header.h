/* The first line of a channel stream or training log, which says what each observation holds. */
#ifndef MLGODB_WIRE_HEADER_H
#define MLGODB_WIRE_HEADER_H

#include "mlgodb/wire/tensor.h"

enum {
    WIRE_MAX_LINE = 4 << 20,
    WIRE_MAX_OBSERVATION = 64 << 20,
    WIRE_MAX_TENSORS = 4096,
};

struct header {
    char *text; /* the line as it was sent, without its newline */
    struct tensor_spec *features;
    size_t feature_count;
    size_t observation_size;
    struct tensor_spec *advice; /* NULL in a training log */
    struct tensor_spec *score;  /* NULL unless observations are followed by outcomes */
};

/* On failure there is nothing to release. */
bool header_parse(struct header *header, const char *line, size_t length, struct error *error);
/* For a line that is parsed already, as `object`. */
bool header_from_json(struct header *header, const json_t *object, const char *line, size_t length,
                      struct error *error);
void header_release(struct header *header);
/* NULL if there is no such feature. */
const struct tensor_spec *header_find(const struct header *header, const char *name);

#endif
