/* What the plugin says of the register allocator: a decision's subject, which is the live range
 * that it concerns, that range's instructions, and what each function's allocation came to.
 *
 * The JSON is kept as it came and parsed on demand, so the parsers take any bytes, and ignore keys
 * that they do not know. A parsed result owns all that it points to. Its texts are UTF-8, but not
 * safe for a terminal. A file is NULL and a line 0 where the compile had no source locations. */
#ifndef MLGODB_TRACE_SUBJECT_H
#define MLGODB_TRACE_SUBJECT_H

#include <stdint.h>

#include "mlgodb/base/buffer.h"
#include "mlgodb/base/error.h"

enum {
    SUBJECT_LONGEST_TEXT = 32 << 20,
    LIVE_RANGE_CELLS = 64,
};

struct subject_storage;
/* Accepts NULL. */
void subject_storage_free(struct subject_storage *storage);

/* The source variables that a value holds at some time. There are none without -g. */
struct variables {
    const char **names;
    size_t count;
};

/* LLVM keeps a range's stage private; the features `stage`, `min_stage` and `max_stage` have it. */
struct live_range {
    uint32_t number;   /* of its virtual register, unique within the function */
    uint32_t original; /* the register that it was split from in the end, or else `number` */
    const char *register_class;
    double weight; /* infinite for a range that cannot be spilled */
    uint32_t uses; /* instructions that read it */
    uint64_t live; /* a bit for each cell in which it is live; bit 0 is the function's start */
    struct variables variables;
    const char *file;
    uint32_t *lines; /* of its definitions and uses in `file`, or else the original's; ascending */
    size_t line_count;
};

struct register_candidate {
    uint32_t position;
    const char *name; /* of the register, as in "rsi" */
    struct live_range *evicts;
    size_t evict_count;
};

/* What LLVM's own priority was made from. */
struct priority_facts {
    uint32_t priority;
    uint32_t size;
    uint32_t class_priority;
    bool hinted;
    bool class_first; /* the class counts for more than being global */
    bool bottom_up;   /* ranges within one block are taken from its end */
};

struct decision_subject {
    struct live_range range;

    bool is_eviction;
    uint32_t order_count; /* registers in the allocation order, even beyond the table's columns */
    int64_t own_position; /* of LLVM's choice, which may lie beyond them too; -1 for none */
    /* Every legal register, LLVM's choice, and some that are masked. Positions ascend. */
    struct register_candidate *candidates;
    size_t candidate_count;

    bool is_priority;
    struct priority_facts facts;

    struct subject_storage *storage;
};

/* Reads the JSON of an `evict` or a `priority` record. */
struct decision_subject *subject_parse(const char *text, size_t length, struct error *error);
/* This and the other two accept NULL. */
void subject_free(struct decision_subject *subject);

/* NULL if there is none. A name may be in capitals, and may have a sigil. */
const struct register_candidate *subject_at_position(const struct decision_subject *subject,
                                                     size_t position);
const struct register_candidate *subject_find_register(const struct decision_subject *subject,
                                                       const char *name);
/* Here and below, `width` is that of the observation's mask, whose last column evicts nothing. */
size_t subject_count_left_out(const struct decision_subject *subject, size_t width);

/* These append the values of a decision's JSON keys "range" and "candidates", which are null for a
 * NULL subject. `legal` is what schema_legal_positions gives. */
void subject_format_range(const struct decision_subject *subject, struct buffer *out);
void subject_format_candidates(const struct decision_subject *subject, const uint32_t *legal,
                               size_t legal_count, size_t width, struct buffer *out);

/* The priority is the sum of each `value << shift`. */
struct priority_part {
    const char *label;   /* a word or two */
    const char *meaning; /* of this value, as a phrase */
    uint32_t value;
    unsigned shift;
};

enum {
    PRIORITY_MOST_PARTS = 5
};

/* Takes LLVM's priority apart, the weightiest part first, and returns how many parts there are.
 * There are none if the number disagrees with the facts, as it would if LLVM changed its layout. */
size_t subject_split_priority(const struct decision_subject *subject,
                              struct priority_part parts[PRIORITY_MOST_PARTS]);

/* Where a machine instruction stands. Blocks are numbered as in LLVM's %bb.N. */
struct machine_place {
    uint32_t block;
    double frequency; /* of the block, where the function's entry has 1 */
    uint32_t depth;   /* of loops */
    const char *loop_file;
    uint32_t loop_line; /* of the innermost loop */
    const char *file;
    uint32_t line; /* LLVM gives most spills and reloads none */
};

struct range_instruction {
    const char *text;
    bool defines;
    struct machine_place place;
};

struct range_instructions {
    uint32_t number; /* of the virtual register */
    struct range_instruction *items;
    size_t count;
    struct subject_storage *storage;
};

/* Reads the JSON of an `instructions` record. */
struct range_instructions *range_instructions_parse(const char *text, size_t length,
                                                    struct error *error);
void range_instructions_free(struct range_instructions *instructions);

/* As in LLVM's remarks, changing a slot in place is one folded reload. The remarks come before
 * registers are rewritten, and call a few plain reloads folded. */
enum spill_kind {
    SPILL_STORE,
    SPILL_RELOAD,
    SPILL_FOLDED_STORE,
    SPILL_FOLDED_RELOAD,
    SPILL_KINDS,
};

/* Such as "spill" or "folded reload". */
const char *spill_kind_name(enum spill_kind kind);

struct spill {
    enum spill_kind kind;
    struct machine_place place;
    int64_t original; /* as in live_range: whose slot it is; -1 if that is not known */
    struct variables variables;
};

struct allocation {
    const char *function; /* its symbol, which is also the context of its decisions */
    double score;         /* the one that MLGO trains on, with LLVM's usual weights; lower wins */
    struct spill *spills; /* in the order of the code */
    size_t spill_count;
    struct subject_storage *storage;
};

/* Reads the JSON of a `function` record. */
struct allocation *allocation_parse(const char *text, size_t length, struct error *error);
void allocation_free(struct allocation *allocation);

#endif
