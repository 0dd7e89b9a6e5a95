#include <stdlib.h>
#include <string.h>

#include "dump_formats.h"

enum {
    PIECE = 64 << 10
};

struct dump {
    const struct dump_request *request;
    void *state;
    struct buffer out;
};

static void add_json_line(void *state, const struct decision *decision, struct buffer *out)
{
    (void)state;
    decision_format_json(decision, out);
    buffer_append_byte(out, '\n');
}

static const struct dump_format dump_jsonl = {.name = "jsonl", .add = add_json_line};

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

bool dump_write(const struct dump_request *request, struct error *error)
{
    const struct dump_format *format = request->format;
    struct dump dump = {.request = request, .state = memory_allocate(1, format->state_size + 1)};
    bool fine = (!format->start || format->start(dump.state, request, &dump.out, error)) &&
                selection_visit(request->selection, add, &dump, error) && flush(&dump, error);
    if (format->release)
        format->release(dump.state);
    free(dump.state);
    buffer_release(&dump.out);
    return fine;
}
