/* A callee brings along whatever had been inlined into it. A call that came with such a body goes
 * under it, where the site's stack says so. The census adds what was inlined without asking. */
#include "inline_tree.h"

#include <stdlib.h>
#include <string.h>

#include "mlgodb/session/code.h"

enum {
    ROWS_IN_A_SLICE = 2000,
    MOST_NODES = 2000,
};

static void forget_scan(struct inline_tree *tree)
{
    for (size_t i = 0; i < tree->callers.count; i++)
        buffer_release(&tree->inlinings[i]);
    free(tree->inlinings);
    tree->inlinings = NULL;
    names_release(&tree->callers);
    tree->scanned = tree->unnamed = 0;
}

void inline_tree_release(struct inline_tree *tree)
{
    forget_scan(tree);
    names_release(&tree->texts);
    free(tree->nodes);
}

static struct buffer *inlinings_into(struct inline_tree *tree, int64_t module, const char *caller)
{
    struct buffer key = {0};
    buffer_append(&key, &module, sizeof module);
    buffer_append_text(&key, caller);
    struct buffer *list = NAMES_ENTRY(&tree->callers, tree->inlinings, key.data, key.length);
    buffer_release(&key);
    return list;
}

enum inline_scan inline_tree_scan(struct inline_tree *tree, struct session *session, int64_t end)
{
    struct timeline *timeline = session_timeline(session);
    struct session_status status = session_status(session);
    if (tree->scanned > timeline_answered(timeline) ||
        tree->path != timeline_path_hash(timeline, tree->scanned) ||
        (tree->unnamed && tree->revision != status.revision))
        forget_scan(tree);
    struct decision decision = {0};
    enum inline_scan state = INLINE_SCAN_DONE;
    for (int left = ROWS_IN_A_SLICE; tree->scanned < end; tree->scanned++) {
        bool inlines =
            timeline_get(timeline, tree->scanned, &decision, NULL) && decision_inlines(&decision);
        if (!left-- || (inlines && !decision.has_site && status.background)) {
            state = left < 0 ? INLINE_SCAN_GOES_ON : INLINE_SCAN_WAITS;
            break;
        }
        if (inlines && decision.has_site)
            buffer_append(inlinings_into(tree, decision.module, decision.site.caller),
                          &decision.index, sizeof decision.index);
        tree->unnamed += inlines && !decision.has_site;
    }
    decision_release(&decision);
    tree->path = timeline_path_hash(timeline, tree->scanned);
    tree->revision = status.revision;
    return state;
}

static size_t add_node(struct inline_tree *tree, size_t parent, struct inline_node node)
{
    node.parent = parent;
    node.function = names_intern(&tree->texts, node.function);
    node.file = names_intern(&tree->texts, node.file);
    tree->nodes = memory_grow(tree->nodes, &tree->capacity, tree->count + 1, sizeof node);
    tree->nodes[tree->count] = node;
    size_t *link = &tree->nodes[parent].first_child;
    while (*link)
        link = &tree->nodes[*link].next_sibling;
    *link = tree->count;
    return tree->count++;
}

/* The body of `function` that was inlined at the frame's place. */
static size_t find_body(struct inline_tree *tree, size_t parent, const struct frame *frame,
                        const char *function)
{
    size_t found = 0;
    for (size_t child = tree->nodes[parent].first_child; child;
         child = tree->nodes[child].next_sibling) {
        const struct inline_node *node = &tree->nodes[child];
        if (node->line == frame->line && node->column == frame->column &&
            code_name_fits(function, node->function))
            found = child;
    }
    return found ? found
                 : add_node(tree, parent,
                            (struct inline_node){.function = function,
                                                 .file = frame->file,
                                                 .line = frame->line,
                                                 .column = frame->column,
                                                 .decision = -1});
}

static size_t add_call(struct inline_tree *tree, size_t body, const struct site *site,
                       int64_t decision)
{
    tree->is_flat |= !site->depth && tree->nodes[body].first_child;
    for (size_t outer = site->depth; outer-- > 1;)
        body = find_body(tree, body, &site->stack[outer], site->stack[outer - 1].function);
    return add_node(tree, body,
                    (struct inline_node){.function = site->callee,
                                         .file = site->file,
                                         .line = site->line,
                                         .column = site->column,
                                         .decision = decision});
}

