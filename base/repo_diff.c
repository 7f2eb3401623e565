#include "base/process.h"
#include "base/repo.h"
#include "base/text.h"
#include "base/timestamp.h"

/* libgit2's own diff reads every subtree. Skipping those with equal ids is far faster. */
struct comparison {
    const struct repo *repo;
    const struct repo_diff *diff;
    struct buf path;
    struct error *err;
};

static int compare_trees(struct comparison *comparison, const git_oid *before,
                         const git_oid *after);

static git_oid id_if(const git_tree_entry *entry, git_object_t type)
{
    return entry && git_tree_entry_type(entry) == type ? *git_tree_entry_id(entry)
                                                       : (git_oid){ { 0 } };
}

/* One of the two entries may be NULL; otherwise they have the same name. */
static int compare_entries(struct comparison *comparison, const git_tree_entry *before,
                           const git_tree_entry *after)
{
    if (before && after && git_oid_equal(git_tree_entry_id(before), git_tree_entry_id(after)))
        return 0;
    const struct repo_diff *diff = comparison->diff;
    const git_tree_entry *either = after ? after : before;
    const git_object_t type = git_tree_entry_type(either);
    const size_t folder_length = comparison->path.length;
    int result = 0;

    buf_printf(&comparison->path, "%s%s", folder_length ? "/" : "", git_tree_entry_name(either));
    const struct repo_change change = { comparison->path.data, id_if(before, type),
                                        id_if(after, type) };
    const bool is_wanted =
        !diff->wants || diff->wants(diff->context, change.path, type == GIT_OBJECT_TREE);

    if (is_wanted && type == GIT_OBJECT_TREE)
        result = compare_trees(comparison, &change.before, &change.after);
    else if (is_wanted && type == GIT_OBJECT_BLOB)
        result = diff->changed(diff->context, &change, comparison->err);
    buf_truncate(&comparison->path, folder_length);
    return result;
}

static int compare_trees(struct comparison *comparison, const git_oid *before, const git_oid *after)
{
    git_repository *git = comparison->repo->git;
    git_tree *old_tree = NULL;
    git_tree *new_tree = NULL;
    int result = 0;

    if ((!git_oid_is_zero(before) && git_tree_lookup(&old_tree, git, before) < 0) ||
        (!git_oid_is_zero(after) && git_tree_lookup(&new_tree, git, after) < 0))
        result = repo_error(comparison->err, "cannot read a tree");
    for (size_t old_index = 0, new_index = 0; result == 0;) {
        const git_tree_entry *old = old_tree ? git_tree_entry_byindex(old_tree, old_index) : NULL;
        const git_tree_entry *new = new_tree ? git_tree_entry_byindex(new_tree, new_index) : NULL;

        if (!old && !new)
            break;
        const int order = old && new ? git_tree_entry_cmp(old, new) : (old == NULL) - (new == NULL);

        result = compare_entries(comparison, order <= 0 ? old : NULL, order >= 0 ? new : NULL);
        old_index += order <= 0;
        new_index += order >= 0;
    }
    git_tree_free(old_tree);
    git_tree_free(new_tree);
    return result;
}

int repo_diff(const struct repo *repo, const git_oid *before, const git_oid *after,
              const struct repo_diff *diff, struct error *err)
{
    struct comparison comparison = { .repo = repo, .diff = diff, .err = err };
    const int result = compare_trees(&comparison, before, after);

    buf_free(&comparison.path);
    return result;
}

struct listing {
    struct arena *arena;
    struct repo_changes *changes;
};

static int list_change(void *context, const struct repo_change *change, struct error *err)
{
    const struct listing *listing = context;

    (void)err;
    *ARRAY_PUSH(listing->arena, listing->changes) =
        (struct repo_change){ arena_strdup(listing->arena, change->path), change->before,
                              change->after };
    return 0;
}

int repo_list_changes(const struct repo *repo, struct arena *arena, const git_oid *before,
                      const git_oid *after, struct repo_changes *changes, struct error *err)
{
    struct listing listing = { arena, changes };
    const struct repo_diff diff = { NULL, list_change, &listing };

    return repo_diff(repo, before, after, &diff, err);
}

struct strings repo_changed_paths(struct arena *arena, const struct repo_changes *changes)
{
    struct strings paths = { 0 };

    for (size_t i = 0; i < changes->count; i++)
        strings_add(arena, &paths, changes->items[i].path);
    return paths;
}

