#include "listing.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "mlgodb/base/text.h"

struct instruction {
    struct buffer text;   /* without its target */
    struct buffer target; /* what it refers to, if anything */
};

static void flush(struct instruction *instruction, struct buffer *out)
{
    char *text = instruction->text.length ? text_trim(instruction->text.data) : NULL;
    bool is_padding = !text || strstr(text, "nop") || text_starts_with(text, "int3");
    if (!is_padding) {
        int mnemonic = (int)strcspn(text, "\t");
        buffer_printf(out, "%-7.*s %s", mnemonic, text, text_trim(text + mnemonic));
        if (instruction->target.length)
            buffer_printf(out, "%s<%s>", text[mnemonic] ? " " : "", instruction->target.data);
        while (out->length && out->data[out->length - 1] == ' ')
            buffer_truncate(out, out->length - 1);
        buffer_append_byte(out, '\n');
    }
    buffer_clear(&instruction->text);
    buffer_clear(&instruction->target);
}

/* Takes a symbol less its offset. The compiler's own labels also lose their numbers. */
static void set_target(struct instruction *instruction, const char *symbol)
{
    size_t length = strcspn(symbol, "+->");
    while (text_starts_with(symbol, ".L") && strchr("0123456789_.", symbol[length - 1]))
        length--;
    buffer_assign(&instruction->target, symbol, length);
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

static void read_instruction(struct instruction *instruction, char *text, uint64_t address,
                             const char *function)
{
    char *target = strstr(text, " <");
    if (target) {
        char *number = number_before(text, target);
        set_target(instruction, target + 2);
        if (strcmp(instruction->target.data, function) == 0 && strchr(target, '+')) {
            buffer_clear(&instruction->target);
            buffer_append_text(&instruction->target,
                               strtoull(number, NULL, 16) > address ? "ahead" : "back");
        }
        *number = '\0';
    }
    char *comment = strstr(text, " # ");
    if (comment)
        *comment = '\0';
    char *relative = strstr(text, "(%rip)");
    if (relative)
        memmove(number_before(text, relative), relative, strlen(relative) + 1);
    buffer_append_text(&instruction->text, text);
}

void listing_normalise(char *listing, struct buffer *out)
{
    struct instruction instruction = {0};
    const char *function = "";
    for (char *line; (line = strsep(&listing, "\n"));) {
        char *rest;
        uint64_t address = strtoull(line, &rest, 16);
        if (rest != line && text_starts_with(rest, " <") && text_ends_with(rest, ">:")) {
            rest[strlen(rest) - 2] = '\0';
            function = rest + 2;
        } else if (rest == line || *rest != ':' || !*function) {
            continue;
        } else if (line[0] != '\t') {
            flush(&instruction, out);
            read_instruction(&instruction, rest + 1, address, function);
        } else if (strchr(rest, '\t') && !strstr(rest, "*ABS*")) {
            set_target(&instruction, strrchr(rest, '\t') + 1);
        }
    }
    flush(&instruction, out);
    buffer_release(&instruction.text);
    buffer_release(&instruction.target);
}
