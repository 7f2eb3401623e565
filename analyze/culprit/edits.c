/* What a change does to the limits: its mentions, paired up. */
#include "analyze/culprit/history.h"
#include "base/text.h"

enum likeness {
    SAME_FILE = 1 << 0,
    SAME_KEY = 1 << 1,
    SAME_NAME = 1 << 2,
    SAME_SCOPE = 1 << 3,
    SAME_VALUE = 1 << 4,
    SAME_NUMBER = 1 << 5, /* and it is a limit */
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
    if (!(needs & SAME_KEY) && a->standing != b->standing)
        return false;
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
    if ((needs & SAME_NUMBER) && (a->number <= 0 || a->number != b->number))
        return false;
    return !(needs & BOTH_CONSTANTS) || (name_is_constant(a->name) && name_is_constant(b->name));
}

/* Between files, lines say nothing. The lower number is taken, so that no fall is hidden. */
static bool is_nearer(const struct mention *before, const struct mention *a,
                      const struct mention *b)
{
    if (!text_equal(a->file, b->file) && a->number > 0 && b->number > 0)
        return a->number < b->number;
    return llabs(before->line - a->line) < llabs(before->line - b->line);
}

static struct edit *nearest_partner(const struct mention *before, const struct edits *added,
                                    unsigned needs)
{
    struct edit *nearest = NULL;

    for (size_t i = 0; i < added->count; i++) {
        const struct mention *after = added->items[i].after;

        if (after && is_alike(before, after, needs) &&
            (!nearest || is_nearer(before, after, nearest->after)))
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

struct edits edits_among(struct scanner *scanner, const struct repo_changes *changes)
{
    struct arena *arena = scanner->arena;
    struct edits removed = { 0 };
    struct edits added = { 0 };
    struct edits edits = { 0 };

    renames_join(scanner, changes);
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
                (struct edit){ NULL, &after.items[j], is_whole_file, after, change };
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
