/* One row for each decision and one column for each element, such as mask[3]. The columns are
 * those of all headers together; a cell that does not apply, or is not known, is empty. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "dump_formats.h"
#include "mlgodb/base/text.h"

/* The columns of one name, and the tensor that fills them under the header in use. */
struct block {
    size_t width;
    const struct tensor_spec *spec;
};

struct state {
    const char *module;
    struct names names;
    struct block *blocks; /* one for each name */
    size_t advice_width;
    size_t score_width;
    const struct schema *schema;
    struct buffer scratch;
};

/* A spreadsheet runs a cell that starts like a formula, even a quoted one; an apostrophe makes it
 * text. Some split lines at semicolons, so a cell with one is quoted too. */
static void append_text(struct state *state, const char *text, struct buffer *out)
{
    buffer_clear(&state->scratch);
    if (text && *text && strchr("=+-@", text[strspn(text, " ")]))
        buffer_append_byte(&state->scratch, '\'');
    text_append_safe(&state->scratch, text ? text : "");
    const char *cell = buffer_text(&state->scratch);
    if (!strpbrk(cell, ",;\"")) {
        buffer_append(out, cell, state->scratch.length);
        return;
    }
    buffer_append_byte(out, '"');
    for (; *cell; cell++)
        buffer_append(out, *cell == '"' ? "\"\"" : cell, *cell == '"' ? 2 : 1);
    buffer_append_byte(out, '"');
}

static void add_text(struct state *state, const char *text, struct buffer *out)
{
    buffer_append_byte(out, ',');
    append_text(state, text, out);
}

static void add_integer(int64_t value, bool known, struct buffer *out)
{
    buffer_append_byte(out, ',');
    if (known)
        number_format(number_from_integer(value), out);
}

static void add_tensor(const struct tensor_spec *spec, const uint8_t *bytes, size_t width,
                       struct buffer *out)
{
    for (size_t i = 0; i < width; i++) {
        char *room = buffer_reserve(out, NUMBER_MAX_TEXT + 2);
        char *at = room;
        *at++ = ',';
        if (spec && bytes && i < spec->count) {
            struct number number = tensor_get(spec, bytes, i);
            /* Unlike a negative number, "-inf" would be taken for a formula. */
            if (number.kind == NUMBER_REAL && number.real == -INFINITY)
                *at++ = '\'';
            at = number_write(number, at);
        }
        buffer_commit(out, (size_t)(at - room));
    }
}

static void add_titles(struct state *state, const char *name, size_t width, struct buffer *out)
{
    for (size_t i = 0; i < width; i++) {
        char *title = width == 1 ? string_copy(name) : string_format("%s[%zu]", name, i);
        add_text(state, title, out);
        free(title);
    }
}

static void widen(size_t *width, const struct tensor_spec *spec)
{
    if (spec && spec->count > *width)
        *width = spec->count;
}

static void add_columns(struct state *state, const struct schema *schema)
{
    for (size_t i = 0; i < schema->feature_count; i++) {
        const struct tensor_spec *spec = &schema->header.features[i];
        widen(&NAMES_ENTRY(&state->names, state->blocks, spec->name, strlen(spec->name))->width,
              spec);
    }
    widen(&state->advice_width, schema->advice);
    widen(&state->score_width, schema->header.score);
}

static bool start(void *data, const struct dump_request *request, struct buffer *out,
                  struct error *error)
{
    (void)error;
    struct state *state = data;
    state->module = request->module;
    state->advice_width = 1;
    for (size_t i = 0; i < request->schema_count; i++)
        if (selection_has_schema(request->selection, request->schemas[i]))
            add_columns(state, request->schemas[i]);

    buffer_append_text(out, state->module ? "module_name," : "");
    buffer_append_text(out, "index,advisor,module,context,observation,"
                            "caller,callee,file,line,column");
    add_titles(state, "default", state->advice_width, out);
    add_titles(state, "advice", state->advice_width, out);
    buffer_append_text(out, ",by");
    add_titles(state, "score", state->score_width, out);
    for (size_t i = 0; i < state->names.count; i++)
        add_titles(state, state->names.items[i].text, state->blocks[i].width, out);
    buffer_append_byte(out, '\n');
    return true;
}

static void use_schema(struct state *state, const struct schema *schema)
{
    state->schema = schema;
    for (size_t i = 0; i < state->names.count; i++)
        state->blocks[i].spec = NULL;
    for (size_t i = 0; i < schema->feature_count; i++) {
        const struct tensor_spec *spec = &schema->header.features[i];
        ptrdiff_t block = names_find(&state->names, spec->name, strlen(spec->name));
        if (block >= 0) /* unless the file has changed since its headers were listed */
            state->blocks[block].spec = spec;
    }
}

static void add(void *data, const struct decision *decision, struct buffer *out)
{
    struct state *state = data;
    const struct schema *schema = decision->schema;
    struct site site = decision->has_site ? decision->site : (struct site){0};
    if (state->schema != schema)
        use_schema(state, schema);

    if (state->module) {
        append_text(state, state->module, out);
        buffer_append_byte(out, ',');
    }
    number_format(number_from_integer(decision->index), out);
    add_text(state, schema->advisor->name, out);
    add_integer(decision->module, true, out);
    add_text(state, decision->context, out);
    add_integer(decision->observation, true, out);
    add_text(state, site.caller, out);
    add_text(state, site.callee, out);
    add_text(state, site.file, out);
    add_integer(site.line, site.file != NULL, out);
    add_integer(site.column, site.file != NULL, out);
    add_tensor(schema->advice, decision->default_advice, state->advice_width, out);
    add_tensor(schema->advice, decision->advice, state->advice_width, out);
    add_text(state, decision->by, out);
    add_tensor(schema->header.score, decision->score, state->score_width, out);
    for (size_t i = 0; i < state->names.count; i++) {
        const struct tensor_spec *spec = state->blocks[i].spec;
        bool known = spec && spec != decision->overwritten;
        add_tensor(spec, known ? decision->features + spec->offset : NULL, state->blocks[i].width,
                   out);
    }
    buffer_append_byte(out, '\n');
}

static void release(void *data)
{
    struct state *state = data;
    names_release(&state->names);
    free(state->blocks);
    buffer_release(&state->scratch);
}

const struct dump_format dump_csv = {
    .name = "csv",
    .state_size = sizeof(struct state),
    .start = start,
    .add = add,
    .release = release,
};
