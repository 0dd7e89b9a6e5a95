/* Asks llvm-cxxfilt, on the loop, for the C++ names that libiberty cannot read. Zero-initialise it;
 * it owns what it points to. */
#ifndef MLGODB_UI_DEMANGLER_H
#define MLGODB_UI_DEMANGLER_H

#include "mlgodb/base/capture.h"
#include "mlgodb/session/session.h"

struct demangler {
    struct strings waiting;
    struct strings asked;
    struct capture full;
    struct capture bare;
};

/* `bare` lacks the parameters and the return type. The texts last only for the call. */
typedef void demangler_answer(void *data, const char *symbol, const char *full, const char *bare);

void demangler_release(struct demangler *demangler);
void demangler_want(struct demangler *demangler, const char *symbol);
/* Hands over the answers that have come. A symbol that no program can read gets none. */
void demangler_collect(struct demangler *demangler, demangler_answer *answer, void *data);
/* Asks for what is wanted, and returns whether answers are on their way. */
bool demangler_ask(struct demangler *demangler, struct session *session);

#endif
