/* Two listings side by side. They are compared without the names of registers and labels, and the
 * labels are numbered afterwards, so that one new label does not change every jump after it. */
#include <stdlib.h>
#include <string.h>

#include "listing.h"

/* Spill slots are handed out like registers, so one new spill moves the others. The offset stands
 * in front of "(%rsp)", or after the register in "[sp, #8]". */
static void drop_slot(char *instruction)
{
    char *end = strpbrk(instruction, "(]");
    char *start = end;
    if (end && *end == '(')
        while (start > instruction && !strchr(" :", start[-1]))
            start--;
    else if (end && (start = strchr(instruction, '[')))
        start += strcspn(start, ",]");
    if (start && start < end)
        memmove(start, end, strlen(end) + 1);
}

void listing_append_keys(const struct listing *listing, struct buffer *out)
{
    for (size_t i = 0; i < listing->count; i++) {
        char *text = string_copy(listing->entries[i].is_label ? ":" : listing->entries[i].text);
        if (listing->entries[i].traffic && listing->hides_slots)
            drop_slot(text);
        listing_append_shape(text, out);
        buffer_append_byte(out, '\n');
        free(text);
    }
}

static void number_labels(struct listing *before, struct listing *after, const char *signs)
{
    size_t old = 0;
    size_t new = 0;
    for (int last = 0; *signs; signs++) {
        struct listing_entry *left = *signs != '+' ? &before->entries[old++] : NULL;
        struct listing_entry *right = *signs != '-' ? &after->entries[new ++] : NULL;
        last += (left && left->is_label) || (right && right->is_label);
        if (left)
            left->label = last;
        if (right)
            right->label = last;
    }
}

static int target_label(const struct listing *listing, size_t number)
{
    ptrdiff_t target = listing->entries[number].target;
    return target < 0 ? 0 : listing->entries[target].label;
}

static struct assembly_row make_row(struct listing *listing, size_t number, char sign)
{
    const struct listing_entry *entry = &listing->entries[number];
    char *text = entry->is_label ? string_format(".L%d:", entry->label)
                 : entry->target >= 0
                     ? string_format("%s.L%d", entry->text, target_label(listing, number))
                     : string_copy(entry->text);
    struct assembly_row row = {.sign = sign,
                               .is_label = entry->is_label,
                               .text = names_intern(&listing->texts, text),
                               .traffic = entry->traffic,
                               .loop_depth = entry->loop_depth,
                               .frames =
                                   entry->frame_count ? listing->frames + entry->first_frame : NULL,
                               .frame_count = entry->frame_count};
    free(text);
    return row;
}

struct assembly_row *listing_pair(struct listing *before, struct listing *after, const char *signs,
                                  size_t *count)
{
    struct assembly_row *rows = memory_allocate(before->count + after->count + 1, sizeof *rows);
    number_labels(before, after, signs);
    *count = 0;
    for (size_t old = 0, new = 0; *signs; signs++) {
        if (*signs != ' ') {
            rows[(*count)++] =
                *signs == '-' ? make_row(before, old++, '-') : make_row(after, new ++, '+');
            continue;
        }
        bool same_target = target_label(before, old) == target_label(after, new);
        struct assembly_row left = make_row(before, old++, '-');
        struct assembly_row right = make_row(after, new ++, '+');
        if (strcmp(left.text, right.text) == 0) {
            right.sign = ' ';
        } else {
            left.renamed = right.renamed = same_target;
            rows[(*count)++] = left;
        }
        rows[(*count)++] = right;
    }
    return rows;
}
