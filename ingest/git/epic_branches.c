#include "ingest/git/epic_branches.h"

#include "base/hash.h"
#include "base/path.h"
#include "base/repo.h"
#include "base/text.h"
#include "ingest/git/commits.h"

struct epic_refs {
    struct strings tips;
    struct map by_tip; /* of struct branch; a local branch stands for a remote one that is level */
    uint64_t hash;
};

/* "epic-4" for that branch, here or on a remote. NULL for any other ref. */
static const char *epic_name(const char *ref)
{
    const char *local = path_inside(ref, "refs/heads");
    const char *remote = path_inside(ref, "refs/remotes");
    const char *after_remote = remote ? strchr(remote, '/') : NULL;

    if (!text_starts_with(path_base(ref), "epic-"))
        return NULL;
    return after_remote ? after_remote + 1 : local;
}

static struct epic_refs find_refs(const struct branch *head, struct arena *arena)
{
    const struct strings names = repo_refs(head->origin->repo, arena);
    struct epic_refs refs = { 0 };

    for (size_t i = 0; i < names.count; i++) {
        const char *ref = names.items[i];
        const char *tip = epic_name(ref) ? repo_resolve(head->origin->repo, arena, ref) : NULL;

        if (!tip || map_get(&refs.by_tip, tip))
            continue;
        struct branch *branch = arena_alloc(arena, sizeof *branch);

        *branch = (struct branch){ head->reading, head->origin, ref, epic_name(ref), tip };
        map_put(arena, &refs.by_tip, tip, branch);
        strings_add(arena, &refs.tips, tip);
        refs.hash = hash_text(hash_text(refs.hash, ref), tip);
    }
    return refs;
}

/* Oldest first, so that a branch that was begun on another is not given the other's commits. */
static int read_unmerged(struct versions *versions, const struct branch *head,
                         const struct epic_refs *refs, struct error *err)
{
    struct arena *arena = versions->wanted.arena;
    ARRAY(struct branch *) newest = { 0 };
    struct strings hidden = { 0 };
    struct repo_log log = { 0 };

    strings_add(arena, &hidden, head->tip);
    if (repo_walk(head->origin->repo, arena, &refs->tips, &hidden, SIZE_MAX, &log, err) < 0)
        return -1;
    for (size_t i = 0; i < log.count; i++) {
        struct branch *branch = map_get(&refs->by_tip, git_oid_tostr_s(&log.items[i].id));

        if (branch)
            *ARRAY_PUSH(arena, &newest) = branch;
    }
    for (size_t i = newest.count; i-- > 0;) {
        struct branch *branch = newest.items[i];

        branch->hidden = hidden;
        if (versions_import(versions, branch, err) < 0)
            return -1;
        strings_add(arena, &hidden, branch->tip);
    }
    for (size_t i = 0; versions->has_workflow && i < newest.count; i++) {
        if (commits_import(newest.items[i], COMMITS_ALL, arena, err) < 0)
            return -1;
    }
    return 0;
}

int epic_branches_import(struct versions *versions, const struct branch *head, struct error *err)
{
    struct arena *arena = versions->wanted.arena;
    const struct epic_refs refs = find_refs(head, arena);
    /* One mark for them all spares the walk while none of them moves. */
    const struct branch all = { head->reading, head->origin, "epic-*",
                                .tip = hash_label(arena, refs.hash) };
    const uint64_t purpose = hash_integer(versions->purpose, versions->has_workflow);
    struct stretch stretch;

    if (refs.tips.count == 0)
        return 0;
    if (stretch_open(&stretch, &all, purpose, arena, err) < 0)
        return -1;
    if (!text_equal(stretch.mark, all.tip) && read_unmerged(versions, head, &refs, err) < 0)
        return -1;
    return stretch_finish(&stretch, &all, err);
}
