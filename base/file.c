#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/path.h"
#include "base/text.h"
#include "base/timestamp.h"

enum {
    LOCK_POLL_MS = 20
};

bool file_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

bool file_is_regular(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool folder_exists(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

int64_t status_mtime_ns(const struct stat *status)
{
    return (int64_t)status->st_mtim.tv_sec * 1000000000 + status->st_mtim.tv_nsec;
}

int64_t file_mtime_ns(const char *path)
{
    struct stat status;

    if (!path || stat(path, &status) < 0 || !S_ISREG(status.st_mode))
        return UNKNOWN;
    return status_mtime_ns(&status);
}

int folder_create(const char *path, struct error *err)
{
    if (folder_exists(path))
        return 0;
    struct arena arena = { 0 };
    const char *parent = path_folder(&arena, path);
    int result = strcmp(parent, path) == 0 ? 0 : folder_create(parent, err);

    if (result == 0 && mkdir(path, 0777) < 0 && !(errno == EEXIST && folder_exists(path)))
        result = error_system(err, "cannot create folder '%s'", path);
    arena_free(&arena);
    return result;
}

int folder_list(struct arena *arena, const char *path, struct strings *names, struct error *err)
{
    DIR *folder = opendir(path);

    if (!folder)
        return error_system(err, "cannot list the folder");
    for (const struct dirent *entry = readdir(folder); entry; entry = readdir(folder)) {
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            strings_add(arena, names, arena_strdup(arena, entry->d_name));
    }
    closedir(folder);
    ARRAY_SORT(names, text_order_naturally);
    return 0;
}

bool lock_take(int descriptor, int64_t most_wait_ms)
{
    const int64_t deadline_ms = timestamp_monotonic() + most_wait_ms;

    while (flock(descriptor, LOCK_EX | LOCK_NB) < 0) {
        if (errno != EWOULDBLOCK || timestamp_monotonic() >= deadline_ms)
            return false;
        poll(NULL, 0, LOCK_POLL_MS);
    }
    return true;
}

void file_set_add(struct file_set *set, const char *path, const char *text)
{
    *ARRAY_PUSH(set->arena, &set->files) = (struct planned_file){ path, text };
}

static const char *drafts_folder(const struct file_set *set)
{
    return path_join(set->arena, set->folder, FILE_SET_DRAFTS);
}

static const char *draft_path(const struct file_set *set, size_t index)
{
    return arena_printf(set->arena, "%s/%zu", drafts_folder(set), index);
}

static void remove_drafts(const struct file_set *set)
{
    const char *folder = drafts_folder(set);
    struct strings names = { 0 };
    struct stat status;
    struct error ignored;

    if (lstat(folder, &status) < 0)
        return;
    /* A link is removed, and never followed. */
    if (S_ISDIR(status.st_mode))
        folder_list(set->arena, folder, &names, &ignored);
    for (size_t i = 0; i < names.count; i++)
        unlink(path_join(set->arena, folder, names.items[i]));
    remove(folder);
}

static bool write_all(int descriptor, const char *text)
{
    for (size_t left = strlen(text); left > 0;) {
        const ssize_t written = write(descriptor, text, left);

        if (written < 0)
            return false;
        text += written;
        left -= (size_t)written;
    }
    return true;
}

/* Unless it is synced, a power cut after the rename can leave an empty file. */
static bool write_draft(const char *path, const char *text)
{
    const int descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);

    if (descriptor < 0)
        return false;
    const bool is_written =
        write_all(descriptor, text) && (fsync(descriptor) == 0 || errno == EINVAL);

    return close(descriptor) == 0 && is_written;
}

static int write_drafts(const struct file_set *set, struct error *err)
{
    if (mkdir(drafts_folder(set), 0777) < 0 && errno != EEXIST)
        return error_system(err, "cannot write in '%s'", set->folder);
    for (size_t i = 0; i < set->files.count; i++) {
        const struct planned_file *file = &set->files.items[i];

        if (!file->text)
            continue;
        if (folder_create(path_folder(set->arena, file->path), err) < 0)
            return -1;
        if (!write_draft(draft_path(set, i), file->text))
            return error_system(err, "cannot write '%s'", file->path);
    }
    return 0;
}

static int rename_drafts(const struct file_set *set, struct error *err)
{
    for (size_t i = 0; i < set->files.count; i++) {
        const struct planned_file *file = &set->files.items[i];

        if (file->text && rename(draft_path(set, i), file->path) < 0)
            return error_system(err, "cannot write '%s'", file->path);
        if (!file->text && unlink(file->path) < 0 && errno != ENOENT)
            return error_system(err, "cannot remove '%s'", file->path);
    }
    return 0;
}

/* Ctrl-C or a scheduler's time limit takes effect only once the set is whole. */
static int replace_files(const struct file_set *set, struct error *err)
{
    sigset_t all;
    sigset_t before;

    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    remove_drafts(set);
    const int result = write_drafts(set, err) < 0 ? -1 : rename_drafts(set, err);

    remove_drafts(set);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return result;
}

int file_set_write(const struct file_set *set, struct error *err)
{
    const int folder = open(set->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

    if (folder < 0)
        return error_system(err, "cannot write in '%s'", set->folder);
    /* Some network file systems cannot lock a folder, and must do without. */
    const bool is_taken = !lock_take(folder, MINUTE_MS) && errno == EWOULDBLOCK;
    const int result =
        is_taken ? error_set(err, "another program has kept '%s' locked for a minute", set->folder)
                 : replace_files(set, err);

    close(folder);
    return result;
}

int file_replace(const char *path, const char *text, struct error *err)
{
    struct arena arena = { 0 };
    struct file_set set = { &arena, path_folder(&arena, path) };

    file_set_add(&set, path, text);
    const int result = file_set_write(&set, err);

    arena_free(&arena);
    return result;
}
