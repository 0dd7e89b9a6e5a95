/* The options of LLVM's development mode, which a stock compiler rejects. */
#ifndef MLGODB_COMPILER_DRIVER_DEVELOPMENT_H
#define MLGODB_COMPILER_DRIVER_DEVELOPMENT_H

#include "mlgodb/advisor/advisor.h"

/* It owns what it points to. */
struct development {
    struct strings command; /* without those options */
    unsigned advisors;      /* a mask of those in development mode */
    /* For each kind of advisor; NULL where the command gives none. */
    char *logs[ADVISOR_UNKNOWN];
    char *models[ADVISOR_UNKNOWN];
};

/* As in LLVM, the last value of an option wins. Response files are looked into. */
void development_read(struct development *development, const struct strings *command);
void development_release(struct development *development);

#endif
