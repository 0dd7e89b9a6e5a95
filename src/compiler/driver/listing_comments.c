/* Machine code does not say which stack accesses are spills, but LLVM's assembly does, in comments
 * such as "8-byte Spill". It says the same of saving a callee-saved register, which is no work of
 * the allocator's, so those are told by the unwind directives that follow them. */
#include <stdlib.h>
#include <string.h>

#include "listing.h"
#include "mlgodb/base/text.h"

struct statement {
    const char *text; /* an instruction without its comment */
    unsigned traffic;
    int loop_depth;
    bool saves;
    bool is_labelled;
};

struct function_text {
    struct statement *items;
    size_t count;
    size_t capacity;
    size_t block;   /* the first statement of the present one */
    int loop_depth; /* these two are for the next statement */
    bool is_labelled;
    bool has_unwind_directives;
};

static char *cut_comment(char *line)
{
    static const char *const openings[] = {"// ", "# ", "@ ", "; "};
    /* A comment that has a line to itself may lack the space, as in #DEBUG_VALUE. */
    char *first = line + strspn(line, " \t");
    if (*first && strchr("/#@;", *first)) {
        *first = '\0';
        return first + 1;
    }
    for (char *at = line; *at; at++)
        for (size_t i = 0; i < COUNT_OF(openings); i++)
            if ((at == line || at[-1] == ' ' || at[-1] == '\t') &&
                text_starts_with(at, openings[i])) {
                *at = '\0';
                return at + 1;
            }
    return line + strlen(line);
}

static unsigned read_traffic(const char *comment)
{
    bool spills = strstr(comment, "-byte Spill") || strstr(comment, " Folded Spill");
    bool reloads = strstr(comment, "-byte Reload") || strstr(comment, " Folded Reload");
    return (spills ? ASSEMBLY_SPILL : 0) | (reloads ? ASSEMBLY_RELOAD : 0);
}

static void read_line(struct function_text *function, char *line)
{
    static const char header[] = "Loop Header: Depth=";
    const char *comment = cut_comment(line);
    const char *text = text_trim(line);
    const char *loop = strstr(comment, header);
    if (loop)
        function->loop_depth = (int)strtol(loop + strlen(header), NULL, 10);
    function->is_labelled |= loop || text_starts_with(text, ".LBB");
    if (text_starts_with(text, ".LBB") || strstr(comment, "%bb."))
        function->block = function->count;
    function->has_unwind_directives |= text_starts_with(text, ".cfi_startproc");
    if (text_starts_with(text, ".cfi_offset") || text_starts_with(text, ".cfi_escape"))
        for (size_t i = function->block; i < function->count; i++)
            function->items[i].saves = function->items[i].traffic & ASSEMBLY_SPILL;
    /* The disassembler joins these prefixes to their instruction. */
    if (!*text || *text == '.' || text_ends_with(text, ":") || listing_is_padding(text) ||
        strcmp(text, "data16") == 0 || strcmp(text, "rex64") == 0 || strcmp(text, "lock") == 0) {
        /* An instruction's second comment has a line of its own. */
        if (!*text && function->count)
            function->items[function->count - 1].traffic |= read_traffic(comment);
        return;
    }
    function->items = memory_grow(function->items, &function->capacity, function->count + 2,
                                  sizeof *function->items);
    function->items[function->count++] = (struct statement){.text = text,
                                                            .traffic = read_traffic(comment),
                                                            .loop_depth = function->loop_depth,
                                                            .is_labelled = function->is_labelled};
    function->loop_depth = 0;
    function->is_labelled = false;
    /* RISC-V's assembler makes two instructions of each of these. x86's call has a suffix. */
    if (text_starts_with(text, "call\t") || text_starts_with(text, "tail\t"))
        function->items[function->count++] = (struct statement){.text = ""};
}

static const char *operands_of(const struct statement *statement)
{
    return statement->text + strcspn(statement->text, " \t");
}

/* The allocator's own never move the stack pointer. */
static bool writes_back(const struct statement *statement)
{
    return strstr(statement->text, "]!") || strstr(statement->text, "], #");
}

static void unmark_saves(struct function_text *function)
{
    struct names saved = {0};
    for (size_t i = 0; i < function->count; i++)
        if (function->items[i].saves)
            names_intern(&saved, operands_of(&function->items[i]));
    for (size_t i = 0; i < function->count; i++) {
        struct statement *statement = &function->items[i];
        const char *operands = operands_of(statement);
        if (writes_back(statement) || names_find(&saved, operands, strlen(operands)) >= 0)
            statement->traffic = 0;
    }
    names_release(&saved);
}

static bool has_same_registers(const char *left, const char *right)
{
    struct buffer ours = {0};
    struct buffer theirs = {0};
    listing_append_registers(left, &ours);
    listing_append_registers(right, &theirs);
    bool same = strcmp(buffer_text(&ours), buffer_text(&theirs)) == 0;
    buffer_release(&ours);
    buffer_release(&theirs);
    return same;
}

/* The two spell instructions differently, so they are paired by position, and then checked. */
static bool agrees(const struct function_text *function, const struct listing *listing)
{
    size_t next = 0;
    for (size_t i = 0; i < listing->count; i++) {
        if (listing->entries[i].is_label)
            continue;
        if (next == function->count)
            return false;
        const struct statement *statement = &function->items[next++];
        /* x86 saves registers by pushing them, so it needs no directives to tell. */
        if (statement->traffic &&
            (!has_same_registers(statement->text, listing->entries[i].text) ||
             (!function->has_unwind_directives && !strchr(statement->text, '%'))))
            return false;
    }
    return next == function->count;
}

/* Machine code does not show where a jump table leads, so those labels are added here. */
static void annotate(struct listing *listing, const struct function_text *function)
{
    size_t capacity = listing->count + function->count;
    struct listing_entry *entries = memory_allocate(capacity + 1, sizeof *entries);
    ptrdiff_t *moved = memory_allocate(listing->count + 1, sizeof *moved);
    const struct statement *statement = function->items;
    size_t count = 0;
    for (size_t i = 0; i < listing->count; i++) {
        struct listing_entry entry = listing->entries[i];
        if (!entry.is_label) {
            if (statement->is_labelled && !(count && entries[count - 1].is_label))
                entries[count++] =
                    (struct listing_entry){.text = "", .target = -1, .is_label = true};
            if (statement->loop_depth)
                entries[count - 1].loop_depth = statement->loop_depth;
            entry.traffic = statement++->traffic;
        }
        moved[i] = (ptrdiff_t)count;
        entries[count++] = entry;
    }
    for (size_t i = 0; i < count; i++)
        if (entries[i].target >= 0)
            entries[i].target = moved[entries[i].target];
    free(moved);
    free(listing->entries);
    listing->entries = entries;
    listing->count = count;
    listing->capacity = capacity;
}

bool listing_add_comments(struct listing *listing, const char *function, const char *assembly)
{
    char *label = string_format("\n%s:", function);
    const char *start = strstr(assembly, label);
    const char *end = start ? strstr(start, "\n.Lfunc_end") : NULL;
    free(label);
    if (!end)
        return false;
    char *lines = string_copy_part(start, (size_t)(end - start));
    struct function_text text = {0};
    for (char *rest = lines, *line; (line = strsep(&rest, "\n"));)
        read_line(&text, line);
    unmark_saves(&text);
    bool agreed = text.count && agrees(&text, listing);
    if (agreed)
        annotate(listing, &text);
    free(text.items);
    free(lines);
    return agreed;
}
