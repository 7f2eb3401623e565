#include "analyze/turn_limits/source/proposal.h"

#include "analyze/turn_limits/source/edits.h"
#include "analyze/turn_limits/source/file_kind.h"
#include "analyze/turn_limits/source/names.h"
#include "base/repo_proposal.h"
#include "base/text.h"

static int edits_of_range(struct scanner *scanner, const char *range, struct edits *edits,
                          struct error *err)
{
    struct repo_trees trees;

    if (repo_range_trees(scanner->repo, scanner->arena, range, &trees, err) < 0)
        return -1;
    return edits_between(scanner, &trees.before, &trees.after, edits, err);
}

static int staged_edits(struct scanner *scanner, struct edits *edits, struct error *err)
{
    struct repo_changes changes = { 0 };
    size_t kept = 0;

    if (repo_staged_changes(scanner->repo, scanner->arena, &changes, err) < 0)
        return -1;
    for (size_t i = 0; i < changes.count; i++) {
        if (file_counts(NULL, changes.items[i].path, false))
            changes.items[kept++] = changes.items[i];
    }
    *edits = edits_among(scanner, changes.items, kept);
    return 0;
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

/* A number that another line takes over has only moved, and a file's limits go with its work. */
static bool is_removal(const struct edits *edits, const struct edit *edit)
{
    const int64_t before = edit->before ? mention_limit(edit->before) : UNKNOWN;

    if (before <= 0 || edit->is_whole_file)
        return false;
    if (edit->after)
        return is_known(edit->after->number) && edit->after->number <= 0;
    for (size_t i = 0; i < edits->count; i++) {
        if (edits->items[i].after && new_limit(edits, edits->items[i].after) == before)
            return false;
    }
    return true;
}

/* A constant and its uses are one limit. */
static void add_removal(struct arena *arena, const struct edit *edit, struct limit_edits *changes)
{
    const struct mention *mention = edit_subject(edit);
    const struct limit_edit removal = {
        .file = edit->file,
        .line = mention->constant ? mention->constant_line : mention->line,
        .mention = mention,
        .before = mention_limit(edit->before),
        .after = UNKNOWN,
        .is_removed = true,
    };

    if (!is_listed(changes, &removal))
        *ARRAY_PUSH(arena, changes) = removal;
}

int proposal_lowered_limits(struct scanner *scanner, const char *range, struct limit_edits *lowered,
                            struct error *err)
{
    struct edits edits = { 0 };
    const int result =
        range ? edits_of_range(scanner, range, &edits, err) : staged_edits(scanner, &edits, err);

    for (size_t i = 0; i < edits.count; i++) {
        const struct edit *edit = &edits.items[i];

        if (is_removal(&edits, edit)) {
            add_removal(scanner->arena, edit, lowered);
            continue;
        }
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
