#include "ir_calls.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "mlgodb/base/text.h"

/* A location, a scope or a file. Whatever it lacks is -1. */
struct ir_node {
    int64_t line;
    int64_t column;
    int64_t scope;
    int64_t file;
    int64_t inlined_at;
    const char *name; /* a file's, or a function's symbol */
    bool is_function;
};

/* Reads a name, which may be quoted, and returns what follows it. */
static const char *read_name(const char *at, struct buffer *name)
{
    buffer_clear(name);
    if (*at != '"') {
        for (; isalnum((unsigned char)*at) || (*at && strchr("-$._", *at)); at++)
            buffer_append_byte(name, *at);
        return at;
    }
    for (at += text_starts_with(at, "\"\\01") ? 4 : 1; *at && *at != '"'; at++) {
        if (*at == '\\' && isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2])) {
            buffer_append_byte(name, (char)strtol((char[]){at[1], at[2], '\0'}, NULL, 16));
            at += 2;
        } else {
            at += text_starts_with(at, "\\\\");
            buffer_append_byte(name, *at);
        }
    }
    return at + (*at == '"');
}

/* Finds the first name that a list of arguments follows. Returns its sigil, or 0. */
static char find_function(const char *at, struct buffer *name)
{
    while (*(at += strcspn(at, "@%"))) {
        char sigil = *at;
        at = read_name(at + 1, name);
        if (*at == '(')
            return sigil;
    }
    return 0;
}

static int64_t number_after(const char *line, const char *key)
{
    const char *at = strstr(line, key);
    return at ? strtoll(at + strlen(key), NULL, 10) : -1;
}

/* What follows the opcode of a call, or NULL for any other instruction. */
static const char *skip_opcode(const char *at, struct buffer *scratch, bool *invokes)
{
    static const char *const opcodes[] = {"invoke ", "call ", "tail call ", "musttail call ",
                                          "notail call "};
    at += strspn(at, " ");
    if (*at == '%') {
        at = read_name(at + 1, scratch);
        at += strspn(at, " =");
    }
    for (size_t i = 0; i < COUNT_OF(opcodes); i++) {
        if (text_starts_with(at, opcodes[i])) {
            *invokes = i == 0;
            return at + strlen(opcodes[i]);
        }
    }
    return NULL;
}

static void read_instruction(struct ir_calls *calls, const char *line, struct buffer *name)
{
    if (calls->invoking)
        calls->pending.items[calls->pending.count - 1].index = number_after(line, ", !dbg !");
    calls->invoking = false;
    bool invokes = false;
    const char *rest = skip_opcode(line, name, &invokes);
    if (!rest || strstr(rest, " asm "))
        return;
    char sigil = find_function(rest, name);
    if (!sigil || text_starts_with(buffer_text(name), "llvm."))
        return;
    fates_add(&calls->pending,
              (struct fate){.site = {.caller = calls->caller.data,
                                     .callee = sigil == '@' ? buffer_text(name) : NULL},
                            .index = number_after(rest, ", !dbg !")});
    calls->invoking = invokes;
}

static const char *text_after(struct ir_calls *calls, const char *line, const char *key,
                              struct buffer *text)
{
    const char *at = strstr(line, key);
    if (!at)
        return NULL;
    read_name(at + strlen(key), text);
    return names_intern(&calls->pending.strings, buffer_text(text));
}

static void read_node(struct ir_calls *calls, const char *line, struct buffer *text)
{
    bool is_function = strstr(line, " !DISubprogram(") != NULL;
    if (!is_function && !strstr(line, " !DILocation(") && !strstr(line, " !DILexicalBlock") &&
        !strstr(line, " !DIFile("))
        return;
    const char *name = text_after(calls, line, is_function ? "linkageName: " : "filename: ", text);
    int64_t number = strtoll(line + 1, NULL, 10);
    *NAMES_ENTRY(&calls->numbers, calls->nodes, &number, sizeof number) =
        (struct ir_node){.line = number_after(line, "(line: "),
                         .column = number_after(line, "column: "),
                         .scope = number_after(line, "scope: !"),
                         .file = number_after(line, "file: !"),
                         .inlined_at = number_after(line, "inlinedAt: !"),
                         .name = name ? name : text_after(calls, line, "(name: ", text),
                         .is_function = is_function};
}

