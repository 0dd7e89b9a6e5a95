#include "catalog.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "completion.h"
#include "mlgodb/base/text.h"

static const char blanks[] = " \t";

/* What a user of gdb types, and the nearest thing here. */
static const char *const foreign_words[][2] = {
    {"run", "continue"},      {"start", "step"},        {"next", "step"},
    {"until", "goto"},        {"advance", "goto"},      {"reverse-next", "reverse-step"},
    {"undo", "reverse-step"}, {"back", "reverse-step"}, {"reverse-finish", "previous-context"},
    {"where", "backtrace"},   {"frame", "backtrace"},   {"clear", "delete"},
    {"disable", "delete"},    {"exit", "quit"},         {"lint", "difference"},
};

void catalog_add(struct catalog *catalog, const struct command *commands, size_t count, void *data)
{
    for (size_t i = 0; i < count; i++) {
        size_t at = 0;
        while (at < catalog->count &&
               strcmp(catalog->entries[at].command->name, commands[i].name) != 0)
            at++;
        catalog->entries =
            memory_grow(catalog->entries, &catalog->capacity, at + 1, sizeof *catalog->entries);
        catalog->entries[at] = (struct entry){.command = &commands[i], .data = data};
        catalog->count += at == catalog->count;
    }
}

/* Adds the words that follow `stem` in commands' names; the stem is "" or such as "info ". */
static void next_words(const struct catalog *catalog, const char *stem, bool with_yielding,
                       struct strings *words)
{
    for (size_t i = 0; i < catalog->count; i++) {
        const char *name = catalog->entries[i].command->name;
        if (!text_starts_with(name, stem) ||
            (catalog->entries[i].command->yields && !with_yielding))
            continue;
        name += strlen(stem);
        char *word = string_copy_part(name, strcspn(name, " "));
        if (!strings_contain(words, word))
            strings_add(words, word);
        free(word);
    }
}

static void append_choices(const struct strings *words, const char *prefix, struct buffer *out)
{
    for (size_t i = 0; i < words->count; i++)
        if (text_starts_with(words->items[i], prefix))
            buffer_printf(out, "%s%s", out->length ? ", " : "", words->items[i]);
}

static const char *translate(const char *stem, const char *typed)
{
    for (size_t i = 0; !*stem && i < COUNT_OF(foreign_words); i++)
        if (strcmp(typed, foreign_words[i][0]) == 0)
            return foreign_words[i][1];
    return NULL;
}

static void explain(const struct strings *words, const char *stem, const char *typed,
                    struct error *error)
{
    struct buffer choices = {0};
    append_choices(words, typed, &choices);
    const char *nearest = NULL;
    size_t least = strlen(typed) > 4 ? 3 : 2;
    for (size_t i = 0; i < words->count; i++) {
        size_t distance = text_distance(typed, words->items[i]);
        if (distance < least) {
            least = distance;
            nearest = words->items[i];
        }
    }
    if (translate(stem, typed)) {
        nearest = translate(stem, typed);
        buffer_clear(&choices);
    }
    if (!*typed)
        error_set(error, "%sneeds one of: %s", *stem ? stem : "a line ", buffer_text(&choices));
    else if (choices.length)
        error_set(error, "'%s%s' is ambiguous: %s", stem, typed, choices.data);
    else if (nearest)
        error_set(error, "unknown command '%s%s'; did you mean '%s%s'?", stem, typed, stem,
                  nearest);
    else
        error_set(error, "unknown command '%s%s'; 'help%s%.*s' lists the commands", stem, typed,
                  *stem ? " " : "", (int)strcspn(stem, " "), stem);
    buffer_release(&choices);
}

/* The one word that `typed` equals or begins, or NULL. */
static const char *match_word(const struct strings *words, const char *typed)
{
    if (strings_contain(words, typed))
        return typed;
    const char *match = NULL;
    size_t matches = 0;
    for (size_t i = 0; *typed && i < words->count; i++) {
        if (text_starts_with(words->items[i], typed)) {
            match = words->items[i];
            matches++;
        }
    }
    return matches == 1 ? match : NULL;
}

