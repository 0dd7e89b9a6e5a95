/* Remarks are far larger than what is needed of them, and libyaml is slow. So this file goes
 * through them by line, as LLVM lays them out, and keeps only a few lines for libyaml. */
#include "mlgodb/compiler/run/remarks.h"

#include <string.h>

#include "mlgodb/preload/protocol.h"
#include "remark_fields.h"
#include "remark_pairing.h"

enum {
    MOST_KEPT = 4 << 20
};

enum remark_kind {
    REMARK_IGNORED,
    REMARK_INLINER, /* the kinds that name a pass last only until the remark's name comes */
    REMARK_ALLOCATOR,
    REMARK_DECISION,
    REMARK_REFUSAL, /* why the default is no; it comes just before the decision's */
    REMARK_SPILLS,
    REMARK_INLINED, /* by LLVM's heuristic */
    REMARK_OTHER,   /* an inliner's that matters only to the list of fates */
};

struct span {
    const char *at;
    size_t length;
};

struct document {
    enum remark_kind kind;
    enum fate_kind inliner; /* whose remark it is */
    enum fate_kind fate;
    bool inlined;
    bool keeping;    /* whether the last entry was kept, and so its further lines */
    bool complete;   /* a decision's has come to its advice */
    uint64_t caller; /* hashes of the names, which spare most remarks the parser */
    uint64_t callee;
    struct pairing_entry entry;
    struct buffer kept;   /* the lines that say where */
    struct buffer reason; /* a refusal's lines that say why */
};

struct remarks {
    uint64_t fed;
    uint64_t line_offset;
    struct buffer partial_line;
    struct document document;
    struct document previous;
    struct pairing pairing;
    struct strings site_storage;
    struct outcome *findings;
    struct names self_inliners;
    struct fates *fates; /* or NULL */
};

struct remarks *remarks_new(void)
{
    struct remarks *remarks = memory_allocate(1, sizeof *remarks);
    remarks->findings = outcome_new();
    return remarks;
}

static struct buffer copy_buffer(const struct buffer *from)
{
    struct buffer copy = {0};
    buffer_assign(&copy, buffer_text(from), from->length);
    return copy;
}

static struct document copy_document(struct document document)
{
    document.kept = copy_buffer(&document.kept);
    document.reason = copy_buffer(&document.reason);
    return document;
}

struct remarks *remarks_copy(const struct remarks *remarks)
{
    struct remarks *copy = memory_allocate(1, sizeof *copy);
    copy->fed = remarks->fed;
    copy->line_offset = remarks->line_offset;
    copy->partial_line = copy_buffer(&remarks->partial_line);
    copy->document = copy_document(remarks->document);
    copy->previous = copy_document(remarks->previous);
    pairing_copy(&copy->pairing, &remarks->pairing);
    copy->findings = outcome_copy(remarks->findings);
    for (size_t i = 0; i < remarks->self_inliners.count; i++)
        names_intern(&copy->self_inliners, remarks->self_inliners.items[i].text);
    return copy;
}

void remarks_free(struct remarks *remarks)
{
    if (!remarks)
        return;
    buffer_release(&remarks->partial_line);
    buffer_release(&remarks->document.kept);
    buffer_release(&remarks->document.reason);
    buffer_release(&remarks->previous.kept);
    buffer_release(&remarks->previous.reason);
    pairing_release(&remarks->pairing);
    strings_release(&remarks->site_storage);
    outcome_free(remarks->findings);
    names_release(&remarks->self_inliners);
    free(remarks);
}

void remarks_list_fates(struct remarks *remarks, struct fates *fates)
{
    remarks->fates = fates;
}

static uint64_t add_feature(uint64_t hash, uint64_t value)
{
    return hash_mix(hash + value + 1);
}

