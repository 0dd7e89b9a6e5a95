#include "response.h"

#include <ctype.h>
#include <fcntl.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "mlgodb/base/file.h"
#include "mlgodb/base/text.h"

enum {
    LARGEST_FILE = 256 << 20,
    LARGEST_PIPE = 4 << 20, /* its words must fit in a command */
    MOST_FILES = 1024,      /* which also ends one that includes itself */
};

/* LLVM's rules, which are not the shell's: a backslash escapes inside either kind of quotes. */
void response_split(const char *text, size_t length, struct strings *words)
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

/* Backslashes escape only before a quote, and two quotes within quotes stand for one. */
static void split_windows(const char *text, struct strings *words)
{
    static const char spaces[] = " \t\r\n";
    struct buffer word = {0};
    while (*(text += strspn(text, spaces))) {
        for (bool quoted = false; *text && (quoted || !strchr(spaces, *text));) {
            size_t slashes = strspn(text, "\\");
            if (text[slashes] != '"') {
                buffer_append_byte(&word, *text++);
                continue;
            }
            buffer_append(&word, text, slashes / 2);
            text += slashes + 1;
            bool doubled = slashes % 2 == 0 && quoted && *text == '"';
            if (slashes % 2 || doubled)
                buffer_append_byte(&word, '"');
            else
                quoted = !quoted;
            text += doubled;
        }
        strings_add(words, buffer_text(&word));
        buffer_clear(&word);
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

static void split_configuration(const char *text, const char *folder, struct strings *words)
{
    static const char own_folder[] = "<CFGDIR>";
    struct buffer line = {0};
    while (*(text += strspn(text, " \t\r\n"))) {
        if (*text == '#')
            text += strcspn(text, "\n");
        while (*text && *text != '\n') {
            if (text_starts_with(text, "\\\n") || text_starts_with(text, "\\\r\n")) {
                text = strchr(text, '\n') + 1;
            } else if (text_starts_with(text, own_folder)) {
                for (const char *at = folder; *at; at++)
                    buffer_printf(&line, "\\%c", *at);
                text += strlen(own_folder);
            } else {
                buffer_append_byte(&line, *text++);
            }
        }
        response_split(buffer_text(&line), line.length, words);
        buffer_clear(&line);
    }
    buffer_release(&line);
}

/* Makes UTF-8 of UTF-16, which a byte-order mark gives away, and drops the mark. */
static void decode(struct buffer *content)
{
    if (text_starts_with(buffer_text(content), "\xff\xfe") ||
        text_starts_with(buffer_text(content), "\xfe\xff")) {
        struct buffer wide = *content;
        *content = (struct buffer){0};
        size_t room = 2 * wide.length;
        char *from = wide.data;
        char *to = buffer_reserve(content, room);
        iconv_t converter = iconv_open("UTF-8", "UTF-16");
        if ((intptr_t)converter != -1) {
            iconv(converter, &from, &(size_t){wide.length}, &to, &room);
            iconv_close(converter);
        }
        buffer_commit(content, 2 * wide.length - room);
        buffer_release(&wide);
    }
    buffer_consume(content, text_mark_length(buffer_text(content)));
}

/* The number of the descriptor that a path such as /dev/fd/63 stands for, or -1. */
static int descriptor_named(const char *path)
{
    int64_t number = -1;
    if (strcmp(path, "/dev/stdin") == 0)
        return STDIN_FILENO;
    if (text_starts_with(path, "/dev/fd/") || text_starts_with(path, "/proc/self/fd/"))
        text_parse_integer(path_base(path), &number);
    return number >= 0 && number <= INT32_MAX ? (int)number : -1;
}

/* A process reads it, so that the loop need not wait for its writer. */
static bool read_pipe(struct expansion *expansion, const char *path, struct buffer *content)
{
    int descriptor = descriptor_named(path);
    /* mlgodb's own descriptors close on exec, and those that it inherited do not. */
    if (!expansion->inquiry || (descriptor >= 0 && fcntl(descriptor, F_GETFD) != 0))
        return false;
    if (isatty(descriptor)) {
        expansion->failure = "it is a terminal";
        return false;
    }
    struct strings command = {0};
    strings_add(&command, "head");
    strings_add_format(&command, "-c%d", LARGEST_PIPE + 1);
    strings_add(&command, path);
    const struct redirection same = {.from = descriptor, .to = descriptor};
    const struct child_options options = {
        .command = &command, .redirections = &same, .redirection_count = descriptor >= 0};
    const struct capture *answer =
        inquiry_ask(expansion->inquiry, &options, INQUIRY_SECONDS, true, NULL);
    strings_release(&command);
    if (!answer || answer->status)
        expansion->failure =
            answer && answer->timed_out ? "its writer did not finish" : "head failed";
    else if (answer->out.length > LARGEST_PIPE)
        expansion->failure = "it holds more than a command can; use a regular file";
    else
        buffer_append(content, buffer_text(&answer->out), answer->out.length);
    return !expansion->failure;
}

static bool read_content(struct expansion *expansion, const char *name, const char *path,
                         struct buffer *content)
{
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (descriptor_named(path) >= 0 || (exists && S_ISFIFO(status.st_mode))) {
        strings_add(&expansion->pipes, name);
        return read_pipe(expansion, path, content);
    }
    if (!exists || !S_ISREG(status.st_mode) || !file_read(path, LARGEST_FILE, content, NULL))
        return false;
    strings_add(&expansion->files, name);
    return true;
}

static void add_content(struct expansion *expansion, const char *path, struct buffer *content,
                        struct strings *words)
{
    struct strings inner = {0};
    char *folder = path_folder(path);
    bool is_configuration = expansion->quoting == QUOTING_CONFIGURATION;
    decode(content);
    if (expansion->quoting == QUOTING_LINES)
        split_lines(buffer_text(content), words);
    else if (expansion->quoting == QUOTING_WINDOWS)
        split_windows(buffer_text(content), &inner);
    else if (is_configuration)
        split_configuration(buffer_text(content), folder, &inner);
    else
        response_split(buffer_text(content), content->length, &inner);
    for (size_t i = 0; i < inner.count; i++) {
        const char *word = inner.items[i];
        const char *nested = *word == '@'                          ? word + 1
                             : text_starts_with(word, "--config=") ? strchr(word, '=') + 1
                                                                   : NULL;
        char *beside = is_configuration && nested ? path_join(folder, nested) : NULL;
        char *reference = beside ? string_format("@%s", beside) : string_copy(word);
        response_expand(expansion, reference, words);
        free(reference);
        free(beside);
    }
    free(folder);
    strings_release(&inner);
}

void response_expand(struct expansion *expansion, const char *word, struct strings *words)
{
    bool may_read = word[0] == '@' && !expansion->failure &&
                    expansion->files.count + expansion->pipes.count < MOST_FILES;
    char *path = may_read ? path_join(expansion->folder, word + 1) : NULL;
    struct buffer content = {0};
    if (path && read_content(expansion, word + 1, path, &content))
        add_content(expansion, path, &content, words);
    else
        strings_add(words, word);
    buffer_release(&content);
    free(path);
}

enum quoting response_quoting(const struct strings *words, enum quoting usual)
{
    if (strings_contain(words, "--rsp-quoting=windows"))
        return QUOTING_WINDOWS;
    return strings_contain(words, "--rsp-quoting=posix") ? QUOTING_GNU : usual;
}
