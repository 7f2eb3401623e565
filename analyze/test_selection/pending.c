#include "analyze/test_selection/pending.h"

#include <dirent.h>
#include <sys/stat.h>

#include "analyze/policy/path_kinds.h"
#include "base/path.h"
#include "base/repo_proposal.h"
#include "base/text.h"

static int ask_git(const struct analysis *analysis, struct repo_changes *changes,
                   struct strings *files, struct error *err)
{
    const struct repo *repo = analysis->repo;
    const char *range = analysis->settings->limits.range;
    struct arena *arena = analysis->arena;
    struct repo_trees trees;

    if (!repo)
        return error_set(err, "%s", text_or(analysis->repo_problem, "there is no git repository"));
    if (!range) {
        if (repo_staged_changes(repo, arena, changes, err) < 0)
            return -1;
        return repo_staged_files(repo, arena, files, err);
    }
    if (repo_range_trees(repo, arena, range, &trees, err) < 0 ||
        repo_range_changes(repo, arena, &trees, changes, err) < 0)
        return -1;
    return repo_list_files(repo, arena, &trees.after, files, err);
}

/* The prefix is empty or ends with a slash. Links to folders are not followed. */
static void list_folder(struct arena *arena, const char *top, const char *prefix,
                        struct strings *files)
{
    DIR *folder = opendir(path_join(arena, top, prefix));

    if (!folder)
        return;
    for (const struct dirent *entry = readdir(folder); entry; entry = readdir(folder)) {
        const char *path = arena_printf(arena, "%s%s", prefix, entry->d_name);
        struct stat status;

        if (entry->d_name[0] == '.' || lstat(path_join(arena, top, path), &status) < 0)
            continue;
        if (!S_ISDIR(status.st_mode))
            strings_add(arena, files, path);
        else if (!folder_is_foreign(entry->d_name))
            list_folder(arena, top, arena_printf(arena, "%s/", path), files);
    }
    closedir(folder);
}

struct pending_change pending_change_read(const struct analysis *analysis)
{
    struct arena *arena = analysis->arena;
    struct pending_change change = { 0 };
    struct repo_changes changes = { 0 };
    struct error err = { 0 };

    if (ask_git(analysis, &changes, &change.files, &err) == 0) {
        change.changed = repo_changed_paths(arena, &changes);
    } else {
        change.problem = arena_strdup(arena, err.message);
        /* The index leaves out what is ignored, such as copies in a build folder. */
        if (!analysis->repo || repo_staged_files(analysis->repo, arena, &change.files, &err) < 0)
            list_folder(arena, analysis->settings->top, "", &change.files);
    }
    ARRAY_SORT(&change.files, text_order_naturally);
    return change;
}
