#include "base/repo.h"

#include "base/bounds.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"

enum {
    CACHE_BYTES = 16 * MEBIBYTE
};

const char *repo_find_top(struct arena *arena, const char *path)
{
    for (const char *folder = path; folder[0] == '/'; folder = path_folder(arena, folder)) {
        if (file_exists(path_join(arena, folder, ".git")))
            return folder;
        if (!folder[1])
            break;
    }
    return NULL;
}

const char *repo_identity(struct arena *arena, const char *location)
{
    static const char *const endings[] = { "/", ".git", "/" };
    char *name = arena_strdup(arena, location);

    if (!name)
        return NULL;
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        if (text_ends_with(name, endings[i]))
            name[strlen(name) - strlen(endings[i])] = '\0';
    }
    for (char *colon = strchr(name, ':'); colon; colon = strchr(colon, ':'))
        *colon = '/';
    if (location[0] == '/' || !strchr(name, '/'))
        return name;
    return arena_printf(arena, "%s/%s", path_base(path_folder(arena, name)), path_base(name));
}

static const char *find_identity(struct arena *arena, git_repository *git)
{
    git_config *config = NULL;
    const char *url = NULL;
    const char *identity = NULL;

    /* git_remote_lookup would do, but it leaks in libgit2 1.5. */
    if (git_repository_config_snapshot(&config, git) == 0 &&
        git_config_get_string(&url, config, "remote.origin.url") == 0)
        identity = repo_identity(arena, url);
    git_config_free(config);
    if (identity && path_base(identity)[0] && path_base(identity)[0] != '.')
        return identity;
    return repo_identity(arena, git_repository_commondir(git));
}

struct strings repo_worktrees(const struct repo *repo, struct arena *arena)
{
    const char *folder = path_join(arena, git_repository_commondir(repo->git), "worktrees");
    struct strings names = { 0 };
    struct strings tops = { 0 };
    struct error ignored;

    folder_list(arena, folder, &names, &ignored);
    for (size_t i = 0; i < names.count; i++) {
        git_worktree *worktree = NULL;

        if (git_worktree_lookup(&worktree, repo->git, names.items[i]) == 0)
            strings_add(arena, &tops, arena_strdup(arena, git_worktree_path(worktree)));
        git_worktree_free(worktree);
    }
    return tops;
}

static void start_library(void)
{
    git_libgit2_init();
    /* Checkouts in containers often belong to another user, and we run nothing they configure. */
    git_libgit2_opts(GIT_OPT_SET_OWNER_VALIDATION, 0);
    git_libgit2_opts(GIT_OPT_ENABLE_STRICT_HASH_VERIFICATION, 0);
    /* By default a folder of over a hundred files is not kept, and is parsed on every look. */
    git_libgit2_opts(GIT_OPT_SET_CACHE_OBJECT_LIMIT, GIT_OBJECT_TREE, (size_t)CACHE_BYTES / 4);
    git_libgit2_opts(GIT_OPT_SET_CACHE_MAX_SIZE, (ssize_t)CACHE_BYTES);
}

struct repo *repo_open(struct arena *arena, const char *top)
{
    git_repository *git = NULL;

    start_library();
    if (git_repository_open_ext(&git, top, GIT_REPOSITORY_OPEN_NO_SEARCH, NULL) < 0) {
        git_libgit2_shutdown();
        return NULL;
    }
    struct repo *repo = arena_alloc(arena, sizeof *repo);

    const char *identity = find_identity(arena, git);

    *repo = (struct repo){ git, arena_strdup(arena, top), path_base(identity), identity };
    return repo;
}

void repo_close(struct repo *repo)
{
    if (!repo)
        return;
    git_repository_free(repo->git);
    git_libgit2_shutdown();
}

const char *repo_hash(struct arena *arena, const git_oid *id)
{
    return arena_strdup(arena, git_oid_tostr_s(id));
}

const char *repo_resolve(const struct repo *repo, struct arena *arena, const char *revision)
{
    git_object *commit = NULL;

    if (git_revparse_single(&commit, repo->git, arena_printf(arena, "%s^{commit}", revision)) < 0)
        return NULL;
    const char *hash = repo_hash(arena, git_object_id(commit));

    git_object_free(commit);
    return hash;
}

struct strings repo_refs(const struct repo *repo, struct arena *arena)
{
    static const char *const folders[] = { "refs/heads/", "refs/remotes/", "refs/tags/" };
    struct strings refs = { 0 };
    git_strarray names = { 0 };

    if (git_reference_list(&names, repo->git) < 0)
        return refs;
    for (size_t i = 0; i < names.count; i++) {
        for (size_t j = 0; j < COUNT_OF(folders); j++) {
            if (text_starts_with(names.strings[i], folders[j]))
                strings_add(arena, &refs, arena_strdup(arena, names.strings[i]));
        }
    }
    git_strarray_dispose(&names);
    ARRAY_SORT(&refs, text_order_naturally);
    return refs;
}

bool repo_blob_is_too_large(git_repository *git, const git_oid *id)
{
    git_odb *objects = NULL;
    git_object_t type = GIT_OBJECT_INVALID;
    size_t size = 0;

    if (git_repository_odb(&objects, git) == 0)
        git_odb_read_header(&size, &type, objects, id);
    git_odb_free(objects);
    return size > (size_t)BOUND_COMMITTED_MB * MEBIBYTE;
}

git_commit *repo_head(const struct repo *repo)
{
    git_commit *commit = NULL;
    git_oid id;

    if (git_reference_name_to_id(&id, repo->git, "HEAD") == 0)
        git_commit_lookup(&commit, repo->git, &id);
    return commit;
}

git_oid repo_file_in(const git_commit *commit, const char *path)
{
    git_tree *tree = NULL;
    git_tree_entry *entry = NULL;
    git_oid id = { { 0 } };

    if (commit && git_commit_tree(&tree, commit) == 0 &&
        git_tree_entry_bypath(&entry, tree, path) == 0)
        id = *git_tree_entry_id(entry);
    git_tree_entry_free(entry);
    git_tree_free(tree);
    return id;
}

enum repo_file_state repo_file_state(const struct repo *repo, const char *path)
{
    struct arena arena = { 0 };
    git_commit *head = repo_head(repo);
    const git_oid committed = repo_file_in(head, path);
    enum repo_file_state state = REPO_UNTRACKED;
    git_oid current;

    if (!git_oid_is_zero(&committed) &&
        git_odb_hashfile(&current, path_join(&arena, repo->top, path), GIT_OBJECT_BLOB) == 0)
        state = git_oid_equal(&current, &committed) ? REPO_COMMITTED : REPO_MODIFIED;
    git_commit_free(head);
    arena_free(&arena);
    return state;
}

int repo_error(struct error *err, const char *action)
{
    const git_error *last = git_error_last();

    return error_set(err, "%s: %s", action, last ? last->message : "unknown cause");
}
