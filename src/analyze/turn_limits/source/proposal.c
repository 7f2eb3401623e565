#include "analyze/turn_limits/source/proposal.h"

#include "analyze/turn_limits/source/file_kind.h"
#include "analyze/turn_limits/source/names.h"
#include "base/repo_diff.h"
#include "base/text.h"

/* One side of the change: the mentions of the files that it touches. */
struct version {
    const char *file;
    const struct mention *mention;
    bool is_matched;
};

struct versions {
    struct version *items;
    size_t count;
    size_t capacity;
};

struct comparison {
    struct scanner *scanner;
    struct versions before;
    struct versions after;
};

static void add_side(struct scanner *scanner, struct versions *side, const char *file,
                     const git_oid *blob)
{
    const struct mentions mentions = scanner_blob(scanner, file, blob);

    for (size_t i = 0; i < mentions.count; i++)
        *ARRAY_PUSH(scanner->arena, side) = (struct version){ file, &mentions.items[i] };
}

static int add_file(void *context, const struct repo_change *change, struct error *err)
{
    struct comparison *comparison = context;
    const char *file = arena_strdup(comparison->scanner->arena, change->path);

    (void)err;
    add_side(comparison->scanner, &comparison->before, file, &change->before);
    add_side(comparison->scanner, &comparison->after, file, &change->after);
    return 0;
}

static int resolve(const struct scanner *scanner, const char *revision, git_oid *id,
                   struct error *err)
{
    const char *hash = repo_resolve(scanner->repo, scanner->arena, *revision ? revision : "HEAD");

    if (hash && git_oid_fromstr(id, hash) == 0)
        return 0;
    return error_usage(err, "unknown revision '%s' in --range%s", revision,
                       git_repository_is_shallow(scanner->repo->git)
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

static int compare_range(struct comparison *comparison, const char *range, struct error *err)
{
    const struct scanner *scanner = comparison->scanner;
    const char *dots = strstr(range, "..");
    const struct repo_diff diff = { file_counts, add_file, comparison };
    git_oid base;
    git_oid tip;
    git_oid fork;

    if (resolve(scanner, arena_strndup(scanner->arena, range, (size_t)(dots - range)), &base, err) <
            0 ||
        resolve(scanner, dots + strspn(dots, "."), &tip, err) < 0)
        return -1;
    /* What the base has changed meanwhile is not the branch's doing. A shallow clone cannot tell.
     */
    if (git_merge_base(&fork, scanner->repo->git, &base, &tip) == 0)
        base = fork;
    git_oid before;
    git_oid after;

    if (tree_of(scanner->repo, &base, &before, err) < 0 ||
        tree_of(scanner->repo, &tip, &after, err) < 0)
        return -1;
    return repo_diff(scanner->repo, &before, &after, &diff, err);
}

static int compare_staged(struct comparison *comparison, struct error *err)
{
    git_repository *git = comparison->scanner->repo->git;
    /* A pre-commit hook of `git commit -a` is given an index of its own. */
    const char *index_file = getenv("GIT_INDEX_FILE");
    git_index *index = NULL;
    git_object *head = NULL;
    git_diff *diff = NULL;

    git_revparse_single(&head, git, "HEAD^{tree}");
    const bool is_read = (!index_file || git_index_open(&index, index_file) == 0) &&
                         git_diff_tree_to_index(&diff, git, (git_tree *)head, index, NULL) == 0;

    for (size_t i = 0; is_read && i < git_diff_num_deltas(diff); i++) {
        const git_diff_delta *delta = git_diff_get_delta(diff, i);
        const struct repo_change change = { delta->new_file.path, delta->old_file.id,
                                            delta->new_file.id };

        if (file_counts(NULL, change.path, false))
            add_file(comparison, &change, err);
    }
    const int result = is_read ? 0 : repo_error(err, "cannot read the staged change");

    git_diff_free(diff);
    git_index_free(index);
    git_object_free(head);
    return result;
}

/* Its number, also where that comes from a constant that the change sets in another file. */
static int64_t number_of(const struct versions *side, const struct mention *mention)
{
    for (size_t i = 0; !is_known(mention_limit(mention)) && mention->source && i < side->count;
         i++) {
        const struct mention *other = side->items[i].mention;

        if (name_is_constant(other->name) && text_ends_with(mention->source, other->name))
            return mention_limit(other);
    }
    return mention_limit(mention);
}

/* From the surest sign that two mentions are one setting to the least sure. */
enum likeness {
    SAME_FILE_KEY_AND_VALUE,
    SAME_FILE_KEY_AND_SCOPE,
    SAME_FILE_AND_KEY,
    SAME_NUMBER, /* it was moved or renamed */
    SAME_FILE,
    LIKENESS_COUNT
};

static bool are_alike(const struct version *a, const struct version *b, enum likeness likeness)
{
    const bool same_file = text_equal(a->file, b->file);
    const bool same_key = same_file && text_equal(a->mention->key, b->mention->key);

    switch (likeness) {
    case SAME_FILE_KEY_AND_VALUE:
        return same_key && text_equal(a->mention->value, b->mention->value) &&
               text_equal(a->mention->scope, b->mention->scope);
    case SAME_FILE_KEY_AND_SCOPE:
        return same_key && text_equal(a->mention->scope, b->mention->scope);
    case SAME_FILE_AND_KEY:
        return same_key;
    case SAME_NUMBER:
        return is_known(mention_limit(a->mention)) &&
               mention_limit(a->mention) == mention_limit(b->mention);
    default:
        return same_file && is_known(mention_limit(a->mention)) &&
               is_known(mention_limit(b->mention));
    }
}

static void add_edit(const struct comparison *comparison, const struct version *before,
                     const struct version *after, struct limit_edits *edits)
{
    const struct mention *mention = after->mention;
    const struct limit_edit edit = { after->file, mention,
                                     before ? number_of(&comparison->before, before->mention)
                                            : UNKNOWN,
                                     number_of(&comparison->after, mention) };
    /* The constant's own line tells of it, where that is named as a limit. */
    const bool is_mere_use = before && text_equal(before->mention->value, mention->value) &&
                             mention->constant &&
                             name_is_limit(mention->constant, comparison->scanner->keys);
    const bool is_lower = is_known(edit.before) ? edit.after < edit.before : edit.after > 0;
    const bool turns_it_off = is_known(edit.after) && edit.after <= 0;

    if (is_lower && !is_mere_use && !turns_it_off)
        *ARRAY_PUSH(comparison->scanner->arena, edits) = edit;
}

static void match(struct comparison *comparison, enum likeness likeness, struct limit_edits *edits)
{
    for (size_t i = 0; i < comparison->after.count; i++) {
        struct version *after = &comparison->after.items[i];

        for (size_t j = 0; !after->is_matched && j < comparison->before.count; j++) {
            struct version *before = &comparison->before.items[j];

            if (!before->is_matched && are_alike(before, after, likeness)) {
                before->is_matched = after->is_matched = true;
                add_edit(comparison, before, after, edits);
            }
        }
    }
}

int proposal_lowered_limits(struct scanner *scanner, const char *range, struct limit_edits *edits,
               struct error *err)
{
    struct comparison comparison = { scanner };

    if ((range ? compare_range(&comparison, range, err) : compare_staged(&comparison, err)) < 0)
        return -1;
    for (enum likeness likeness = 0; likeness < LIKENESS_COUNT; likeness++)
        match(&comparison, likeness, edits);
    for (size_t i = 0; i < comparison.after.count; i++) {
        if (!comparison.after.items[i].is_matched)
            add_edit(&comparison, NULL, &comparison.after.items[i], edits);
    }
    return 0;
}
