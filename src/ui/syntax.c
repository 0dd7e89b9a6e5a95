#include "syntax.h"

#include <ctype.h>
#include <string.h>

enum language {
    LANGUAGE_NONE,
    LANGUAGE_C,
    LANGUAGE_CXX,
    LANGUAGE_RUST,
};

enum token {
    TOKEN_PLAIN,
    TOKEN_COMMENT,
    TOKEN_LITERAL,
    TOKEN_KEYWORD,
};

static const unsigned token_styles[] = {[TOKEN_PLAIN] = STYLE_PLAIN,
                                        [TOKEN_COMMENT] = STYLE_DIM,
                                        [TOKEN_LITERAL] = STYLE_GREEN,
                                        [TOKEN_KEYWORD] = STYLE_MAGENTA};

#define C_KEYWORDS                                                                                 \
    " auto bool break case char const continue default do double else enum extern false float "    \
    "for goto if inline int long register restrict return short signed sizeof static struct "      \
    "switch true typedef union unsigned void volatile while "

static const char *const keywords[] = {
    [LANGUAGE_C] = C_KEYWORDS,
    [LANGUAGE_CXX] = C_KEYWORDS "catch class co_await co_return co_yield concept const_cast "
                                "consteval constexpr decltype delete dynamic_cast explicit friend "
                                "mutable namespace new noexcept nullptr operator override private "
                                "protected public reinterpret_cast requires static_assert "
                                "static_cast template this throw try typename using virtual ",
    [LANGUAGE_RUST] = " as async await break const continue crate dyn else enum extern false fn "
                      "for if impl in let loop match mod move mut pub ref return self Self static "
                      "struct super trait true type unsafe use where while "};

static bool is_listed(const char *list, const char *word, size_t length)
{
    for (const char *at = list; length && (at = memmem(at, strlen(at), word, length)); at++)
        if (at[-1] == ' ' && at[length] == ' ')
            return true;
    return false;
}

/* The headers of the C++ library have no extension, and a .h file may be of either language. */
static enum language choose_language(const char *file, const char *text)
{
    const char *dot = strrchr(file, '.');
    if (!dot || strchr(dot, '/'))
        return strstr(text, "namespace") ? LANGUAGE_CXX : LANGUAGE_NONE;
    size_t length = strlen(++dot);
    if (is_listed(" rs ", dot, length))
        return LANGUAGE_RUST;
    if (is_listed(" h inc def ", dot, length))
        return strstr(text, "\nnamespace ") || strstr(text, "\ntemplate") ? LANGUAGE_CXX
                                                                          : LANGUAGE_C;
    if (is_listed(" C c++ cc cpp cppm cu cxx hh hip hpp hxx ii inl ipp mm tcc ", dot, length))
        return LANGUAGE_CXX;
    return is_listed(" c cl i m ", dot, length) ? LANGUAGE_C : LANGUAGE_NONE;
}

void syntax_choose(struct syntax *syntax, const struct source_text *text, const char *file)
{
    if (syntax->text == text)
        return;
    buffer_clear(&syntax->styles);
    syntax->text = text;
    syntax->language = choose_language(file, buffer_text(&text->bytes));
}

void syntax_release(struct syntax *syntax)
{
    buffer_release(&syntax->styles);
}

static bool is_in_word(char character)
{
    return isalnum((unsigned char)character) || character == '_' || character & 0x80;
}

/* Each of these gives the end of what starts at `at`. */

static const char *skip_comment(const char *at, bool nests)
{
    int depth = 1;
    for (at += 2; *at && depth; at++) {
        int step = text_starts_with(at, "*/") ? -1 : nests && text_starts_with(at, "/*");
        depth += step;
        at += step != 0;
    }
    return at;
}

static const char *skip_quoted(const char *at, bool spans_lines)
{
    char quote = *at++;
    while (*at && *at != quote && (spans_lines || *at != '\n'))
        at += *at == '\\' && at[1] ? 2 : 1;
    return at + (*at == quote);
}

