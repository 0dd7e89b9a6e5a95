#include "options.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "mlgodb/base/file.h"
#include "mlgodb/base/text.h"

enum {
    LARGEST_RESPONSE_FILE = 256 << 20,
    MOST_RESPONSE_FILES = 1024, /* which also ends one that includes itself */
};

static bool apply_rule(const struct option_rule *rule, const struct strings *words,
                       struct option *option)
{
    if (!text_starts_with(option->name, rule->name))
        return false;
    const char *rest = option->name + strlen(rule->name);
    if (*rest && *rest != '=' && rule->form != FORM_JOINED)
        return false;
    option->value = NULL;
    if (*rest)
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
        if ((word[1] != '-' || rule->form != FORM_JOINED) && apply_rule(rule, words, option))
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

/* LLVM's rules, which are not the shell's: a backslash escapes inside either kind of quotes. */
void options_split(const char *text, size_t length, struct strings *words)
{
    struct buffer word = {0};
    bool started = false;
    char quote = '\0';
    for (size_t i = 0; i <= length; i++) {
        if (i == length || (!quote && isspace((unsigned char)text[i]))) {
            if (started)
                strings_add(words, buffer_text(&word));
            buffer_clear(&word);
            started = false;
            continue;
        }
        started = true;
        if (text[i] == '\\' && i + 1 < length)
            buffer_append_byte(&word, text[++i]);
        else if (quote && text[i] == quote)
            quote = '\0';
        else if (!quote && (text[i] == '"' || text[i] == '\''))
            quote = text[i];
        else
            buffer_append_byte(&word, text[i]);
    }
    buffer_release(&word);
}

static void split_lines(const char *text, struct strings *words)
{
    while (*text) {
        size_t length = strcspn(text, "\n");
        strings_add_format(words, "%.*s", (int)length - (length && text[length - 1] == '\r'), text);
        text += length + (text[length] == '\n');
    }
}

static bool read_response_file(const char *folder, const char *name, bool by_line,
                               struct strings *words)
{
    char *path = path_join(folder, name);
    struct stat status;
    struct buffer content = {0};
    bool read = stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
                file_read(path, LARGEST_RESPONSE_FILE, &content, NULL);
    buffer_consume(&content, text_mark_length(buffer_text(&content)));
    if (read && by_line)
        split_lines(buffer_text(&content), words);
    else if (read)
        options_split(buffer_text(&content), content.length, words);
    buffer_release(&content);
    free(path);
    return read;
}

void options_expand(const struct strings *words, const char *folder, bool by_line,
                    struct strings *expanded, struct strings *files)
{
    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i];
        struct strings inner = {0};
        if (word[0] == '@' && files->count < MOST_RESPONSE_FILES &&
            read_response_file(folder, word + 1, by_line, &inner)) {
            strings_add(files, word + 1);
            options_expand(&inner, folder, by_line, expanded, files);
        } else {
            strings_add(expanded, word);
        }
        strings_release(&inner);
    }
}
