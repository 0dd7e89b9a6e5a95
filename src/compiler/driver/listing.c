#include "listing.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "mlgodb/base/text.h"

struct instruction {
    uint64_t address;
    struct buffer text;   /* without its target */
    struct buffer target; /* the symbol that it refers to, if any */
    bool jumps;           /* within the function, to `destination` */
    uint64_t destination;
};

struct reader {
    const struct object_labels *labels;
    struct instruction *items;
    size_t count;
    size_t capacity;
};

void listing_release(struct listing *listing)
{
    free(listing->entries);
    free(listing->frames);
    names_release(&listing->texts);
    *listing = (struct listing){0};
}

bool listing_is_padding(const char *instruction)
{
    const char *nop = strstr(instruction, "nop");
    /* A symbol may hold those letters too, but only prefixes come before the mnemonic. */
    return (nop && (nop == instruction ||
                    (isspace((unsigned char)nop[-1]) && (text_starts_with(instruction, "data16") ||
                                                         text_starts_with(instruction, "cs"))))) ||
           text_starts_with(instruction, "int3");
}

/* Takes a symbol less its offset. The compiler's own labels also lose their numbers. */
static void set_target(struct instruction *instruction, const char *symbol)
{
    size_t length = strcspn(symbol, "+->");
    while (text_starts_with(symbol, ".L") && strchr("0123456789_.", symbol[length - 1]))
        length--;
    buffer_assign(&instruction->target, symbol, length);
    instruction->jumps = false;
}

/* The start of the hexadecimal number that ends at `end`, or `end` if there is none. */
static char *number_before(const char *start, char *end)
{
    char *at = end;
    while (at > start && isxdigit((unsigned char)at[-1]))
        at--;
    if (at - start < 2 || at[-1] != 'x' || at[-2] != '0')
        return end;
    return at - 2 - (at - start > 2 && at[-3] == '-');
}

static bool holds(const struct names *names, const char *name, size_t length)
{
    return names_find(names, name, length) >= 0;
}

/* Reads "ADDRESS <SYMBOL+OFFSET>", in which the symbol is only the nearest below, and cuts it off.
 */
static void read_target(struct instruction *instruction, char *text, char *target,
                        const struct object_labels *labels)
{
    char *number = number_before(text, target);
    const char *symbol = target + 2;
    size_t length = strcspn(symbol, "+->");
    uint64_t offset = symbol[length] == '+' ? strtoull(symbol + length + 1, NULL, 16) : 0;
    bool is_entry = holds(&labels->entries, symbol, length);
    bool is_own = is_entry || holds(&labels->inner, symbol, length);
    bool calls = text_starts_with(text, "call") || text_starts_with(text, "bl\t");
    instruction->destination = strtoull(number, NULL, 16);
    /* Without an address it is a guess at a register's value, as after auipc. A symbol at 0 is
     * undefined, and is nearest only for want of any other. */
    if (is_own ? number != target : !offset || offset != instruction->destination) {
        set_target(instruction, symbol);
        if (offset && !is_own)
            buffer_append_text(&instruction->target, "+…");
        /* The page that adrp names lies in any function by chance. */
        instruction->jumps =
            is_own && !text_starts_with(text, "adrp") && !(calls && is_entry && !offset);
    }
    *number = '\0';
}

static void read_instruction(struct instruction *instruction, char *text,
                             const struct object_labels *labels)
{
    char *target = strstr(text, " <");
    if (target)
        read_target(instruction, text, target, labels);
    char *comment = strstr(text, " # ");
    if (comment)
        *comment = '\0';
    char *relative = strstr(text, "(%rip)");
    if (relative)
        memmove(number_before(text, relative), relative, strlen(relative) + 1);
    buffer_append_text(&instruction->text, text_trim(text));
}

/* A lock prefix comes on a line of its own, and is joined to what it locks. */
static struct instruction *add_instruction(struct reader *reader, uint64_t address)
{
    struct instruction *last = reader->count ? &reader->items[reader->count - 1] : NULL;
    if (last && strcmp(buffer_text(&last->text), "lock") == 0) {
        buffer_append_byte(&last->text, ' ');
        return last;
    }
    reader->items =
        memory_grow(reader->items, &reader->capacity, reader->count + 1, sizeof *reader->items);
    reader->items[reader->count] = (struct instruction){.address = address};
    return &reader->items[reader->count++];
}