/* A remark shows the first eight bytes of each feature; some versions leave the default out. */
void remarks_expect(struct remarks *remarks, int64_t index, const struct header *header,
                    const uint8_t *observation, bool inlined)
{
    struct pairing_entry decision = {.index = index, .inlined = inlined, .offset = remarks->fed};
    for (size_t i = 0; i < header->feature_count; i++) {
        const struct tensor_spec *feature = &header->features[i];
        uint64_t value = 0;
        memcpy(&value, observation + feature->offset,
               feature->size < sizeof value ? feature->size : sizeof value);
        if (strcmp(feature->name, "inlining_default") != 0)
            decision.features = add_feature(decision.features, value);
    }
    pairing_add_decision(&remarks->pairing, decision);
}

static bool starts(struct span span, const char *prefix)
{
    return span.length >= strlen(prefix) && memcmp(span.at, prefix, strlen(prefix)) == 0;
}

static bool equals(struct span span, const char *text)
{
    return span.length == strlen(text) && starts(span, text);
}

static bool ends(struct span span, const char *suffix)
{
    size_t length = strlen(suffix);
    return span.length >= length && memcmp(span.at + span.length - length, suffix, length) == 0;
}

static struct span after(struct span span, size_t count)
{
    return (struct span){span.at + count, span.length - count};
}

/* Splits "key:   'value'", where the value is a word or a number. */
static struct span split(struct span line, struct span *value)
{
    const char *colon = memchr(line.at, ':', line.length);
    struct span key = {line.at, colon ? (size_t)(colon - line.at) : line.length};
    *value = after(line, key.length + (colon != NULL));
    while (value->length && (*value->at == ' ' || *value->at == '\''))
        *value = after(*value, 1);
    if (value->length && value->at[value->length - 1] == '\'')
        value->length--;
    return key;
}

static uint64_t integer_bits(struct span text)
{
    bool negative = starts(text, "-");
    uint64_t value = 0;
    for (size_t i = negative; i < text.length; i++)
        value = value * 10 + (uint64_t)(text.at[i] - '0');
    return negative ? 0 - value : value;
}

static void keep(struct document *document, struct buffer *lines, struct span line)
{
    if (lines->length + line.length >= MOST_KEPT || memchr(line.at, '\0', line.length)) {
        document->kind = REMARK_IGNORED;
        return;
    }
    buffer_append(lines, line.at, line.length);
    buffer_append_byte(lines, '\n');
}

static void read_argument(struct document *document, struct span line)
{
    struct span value;
    struct span key = split(after(line, strlen("  - ")), &value);
    document->keeping = false;
    if (document->kind == REMARK_INLINED && equals(key, "Callee"))
        document->callee = hash_bytes(0, value.at, value.length);
    if (document->kind == REMARK_INLINED && equals(key, "Caller"))
        document->caller = hash_bytes(0, value.at, value.length);
    if (equals(key, "Callee") || (document->kind == REMARK_SPILLS && !equals(key, "String"))) {
        keep(document, &document->kept, line);
    } else if (document->kind != REMARK_DECISION) {
        if (equals(key, "Cost") || equals(key, "Threshold") || equals(key, "Reason"))
            keep(document, &document->reason, line);
    } else if (equals(key, "ShouldInline")) {
        document->entry.inlined = equals(value, "true");
        document->complete = true;
    } else if (!equals(key, "inlining_default")) {
        document->entry.features = add_feature(document->entry.features, integer_bits(value));
    }
}

static enum remark_kind kind_of_pass(struct span pass)
{
    if (equals(pass, "inline-ml"))
        return REMARK_DECISION;
    if (equals(pass, "inline"))
        return REMARK_INLINER;
    return equals(pass, "regalloc") ? REMARK_ALLOCATOR : REMARK_IGNORED;
}

/* The longer names come from -annotate-inline-phase. */
static enum fate_kind inliner_of_pass(struct span pass)
{
    if (equals(pass, "inline-ml"))
        return FATE_ADVISED;
    if (ends(pass, "sample-profile-inline"))
        return FATE_LOADER;
    if (ends(pass, "early-inline"))
        return FATE_EARLY;
    if (starts(pass, "postlink-") && ends(pass, "-inline"))
        return FATE_LINK;
    return ends(pass, "inline") ? FATE_HEURISTIC : FATE_NONE;
}

