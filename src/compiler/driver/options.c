#include "options.h"

#include <stdlib.h>
#include <string.h>

#include "mlgodb/base/text.h"

static bool is_short(const struct option_rule *rule)
{
    return rule->form == FORM_JOINED || rule->form == FORM_LETTERS;
}

static bool apply_rule(const struct option_rule *rule, const struct strings *words,
                       struct option *option)
{
    if (!text_starts_with(option->name, rule->name))
        return false;
    const char *rest = option->name + strlen(rule->name);
    if (*rest && *rest != '=' && !is_short(rule))
        return false;
    option->value = NULL;
    if (rule->form == FORM_LETTERS)
        option->value = strchr(rest, '=') ? strchr(rest, '=') + 1 : NULL;
    else if (*rest)
        option->value = rest + (rule->form != FORM_JOINED);
    else if (rule->form != FORM_FLAG && option->first + 1 < words->count)
        option->value = words->items[option->first + option->count++];
    option->name = rule->name;
    option->effect = rule->effect;
    return true;
}

bool option_next(const struct option_rule *rules, const struct strings *words,
                 struct option *option)
{
    size_t first = option->count ? option->first + option->count : 1;
    if (first >= words->count)
        return false;
    const char *word = words->items[first];
    *option = (struct option){.first = first, .count = 1, .value = word};
    if (word[0] != '-' || !word[1])
        return true;
    option->name = word + 1 + (word[1] == '-');
    for (const struct option_rule *rule = rules; rule->name; rule++)
        if ((word[1] != '-' || !is_short(rule)) && apply_rule(rule, words, option))
            return true;
    const char *equals = strchr(word, '=');
    option->value = equals ? equals + 1 : NULL;
    return true;
}

bool option_is(const struct option *option, const char *name)
{
    size_t length = strlen(name);
    return option->name && strncmp(option->name, name, length) == 0 &&
           (option->name[length] == '\0' || option->name[length] == '=');
}

static bool holds_any(const char *text, const char *const *parts)
{
    while (*parts && !strstr(text, *parts))
        parts++;
    return *parts != NULL;
}

/* The name is matched between a dash and an equals sign. */
bool option_may_write(const char *name)
{
    static const char *const writers[] = {
        "-output=",    "-out=",       "-file=",       "-filename=",     "-dir=",
        "-directory=", "-log=",       "-dump-to",     "-dump-path",     "-output-path",
        "-cache-path", "-save-temps", "-save-stats",  "-dot-",          "-dot=",
        "-view-",      "-output-dir", "-output-file", "-write-summary", NULL};
    static const char *const harmless[] = {"-fno-",
                                           "-no-",
                                           "-disable-",
                                           "-fallow-",
                                           "-embed-",
                                           "-mmap-",
                                           "-remap-",
                                           "-remapping-",
                                           "-profile-file",
                                           "-vocab-",
                                           "-api-file",
                                           "-hotpatch-",
                                           "-rewrite-map-",
                                           "-crash-diagnostics-",
                                           "-compilation-dir",
                                           NULL};
    name += strspn(name, "-");
    char *bare = string_format("-%.*s=", (int)strcspn(name, "="), name);
    bool writes = holds_any(bare, writers) && !holds_any(bare, harmless);
    free(bare);
    return writes;
}

bool option_is_listed(const char *list, const char *word)
{
    size_t length = word ? strlen(word) : 0;
    for (const char *at = list; length && (at = strstr(at + 1, word));)
        if (at[-1] == ' ' && at[length] == ' ')
            return !strchr(word, ' ');
    return false;
}

const char *option_writes(const struct option *option)
{
    switch (option->effect) {
    case EFFECT_OUTPUT:
    case EFFECT_COMPANION:
    case EFFECT_MOVED:
    case EFFECT_DROPPED:
    case EFFECT_REFUSED:
        return option->value;
    case EFFECT_REMARKS:
        return option_may_write(option->name) ? option->value : NULL;
    case EFFECT_LLVM: {
        const char *equals = option->value ? strchr(option->value, '=') : NULL;
        return equals && option_may_write(option->value) ? equals + 1 : NULL;
    }
    case EFFECT_UNKNOWN:
        return option->name && option_may_write(option->name) ? option->value : NULL;
    default:
        return NULL;
    }
}
