#include "base/repo_proposal.h"

static int resolve(const struct repo *repo, struct arena *arena, const char *revision, git_oid *id,
                   struct error *err)
{
    const char *hash = repo_resolve(repo, arena, *revision ? revision : "HEAD");

    if (hash && git_oid_fromstr(id, hash) == 0)
        return 0;
    return error_usage(err, "unknown revision '%s' in --range%s", revision,
                       git_repository_is_shallow(repo->git)
                           ? "; this clone is shallow, so try 'git fetch --unshallow'"
                           : "");
}

static int tree_of(const struct repo *repo, const git_oid *commit_id, git_oid *tree,
                   struct error *err)
{
    git_commit *commit = NULL;

    if (git_commit_lookup(&commit, repo->git, commit_id) < 0)
        return repo_error(err, "cannot read a commit");
    *tree = *git_commit_tree_id(commit);
    git_commit_free(commit);
    return 0;
}

int repo_range_trees(const struct repo *repo, struct arena *arena, const char *range,
                     struct repo_trees *trees, struct error *err)
{
    const char *dots = strstr(range, "..");
    const char *base_name = arena_strndup(arena, range, (size_t)(dots - range));
    git_oid base;
    git_oid tip;
    git_oid fork;

    if (resolve(repo, arena, base_name, &base, err) < 0 ||
        resolve(repo, arena, dots + strspn(dots, "."), &tip, err) < 0)
        return -1;
    /* What the base changed meanwhile is not the branch's doing. A shallow clone cannot tell. */
    if (git_merge_base(&fork, repo->git, &base, &tip) == 0)
        base = fork;
    if (tree_of(repo, &base, &trees->before, err) < 0)
        return -1;
    return tree_of(repo, &tip, &trees->after, err);
}

static bool open_index(const struct repo *repo, git_index **index)
{
    /* A pre-commit hook of `git commit -a` is given an index of its own. */
    const char *file = getenv("GIT_INDEX_FILE");

    return (file ? git_index_open(index, file) : git_repository_index(index, repo->git)) == 0;
}

int repo_staged_changes(const struct repo *repo, struct arena *arena, struct repo_changes *changes,
                        struct error *err)
{
    git_index *index = NULL;
    git_object *head = NULL;
    git_diff *diff = NULL;

    git_revparse_single(&head, repo->git, "HEAD^{tree}");
    const bool is_read =
        open_index(repo, &index) &&
        git_diff_tree_to_index(&diff, repo->git, (git_tree *)head, index, NULL) == 0;
    const int result = is_read ? 0 : repo_error(err, "cannot read the staged change");

    for (size_t i = 0; is_read && i < git_diff_num_deltas(diff); i++) {
        const git_diff_delta *delta = git_diff_get_delta(diff, i);

        *ARRAY_PUSH(arena, changes) =
            (struct repo_change){ arena_strdup(arena, delta->new_file.path), delta->old_file.id,
                                  delta->new_file.id };
    }
    git_diff_free(diff);
    git_index_free(index);
    git_object_free(head);
    return result;
}

int repo_staged_files(const struct repo *repo, struct arena *arena, struct strings *paths,
                      struct error *err)
{
    git_index *index = NULL;
    const char *previous = "";

    if (!open_index(repo, &index))
        return repo_error(err, "cannot read the index");
    for (size_t i = 0; i < git_index_entrycount(index); i++) {
        const char *path = git_index_get_byindex(index, i)->path;

        /* A file in conflict has several entries. */
        if (strcmp(path, previous) != 0)
            strings_add(arena, paths, arena_strdup(arena, path));
        previous = path;
    }
    git_index_free(index);
    return 0;
}
