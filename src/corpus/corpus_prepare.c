/* From a module to the command that compiles it. */
#include "corpus_module.h"

#include <stdlib.h>
#include <string.h>

#include "bitcode.h"
#include "mlgodb/base/file.h"

struct preparation {
    const struct module *module;
    struct recording *recording;
    struct bitcode *bitcode;
    struct timer timer; /* reports what was known at once */
    bool failed;
    struct error failure;
    preparation_callback *done;
    void *data;
};

static bool starting_flags(const struct corpus *corpus, const struct module *module,
                           struct strings *flags, struct error *error)
{
    if (corpus->options.override.count)
        strings_add_all(flags, &corpus->options.override);
    else if (module->kind == MODULE_DESCRIBED)
        return description_flags(module, flags, error);
    else if (module->kind == MODULE_ENTRY)
        strings_add_all(flags, &module->flags);
    else
        strings_add(flags, "-Oz");
    return true;
}

static bool add_compiler_and_flags(const struct corpus *corpus, const struct module *module,
                                   struct strings *command, struct error *error)
{
    struct strings flags = {0};
    bool made = starting_flags(corpus, module, &flags, error);
    if (module->kind == MODULE_DESCRIBED)
        description_clean(&flags);
    const char *input = module->kind == MODULE_ENTRY ? module->path : NULL;
    made = made && flag_edits_apply(&corpus->options.edits, &flags, input, error);
    strings_add(command, corpus->compiler ? corpus->compiler : module->compiler);
    strings_add_all(command, &flags);
    strings_release(&flags);
    return made;
}

static void add_ir(struct strings *command, const struct module *module, const char *ir)
{
    if (!strings_contain(command, "-cc1")) {
        strings_add(command, "-c");
        strings_add(command, "-Qunused-arguments");
    }
    strings_add(command, "-x");
    strings_add(command, "ir");
    strings_add(command, ir);
    if (module->thinlto) {
        strings_add_format(command, "-fthinlto-index=%s.thinlto.bc", module->path);
        strings_add(command, "-mllvm");
        strings_add(command, "-thinlto-assume-merged");
    }
    const char *base = path_base(module->path);
    const char *extension = strrchr(base, '.');
    strings_add(command, "-o");
    strings_add_format(command, "%s%.*s.o", *base == '-' ? "./" : "",
                       (int)(extension ? (size_t)(extension - base) : strlen(base)), base);
}

static void on_bitcode(void *data, const char *path, const struct error *failure)
{
    struct preparation *preparation = data;
    if (path)
        add_ir(&preparation->recording->command, preparation->module, path);
    preparation->done(preparation->data, failure);
}

static bool complete_command(struct preparation *preparation, const struct corpus *corpus,
                             struct loop *loop)
{
    const struct module *module = preparation->module;
    struct strings *command = &preparation->recording->command;
    if (module->kind == MODULE_SOURCE) {
        struct bitcode_request request = {.loop = loop,
                                          .launcher = &preparation->recording->launcher,
                                          .command = command,
                                          .source = module->path,
                                          .timeout = corpus->options.timeout,
                                          .done = on_bitcode,
                                          .data = preparation};
        preparation->bitcode = bitcode_start(&request, &preparation->failure);
        return preparation->bitcode != NULL;
    }
    if (module->kind != MODULE_ENTRY) {
        char *ir = string_format("%s%s", module->path, module->kind == MODULE_IR ? "" : ".bc");
        add_ir(command, module, ir);
        free(ir);
    } else if (corpus->options.override.count) {
        strings_add(command, "-c");
        strings_add(command, module->path);
    }
    return true;
}

static void report(void *data)
{
    struct preparation *preparation = data;
    struct error failure = preparation->failure;
    preparation->done(preparation->data, preparation->failed ? &failure : NULL);
}

struct preparation *corpus_prepare(const struct corpus *corpus, size_t module,
                                   struct recording *recording, struct loop *loop,
                                   preparation_callback *done, void *data)
{
    struct preparation *preparation = memory_allocate(1, sizeof *preparation);
    preparation->module = &corpus->modules[module];
    preparation->recording = recording;
    preparation->done = done;
    preparation->data = data;

    strings_release(&recording->command);
    free(recording->folder);
    recording->folder = string_copy(preparation->module->folder);
    preparation->failed = !add_compiler_and_flags(corpus, preparation->module, &recording->command,
                                                  &preparation->failure) ||
                          !complete_command(preparation, corpus, loop);
    if (!preparation->bitcode)
        timer_start(&preparation->timer, loop, 0, report, preparation);
    return preparation;
}

void preparation_free(struct preparation *preparation)
{
    if (!preparation)
        return;
    timer_stop(&preparation->timer);
    bitcode_free(preparation->bitcode);
    free(preparation);
}
