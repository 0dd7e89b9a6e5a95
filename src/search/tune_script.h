/* One function's evictions: the overrides that give its best allocation, and the moves left to try.
 *
 * An override holds wherever its question comes again and the advice is still legal, and LLVM's own
 * choice answers the rest. No question comes twice, so overrides cannot keep a loop going. */
#ifndef MLGODB_SEARCH_TUNE_SCRIPT_H
#define MLGODB_SEARCH_TUNE_SCRIPT_H

#include "mlgodb/trace/timeline.h"

enum {
    POSITION_DEFAULT = -1
};

struct eviction {
    uint64_t key; /* of its question */
    int64_t position;
    int64_t question; /* how many of the function's come before it */
    double urgency;   /* of a move: the highest is tried first */
};

struct evictions {
    struct eviction *items;
    size_t count;
    size_t capacity;
};

/* Zero-initialise it. */
struct script {
    double score;
    struct evictions overrides;
    struct evictions moves; /* the next is the last */
    struct names tried;     /* the key and position of each move that was ever taken */
    unsigned *tries;
    uint64_t version; /* how often it has been read */
};

/* Takes the function's score and overrides from a finished compile in which it has those decisions,
 * and lists the moves that change one of them. */
bool script_read(struct script *script, const char *function, struct timeline *timeline,
                 const int64_t *indexes, size_t count, struct error *error);
/* False if every move has been taken. */
bool script_take_move(struct script *script, struct eviction *move);
void script_release(struct script *script);

#endif
