/* The probe needs no host: its advice is a regular file of zeros, and its observations go to
 * regular files. */
#include "examine.h"

#include <stdlib.h>
#include <string.h>

#include "mlgodb/base/file.h"
#include "mlgodb/wire/stream.h"

enum {
    MOST_READ = 16 << 20
};

/* Each program has one call that LLVM would inline, and needs too few registers to evict any. */
static const char c_program[] = "void mark(void);\n"
                                "static void callee(int x) { if (x) mark(); }\n"
                                "void caller(int x) { callee(x); }\n";

static const char ir_program[] = "declare void @mark()\n"
                                 "define internal void @callee(i1 %x) {\n"
                                 "  br i1 %x, label %then, label %end\n"
                                 "then:\n  call void @mark()\n  br label %end\n"
                                 "end:\n  ret void\n}\n"
                                 "define void @caller(i1 %x) {\n"
                                 "  call void @callee(i1 %x)\n  ret void\n}\n";

static const char rust_program[] = "#![no_std]\n"
                                   "extern \"C\" { fn mark(); }\n"
                                   "fn callee(x: bool) { if x { unsafe { mark() } } }\n"
                                   "pub fn caller(x: bool) { callee(x) }\n";

static const struct recipe {
    const char *file;
    const char *program;
    const char *options;
} recipes[TOOL_KINDS] = {
    [TOOL_CLANG] = {"probe.c", c_program, "--driver-mode=gcc -x c -w -O2 -S"},
    [TOOL_OPT] = {"probe.ll", ir_program, "-passes=default<O2>"},
    [TOOL_LLC] = {"probe.ll", ir_program, "-O2"},
    [TOOL_RUSTC] = {"probe.rs", rust_program,
                    "--crate-type=lib --emit=asm -Copt-level=s -Ccodegen-units=1"},
};

struct probe {
    struct tool *tool;
    const struct tool_place *place;
    const struct strings *start;
    const char *folder;
};

static void write_file(const struct probe *probe, const char *name, const char *suffix,
                       const void *bytes, size_t size)
{
    char *path = string_format("%s/%s%s", probe->folder, name, suffix);
    file_replace(path, bytes, size, NULL);
    free(path);
}

static void read_file(const struct probe *probe, const char *name, struct buffer *out)
{
    char *path = string_format("%s/%s.out", probe->folder, name);
    file_read(path, MOST_READ, out, NULL);
    free(path);
}

static void make_command(const struct probe *probe, unsigned advisors, struct strings *command)
{
    static const char zeros[4096];
    const struct recipe *recipe = &recipes[probe->tool->kind];
    struct strings options = {0};
    for (enum advisor_kind kind = 0; kind < ADVISOR_UNKNOWN; kind++) {
        const struct advisor *advisor = advisor_get(kind);
        if (!(advisors & ADVISOR_BIT(kind)))
            continue;
        write_file(probe, advisor->name, ".in", zeros, sizeof zeros);
        strings_add_format(&options, "%s=release", advisor->mode_flag);
        strings_add_format(&options, "%s=%s/%s", advisor->channel_flag, probe->folder,
                           advisor->name);
        if (advisor->default_flag)
            strings_add(&options, advisor->default_flag);
    }
    write_file(probe, recipe->file, "", recipe->program, strlen(recipe->program));
    strings_add_all(command, probe->start);
    strings_split(command, recipe->options, NULL);
    strings_add_format(command, "%s/%s", probe->folder, recipe->file);
    strings_add(command, "-o");
    strings_add_format(command, "%s/code.out", probe->folder);
    for (size_t i = 0; i < options.count; i++)
        tool_add_option(probe->tool->kind, options.items[i], command);
    strings_release(&options);
}

/* Returns whether the compile succeeded, and takes the advisors that it rejected from the set. */
static bool compile(const struct probe *probe, unsigned *advisors)
{
    struct strings command = {0};
    make_command(probe, *advisors, &command);
    const struct capture *answer = tool_ask(probe->tool, probe->place, &command, NULL);
    for (enum advisor_kind kind = 0; kind < ADVISOR_UNKNOWN; kind++) {
        char *complaint =
            string_format("Unknown command line argument '%s", advisor_get(kind)->channel_flag);
        if (answer && strstr(buffer_text(&answer->err), complaint))
            *advisors &= ~ADVISOR_BIT(kind);
        free(complaint);
    }
    strings_release(&command);
    return answer && answer->status == 0;
}

/* Reads the default of the probe's call, which is "yes" unless it was put elsewhere. */
static bool read_default(const struct buffer *stream, bool *misplaced)
{
    struct stream_reader *reader = stream_reader_new();
    struct stream_event event;
    enum stream_event_kind kind;
    stream_reader_feed(reader, stream->data, stream->length);
    do
        kind = stream_reader_next(reader, &event, NULL);
    while (kind == STREAM_HEADER || kind == STREAM_CONTEXT);
    const struct tensor_spec *spec =
        kind == STREAM_OBSERVATION ? header_find(event.header, "inlining_default") : NULL;
    if (spec)
        *misplaced = number_to_real(tensor_get(spec, event.bytes + spec->offset, 0)) == 0;
    stream_reader_free(reader);
    return spec != NULL;
}

static void read_results(const struct probe *probe, unsigned advisors)
{
    struct tool *tool = probe->tool;
    struct buffer stream = {0};
    struct buffer code = {0};
    const struct advisor *inliner = advisors_first(advisors_at(STAGE_INLINER));
    read_file(probe, inliner->name, &stream);
    read_file(probe, "code", &code);
    tool->channels = advisors;
    tool->legacy_mangling = strstr(buffer_text(&code), "_ZN5probe") != NULL;
    if (advisors & ADVISOR_BIT(inliner->kind)) {
        /* A program that only imitates the protocol may send any default. */
        bool compiled = memmem(buffer_text(&code), code.length, "caller", strlen("caller"));
        tool->probed = compiled && stream.length && read_default(&stream, &tool->default_misplaced);
    } else {
        tool->probed = true;
        tool->default_misplaced = false;
    }
    buffer_release(&stream);
    buffer_release(&code);
}

void tool_probe(struct tool *tool, const struct tool_place *place, const struct strings *start)
{
    struct scratch *scratch = &place->inquiry->scratch;
    if (!scratch->path && !scratch_make(scratch, NULL))
        return;
    /* One inquiry may probe both a compiler and the stand-in for its linker. */
    char *folder = path_join(scratch->path, digest_bytes(tool->path, strlen(tool->path)).text);
    folder_make(folder, 0700, NULL);
    struct probe probe = {.tool = tool, .place = place, .start = start, .folder = folder};
    unsigned advisors = tool_kind_advisors(tool->kind);
    unsigned tried;
    bool succeeded;
    do {
        tried = advisors;
        succeeded = compile(&probe, &advisors);
    } while (advisors && advisors != tried);
    if (succeeded || !advisors)
        read_results(&probe, advisors);
    free(folder);
}
