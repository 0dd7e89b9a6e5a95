/* The second compile that explains a function's code: the same command, with line tables and with
 * the compiler's own assembly kept. */
#include <dirent.h>
#include <stdlib.h>
#include <string.h>

#include "driver.h"
#include "mlgodb/base/file.h"
#include "mlgodb/base/text.h"
#include "mlgodb/compiler/driver/assembly.h"

static void choose_options(const struct plan *plan, enum notes_detail detail,
                           struct strings *options)
{
    if (plan->driver == &driver_llc) {
        strings_split(options, "-filetype=asm -asm-verbose", NULL);
    } else if (plan->driver == &driver_rustc) {
        if (!plan_mentions(plan, "debuginfo") && !strings_contain(&plan->words, "-g"))
            strings_add(options, detail == NOTES_DEFINITIONS ? "-Cdebuginfo=limited"
                                                             : "-Cdebuginfo=line-tables-only");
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
    strings_release(&recording->command);
    size_t next = 0;
    size_t compiler = command->count - plan->command.count; /* after any wrapper */
    while (next < command->count && (next <= compiler || strcmp(command->items[next], "--") != 0))
        strings_add(&recording->command, command->items[next++]);
    strings_add_all(&recording->command, &options);
    while (next < command->count)
        strings_add(&recording->command, command->items[next++]);
    strings_release(&options);
    return true;
}

void assembly_notes_find(const struct plan *plan, const char *output, struct assembly_notes *notes)
{
    *notes = (struct assembly_notes){.object = plan->driver == &driver_llc ? NULL : output};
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
