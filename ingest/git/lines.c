#include "ingest/git/lines.h"

#include <fnmatch.h>

#include "base/bounds.h"
#include "base/text.h"

enum {
    MOST_FILES = 500
};

static bool matches_one_of(const char *text, const char *const *patterns)
{
    while (*patterns && fnmatch(*patterns, text, 0) != 0)
        patterns++;
    return *patterns != NULL;
}

bool lines_matter_for(struct arena *arena, const char *subject)
{
    static const char *const patterns[] = { "*story*",     "*stories*",     "*[0-9][-_][0-9]*",
                                            "*([0-9]*):*", "*[a-z]-[0-9]*", "*task-*",
                                            NULL };

    return matches_one_of(text_lower(arena, text_or(subject, "")), patterns);
}

/* Neither a workflow's own document nor a lock file. */
static bool is_product(struct arena *arena, const char *path)
{
    static const char *const patterns[] = {
        "*/[._]bmad*/*",
        "/bmad/*",
        "*/.claude/*",
        "*/.guardkit/*",
        "*-artifacts/*",
        "*/stories/*.md",
        "*/stories/*.xml",
        "*/tasks/*.md",
        "*/docs/epic*",
        "*/sprint-status.y*ml",
        "*workflow-status.y*ml",
        "*/epic-*-metrics.y*ml",
        "*.lock",
        "*-lock.json",
        "*-lock.yaml",
        "*/go.sum",
        NULL,
    };

    return !matches_one_of(text_lower(arena, arena_printf(arena, "/%s", path)), patterns);
}

static bool load_blob(git_repository *git, const git_oid *id, git_blob **blob)
{
    return git_oid_is_zero(id) ||
           (!repo_blob_is_too_large(git, id) && git_blob_lookup(blob, git, id) == 0);
}

static int64_t count_file(git_repository *git, const struct repo_change *change)
{
    git_diff_options options = GIT_DIFF_OPTIONS_INIT;
    git_blob *before = NULL;
    git_blob *after = NULL;
    git_patch *patch = NULL;
    size_t added = 0;
    size_t removed = 0;

    options.max_size = MEBIBYTE; /* a larger file is generated, and passes for binary */
    const bool is_counted =
        load_blob(git, &change->before, &before) && load_blob(git, &change->after, &after) &&
        git_patch_from_blobs(&patch, before, NULL, after, NULL, &options) == 0 &&
        git_patch_line_stats(NULL, &added, &removed, patch) == 0;

    git_patch_free(patch);
    git_blob_free(before);
    git_blob_free(after);
    return is_counted ? (int64_t)(added + removed) : UNKNOWN;
}

/* Whether the file is one end of a move that left its content as it was. */
static bool is_moved(const struct repo_change *change, const struct repo_changes *changes)
{
    for (size_t i = 0; i < changes->count; i++) {
        if (git_oid_equal(&changes->items[i].before, &change->after) &&
            git_oid_equal(&changes->items[i].after, &change->before))
            return true;
    }
    return false;
}

int64_t lines_count(const struct repo *repo, struct arena *arena,
                    const struct repo_changes *changes)
{
    struct repo_changes product = { 0 };
    int64_t lines = 0;

    for (size_t i = 0; i < changes->count; i++) {
        if (is_product(arena, changes->items[i].path))
            *ARRAY_PUSH(arena, &product) = changes->items[i];
    }
    if (product.count > MOST_FILES)
        return UNKNOWN;
    for (size_t i = 0; i < product.count; i++) {
        const struct repo_change *change = &product.items[i];
        const int64_t more = is_moved(change, &product) ? 0 : count_file(repo->git, change);

        if (!is_known(more))
            return UNKNOWN;
        lines += more;
    }
    return lines;
}
