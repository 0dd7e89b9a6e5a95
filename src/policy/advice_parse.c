#include "mlgodb/policy/advice_file.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "mlgodb/base/text.h"
#include "mlgodb/trace/place.h"

enum {
    FIELDS = 5
};

enum inlining_stage inlining_stage_of(const struct site *site)
{
    if (site->at_link)
        return INLINING_LINK;
    return site->inliner && strcmp(site->inliner, "early") == 0 ? INLINING_EARLY : INLINING_COMPILE;
}

const char *inlining_stage_prefix(enum inlining_stage stage)
{
    static const char *const prefixes[INLINING_STAGES] = {"", "early:", "link:"};
    return prefixes[stage];
}

/* Inside quotes or a word, # is a character like any other. But a file that lacks its last newline
 * runs into the comment that opens the next, if they are concatenated. */
static void cut_comment(char *line)
{
    char quote = '\0';
    for (char *at = line; *at; at++) {
        if (*at == '\\' && quote != '\'' && at[1])
            at++;
        else if (*at == quote)
            quote = '\0';
        else if (!quote && strchr("'\"", *at))
            quote = *at;
        else if (!quote && *at == '#' && (at == line || strchr(" \t", at[-1]) || at[1] == ' '))
            at[0] = at[1] = '\0';
    }
}

static bool read_count(struct advice_rule *rule, char *text)
{
    for (enum inlining_stage stage = 0; stage < INLINING_STAGES; stage++)
        if (text_starts_with(text, inlining_stage_prefix(stage)))
            rule->stage = stage;
    text += strlen(inlining_stage_prefix(rule->stage));
    char *total = strrchr(text, '/');
    if (!total)
        return false;
    *total++ = '\0';
    if (strcmp(total, "?") != 0 && (!text_parse_integer(total, &rule->total) || rule->total < 1))
        return false;
    return text_parse_integer(text, &rule->nth) && rule->nth >= 1 &&
           (!rule->total || rule->nth <= rule->total);
}

static bool read_place(struct advice_file *file, struct advice_rule *rule, const char *given,
                       struct error *error)
{
    char *text = string_copy(given);
    bool valid = strcmp(text, "*") == 0;
    if (place_cut(text, &rule->file_line, &rule->column)) {
        rule->file = names_intern(&file->strings, text);
        valid = rule->file_line > 0;
    } else if (!valid) {
        valid = read_count(rule, text);
    }
    free(text);
    return valid ||
           FAIL(error,
                "'%s' is no place; give *, FILE:LINE[:COLUMN], or 2/3 for the second of three",
                given);
}

static bool read_rule(struct advice_file *file, char *const *words, struct advice_rule *rule,
                      struct error *error)
{
    if (!*words[0] || !*words[1] || !*words[2])
        return FAIL(error, "a name is empty; * stands for any");
    rule->source =
        names_intern(&file->strings, words[0] + (text_starts_with(words[0], "./") ? 2 : 0));
    rule->caller = names_intern(&file->strings, words[1]);
    rule->callee = names_intern(&file->strings, words[2]);
    rule->inlines = strcasecmp(words[4], "yes") == 0;
    return read_place(file, rule, words[3], error) &&
           (rule->inlines || strcasecmp(words[4], "no") == 0 ||
            FAIL(error, "the advice is '%s', but must be yes or no", words[4]));
}

/* A word processor puts these in, and they would become part of a name that matches nothing. */
static bool check_characters(const char *line, struct error *error)
{
    static const char *const strangers[][2] = {
        {"\u00a0", "a no-break space"}, {"\u200b", "a zero-width space"},
        {"\u2018", "a curly quote"},    {"\u2019", "a curly quote"},
        {"\u201c", "a curly quote"},    {"\u201d", "a curly quote"},
    };
    for (size_t i = 0; i < COUNT_OF(strangers); i++)
        if (strstr(line, strangers[i][0]))
            return FAIL(error, "it has %s; use plain ones", strangers[i][1]);
    return true;
}

static bool read_line(struct advice_file *file, char *line, size_t number, struct error *error)
{
    struct strings words = {0};
    struct advice_rule rule = {.line = number};
    line += text_mark_length(line);
    cut_comment(line);
    bool valid = check_characters(line, error) && strings_split(&words, line, error);
    if (valid && words.count && words.count != FIELDS)
        valid =
            FAIL(error, "it has %zu field%s, but needs five: SOURCE CALLER CALLEE PLACE ADVICE%s",
                 words.count, words.count == 1 ? "" : "s",
                 words.count > FIELDS ? "; quote a name that has spaces" : "");
    if (valid && words.count && (valid = read_rule(file, words.items, &rule, error))) {
        file->rules = memory_grow(file->rules, &file->capacity, file->count + 1, sizeof rule);
        file->rules[file->count++] = rule;
    }
    strings_release(&words);
    return valid || FAIL_PREFIX(error, "line %zu", number);
}

bool advice_file_parse(struct advice_file *file, const char *text, size_t length,
                       struct error *error)
{
    if (memchr(text, '\0', length))
        return FAIL(error, "it is not UTF-8 text; for a trace, use trace:FILE");
    bool valid = true;
    for (size_t number = 1; valid && *text; number++) {
        size_t size = strcspn(text, "\r\n");
        /* The spare byte is for cut_comment. */
        char *line = memcpy(memory_allocate(size + 2, 1), text, size);
        valid = read_line(file, line, number, error);
        free(line);
        text += size + (text_starts_with(text + size, "\r\n") ? 2 : text[size] != '\0');
    }
    return valid;
}

void advice_file_release(struct advice_file *file)
{
    free(file->rules);
    names_release(&file->strings);
    *file = (struct advice_file){0};
}
