/*
 * Makes one run of debrief go wrong at a chosen moment, through LD_PRELOAD. Linux only.
 *
 *   FAULT_ON     the calls that count: write (any that changes the disk), read, or snapshot
 *                (SQLite is about to begin reading)
 *   FAULT_LOG    a file that gets the name of each
 *   FAULT_AT     the number of the one that goes wrong, from 1
 *   FAULT        kill or term; full or read-only, from then on; else a shell command to run first
 *   FAULT_CLOCK  seconds that pass with every look at the monotonic clock
 */
#define _GNU_SOURCE /* NOLINT: the name is the C library's */
#undef _FORTIFY_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the library's are reserved */

#define REAL(name) (__extension__(__typeof__(&(name))) dlsym(RTLD_NEXT, #name))

/* The bytes of the -shm file that SQLite locks, as its file format documents them. */
enum {
    WRITE_LOCK = 120,
    FIRST_READ_LOCK = 123,
    LAST_READ_LOCK = 127
};

static atomic_long calls;
static atomic_long looks_at_clock;
static atomic_bool holds_write_lock;

/* The programs that debrief starts run as they are. */
__attribute__((constructor)) static void spare_children(void)
{
    unsetenv("LD_PRELOAD");
}

static const char *setting(const char *name)
{
    const char *value = getenv(name);

    return value ? value : "";
}

static bool is_set_to(const char *name, const char *value)
{
    return strcmp(setting(name), value) == 0;
}

static void log_call(const char *call)
{
    FILE *log = *setting("FAULT_LOG") ? fopen(setting("FAULT_LOG"), "a") : NULL;

    if (log) {
        fprintf(log, "%s\n", call);
        fclose(log);
    }
}

/* Counts the call. True if it must fail, with errno set. */
static bool strikes(const char *kind, const char *call)
{
    if (!is_set_to("FAULT_ON", kind))
        return false;
    const long number = ++calls;
    const long chosen = strtol(setting("FAULT_AT"), NULL, 10);

    log_call(call);
    if (chosen == 0 || number < chosen)
        return false;
    if (is_set_to("FAULT", "full") || is_set_to("FAULT", "read-only")) {
        errno = is_set_to("FAULT", "full") ? ENOSPC : EROFS;
        return true;
    }
    if (number > chosen)
        return false;
    if (is_set_to("FAULT", "kill") || is_set_to("FAULT", "term"))
        raise(is_set_to("FAULT", "kill") ? SIGKILL : SIGTERM);
    else if (system(setting("FAULT")) != 0) /* NOLINT(cert-env33-c): the test's own command */
        abort();
    return false;
}

/* Renaming, removing and shortening still work on a full disk. */
static bool strikes_without_space(const char *call)
{
    return strikes("write", call) && errno != ENOSPC;
}

static bool is_file(int descriptor)
{
    struct stat status;

    return descriptor > STDERR_FILENO && fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode);
}

ssize_t write(int descriptor, const void *bytes, size_t size)
{
    if (is_file(descriptor) && strikes("write", "write"))
        return -1;
    return REAL(write)(descriptor, bytes, size);
}

ssize_t pwrite64(int descriptor, const void *bytes, size_t size, off64_t offset)
{
    return strikes("write", "page") ? -1 : REAL(pwrite64)(descriptor, bytes, size, offset);
}

/* What was written outlives a process without being synced, and the tests are faster so. */
int fsync(int descriptor)
{
    (void)descriptor;
    return strikes("write", "sync") ? -1 : 0;
}

int fdatasync(int descriptor)
{
    (void)descriptor;
    return strikes("write", "commit") ? -1 : 0;
}

int mkdir(const char *path, mode_t mode)
{
    return strikes("write", "mkdir") ? -1 : REAL(mkdir)(path, mode);
}

int symlink(const char *target, const char *path)
{
    return strikes("write", "symlink") ? -1 : REAL(symlink)(target, path);
}

int ftruncate64(int descriptor, off64_t size)
{
    return strikes_without_space("truncate") ? -1 : REAL(ftruncate64)(descriptor, size);
}

int rename(const char *from, const char *to)
{
    return strikes_without_space("rename") ? -1 : REAL(rename)(from, to);
}

int unlink(const char *path)
{
    return strikes_without_space("unlink") ? -1 : REAL(unlink)(path);
}

int remove(const char *path)
{
    return strikes_without_space("remove") ? -1 : REAL(remove)(path);
}

ssize_t read(int descriptor, void *bytes, size_t size)
{
    if (is_file(descriptor) && strikes("read", "read"))
        return -1;
    return REAL(read)(descriptor, bytes, size);
}

/* Not while it writes: another import could then only wait for it. */
static bool begins_snapshot(const struct flock *lock)
{
    if (lock->l_start == WRITE_LOCK)
        holds_write_lock = lock->l_type == F_WRLCK;
    return !holds_write_lock && lock->l_type == F_RDLCK && lock->l_start >= FIRST_READ_LOCK &&
           lock->l_start <= LAST_READ_LOCK;
}

int fcntl64(int descriptor, int command, ...)
{
    va_list arguments;

    va_start(arguments, command);
    const struct flock *lock = va_arg(arguments, const struct flock *);

    va_end(arguments);
    if (command == F_SETLK && begins_snapshot(lock) && strikes("snapshot", "snapshot"))
        return -1;
    return REAL(fcntl64)(descriptor, command, lock);
}

int clock_gettime(clockid_t clock, struct timespec *time)
{
    const int result = REAL(clock_gettime)(clock, time);

    if (clock == CLOCK_MONOTONIC)
        time->tv_sec += ++looks_at_clock * strtol(setting("FAULT_CLOCK"), NULL, 10);
    return result;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
