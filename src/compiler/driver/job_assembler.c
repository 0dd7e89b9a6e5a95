/* The options of the system's assembler, which clang runs under -fno-integrated-as. */
#include "job.h"

static const struct option_rule rules[] = {
    {"o", FORM_VALUE, EFFECT_OUTPUT},      {"MD", FORM_VALUE, EFFECT_DROPPED},
    {"alternate", FORM_FLAG, EFFECT_NONE}, {"arch", FORM_VALUE, EFFECT_NONE},
    {"a32", FORM_FLAG, EFFECT_NONE},       {"a64", FORM_FLAG, EFFECT_NONE},
    {"a", FORM_LETTERS, EFFECT_DROPPED}, /* a listing */
    {"I", FORM_JOINED, EFFECT_NONE},       {NULL, FORM_FLAG, EFFECT_UNKNOWN},
};

const struct dialect dialect_assembler = {
    .rules = rules,
    .harmless = " 32 64 EB EL W compress-debug-sections debug-prefix-map defsym fatal-warnings g "
                "mabi march mcpu mfloat-abi mfpu mtune noexecstack ",
};
