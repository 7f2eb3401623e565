#include "base/repo.h"

#include <pthread.h>

#include "base/bounds.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "base/timestamp.h"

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

/*
 * It is started once and never shut down: built on Mbed TLS, as in Debian 12, each start parses the
 * system's certificates, and no option stops it.
 */
void repo_start_library(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, start_library);
}

int repo_error(struct error *err, const char *action)
{
    const git_error *last = git_error_last();

    return error_set(err, "%s: %s", action, last ? last->message : "unknown cause");
}

struct repo *repo_open(struct arena *arena, const char *top)
{
    git_repository *git = NULL;

    repo_start_library();
    if (git_repository_open_ext(&git, top, GIT_REPOSITORY_OPEN_NO_SEARCH, NULL) < 0)
        return NULL;
    const char *origin = repo_identity(arena, repo_origin_url(arena, git));
    const bool has_origin = origin && *path_base(origin) && *path_base(origin) != '.';
    const char *identity =
        has_origin ? origin : repo_identity(arena, git_repository_commondir(git));
    struct repo *repo = arena_alloc(arena, sizeof *repo);

    *repo =
        (struct repo){ git, arena_strdup(arena, top), path_base(identity), identity, has_origin };
    return repo;
}

const char *repo_open_problem(struct arena *arena, const char *top)
{
    struct repo *repo = repo_open(arena, top);
    struct error err;

    repo_error(&err, "libgit2 cannot open the repository");
    repo_close(repo);
    return repo ? NULL : arena_strdup(arena, err.message);
}

void repo_close(struct repo *repo)
{
    if (repo)
        git_repository_free(repo->git);
}

bool repo_is_partial(const struct repo *repo)
{
    git_config *config = NULL;
    git_config_iterator *filters = NULL;
    git_config_entry *entry = NULL;
    const bool is_found =
        git_repository_config_snapshot(&config, repo->git) == 0 &&
        git_config_iterator_glob_new(&filters, config, "\\.(promisor|partialclone)$") == 0 &&
        git_config_next(&entry, filters) == 0;

    git_config_iterator_free(filters);
    git_config_free(config);
    return is_found;
}

static bool is_branch_or_tag(const char *ref)
{
    return text_starts_with(ref, "refs/heads/") || text_starts_with(ref, "refs/remotes/") ||
           text_starts_with(ref, "refs/tags/");
}

struct strings repo_refs_matching(const struct repo *repo, struct arena *arena, const char *glob)
{
    struct strings refs = { 0 };
    git_reference_iterator *iterator = NULL;
    const char *name = NULL;

    if (git_reference_iterator_glob_new(&iterator, repo->git, glob) < 0)
        return refs;
    while (git_reference_next_name(&name, iterator) == 0)
        strings_add(arena, &refs, arena_strdup(arena, name));
    git_reference_iterator_free(iterator);
    ARRAY_SORT(&refs, text_order_naturally);
    return refs;
}

struct strings repo_refs(const struct repo *repo, struct arena *arena)
{
    const struct strings all = repo_refs_matching(repo, arena, "refs/*");
    struct strings refs = { 0 };

    for (size_t i = 0; i < all.count; i++) {
        if (is_branch_or_tag(all.items[i]))
            strings_add(arena, &refs, all.items[i]);
    }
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

git_commit *repo_look_up(const struct repo *repo, const char *revision)
{
    git_object *named = NULL;
    git_object *commit = NULL;

    if (repo && revision && git_revparse_single(&named, repo->git, revision) == 0)
        git_object_peel(&commit, named, GIT_OBJECT_COMMIT);
    git_object_free(named);
    return (git_commit *)commit;
}

git_commit *repo_head(const struct repo *repo)
{
    return repo_look_up(repo, "HEAD");
}

git_commit *repo_step_back(git_commit *commit)
{
    git_commit *parent = NULL;

    git_commit_parent(&parent, commit, 0);
    git_commit_free(commit);
    return parent;
}

const char *repo_hash(struct arena *arena, const git_oid *id)
{
    return arena_strdup(arena, git_oid_tostr_s(id));
}

static const char *hash_and_free(struct arena *arena, git_commit *commit)
{
    const char *hash = commit ? repo_hash(arena, git_commit_id(commit)) : NULL;

    git_commit_free(commit);
    return hash;
}

const char *repo_resolve(const struct repo *repo, struct arena *arena, const char *revision)
{
    return hash_and_free(arena, repo_look_up(repo, revision));
}

struct strings repo_resolve_all(const struct repo *repo, struct arena *arena,
                                const struct strings *revisions)
{
    struct strings hashes = { 0 };

    for (size_t i = 0; i < revisions->count; i++) {
        const char *hash = repo_resolve(repo, arena, revisions->items[i]);

        if (hash)
            strings_add(arena, &hashes, hash);
    }
    return hashes;
}

const char *repo_head_at(const struct repo *repo, struct arena *arena, int64_t time_ms)
{
    git_commit *commit = repo_head(repo);

    while (commit && git_commit_time(commit) * SECOND_MS > time_ms)
        commit = repo_step_back(commit);
    return hash_and_free(arena, commit);
}

bool repo_has_commit(const struct repo *repo, const char *revision, git_oid *tree)
{
    git_commit *commit = repo_look_up(repo, revision);

    if (!commit)
        return false;
    if (tree)
        *tree = *git_commit_tree_id(commit);
    git_commit_free(commit);
    return true;
}

bool repo_precedes(const struct repo *repo, const char *earlier, const char *later)
{
    git_commit *first = repo_look_up(repo, earlier);
    git_commit *second = repo_look_up(repo, later);
    const bool precedes =
        first && second &&
        (git_oid_equal(git_commit_id(first), git_commit_id(second)) ||
         git_graph_descendant_of(repo->git, git_commit_id(second), git_commit_id(first)) == 1);

    git_commit_free(first);
    git_commit_free(second);
    return precedes;
}

const char *repo_merge_base(const struct repo *repo, struct arena *arena, const char *one,
                            const char *other)
{
    git_commit *first = repo_look_up(repo, one);
    git_commit *second = repo_look_up(repo, other);
    git_oid base;
    const bool is_found =
        first && second &&
        git_merge_base(&base, repo->git, git_commit_id(first), git_commit_id(second)) == 0;

    git_commit_free(first);
    git_commit_free(second);
    return is_found ? repo_hash(arena, &base) : NULL;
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

git_blob *repo_blob(git_repository *git, const git_oid *id)
{
    git_blob *blob = NULL;

    if (!git_oid_is_zero(id) && !repo_blob_is_too_large(git, id))
        git_blob_lookup(&blob, git, id);
    return blob;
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
