#include "base/repo_proposal.h"

#include "base/process.h"
#include "base/text.h"
#include "base/timestamp.h"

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

/*
 * libgit2 reads no index that is split, sparse or without a checksum, so git itself is asked. It
 * also knows the index that a hook is given. Gives the fields of an answer that -z has parted.
 */
static int ask_git(const struct repo *repo, struct arena *arena, const char *const *words,
                   struct strings *fields, struct error *err)
{
    /* A repository's config can name a program as its monitor, and none is to be started. */
    const char *const opening[] = { "git", "-C", repo->top, "-c", "core.fsmonitor=" };
    struct strings command = { 0 };

    for (size_t i = 0; i < COUNT_OF(opening); i++)
        strings_add(arena, &command, opening[i]);
    for (; *words; words++)
        strings_add(arena, &command, *words);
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

/* From ":MODE MODE ID ID STATUS". */
static bool parse_ids(const char *line, struct repo_change *change)
{
    char before[GIT_OID_HEXSZ + 1];
    char after[GIT_OID_HEXSZ + 1];

    return sscanf(line, ":%*s %*s %40s %40s", before, after) == 2 &&
           git_oid_fromstr(&change->before, before) == 0 &&
           git_oid_fromstr(&change->after, after) == 0;
}

static int ask_for_changes(const struct repo *repo, struct arena *arena, const char *from,
                           const char *to, struct repo_changes *changes, struct error *err)
{
    const char *const words[] = {
        "diff", "--raw", "-z", "--no-abbrev", "--no-renames", "--ignore-submodules=none",
        from,   to,      NULL
    };
    struct strings fields = { 0 };

    if (ask_git(repo, arena, words, &fields, err) < 0)
        return error_wrap(err, "cannot read the change");
    for (size_t i = 0; i + 1 < fields.count; i += 2) {
        struct repo_change change = { fields.items[i + 1] };

        if (!parse_ids(fields.items[i], &change))
            return error_set(err, "cannot read the change: git gives '%s'", fields.items[i]);
        *ARRAY_PUSH(arena, changes) = change;
    }
    return 0;
}

int repo_range_changes(const struct repo *repo, struct arena *arena, const struct repo_trees *trees,
                       struct repo_changes *changes, struct error *err)
{
    return ask_for_changes(repo, arena, repo_hash(arena, &trees->before),
                           repo_hash(arena, &trees->after), changes, err);
}

int repo_staged_changes(const struct repo *repo, struct arena *arena, struct repo_changes *changes,
                        struct error *err)
{
    return ask_for_changes(repo, arena, "--cached", NULL, changes, err);
}

int repo_staged_files(const struct repo *repo, struct arena *arena, struct strings *paths,
                      struct error *err)
{
    static const char *const words[] = { "ls-files", "-z", NULL };
    struct strings entries = { 0 };

    if (ask_git(repo, arena, words, &entries, err) < 0)
        return error_wrap(err, "cannot read the index");
    for (size_t i = 0; i < entries.count; i++) {
        /* A file in conflict has several entries. */
        if (i == 0 || !text_equal(entries.items[i], entries.items[i - 1]))
            strings_add(arena, paths, entries.items[i]);
    }
    return 0;
}
