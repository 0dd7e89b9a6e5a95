#include "run_parking.h"

#include <fcntl.h>
#include <fts.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "mlgodb/base/file.h"

enum {
    MOST_FILE_BYTES = 64 << 20
};

static void copy_progress(struct run_progress *to, const struct run_progress *from)
{
    *to = *from;
    to->invocation = (struct invocation){0};
    invocation_copy(&to->invocation, &from->invocation);
    for (size_t i = 0; i < ADVISOR_KINDS; i++)
        run_channel_copy(&to->channels[i], &from->channels[i]);
    to->remarks = remarks_copy(from->remarks);
    run_records_copy(&to->records, &from->records);
}

static bool save_file(struct checkpoint *checkpoint, const FTSENT *entry, size_t folder_length)
{
    checkpoint->files = memory_grow(checkpoint->files, &checkpoint->file_capacity,
                                    checkpoint->file_count + 1, sizeof *checkpoint->files);
    struct saved_file *file = &checkpoint->files[checkpoint->file_count++];
    *file = (struct saved_file){.name = string_copy(entry->fts_path + folder_length + 1),
                                .mode = entry->fts_statp->st_mode};
    if (entry->fts_info == FTS_D || entry->fts_statp->st_size == 0)
        return true;
    bool saved =
        file_read(entry->fts_path, MOST_FILE_BYTES - checkpoint->file_bytes, &file->content, NULL);
    checkpoint->file_bytes += file->content.length;
    return saved;
}

/* The compiler waits, so its files stand still. FIFOs are left for the resumed run to make. */
static bool save_files(struct checkpoint *checkpoint, char *folder)
{
    FTS *tree = fts_open((char *[]){folder, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    if (!tree)
        return false;
    bool saved = true;
    for (const FTSENT *entry; saved && (entry = fts_read(tree));)
        if (entry->fts_level > 0 && (entry->fts_info == FTS_D || entry->fts_info == FTS_F))
            saved = save_file(checkpoint, entry, strlen(folder));
    fts_close(tree);
    return saved;
}

static bool restore_file(const struct saved_file *file, int folder)
{
    mode_t permissions = file->mode & ALLPERMS;
    if (S_ISDIR(file->mode))
        return mkdirat(folder, file->name, permissions) == 0;
    int descriptor = openat(folder, file->name, O_WRONLY | O_CREAT | O_CLOEXEC, permissions);
    bool restored =
        descriptor >= 0 && file_write_all(descriptor, file->content.data, file->content.length);
    file_close(&descriptor);
    return restored;
}

bool checkpoint_is_possible(struct run *run)
{
    struct run_process *process = &run->process;
    if (!run->asking || run->refusal)
        return false;
    if (process->control >= 0 && !process->greeted) {
        process->greeted = forking_has_greeted(process->control);
        if (!process->greeted)
            run->refusal = "the process that asks for advice did not load mlgodb's library";
    }
    return process->greeted || process->forked.pid;
}

bool checkpoint_take(struct checkpoint *checkpoint, struct run *run, bool guessing,
                     struct reaper *reaper)
{
    const struct run_process *process = &run->process;
    /* The first process of all belongs to its guardian's group, so it cannot outlive its run. */
    bool exchange = guessing && process->forked.pid;
    *checkpoint = (struct checkpoint){.family = run->family};
    enum preload_result result =
        forking_fork(process->forked.pid ? process->forked.control : process->control,
                     exchange ? PRELOAD_PARK_ORIGINAL : PRELOAD_PARK_FORK, &checkpoint->parked);
    if (result == PRELOAD_HAS_THREADS)
        run->refusal = "the compiler has several threads";
    if (result == PRELOAD_SHARES_FILES)
        run->refusal = "the compiler writes to a file that its copies would share";
    if (result != PRELOAD_DONE)
        return false;
    if (exchange)
        run_exchange_fork(run, &checkpoint->parked);
    /* The library passed on the last of its remarks before it replied. */
    remark_source_read(&run->remark_source, false, run->progress.remarks);
    run_records_rewind(&run->progress.records);
    copy_progress(&checkpoint->progress, &run->progress);
    if (save_files(checkpoint, run->scratch.path))
        return true;
    checkpoint_release(checkpoint, reaper);
    return false;
}

static bool take_process(struct run *run, struct checkpoint *checkpoint, enum resumption how)
{
    if (how != RESUME_FOR_GOOD && forking_fork(checkpoint->parked.control, PRELOAD_PARK_FORK,
                                               &run->process.forked) != PRELOAD_DONE)
        return false;
    if (how != RESUME_FORK)
        run_exchange_fork(run, &checkpoint->parked);
    return run_resume_fork(run);
}

struct run *checkpoint_resume(struct checkpoint *checkpoint, const struct run_options *options,
                              enum resumption how, struct reaper *reaper)
{
    struct run *run = run_new(options, checkpoint->family, NULL);
    if (!run)
        return NULL;
    run->options.forkable = true;
    run->reaper = reaper;
    run->resumed = true;
    run->first_index = checkpoint->progress.index;
    copy_progress(&run->progress, &checkpoint->progress);
    bool ready = true;
    for (size_t i = 0; ready && i < checkpoint->file_count; i++)
        ready = restore_file(&checkpoint->files[i], run->scratch.lock);
    if (!ready || !run_open(run, NULL) || !take_process(run, checkpoint, how)) {
        run_free(run);
        return NULL;
    }
    run_dispatch_soon(run);
    return run;
}

void checkpoint_release(struct checkpoint *checkpoint, struct reaper *reaper)
{
    reaper_kill(reaper, &checkpoint->parked);
    run_progress_release(&checkpoint->progress);
    for (size_t i = 0; i < checkpoint->file_count; i++) {
        free(checkpoint->files[i].name);
        buffer_release(&checkpoint->files[i].content);
    }
    free(checkpoint->files);
    *checkpoint = (struct checkpoint){0};
}
