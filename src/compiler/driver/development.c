#include "mlgodb/compiler/driver/development.h"

#include <stdlib.h>
#include <string.h>

#include "mlgodb/base/text.h"
#include "options.h"
#include "response.h"

enum setting {
    SETTING_MODE,
    SETTING_LOG,
    SETTING_MODEL,
    SETTINGS,
};

/* One of the options, with the words that pass it on to LLVM. It points into the command. */
struct found {
    enum advisor_kind kind;
    enum setting setting;
    const char *value;
    size_t end;
};

static size_t skip_passers(const struct strings *words, size_t at)
{
    while (at < words->count && option_is_listed(" -mllvm -Xclang -Xlinker -C ", words->items[at]))
        at++;
    return at;
}

static const char *skip_prefix(const char *word)
{
    static const char *const prefixes[] = {"-mllvm=", "--plugin-opt=", "-plugin-opt=", "-C",
                                           "llvm-args="};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (text_starts_with(word, prefixes[i]))
            word += strlen(prefixes[i]);
    return word;
}

/* Whether one starts at that word. */
static bool find(const struct strings *words, size_t first, struct found *found)
{
    size_t at = skip_passers(words, first);
    const char *word = at < words->count ? skip_prefix(words->items[at]) : "";
    word += text_starts_with(word, "--");
    for (enum advisor_kind kind = 0; kind < ADVISOR_UNKNOWN; kind++) {
        const struct advisor *advisor = advisor_get(kind);
        const char *flags[SETTINGS] = {advisor->mode_flag, advisor->log_flag, advisor->model_flag};
        for (enum setting setting = 0; setting < SETTINGS; setting++) {
            if (!text_starts_with(word, flags[setting]))
                continue;
            const char *rest = word + strlen(flags[setting]);
            size_t last = *rest ? at : skip_passers(words, at + 1);
            if (last == words->count || (*rest && *rest != '='))
                continue;
            *found = (struct found){.kind = kind,
                                    .setting = setting,
                                    .value = *rest ? rest + 1 : skip_prefix(words->items[last]),
                                    .end = last + 1};
            return true;
        }
    }
    return false;
}

/* One such list may hold several options, or half of one. */
static void add_apart(const char *word, struct strings *words)
{
    if (!text_starts_with(word, "-Wl,")) {
        strings_add(words, word);
        return;
    }
    for (word += strlen("-Wl"); *word++; word += strcspn(word, ",")) {
        if (!*word || *word == ',')
            continue;
        strings_add(words, "-Xlinker");
        strings_add_format(words, "%.*s", (int)strcspn(word, ","), word);
    }
}

/* A response file stays one word unless it has to be edited, since it may be too long to pass. */
static void add_word(const char *word, enum quoting quoting, struct strings *words)
{
    struct expansion expansion = {.quoting = quoting};
    struct strings expanded = {0};
    struct strings apart = {0};
    struct found found;
    bool edited = text_starts_with(word, "-Wl,") && strstr(word, "-mllvm");
    response_expand(&expansion, word, &expanded);
    for (size_t i = 0; i < expanded.count; i++)
        add_apart(expanded.items[i], &apart);
    for (size_t i = 0; !edited && i < apart.count; i++)
        edited = find(&apart, i, &found);
    if (edited)
        strings_add_all(words, &apart);
    else
        strings_add(words, word);
    strings_release(&apart);
    strings_release(&expanded);
    strings_release(&expansion.files);
    strings_release(&expansion.pipes);
}

static void take(struct development *development, const struct found *found)
{
    if (found->setting == SETTING_MODE) {
        development->advisors &= ~ADVISOR_BIT(found->kind);
        if (strcmp(found->value, "development") == 0)
            development->advisors |= ADVISOR_BIT(found->kind);
        return;
    }
    char **values = found->setting == SETTING_LOG ? development->logs : development->models;
    free(values[found->kind]);
    values[found->kind] = *found->value ? string_copy(found->value) : NULL;
}

static bool stays(const struct development *development, const struct found *found)
{
    return found->setting == SETTING_MODE && !(development->advisors & ADVISOR_BIT(found->kind)) &&
           strcmp(found->value, "development") != 0;
}

void development_read(struct development *development, const struct strings *command)
{
    *development = (struct development){0};
    struct strings words = {0};
    struct found found;
    enum quoting quoting = response_quoting(command, QUOTING_GNU);
    for (size_t i = 0; i < command->count; i++)
        add_word(command->items[i], quoting, &words);
    for (size_t i = 1; i < words.count; i++)
        if (find(&words, i, &found))
            take(development, &found);
    for (size_t i = 0; i < words.count;) {
        if (i && find(&words, i, &found) && !stays(development, &found))
            i = found.end;
        else
            strings_add(&development->command, words.items[i++]);
    }
    strings_release(&words);
}

void development_release(struct development *development)
{
    strings_release(&development->command);
    for (enum advisor_kind kind = 0; kind < ADVISOR_UNKNOWN; kind++) {
        free(development->logs[kind]);
        free(development->models[kind]);
    }
}
