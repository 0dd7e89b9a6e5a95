#include "mlgodb/build/export.h"

#include <stdio.h>

#include "mlgodb/base/file.h"
#include "mlgodb/corpus/out_folder.h"
#include "mlgodb/wire/json.h"
#include "mlgodb/wire/json_file.h"
#include "source.h"

static const struct option_spec option_format = {
    .name = "format",
    .type = OPTION_TEXT,
    .value = "FORMAT",
    .help = "advice, for --policy advice:FILE; or replay, for a stock compiler",
};

static void print_json(const struct export_options *options, const struct export_result *result)
{
    json_t *left_out = json_array();
    for (const struct omission *item = result->left_out;
         item < result->left_out + result->left_out_count; item++)
        json_array_append_new(left_out, json_pack("{sI so so}", "index", (json_int_t)item->index,
                                                  "trace", json_from_text(item->trace), "reason",
                                                  json_from_text(item->reason)));
    json_t *object =
        json_pack("{sI so}", "overrides", (json_int_t)result->overrides, "left_out", left_out);
    if (options->format == EXPORT_REPLAY)
        json_object_update_new(object,
                               json_pack("{so sb}", "flags", json_from_strings(&result->flags),
                                         "same", !result->unlike.count));
    cli_print_json(object);
}

static int report(const struct arguments *arguments, const struct export_options *options,
                  const struct export_result *result)
{
    if (result->failure) {
        cli_say("%s", result->failure);
        return EXIT_TROUBLE;
    }
    struct buffer text = {0};
    if (arguments_have(arguments, "json")) {
        print_json(options, result);
    } else {
        export_describe(options, result, &text);
        cli_say_lines(buffer_text(&text));
        buffer_clear(&text);
        strings_quote(&result->flags, &text);
        if (text.length)
            puts(text.data);
        if (!options->path)
            fputs(buffer_text(&result->text), stdout);
    }
    buffer_release(&text);
    return export_is_whole(result) ? EXIT_FINE : EXIT_FINDING;
}

static int carry_out(const struct arguments *arguments, struct export_options options)
{
    options.loop = cli_loop();
    struct export *export = export_start(&options);
    int signal_number = 0;
    while (!signal_number && !export_result(export)) {
        loop_once(options.loop, -1);
        signal_number = cli_take_signal(options.loop);
    }
    int status =
        signal_number ? 128 + signal_number : report(arguments, &options, export_result(export));
    export_free(export);
    loop_free(options.loop);
    return status;
}

/* In the order of their names, so that a file that is checked in changes little. */
static bool list_traces(char *folder, struct strings *paths, struct error *error)
{
    struct collection collection = {0};
    bool listed = collection_list(&collection, &folder, 1, error) &&
                  (!collection.troubled ||
                   FAIL(error, "%s is unfinished or damaged, so nothing is exported", folder)) &&
                  collection_check_any(&collection, error);
    for (size_t i = 0; listed && i < collection.count; i++)
        if (!collection.members[i].problem)
            strings_add(paths, collection.members[i].path);
    collection_close(&collection, EXIT_FINE);
    return listed;
}

static int run(const struct arguments *arguments)
{
    struct error error;
    char *from = arguments->operands.count ? arguments->operands.items[0] : NULL;
    const char *format = arguments_text(arguments, "format");
    struct export_options options = {.path = arguments_text(arguments, "output"),
                                     .timeout = arguments_number(arguments, "timeout", 0),
                                     .open = out_trace_open,
                                     .announce = cli_announce};
    if (format && !export_parse_format(format, &options.format, &error))
        return cli_usage_error(arguments, "%s", error.message);
    if (!options.path && (options.format == EXPORT_REPLAY || arguments_have(arguments, "json")))
        return cli_usage_error(arguments, "give the file to write with -o FILE");
    bool is_folder = from && folder_exists(from);
    if (is_folder && arguments_have(arguments, "branch"))
        return cli_usage_error(arguments, "--branch is for one trace");
    struct strings paths = {0};
    options.paths = &paths;
    options.timeline = is_folder ? NULL : cli_open(from, &error);
    bool ready =
        is_folder ? list_traces(from, &paths, &error)
                  : options.timeline && source_select_branch(options.timeline, arguments, &error);
    int status = ready ? carry_out(arguments, options) : cli_fail(EXIT_TROUBLE, &error);
    strings_release(&paths);
    return cli_close(options.timeline, status);
}

const struct subcommand subcommand_export = {
    .name = "export",
    .usage = "[TRACE | FOLDER] [--format advice|replay] [-o FILE]",
    .summary = "write the overrides to a file that a build can use",
    .example = "mlgodb export results --format replay -o inlining.txt",
    .options = (const struct option_spec *const[]){&option_format, &option_output, &option_branch,
                                                   &option_timeout, &option_json, NULL},
    .most_operands = 1,
    .run = run,
};
