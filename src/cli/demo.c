#include <stdlib.h>
#include <string.h>

#include "debugger.h"
#include "mlgodb/base/file.h"
#include "mlgodb/compiler/tool/tool.h"

/* The examples lie in the program, so that the demo needs no installed file and no system header.
 */
static const char bitmap[] =
    "/* Reads the header of a BMP image. Can you make it smaller than LLVM does?\n"
    " * y and n answer, Space accepts, u steps back, w shows what a choice costs. */\n"
    "struct reader {\n"
    "    const unsigned char *at, *end;\n"
    "    int failed;\n"
    "};\n"
    "\n"
    "struct image {\n"
    "    int width, height, depth, stride;\n"
    "    unsigned offset;\n"
    "};\n"
    "\n"
    "void complain(const char *why);\n"
    "\n"
    "static int fail(struct reader *in, const char *why)\n"
    "{\n"
    "    if (!in->failed)\n"
    "        complain(why);\n"
    "    in->failed = 1;\n"
    "    return 0;\n"
    "}\n"
    "\n"
    "static int get8(struct reader *in)\n"
    "{\n"
    "    return in->at < in->end ? *in->at++ : fail(in, \"too short\");\n"
    "}\n"
    "\n"
    "static int get16(struct reader *in)\n"
    "{\n"
    "    int low = get8(in);\n"
    "    return low | get8(in) << 8;\n"
    "}\n"
    "\n"
    "static unsigned get32(struct reader *in)\n"
    "{\n"
    "    unsigned low = get16(in);\n"
    "    return low | (unsigned)get16(in) << 16;\n"
    "}\n"
    "\n"
    "static void skip(struct reader *in, int count)\n"
    "{\n"
    "    while (count-- > 0)\n"
    "        get8(in);\n"
    "}\n"
    "\n"
    "static int magnitude(int value)\n"
    "{\n"
    "    return value < 0 ? -value : value;\n"
    "}\n"
    "\n"
    "static int round_up(int value, int unit)\n"
    "{\n"
    "    return unit > 1 ? (value + unit - 1) / unit * unit : value;\n"
    "}\n"
    "\n"
    "static int read_info(struct reader *in, struct image *out)\n"
    "{\n"
    "    int old = get32(in) == 12;\n"
    "    out->width = old ? get16(in) : (int)get32(in);\n"
    "    out->height = magnitude(old ? get16(in) : (int)get32(in));\n"
    "    if (get16(in) != 1)\n"
    "        return fail(in, \"more than one plane\");\n"
    "    out->depth = get16(in);\n"
    "    out->stride = round_up(round_up(out->width * out->depth, 8) / 8, 4);\n"
    "    return !in->failed;\n"
    "}\n"
    "\n"
    "int read_header(const unsigned char *bytes, int size, struct image *out)\n"
    "{\n"
    "    struct reader in = {bytes, bytes + size, 0};\n"
    "    if (get8(&in) != 'B' || get8(&in) != 'M')\n"
    "        return fail(&in, \"not a BMP image\");\n"
    "    skip(&in, 8);\n"
    "    out->offset = get32(&in);\n"
    "    return read_info(&in, out);\n"
    "}\n";

static const char measure[] =
    "/* Sums up the samples that lie in a range. Can you spill less than LLVM does?\n"
    " * S lists the spills, Enter goes to the cause of one, w scores the alternatives. */\n"
    "void measure(const long *samples, long count, long low, long high, long *out)\n"
    "{\n"
    "    long sum = 0, squares = 0, least = high, most = low;\n"
    "    long previous = 0, rises = 0, mean = 0;\n"
    "    for (long i = 0; i < count; i++) {\n"
    "        long x = samples[i];\n"
    "        if (x < low || x > high)\n"
    "            continue;\n"
    "        sum += x;\n"
    "        squares += x * x;\n"
    "        least = x < least ? x : least;\n"
    "        most = x > most ? x : most;\n"
    "        rises += x > previous;\n"
    "        mean += (x - mean) / (i + 1);\n"
    "        previous = x;\n"
    "    }\n"
    "    out[0] = sum;\n"
    "    out[1] = squares;\n"
    "    out[2] = least;\n"
    "    out[3] = most;\n"
    "    out[4] = rises;\n"
    "    out[5] = mean;\n"
    "}\n";

