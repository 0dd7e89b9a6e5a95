#include "mlgodb/compiler/tool/tool.h"

#include <stdlib.h>
#include <string.h>

#include "mlgodb/base/file.h"
#include "mlgodb/base/text.h"
#include "mlgodb/compiler/tool/probe.h"

const char *tool_kind_name(enum tool_kind kind)
{
    static const char *const names[TOOL_KINDS] = {"clang", "opt", "llc", "lld", "rustc"};
    return names[kind];
}

unsigned tool_kind_advisors(enum tool_kind kind)
{
    unsigned inliner = ADVISOR_BIT(ADVISOR_INLINE);
    unsigned allocator = ADVISOR_BIT(ADVISOR_EVICT) | ADVISOR_BIT(ADVISOR_PRIORITY);
    return (kind == TOOL_LLC ? 0 : inliner) | (kind == TOOL_OPT ? 0 : allocator);
}

void tool_add_option(enum tool_kind kind, const char *option, struct strings *words)
{
    if (kind == TOOL_CLANG || kind == TOOL_LLD)
        strings_add(words, "-mllvm");
    strings_add_format(words, "%s%s", kind == TOOL_RUSTC ? "-Cllvm-args=" : "", option);
}

/* Takes the version from the line that holds `mark`, and the major number from what follows it. */
static bool take_version(struct tool *tool, enum tool_kind kind, const char *text, const char *mark)
{
    const char *found = strstr(text, mark);
    if (!found)
        return false;
    const char *line = found;
    while (line > text && line[-1] != '\n')
        line--;
    line += strspn(line, " \t");
    char *raw = string_copy_part(line, strcspn(line, "\r\n"));
    struct buffer safe = {0};
    text_append_safe(&safe, raw);
    free(raw);
    tool->kind = kind;
    tool->version = buffer_take(&safe);
    tool->major = (int)strtol(found + strlen(mark), NULL, 10);
    return true;
}

static bool read_version(struct tool *tool, const char *text)
{
    tool->configured = strstr(text, "Configuration file:") || !strstr(text, "-linux");
    if (text_starts_with(text, "rustc "))
        return take_version(tool, TOOL_RUSTC, text, "rustc ");
    if (take_version(tool, TOOL_CLANG, text, "clang version "))
        return true;
    /* Some vendors replace the first line, but none these. */
    if (strstr(text, "\nThread model: ") && strstr(text, "\nInstalledDir: ")) {
        take_version(tool, TOOL_CLANG, text, "");
        return true;
    }
    bool has_targets = strstr(text, "Registered Targets:") != NULL;
    /* Only lld for ELF says so, and its other flavours have other options. */
    bool is_for_elf = strstr(text, "compatible with GNU linkers") != NULL;
    return (is_for_elf && take_version(tool, TOOL_LLD, text, "LLD ")) ||
           take_version(tool, has_targets ? TOOL_LLC : TOOL_OPT, text, "LLVM version ");
}

static bool ask(const struct tool *tool, const struct tool_place *place,
                const struct strings *start, const char *option, struct capture *answer,
                struct error *error)
{
    struct strings command = {0};
    strings_add_all(&command, start);
    strings_add(&command, option);
    bool ran = probe_ask(tool, place, &command, answer, error);
    strings_release(&command);
    return ran;
}

static bool reject(struct tool *tool, const char *program, const struct capture *answer,
                   const char *text, struct error *error)
{
    bool is_gcc = tool_name_is_known(program) && strstr(text, "Free Software Foundation");
    tool->mute = !is_gcc;
    if (answer->timed_out)
        return FAIL(error, "%s timed out on --version", program);
    return FAIL(error,
                "%s is not one of LLVM's clang, opt, llc and ld.lld, nor rustc: to --version it "
                "says \"%.*s\"; 'mlgodb doctor' lists usable compilers",
                program, (int)strcspn(text, "\n"), text);
}

/* Leaves in `start` the words that run the tool. */
static bool identify(struct tool *tool, const struct tool_place *place, struct strings *start,
                     struct error *error)
{
    struct capture answer = {0};
    bool launched = place->launcher && place->launcher->count;
    if (launched && tool_count_interpreter_words(place->launcher))
        strings_add_all(start, place->launcher);
    strings_add(start, place->program);
    bool ran = ask(tool, place, start, "--version", &answer, error);
    if ((!ran || answer.status != 0) && !answer.timed_out && launched && start->count == 1) {
        strings_release(start);
        strings_add_all(start, place->launcher);
        strings_add(start, place->program);
        ran = ask(tool, place, start, "--version", &answer, error);
    }
    const char *text = buffer_text(answer.out.length ? &answer.out : &answer.err);
    bool known =
        ran && (read_version(tool, text) || reject(tool, place->program, &answer, text, error));
    if (known && tool->kind == TOOL_RUSTC && ask(tool, place, start, "-vV", &answer, NULL)) {
        const char *line = strstr(buffer_text(&answer.out), "LLVM version:");
        tool->major = line ? (int)strtol(strchr(line, ':') + 1, NULL, 10) : 0;
    }
    capture_release(&answer);
    return known;
}

