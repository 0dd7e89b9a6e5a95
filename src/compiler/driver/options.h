/* Reading a tool's command line by a table of rules. */
#ifndef MLGODB_COMPILER_DRIVER_OPTIONS_H
#define MLGODB_COMPILER_DRIVER_OPTIONS_H

#include "mlgodb/base/strings.h"

enum option_form {
    FORM_FLAG,    /* -name, or -name=VALUE */
    FORM_VALUE,   /* -name VALUE, or -name=VALUE */
    FORM_JOINED,  /* -name VALUE, or -nameVALUE */
    FORM_LETTERS, /* -nameLETTERS, or -nameLETTERS=VALUE */
};

/* What an option means for a side run. */
enum option_effect {
    EFFECT_UNKNOWN,   /* no rule matched */
    EFFECT_NONE,      /* it reads and writes nothing, although it may look as if it did */
    EFFECT_INPUT,     /* its value is a file that is read */
    EFFECT_OUTPUT,    /* the main output */
    EFFECT_COMPANION, /* a further output that is part of the result, such as a .dwo */
    EFFECT_MOVED,     /* a by-product that cannot be left out without changing the result */
    EFFECT_DROPPED,   /* a by-product that can */
    EFFECT_SETTING,   /* it is left out with a by-product, but its value is no file */
    EFFECT_REMARKS,   /* part of the user's own optimisation record */
    EFFECT_LLVM,      /* its value is an option for LLVM */
    EFFECT_REFUSED,   /* it writes files that cannot be sent elsewhere */
};

/* A table ends with a NULL name. Names have no leading dashes, and match with one or two. */
struct option_rule {
    const char *name;
    enum option_form form;
    enum option_effect effect;
};

/* Zero-initialise it, and step it with option_next. It points into the words. */
struct option {
    size_t first; /* its words */
    size_t count;
    const char *name;  /* the rule's, or the word without its dashes; NULL for an operand */
    const char *value; /* the tail of its last word, or the operand; may be NULL */
    enum option_effect effect;
};

/* Skips the program's name, and returns false after the last word. */
bool option_next(const struct option_rule *rules, const struct strings *words,
                 struct option *option);
/* Whether the option has that name, whatever its value. */
bool option_is(const struct option *option, const char *name);
/* Whether an option that has no rule is named like one that writes a file. */
bool option_may_write(const char *name);

/* The file that the option has its job write, or NULL. */
const char *option_writes(const struct option *option);
/* The list has a space before and after every word. The word may be NULL. */
bool option_is_listed(const char *list, const char *word);

#endif
