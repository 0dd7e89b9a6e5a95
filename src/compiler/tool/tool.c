#include "mlgodb/compiler/tool/tool.h"

#include <stdlib.h>
#include <string.h>

#include "examine.h"
#include "mlgodb/base/cxxfilt.h"
#include "mlgodb/base/file.h"
#include "mlgodb/base/text.h"

const char *const tool_log_variables[] = {"CC_LOG_DIAGNOSTICS",
                                          "CC_LOG_DIAGNOSTICS_FILE",
                                          "CC_PRINT_HEADERS",
                                          "CC_PRINT_HEADERS_FILE",
                                          "CC_PRINT_HEADERS_FILTERING",
                                          "CC_PRINT_HEADERS_FORMAT",
                                          "CC_PRINT_INTERNAL_STAT",
                                          "CC_PRINT_INTERNAL_STAT_FILE",
                                          "CC_PRINT_OPTIONS",
                                          "CC_PRINT_OPTIONS_FILE",
                                          "CC_PRINT_PROC_STAT",
                                          "CC_PRINT_PROC_STAT_FILE",
                                          "LLD_REPRODUCE",
                                          NULL};

const char *tool_kind_name(enum tool_kind kind)
{
    static const char *const names[TOOL_KINDS] = {"clang", "opt", "llc", "lld", "rustc"};
    return names[kind];
}

unsigned tool_kind_advisors(enum tool_kind kind)
{
    return (kind == TOOL_LLC ? 0 : advisors_at(STAGE_INLINER)) |
           (kind == TOOL_OPT ? 0 : advisors_at(STAGE_ALLOCATOR));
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
    tool->configured = !strstr(text, "-linux");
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

const struct capture *tool_ask(const struct tool *tool, const struct tool_place *place,
                               const struct strings *command, struct error *error)
{
    struct inquiry *inquiry = place->inquiry;
    if (!inquiry->scratch.path && !scratch_make(&inquiry->scratch, error))
        return NULL;
    struct strings environment = {0};
    struct strings writable = {0};
    if (place->environment)
        strings_add_all(&environment, place->environment);
    strings_add(&environment, CACHE_OFF);
    if (!tool->unconfined)
        strings_add_format(&environment, "TMPDIR=%s", inquiry->scratch.path);
    strings_add(&writable, inquiry->scratch.path);
    struct child_options options = {.command = command,
                                    .folder = place->folder,
                                    .environment = &environment,
                                    .writable = tool->unconfined ? NULL : &writable};
    /* A wrapper may hang on anything. If it answers more slowly than a whole compile may take, that
     * compile would time out too. */
    bool hurried = !tool->direct && place->timeout > 0 && place->timeout < INQUIRY_SECONDS;
    const struct capture *answer = inquiry_ask(
        inquiry, &options, hurried ? place->timeout : INQUIRY_SECONDS, !tool->direct, error);
    strings_release(&writable);
    strings_release(&environment);
    if (answer && answer->shortage)
        inquiry->shortage = answer->shortage;
    return inquiry_check(inquiry, command->items[0], error) ? answer : NULL;
}

static const struct capture *ask(const struct tool *tool, const struct tool_place *place,
                                 const struct strings *start, const char *option,
                                 struct error *error)
{
    struct strings command = {0};
    strings_add_all(&command, start);
    strings_add(&command, option);
    const struct capture *answer = tool_ask(tool, place, &command, error);
    strings_release(&command);
    return answer;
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
    tool->unconfined = !tool->direct;
    bool launched = place->launcher && place->launcher->count;
    if (launched && tool_count_interpreter_words(place->launcher))
        strings_add_all(start, place->launcher);
    strings_add(start, place->program);
    const struct capture *answer = ask(tool, place, start, "--version", error);
    if ((!answer || (answer->status != 0 && !answer->timed_out)) && launched && start->count == 1) {
        strings_release(start);
        strings_add_all(start, place->launcher);
        strings_add(start, place->program);
        answer = ask(tool, place, start, "--version", error);
    }
    if (!answer)
        return false;

    const char *text = buffer_text(answer->out.length ? &answer->out : &answer->err);
    if (!read_version(tool, text))
        return reject(tool, place->program, answer, text, error);
    if (tool->kind == TOOL_RUSTC && (answer = ask(tool, place, start, "-vV", NULL))) {
        const char *line = strstr(buffer_text(&answer->out), "LLVM version:");
        tool->major = line ? (int)strtol(strchr(line, ':') + 1, NULL, 10) : 0;
    }
    return true;
}

bool tool_find_stand_in(const struct tool *tool, const struct tool_place *place,
                        struct tool *sibling)
{
    static const char *const stand_ins[] = {"clang", "opt"};
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(stand_ins) && !found && tool->direct; i++) {
        struct tool_place beside = *place;
        char *program = tool_find_beside(tool->real_path, stand_ins[i]);
        beside.program = program;
        struct tool candidate = {0};
        found = program && tool_examine(&candidate, &beside, NULL) && candidate.probed &&
                candidate.major == tool->major;
        if (found)
            *sibling = candidate;
        else
            tool_release(&candidate);
        free(program);
    }
    return found;
}

