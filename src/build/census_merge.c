#include "census_merge.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "mlgodb/base/text.h"

/* The parts of a site by which an index finds it. */
enum {
    BY_CALLER = 1,
    BY_CALLEE = 2,
    BY_PLACE = 4,
    BY_ALL = BY_CALLER | BY_CALLEE | BY_PLACE,
};

struct index {
    struct names keys;
    const struct fate **fates;
    struct buffer key;
};

struct merge {
    const struct accounts *accounts;
    struct fates *calls;
    struct fates remarked; /* with `before` */
    struct index last;     /* of `remarked` */
    struct index listed;   /* the calls so far */
    struct index capped;
    struct index reasons; /* the plain build's */
    struct index remaining;
    struct index inlined; /* by this compile */
    struct index plain_inlined;
};

static const struct buffer *make_key(struct index *index, const struct site *site, unsigned parts)
{
    buffer_clear(&index->key);
    buffer_printf(&index->key, "%u %s\n%s\n", parts, parts & BY_CALLER ? site->caller : "",
                  parts & BY_CALLEE && site->callee ? site->callee : "");
    if (parts & BY_PLACE && site->file)
        buffer_printf(&index->key, "%s:%" PRId64 ":%" PRId64, site->file, site->line, site->column);
    return &index->key;
}

static void put(struct index *index, const struct fate *fate, unsigned parts)
{
    const struct buffer *key = make_key(index, &fate->site, parts);
    *NAMES_ENTRY(&index->keys, index->fates, key->data, key->length) = fate;
}

static const struct fate *get(struct index *index, const struct site *site, unsigned parts)
{
    const struct buffer *key = make_key(index, site, parts);
    ptrdiff_t number = names_find(&index->keys, key->data, key->length);
    return number < 0 ? NULL : index->fates[number];
}

static void index_release(struct index *index)
{
    names_release(&index->keys);
    free(index->fates);
    buffer_release(&index->key);
}

static bool calls_itself(const struct site *site)
{
    return site->callee && strcmp(site->caller, site->callee) == 0;
}

/* Any other reason, such as conflicting attributes, holds only for that caller. */
static unsigned reach_of(const char *reason)
{
    static const char *const of_the_callee[] = {"noinline function attribute",
                                                "interposable",
                                                "recursive",
                                                "dynamic alloca",
                                                "varargs",
                                                "exposes returns twice",
                                                "indirect branch",
                                                "uninlinable intrinsic",
                                                "blockaddress used outside of callbr",
                                                "unsplited coroutine call"};
    for (size_t i = 0; i < COUNT_OF(of_the_callee); i++)
        if (strcmp(reason, of_the_callee[i]) == 0)
            return BY_CALLEE;
    return strcmp(reason, "noinline call site attribute") == 0 ? BY_CALLEE | BY_PLACE
                                                               : BY_CALLER | BY_CALLEE;
}

static void index_accounts(struct merge *merge)
{
    const struct accounts *accounts = merge->accounts;
    int64_t before = 0;
    for (size_t i = 0; i < accounts->remarked->count; i++) {
        struct fate *fate = fates_add(&merge->remarked, accounts->remarked->items[i]);
        fate->before = fate->index >= 0 ? fate->index : before;
        before = fate->before + (fate->index >= 0);
    }
    for (size_t i = 0; i < merge->remarked.count; i++) {
        const struct fate *fate = &merge->remarked.items[i];
        put(&merge->last, fate, BY_CALLER);
        if (fate->inlined)
            put(&merge->inlined, fate, BY_ALL);
        if (fate->kind == FATE_CAPPED)
            put(&merge->capped, fate, BY_CALLER | BY_PLACE);
        else
            put(&merge->last, fate, BY_ALL);
        if (fate->site.callee && !get(&merge->last, &fate->site, BY_CALLEE))
            put(&merge->last, fate, BY_CALLEE);
    }
    for (size_t i = 0; i < accounts->plain->count; i++) {
        const struct fate *fate = &accounts->plain->items[i];
        if (fate->inlined)
            put(&merge->plain_inlined, fate, BY_ALL);
        if (fate->kind == FATE_IMPOSSIBLE && fate->site.reason) {
            put(&merge->reasons, fate, BY_ALL);
            put(&merge->reasons, fate, reach_of(fate->site.reason));
        }
    }
    for (size_t i = 0; i < accounts->remaining->count; i++) {
        const struct fate *fate = &accounts->remaining->items[i];
        put(&merge->remaining, fate, BY_CALLER | BY_CALLEE);
        if (fate->kind == FATE_INDIRECT)
            put(&merge->remaining, fate, BY_PLACE);
    }
}

