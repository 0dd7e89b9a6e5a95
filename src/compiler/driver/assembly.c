/* Two rounds of helper programs: llvm-objdump on each object, then llvm-symbolizer and diff. */
#include "mlgodb/compiler/driver/assembly.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "driver.h"
#include "listing.h"
#include "mlgodb/base/capture.h"
#include "mlgodb/base/file.h"
#include "mlgodb/base/line_diff.h"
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
    struct line_diff comparison;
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

static bool check_disassembly(struct assembly_diff *diff, struct capture *capture)
{
    return !capture->status ||
           FAIL(&diff->failure, "llvm-objdump failed with status %d: %s", capture->status,
                capture->err.length ? text_trim(capture->err.data) : "no message");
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
    struct buffer signs = {0};
    for (size_t i = 0; !diff->sides[0].object && i < after->count; i++)
        buffer_append_byte(&signs, '+');
    bool compared =
        !diff->sides[0].object || line_diff_signs(&diff->comparison, &signs, &diff->failure);
    if (compared)
        diff->result.rows = diff->rows =
            listing_pair(before, after, buffer_text(&signs), &diff->result.count);
    buffer_release(&signs);
    finish(diff, compared);
}

static void on_compared(void *data)
{
    struct assembly_diff *diff = data;
    if (!--diff->running && !diff->finished)
        conclude(diff);
}

/* Without it, the listing only lacks its lines. */
static void start_symbolizer(struct assembly_diff *diff, struct side *side, const char *object)
{
    uint64_t distance = 0;
    int copy = object_copy_apart(object, diff->function, &distance);
    struct buffer addresses = {0};
    for (size_t i = 0; i < side->listing.count; i++)
        if (!side->listing.entries[i].is_label)
            buffer_printf(&addresses, "0x%" PRIx64 "\n",
                          side->listing.entries[i].address + distance);
    struct redirection files[] = {{.from = file_in_memory(&addresses), .to = STDIN_FILENO},
                                  {.from = copy, .to = 3}};
    struct strings command = {0};
    strings_add(&command, diff->symbolizer);
    strings_split(&command,
                  "--inlines --verbose --no-demangle --no-debuginfod --obj=/proc/self/fd/3", NULL);
    struct child_options options = {
        .command = &command, .redirections = files, .redirection_count = COUNT_OF(files)};
    diff->running += files[0].from >= 0 && copy >= 0 &&
                     capture_start(&side->places, diff->loop, &options, PATIENCE_SECONDS,
                                   on_compared, diff, NULL);
    file_close(&files[0].from);
    file_close(&copy);
    strings_release(&command);
    buffer_release(&addresses);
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

static bool start_comparison(struct assembly_diff *diff)
{
    struct buffer keys[SIDES] = {0};
    for (size_t i = 0; i < SIDES; i++)
        listing_append_keys(&diff->sides[i].listing, &keys[i]);
    bool started =
        line_diff_start(&diff->comparison, diff->loop, keys, on_compared, diff, &diff->failure);
    diff->running += started;
    for (size_t i = 0; i < SIDES; i++)
        buffer_release(&keys[i]);
    return started;
}

static void on_listed(void *data)
{
    struct assembly_diff *diff = data;
    if (--diff->running)
        return;
    for (struct side *side = diff->sides; side < diff->sides + SIDES; side++) {
        if (!check_disassembly(diff, &side->disassembly)) {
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
    if (diff->sides[0].object && !start_comparison(diff))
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
    capture_release(&diff->comparison.capture);
    free(diff->rows);
    free(diff->symbolizer);
    free(diff->function);
    free(diff);
}
