#include "mlgodb/trace/call_code.h"

#include <stdlib.h>
#include <string.h>

#include "mlgodb/base/text.h"
#include "subject_reader.h"

static const char *const parts[COST_PARTS][2] = {
    [COST_INSTRUCTIONS] = {"instructions", "the callee's instructions"},
    [COST_CALL] = {"call", "the call and its arguments, which go away"},
    [COST_BONUS] = {"last call", "the bonus for the last call of a local function"},
    [COST_REST] = {"other", "what LLVM does not itemise, such as loops at -Oz"},
};

const char *cost_part_name(enum cost_part part)
{
    return parts[part][0];
}

const char *cost_part_meaning(enum cost_part part)
{
    return parts[part][1];
}

/* LLVM prints a comment above each instruction, as in
 *     ; cost before = 0, cost after = 5, ..., cost delta = 5, simplified to i32 7 */
static bool read_comment(const char *text, struct ir_line *next)
{
    static const char delta[] = ", cost delta = ";
    static const char simplified[] = ", simplified to ";
    bool skipped = text_starts_with(text, "; No analysis for the instruction");
    const char *cost = text_starts_with(text, "; cost before = ") ? strstr(text, delta) : NULL;
    if (!skipped && !cost)
        return false;
    const char *value = strstr(text, simplified);
    long long number = cost ? strtoll(cost + strlen(delta), NULL, 10) : 0;
    *next = (struct ir_line){.role = skipped ? LINE_UNREACHED : LINE_COSTED,
                             .cost = number >= INT32_MIN && number <= INT32_MAX ? number : 0,
                             .folds_to = value ? value + strlen(simplified) : NULL};
    return true;
}

/* A value that is an instruction is printed whole. */
static const char *shorten_value(struct subject_reader *reader, const char *value)
{
    if (!value)
        return NULL;
    value += strspn(value, " ");
    const char *definition = *value == '%' ? strstr(value, " = ") : NULL;
    char *name = string_copy_part(value, definition ? (size_t)(definition - value) : strlen(value));
    const char *kept = subject_reader_keep(reader, name);
    free(name);
    return kept;
}

/* Takes the lines from "define" to the closing brace. */
static struct ir_function read_function(struct subject_reader *reader, const char *text,
                                        int64_t call_line)
{
    size_t most = 1;
    for (const char *at = text; (at = strchr(at, '\n')); at++)
        most++;
    struct ir_function function = {
        .lines = subject_reader_allocate(reader, most, sizeof *function.lines)};
    char *rest = memcpy(subject_reader_allocate(reader, strlen(text) + 1, 1), text, strlen(text));
    struct ir_line next = {0};
    int64_t number = 0;
    for (char *line; (line = strsep(&rest, "\n")); number++) {
        if ((!function.count && !text_starts_with(line, "define ")) || read_comment(line, &next))
            continue;
        next.text = line;
        next.folds_to = shorten_value(reader, next.folds_to);
        if (number == call_line)
            next.role = LINE_CALL;
        function.lines[function.count++] = next;
        next = (struct ir_line){0};
        if (strcmp(line, "}") == 0)
            break;
    }
    return function;
}

/* In a block that can run, LLVM passes over only what is free, such as an assumption. */
static void settle_block(struct ir_line *first, const struct ir_line *end)
{
    bool runs = false;
    for (const struct ir_line *line = first; line < end; line++)
        runs |= line->role == LINE_COSTED;
    for (struct ir_line *line = first; runs && line < end; line++)
        if (line->role == LINE_UNREACHED)
            line->role = LINE_COSTED;
}

static void add_up(struct call_code *code)
{
    struct ir_line *lines = code->callee.lines;
    for (size_t first = 0, i = 0; i <= code->callee.count; i++) {
        if (i == code->callee.count || !*lines[i].text) {
            settle_block(lines + first, lines + i);
            first = i;
        }
    }
    for (size_t i = 0; i < code->callee.count; i++) {
        code->parts[COST_INSTRUCTIONS] += lines[i].cost;
        code->folded += lines[i].folds_to != NULL;
        code->unreached += lines[i].role == LINE_UNREACHED;
    }
    code->parts[COST_REST] = code->cost - code->parts[COST_INSTRUCTIONS] - code->parts[COST_CALL] -
                             code->parts[COST_BONUS];
}

static struct call_code *finish(struct subject_reader *reader, struct call_code *code)
{
    code->storage = subject_reader_finish(reader);
    return code->storage ? memory_copy(code, sizeof *code) : NULL;
}

struct call_code *call_code_parse(const char *text, size_t length, struct error *error)
{
    struct subject_reader reader = subject_reader_start(text, length, error);
    json_t *root = reader.root;
    struct call_code code = {.is_exact = true};
    const char *callee = subject_read_text(&reader, root, "callee", KEY_REQUIRED);
    const char *caller = subject_read_text(&reader, root, "caller", KEY_REQUIRED);
    int64_t call_line = subject_read_count(&reader, root, "call_line", KEY_REQUIRED);
    code.has_cost = subject_read_integer(&reader, root, "cost", &code.cost);
    subject_read_integer(&reader, root, "threshold", &code.threshold);
    subject_read_integer(&reader, root, "call_cost", &code.parts[COST_CALL]);
    subject_read_integer(&reader, root, "last_call_bonus", &code.parts[COST_BONUS]);
    code.parts[COST_CALL] *= -1;
    code.parts[COST_BONUS] *= -1;
    if (!reader.failed) {
        code.callee = read_function(&reader, callee, -1);
        code.caller = read_function(&reader, caller, call_line);
        add_up(&code);
    }
    return finish(&reader, &code);
}

struct call_code *call_code_from_dump(const char *callee, const char *caller)
{
    struct subject_reader reader = subject_reader_start("{}", 2, NULL);
    struct call_code code = {.callee = read_function(&reader, callee, -1)};
    code.caller = read_function(&reader, caller, -1);
    return finish(&reader, &code);
}

void call_code_free(struct call_code *code)
{
    if (code)
        subject_storage_free(code->storage);
    free(code);
}
