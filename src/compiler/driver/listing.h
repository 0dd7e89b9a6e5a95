/* llvm-objdump's disassembly of a function, made independent of where the function lies. */
#ifndef MLGODB_COMPILER_DRIVER_LISTING_H
#define MLGODB_COMPILER_DRIVER_LISTING_H

#include "mlgodb/compiler/driver/assembly.h"
#include "mlgodb/compiler/tool/object_labels.h"

/* An instruction, or the label in front of one. */
struct listing_entry {
    uint64_t address;
    const char *text; /* "" for a label; a jump within the function lacks its target */
    ptrdiff_t target; /* the entry of that jump's label, or -1 */
    bool is_label;
    int label; /* its number, once the listings are paired */
    unsigned traffic;
    int loop_depth;
    size_t first_frame;
    size_t frame_count;
};

/* Zero-initialise it. It owns all that it points to. */
struct listing {
    struct listing_entry *entries;
    size_t count;
    size_t capacity;
    struct assembly_frame *frames;
    size_t frame_count;
    size_t frame_capacity;
    struct names texts;
    bool hides_slots; /* from its keys */
};

void listing_release(struct listing *listing);
/* Leaves out padding, and puts each relocation's symbol in its instruction. It cuts `text` into
 * pieces. */
void listing_parse(struct listing *listing, char *text, const struct object_labels *labels);
bool listing_is_padding(const char *instruction);
bool listing_equal(const struct listing *left, const struct listing *right);
/* Takes llvm-symbolizer's answers, one for each instruction, and cuts them into pieces. */
void listing_add_frames(struct listing *listing, char *answers);
/* Appends an instruction with only its registers, or with all but their names. */
void listing_append_registers(const char *instruction, struct buffer *out);
void listing_append_shape(const char *instruction, struct buffer *out);

/* listing_comments.c */

/* Adds the spills, reloads, loops and labels of the compiler's own assembly. False, with nothing
 * added, unless the assembly has that function with the listing's instructions. */
bool listing_add_comments(struct listing *listing, const char *function, const char *assembly);

/* listing_pairs.c */

/* Appends a line for each entry, which is the same for those that differ only in registers. */
void listing_append_keys(const struct listing *listing, struct buffer *out);
/* Makes the rows, which point into the listings and which the caller frees. `signs` has a ' ', '-'
 * or '+' for each line of a diff of the keys. */
struct assembly_row *listing_pair(struct listing *before, struct listing *after, const char *signs,
                                  size_t *count);

#endif
