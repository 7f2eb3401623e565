/* Which of the files that a change deletes and adds are one file under a new name. */
#include <git2/sys/hashsig.h>

#include "analyze/culprit/history.h"

enum {
    LEAST_SIMILARITY = 30, /* in percent; below git's, as one line is much of a small config */
    MOST_FILES = 400       /* each is compared with each */
};

struct side {
    struct repo_change *change;
    git_hashsig *signature;
};

struct rename {
    struct repo_change *from;
    struct repo_change *to;
    int similarity;
};

/* NULL unless the file came or went, and sets a limit. */
static git_hashsig *signature_of(struct scanner *scanner, const struct repo_change *change)
{
    const bool is_added = git_oid_is_zero(&change->before);
    const git_oid *id = is_added ? &change->after : &change->before;
    git_hashsig *signature = NULL;
    git_blob *blob = NULL;

    if ((is_added || git_oid_is_zero(&change->after)) && file_counts(NULL, change->path, false) &&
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

static int most_similar_first(const void *a, const void *b)
{
    const struct rename *left = a;
    const struct rename *right = b;

    if (left->similarity != right->similarity)
        return compare_integers(right->similarity, left->similarity);
    return compare_integers(
        left->from != right->from ? left->from - right->from : left->to - right->to, 0);
}

void renames_join(struct scanner *scanner, const struct repo_changes *changes)
{
    ARRAY(struct side) sides = { 0 };
    ARRAY(struct rename) renames = { 0 };

    for (size_t i = 0; i < changes->count && sides.count < MOST_FILES; i++) {
        const struct side side = { &changes->items[i], signature_of(scanner, &changes->items[i]) };

        if (side.signature)
            *ARRAY_PUSH(scanner->arena, &sides) = side;
    }
    for (size_t i = 0; i < sides.count; i++) {
        for (size_t j = 0; j < sides.count; j++) {
            const struct side *from = &sides.items[i];
            const struct side *to = &sides.items[j];

            if (can_become(from->change, to->change))
                *ARRAY_PUSH(scanner->arena, &renames) =
                    (struct rename){ from->change, to->change,
                                     git_hashsig_compare(from->signature, to->signature) };
        }
    }
    ARRAY_SORT(&renames, most_similar_first);
    for (size_t i = 0; i < renames.count; i++) {
        const struct rename *rename = &renames.items[i];

        if (rename->similarity >= LEAST_SIMILARITY && can_become(rename->from, rename->to)) {
            rename->to->before = rename->from->before;
            rename->from->before = rename->from->after;
        }
    }
    for (size_t i = 0; i < sides.count; i++)
        git_hashsig_free(sides.items[i].signature);
}