static void probe_linker(struct tool *tool, const struct tool_place *place)
{
    struct tool sibling = {0};
    if (tool_find_stand_in(tool, place, &sibling)) {
        tool->probed = true;
        tool->channels = sibling.channels ? tool_kind_advisors(TOOL_LLD) : 0;
        tool->default_misplaced = sibling.default_misplaced;
    }
    tool_release(&sibling);
}

static void hash_program(struct tool *tool)
{
    struct inputs inputs = {0};
    inputs_add_file(&inputs, NULL, tool->real_path);
    if (inputs.paths.count)
        tool->content = inputs.items[0];
    inputs_release(&inputs);
}

static void study(struct tool *tool, const struct tool_place *place, const struct strings *start,
                  const char *key)
{
    bool old = tool->major && tool->major < FIRST_WITH_CHANNELS;
    tool->channels = old ? 0 : tool_kind_advisors(tool->kind);
    tool->default_misplaced =
        !old && tool->major && tool->major <= LAST_WITH_MISPLACED_DEFAULT && tool->kind != TOOL_LLC;
    if (!tool->direct) {
        tool->unconfined = false;
        const struct capture *answer = ask(tool, place, start, "--version", NULL);
        tool->unconfined = answer && answer->status != 0;
    }
    if (tool->kind == TOOL_LLD)
        probe_linker(tool, place);
    else
        tool_probe(tool, place, start);
    if (!tool->real_path)
        return;
    struct strings paths = {0};
    tool_list_libraries(tool, place, start, &paths);
    tool_set_identity(tool, &paths);
    if (tool->direct && tool->kind == TOOL_CLANG)
        tool_find_configuration(tool, place, start, &paths);
    if (!place->inquiry->waiting && !place->inquiry->shortage) {
        hash_program(tool);
        strings_add(&paths, tool->real_path);
        if (tool->direct)
            tool_read_program(tool);
        if (tool->probed)
            tool_cache_store(tool, key, &paths);
    }
    strings_release(&paths);
}

static char *make_key(const struct tool *tool, const struct tool_place *place)
{
    const char *search = getenv("LD_LIBRARY_PATH");
    for (size_t i = 0; place->environment && i < place->environment->count; i++) {
        const char *change = place->environment->items[i];
        if (text_starts_with(change, "LD_LIBRARY_PATH"))
            search = strchr(change, '=') ? strchr(change, '=') + 1 : NULL;
    }
    /* The loader takes a relative or empty entry from the compile's folder. */
    bool relative = search && search[0] != '/';
    for (const char *colon = search; colon && (colon = strchr(colon, ':'));)
        relative |= *++colon != '/';
    char *folder = relative ? path_absolute(place->folder ? place->folder : ".") : string_copy("");
    char *key =
        string_format("%s\n%s\n%s\n%s\n%s", tool->path, tool->real_path ? tool->real_path : "",
                      tool->version ? tool->version : "", search ? search : "", folder);
    free(folder);
    return key;
}

static bool examine(struct tool *tool, const struct tool_place *place, struct error *error)
{
    char *found = path_find_program(place->program, place->folder);
    *tool = (struct tool){
        .path = found ? path_absolute(found) : string_copy(place->program),
        .real_path = found ? realpath(found, NULL) : NULL,
    };
    free(found);
    tool_set_identity(tool, &(struct strings){0});
    /* rustc's own program is only a stub, and more often rustup's proxy. */
    tool->direct = tool->real_path && tool_kind_by_name(tool->real_path) < TOOL_RUSTC &&
                   tool_is_native(tool->real_path);

    /* A script or a proxy can switch compilers without changing, so its version is in the key. */
    struct strings start = {0};
    bool known = tool->direct || identify(tool, place, &start, error);
    char *key = make_key(tool, place);
    if (known && !tool_cache_load(tool, key)) {
        known = !tool->direct || identify(tool, place, &start, error);
        if (known)
            study(tool, place, &start, key);
    }
    free(key);
    strings_release(&start);
    return known;
}

void tool_make_neutral(struct tool_place *place, struct strings *environment)
{
    if (place->environment)
        strings_add_all(environment, place->environment);
    strings_split(environment, "CCC_OVERRIDE_OPTIONS CLANG_NO_DEFAULT_CONFIG=1", NULL);
    for (const char *const *name = tool_log_variables; *name; name++)
        strings_add(environment, *name);
    place->environment = environment;
}

bool tool_examine(struct tool *tool, const struct tool_place *place, struct error *error)
{
    struct inquiry blocking = {0};
    struct tool_place here = *place;
    here.inquiry = place->inquiry ? place->inquiry : &blocking;
    struct strings environment = {0};
    tool_make_neutral(&here, &environment);
    bool known = examine(tool, &here, error) && inquiry_check(here.inquiry, place->program, error);
    if (known && tool->direct)
        cxxfilt_prefer_beside(tool->real_path);
    strings_release(&environment);
    inquiry_release(&blocking);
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
