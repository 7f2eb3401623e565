/* What a change does to the limits: its mentions paired up, and those that it lowers. */
#include "analyze/culprit/history.h"
#include "base/repo_proposal.h"
#include "base/text.h"

enum likeness {
    SAME_FILE = 1 << 0,
    SAME_KEY = 1 << 1,
    SAME_NAME = 1 << 2,
    SAME_SCOPE = 1 << 3,
    SAME_VALUE = 1 << 4,
    SAME_NUMBER = 1 << 5, /* and it is known */
    BOTH_CONSTANTS = 1 << 6
};

/* The surest way to recognise a mention comes first. */
static const unsigned pairings[] = {
    SAME_FILE | SAME_KEY | SAME_SCOPE | SAME_VALUE,
    SAME_FILE | SAME_KEY | SAME_SCOPE,
    SAME_KEY | SAME_VALUE,
    SAME_FILE | SAME_KEY,
    SAME_FILE | SAME_NUMBER,
    SAME_FILE | SAME_VALUE,
    SAME_NUMBER,
    SAME_KEY | SAME_SCOPE,
    SAME_FILE | SAME_SCOPE,
    SAME_NAME,
    BOTH_CONSTANTS,
};

const struct mention *edit_subject(const struct edit *edit)
{
    return edit->after ? edit->after : edit->before;
}

static bool has_same_value(const struct mention *a, const struct mention *b)
{
    return a->number == b->number && a->cap == b->cap && text_equal(a->value, b->value);
}

static bool is_alike(const struct mention *a, const struct mention *b, unsigned needs)
{
    if ((needs & SAME_FILE) && !text_equal(a->file, b->file))
        return false;
    if ((needs & SAME_KEY) && !text_equal(a->key, b->key))
        return false;
    if ((needs & SAME_NAME) && !name_equals(a->name, b->name))
        return false;
    if ((needs & SAME_SCOPE) && !text_equal(a->scope, b->scope))
        return false;
    if ((needs & SAME_VALUE) && !has_same_value(a, b))
        return false;
    if ((needs & SAME_NUMBER) && (!is_known(a->number) || a->number != b->number))
        return false;
    return !(needs & BOTH_CONSTANTS) || (name_is_constant(a->name) && name_is_constant(b->name));
}

static struct edit *nearest_partner(const struct mention *before, const struct edits *added,
                                    unsigned needs)
{
    struct edit *nearest = NULL;

    for (size_t i = 0; i < added->count; i++) {
        const struct mention *after = added->items[i].after;

        if (after && is_alike(before, after, needs) &&
            (!nearest ||
             llabs(before->line - after->line) < llabs(before->line - nearest->after->line)))
            nearest = &added->items[i];
    }
    return nearest;
}

/* Empties a removal and an addition that are one mention; keeps the pair if its value changed. */
static void pair_up(struct arena *arena, const struct edits *removed, const struct edits *added,
                    unsigned needs, struct edits *edits)
{
    for (size_t i = 0; i < removed->count; i++) {
        const struct mention *before = removed->items[i].before;
        struct edit *partner = before ? nearest_partner(before, added, needs) : NULL;

        if (!partner)
            continue;
        if (!(needs & (SAME_VALUE | SAME_NUMBER)))
            *ARRAY_PUSH(arena, edits) =
                (struct edit){ before, partner->after, false, partner->neighbours };
        removed->items[i].before = NULL;
        partner->after = NULL;
    }
}

static void add_unpaired(struct arena *arena, const struct edits *halves, struct edits *edits)
{
    for (size_t i = 0; i < halves->count; i++) {
        if (edit_subject(&halves->items[i]))
            *ARRAY_PUSH(arena, edits) = halves->items[i];
    }
}

static struct edits edits_among(struct scanner *scanner, const struct repo_changes *changes)
{
    struct arena *arena = scanner->arena;
    struct edits removed = { 0 };
    struct edits added = { 0 };
    struct edits edits = { 0 };

