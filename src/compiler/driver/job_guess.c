/* Asking clang for its jobs takes as long as compiling a small file. Most commands of a build are
 * `clang -c` of one source with options that change nothing mlgodb needs to know, and skip it. */
#include <string.h>

#include "driver.h"
#include "mlgodb/base/text.h"

static const struct option_rule plain_rules[] = {
    {"o", FORM_VALUE, EFFECT_OUTPUT},
    {"D", FORM_JOINED, EFFECT_NONE},
    {"I", FORM_JOINED, EFFECT_NONE},
    {"MF", FORM_JOINED, EFFECT_NONE},
    {"MQ", FORM_JOINED, EFFECT_NONE},
    {"MT", FORM_JOINED, EFFECT_NONE},
    {"Qunused-arguments", FORM_FLAG, EFFECT_NONE},
    {"U", FORM_JOINED, EFFECT_NONE},
    {"include", FORM_VALUE, EFFECT_NONE},
    {"iquote", FORM_JOINED, EFFECT_NONE},
    {"isystem", FORM_VALUE, EFFECT_NONE},
    {"sysroot", FORM_VALUE, EFFECT_NONE},
    {"fdebug-prefix-map", FORM_FLAG, EFFECT_NONE},
    {"ffile-prefix-map", FORM_FLAG, EFFECT_NONE},
    {"std", FORM_FLAG, EFFECT_NONE},
    {"stdlib", FORM_FLAG, EFFECT_NONE},
    {"fvisibility", FORM_FLAG, EFFECT_NONE},
    {"fdiagnostics-color", FORM_FLAG, EFFECT_NONE},
    {NULL, FORM_FLAG, EFFECT_UNKNOWN},
};

static const char plain_flags[] =
    " c g g0 g1 g2 g3 ggdb gdwarf-4 gdwarf-5 MD MMD MP pedantic pipe pthread w fPIC fPIE fpic fpie "
    "fcolor-diagnostics fdata-sections fexceptions ffast-math ffreestanding ffunction-sections "
    "fomit-frame-pointer fstack-protector fstack-protector-strong fvisibility-inlines-hidden "
    "fwrapv ";
static const char levels[] = " O O0 O1 O2 O3 Og Os Oz ";
static const char source_extensions[] = " .c .cc .cpp .cxx ";

static bool is_plain(const char *name)
{
    /* -Wl, -Wp and -Wa carry options for other tools. */
    if (name[0] == 'W')
        return !strchr(name, ',');
    if (name[0] == 'm')
        return !text_starts_with(name, "mllvm") && !text_starts_with(name, "mincremental");
    if (text_starts_with(name, "fno-"))
        return !text_starts_with(name, "fno-integrated");
    return option_is_listed(plain_flags, name);
}

static bool writes_nothing(const struct plan *plan, const struct option *option)
{
    if (!option->name)
        return strcmp(plan->words.items[option->first - 1], "-x") == 0 ||
               job_is_file(plan, option->value);
    return option->name[0] != 'M' &&
           (option->effect == EFFECT_NONE || option_is(option, "x") || is_plain(option->name) ||
            option_is_listed(levels, option->name));
}

bool job_names_only_output(const struct plan *plan)
{
    bool named = false;
    for (struct option option = {0}; option_next(plain_rules, &plan->words, &option);) {
        if (option.effect == EFFECT_OUTPUT && option.value)
            named = true;
        else if (!writes_nothing(plan, &option))
            return false;
    }
    return named;
}

bool job_guess_cc1(struct plan *plan)
{
    const struct strings *words = &plan->words;
    const char *source = NULL;
    const char *output = NULL;
    const char *level = "O0";
    const char *dependencies = NULL;
    bool has_variables = false;
    for (struct option option = {0}; option_next(plain_rules, words, &option);) {
        if (!option.name && !source &&
            option_is_listed(source_extensions, strrchr(option.value, '.')))
            source = option.value;
        else if (option.effect == EFFECT_OUTPUT && option.value)
            output = option.value;
        else if (option_is(&option, "include") && option.value)
            job_check_input(plan, option.value);
        else if (option_is(&option, "MF"))
            dependencies = option.value;
        else if (option_is_listed(levels, option.name))
            level = option.name;
        else if (option.name && option.name[0] == 'g' && is_plain(option.name))
            has_variables = !option_is(&option, "g0") && !option_is(&option, "g1");
        else if (!option.name || (option.effect != EFFECT_NONE && !is_plain(option.name)))
            return false;
    }
    if (!source || !job_is_file(plan, source) || !strings_contain(words, "-c") ||
        plan_is_clang_cl(plan) || strstr(words->items[0], "clang-cpp"))
        return false;

    struct strings guess = {0};
    strings_split(&guess, "clang -cc1 -emit-obj -o", NULL);
    output = output ? output : job_output_name(plan, source, ".o", false);
    strings_add(&guess, output);
    if (strings_contain(words, "-MD") || strings_contain(words, "-MMD")) {
        strings_add(&guess, "-dependency-file");
        strings_add(&guess,
                    dependencies ? dependencies : job_output_name(plan, output, ".d", true));
    }
    strings_add_format(&guess, "-%s", level);
    if (has_variables)
        strings_add(&guess, "-debug-info-kind=constructor");
    strings_add(&guess, source);
    job_add_cc1(plan, &guess)->omits_system_headers = strings_contain(words, "-MMD");
    plan->jobs_are_guessed = true;
    strings_release(&guess);
    return true;
}
