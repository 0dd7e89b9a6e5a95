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
    const struct tool *tool;
    const struct tool_place *place;
    const struct strings *start;
    char *folder;
};

static void write_file(const struct probe *probe, const char *name, const char *suffix,
                       const void *bytes, size_t size)
{
    char *path = string_format("%s/%s%s", probe->folder, name, suffix);
    struct error error;
    struct inquiry *inquiry = probe->place->inquiry;
    if (!file_replace(path, bytes, size, &error) && !inquiry->shortage)
        inquiry->shortage = shortage_cause(1, error.message, -1);
    free(path);
}

static void read_file(const struct probe *probe, const char *name, struct buffer *out)
{
    char *path = string_format("%s/%s.out", probe->folder, name);
    file_read(path, MOST_READ, out, NULL);
    free(path);
}

static void open_channels(const struct probe *probe, unsigned advisors, struct strings *options)
{
    static const char zeros[4096];
    for (enum advisor_kind kind = 0; kind < ADVISOR_UNKNOWN; kind++) {
        const struct advisor *advisor = advisor_get(kind);
        if (!(advisors & ADVISOR_BIT(kind)))
            continue;
        write_file(probe, advisor->name, ".in", zeros, sizeof zeros);
        strings_add_format(options, "%s=release", advisor->mode_flag);
        strings_add_format(options, "%s=%s/%s", advisor->channel_flag, probe->folder,
                           advisor->name);
        if (advisor->default_flag)
            strings_add(options, advisor->default_flag);
    }
}

static const struct capture *compile(const struct probe *probe, const struct strings *options)
{
    const struct recipe *recipe = &recipes[probe->tool->kind];
    struct strings command = {0};
    write_file(probe, recipe->file, "", recipe->program, strlen(recipe->program));
    strings_add_all(&command, probe->start);
    strings_split(&command, recipe->options, NULL);
    strings_add_format(&command, "%s/%s", probe->folder, recipe->file);
    strings_add(&command, "-o");
    strings_add_format(&command, "%s/code.out", probe->folder);
    for (size_t i = 0; i < options->count; i++)
        tool_add_option(probe->tool->kind, options->items[i], &command);
    const struct capture *answer = tool_ask(probe->tool, probe->place, &command, NULL);
    strings_release(&command);
    return answer;
}

/* Returns whether the compile succeeded, and takes the advisors that it rejected from the set. */
static bool try_channels(const struct probe *probe, unsigned *advisors)
{
    struct strings options = {0};
    open_channels(probe, *advisors, &options);
    const struct capture *answer = compile(probe, &options);
    for (enum advisor_kind kind = 0; kind < ADVISOR_UNKNOWN; kind++) {
        char *complaint =
            string_format("Unknown command line argument '%s", advisor_get(kind)->channel_flag);
        if (answer && strstr(buffer_text(&answer->err), complaint))
            *advisors &= ~ADVISOR_BIT(kind);
        free(complaint);
    }
    strings_release(&options);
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

static void read_results(const struct probe *probe, unsigned advisors, struct tool *tool)
{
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

static bool make_folder(struct probe *probe)
{
    struct inquiry *inquiry = probe->place->inquiry;
    struct error error;
    if (inquiry->scratch.path || scratch_make(&inquiry->scratch, &error)) {
        /* One inquiry may probe both a compiler and the stand-in for its linker. */
        const char *path = probe->tool->path;
        probe->folder = path_join(inquiry->scratch.path, digest_bytes(path, strlen(path)).text);
        if (folder_make(probe->folder, 0700, &error))
            return true;
    }
    inquiry->shortage = shortage_cause(1, error.message, -1);
    return false;
}

void tool_probe(struct tool *tool, const struct tool_place *place, const struct strings *start)
{
    struct probe probe = {.tool = tool, .place = place, .start = start};
    unsigned advisors = tool_kind_advisors(tool->kind);
    if (make_folder(&probe)) {
        unsigned tried;
        bool succeeded;
        do {
            tried = advisors;
            succeeded = try_channels(&probe, &advisors);
        } while (advisors && advisors != tried);
        if (succeeded || !advisors)
            read_results(&probe, advisors, tool);
    }
    free(probe.folder);
}

/* Sets `lacks`, and returns true, if the compile shows whether there is a model. */
static bool try_model(const struct tool *tool, struct tool_place place,
                      const struct advisor *advisor, bool *lacks)
{
    struct strings environment = {0};
    struct strings start = {0};
    struct strings options = {0};
    tool_make_neutral(&place, &environment);
    if (!tool->direct && place.launcher)
        strings_add_all(&start, place.launcher);
    strings_add(&start, tool->direct ? tool->path : place.program);
    strings_add_format(&options, "%s=release", advisor->mode_flag);
    /* rustc swallows LLVM's complaint, so it is made to show which advisor it runs. */
    if (tool->kind == TOOL_RUSTC) {
        strings_add(&start, "-Cremark=inline-ml");
        strings_add(&options, "-debug-pass=Structure");
    }
    struct probe probe = {.tool = tool, .place = &place, .start = &start};
    const struct capture *answer = make_folder(&probe) ? compile(&probe, &options) : NULL;
    const char *printed = answer ? buffer_text(&answer->err) : "";
    *lacks = strstr(printed, "Could not setup Inlining Advisor") ||
             strstr(printed, "be created. Using default");
    if (tool->kind == TOOL_RUSTC && answer && answer->status == 0)
        *lacks =
            !strstr(printed, advisor->stage == STAGE_INLINER ? " inline-ml (" : "Release mode");
    free(probe.folder);
    strings_release(&options);
    strings_release(&start);
    strings_release(&environment);
    return *lacks || (answer && answer->status == 0);
}

bool tool_lacks_model(const struct tool *tool, const struct tool_place *place,
                      const struct advisor *advisor)
{
    bool lacks = false;
    if (tool->kind == TOOL_LLD) {
        struct tool sibling = {0};
        lacks =
            tool_find_stand_in(tool, place, &sibling) && tool_lacks_model(&sibling, place, advisor);
        tool_release(&sibling);
    } else if (tool->probed && !tool_cache_load_fact(tool, advisor->mode_flag, &lacks) &&
               try_model(tool, *place, advisor, &lacks)) {
        tool_cache_store_fact(tool, advisor->mode_flag, lacks);
    }
    return lacks;
}