/* C++'s R"tag(...)tag" or Rust's r#"..."#, given what follows the letter; NULL if it is neither. */
static const char *skip_raw(const char *at, enum language language)
{
    bool rust = language == LANGUAGE_RUST;
    size_t length = rust ? strspn(at, "#") : *at == '"' ? strcspn(at + 1, "( \n") : 0;
    if (rust ? at[length] != '"' : *at != '"' || at[length + 1] != '(')
        return NULL;
    for (const char *end = at + length + 1; (end = strchr(end, rust ? '"' : ')')); end++)
        if (strncmp(end + 1, rust ? at : at + 1, length) == 0 && (rust || end[length + 1] == '"'))
            return end + length + (rust ? 1 : 2);
    return NULL;
}

static const char *read_word(const char *at, enum language language, enum token *token)
{
    bool number = isdigit((unsigned char)*at);
    const char *end = at + 1;
    while (is_in_word(*end) || (number && *end == '\'' && is_in_word(end[1])))
        end++;
    size_t length = (size_t)(end - at);
    const char *prefixes = language == LANGUAGE_RUST ? " r br cr " : " R LR uR UR u8R ";
    const char *raw = is_listed(prefixes, at, length) ? skip_raw(end, language) : NULL;
    if (raw || number)
        *token = TOKEN_LITERAL;
    else if (*at == '#' || is_listed(keywords[language], at, length))
        *token = TOKEN_KEYWORD;
    return raw ? raw : end;
}

/* In Rust an apostrophe also starts a lifetime. */
static bool starts_character(const char *at, enum language language)
{
    uint32_t character = 0;
    return language != LANGUAGE_RUST || at[1] == '\\' ||
           at[1 + text_decode(at + 1, strnlen(at + 1, 4), &character)] == '\'';
}

static const char *read_token(const char *at, enum language language, enum token *token)
{
    bool rust = language == LANGUAGE_RUST;
    if (language == LANGUAGE_NONE)
        return at + 1;
    if (text_starts_with(at, "//") || text_starts_with(at, "/*")) {
        *token = TOKEN_COMMENT;
        return at[1] == '/' ? at + strcspn(at, "\n") : skip_comment(at, rust);
    }
    if (*at == '"' || (*at == '\'' && starts_character(at, language))) {
        *token = TOKEN_LITERAL;
        return skip_quoted(at, rust && *at == '"');
    }
    return is_in_word(*at) || (*at == '#' && !rust) ? read_word(at, language, token) : at + 1;
}

/* Gives a line's bytes, and the token of each. */
static const char *read_line(struct syntax *syntax, int64_t number, size_t *size,
                             const char **tokens)
{
    const char *start = syntax->text->bytes.data;
    const char *bytes = source_line(syntax->text, number, size);
    size_t offset = *size ? (size_t)(bytes - start) : 0;
    while (syntax->styles.length < offset + *size) {
        const char *at = start + syntax->styles.length;
        enum token token = TOKEN_PLAIN;
        size_t length = (size_t)(read_token(at, syntax->language, &token) - at);
        memset(buffer_reserve(&syntax->styles, length), (int)token, length);
        buffer_commit(&syntax->styles, length);
    }
    *tokens = buffer_text(&syntax->styles) + offset;
    return bytes;
}

void syntax_draw(struct syntax *syntax, int64_t number, struct line *line)
{
    size_t size = 0;
    const char *tokens = NULL;
    const char *bytes = read_line(syntax, number, &size, &tokens);
    for (size_t start = 0, end = 0; start < size; start = end) {
        while (end < size && tokens[end] == tokens[start])
            end++;
        line_add_bytes(line, token_styles[(int)tokens[start]], bytes + start, end - start);
    }
}

int64_t syntax_find_end(struct syntax *syntax, int64_t first)
{
    int depth = 0;
    bool opened = false;
    for (int64_t number = first; (uint64_t)number <= syntax->text->count; number++) {
        size_t size = 0;
        const char *tokens = NULL;
        const char *bytes = read_line(syntax, number, &size, &tokens);
        bool closed = false;
        for (size_t i = 0; i < size; i++) {
            if (tokens[i] != TOKEN_PLAIN)
                continue;
            depth += (bytes[i] == '{') - (bytes[i] == '}');
            opened |= bytes[i] == '{';
            closed |= bytes[i] == '}' || (bytes[i] == ';' && opened);
        }
        if (closed && depth <= 0)
            return number;
    }
    return first;
}