/* lld reads no source, so the opt or clang that was built with it is probed in its place. */
static void probe_linker(struct tool *tool, const struct tool_place *place)
{
    static const char *const stand_ins[] = {"clang", "opt"};
    for (size_t i = 0; i < COUNT_OF(stand_ins) && !tool->probed && tool->direct; i++) {
        struct tool sibling = {0};
        struct tool_place beside = *place;
        char *program = tool_find_beside(tool->real_path, stand_ins[i]);
        beside.program = program;
        if (program && tool_examine(&sibling, &beside, NULL) && sibling.probed &&
            sibling.major == tool->major) {
            tool->probed = true;
            tool->channels = sibling.channels ? tool_kind_advisors(TOOL_LLD) : 0;
            tool->default_misplaced = sibling.default_misplaced;
        }
        tool_release(&sibling);
        free(program);
    }
}

static void hash_program(struct tool *tool)
{
    struct inputs inputs = {0};
    inputs_add_file(&inputs, NULL, tool->real_path);
    if (inputs.paths.count)
        tool->content = inputs.items[0];
    inputs_release(&inputs);
}

static void probe(struct tool *tool, const struct tool_place *place, const struct strings *start,
                  const char *key)
{
    bool old = tool->major && tool->major < FIRST_WITH_CHANNELS;
    tool->channels = old ? 0 : tool_kind_advisors(tool->kind);
    tool->default_misplaced =
        !old && tool->major && tool->major <= LAST_WITH_MISPLACED_DEFAULT && tool->kind != TOOL_LLC;
    if (tool->kind == TOOL_LLD)
        probe_linker(tool, place);
    else
        probe_channels(tool, place, start);
    if (!tool->real_path)
        return;
    struct strings files = {0};
    strings_add(&files, tool->real_path);
    hash_program(tool);
    if (tool->direct) {
        char *folder = path_folder(tool->real_path);
        strings_add(&files, folder); /* where a configuration file could appear */
        free(folder);
        probe_program(tool, place, &files);
    }
    if (tool->probed)
        probe_cache_store(tool, key, &files);
    strings_release(&files);
}

static char *make_key(const struct tool *tool, const struct tool_place *place)
{
    const char *libraries = getenv("LD_LIBRARY_PATH");
    for (size_t i = 0; place->environment && i < place->environment->count; i++)
        if (text_starts_with(place->environment->items[i], "LD_LIBRARY_PATH"))
            libraries = place->environment->items[i];
    return string_format("%s\n%s\n%s\n%s", tool->path, tool->real_path ? tool->real_path : "",
                         tool->version ? tool->version : "", libraries ? libraries : "");
}

bool tool_examine(struct tool *tool, const struct tool_place *place, struct error *error)
{
    char *found = path_find_program(place->program, place->folder);
    *tool = (struct tool){
        .path = found ? path_absolute(found) : string_copy(place->program),
        .real_path = found ? realpath(found, NULL) : NULL,
    };
    free(found);
    /* rustc's own program is only a stub, and more often rustup's proxy. */
    tool->direct = tool->real_path && tool_kind_by_name(tool->real_path) < TOOL_RUSTC &&
                   probe_is_native_program(tool->real_path);

    /* A script or a proxy can switch compilers without changing, so its version is in the key. */
    struct strings start = {0};
    bool known = tool->direct || identify(tool, place, &start, error);
    char *key = make_key(tool, place);
    if (known && !probe_cache_load(tool, key)) {
        known = !tool->direct || identify(tool, place, &start, error);
        if (known)
            probe(tool, place, &start, key);
    }
    free(key);
    strings_release(&start);
    return known;
}

void tool_release(struct tool *tool)
{
    free(tool->path);
    free(tool->real_path);
    free(tool->version);
    *tool = (struct tool){0};
}

const char *tool_refuse_forking(const struct tool *tool)
{
    if (!tool->direct)
        return "is a wrapper or a script";
    if (!tool->preloads)
        return "is a static binary, or has another word size";
    return tool->sanitized ? "has a sanitizer runtime" : NULL;
}