static size_t add_decision(struct inline_tree *tree, size_t body, const struct decision *decision)
{
    size_t node = add_call(tree, body, &decision->site, decision->index);
    tree->nodes[node].is_override = decision_is_override(decision);
    return node;
}

struct growth {
    struct timeline *timeline;
    int64_t module;
    struct names callers;
    struct buffer *unasked; /* for each, the fates that inlined into it */
};

/* A point in the compile: an unasked inlining, or the decision that follows those. */
struct moment {
    int64_t decision;
    const struct fate *fate; /* or NULL */
};

static bool is_before(struct moment left, struct moment right)
{
    if (left.decision != right.decision)
        return left.decision < right.decision;
    return left.fate && (!right.fate || left.fate < right.fate);
}

/* Takes the earlier of the two lists' first entries. When both are empty it lies after all else. */
static struct moment take_moment(struct buffer *asked, struct buffer *unasked)
{
    struct moment decided = {.decision = INT64_MAX};
    struct moment forced = decided;
    if (asked->length)
        memcpy(&decided.decision, asked->data, sizeof decided.decision);
    if (unasked->length)
        memcpy(&forced, unasked->data, sizeof forced);
    bool is_forced = is_before(forced, decided);
    struct buffer *list = is_forced ? unasked : asked;
    size_t size = is_forced ? sizeof forced : sizeof decided.decision;
    if (list->length) {
        list->data += size;
        list->length -= size;
    }
    return is_forced ? forced : decided;
}

/* Adds what was inlined into the node's function before that moment. */
static void graft(struct inline_tree *tree, struct growth *growth, size_t body, struct moment end)
{
    /* These are views: the arrays may move as callers are added, but each list's bytes stay. */
    const char *function = tree->nodes[body].function;
    struct buffer asked = *inlinings_into(tree, growth->module, function);
    struct buffer unasked =
        *NAMES_ENTRY(&growth->callers, growth->unasked, function, strlen(function));
    struct decision decision = {0};
    for (struct moment next;
         !tree->is_cut && is_before(next = take_moment(&asked, &unasked), end);) {
        if (tree->count >= MOST_NODES)
            tree->is_cut = true;
        else if (next.fate)
            graft(tree, growth, add_call(tree, body, &next.fate->site, -1), next);
        else if (timeline_get(growth->timeline, next.decision, &decision, NULL))
            graft(tree, growth, add_decision(tree, body, &decision), next);
    }
    decision_release(&decision);
}

static void list_unasked(struct growth *growth, const struct fates *fates)
{
    for (size_t i = 0; fates && i < fates->count; i++) {
        const struct fate *fate = &fates->items[i];
        if (fate->inlined && fate->kind != FATE_ADVISED && fate->site.callee)
            buffer_append(NAMES_ENTRY(&growth->callers, growth->unasked, fate->site.caller,
                                      strlen(fate->site.caller)),
                          &(struct moment){.decision = fate->before, .fate = fate},
                          sizeof(struct moment));
    }
}

void inline_tree_grow(struct inline_tree *tree, struct timeline *timeline,
                      const struct decision *selected, const struct fates *fates)
{
    struct growth growth = {.timeline = timeline, .module = selected->module};
    struct moment end = {.decision = selected->index};
    list_unasked(&growth, fates);
    tree->count = 0;
    tree->is_cut = tree->is_flat = false;
    names_release(&tree->texts);
    tree->nodes = memory_grow(tree->nodes, &tree->capacity, 1, sizeof *tree->nodes);
    tree->nodes[tree->count++] = (struct inline_node){
        .function = names_intern(&tree->texts, selected->site.caller), .decision = -1};
    graft(tree, &growth, 0, end);
    size_t call = add_decision(tree, 0, selected);
    tree->nodes[call].is_selected = true;
    if (decision_inlines(selected))
        graft(tree, &growth, call, end);
    for (size_t i = 0; i < growth.callers.count; i++)
        buffer_release(&growth.unasked[i]);
    free(growth.unasked);
    names_release(&growth.callers);
}

size_t inline_tree_next(const struct inline_tree *tree, size_t node)
{
    if (tree->nodes[node].first_child)
        return tree->nodes[node].first_child;
    while (node && !tree->nodes[node].next_sibling)
        node = tree->nodes[node].parent;
    return tree->nodes[node].next_sibling;
}