static void read_fate(struct document *document, struct span name)
{
    static const struct {
        const char *name;
        enum fate_kind fate;
    } fates[] = {{"AlwaysInline", FATE_MANDATORY}, {"NoDefinition", FATE_UNDEFINED},
                 {"NeverInline", FATE_IMPOSSIBLE}, {"NotInlined", FATE_IMPOSSIBLE},
                 {"TooCostly", FATE_COSTLY},       {"IncreaseCostInOtherContexts", FATE_COSTLY},
                 {"ForceStop", FATE_CAPPED}};
    document->inlined =
        equals(name, "Inlined") || equals(name, "AlwaysInline") || starts(name, "InliningSuccess");
    if (document->inlined || document->inliner == FATE_ADVISED)
        document->fate = document->inliner;
    for (size_t i = 0; i < COUNT_OF(fates); i++)
        if (equals(name, fates[i].name))
            document->fate = fates[i].fate;
}

static void list_fate(struct fates *fates, const struct document *document)
{
    struct strings storage = {0};
    struct fate fate = {.kind = document->fate,
                        .inlined = document->inlined,
                        .index = -1,
                        .offset = document->entry.offset};
    char *yaml =
        string_format("%s%s", buffer_text(&document->kept), buffer_text(&document->reason));
    if (remark_parse_site(yaml, &storage, &fate.site) ||
        (fate.kind == FATE_CAPPED && fate.site.caller))
        fates_add(fates, fate);
    free(yaml);
    strings_release(&storage);
}

static enum remark_kind read_name(struct remarks *remarks, struct span name)
{
    struct document *document = &remarks->document;
    if (document->kind == REMARK_DECISION) {
        remarks->findings->capped |= equals(name, "ForceStop");
        return REMARK_DECISION;
    }
    if (document->kind == REMARK_ALLOCATOR)
        return equals(name, "SpillReloadCopies") ? REMARK_SPILLS : REMARK_IGNORED;
    if (equals(name, "Inlined"))
        return REMARK_INLINED;
    if (equals(name, "IncreaseCostInOtherContexts")) {
        buffer_append_text(&document->reason, "  - Reason: it would make its caller too costly\n");
        return REMARK_REFUSAL;
    }
    return equals(name, "TooCostly") || equals(name, "NeverInline") ? REMARK_REFUSAL
                                                                    : REMARK_IGNORED;
}

static void start_document(struct remarks *remarks)
{
    struct document *document = &remarks->document;
    *document = (struct document){
        .entry.offset = remarks->line_offset, .kept = document->kept, .reason = document->reason};
    buffer_clear(&document->kept);
    buffer_clear(&document->reason);
}

static void note_self_inliner(struct remarks *remarks, const char *yaml)
{
    struct strings storage = {0};
    struct site site;
    if (remark_parse_site(yaml, &storage, &site))
        names_intern(&remarks->self_inliners, site.caller);
    strings_release(&storage);
}

static void end_document(struct remarks *remarks)
{
    struct document ended = remarks->document;
    const struct document *previous = &remarks->previous;
    if (ended.kind == REMARK_SPILLS)
        remark_parse_spills(buffer_text(&ended.kept), remarks->findings);
    if (ended.kind == REMARK_INLINED && ended.callee && ended.callee == ended.caller)
        note_self_inliner(remarks, buffer_text(&ended.kept));
    if (ended.kind == REMARK_DECISION && ended.complete && ended.kept.length) {
        if (previous->kind == REMARK_REFUSAL &&
            strcmp(buffer_text(&previous->kept), ended.kept.data) == 0)
            buffer_append_text(&ended.kept, buffer_text(&previous->reason));
        struct pairing_entry remark = ended.entry;
        remark.yaml = ended.kept.data;
        pairing_add_remark(&remarks->pairing, remark);
    }
    if (ended.fate && ended.kind != REMARK_IGNORED)
        list_fate(remarks->fates, &ended);
    remarks->document = remarks->previous;
    remarks->previous = ended;
    start_document(remarks);
}

