#include "mlgodb/base/scratch.h"

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "mlgodb/base/file.h"

#define PREFIX "mlgodb-scratch-"

enum {
    ATTEMPTS = 100
};

static char *temporary_folder(void)
{
    const char *folder = getenv("TMPDIR");
    return path_absolute(folder && *folder ? folder : "/tmp");
}

/* Returns the descriptor that holds the lock, or -1 unless this is an unused folder of ours. */
static int lock_folder(const char *path)
{
    int lock = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    struct stat locked;
    struct stat named;
    if (lock >= 0 &&
        (flock(lock, LOCK_EX | LOCK_NB) != 0 || fstat(lock, &locked) != 0 ||
         lstat(path, &named) != 0 || locked.st_ino != named.st_ino || locked.st_uid != geteuid()))
        file_close(&lock);
    return lock;
}

bool scratch_make(struct scratch *scratch, struct error *error)
{
    char *parent = temporary_folder();
    bool made = scratch_make_in(scratch, parent, error);
    free(parent);
    return made;
}

bool scratch_make_in(struct scratch *scratch, const char *parent, struct error *error)
{
    *scratch = (struct scratch){.lock = -1};
    /* Until it is locked, another mlgodb may take a new folder for a stale one and remove it. */
    for (int attempt = 0; attempt < ATTEMPTS && !scratch->path; attempt++) {
        char *path = path_join(parent, PREFIX "XXXXXX");
        bool made = mkdtemp(path) != NULL;
        scratch->lock = made ? lock_folder(path) : -1;
        if (scratch->lock >= 0) {
            scratch->path = path;
            break;
        }
        error_set_errno(error, "cannot make a scratch folder in %s (see TMPDIR)", parent);
        if (made)
            rmdir(path);
        free(path);
        if (!made)
            break;
    }
    return scratch->path != NULL;
}

void scratch_release(struct scratch *scratch)
{
    if (!scratch->path)
        return;
    folder_remove(scratch->path);
    /* A compiler that was killed a moment ago may have made one last file. */
    if (folder_exists(scratch->path))
        folder_remove(scratch->path);
    file_close(&scratch->lock);
    free(scratch->path);
    scratch->path = NULL;
}

void scratch_clear_stale(void)
{
    char *parent = temporary_folder();
    DIR *listing = opendir(parent);
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        if (fnmatch(PREFIX "??????", entry->d_name, 0) != 0)
            continue;
        struct scratch stale = {.path = path_join(parent, entry->d_name)};
        stale.lock = lock_folder(stale.path);
        if (stale.lock >= 0)
            scratch_release(&stale);
        free(stale.path);
    }
    if (listing)
        closedir(listing);
    free(parent);
}
