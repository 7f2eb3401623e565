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

/* Whether it is a field of the class that the other mention lies in, or set by its constructor. */
static bool is_field_for(const struct mention *field, const struct mention *use)
{
    static const char *const places[] = { "", ".__init__", ".constructor", NULL };
    const size_t length = strcspn(use->scope, ".");

    return length > 0 && strncmp(field->scope, use->scope, length) == 0 &&
           text_is_one_of(field->scope + length, places) && text_equal(field->name, use->source);
}

/* What `self.x` or `this.x` is unless a caller says otherwise. */
static int64_t field_default(const struct edit *edit)
{
    const struct mention *use = edit->after;
    int64_t agreed = UNKNOWN;

    if (!(text_starts_with(use->value, "self.") || text_starts_with(use->value, "this.")) ||
        !text_equal(use->value + strlen("self."), use->source))
        return UNKNOWN;
    for (size_t i = 0; i < edit->neighbours.count; i++) {
        const struct mention *field = &edit->neighbours.items[i];

        if (!is_field_for(field, use))
            continue;
        if (!is_known(field->number) || (is_known(agreed) && agreed != field->number))
            return UNKNOWN;
        agreed = field->number;
    }
    return agreed;
}

/* The edit that newly passes a value for the field that this one reads; else this one. */
static const struct edit *feeder_of(const struct scanner *scanner, const struct edits *edits,
                                    const struct edit *edit)
{
    const char *source = edit->after->source;

    /* A bare key names too many things. */
    if (!source || name_is_key(source, scanner->keys))
        return edit;
    for (size_t i = 0; i < edits->count; i++) {
        const struct edit *other = &edits->items[i];

        if (other->after && text_equal(other->after->name, source) &&
            !text_equal(other->after->source, source) && !other->after->is_default)
            return other;
    }
    return edit;
}

/* A number that became a field is judged by the field's default, if that is lower. */
static void follow_field(const struct edit *feeder, struct limit_edit *change)
{
    const int64_t number = known_or(mention_limit(feeder->after), field_default(feeder));

    if (number <= 0 || number >= change->before)
        return;
    change->after = number;
    change->feeder = feeder->after;
    change->feeder_file = feeder->file;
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

/* A new name for a number that stood in another line, whose edit tells the old value too. */
static bool is_extraction(const struct edits *edits, const struct edit *edit)
{
    for (size_t i = 0; !edit->before && i < edits->count; i++) {
        const struct edit *use = &edits->items[i];

        if (use->before && use->after && is_known(mention_limit(use->before)) &&
            !text_equal(use->before->value, use->after->value) &&
            text_equal(use->after->source, edit->after->name) &&
            new_limit(edits, use->after) == mention_limit(edit->after))
            return true;
    }
    return false;
}

/* Zero and less turn a limit off. A number that became an expression may be lower. */
static bool may_be_lower(const struct limit_edit *edit)
{
    if (!is_known(edit->after))
        return edit->before > 0;
    return edit->after > 0 && (edit->before <= 0 || edit->after < edit->before);
}

/* Where only a constant's number changed, the constant's line is the one in the diff. */
static int64_t changed_line(const struct edit *edit)
{
    const struct mention *mention = edit->after;

    if (mention->constant && edit->before && text_equal(edit->before->value, mention->value))
        return mention->constant_line;
    return mention->line;
}

static bool is_listed(const struct limit_edits *edits, const struct limit_edit *edit)
{
    for (size_t i = 0; i < edits->count; i++) {
        const struct limit_edit *other = &edits->items[i];

        if (text_equal(other->file, edit->file) && other->line == edit->line &&
            other->before == edit->before && other->after == edit->after &&
            other->mention->line != edit->mention->line)
            return true;
    }
    return false;
}

int proposal_lowered_limits(struct scanner *scanner, const char *range, struct limit_edits *lowered,
                            struct error *err)
{
    struct edits edits = { 0 };
    const int result =
        range ? edits_of_range(scanner, range, &edits, err) : staged_edits(scanner, &edits, err);

    for (size_t i = 0; i < edits.count; i++) {
        const struct edit *edit = &edits.items[i];

        if (!edit->after || is_echo(&edits, edit) || is_extraction(&edits, edit))
            continue;
        struct limit_edit change = { edit->file, changed_line(edit), edit->after,
                                     edit->before ? mention_limit(edit->before) : UNKNOWN,
                                     new_limit(&edits, edit->after) };

        if (!is_known(change.after))
            follow_field(feeder_of(scanner, &edits, edit), &change);
        if (may_be_lower(&change) && !is_listed(lowered, &change))
            *ARRAY_PUSH(scanner->arena, lowered) = change;
    }
    return result;
}