static char *word_decision(const struct decision *decision, const struct fate *fate)
{
    struct buffer text = {0};
    buffer_append_text(&text, "advised ");
    decision_label(decision, decision->advice, &text);
    if (decision_is_by_hand(decision))
        buffer_append_text(&text, " by hand");
    if (decision_is_override(decision))
        buffer_append_text(&text, ", against LLVM's default");
    else if (decision->default_advice)
        buffer_append_text(&text, ", as LLVM's default");
    const struct site *site = &decision->site;
    if (decision->has_site && site->reason)
        buffer_printf(&text, " (%s)", site->reason);
    else if (decision->has_site && site->has_cost && site->has_threshold)
        buffer_printf(&text, " (cost %" PRId64 ", threshold %" PRId64 ")", site->cost,
                      site->threshold);
    if (!fate->inlined && number_to_real(tensor_get(decision->schema->advice, decision->advice, 0)))
        buffer_append_text(&text, ", but LLVM could not do it");
    return buffer_take(&text);
}

static char *word_reason(const struct merge *merge, const struct fate *fate)
{
    static const char *const words[] = {
        [FATE_ADVISED] = "unknown: LLVM's remarks do not tell which decision it was, if any",
        [FATE_MANDATORY] = "always_inline",
        [FATE_EARLY] = "the profile's early inliner",
        [FATE_LOADER] = "the sample profile loader",
        [FATE_LINK] = "full LTO's inliner",
        [FATE_HEURISTIC] = "LLVM's heuristic",
        [FATE_UNDEFINED] = "no definition here",
        [FATE_COSTLY] = "too costly for an inliner that has no advisor",
        [FATE_CAPPED] = "the size cap was reached",
        [FATE_INDIRECT] = "an indirect call",
    };
    const char *reason = fate->site.reason;
    struct decision decision = {0};
    char *text = NULL;
    if (fate->index >= 0 && timeline_get(merge->accounts->timeline, fate->index, &decision, NULL) &&
        decision.advice)
        text = word_decision(&decision, fate);
    else if (fate->kind >= COUNT_OF(words) || !words[fate->kind])
        text = string_copy(reason ? reason : "unknown: LLVM gives no reason");
    else if (reason && fate->kind == FATE_COSTLY && text_starts_with(reason, "cost "))
        /* LLVM stops counting once it is past the threshold. */
        text = string_format("%s (cost at least %s)", words[fate->kind], reason + strlen("cost "));
    else if (reason && fate->kind != FATE_MANDATORY)
        text = string_format("%s (%s)", words[fate->kind], reason);
    else
        text = string_copy(words[fate->kind]);
    decision_release(&decision);
    return text;
}

/* `source` must outlive the merge. */
static void list(struct merge *merge, const struct fate *source, struct fate fate)
{
    char *reason = word_reason(merge, &fate);
    fate.site.reason = reason;
    fates_add(merge->calls, fate);
    free(reason);
    put(&merge->listed, source, BY_ALL);
    put(&merge->listed, source, BY_CALLER | BY_CALLEE);
}

/* Whether a decision that no remark was paired with could be this one's. */
static bool may_be_asked(const struct merge *merge, size_t number)
{
    const struct fates *remarked = &merge->remarked;
    struct timeline *timeline = merge->accounts->timeline;
    int64_t index = remarked->items[number].before;
    while (number < remarked->count && remarked->items[number].index < 0)
        number++;
    int64_t end =
        number < remarked->count ? remarked->items[number].index : timeline_count(timeline);
    struct decision decision = {0};
    bool found = false;
    for (; index < end && !found; index++)
        found =
            timeline_get(timeline, index, &decision, NULL) && decision.schema->advisor->has_sites;
    decision_release(&decision);
    return found;
}

static void list_remarked(struct merge *merge)
{
    for (size_t i = 0; i < merge->remarked.count; i++) {
        const struct fate *source = &merge->remarked.items[i];
        struct fate fate = *source;
        /* One inliner's refusal leaves the call to the next. */
        if (!fate.inlined && fate.kind != FATE_ADVISED &&
            get(&merge->last, &fate.site, BY_ALL) != source)
            continue;
        if (fate.kind == FATE_ADVISED && fate.index < 0 && fate.inlined && !may_be_asked(merge, i))
            fate.kind = FATE_MANDATORY;
        list(merge, source, fate);
    }
}

/* Of a call that the advisor passed over in silence, as far as the accounts of that call go. */
static void explain(struct merge *merge, struct fate *fate)
{
    const struct fate *plain = get(&merge->reasons, &fate->site, BY_ALL);
    if (plain || calls_itself(&fate->site)) {
        fate->kind = FATE_IMPOSSIBLE;
        fate->site.reason = plain ? plain->site.reason
                            : get(&merge->plain_inlined, &fate->site, BY_ALL)
                                ? "recursive, though the plain build inlines it"
                                : "recursive";
    } else if (get(&merge->capped, &fate->site, BY_CALLER | BY_PLACE)) {
        fate->kind = FATE_CAPPED;
    }
}

