#include "mlgodb/trace/branch_names.h"

#include <string.h>

#include "mlgodb/base/text.h"

enum {
    LONGEST_NAME = 40
};

const char *branch_name(const struct timeline *timeline, int number)
{
    for (size_t i = timeline_note_count(timeline); i--;) {
        const struct note *note = timeline_note(timeline, i);
        if (note->index == BRANCH_NAME_INDEX && note->branch == number)
            return note->text;
    }
    return NULL;
}

static int find_named(const struct timeline *timeline, const char *text)
{
    for (int number = 0; number < timeline_branch_count(timeline); number++) {
        const char *name = branch_name(timeline, number);
        if (name && strcmp(name, text) == 0)
            return number;
    }
    return -1;
}

bool branch_set_name(struct timeline *timeline, int number, const char *name, struct error *error)
{
    int64_t value = 0;
    if (!*name || strpbrk(name, " \t'\"\\") || strlen(name) > LONGEST_NAME ||
        text_parse_integer(name, &value))
        return FAIL(error, "a branch's name is one word of at most %d bytes, and not a number",
                    LONGEST_NAME);
    int holder = find_named(timeline, name);
    if (holder >= 0)
        return holder == number || FAIL(error, "branch %d is already called %s", holder, name);
    int current = timeline_current_branch(timeline);
    timeline_select_branch(timeline, number);
    bool named = timeline_add_note(timeline, BRANCH_NAME_INDEX, name, error);
    timeline_select_branch(timeline, current);
    return named;
}

bool branch_find(const struct timeline *timeline, const char *text, int *number,
                 struct error *error)
{
    int last = timeline_branch_count(timeline) - 1;
    int64_t value = 0;
    if (!text_parse_integer(text, &value))
        value = find_named(timeline, text);
    if (value < 0 || value > last)
        return FAIL(error, "there is no branch %s; the last is %d", text, last);
    *number = (int)value;
    return true;
}

void branch_describe(const struct timeline *timeline, int number, struct buffer *out)
{
    const char *name = branch_name(timeline, number);
    buffer_printf(out, "branch %d", number);
    if (!name)
        return;
    buffer_append_text(out, " (");
    text_append_safe(out, name);
    buffer_append_byte(out, ')');
}