static void read_line(struct remarks *remarks, struct span line)
{
    struct document *document = &remarks->document;
    if (starts(line, " ")) {
        if (document->kind != REMARK_IGNORED && starts(line, "  - "))
            read_argument(document, line);
        else if (document->keeping)
            keep(document, &document->kept, line);
        return;
    }
    struct span value;
    struct span key = split(line, &value);
    document->keeping = false;
    if (starts(line, "---")) {
        start_document(remarks);
    } else if (equals(line, "...")) {
        end_document(remarks);
    } else if (equals(line, PRELOAD_UNBUFFERED_LINE)) {
        remarks->pairing.unbuffered = true;
    } else if (equals(key, "Pass")) {
        document->kind = kind_of_pass(value);
        document->inliner = remarks->fates ? inliner_of_pass(value) : FATE_NONE;
    } else if (document->inliner && equals(key, "Name")) {
        read_fate(document, value);
        enum remark_kind kind = read_name(remarks, value);
        document->kind = kind == REMARK_IGNORED && document->fate ? REMARK_OTHER : kind;
    } else if (document->kind != REMARK_IGNORED && equals(key, "Name")) {
        document->kind = read_name(remarks, value);
    } else if (equals(key, "DebugLoc") || equals(key, "Function") || equals(key, "Args")) {
        document->keeping = true;
        keep(document, &document->kept, line);
    }
}

/* Both ways of coming to a line cut it at the same length, which keep() then refuses. */
static void gather(struct buffer *line, const char *bytes, size_t size)
{
    size_t room = MOST_KEPT - line->length;
    buffer_append(line, bytes, size < room ? size : room);
}

void remarks_feed(struct remarks *remarks, const char *bytes, size_t size)
{
    struct buffer *partial = &remarks->partial_line;
    while (size) {
        const char *newline = memchr(bytes, '\n', size);
        size_t length = newline ? (size_t)(newline - bytes) : size;
        remarks->fed += length + (newline != NULL);
        bool in_place = newline && !partial->length && length < MOST_KEPT;
        if (!in_place)
            gather(partial, bytes, length);
        if (!newline)
            return;
        read_line(remarks, in_place ? (struct span){bytes, length}
                                    : (struct span){partial->data, partial->length});
        if (!in_place)
            buffer_clear(partial);
        remarks->line_offset = remarks->fed;
        bytes += length + 1;
        size -= length + 1;
    }
}

void remarks_end(struct remarks *remarks)
{
    pairing_settle(&remarks->pairing);
}

static bool take_paired(struct remarks *remarks, struct pairing_entry *entry)
{
    bool taken = pairing_take(&remarks->pairing, entry);
    if (taken && remarks->fates)
        fates_number(remarks->fates, entry->offset, entry->index);
    return taken;
}

bool remarks_take_site(struct remarks *remarks, int64_t *index, struct site *site)
{
    for (struct pairing_entry entry; take_paired(remarks, &entry);) {
        bool parsed = remark_parse_site(entry.yaml, &remarks->site_storage, site);
        free(entry.yaml);
        *index = entry.index;
        if (parsed)
            return true;
    }
    return false;
}

void remarks_drop_sites(struct remarks *remarks)
{
    for (struct pairing_entry entry; take_paired(remarks, &entry);)
        free(entry.yaml);
}

const struct names *remarks_self_inliners(const struct remarks *remarks)
{
    return &remarks->self_inliners;
}

void remarks_report(const struct remarks *remarks, struct outcome *outcome)
{
    const struct outcome *findings = remarks->findings;
    outcome->capped = findings->capped;
    /* LLVM makes no remark on a function that has nothing to count. */
    for (size_t i = 0; findings->names.count && i < outcome->names.count; i++)
        outcome->measures[i].has_spills = true;
    for (size_t i = 0; i < findings->names.count; i++) {
        const struct measure *found = &findings->measures[i];
        struct measure *measure = outcome_measure(outcome, findings->names.items[i].text);
        measure->has_spills = true;
        measure->spills = found->spills;
        measure->reloads = found->reloads;
        measure->copies = found->copies;
        measure->spill_cost = found->spill_cost;
    }
}
