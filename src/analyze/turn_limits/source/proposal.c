#include "analyze/turn_limits/source/proposal.h"

#include "analyze/turn_limits/source/edits.h"
#include "analyze/turn_limits/source/file_kind.h"
#include "analyze/turn_limits/source/names.h"
#include "base/text.h"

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

static int edits_of_range(struct scanner *scanner, const char *range, struct edits *edits,
                          struct error *err)
{
    const char *dots = strstr(range, "..");
    const char *base_name = arena_strndup(scanner->arena, range, (size_t)(dots - range));
    git_oid base;
    git_oid tip;
    git_oid fork;
    git_oid before;
    git_oid after;

    if (resolve(scanner, base_name, &base, err) < 0 ||
        resolve(scanner, dots + strspn(dots, "."), &tip, err) < 0)
        return -1;
    /* What the base changed meanwhile is not the branch's doing. A shallow clone cannot tell. */
    if (git_merge_base(&fork, scanner->repo->git, &base, &tip) == 0)
        base = fork;
    if (tree_of(scanner->repo, &base, &before, err) < 0 ||
        tree_of(scanner->repo, &tip, &after, err) < 0)
        return -1;
    return edits_between(scanner, &before, &after, edits, err);
}

static struct edits edits_of_diff(struct scanner *scanner, const git_diff *diff)
{
    ARRAY(struct repo_change) changes = { 0 };

    for (size_t i = 0; i < git_diff_num_deltas(diff); i++) {
        const git_diff_delta *delta = git_diff_get_delta(diff, i);

        if (file_counts(NULL, delta->new_file.path, false))
            *ARRAY_PUSH(scanner->arena, &changes) =
                (struct repo_change){ delta->new_file.path, delta->old_file.id,
                                      delta->new_file.id };
    }
    return edits_among(scanner, changes.items, changes.count);
}

static int staged_edits(struct scanner *scanner, struct edits *edits, struct error *err)
{
    git_repository *git = scanner->repo->git;
    /* A pre-commit hook of `git commit -a` is given an index of its own. */
    const char *index_file = getenv("GIT_INDEX_FILE");
    git_index *index = NULL;
    git_object *head = NULL;
    git_diff *diff = NULL;

    git_revparse_single(&head, git, "HEAD^{tree}");
    const bool is_read = (!index_file || git_index_open(&index, index_file) == 0) &&
                         git_diff_tree_to_index(&diff, git, (git_tree *)head, index, NULL) == 0;
    const int result = is_read ? 0 : repo_error(err, "cannot read the staged change");

    if (is_read)
        *edits = edits_of_diff(scanner, diff);
    git_diff_free(diff);
    git_index_free(index);
    git_object_free(head);
    return result;
}

/* Its number, also where that comes from a constant that the change sets in another file. */
static int64_t new_limit(const struct edits *edits, const struct mention *mention)
{
    if (is_known(mention_limit(mention)) || !mention->source)
        return mention_limit(mention);
    for (size_t i = 0; i < edits->count; i++) {
        const struct mention *other = edits->items[i].after;

        if (other && name_is_constant(other->name) && text_ends_with(mention->source, other->name))
            return mention_limit(other);
    }
    return UNKNOWN;
}

/* Such a line changes only because another does, and that one tells of it. */
static bool is_echo(const struct edits *edits, const struct edit *edit)
{
    const struct mention *mention = edit->after;

    if (!mention->source || (edit->before && !text_equal(edit->before->value, mention->value)))
        return false;
    for (size_t i = 0; i < edits->count; i++) {
        const struct mention *other = edits->items[i].after;

        if (other && other != mention && !text_equal(other->source, other->name) &&
            text_equal(other->name, mention->source) &&
            mention_limit(other) == new_limit(edits, mention))
            return true;
    }
    return false;
}

/* Zero and less turn a limit off. A number that became an expression may be lower. */
static bool may_be_lower(const struct limit_edit *edit)
{
    if (!is_known(edit->after))
        return is_known(edit->before);
    return edit->after > 0 && (!is_known(edit->before) || edit->after < edit->before);
}

int proposal_lowered_limits(struct scanner *scanner, const char *range, struct limit_edits *lowered,
                            struct error *err)
{
    struct edits edits = { 0 };
    const int result =
        range ? edits_of_range(scanner, range, &edits, err) : staged_edits(scanner, &edits, err);

    for (size_t i = 0; i < edits.count; i++) {
        const struct edit *edit = &edits.items[i];

        if (!edit->after || is_echo(&edits, edit))
            continue;
        const struct limit_edit change = { edit->file, edit->after,
                                           edit->before ? mention_limit(edit->before) : UNKNOWN,
                                           new_limit(&edits, edit->after) };

        if (may_be_lower(&change))
            *ARRAY_PUSH(scanner->arena, lowered) = change;
    }
    return result;
}
