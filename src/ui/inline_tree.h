/* What has been inlined into a function by some decision, as a tree of calls. */
#ifndef MLGODB_UI_INLINE_TREE_H
#define MLGODB_UI_INLINE_TREE_H

#include "mlgodb/session/why.h"

struct inline_node {
    const char *function; /* a symbol, or debug information's name */
    const char *file;     /* of the call; may be NULL */
    int64_t line;
    int64_t column;
    int64_t decision; /* -1 where none was asked, as for always_inline */
    bool is_selected; /* it is the selected decision's own call, which may be left as a call */
    bool is_override;
    size_t parent;
    size_t first_child; /* these are 0 where there is none, since node 0 is the root */
    size_t next_sibling;
};

/* Zero-initialise it. It owns all that it points to. */
struct inline_tree {
    struct inline_node *nodes;
    size_t count;
    size_t capacity;
    bool is_cut;     /* it grew too large */
    bool is_flat;    /* some call has no stack, so it may belong further down */
    int64_t unnamed; /* inlinings so far whose sites are not known */

    int64_t scanned;
    uint64_t path; /* of the advice up to there */
    uint64_t revision;
    struct names callers;     /* each with its module in front */
    struct buffer *inlinings; /* for each, the indexes of the decisions that inlined into it */
    struct names texts;
};

enum inline_scan {
    INLINE_SCAN_DONE,
    INLINE_SCAN_GOES_ON,
    INLINE_SCAN_WAITS, /* for a site */
};

/* Reads a slice of the decisions before `end`, which must all have advice. */
enum inline_scan inline_tree_scan(struct inline_tree *tree, struct session *session, int64_t end);
/* Makes the nodes for the caller of a decision that has a site. The census's `fates` may be NULL.
 */
void inline_tree_grow(struct inline_tree *tree, struct timeline *timeline,
                      const struct decision *selected, const struct fates *fates);
/* The node after that one when the tree is written out, or 0 after the last. */
size_t inline_tree_next(const struct inline_tree *tree, size_t node);
void inline_tree_release(struct inline_tree *tree);

#endif
