#include "mlgodb/compiler/tool/linking.h"

#include <stdlib.h>
#include <string.h>

#include "mlgodb/base/file.h"
#include "mlgodb/base/text.h"
#include "mlgodb/compiler/tool/object.h"

#define PROGRAM "linked"

enum {
    LINES_SHOWN = 3
};

/* A linker names the cause first, and its driver ends by saying only that it failed. */
static bool check_status(const struct capture *capture, struct error *error)
{
    if (capture->timed_out)
        return FAIL(error, "it ran out of time");
    if (capture->status == 0)
        return true;
    struct buffer first = {0};
    const char *line = buffer_text(&capture->err);
    for (int shown = 0; *line && shown < LINES_SHOWN; shown++) {
        size_t length = strcspn(line, "\n");
        buffer_append_text(&first, shown ? " " : ": ");
        text_append_safe_lines(&first, line, length);
        line += length + strspn(line + length, "\n");
    }
    error_set(error, "it ended with status %d%s", capture->status, buffer_text(&first));
    buffer_release(&first);
    return false;
}

static bool measure(const char *path, struct outcome *program, struct error *error)
{
    if (!file_exists(path))
        return FAIL(error, "it wrote nothing; it is run as COMMAND OBJECT... -o FILE");
    return object_measure_elf(path, program) || FAIL(error, "what it wrote is not an ELF file");
}

static void on_linked(void *data)
{
    struct linking *linking = data;
    char *path = path_join(linking->scratch.path, PROGRAM);
    struct outcome *program = outcome_new();
    if (check_status(&linking->capture, &linking->failure) &&
        measure(path, program, &linking->failure)) {
        linking->program = program;
    } else {
        error_prefix(&linking->failure, "the link command failed");
        outcome_free(program);
    }
    free(path);
    scratch_release(&linking->scratch);
    if (linking->done)
        linking->done(linking->data);
}

bool linking_start(struct linking *linking, struct loop *loop, const struct link_recipe *link,
                   const struct strings *own, double timeout, loop_callback *done, void *data,
                   struct error *error)
{
    *linking = (struct linking){.done = done, .data = data};
    if (!scratch_make(&linking->scratch, error))
        return false;
    const struct strings *objects = &link->objects;
    struct strings command = {0};
    char *line = string_format("%s \"$@\"", link->command);
    strings_add_shell(&command, line, NULL);
    free(line);
    if (own && !strings_contain(objects, LINK_OWN_OBJECT))
        strings_add_all(&command, own);
    for (size_t i = 0; i < objects->count; i++) {
        if (strcmp(objects->items[i], LINK_OWN_OBJECT) != 0)
            strings_add(&command, objects->items[i]);
        else if (own)
            strings_add_all(&command, own);
    }
    strings_add(&command, "-o");
    strings_add_format(&command, "%s/" PROGRAM, linking->scratch.path);
    struct child_options options = {.command = &command, .folder = link->folder};
    bool started =
        capture_start(&linking->capture, loop, &options, timeout, on_linked, linking, error);
    strings_release(&command);
    if (!started)
        linking_release(linking);
    return started || FAIL_PREFIX(error, "the link command failed");
}

void linking_release(struct linking *linking)
{
    capture_release(&linking->capture);
    scratch_release(&linking->scratch);
    outcome_free(linking->program);
    *linking = (struct linking){0};
}
