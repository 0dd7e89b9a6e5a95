/* What became of calls, whether or not the advisor was asked about them. */
#ifndef MLGODB_COMPILER_RUN_FATES_H
#define MLGODB_COMPILER_RUN_FATES_H

#include "mlgodb/base/names.h"
#include "mlgodb/trace/decision.h"

enum fate_kind {
    FATE_NONE,
    FATE_ADVISED, /* the advisor's own remark, which a mandatory inlining also makes */
    FATE_MANDATORY,
    FATE_EARLY,  /* inlined before a profile's counters are added or read */
    FATE_LOADER, /* inlined to match a sample profile */
    FATE_LINK,   /* inlined by full LTO */
    FATE_HEURISTIC,
    FATE_UNDEFINED,
    FATE_IMPOSSIBLE,
    FATE_COSTLY,
    FATE_CAPPED, /* its remark names no callee */
    FATE_INDIRECT,
    FATE_UNKNOWN,
};

struct fate {
    enum fate_kind kind;
    struct site site; /* the callee may be NULL */
    bool inlined;
    int64_t index;   /* of its decision, or -1 */
    int64_t before;  /* how many decisions came before it */
    uint64_t offset; /* of its remark, or of the one that it follows */
};

/* Zero-initialise it. It owns the strings of its sites. */
struct fates {
    struct fate *items;
    size_t count;
    size_t capacity;
    struct names strings;
};

void fates_release(struct fates *fates);
/* Copies the strings. The entry lasts until the next addition. */
struct fate *fates_add(struct fates *fates, struct fate fate);
/* Gives a decision to the entry whose remark starts at that offset. */
void fates_number(struct fates *fates, uint64_t offset, int64_t index);

#endif
