#include "analyze/turn_limits/source/edits.h"

#include "analyze/turn_limits/source/file_kind.h"
#include "analyze/turn_limits/source/names.h"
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

struct side {
    const char *file;
    const struct mention *mention;
    bool is_whole_file;
    struct mentions neighbours;
    bool is_paired;
};

struct sides {
    struct side *items;
    size_t count;
    size_t capacity;
};

struct comparison {
    struct scanner *scanner;
    struct sides before;
    struct sides after;
};

static void add_sides(struct scanner *scanner, struct sides *sides, const char *path,
                      const git_oid *id, const git_oid *other_id)
{
    const struct mentions mentions = scanner_blob(scanner, path, id);
    const char *file = mentions.count > 0 ? arena_strdup(scanner->arena, path) : NULL;

    for (size_t i = 0; i < mentions.count; i++)
        *ARRAY_PUSH(scanner->arena, sides) =
            (struct side){ file, &mentions.items[i], git_oid_is_zero(other_id) != 0, mentions };
}

static void add_change(struct comparison *comparison, const struct repo_change *change)
{
    struct scanner *scanner = comparison->scanner;

    add_sides(scanner, &comparison->before, change->path, &change->before, &change->after);
    add_sides(scanner, &comparison->after, change->path, &change->after, &change->before);
}

static int collect(void *comparison, const struct repo_change *change, struct error *err)
{
    (void)err;
    add_change(comparison, change);
    return 0;
}

static bool has_same_value(const struct mention *a, const struct mention *b)
{
    return a->number == b->number && a->cap == b->cap && text_equal(a->value, b->value);
}

static bool is_alike(const struct side *before, const struct side *after, unsigned needs)
{
    const struct mention *a = before->mention;
    const struct mention *b = after->mention;

    if ((needs & SAME_FILE) && !text_equal(before->file, after->file))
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

static int64_t distance(const struct side *a, const struct side *b)
{
    return llabs(a->mention->line - b->mention->line);
}

static struct side *nearest_partner(const struct side *before, const struct sides *after,
                                    unsigned needs)
{
    struct side *nearest = NULL;

    for (size_t i = 0; i < after->count; i++) {
        struct side *side = &after->items[i];

        if (!side->is_paired && is_alike(before, side, needs) &&
            (!nearest || distance(before, side) < distance(before, nearest)))
            nearest = side;
    }
    return nearest;
}

static void pair_up(const struct comparison *comparison, unsigned needs, struct edits *edits)
{
    for (size_t i = 0; i < comparison->before.count; i++) {
        struct side *before = &comparison->before.items[i];
        struct side *after =
            before->is_paired ? NULL : nearest_partner(before, &comparison->after, needs);

        if (!after)
            continue;
        before->is_paired = true;
        after->is_paired = true;
        if (!(needs & (SAME_VALUE | SAME_NUMBER)))
            *ARRAY_PUSH(comparison->scanner->arena, edits) =
                (struct edit){ after->file, before->mention, after->mention, false,
                               after->neighbours };
    }
}

const struct mention *edit_subject(const struct edit *edit)
{
    return edit->after ? edit->after : edit->before;
}

static struct edits compare(const struct comparison *comparison)
{
    struct arena *arena = comparison->scanner->arena;
    struct edits edits = { 0 };

    for (size_t i = 0; i < COUNT_OF(pairings); i++)
        pair_up(comparison, pairings[i], &edits);
    for (size_t i = 0; i < comparison->before.count; i++) {
        const struct side *side = &comparison->before.items[i];

        if (!side->is_paired)
            *ARRAY_PUSH(arena, &edits) =
                (struct edit){ side->file, side->mention, NULL, side->is_whole_file };
    }
    for (size_t i = 0; i < comparison->after.count; i++) {
        const struct side *side = &comparison->after.items[i];

        if (!side->is_paired)
            *ARRAY_PUSH(arena, &edits) = (struct edit){ side->file, NULL, side->mention,
                                                        side->is_whole_file, side->neighbours };
    }
    return edits;
}

struct edits edits_among(struct scanner *scanner, const struct repo_change *changes, size_t count)
{
    struct comparison comparison = { scanner };

    for (size_t i = 0; i < count; i++)
        add_change(&comparison, &changes[i]);
    return compare(&comparison);
}

int edits_between(struct scanner *scanner, const git_oid *before, const git_oid *after,
                  struct edits *edits, struct error *err)
{
    struct comparison comparison = { scanner };
    const struct repo_diff diff = { file_counts, collect, &comparison };

    if (repo_diff(scanner->repo, before, after, &diff, err) < 0)
        return -1;
    *edits = compare(&comparison);
    return 0;
}
