/* A decision's features as the plugin counted them again, beside what LLVM sent. */
#ifndef MLGODB_TRACE_RECOUNT_H
#define MLGODB_TRACE_RECOUNT_H

#include "mlgodb/trace/decision.h"

enum recount_verdict {
    RECOUNT_AGREES,
    RECOUNT_EXPLAINED, /* it differs by the advisor's `recount_definition` alone */
    RECOUNT_DIFFERS,
    RECOUNT_UNCOMPARED, /* what LLVM sent is lost */
};

/* Each array has a number for each element of the feature, and 0 in a masked column. */
struct recounted {
    const struct tensor_spec *spec;
    double *counted; /* the plain count, before any scaling */
    double *due;     /* what LLVM should have sent: by its own definition, and scaled */
    enum recount_verdict verdict;
    size_t element; /* the first to which that verdict applies */
};

/* It owns its arrays. */
struct recount {
    struct recounted *items; /* in the order of the header */
    size_t count;
    struct subject_storage *storage;
};

/* NULL if the decision has none, or one that makes no sense. The caller frees it. */
struct recount *decision_recount(const struct decision *decision);
/* Whether it has one that leaves nothing out. An audit does not always count the whole module. */
bool recount_is_whole(const struct decision *decision);
/* This and the next accept NULL. */
void recount_free(struct recount *recount);
const struct recounted *recount_find(const struct recount *recount, const char *feature);
/* Writes what was due over each feature that differs, and says whether there was any. */
bool recount_correct(const struct recount *recount, uint8_t *features);
/* A whole number where it is one. */
struct number recount_number(double value);
/* Appends the value of a decision's JSON key "recount". */
void recount_format_json(const struct decision *decision, struct buffer *out);

#endif
