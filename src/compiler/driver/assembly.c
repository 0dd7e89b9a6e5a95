#include "mlgodb/compiler/driver/assembly.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "driver.h"
#include "listing.h"
#include "mlgodb/base/capture.h"
#include "mlgodb/base/file.h"
#include "mlgodb/base/text.h"

enum {
    SIDES = 2,
    FIRST_DESCRIPTOR = 3,
    PATIENCE_SECONDS = 300,
};

struct assembly_diff {
    struct loop *loop;
    struct capture listings[SIDES];
    struct capture comparison;
    bool finished;
    struct error failure;
    struct assembly_result result;
};

static void finish(struct assembly_diff *diff, bool succeeded)
{
    diff->finished = true;
    diff->result.failure = succeeded ? NULL : diff->failure.message;
}

static bool check_status(struct assembly_diff *diff, struct capture *capture, int highest,
                         const char *program)
{
    return capture->status <= highest ||
           FAIL(&diff->failure, "%s failed with status %d: %s", program, capture->status,
                capture->err.length ? text_trim(capture->err.data) : "no message");
}

static void on_compared(void *data)
{
    struct assembly_diff *diff = data;
    const char *hunks = strstr(buffer_text(&diff->comparison.out), "\n@@");
    for (const char *end = hunks; end; end = strchr(end + 1, '\n')) {
        diff->result.removed += end[1] == '-';
        diff->result.added += end[1] == '+';
    }
    if (hunks)
        diff->result.text = hunks + 1;
    finish(diff, check_status(diff, &diff->comparison, 1, "diff"));
}

/* Returns an anonymous file that holds the normalised listing, or -1. */
static int save_listing(struct assembly_diff *diff, struct capture *listing)
{
    if (!check_status(diff, listing, 0, "llvm-objdump"))
        return -1;
    struct buffer text = {0};
    listing_normalise(listing->out.data, &text);
    int descriptor = memfd_create("listing", MFD_CLOEXEC);
    if (descriptor < 0 || !file_write_all(descriptor, text.data, text.length)) {
        error_set_errno(&diff->failure, "cannot store a disassembly");
        file_close(&descriptor);
    }
    buffer_release(&text);
    return descriptor;
}

static void on_listed(void *data)
{
    struct assembly_diff *diff = data;
    if (!diff->listings[0].finished || !diff->listings[1].finished)
        return;
    struct strings command = {0};
    struct redirection files[SIDES];
    strings_split(&command, "diff -a -u", NULL);
    for (int side = 0; side < SIDES; side++) {
        files[side].from = save_listing(diff, &diff->listings[side]);
        files[side].to = FIRST_DESCRIPTOR + side;
        strings_add_format(&command, "/proc/self/fd/%d", files[side].to);
    }
    struct child_options options = {
        .command = &command, .redirections = files, .redirection_count = SIDES};
    bool started = files[0].from >= 0 && files[1].from >= 0 &&
                   capture_start(&diff->comparison, diff->loop, &options, PATIENCE_SECONDS,
                                 on_compared, diff, &diff->failure);
    for (int side = 0; side < SIDES; side++)
        file_close(&files[side].from);
    strings_release(&command);
    if (!started)
        finish(diff, false);
}

static bool start_listing(struct assembly_diff *diff, struct capture *listing, const char *objdump,
                          const char *function, const char *file, struct error *error)
{
    struct strings command = {0};
    strings_add(&command, objdump);
    strings_split(&command, "--reloc --no-show-raw-insn", NULL);
    strings_add_format(&command, "--disassemble-symbols=%s", function);
    strings_add_format(&command, "%s%s", file[0] == '/' ? "" : "./", file);
    bool started = capture_start(listing, diff->loop, &(struct child_options){.command = &command},
                                 PATIENCE_SECONDS, on_listed, diff, error);
    strings_release(&command);
    return started;
}

struct assembly_diff *assembly_diff_start(struct loop *loop, const struct plan *plan,
                                          const struct assembly_request *request,
                                          struct error *error)
{
    char *objdump = tool_find_sibling(&plan->tool, "llvm-objdump");
    if (!objdump) {
        error_set(error, "there is no llvm-objdump beside the compiler or in PATH");
        return NULL;
    }
    struct assembly_diff *diff = memory_allocate(1, sizeof *diff);
    *diff = (struct assembly_diff){.loop = loop, .result = {.text = ""}};
    const char *files[SIDES] = {request->before, request->after};
    for (int side = 0; diff && side < SIDES; side++) {
        if (!start_listing(diff, &diff->listings[side], objdump, request->function, files[side],
                           error)) {
            assembly_diff_free(diff);
            diff = NULL;
        }
    }
    free(objdump);
    return diff;
}

const struct assembly_result *assembly_diff_result(const struct assembly_diff *diff)
{
    return diff->finished ? &diff->result : NULL;
}

void assembly_diff_free(struct assembly_diff *diff)
{
    if (!diff)
        return;
    for (int side = 0; side < SIDES; side++)
        capture_release(&diff->listings[side]);
    capture_release(&diff->comparison);
    free(diff);
}
