#include "mlgodb/build/pack.h"

#include <sys/stat.h>

#include "mlgodb/base/text.h"
#include "mlgodb/cli/common.h"

static void print_report(const char *path, const struct pack_report *report)
{
    for (size_t i = 0; i < report->changed.count; i++)
        cli_say("warning: %s has changed since it was recorded, so it is left out",
                report->changed.items[i]);
    for (size_t i = 0; i < report->missing.count; i++)
        cli_say("warning: cannot find the source file %s", report->missing.items[i]);
    struct stat status = {0};
    struct buffer size = {0};
    stat(path, &status);
    text_append_grouped(&size, status.st_size);
    cli_say("packed the trace and %zu file%s into %s (%s bytes)", report->files,
            report->files == 1 ? "" : "s", path, buffer_text(&size));
    buffer_release(&size);
    if (report->obstacle)
        cli_say("it replays, but cannot be re-executed: %s", report->obstacle);
    else if (report->sizes_only)
        cli_say("the output may hold an input's absolute path, so verify compares only its size");
}

static int run_pack(const struct arguments *arguments)
{
    const char *output = arguments_text(arguments, "output");
    if (!output)
        return cli_usage_error(arguments, "give the file to write with -o FILE");
    struct error error;
    struct timeline *timeline =
        cli_open(arguments->operands.count ? arguments->operands.items[0] : NULL, &error);
    if (!timeline)
        return cli_fail(EXIT_TROUBLE, &error);
    struct pack_report report = {0};
    bool packed = pack_trace(timeline, output, arguments_have(arguments, "force"), &report, &error);
    if (packed)
        print_report(output, &report);
    int status = report.changed.count ? EXIT_FINDING : EXIT_FINE;
    pack_report_release(&report);
    return cli_close(timeline, packed ? status : cli_fail(EXIT_TROUBLE, &error));
}

const struct subcommand subcommand_pack = {
    .name = "pack",
    .usage = "[TRACE] -o FILE",
    .summary = "write one compressed trace that holds its sources and inputs",
    .example = "mlgodb pack -o bug.trace",
    .options = (const struct option_spec *const[]){&option_output, &option_force, NULL},
    .most_operands = 1,
    .run = run_pack,
};
