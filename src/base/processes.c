#include "processes.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "mlgodb/base/file.h"

enum {
    MOST_TEXT = 2048,
    /* The fields of /proc/PID/stat, numbered as in proc(5). */
    FIELD_PARENT = 4,
    FIELD_FLAGS = 9,
    FIELD_MINOR_FAULTS = 10,
    FIELD_RESIDENT = 24,
    FLAG_FORKED_WITHOUT_EXEC = 0x40,
};

void processes_visit(void (*visit)(void *data, pid_t pid), void *data)
{
    DIR *entries = opendir("/proc");
    if (!entries)
        return;
    pid_t session = getsid(0);
    for (const struct dirent *entry; (entry = readdir(entries));) {
        pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        if (pid > 0 && getsid(pid) == session)
            visit(data, pid);
    }
    closedir(entries);
}

int64_t process_time(pid_t pid)
{
    clockid_t clock = 0;
    struct timespec used;
    if (clock_getcpuclockid(pid, &clock) != 0 || clock_gettime(clock, &used) != 0)
        return -1;
    return (int64_t)used.tv_sec * 1000000000 + used.tv_nsec;
}

static bool read_text(pid_t pid, const char *name, char text[MOST_TEXT])
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/%s", (int)pid, name);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t got = file < 0 ? -1 : read(file, text, MOST_TEXT - 1);
    file_close(&file);
    text[got > 0 ? got : 0] = '\0';
    return got > 0;
}

bool process_read_status(pid_t pid, struct process_status *status)
{
    char text[MOST_TEXT];
    /* The program's name may hold anything, but it ends at the last bracket. */
    char *rest = read_text(pid, "stat", text) ? strrchr(text, ')') : NULL;
    if (!rest || strlen(rest) < strlen(") R ") || strchr("ZX", rest[2]))
        return false;
    char state = rest[2];
    rest += strlen(") R");
    int64_t fields[FIELD_RESIDENT + 1];
    for (int i = FIELD_PARENT; i <= FIELD_RESIDENT; i++)
        fields[i] = strtoll(rest, &rest, 10);
    *status = (struct process_status){
        .parent = (pid_t)fields[FIELD_PARENT],
        .stopped = state == 'T',
        .wants_core = state == 'R' || state == 'D',
        .is_fork = fields[FIELD_FLAGS] & FLAG_FORKED_WITHOUT_EXEC,
        .faults = fields[FIELD_MINOR_FAULTS],
        .resident = fields[FIELD_RESIDENT] * sysconf(_SC_PAGESIZE),
    };
    return true;
}

int64_t process_heap(pid_t pid)
{
    char text[MOST_TEXT];
    read_text(pid, "statm", text);
    char *rest = text + strcspn(text, " ");
    int64_t resident = strtoll(rest, &rest, 10);
    return (resident - strtoll(rest, NULL, 10)) * sysconf(_SC_PAGESIZE);
}

static int64_t bytes_after(const char *text, const char *key)
{
    const char *line = strstr(text, key);
    return line ? strtoll(line + strlen(key), NULL, 10) * 1024 : 0;
}

bool process_weigh(pid_t pid, struct process_weight *weight)
{
    char text[MOST_TEXT];
    bool known = read_text(pid, "smaps_rollup", text);
    weight->share = bytes_after(text, "\nPss:") + bytes_after(text, "\nSwapPss:");
    weight->own = bytes_after(text, "\nPrivate_Clean:") + bytes_after(text, "\nPrivate_Dirty:");
    return known;
}