/* Appends to the stem the word that `typed` stands for. */
static bool resolve(const struct catalog *catalog, struct buffer *stem, const char *typed,
                    struct error *error)
{
    struct strings words = {0};
    struct strings unyielding = {0};
    next_words(catalog, buffer_text(stem), true, &words);
    next_words(catalog, buffer_text(stem), false, &unyielding);
    const char *match = match_word(&words, typed);
    if (!match)
        match = match_word(&unyielding, typed);
    /* gdb's `next` does not stand for next-override. */
    if (match != typed && translate(buffer_text(stem), typed))
        match = NULL;
    if (match)
        buffer_append_text(stem, match);
    else
        explain(&words, buffer_text(stem), typed, error);
    strings_release(&words);
    strings_release(&unyielding);
    return match != NULL;
}

static const struct entry *find_exact(const struct catalog *catalog, const char *name, bool alias)
{
    for (size_t i = 0; i < catalog->count; i++) {
        const struct command *command = catalog->entries[i].command;
        if (strcmp(command->name, name) == 0 ||
            (alias && command->alias && strcmp(command->alias, name) == 0))
            return &catalog->entries[i];
    }
    return NULL;
}

const struct entry *catalog_find(const struct catalog *catalog, const char *line,
                                 const char **argument, struct error *error)
{
    struct buffer stem = {0};
    const struct entry *entry = NULL;
    for (bool known = true; known && !entry; buffer_append_byte(&stem, ' ')) {
        line += strspn(line, blanks);
        char *typed = string_copy_part(line, strcspn(line, " \t("));
        line += strlen(typed);
        entry = stem.length ? NULL : find_exact(catalog, typed, true);
        known = entry || resolve(catalog, &stem, typed, error);
        if (known && !entry)
            entry = find_exact(catalog, buffer_text(&stem), false);
        free(typed);
    }
    buffer_release(&stem);
    *argument = line + strspn(line, blanks);
    return entry;
}

/* Adds the words that can follow `before`, which is less than a whole command's name. */
static void complete_name(const struct catalog *catalog, const char *before, struct strings *words)
{
    struct buffer stem = {0};
    char *copy = string_copy(before);
    const char *typed = text_trim(copy);
    if (!*typed || resolve(catalog, &stem, typed, NULL)) {
        if (stem.length)
            buffer_append_byte(&stem, ' ');
        next_words(catalog, buffer_text(&stem), true, words);
    }
    free(copy);
    buffer_release(&stem);
}

/* Takes the line's end from `start` on as the word. */
static void complete_from(const struct catalog *catalog, const char *line, size_t start,
                          struct call *call, struct strings *words)
{
    char *before = string_copy_part(line, start);
    struct strings all = {0};
    const struct entry *entry = catalog_find(catalog, before, &call->argument, NULL);
    if (entry) {
        call->data = entry->data;
        complete_argument(call, entry->command, line + start, &all);
    } else {
        complete_name(catalog, before, &all);
    }
    strings_sort(&all);
    for (size_t i = 0; i < all.count; i++)
        if (text_starts_with(all.items[i], line + start) &&
            (!i || strcmp(all.items[i - 1], all.items[i]) != 0))
            strings_add(words, all.items[i]);
    strings_release(&all);
    free(before);
}

/* A path or a C++ name holds signs that end a word in an expression, so the longest word that fits
 * anything is taken. */
size_t catalog_complete(const struct catalog *catalog, const char *line, struct call *call,
                        struct strings *words)
{
    static const char *const inner_signs[] = {"_-./~:+<>*,", "_-./:", "_-", "_"};
    size_t known = words->count;
    size_t tried = SIZE_MAX;
    for (size_t i = 0; i < COUNT_OF(inner_signs) && words->count == known; i++) {
        size_t start = strlen(line);
        while (start && (isalnum((unsigned char)line[start - 1]) ||
                         (unsigned char)line[start - 1] > SCHAR_MAX ||
                         strchr(inner_signs[i], line[start - 1])))
            start--;
        /* After a sign, an empty word would bring up everything. */
        if (start != tried && (line[start] || tried == SIZE_MAX || text_ends_with(line, "expr:") ||
                               text_ends_with(line, "->")))
            complete_from(catalog, line, tried = start, call, words);
    }
    return tried;
}