static void read_relocation(struct reader *reader, uint64_t address, const char *symbol)
{
    struct instruction *last = &reader->items[reader->count - 1];
    const struct label_use *use = label_use_at(reader->labels, address);
    if (use && !use->function)
        last->destination = use->destination;
    else
        set_target(last, use ? use->function : symbol);
}

static void read_lines(struct reader *reader, char *text)
{
    bool has_begun = false;
    for (char *line; (line = strsep(&text, "\n"));) {
        char *rest;
        uint64_t address = strtoull(line, &rest, 16);
        if (rest != line && text_starts_with(rest, " <") && text_ends_with(rest, ">:")) {
            has_begun = true;
        } else if (rest == line || *rest != ':' || !has_begun) {
            continue;
        } else if (line[0] != '\t') {
            read_instruction(add_instruction(reader, address), text_trim(rest + 1), reader->labels);
        } else if (reader->count && strchr(rest, '\t') && !strstr(rest, "*ABS*")) {
            read_relocation(reader, address, strrchr(rest, '\t') + 1);
        }
    }
}

static const char *spell(struct listing *listing, const struct instruction *instruction)
{
    struct buffer out = {0};
    const char *text = buffer_text(&instruction->text);
    int mnemonic = (int)strcspn(text, "\t");
    buffer_printf(&out, "%-7.*s ", mnemonic, text);
    for (const char *at = text + mnemonic; *at; at++)
        if (!isspace((unsigned char)*at) || out.data[out.length - 1] != ' ')
            buffer_append_byte(&out, (char)(*at == '\t' ? ' ' : *at));
    if (instruction->target.length && text[mnemonic])
        buffer_append_byte(&out, ' ');
    if (instruction->target.length && !instruction->jumps)
        buffer_printf(&out, "<%s>", instruction->target.data);
    const char *spelt =
        names_intern(&listing->texts, instruction->jumps ? out.data : text_trim(out.data));
    buffer_release(&out);
    return spelt;
}

static void add_entry(struct listing *listing, struct listing_entry entry)
{
    listing->entries =
        memory_grow(listing->entries, &listing->capacity, listing->count + 1, sizeof entry);
    listing->entries[listing->count++] = entry;
}

/* Leaves in `destinations` each address that is jumped to and starts an instruction. */
static void find_destinations(struct reader *reader, struct names *destinations)
{
    struct names addresses = {0};
    for (size_t i = 0; i < reader->count; i++)
        names_add(&addresses, &reader->items[i].address, sizeof(uint64_t));
    for (size_t i = 0; i < reader->count; i++) {
        struct instruction *item = &reader->items[i];
        item->jumps =
            item->jumps && names_find(&addresses, &item->destination, sizeof(uint64_t)) >= 0;
        if (item->jumps)
            names_add(destinations, &item->destination, sizeof(uint64_t));
    }
    names_release(&addresses);
}

void listing_parse(struct listing *listing, char *text, const struct object_labels *labels)
{
    struct reader reader = {.labels = labels};
    struct names destinations = {0};
    read_lines(&reader, text);
    find_destinations(&reader, &destinations);
    ptrdiff_t *places = memory_allocate(destinations.count + 1, sizeof *places);
    for (size_t i = 0; i < reader.count; i++) {
        struct instruction *item = &reader.items[i];
        ptrdiff_t here = names_find(&destinations, &item->address, sizeof(uint64_t));
        if (here >= 0) {
            places[here] = (ptrdiff_t)listing->count;
            add_entry(listing, (struct listing_entry){.text = "", .target = -1, .is_label = true});
        }
        ptrdiff_t there =
            item->jumps ? names_find(&destinations, &item->destination, sizeof(uint64_t)) : -1;
        if (item->text.length && !listing_is_padding(item->text.data))
            add_entry(listing, (struct listing_entry){.address = item->address,
                                                      .text = spell(listing, item),
                                                      .target = there});
        buffer_release(&item->text);
        buffer_release(&item->target);
    }
    for (size_t i = 0; i < listing->count; i++)
        if (listing->entries[i].target >= 0)
            listing->entries[i].target = places[listing->entries[i].target];
    free(places);
    free(reader.items);
    names_release(&destinations);
}

