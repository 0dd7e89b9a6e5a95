/* Two builds side by side, function by function and section by section. What belongs to none has a
 * row too, so each table adds up to the costs of both. */
#ifndef MLGODB_SEARCH_LEDGER_H
#define MLGODB_SEARCH_LEDGER_H

#include "mlgodb/trace/outcome.h"
#include "mlgodb/trace/recording.h"

enum side {
    SIDE_TRACE,
    SIDE_REFERENCE,
    SIDES,
};

enum unit {
    UNIT_BYTES,
    UNIT_SCORE,
    UNIT_FRAME, /* the cost is the largest frame, so these alone do not add up */
};

struct ledger_row {
    const char *name;   /* a symbol or a section; of a remainder, a few words in parentheses */
    bool is_remainder;  /* it stands for what no function or section holds */
    double cost[SIDES]; /* 0 in a build that lacks it */
    const char *module; /* the first that has it, or NULL */
    size_t modules;
};

struct ledger_table {
    struct names names;
    struct ledger_row *rows; /* one for each name */
};

/* Zero-initialise it. It owns all that it points to, but for the names of modules. */
struct ledger {
    enum unit unit; /* set it before anything is entered */
    struct ledger_table functions;
    struct ledger_table sections; /* only for bytes */
};

void ledger_release(struct ledger *ledger);
enum unit ledger_unit_of(const struct recording *recording);
/* Enters what makes up an outcome's cost; for bytes, its own size and not a linked one. */
void ledger_enter(struct ledger *ledger, enum side side, const struct outcome *outcome);
/* Enters costs of which the parts are not known. */
void ledger_enter_remainder(struct ledger *ledger, const char *name, const double cost[SIDES]);
/* The cost of two modules: their sum, or the larger frame. It is NaN if either is. */
double ledger_join(enum unit unit, double one, double other);
/* Rows of one name are joined. */
void ledger_add_module(struct ledger *ledger, const struct ledger *part, const char *module);

static inline double ledger_growth(const struct ledger_row *row)
{
    return row->cost[SIDE_TRACE] - row->cost[SIDE_REFERENCE];
}

/* A copy of the rows, the one that grew most first and the remainders last. The caller frees it. */
NEVER_NULL struct ledger_row *ledger_rank(const struct ledger_table *table);

#endif
