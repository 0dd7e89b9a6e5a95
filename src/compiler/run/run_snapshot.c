#include "run_snapshot.h"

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
}

static bool save_file(struct snapshot *snapshot, const FTSENT *entry, size_t folder_length)
{
    snapshot->files = memory_grow(snapshot->files, &snapshot->file_capacity,
                                  snapshot->file_count + 1, sizeof *snapshot->files);
    struct saved_file *file = &snapshot->files[snapshot->file_count++];
    *file = (struct saved_file){.name = string_copy(entry->fts_path + folder_length + 1),
                                .mode = entry->fts_statp->st_mode};
    if (entry->fts_info == FTS_D || entry->fts_statp->st_size == 0)
        return true;
    bool saved =
        file_read(entry->fts_path, MOST_FILE_BYTES - snapshot->file_bytes, &file->content, NULL);
    snapshot->file_bytes += file->content.length;
    return saved;
}

/* The compiler waits, so its files stand still. FIFOs are left for the resumed run to make. */
static bool save_files(struct snapshot *snapshot, char *folder)
{
    FTS *tree = fts_open((char *[]){folder, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    if (!tree)
        return false;
    bool saved = true;
    for (const FTSENT *entry; saved && (entry = fts_read(tree));)
        if (entry->fts_level > 0 && (entry->fts_info == FTS_D || entry->fts_info == FTS_F))
            saved = save_file(snapshot, entry, strlen(folder));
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

bool snapshot_is_possible(struct run *run)
{
    struct run_process *process = &run->process;
    if (!run->asking || run->refusal)
        return false;
    if (process->control >= 0 && !process->greeted) {
        process->greeted = forking_has_greeted(process->control);
        if (!process->greeted)
            run->refusal = "the process that asks for advice did not load mlgodb's library";
    }
    return process->greeted || process->copy.pid;
}

bool snapshot_take(struct snapshot *snapshot, struct run *run, bool guessing, struct reaper *reaper)
{
    const struct run_process *process = &run->process;
    /* The first process of all belongs to its guardian's group, so it cannot outlive its run. */
    bool exchange = guessing && process->copy.pid;
    *snapshot = (struct snapshot){0};
    enum preload_result result =
        forking_copy(process->copy.pid ? process->copy.control : process->control,
                     exchange ? PRELOAD_PARK_ORIGINAL : PRELOAD_PARK_COPY, &snapshot->parked);
    if (result == PRELOAD_HAS_THREADS)
        run->refusal = "the compiler has several threads";
    if (result == PRELOAD_SHARES_FILES)
        run->refusal = "the compiler writes to a file that its copies would share";
    if (result != PRELOAD_DONE)
        return false;
    if (exchange)
        run_exchange_copy(run, &snapshot->parked);
    /* The library passed on the last of its remarks before it replied. */
    remark_source_read(&run->remark_source, false, run->progress.remarks);
    copy_progress(&snapshot->progress, &run->progress);
    if (save_files(snapshot, run->scratch.path))
        return true;
    snapshot_release(snapshot, reaper);
    return false;
}

static bool take_process(struct run *run, struct snapshot *snapshot, enum resumption how)
{
    if (how != RESUME_FOR_GOOD && forking_copy(snapshot->parked.control, PRELOAD_PARK_COPY,
                                               &run->process.copy) != PRELOAD_DONE)
        return false;
    if (how != RESUME_COPY)
        run_exchange_copy(run, &snapshot->parked);
    return run_resume_copy(run);
}

struct run *snapshot_resume(struct snapshot *snapshot, const struct run_options *options,
                            enum resumption how, struct reaper *reaper)
{
    struct run *run = run_new(options, NULL);
    if (!run)
        return NULL;
    run->options.forkable = true;
    run->reaper = reaper;
    run->resumed = true;
    run->first_index = snapshot->progress.index;
    copy_progress(&run->progress, &snapshot->progress);
    bool ready = true;
    for (size_t i = 0; ready && i < snapshot->file_count; i++)
        ready = restore_file(&snapshot->files[i], run->scratch.lock);
    if (!ready || !run_open(run, NULL) || !take_process(run, snapshot, how)) {
        run_free(run);
        return NULL;
    }
    run_dispatch_soon(run);
    return run;
}

void snapshot_release(struct snapshot *snapshot, struct reaper *reaper)
{
    reaper_kill(reaper, &snapshot->parked);
    run_progress_release(&snapshot->progress);
    for (size_t i = 0; i < snapshot->file_count; i++) {
        free(snapshot->files[i].name);
        buffer_release(&snapshot->files[i].content);
    }
    free(snapshot->files);
    *snapshot = (struct snapshot){0};
}
