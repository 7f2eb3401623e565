#include "base/repo.h"

#include <pthread.h>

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

const char *repo_origin_url(struct arena *arena, git_repository *git)
{
    git_config *config = NULL;
    const char *configured = NULL;
    const char *url = NULL;

    /* git_remote_lookup would do, but it leaks in libgit2 1.5. */
    if (git_repository_config_snapshot(&config, git) == 0 &&
        git_config_get_string(&configured, config, "remote.origin.url") == 0)
        url = arena_strdup(arena, configured);
    git_config_free(config);
    return url;
}

static const char *find_origin(struct arena *arena, git_repository *git)
{
    const char *identity = repo_identity(arena, repo_origin_url(arena, git));

    return identity && path_base(identity)[0] && path_base(identity)[0] != '.' ? identity : NULL;
}

static void start_library(void)
{
    /* None of these changes how commits and refs are stored. */
    static const char *const extensions[] = { "partialclone", "preciousobjects",
                                              "relativeworktrees", "worktreeconfig" };

    git_libgit2_init();
    git_libgit2_opts(GIT_OPT_SET_EXTENSIONS, extensions, COUNT_OF(extensions));
    /* Checkouts in containers often belong to another user, and we run nothing they configure. */
    git_libgit2_opts(GIT_OPT_SET_OWNER_VALIDATION, 0);
    git_libgit2_opts(GIT_OPT_ENABLE_STRICT_HASH_VERIFICATION, 0);
    /* By default a folder of over a hundred files is not kept, and is parsed on every look. */
    git_libgit2_opts(GIT_OPT_SET_CACHE_OBJECT_LIMIT, GIT_OBJECT_TREE, (size_t)CACHE_BYTES / 4);
    git_libgit2_opts(GIT_OPT_SET_CACHE_MAX_SIZE, (ssize_t)CACHE_BYTES);
}

void repo_start_library(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, start_library);
}

struct repo *repo_open(struct arena *arena, const char *top)
{
    git_repository *git = NULL;

    repo_start_library();
    if (git_repository_open_ext(&git, top, GIT_REPOSITORY_OPEN_NO_SEARCH, NULL) < 0)
        return NULL;
    struct repo *repo = arena_alloc(arena, sizeof *repo);

    const char *origin = find_origin(arena, git);
    const char *identity = text_or(origin, repo_identity(arena, git_repository_commondir(git)));

    *repo = (struct repo){ git, arena_strdup(arena, top), path_base(identity), identity,
                           origin != NULL };
    return repo;
}

const char *repo_open_problem(struct arena *arena, const char *top)
{
    git_repository *git = NULL;
    struct error err;

    repo_start_library();
    const bool opens = git_repository_open_ext(&git, top, GIT_REPOSITORY_OPEN_NO_SEARCH, NULL) == 0;

    if (!opens)
        repo_error(&err, "libgit2 cannot open the repository");
    git_repository_free(git);
    return opens ? NULL : arena_strdup(arena, err.message);
}

void repo_close(struct repo *repo)
{
    if (repo)
        git_repository_free(repo->git);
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

static bool is_branch_or_tag(const char *ref)
{
    return text_starts_with(ref, "refs/heads/") || text_starts_with(ref, "refs/remotes/") ||
           text_starts_with(ref, "refs/tags/");
}

struct strings repo_refs(const struct repo *repo, struct arena *arena)
{
    struct strings refs = { 0 };
    git_strarray names = { 0 };

    if (git_reference_list(&names, repo->git) < 0)
        return refs;
    for (size_t i = 0; i < names.count; i++) {
        if (is_branch_or_tag(names.strings[i]))
            strings_add(arena, &refs, arena_strdup(arena, names.strings[i]));
    }
    git_strarray_dispose(&names);
    ARRAY_SORT(&refs, text_order_naturally);
    return refs;
}

static void add_head(struct arena *arena, const char *git_folder, struct strings *tips)
{
    git_repository *git = NULL;
    git_oid id;

    if (git_repository_open_bare(&git, git_folder) == 0 &&
        git_reference_name_to_id(&id, git, "HEAD") == 0)
        strings_add(arena, tips, repo_hash(arena, &id));
    git_repository_free(git);
}

int repo_tips(const struct repo *repo, struct arena *arena, struct strings *tips, struct error *err)
{
    const char *common = git_repository_commondir(repo->git);
    const char *worktrees = path_join(arena, common, "worktrees");
    git_reference_iterator *refs = NULL;
    git_reference *ref = NULL;
    struct strings names = { 0 };
    struct error ignored;
    int status = git_reference_iterator_new(&refs, repo->git);

    while (status == 0 && (status = git_reference_next(&ref, refs)) == 0) {
        if (git_reference_target(ref) && is_branch_or_tag(git_reference_name(ref)))
            strings_add(arena, tips, repo_hash(arena, git_reference_target(ref)));
        git_reference_free(ref);
    }
    git_reference_iterator_free(refs);
    if (status != GIT_ITEROVER)
        return repo_error(err, "cannot list the branches");
    add_head(arena, common, tips);
    folder_list(arena, worktrees, &names, &ignored);
    for (size_t i = 0; i < names.count; i++)
        add_head(arena, path_join(arena, worktrees, names.items[i]), tips);
    return 0;
}

static int note_match(const git_config_entry *entry, void *is_found)
{
    (void)entry;
    *(bool *)is_found = true;
    return 0;
}

bool repo_is_partial(const struct repo *repo)
{
    git_config *config = NULL;
    bool is_found = false;

    if (git_repository_config_snapshot(&config, repo->git) == 0)
        git_config_foreach_match(config, "\\.(promisor|partialclone)$", note_match, &is_found);
    git_config_free(config);
    return is_found;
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