int repo_list_files(const struct repo *repo, struct arena *arena, const git_oid *tree,
                    struct strings *paths, struct error *err)
{
    const git_oid empty = { { 0 } };
    struct repo_changes changes = { 0 };

    if (repo_list_changes(repo, arena, &empty, tree, &changes, err) < 0)
        return -1;
    *paths = repo_changed_paths(arena, &changes);
    return 0;
}

int repo_range_trees(const struct repo *repo, struct arena *arena, const char *range,
                     struct repo_trees *trees, struct error *err)
{
    const char *dots = strstr(range, "..");
    const char *after_dots = dots + strspn(dots, ".");
    const char *base = dots > range ? arena_strndup(arena, range, (size_t)(dots - range)) : "HEAD";
    const char *tip = *after_dots ? after_dots : "HEAD";
    const char *advice = "; this clone is shallow, so try 'git fetch --unshallow'";
    /* What the base changed meanwhile is not the branch's doing. A shallow clone cannot tell. */
    const char *fork = text_or(repo_merge_base(repo, arena, base, tip), base);
    const bool has_base = repo_has_commit(repo, fork, &trees->before);

    if (has_base && repo_has_commit(repo, tip, &trees->after))
        return 0;
    return error_usage(err, "unknown revision '%s' in --range%s", has_base ? tip : base,
                       git_repository_is_shallow(repo->git) ? advice : "");
}

/*
 * libgit2 reads no index that is split, sparse or without a checksum, so git itself is asked. It
 * also knows the index that a hook is given. Gives the fields of an answer that -z has parted.
 */
static int ask_git(const struct repo *repo, struct arena *arena, const char *words,
                   struct strings *fields, struct error *err)
{
    /* A repository's config can name a program as its monitor, and none is to be started. */
    struct strings command =
        text_split(arena, arena_printf(arena, "git -C TOP -c core.fsmonitor= %s", words), ' ');

    command.items[2] = repo->top;
    *ARRAY_PUSH(arena, &command) = NULL;
    struct process git = { command.items, "", MINUTE_MS };
    const int result = process_run(&git, err);
    const char *message = buf_text(&git.messages);

    if (result < 0 && *message)
        error_set(err, "git says: %.*s", (int)strcspn(message, "\n"), message);
    for (size_t at = 0; result == 0 && at < git.output.length;
         at += strlen(git.output.data + at) + 1)
        strings_add(arena, fields, arena_strdup(arena, git.output.data + at));
    process_free(&git);
    return result;
}

static int ask_for_changes(const struct repo *repo, struct arena *arena, const char *sides,
                           struct repo_changes *changes, struct error *err)
{
    const char *words = arena_printf(
        arena, "diff --raw -z --no-abbrev --no-renames --ignore-submodules=none %s", sides);
    struct strings fields = { 0 };

    if (ask_git(repo, arena, words, &fields, err) < 0)
        return error_wrap(err, "cannot read the change");
    for (size_t i = 0; i + 1 < fields.count; i += 2) {
        /* They are ":MODE MODE ID ID STATUS". */
        const struct strings parts = text_split(arena, fields.items[i], ' ');
        struct repo_change change = { fields.items[i + 1] };

        if (parts.count < 4 || git_oid_fromstr(&change.before, parts.items[2]) < 0 ||
            git_oid_fromstr(&change.after, parts.items[3]) < 0)
            return error_set(err, "cannot read the change: git gives '%s'", fields.items[i]);
        *ARRAY_PUSH(arena, changes) = change;
    }
    return 0;
}

int repo_range_changes(const struct repo *repo, struct arena *arena, const struct repo_trees *trees,
                       struct repo_changes *changes, struct error *err)
{
    const char *sides = arena_printf(arena, "%s %s", repo_hash(arena, &trees->before),
                                     repo_hash(arena, &trees->after));

    return ask_for_changes(repo, arena, sides, changes, err);
}

int repo_staged_changes(const struct repo *repo, struct arena *arena, struct repo_changes *changes,
                        struct error *err)
{
    return ask_for_changes(repo, arena, "--cached", changes, err);
}

int repo_staged_files(const struct repo *repo, struct arena *arena, struct strings *paths,
                      struct error *err)
{
    struct strings entries = { 0 };

    if (ask_git(repo, arena, "ls-files -z", &entries, err) < 0)
        return error_wrap(err, "cannot read the index");
    for (size_t i = 0; i < entries.count; i++) {
        /* A file in conflict has several entries. */
        if (i == 0 || !text_equal(entries.items[i], entries.items[i - 1]))
            strings_add(arena, paths, entries.items[i]);
    }
    return 0;
}
