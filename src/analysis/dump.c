#include <stdlib.h>
#include <string.h>

#include "dump_formats.h"
#include "mlgodb/wire/json.h"

enum {
    PIECE = 64 << 10
};

struct dump {
    const struct dump_request *request;
    void *state;
    struct buffer heading; /* that was written */
    struct buffer out;
};

struct json_state {
    const char *module;
};

static bool start_json(void *state, const struct dump_request *request, struct buffer *out,
                       struct error *error)
{
    (void)out, (void)error;
    ((struct json_state *)state)->module = request->module;
    return true;
}

static void add_json_line(void *state, const struct decision *decision, struct buffer *out)
{
    const char *module = ((const struct json_state *)state)->module;
    decision_format_json(decision, out);
    if (module) {
        buffer_truncate(out, out->length - strlen("}"));
        buffer_append_text(out, ",\"module_name\":");
        json_append_string(out, module);
        buffer_append_byte(out, '}');
    }
    buffer_append_byte(out, '\n');
}

static const struct dump_format dump_jsonl = {
    .name = "jsonl",
    .state_size = sizeof(struct json_state),
    .start = start_json,
    .add = add_json_line,
};

const struct dump_format *dump_format_find(const char *name)
{
    static const struct dump_format *const formats[] = {&dump_text, &dump_jsonl, &dump_csv,
                                                        &dump_log};
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (strcmp(formats[i]->name, name) == 0)
            return formats[i];
    return NULL;
}

static bool flush(struct dump *dump, struct error *error)
{
    const struct dump_request *request = dump->request;
    bool written = request->write(request->data, buffer_text(&dump->out), dump->out.length, error);
    buffer_clear(&dump->out);
    return written;
}

static bool add(void *data, const struct decision *decision, struct error *error)
{
    struct dump *dump = data;
    dump->request->format->add(dump->state, decision, &dump->out);
    return dump->out.length < PIECE || flush(dump, error);
}

struct dump *dump_new(const struct dump_request *request)
{
    return memory_copy(&(struct dump){.request = request}, sizeof(struct dump));
}

void dump_free(struct dump *dump)
{
    buffer_release(&dump->heading);
    buffer_release(&dump->out);
    free(dump);
}

/* Only the first heading stays in the output. */
static bool share_heading(struct dump *dump, bool *misfit, struct error *error)
{
    if (dump->heading.length == 0) {
        buffer_assign(&dump->heading, buffer_text(&dump->out), dump->out.length);
        return true;
    }
    *misfit = dump->out.length > 0 && strcmp(dump->out.data, dump->heading.data) != 0;
    buffer_clear(&dump->out);
    return !*misfit ||
           FAIL(error, "a training log has one header, and the modules before it have another");
}

bool dump_write(struct dump *dump, bool *misfit, struct error *error)
{
    const struct dump_request *request = dump->request;
    const struct dump_format *format = request->format;
    *misfit = false;
    dump->state = memory_allocate(1, format->state_size);
    bool fine = format->start(dump->state, request, &dump->out, error) &&
                share_heading(dump, misfit, error) &&
                selection_visit(request->selection, add, dump, error) && flush(dump, error);
    if (format->release)
        format->release(dump->state);
    free(dump->state);
    return fine;
}
