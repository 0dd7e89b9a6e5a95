/* Two rounds of helper programs: llvm-objdump on each object, then llvm-symbolizer and diff. */
#include "mlgodb/compiler/driver/assembly.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "driver.h"
#include "listing.h"
#include "mlgodb/base/capture.h"
#include "mlgodb/base/file.h"
#include "mlgodb/base/text.h"
#include "mlgodb/compiler/tool/object_copy.h"

enum {
    SIDES = 2,
    PATIENCE_SECONDS = 300,
    LARGEST_ASSEMBLY = 512 << 20,
};

struct side {
    char *object; /* NULL if there is no such side */
    char *noted_object;
    struct strings texts;
    struct object_labels labels;
    struct object_labels noted_labels;
    struct capture disassembly;
    struct capture noted_disassembly;
    struct capture places;
    struct listing listing;
};

struct assembly_diff {
    struct loop *loop;
    char *function;
    char *symbolizer; /* may be NULL */
    struct side sides[SIDES];
    struct capture comparison;
    int running; /* programs of this round */
    bool finished;
    struct error failure;
    struct assembly_row *rows;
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

/* The context is so long that a diff holds every line, unless it is empty. */
static void read_signs(const struct assembly_diff *diff, struct buffer *signs)
{
    const char *hunk = strstr(buffer_text(&diff->comparison.out), "\n@@");
    for (const char *end = hunk; end; end = strchr(end + 1, '\n'))
        if (end[1] && strchr(" -+", end[1]))
            buffer_append_byte(signs, end[1]);
    for (size_t i = 0; !hunk && i < diff->sides[1].listing.count; i++)
        buffer_append_byte(signs, diff->sides[0].object ? ' ' : '+');
}

static bool covers(const char *signs, char other, const struct listing *listing)
{
    size_t count = 0;
    for (; *signs; signs++)
        count += *signs != other;
    return count == listing->count;
}

static void conclude(struct assembly_diff *diff)
{
    struct listing *before = &diff->sides[0].listing;
    struct listing *after = &diff->sides[1].listing;
    for (struct side *side = diff->sides; side < diff->sides + SIDES; side++) {
        if (side->places.finished && !side->places.status)
            listing_add_frames(&side->listing, side->places.out.data);
        diff->result.lacks_lines |= side->listing.count && !side->listing.frame_count;
    }
    struct buffer text = {0};
    read_signs(diff, &text);
    const char *signs = buffer_text(&text);
    bool compared = check_status(diff, &diff->comparison, 1, "diff") &&
                    ((covers(signs, '+', before) && covers(signs, '-', after)) ||
                     FAIL(&diff->failure, "diff did not account for every instruction"));
    if (compared)
        diff->result.rows = diff->rows = listing_pair(before, after, signs, &diff->result.count);
    buffer_release(&text);
    finish(diff, compared);
}

static void on_compared(void *data)
{
    struct assembly_diff *diff = data;
    if (!--diff->running && !diff->finished)
        conclude(diff);
}

/* Takes the text, and returns an anonymous file that holds it, or -1. */
static int store(struct buffer *text)
{
    int descriptor = memfd_create("listing", MFD_CLOEXEC);
    if (descriptor >= 0 && (!file_write_all(descriptor, text->data, text->length) ||
                            lseek(descriptor, 0, SEEK_SET) != 0))
        file_close(&descriptor);
    buffer_release(text);
    return descriptor;
}

/* Gives the program one file as its input and another as descriptor 3, and closes them. */
static bool start_on_files(struct assembly_diff *diff, struct capture *capture, const char *program,
                           const char *arguments, int input, int other)
{
    struct strings command = {0};
    struct redirection files[] = {{.from = input, .to = STDIN_FILENO}, {.from = other, .to = 3}};
    struct child_options options = {
        .command = &command, .redirections = files, .redirection_count = COUNT_OF(files)};
    strings_add(&command, program);
    strings_split(&command, arguments, NULL);
    bool started =
        ((input >= 0 && other >= 0) || FAIL_ERRNO(&diff->failure, "cannot store a disassembly")) &&
        capture_start(capture, diff->loop, &options, PATIENCE_SECONDS, on_compared, diff,
                      &diff->failure);
    diff->running += started;
    file_close(&input);
    file_close(&other);
    strings_release(&command);
    return started;
}

static void start_symbolizer(struct assembly_diff *diff, struct side *side, const char *object)
{
    uint64_t distance = 0;
    int copy = object_copy_apart(object, diff->function, &distance);
    struct buffer addresses = {0};
    for (size_t i = 0; i < side->listing.count; i++)
        if (!side->listing.entries[i].is_label)
            buffer_printf(&addresses, "0x%" PRIx64 "\n",
                          side->listing.entries[i].address + distance);
    start_on_files(diff, &side->places, diff->symbolizer,
                   "--inlines --verbose --no-demangle --no-debuginfod --obj=/proc/self/fd/3",
                   store(&addresses), copy);
}

static bool read_comments(const struct assembly_diff *diff, struct side *side)
{
    bool found = false;
    for (size_t i = 0; !found && i < side->texts.count; i++) {
        struct buffer text = {0};
        found = file_read(side->texts.items[i], LARGEST_ASSEMBLY, &text, NULL) &&
                listing_add_comments(&side->listing, diff->function, buffer_text(&text));
        buffer_release(&text);
    }
    return found;
}

/* The code on show is always the first compile's. The second's stands in only if it is the same. */
static void explain(struct assembly_diff *diff, struct side *side)
{
    struct listing noted = {0};
    listing_parse(&noted, side->noted_disassembly.out.data, &side->noted_labels);
    bool same = listing_equal(&side->listing, &noted);
    listing_release(same ? &side->listing : &noted);
    if (same)
        side->listing = noted;
    bool differs = side->noted_object && !same;
    diff->result.notes_differ |= differs;
    diff->result.lacks_spills |= differs || !read_comments(diff, side);
    if (diff->symbolizer)
        start_symbolizer(diff, side, same ? side->noted_object : side->object);
}

static int store_keys(const struct side *side)
{
    struct buffer keys = {0};
    listing_append_keys(&side->listing, &keys);
    return store(&keys);
}

static void on_listed(void *data)
{
    struct assembly_diff *diff = data;
    if (--diff->running)
        return;
    for (struct side *side = diff->sides; side < diff->sides + SIDES; side++) {
        if (!check_status(diff, &side->disassembly, 0, "llvm-objdump")) {
            finish(diff, false);
            return;
        }
        listing_parse(&side->listing, side->disassembly.out.data, &side->labels);
        if (side->listing.count)
            explain(diff, side);
    }
    /* With marks on one side alone, equal instructions would get different keys. */
    diff->sides[0].listing.hides_slots = diff->sides[1].listing.hides_slots =
        !diff->result.lacks_spills;
    if (diff->sides[0].object &&
        !start_on_files(diff, &diff->comparison, "diff", "-a -U 100000000 - /proc/self/fd/3",
                        store_keys(&diff->sides[0]), store_keys(&diff->sides[1])))
        finish(diff, false);
    else if (!diff->running)
        conclude(diff);
}

static bool start_listing(struct assembly_diff *diff, struct capture *listing, const char *objdump,
                          const char *file, struct object_labels *labels, struct error *error)
{
    if (!file)
        return true;
    struct strings command = {0};
    strings_add(&command, objdump);
    strings_split(&command, "--reloc --no-show-raw-insn", NULL);
    strings_add_format(&command, "--disassemble-symbols=%s", diff->function);
    object_find_labels(file, diff->function, labels);
    for (size_t i = 0; i < labels->inner.count; i++)
        strings_add_format(&command, "--disassemble-symbols=%s", labels->inner.items[i].text);
    strings_add_format(&command, "%s%s", file[0] == '/' ? "" : "./", file);
    bool started = capture_start(listing, diff->loop, &(struct child_options){.command = &command},
                                 PATIENCE_SECONDS, on_listed, diff, error);
    diff->running += started;
    strings_release(&command);
    return started;
}

static bool start_side(struct assembly_diff *diff, struct side *side, const char *objdump,
                       const char *object, const struct assembly_notes *notes, struct error *error)
{
    side->object = string_copy(object);
    if (notes) {
        side->noted_object = string_copy(notes->object);
        strings_add_all(&side->texts, &notes->texts);
    }
    return start_listing(diff, &side->disassembly, objdump, side->object, &side->labels, error) &&
           start_listing(diff, &side->noted_disassembly, objdump, side->noted_object,
                         &side->noted_labels, error);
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
    diff->loop = loop;
    diff->function = string_copy(request->function);
    diff->symbolizer = tool_find_sibling(&plan->tool, "llvm-symbolizer");
    if (!start_side(diff, &diff->sides[0], objdump, request->before, request->before_notes,
                    error) ||
        !start_side(diff, &diff->sides[1], objdump, request->after, request->after_notes, error)) {
        assembly_diff_free(diff);
        diff = NULL;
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
    for (struct side *side = diff->sides; side < diff->sides + SIDES; side++) {
        capture_release(&side->disassembly);
        capture_release(&side->noted_disassembly);
        capture_release(&side->places);
        listing_release(&side->listing);
        object_labels_release(&side->labels);
        object_labels_release(&side->noted_labels);
        strings_release(&side->texts);
        free(side->noted_object);
        free(side->object);
    }
    capture_release(&diff->comparison);
    free(diff->rows);
    free(diff->symbolizer);
    free(diff->function);
    free(diff);
}