    for (size_t i = 0; i < changes->count; i++) {
        const struct repo_change *change = &changes->items[i];

        if (!file_counts(NULL, change->path, false))
            continue;
        const struct mentions before = scanner_blob(scanner, change->path, &change->before);
        const struct mentions after = scanner_blob(scanner, change->path, &change->after);
        const bool is_whole_file =
            git_oid_is_zero(&change->before) || git_oid_is_zero(&change->after);

        /* With one side unread, the other would seem added or removed. */
        if (strings_contain(&scanner->too_large, change->path))
            continue;
        for (size_t j = 0; j < before.count; j++)
            *ARRAY_PUSH(arena, &removed) = (struct edit){ &before.items[j], NULL, is_whole_file };
        for (size_t j = 0; j < after.count; j++)
            *ARRAY_PUSH(arena, &added) =
                (struct edit){ NULL, &after.items[j], is_whole_file, after };
    }
    for (size_t i = 0; i < COUNT_OF(pairings); i++)
        pair_up(arena, &removed, &added, pairings[i], &edits);
    add_unpaired(arena, &removed, &edits);
    add_unpaired(arena, &added, &edits);
    return edits;
}

int edits_between(struct scanner *scanner, const git_oid *before, const git_oid *after,
                  struct edits *edits, struct error *err)
{
    struct repo_changes changes = { 0 };

    if (scanner_changes(scanner, before, after, &changes, err) < 0)
        return -1;
    *edits = edits_among(scanner, &changes);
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
static void add_once(struct arena *arena, struct proposal *proposal, struct limit_edit edit)
{
    for (size_t i = 0; i < proposal->edits.count; i++) {
        const struct limit_edit *other = &proposal->edits.items[i];

        if (text_equal(other->mention->file, edit.mention->file) && other->line == edit.line &&
            other->before == edit.before && other->after == edit.after &&
            other->mention->line != edit.mention->line)
            return;
    }
    *ARRAY_PUSH(arena, &proposal->edits) = edit;
}

static void add_if_lower(const struct scanner *scanner, const struct edits *edits,
                         const struct edit *edit, struct proposal *proposal)
{
    const struct mention *mention = edit_subject(edit);
    struct limit_edit change = { mention->constant ? mention->constant_line : mention->line,
                                 mention, edit->before ? mention_limit(edit->before) : UNKNOWN,
                                 UNKNOWN, .is_removed = is_removal(edits, edit) };

    if (!change.is_removed) {
        if (!edit->after || is_echo(edits, edit) || is_extraction(edits, edit))
            return;
        change.line = changed_line(edit);
        change.after = new_limit(edits, mention);
        if (!is_known(change.after))
            follow_field(feeder_of(scanner, edits, edit), &change);
    }
    if (may_be_lower(&change))
        add_once(scanner->arena, proposal, change);
}

static int proposed_changes(const struct scanner *scanner, const char *range,
                            struct repo_changes *changes, struct error *err)
{
    struct repo_trees trees;

    if (!range)
        return repo_staged_changes(scanner->repo, scanner->arena, changes, err);
    if (repo_range_trees(scanner->repo, scanner->arena, range, &trees, err) < 0)
        return -1;
    return scanner_changes(scanner, &trees.before, &trees.after, changes, err);
}

int proposal_read(struct arena *arena, const struct repo *repo,
                  const struct limit_settings *settings, struct proposal *proposal,
                  struct error *err)
{
    struct scanner scanner = { repo, arena, &settings->keys, .reads_large_files = true };
    struct repo_changes changes = { 0 };

    if (proposed_changes(&scanner, settings->range, &changes, err) < 0)
        return -1;
    const struct edits edits = edits_among(&scanner, &changes);

    *proposal = (struct proposal){ .missing = scanner.missing, .too_large = scanner.too_large };
    for (size_t i = 0; i < edits.count; i++)
        add_if_lower(&scanner, &edits, &edits.items[i], proposal);
    return 0;
}
