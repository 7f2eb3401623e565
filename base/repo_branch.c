#include "base/hash.h"
#include "base/repo.h"
#include "base/text.h"

#define ORIGIN "refs/remotes/origin/"

struct strings repo_branch_tips(const struct repo *repo, struct arena *arena, const char *branch)
{
    const char *refs[] = { arena_printf(arena, ORIGIN "%s", branch),
                           arena_printf(arena, "refs/heads/%s", branch) };

    return repo_resolve_all(repo, arena, &(struct strings){ refs, COUNT_OF(refs) });
}

static const char *default_of_origin(const struct repo *repo, struct arena *arena)
{
    git_reference *head = NULL;
    const char *name = "main";

    if (repo && git_reference_lookup(&head, repo->git, ORIGIN "HEAD") == 0 &&
        text_starts_with(git_reference_symbolic_target(head), ORIGIN))
        name = arena_strdup(arena, git_reference_symbolic_target(head) + strlen(ORIGIN));
    git_reference_free(head);
    return name;
}

struct repo_trunk repo_find_trunk(const struct repo *repo, struct arena *arena)
{
    const char *const names[] = { default_of_origin(repo, arena), "master", "trunk" };

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const struct repo_trunk trunk = { names[i], repo_branch_tips(repo, arena, names[i]) };

        if (trunk.tips.count > 0)
            return trunk;
    }
    return (struct repo_trunk){ names[0] };
}

bool repo_is_on_trunk(const struct repo *repo, const struct repo_trunk *trunk, const char *commit)
{
    for (size_t i = 0; i < trunk->tips.count; i++) {
        if (repo_precedes(repo, commit, trunk->tips.items[i]))
            return true;
    }
    return false;
}

/* A file that cannot be read counts as one line, its id. */
static uint64_t sum_lines(const struct repo *repo, const char *path, const git_oid *id)
{
    const uint64_t seed = hash_text(0, path);
    git_blob *blob = repo_blob(repo->git, id);

    if (!blob)
        return git_oid_is_zero(id) ? 0 : hash_text(seed, git_oid_tostr_s(id));
    const char *text = git_blob_rawcontent(blob);
    const size_t size = (size_t)git_blob_rawsize(blob);
    uint64_t sum = seed;

    for (size_t at = 0; at < size;) {
        const char *end = memchr(text + at, '\n', size - at);
        const size_t length = end ? (size_t)(end - text) - at : size - at;

        sum += hash_bytes(seed, text + at, length);
        at += length + 1;
    }
    git_blob_free(blob);
    return sum;
}

uint64_t repo_patch_sum(const struct repo *repo, const struct repo_changes *changes)
{
    uint64_t sum = 0;

    for (size_t i = 0; i < changes->count; i++) {
        const struct repo_change *change = &changes->items[i];

        sum += sum_lines(repo, change->path, &change->after) -
               sum_lines(repo, change->path, &change->before);
    }
    return sum;
}

/* Where the commit left the trunk, or NULL. A forge's trial merge has that as its first parent. */
static const char *find_base(const struct repo *repo, struct arena *arena,
                             const struct repo_trunk *trunk, const char *hash)
{
    const char *parent = arena_printf(arena, "%s^", hash);
    git_oid *ids = arena_array(arena, trunk->tips.count + 1, sizeof *ids);
    git_oid base;

    if (trunk->tips.count == 0)
        return repo_has_commit(repo, arena_printf(arena, "%s^2", hash), NULL) ? parent : NULL;
    if (repo_is_on_trunk(repo, trunk, parent))
        return parent;
    git_oid_fromstr(&ids[0], hash);
    for (size_t i = 0; i < trunk->tips.count; i++)
        git_oid_fromstr(&ids[i + 1], trunk->tips.items[i]);
    if (git_merge_base_many(&base, repo->git, trunk->tips.count + 1, ids) < 0)
        return NULL;
    return repo_hash(arena, &base);
}

const char *repo_branch_patch(const struct repo *repo, struct arena *arena,
                              const struct repo_trunk *trunk, const char *commit)
{
    const char *hash = repo_resolve(repo, arena, commit);
    struct repo_changes changes = { 0 };
    struct error ignored = { 0 };
    git_oid before;
    git_oid after;

    if (!repo_has_commit(repo, hash, &after) || repo_is_on_trunk(repo, trunk, hash) ||
        !repo_has_commit(repo, find_base(repo, arena, trunk, hash), &before) ||
        repo_list_changes(repo, arena, &before, &after, &changes, &ignored) < 0)
        return NULL;
    const uint64_t sum = repo_patch_sum(repo, &changes);

    return sum ? hash_label(arena, sum) : NULL;
}
