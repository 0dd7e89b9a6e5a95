/* The second compile that explains a function's code: the same command, with line tables and with
 * the compiler's own assembly kept. */
#include <dirent.h>
#include <stdlib.h>
#include <string.h>

#include "driver.h"
#include "mlgodb/base/file.h"
#include "mlgodb/base/text.h"
#include "mlgodb/compiler/driver/assembly.h"

static bool is_one_job(const struct plan *plan)
{
    return plan->driver == &driver_clang && words_are_cc1(&plan->command);
}

static void choose_options(const struct plan *plan, enum notes_detail detail,
                           struct strings *options)
{
    if (plan->driver == &driver_llc) {
        strings_split(options, "-filetype=asm -asm-verbose", NULL);
    } else if (plan->driver == &driver_rustc) {
        if (!plan_mentions(plan, "debuginfo") && !strings_contain(&plan->words, "-g"))
            strings_add(options, detail == NOTES_DEFINITIONS ? "-Cdebuginfo=limited"
                                                             : "-Cdebuginfo=line-tables-only");
    } else if (is_one_job(plan)) {
        /* It gives an object or assembly, and the latter will do where no lines can be added. */
        if (plan->jobs[0].lacks_variables)
            strings_add(options, detail == NOTES_DEFINITIONS ? "-debug-info-kind=constructor"
                                                             : "-debug-info-kind=line-tables-only");
        else if (strings_contain(&plan->command, "-emit-obj"))
            strings_add(options, "-S");
    } else if (plan->driver == &driver_clang && !plan_is_clang_cl(plan)) {
        strings_split(
            options, "-via-file-asm -fverbose-asm -fsplit-dwarf-inlining -Qunused-arguments", NULL);
        bool lacks_variables = false;
        for (size_t i = 0; i < plan->job_count; i++)
            lacks_variables |= plan->jobs[i].lacks_variables;
        /* -g is slower, and now and then changes the code. -fdebug-info-for-profiling would give
         * definitions cheaply, but it changes what is inlined. */
        if (lacks_variables)
            strings_add(options, detail == NOTES_DEFINITIONS ? "-g" : "-gline-tables-only");
    }
}

bool assembly_notes_recording(const struct plan *plan, enum notes_detail detail,
                              struct recording *recording)
{
    struct strings options = {0};
    choose_options(plan, detail, &options);
    if (!options.count)
        return false;
    const struct strings *command = &plan->recording.command;
    recording_copy(recording, &plan->recording);
    recording_drop_scoring(recording);
    size_t compiler = command->count - plan->command.count; /* after any wrapper */
    for (size_t i = command->count; strings_contain(&options, "-S") && i-- > compiler;)
        if (strcmp(command->items[i], "-emit-obj") == 0)
            strings_remove(&recording->command, i);
    strings_add_options(&recording->command, compiler, &options);
    strings_release(&options);
    return true;
}

void assembly_notes_find(const struct plan *plan, const char *output, struct assembly_notes *notes)
{
    bool is_text =
        plan->driver == &driver_llc || (is_one_job(plan) && strings_contain(&plan->command, "-S"));
    *notes = (struct assembly_notes){.object = is_text ? NULL : output};
    if (!notes->object) {
        strings_add(&notes->texts, output);
        return;
    }
    /* Intermediate files lie in the scratch folder, and a linker's output one below. */
    bool links = plan->job_count && plan->jobs[plan->job_count - 1].dialect->links;
    char *beside = path_folder(output);
    char *folder = path_join(beside, links ? ".." : ".");
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, NULL, alphasort);
    for (int i = 0; i < count; i++) {
        if (text_ends_with(entries[i]->d_name, ".s"))
            strings_add_format(&notes->texts, "%s/%s", folder, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    free(folder);
    free(beside);
}
