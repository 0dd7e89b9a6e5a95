/* What differs between LLVM's advisors: one table of operations each.
 *
 * Throughout, `features` is a whole observation and `advice` is the advice tensor's raw bytes. A
 * function that produces advice replaces the content of its buffer. */
#ifndef MLGODB_ADVISOR_ADVISOR_H
#define MLGODB_ADVISOR_ADVISOR_H

#include "mlgodb/base/strings.h"
#include "mlgodb/wire/header.h"

enum advisor_kind {
    ADVISOR_INLINE,
    ADVISOR_EVICT,
    ADVISOR_PRIORITY,
    ADVISOR_UNKNOWN,
    ADVISOR_KINDS,
};

/* A set of advisors is a mask of these bits. */
#define ADVISOR_BIT(kind) (1U << (kind))

/* The part of LLVM that asks. */
enum advisor_stage {
    STAGE_INLINER,
    STAGE_ALLOCATOR,
    STAGE_UNKNOWN,
};

/* A header, with what its advisor makes of it. It is shared by counting references. */
struct schema {
    struct header header;
    const struct advisor *advisor;
    /* The features to show: the header's, less a known advisor's decision at the end of a log's. */
    size_t feature_count;
    /* The header's advice, or a log's last feature; NULL if a log has no features. */
    const struct tensor_spec *advice;
    /* These are NULL where the header lacks them. */
    const struct tensor_spec *default_feature; /* the inliner's inlining_default, one int64 */
    const struct tensor_spec *block_count;     /* its callee_basic_block_count, one int64 */
    const struct tensor_spec *mask;            /* never NULL for eviction */
    const struct tensor_spec *stand_in_source; /* what a stand-in default is worked out from */
    unsigned references;
};

struct advisor {
    enum advisor_kind kind;
    const char *name;
    enum advisor_stage stage;
    const char *never_asked; /* why a compile that reached its stage may have asked it nothing */
    bool has_sites;          /* each decision concerns a call, which remarks name */
    bool has_candidates;     /* it picks a position of the mask, and features have a column each */
    bool has_stand_in; /* LLVM does not send its own choice, so `default_advice` is mlgodb's */
    /* Random advice has this many bits in each element; with 0 it is one of the alternatives. */
    unsigned random_bits;

    /* LLVM's options, which the unknown advisor lacks. */
    const char *mode_flag;    /* takes "=release" or "=development" */
    const char *log_flag;     /* takes "=FILE", in development mode */
    const char *model_flag;   /* takes "=FOLDER", in development mode */
    const char *channel_flag; /* takes "=BASE" */
    const char *default_flag; /* adds LLVM's own choice to each observation; may be NULL */

    const struct glossary_entry *glossary; /* its features in LLVM 17 to 22, in header order */
    size_t glossary_size;
    const char *const *leading_features; /* those to show first, up to a NULL; may be NULL */
    /* How LLVM's definition of some features departs from a plain count, as a clause; or NULL. */
    const char *recount_definition;

    /* Whether the header is this advisor's. If so, it fills in the features that it knows. */
    bool (*recognise)(struct schema *schema);
    /* False where there is no default. */
    bool (*default_advice)(const struct schema *schema, const void *features,
                           struct buffer *advice);
    /* Refuses illegal advice, with the reason. */
    bool (*check)(const struct schema *schema, const void *features, const void *advice,
                  struct error *error);
    /* Brings a policy's advice into range where that is meaningful; says whether it had to. */
    bool (*saturate)(const struct schema *schema, void *advice);
    /* Reads what a person typed, such as "yes" or "12". The caller still has to check it. */
    bool (*parse)(const struct schema *schema, const char *text, struct buffer *advice,
                  struct error *error);
    /* A few characters for a table: "yes", "12", "none". `parse` reads them back. */
    void (*label)(const struct schema *schema, const void *advice, struct buffer *out);
    /* The advice worth trying here, end to end in `advices`; returns how many. For the inliner
     * and eviction it is all legal advice, in ascending order. `usual` is the default, or NULL. */
    size_t (*alternatives)(const struct schema *schema, const void *features, const void *usual,
                           struct buffer *advices);
};

const struct advisor *advisor_get(enum advisor_kind kind);
/* NULL for a name that no advisor has. */
const struct advisor *advisor_find(const char *name);
/* Masks of the advisors of one stage, and of those with `has_sites` and `has_candidates`. */
unsigned advisors_at(enum advisor_stage stage);
unsigned advisors_with_sites(void);
unsigned advisors_with_candidates(void);
/* The first of a mask, or the unknown advisor for an empty one. The first at a stage is the one to
 * use where the user names none. */
const struct advisor *advisors_first(unsigned advisors);
/* Between "inline,evict" and a mask. */
bool advisor_parse_list(const char *list, unsigned *advisors, struct error *error);
void advisor_format_list(unsigned advisors, struct buffer *out);

/* Parses a header line and recognises its advisor. The caller holds the one reference. */
struct schema *schema_new(const char *line, size_t length, struct error *error);
struct schema *schema_hold(const struct schema *schema);
/* Accepts NULL. */
void schema_drop(struct schema *schema);
/* Whether there is advice, and it is not among the features to show. */
bool schema_advice_is_separate(const struct schema *schema);
/* Lists where the schema's mask is not zero, in room for all its elements; returns how many. */
size_t schema_legal_positions(const struct schema *schema, const void *features,
                              uint32_t *positions);

#endif
