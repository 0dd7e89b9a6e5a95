/* Decides which decision each of the inliner's remarks belongs to.
 *
 * Every decision yields one remark, in order, with its features and its advice. A mandatory
 * inlining yields one too, which says yes and repeats the features of the remark before it. So a
 * remark that does both is in doubt, if a decision that does both is waiting for one. */
#ifndef MLGODB_COMPILER_RUN_REMARK_PAIRING_H
#define MLGODB_COMPILER_RUN_REMARK_PAIRING_H

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

/* A decision, a remark, or the two together. */
struct pairing_entry {
    uint64_t features; /* a hash */
    bool inlined;
    uint64_t offset; /* where a remark starts in its stream; for a decision, the earliest it can */
    int64_t index;   /* a decision's */
    char *yaml;      /* a remark's; the queue that holds the entry owns it */
};

struct pairing_queue {
    struct pairing_entry *items;
    size_t first;
    size_t end;
    size_t capacity;
};

/* Zero-initialise it. */
struct pairing {
    bool unbuffered; /* a decision's remark is then the first at or past its offset */
    uint64_t last_features;
    struct pairing_queue decisions;
    struct pairing_queue doubtful;
    struct pairing_queue paired;
};

/* Leaves out those that are paired already. */
void pairing_copy(struct pairing *to, const struct pairing *from);
void pairing_release(struct pairing *pairing);

void pairing_add_decision(struct pairing *pairing, struct pairing_entry decision);
/* Copies the remark's text if it keeps it. */
void pairing_add_remark(struct pairing *pairing, struct pairing_entry remark);
/* Resolves what is in doubt, as far as it can be, given that no more repeats follow. */
void pairing_settle(struct pairing *pairing);
/* The caller frees the entry's text. */
bool pairing_take(struct pairing *pairing, struct pairing_entry *entry);

#endif
