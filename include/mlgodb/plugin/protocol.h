/* What the plugin tells mlgodb. This header is both C and C++.
 *
 * Each record is one line, "KIND FIELD JSON". The field holds what a host needs at every decision,
 * so that it can keep the JSON unread; the trace layer reads it. Where the plugin crashed in
 * describing something, the JSON is an empty object.
 *
 *   inline DEFAULT     A call, with LLVM's own choice. The advisor may then return without asking,
 *                      so a record belongs to an observation only if it is the last before it.
 *   evict POSITION     LLVM's own choice. The same holds.
 *   taken POSITION     What the allocator was given for the eviction before. It comes with the next
 *                      record, which saves waking the host. It differs from the advice only if the
 *                      plugin has the order of the registers wrong.
 *   priority NUMBER    LLVM's own priority, with all of its 32 bits.
 *   instructions -     The code behind the decision that was just answered; only on request.
 *   recount -          Features, counted again. It belongs to the record that follows it. There is
 *                      one before `instructions`, and in an audit one before each decision's.
 *   capped -           The size cap has kept the inliner from asking; once for a module.
 *   function -         A function's allocation has ended. It needs no advisor.
 */
#ifndef MLGODB_PLUGIN_PROTOCOL_H
#define MLGODB_PLUGIN_PROTOCOL_H

#include <stdint.h>

/* Names the file or FIFO to which records are added. Without it the plugin does nothing. */
#define PLUGIN_RECORDS_VARIABLE "MLGODB_PLUGIN_RECORDS"
/* Names a file. Each answer that arrives while it exists is followed by the instructions. */
#define PLUGIN_REQUEST_VARIABLE "MLGODB_PLUGIN_REQUEST"
/* Lists the parts that are to work, with spaces between. Without it, only the first does. */
#define PLUGIN_PARTS_VARIABLE "MLGODB_PLUGIN_PARTS"

#define PLUGIN_PART_ALLOCATOR "allocator"
#define PLUGIN_PART_INLINER "inliner"
#define PLUGIN_PART_EVERY_INLINER "every-inliner"
#define PLUGIN_PART_AUDIT "audit"

/* A sketch takes two files, named as the request with these endings. If the first exists when
 * inlining is over, it holds the 64-bit fingerprints of functions that need not be compiled; an
 * empty one leaves the compile as it is. The second then gets a line "FATE FINGERPRINT SYMBOL" for
 * each function, and PLUGIN_SKETCH_ENTANGLED alone if one's code may depend on another's. */
#define PLUGIN_SKETCH_KNOWN ".known"
#define PLUGIN_SKETCH_REPLY ".sketch"
#define PLUGIN_SKETCH_COMPILED '+'
#define PLUGIN_SKETCH_DROPPED '-'
#define PLUGIN_SKETCH_ENTANGLED '!'

/* The first releases of LLVM that have the hooks and install the headers. */
#define PLUGIN_FIRST_FOR_INLINER 19
#define PLUGIN_FIRST_FOR_ALLOCATOR 21

#define PLUGIN_KIND_INLINE "inline"
#define PLUGIN_KIND_EVICT "evict"
#define PLUGIN_KIND_TAKEN "taken"
#define PLUGIN_KIND_PRIORITY "priority"
#define PLUGIN_KIND_INSTRUCTIONS "instructions"
#define PLUGIN_KIND_RECOUNT "recount"
#define PLUGIN_KIND_FUNCTION "function"
#define PLUGIN_KIND_CAPPED "capped"

#define PLUGIN_NO_DESCRIPTION "{}"

/* Fields that are no number. As a position, the first is "evict nothing", and the second is a
 * register that the plugin did not find in the allocation order. */
#define PLUGIN_FIELD_NONE "-"
#define PLUGIN_FIELD_UNKNOWN "?"

/* A priority as the channel carries it: the nearest float below 2^32. When this is the advice for
 * LLVM's own priority, the plugin gives the allocator the exact number. */
static inline float plugin_carry_priority(uint32_t priority)
{
    const uint32_t highest = 0xffffff00;
    return (float)(priority < highest ? priority : highest);
}

#endif