/* The plain build may lack this copy of the call, or this body of the callee. */
static void explain_by_others(struct merge *merge, struct fate *fate)
{
    static const unsigned reaches[] = {BY_CALLER | BY_CALLEE, BY_CALLEE | BY_PLACE, BY_CALLEE};
    struct site loop = {.caller = fate->site.callee, .callee = fate->site.callee};
    for (size_t i = 0; i < COUNT_OF(reaches) && !fate->site.reason; i++) {
        const struct fate *plain = get(&merge->reasons, &fate->site, reaches[i]);
        fate->site.reason = plain ? plain->site.reason : NULL;
    }
    if (!fate->site.reason && get(&merge->remaining, &loop, BY_CALLER | BY_CALLEE))
        fate->site.reason = "recursive";
    if (fate->site.reason)
        fate->kind = FATE_IMPOSSIBLE;
}

/* It goes after its caller's last remark, or else before the first on a call of that caller. */
static void list_silent(struct merge *merge, const struct fate *source, struct fate fate)
{
    const struct fate *last = get(&merge->last, &fate.site, BY_CALLER);
    const struct fate *use =
        get(&merge->last, &(struct site){.callee = fate.site.caller}, BY_CALLEE);
    fate.inlined = false;
    fate.before = last  ? last->before + (last->index >= 0)
                  : use ? use->before
                        : timeline_count(merge->accounts->timeline);
    fate.offset = last ? last->offset + 1 : use ? use->offset - (use->offset > 0) : UINT64_MAX;
    list(merge, source, fate);
}

static void list_remaining(struct merge *merge)
{
    for (size_t i = 0; i < merge->accounts->remaining->count; i++) {
        const struct fate *source = &merge->accounts->remaining->items[i];
        struct fate fate = *source;
        /* Calls that were merged or moved since have lost their place, or its column. */
        if (get(&merge->listed, &fate.site, fate.site.column ? BY_ALL : BY_CALLER | BY_CALLEE))
            continue;
        if (fate.kind == FATE_UNKNOWN)
            explain(merge, &fate);
        if (fate.kind == FATE_UNKNOWN)
            explain_by_others(merge, &fate);
        list_silent(merge, source, fate);
    }
}

/* A refused call can be gone from the IR: its caller was inlined everywhere, or it became a loop.
 * The plain build's first remark on a place is about the function in which the call was written,
 * which any compile has. Later ones are about copies, which this compile has only if it inlined
 * the same calls into that caller. */
static void list_vanished(struct merge *merge)
{
    struct index seen = {0};
    struct index unlike = {0}; /* callers into which the plain build has inlined more */
    for (size_t i = 0; i < merge->accounts->plain->count; i++) {
        const struct fate *source = &merge->accounts->plain->items[i];
        const struct site *site = &source->site;
        bool is_copy = get(&seen, site, BY_CALLEE | BY_PLACE) != NULL;
        put(&seen, source, BY_CALLEE | BY_PLACE);
        if (source->inlined && (!get(&merge->inlined, site, BY_ALL) ||
                                get(&unlike, &(struct site){.caller = site->callee}, BY_CALLER)))
            put(&unlike, source, BY_CALLER);
        if (is_copy && get(&unlike, site, BY_CALLER))
            continue;
        struct fate fate = {.kind = FATE_UNKNOWN, .site = source->site, .index = -1};
        fate.site.reason = NULL;
        if (get(&merge->listed, &fate.site, BY_ALL) || get(&merge->remaining, &fate.site, BY_PLACE))
            continue;
        explain(merge, &fate);
        if (fate.kind != FATE_UNKNOWN)
            list_silent(merge, source, fate);
    }
    index_release(&seen);
    index_release(&unlike);
}

static int compare_fates(const void *left_item, const void *right_item)
{
    const struct fate *left = left_item;
    const struct fate *right = right_item;
    if (left->offset != right->offset)
        return left->offset < right->offset ? -1 : 1;
    if (left->site.line != right->site.line)
        return left->site.line < right->site.line ? -1 : 1;
    if (left->site.column != right->site.column)
        return left->site.column < right->site.column ? -1 : 1;
    return strcmp(left->site.caller, right->site.caller);
}

void census_merge(const struct accounts *accounts, struct fates *calls)
{
    struct merge merge = {.accounts = accounts, .calls = calls};
    index_accounts(&merge);
    list_remarked(&merge);
    list_remaining(&merge);
    list_vanished(&merge);
    if (calls->count)
        qsort(calls->items, calls->count, sizeof *calls->items, compare_fates);
    struct index *indexes[] = {&merge.last,         &merge.listed,    &merge.capped,
                               &merge.reasons,      &merge.remaining, &merge.inlined,
                               &merge.plain_inlined};
    for (size_t i = 0; i < COUNT_OF(indexes); i++)
        index_release(indexes[i]);
    fates_release(&merge.remarked);
}
