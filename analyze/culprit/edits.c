/* What a change does to the limits: its mentions, paired up. */
#include <git2/sys/hashsig.h>

#include "analyze/culprit/history.h"

enum {
    LEAST_SIMILARITY = 30, /* in percent; below git's, as one line is much of a small config */
    MOST_RENAMED = 400     /* each is compared with each */
};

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

/* NULL unless the file came or went, and sets a limit. */
static git_hashsig *signature_of(struct scanner *scanner, const struct repo_change *change)
{
    const bool is_added = git_oid_is_zero(&change->before);
    const git_oid *id = is_added ? &change->after : &change->before;
    git_hashsig *signature = NULL;
    git_blob *blob = NULL;

    if ((is_added || git_oid_is_zero(&change->after)) && file_counts(change->path, false) &&
        scanner_blob(scanner, change->path, id).count > 0 &&
        git_blob_lookup(&blob, scanner->repo->git, id) == 0)
        git_hashsig_create(&signature, git_blob_rawcontent(blob), (size_t)git_blob_rawsize(blob),
                           GIT_HASHSIG_SMART_WHITESPACE | GIT_HASHSIG_ALLOW_SMALL_FILES);
    git_blob_free(blob);
    return signature;
}

static bool can_become(const struct repo_change *from, const struct repo_change *to)
{
    return git_oid_is_zero(&from->after) && !git_oid_is_zero(&from->before) &&
           git_oid_is_zero(&to->before) && file_syntax_of(from->path) == file_syntax_of(to->path);
}

/* Turns a deleted and an added file that are much alike into one change, under the new path. */
static void join_renames(struct scanner *scanner, const struct repo_changes *changes)
{
    struct repo_change *files[MOST_RENAMED];
    git_hashsig *signatures[MOST_RENAMED];
    size_t count = 0;

    for (size_t i = 0; i < changes->count && count < MOST_RENAMED; i++) {
        files[count] = &changes->items[i];
        signatures[count] = signature_of(scanner, files[count]);
        count += signatures[count] != NULL;
    }
    int *similarity = arena_array(scanner->arena, count * count, sizeof *similarity);

    for (size_t pair = 0; pair < count * count; pair++) {
        if (can_become(files[pair / count], files[pair % count]))
            similarity[pair] =
                git_hashsig_compare(signatures[pair / count], signatures[pair % count]);
    }
    /* The most similar pairs come first. */
    for (int percent = 100; percent >= LEAST_SIMILARITY; percent--) {
        for (size_t pair = 0; pair < count * count; pair++) {
            if (similarity[pair] == percent &&
                can_become(files[pair / count], files[pair % count])) {
                files[pair % count]->before = files[pair / count]->before;
                files[pair / count]->before = (git_oid){ { 0 } };
            }
        }
    }
    while (count > 0)
        git_hashsig_free(signatures[--count]);
}

static bool is_alike(const struct mention *a, const struct mention *b, unsigned needs)
{
    if (!(needs & SAME_KEY) && a->standing != b->standing)
        return false;
    if ((needs & SAME_FILE) && !text_equal(a->file, b->file))
        return false;
    if ((needs & SAME_KEY) && !text_equal(a->key, b->key))
        return false;
    if ((needs & SAME_NAME) && !text_same_word(a->name, b->name))
        return false;
    if ((needs & SAME_SCOPE) && !text_equal(a->scope, b->scope))
        return false;
    if ((needs & SAME_VALUE) &&
        (a->number != b->number || a->cap != b->cap || !text_equal(a->value, b->value)))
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

/* The nearest addition that is still unpaired and is like the mention, or NULL. */
static struct edit *partner_of(const struct mention *before, const struct edits *added,
                               unsigned needs)
{
    struct edit *nearest = NULL;

    for (size_t i = 0; before && i < added->count; i++) {
        const struct mention *after = added->items[i].subject;

        if (after && is_alike(before, after, needs) &&
            (!nearest || is_nearer(before, after, nearest->after)))
            nearest = &added->items[i];
    }
    return nearest;
}

/* A removal and an addition that are one mention are one edit, or none if its value stayed. */
static struct edits pair_up(struct arena *arena, const struct edits *removed,
                            const struct edits *added)
{
    struct edits edits = { 0 };

    for (size_t way = 0; way < COUNT_OF(pairings); way++) {
        for (size_t i = 0; i < removed->count; i++) {
            const struct mention *before = removed->items[i].subject;
            struct edit *partner = partner_of(before, added, pairings[way]);

            if (!partner)
                continue;
            if (!(pairings[way] & (SAME_VALUE | SAME_NUMBER)))
                *ARRAY_PUSH(arena, &edits) = (struct edit){ before, partner->after, partner->after,
                                                            partner->change, partner->neighbours };
            partner->subject = removed->items[i].subject = NULL; /* both are taken */
        }
    }
    for (size_t i = 0; i < removed->count + added->count; i++) {
        const struct edit *half =
            i < removed->count ? &removed->items[i] : &added->items[i - removed->count];

        if (half->subject)
            *ARRAY_PUSH(arena, &edits) = *half;
    }
    return edits;
}

struct edits edits_among(struct scanner *scanner, struct repo_changes changes)
{
    struct edits removed = { 0 };
    struct edits added = { 0 };

    join_renames(scanner, &changes);
    for (size_t i = 0; i < changes.count; i++) {
        const struct repo_change *change = &changes.items[i];

        if (!file_counts(change->path, false))
            continue;
        const struct mentions before = scanner_blob(scanner, change->path, &change->before);
        const struct mentions after = scanner_blob(scanner, change->path, &change->after);
        const bool is_whole = git_oid_is_zero(&change->before) || git_oid_is_zero(&change->after);

        /* With one side unread, the other would seem added or removed. */
        if (strings_contain(&scanner->too_large, change->path))
            continue;
        for (size_t j = 0; j < before.count; j++)
            *ARRAY_PUSH(scanner->arena, &removed) =
                (struct edit){ &before.items[j], NULL, &before.items[j], change, after, is_whole };
        for (size_t j = 0; j < after.count; j++)
            *ARRAY_PUSH(scanner->arena, &added) =
                (struct edit){ NULL, &after.items[j], &after.items[j], change, after, is_whole };
    }
    return pair_up(scanner->arena, &removed, &added);
}
