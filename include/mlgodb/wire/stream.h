/* The incremental reader of channel streams and training logs. It gives the same events however
 * its input is split. */
#ifndef MLGODB_WIRE_STREAM_H
#define MLGODB_WIRE_STREAM_H

#include "mlgodb/wire/header.h"

enum stream_event_kind {
    STREAM_NEEDS_MORE,
    STREAM_HEADER,
    STREAM_CONTEXT,
    STREAM_OBSERVATION,
    STREAM_OUTCOME,
    STREAM_DAMAGED, /* the error gives the byte offset and the cause; nothing follows */
};

/* Its pointers are the reader's, and last until the next call on the reader. */
struct stream_event {
    const struct header *header; /* the one in force */
    const char *context;         /* the one in force; "" before the first */
    int64_t number;              /* of an observation or outcome */
    const uint8_t *bytes;        /* of an observation or outcome */
    size_t size;
    uint64_t offset; /* in the stream: of `bytes`, or else of the event's line */
};

struct stream_reader;

struct stream_reader *stream_reader_new(void);
/* An independent reader in the same state, for a forked compiler. */
struct stream_reader *stream_reader_copy(const struct stream_reader *reader);
void stream_reader_free(struct stream_reader *reader);

void stream_reader_feed(struct stream_reader *reader, const void *bytes, size_t size);
enum stream_event_kind stream_reader_next(struct stream_reader *reader, struct stream_event *event,
                                          struct error *error);
/* Whether the input so far ends inside a record. */
bool stream_reader_is_partial(const struct stream_reader *reader);

#endif
