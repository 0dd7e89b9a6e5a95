#include "bitcode.h"

#include <stdlib.h>
#include <string.h>

#include "fingerprint.h"
#include "mlgodb/base/file.h"
#include "mlgodb/build/summary.h"
#include "mlgodb/compiler/tool/tool.h"

/* -dD keeps the macros, among them the compiler's version. */
static const char preprocess_flags[] = FINGERPRINT_FLAGS " -dD";
/* Asking for a remark makes clang keep source locations, so that sites have lines, without the
 * debug sections that -g would add. */
static const char compile_flags[] = "-c -emit-llvm -Xclang -disable-llvm-passes -Rpass=inline";

struct bitcode {
    struct bitcode_request request; /* less its pointers to text */
    struct strings command;         /* the launcher, the compiler, its flags and the source */
    struct buffer identity;         /* the part of the key that needs no preprocessing */
    char *source;
    char *folder;
    char *path;
    struct strings launcher;
    struct inquiry inquiry;
    struct capture preprocessor;
    struct capture compiler;
};

static bool launch(struct bitcode *bitcode, struct capture *capture, const char *flags,
                   loop_callback *callback, struct error *error)
{
    struct strings command = {0};
    strings_add_all(&command, &bitcode->command);
    bool started =
        strings_split(&command, flags, error) &&
        strings_split(&command, "-Qunused-arguments -fdebug-compilation-dir=/ -o -", error) &&
        capture_start(capture, bitcode->request.loop, &(struct child_options){.command = &command},
                      bitcode->request.timeout, callback, bitcode, error);
    strings_release(&command);
    return started;
}

static bool check(const struct capture *capture, struct error *error)
{
    if (capture->status == 0)
        return true;
    struct outcome outcome = {.ending = capture->timed_out ? ENDING_TIMED_OUT : ENDING_EXITED,
                              .status = capture->status};
    summary_failure(&outcome, buffer_text(&capture->err), error);
    return false;
}

/* The file in the cache for the source as it was just preprocessed. */
static char *cache_path(struct bitcode *bitcode, struct error *error)
{
    struct digest source;
    if (!check(&bitcode->preprocessor, error) || !digest_file(bitcode->source, &source, error))
        return NULL;
    struct buffer *text = &bitcode->preprocessor.out;
    buffer_printf(text, "\n%s\n%s", source.text, buffer_text(&bitcode->identity));
    return string_format("%s/%s.bc", bitcode->folder, digest_bytes(text->data, text->length).text);
}

static void finish(struct bitcode *bitcode, bool succeeded, const struct error *error)
{
    bitcode->request.done(bitcode->request.data, succeeded ? bitcode->path : NULL,
                          succeeded ? NULL : error);
}

static void on_confirmed(void *data)
{
    struct bitcode *bitcode = data;
    struct error error;
    const struct buffer *made = &bitcode->compiler.out;
    char *path = cache_path(bitcode, &error);
    bool stored = path &&
                  (strcmp(path, bitcode->path) == 0 ||
                   FAIL(&error, "%s changed while it was being compiled", bitcode->source)) &&
                  (file_exists(path) || file_replace(path, made->data, made->length, &error));
    free(path);
    finish(bitcode, stored, &error);
}

/* An edit since the key was made would file the wrong bitcode under it, so it is made again. */
static void on_compiled(void *data)
{
    struct bitcode *bitcode = data;
    struct error error;
    if (!check(&bitcode->compiler, &error) ||
        !launch(bitcode, &bitcode->preprocessor, preprocess_flags, on_confirmed, &error))
        finish(bitcode, false, &error);
}

static void on_preprocessed(void *data)
{
    struct bitcode *bitcode = data;
    struct error error;
    bitcode->path = cache_path(bitcode, &error);
    if (bitcode->path && file_exists(bitcode->path))
        finish(bitcode, true, NULL);
    else if (!bitcode->path ||
             !launch(bitcode, &bitcode->compiler, compile_flags, on_compiled, &error))
        finish(bitcode, false, &error);
}

static bool make_folder(struct bitcode *bitcode, struct error *error)
{
    char *cache = folder_for_user_anywhere("XDG_CACHE_HOME", ".cache", NULL, error);
    if (!cache)
        return false;
    bitcode->folder = path_join(cache, "bitcode");
    free(cache);
    return folder_make(bitcode->folder, 0700, error);
}

/* A compiler that cannot be examined has an identity too, and its compile says what is wrong. */
static bool begin(struct bitcode *bitcode, struct error *error)
{
    struct tool tool;
    struct tool_place place = {.inquiry = &bitcode->inquiry,
                               .program = bitcode->command.items[bitcode->launcher.count],
                               .launcher = &bitcode->launcher,
                               .timeout = bitcode->request.timeout};
    tool_examine(&tool, &place, NULL);
    struct digest compiler = tool.identity;
    tool_release(&tool);
    if (bitcode->inquiry.waiting)
        return true;
    inquiry_release(&bitcode->inquiry);
    buffer_printf(&bitcode->identity, " %s", compiler.text);
    return launch(bitcode, &bitcode->preprocessor, preprocess_flags, on_preprocessed, error);
}

static void on_answered(void *data)
{
    struct error error;
    if (!begin(data, &error))
        finish(data, false, &error);
}

struct bitcode *bitcode_start(const struct bitcode_request *request, struct error *error)
{
    struct bitcode *bitcode = memory_allocate(1, sizeof *bitcode);
    bitcode->request = (struct bitcode_request){.loop = request->loop,
                                                .timeout = request->timeout,
                                                .done = request->done,
                                                .data = request->data};
    bitcode->inquiry =
        (struct inquiry){.loop = request->loop, .retry = on_answered, .data = bitcode};
    bitcode->source = string_copy(request->source);
    strings_add_all(&bitcode->launcher, request->launcher);
    strings_add_all(&bitcode->command, request->launcher);
    strings_add_all(&bitcode->command, request->command);
    strings_add(&bitcode->command, request->source);
    strings_quote(&bitcode->command, &bitcode->identity);

    fingerprint_words(request->command, &bitcode->identity);
    if (make_folder(bitcode, error) && begin(bitcode, error))
        return bitcode;
    bitcode_free(bitcode);
    return NULL;
}

void bitcode_free(struct bitcode *bitcode)
{
    if (!bitcode)
        return;
    inquiry_release(&bitcode->inquiry);
    strings_release(&bitcode->launcher);
    capture_release(&bitcode->preprocessor);
    capture_release(&bitcode->compiler);
    strings_release(&bitcode->command);
    buffer_release(&bitcode->identity);
    free(bitcode->source);
    free(bitcode->folder);
    free(bitcode->path);
    free(bitcode);
}
