#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <unistd.h>

#include "base/file_set.h"
#include "base/path.h"
#include "base/text.h"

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

int file_replace(const char *path, const char *text, struct error *err)
{
    struct arena arena = { 0 };
    struct file_set set = { &arena, path_folder(&arena, path) };

    file_set_add(&set, path, text);
    const int result = file_set_write(&set, err);

    arena_free(&arena);
    return result;
}
