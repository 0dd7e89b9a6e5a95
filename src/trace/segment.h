/* A segment is the part of a branch that is its own. The earlier decisions are its parent's, and
 * the parent may belong to another timeline: that is all there is to a derived one. */
#ifndef MLGODB_TRACE_SEGMENT_H
#define MLGODB_TRACE_SEGMENT_H

#include "mlgodb/trace/timeline.h"

/* The records about one decision, in the order of their types. */
enum part {
    PART_OBSERVATION,
    PART_ADVICE,
    PART_SITE,
    PART_DETAILS, /* see struct details */
    PARTS,
};

struct entry {
    uint64_t offsets[PARTS]; /* 0 where there is no such record */
};

struct segment {
    struct timeline *timeline;
    struct segment *parent;
    int number;
    int64_t start;          /* the first decision whose advice is its own */
    int64_t first_observed; /* the first whose observation is: a branch shares that of `start` */
    int64_t count;          /* with the parent's part */
    struct entry *entries;  /* from `start` on; a log has none */
    size_t entry_capacity;
    const struct schema *waiting; /* of the last decision, if this process added it */

    uint64_t *hashes; /* of the path up to and with each decision from `start` on, made on demand */
    size_t hash_count;
    size_t hash_capacity;
    struct catalog *catalog; /* for keys, made on demand */

    struct names inspected;    /* the indexes, each an int64_t, that have instructions */
    const char **instructions; /* one for each; they belong to the timeline */
    struct buffer output;
    const struct outcome *outcome;
    uint64_t outcome_offset;
};

/* Adds a segment to the timeline, which owns it, and selects it. */
struct segment *segment_add(struct timeline *timeline, struct segment *parent, int64_t start);
void segment_free(struct segment *segment);
/* Makes it `count` decisions long, with empty entries. */
void segment_extend(struct segment *segment, int64_t count);

/* The segment on the way to the root that holds that part of a decision. */
struct segment *segment_owner(struct segment *segment, int64_t index, enum part part);
/* Where the owner keeps the part's offset. */
uint64_t *segment_slot(const struct segment *owner, int64_t index, enum part part);
int64_t segment_answered(const struct segment *segment);
/* Its outcome, unless the compile went on after it. */
const struct outcome *segment_outcome(const struct segment *segment);

#endif
