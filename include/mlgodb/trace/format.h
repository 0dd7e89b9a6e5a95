/* The frame of the trace format, which mlgodb-trace(5) describes. */
#ifndef MLGODB_TRACE_FORMAT_H
#define MLGODB_TRACE_FORMAT_H

#include <stddef.h>
#include <stdint.h>

#define TRACE_MAGIC "\x89MLGODB\n"

enum {
    TRACE_VERSION = 1,
    TRACE_MAGIC_SIZE = 8,
    TRACE_PREAMBLE_SIZE = 12, /* the magic number and the version */
    RECORD_HEAD_SIZE = 8,     /* the payload's size, the type, and a check of those two */
    RECORD_OVERHEAD = 12,     /* the head, and the checksum after the payload */
    RECORD_MAX_PAYLOAD = 1 << 30,
};

/* These numbers never change. */
enum record_type {
    RECORD_RECORDING = 1,
    RECORD_HEADER = 2,
    RECORD_OBSERVATION = 3,
    RECORD_ADVICE = 4,
    RECORD_SITE = 5,
    RECORD_DETAILS = 6,
    RECORD_BRANCH = 7,
    RECORD_INPUT = 8,
    RECORD_OUTPUT = 9,
    RECORD_NOTE = 10,
    RECORD_OUTCOME = 11,
    RECORD_BASELINE = 12,
    RECORD_FILE = 13,
    RECORD_PACK = 14,
    RECORD_INDEX = 15,
    RECORD_END = 16,
    RECORD_MARKS = 17,
    RECORD_INSTRUCTIONS = 18,
};

/* Integers of a fixed size, lowest byte first. */
uint64_t fixed_load(const void *bytes, size_t size);
void fixed_store(void *bytes, size_t size, uint64_t value);

/* Fills in both checks of a record whose size, type and payload are in place. They depend on its
 * offset, so that a trace held within a record cannot pass for records of the outer one. */
void record_seal(void *record, uint64_t offset);

#endif
