#include "ir_text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "mlgodb/base/text.h"

static const char *next_line(const char *line)
{
    line += strcspn(line, "\n");
    return line + (*line == '\n');
}

/* A name is bare, or quoted with \XX for odd bytes. A leading \01 only says not to mangle it. */
static bool defines(const char *line, const char *name)
{
    const char *at = line + strcspn(line, "@\n");
    if (!text_starts_with(line, "define ") || *at++ != '@')
        return false;
    int end = *at == '"' ? *at++ : '(';
    at += text_starts_with(at, "\\01") ? 3 : 0;
    name += *name == '\1';
    for (; *at && *at != end; name++) {
        char byte = *at++;
        if (byte == '\\' && isxdigit((unsigned char)at[0]) && isxdigit((unsigned char)at[1])) {
            byte = (char)strtol((char[]){at[0], at[1], '\0'}, NULL, 16);
            at += 2;
        } else if (byte == '\\' && *at == '\\') {
            at++;
        }
        if (!*name || byte != *name)
            return false;
    }
    return !*name;
}

bool ir_text_find_function(const char *module, const char *name, struct buffer *out)
{
    const char *line = module;
    while (*line && !defines(line, name))
        line = next_line(line);
    const char *end = strstr(line, "\n}\n");
    if (end)
        buffer_append(out, line, (size_t)(end - line) + strlen("\n}\n"));
    return end != NULL;
}

/* The first block may have no label, but an empty line comes before each of the others. */
int64_t ir_text_count_blocks(const char *function)
{
    int64_t count = 1;
    for (const char *line = function; *line; line = next_line(line))
        count += *line == '\n';
    return count;
}