struct example {
    const char *name;
    const char *file;
    const char *source;
    const char *flags;
    const char *advisors; /* unless the user names some; NULL for the usual */
    const char *report;   /* the last command of the tour that is given without a terminal */
};

static const struct example examples[] = {
    {.name = "inliner",
     .file = "bitmap.c",
     .source = bitmap,
     .flags = "-Oz -c",
     .report = "info checkpoints"},
    {.name = "allocator",
     .file = "measure.c",
     .source = measure,
     .flags = "-O2 -c",
     .advisors = "evict",
     .report = "info spills"},
};

/* The folder lasts, so that the demo's trace replays with its source. */
static char *write_example(const struct example *example, struct error *error)
{
    char *cache = folder_for_user_anywhere("XDG_CACHE_HOME", ".cache", NULL, error);
    char *folder = cache ? path_join(cache, "demo") : NULL;
    char *path = path_join(folder, example->file);
    if (!folder || !folder_make(folder, 0700, error) ||
        !file_replace(path, example->source, strlen(example->source), error)) {
        free(folder);
        folder = NULL;
    }
    free(path);
    free(cache);
    return folder;
}

static void add_option(struct arguments *arguments, const struct option_spec *spec,
                       const char *value)
{
    arguments->options[arguments->option_count++] =
        (struct given_option){.spec = spec, .value = value};
}

static int host(const struct arguments *given, const struct example *example, const char *folder)
{
    const char *const tour[] = {"continue", "info size", example->report};
    struct arguments arguments = {
        .subcommand = given->subcommand,
        .options =
            memory_allocate(given->option_count + 2 + COUNT_OF(tour), sizeof *given->options)};
    for (size_t i = 0; i < given->option_count; i++)
        add_option(&arguments, given->options[i].spec, given->options[i].value);
    if (example->advisors && !arguments_have(given, "advisor"))
        add_option(&arguments, &option_advisor, example->advisors);
    if (!debugger_has_terminal() && !arguments_have(given, "batch")) {
        add_option(&arguments, &option_batch, NULL);
        for (size_t i = 0; i < COUNT_OF(tour); i++)
            add_option(&arguments, &option_execute, tour[i]);
    }
    char *clang = tool_newest_clang();
    strings_add(&arguments.command, clang);
    strings_split(&arguments.command, example->flags, NULL);
    strings_add(&arguments.command, example->file);
    int status = debugger_host(&arguments, folder);
    free(clang);
    arguments_release(&arguments);
    return status;
}

static int run(const struct arguments *arguments)
{
    const char *name = arguments->operands.count ? arguments->operands.items[0] : examples->name;
    const struct example *example = examples;
    while (strcmp(example->name, name) != 0)
        if (++example == examples + COUNT_OF(examples))
            return cli_usage_error(arguments, "the examples are inliner and allocator, not '%s'",
                                   name);
    struct error error;
    char *folder = write_example(example, &error);
    int status = folder ? host(arguments, example, folder) : cli_fail(EXIT_OWN_FAILURE, &error);
    free(folder);
    return status;
}

const struct subcommand subcommand_demo = {
    .name = "demo",
    .usage = "[OPTIONS] [inliner|allocator]",
    .summary = "step through a small bundled example",
    .example = "mlgodb demo allocator",
    .options =
        (const struct option_spec *const[]){&option_advisor, &option_policy, &option_trace,
                                            &option_no_trace, &option_force, &option_no_checkpoints,
                                            &option_no_plugin, DEBUGGER_OPTIONS, NULL},
    .most_operands = 1,
    .run = run,
};
