#include <limits.h>

#include "base/file.h"
#include "base/path.h"
#include "base/repo.h"
#include "base/text.h"

static const char *resolve_in(struct arena *arena, const char *folder, const char *path)
{
    const char *joined = path_join(arena, folder, path);

    return text_or(path_resolve(arena, joined), joined);
}

/* Where one of git's one-line files points, or NULL. */
static const char *follow(struct arena *arena, const char *folder, const char *name)
{
    const char *path = path_join(arena, folder, name);
    FILE *file = file_is_regular(path) ? fopen(path, "r") : NULL;
    char line[PATH_MAX];
    const bool is_read = file && fgets(line, sizeof line, file);

    if (file)
        fclose(file);
    if (!is_read)
        return NULL;
    const size_t label = text_starts_with(line, "gitdir:") ? strlen("gitdir:") : 0;

    return resolve_in(arena, folder, text_trim(arena, line + label));
}

static const char *git_folder(struct arena *arena, const char *top)
{
    return text_or(follow(arena, top, ".git"), path_join(arena, top, ".git"));
}

/* A submodule's git folder lies in its parent's, and names its checkout. */
static const char *configured_checkout(struct arena *arena, const char *common)
{
    git_config *config = NULL;
    git_buf path = { 0 };

    repo_start_library();
    const bool is_set = git_config_open_ondisk(&config, path_join(arena, common, "config")) == 0 &&
                        git_config_get_string_buf(&path, config, "core.worktree") == 0;
    const char *top = is_set ? resolve_in(arena, common, path.ptr) : NULL;

    git_buf_dispose(&path);
    git_config_free(config);
    return top;
}

const char *worktree_main(struct arena *arena, const char *top)
{
    const char *common = follow(arena, git_folder(arena, top), "commondir");

    if (!common || !folder_exists(common))
        return top;
    const char *parent = path_folder(arena, common);

    if (text_equal(path_resolve(arena, git_folder(arena, parent)), common))
        return parent;
    return text_or(configured_checkout(arena, common), common);
}

struct strings worktree_list(struct arena *arena, const char *top)
{
    const char *own = git_folder(arena, top);
    const char *folder =
        path_join(arena, text_or(follow(arena, own, "commondir"), own), "worktrees");
    struct strings names = { 0 };
    struct strings tops = { 0 };
    struct error ignored;

    folder_list(arena, folder, &names, &ignored);
    for (size_t i = 0; i < names.count; i++) {
        const char *link = follow(arena, path_join(arena, folder, names.items[i]), "gitdir");

        if (link)
            strings_add(arena, &tops, path_folder(arena, link));
    }
    return tops;
}
