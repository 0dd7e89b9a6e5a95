/* Writes channel streams and training logs as LLVM does. Each function appends to `out`. */
#ifndef MLGODB_WIRE_WRITER_H
#define MLGODB_WIRE_WRITER_H

#include "mlgodb/wire/header.h"

/* `advice` and `score` may be NULL. Of a spec, only the name, type, port and shape are used. */
void stream_write_header(struct buffer *out, const struct tensor_spec *features, size_t count,
                         const struct tensor_spec *advice, const struct tensor_spec *score);
void stream_write_context(struct buffer *out, const char *context);
/* These write the line, the bytes and the newline after them. */
void stream_write_observation(struct buffer *out, int64_t number, const void *bytes, size_t size);
void stream_write_outcome(struct buffer *out, int64_t number, const void *bytes, size_t size);

#endif