bool listing_equal(const struct listing *left, const struct listing *right)
{
    for (size_t i = 0; i < left->count && i < right->count; i++)
        if (strcmp(left->entries[i].text, right->entries[i].text) != 0 ||
            left->entries[i].target != right->entries[i].target)
            return false;
    return left->count == right->count;
}

static void read_field(struct listing *listing, struct assembly_frame *frame, const char *line)
{
    const char *value = strstr(line, ": ");
    if (!value)
        return;
    value += 2;
    if (text_starts_with(line, "  Filename:"))
        frame->file = names_intern(&listing->texts, value);
    else if (text_starts_with(line, "  Function start line:"))
        frame->start = strtoll(value, NULL, 10);
    else if (text_starts_with(line, "  Line:"))
        frame->line = strtoll(value, NULL, 10);
    else if (text_starts_with(line, "  Column:"))
        frame->column = strtoll(value, NULL, 10);
}

/* A frame is a line with the function, then indented fields. An empty line ends a stack. */
static void read_stack(struct listing *listing, struct listing_entry *entry, char **answers)
{
    entry->first_frame = listing->frame_count;
    for (char *line; (line = strsep(answers, "\n")) && *line;) {
        if (*line != ' ') {
            listing->frames = memory_grow(listing->frames, &listing->frame_capacity,
                                          listing->frame_count + 1, sizeof *listing->frames);
            listing->frames[listing->frame_count++] = (struct assembly_frame){
                .function = names_intern(&listing->texts, line), .file = ""};
            entry->frame_count++;
        } else if (entry->frame_count) {
            read_field(listing, &listing->frames[listing->frame_count - 1], line);
        }
    }
    /* Without debug information there is still one frame, made from the symbol table. */
    if (entry->frame_count == 1 && !listing->frames[entry->first_frame].line) {
        entry->frame_count--;
        listing->frame_count--;
    }
}

void listing_add_frames(struct listing *listing, char *answers)
{
    for (size_t i = 0; i < listing->count; i++)
        if (!listing->entries[i].is_label)
            read_stack(listing, &listing->entries[i], &answers);
}

/* The length of the name of an allocatable register at `at`, or 0. It covers x86's names, and those
 * of a letter and a number that most other targets use. */
static size_t register_length(const char *start, const char *at)
{
    static const char *const fixed[] = {"%rsp", "%esp", "%rip", "%fs", "%gs"};
    if (at > start && (isalnum((unsigned char)at[-1]) || at[-1] == '_' || at[-1] == '.'))
        return 0;
    size_t length = 1;
    while (isalnum((unsigned char)at[length]) || at[length] == '_')
        length++;
    for (size_t i = 0; i < COUNT_OF(fixed); i++)
        if (text_starts_with(at, fixed[i]))
            return 0;
    if (*at == '%')
        return at[length] == '(' ? 0 : length; /* as in RISC-V's %lo(x) */
    bool numbered = length > 1 && length < 4 && strspn(at + 1, "0123456789") == length - 1;
    return numbered && strchr("abdfhpqrstvwxz", *at) ? length : 0;
}

static void append_parts(const char *instruction, bool registers, struct buffer *out)
{
    const char *at = instruction;
    while (*at && *at != '<') {
        size_t length = register_length(instruction, at);
        if (length && registers)
            buffer_printf(out, "%.*s ", (int)length, at);
        else if (length) /* On AArch64 the letter gives the width, which is part of the shape. */
            buffer_printf(out, "%c?", strchr("ast", *at) ? 'r' : *at);
        else if (!registers)
            buffer_append_byte(out, *at);
        at += length ? length : 1;
    }
    if (!registers)
        buffer_append_text(out, at);
}

void listing_append_registers(const char *instruction, struct buffer *out)
{
    append_parts(instruction, true, out);
}

void listing_append_shape(const char *instruction, struct buffer *out)
{
    append_parts(instruction, false, out);
}