static const struct ir_node *find_node(const struct ir_calls *calls, int64_t number)
{
    ptrdiff_t at = names_find(&calls->numbers, &number, sizeof number);
    return at < 0 ? NULL : &calls->nodes[at];
}

/* Whether the call came here with the callee's own body. LLVM does not follow such a cycle. */
static bool came_with(const struct ir_calls *calls, const struct ir_node *place, const char *callee)
{
    size_t steps = calls->numbers.count;
    for (; place && place->inlined_at >= 0 && steps--;
         place = find_node(calls, place->inlined_at)) {
        const struct ir_node *scope = place;
        for (size_t left = calls->numbers.count; scope && !scope->is_function && left--;)
            scope = find_node(calls, scope->scope);
        if (scope && scope->name && strcmp(scope->name, callee) == 0)
            return true;
    }
    return false;
}

static bool holds(const struct names *names, const char *name)
{
    return names_find(names, name, strlen(name)) >= 0;
}

static void resolve(struct ir_calls *calls, struct fate fate)
{
    const struct ir_node *place = find_node(calls, fate.index);
    const struct ir_node *scope = place ? find_node(calls, place->scope) : NULL;
    const struct ir_node *file = scope ? find_node(calls, scope->file) : NULL;
    if (file) {
        fate.site.file = file->name;
        fate.site.line = place->line;
        fate.site.column = place->column < 0 ? 0 : place->column;
    }
    const char *callee = fate.site.callee;
    fate.index = -1;
    fate.kind = !callee                           ? FATE_INDIRECT
                : holds(&calls->declared, callee) ? FATE_UNDEFINED
                                                  : FATE_UNKNOWN;
    if (fate.kind == FATE_UNKNOWN && !holds(&calls->defined, callee))
        fate.site.reason = "the callee is an alias or an ifunc";
    else if (fate.kind == FATE_UNKNOWN && came_with(calls, place, callee))
        fate.site.reason = "recursive";
    if (fate.site.reason)
        fate.kind = FATE_IMPOSSIBLE;
    fates_add(&calls->found, fate);
}

void ir_calls_end(struct ir_calls *calls)
{
    for (size_t i = 0; i < calls->pending.count; i++)
        resolve(calls, calls->pending.items[i]);
    fates_release(&calls->pending);
    names_release(&calls->defined);
    names_release(&calls->declared);
    names_release(&calls->numbers);
    free(calls->nodes);
    calls->nodes = NULL;
    calls->invoking = false;
}

static void read_line(struct ir_calls *calls, const char *line)
{
    struct buffer name = {0};
    if (text_starts_with(line, "; ModuleID = "))
        ir_calls_end(calls);
    else if (text_starts_with(line, "define ") && find_function(line, &calls->caller))
        names_intern(&calls->defined, buffer_text(&calls->caller));
    else if (text_starts_with(line, "declare ") && find_function(line, &name))
        names_intern(&calls->declared, buffer_text(&name));
    else if (*line == '}')
        buffer_clear(&calls->caller);
    else if (*line == ' ' && calls->caller.length)
        read_instruction(calls, line, &name);
    else if (*line == '!' && isdigit((unsigned char)line[1]))
        read_node(calls, line, &name);
    buffer_release(&name);
}

void ir_calls_feed(struct ir_calls *calls, const char *bytes, size_t size)
{
    for (const char *newline; (newline = memchr(bytes, '\n', size));) {
        size_t length = (size_t)(newline - bytes);
        buffer_append(&calls->line, bytes, length);
        read_line(calls, buffer_text(&calls->line));
        buffer_clear(&calls->line);
        bytes += length + 1;
        size -= length + 1;
    }
    buffer_append(&calls->line, bytes, size);
}

void ir_calls_release(struct ir_calls *calls)
{
    ir_calls_end(calls);
    fates_release(&calls->found);
    buffer_release(&calls->line);
    buffer_release(&calls->caller);
}
