#include "mlgodb/corpus/flags.h"

#include <stdlib.h>
#include <string.h>

#include "mlgodb/base/file.h"
#include "mlgodb/base/text.h"

void flag_edits_copy(struct flag_edits *to, const struct flag_edits *from)
{
    *to = (struct flag_edits){0};
    strings_add_all(&to->deleted, &from->deleted);
    strings_add_all(&to->replaced, &from->replaced);
    strings_add_all(&to->added, &from->added);
}

void flag_edits_release(struct flag_edits *edits)
{
    strings_release(&edits->deleted);
    strings_release(&edits->replaced);
    strings_release(&edits->added);
}

/* Whether the word hands the next one to another part of the compiler. */
static bool is_carrier(const char *word)
{
    return strcmp(word, "-mllvm") == 0 || strcmp(word, "-Xclang") == 0;
}

static bool has_separate_value(const struct strings *flags, size_t at, const char *input)
{
    if (at + 1 >= flags->count || strchr(flags->items[at], '='))
        return false;
    const char *next = flags->items[at + 1];
    if (is_carrier(flags->items[at]))
        return true;
    return *next != '-' && (!input || strcmp(path_base(next), path_base(input)) != 0);
}

void flags_delete(struct strings *flags, const char *prefix, const char *input)
{
    for (size_t at = 0; at < flags->count;) {
        if (!text_starts_with(flags->items[at], prefix)) {
            at++;
            continue;
        }
        if (has_separate_value(flags, at, input))
            strings_remove(flags, at);
        strings_remove(flags, at);
        if (at && is_carrier(flags->items[at - 1]))
            strings_remove(flags, --at);
    }
}

static void set_word(struct strings *flags, size_t at, char *word)
{
    free(flags->items[at]);
    flags->items[at] = word;
}

static bool replace(struct strings *flags, const char *edit, const char *input, struct error *error)
{
    size_t length = strcspn(edit, "=");
    const char *value = edit + length + (edit[length] == '=');
    bool found = false;
    for (size_t at = 0; at < flags->count; at++) {
        const char *word = flags->items[at];
        if (strncmp(word, edit, length) != 0)
            continue;
        found = true;
        if (strchr(word, '='))
            set_word(flags, at, string_format("%.*s=%s", (int)strcspn(word, "="), word, value));
        else if (has_separate_value(flags, at, input))
            set_word(flags, ++at, string_copy(value));
        else
            set_word(flags, at, string_format("%.*s%s", (int)length, edit, value));
    }
    return found || FAIL(error, "the command has no flag %.*s to replace", (int)length, edit);
}

bool flag_edits_apply(const struct flag_edits *edits, struct strings *flags, const char *input,
                      struct error *error)
{
    for (size_t i = 0; i < edits->deleted.count; i++)
        flags_delete(flags, edits->deleted.items[i], input);
    for (size_t i = 0; i < edits->replaced.count; i++)
        if (!replace(flags, edits->replaced.items[i], input, error))
            return false;
    strings_add_all(flags, &edits->added);
    return true;
}
