/* Finding the repository's limits, and how they changed. */
#include "analyze/turn_limits/configured.h"

#include "analyze/turn_limits/source/names.h"
#include "base/repo_diff.h"
#include "base/text.h"
#include "base/timestamp.h"

enum {
    MOST_COMMITS = 5000
};

struct walk {
    struct configured_limits *limits;
    git_commit *commit;
};

/* How many earlier mentions have the same key. */
static size_t occurrence_of(const struct mentions *mentions, size_t index)
{
    size_t occurrence = 0;

    for (size_t i = 0; i < index; i++)
        occurrence += text_equal(mentions->items[i].key, mentions->items[index].key);
    return occurrence;
}

static const struct mention *find_mention(const struct mentions *mentions, const char *key,
                                          size_t occurrence)
{
    for (size_t i = 0; i < mentions->count; i++) {
        if (text_equal(mentions->items[i].key, key) && occurrence-- == 0)
            return &mentions->items[i];
    }
    return NULL;
}

static int64_t number_in(struct configured_limits *limits, const struct configured_limit *limit,
                         const git_oid *blob)
{
    const struct mentions mentions = scanner_blob(&limits->scanner, limit->file, blob);
    const struct mention *mention = find_mention(&mentions, limit->key, limit->occurrence);

    return mention ? mention_limit(mention) : UNKNOWN;
}

static void add_file(struct configured_limits *limits, const struct mentioning_file *file)
{
    for (size_t i = 0; i < file->mentions.count; i++) {
        const struct mention *mention = &file->mentions.items[i];
        /* A constant that is itself named as a limit is listed, and its uses are not. */
        const bool is_mere_use =
            mention->constant && name_is_limit(mention->constant, limits->scanner.keys);

        if (mention_limit(mention) > 0 && !is_mere_use)
            *ARRAY_PUSH(limits->scanner.arena, &limits->all) = (struct configured_limit){
                file->path,     mention->line,          mention->key,
                mention->value, mention_limit(mention), occurrence_of(&file->mentions, i),
            };
    }
}

static bool leads_to_limit(void *context, const char *path, bool is_folder)
{
    const struct configured_limits *limits = ((const struct walk *)context)->limits;

    for (size_t i = 0; i < limits->all.count; i++) {
        const char *file = limits->all.items[i].file;

        if (text_starts_with(file, path) && file[strlen(path)] == (is_folder ? '/' : '\0'))
            return true;
    }
    return false;
}

static int note_changes(void *context, const struct repo_change *change, struct error *err)
{
    const struct walk *walk = context;
    struct arena *arena = walk->limits->scanner.arena;

    (void)err;
    for (size_t i = 0; i < walk->limits->all.count; i++) {
        struct configured_limit *limit = &walk->limits->all.items[i];

        if (!text_equal(limit->file, change->path))
            continue;
        const int64_t before = number_in(walk->limits, limit, &change->before);
        const int64_t after = number_in(walk->limits, limit, &change->after);

        if (before != after)
            *ARRAY_PUSH(arena, &limit->changes) =
                (struct limit_change){ repo_hash(arena, git_commit_id(walk->commit)),
                                       git_commit_time(walk->commit) * SECOND_MS, before, after };
    }
    return 0;
}

/* Along first parents, since a branch's change is in force only once it is merged. Frees `head`. */
static int walk_history(struct configured_limits *limits, git_commit *head, struct error *err)
{
    struct walk walk = { limits, head };
    const struct repo_diff diff = { leads_to_limit, note_changes, &walk };
    int result = 0;

    for (int count = 0; walk.commit && result == 0 && count < MOST_COMMITS; count++) {
        git_commit *parent = NULL;
        git_oid parent_tree = { { 0 } };

        if (git_commit_parent(&parent, walk.commit, 0) == 0)
            parent_tree = *git_commit_tree_id(parent);
        result = repo_diff(limits->scanner.repo, &parent_tree, git_commit_tree_id(walk.commit),
                           &diff, err);
        git_commit_free(walk.commit);
        walk.commit = parent;
    }
    git_commit_free(walk.commit);
    return result;
}

void configured_load(struct analysis *analysis, struct configured_limits *limits)
{
    struct mentioning_files files = { 0 };
    git_object *head = NULL;
    struct error err;

    *limits = (struct configured_limits){ { analysis->repo, analysis->arena,
                                            &analysis->settings->limits.keys } };
    if (!analysis->repo || git_revparse_single(&head, analysis->repo->git, "HEAD^{commit}") < 0)
        return;
    int result =
        scanner_tree(&limits->scanner, git_commit_tree_id((git_commit *)head), &files, &err);

    for (size_t i = 0; i < files.count; i++)
        add_file(limits, &files.items[i]);
    if (result == 0 && limits->all.count > 0)
        result = walk_history(limits, (git_commit *)head, &err);
    else
        git_object_free(head);
    if (result < 0)
        limits->problem = arena_strdup(analysis->arena, err.message);
}

static int64_t number_at(struct configured_limits *limits, const struct configured_limit *limit,
                         const struct run *run)
{
    git_object *blob = NULL;
    struct buf revision = { 0 };

    buf_printf(&revision, "%s:%s", text_or(run->commit, ""), limit->file);
    const bool has_commit =
        run->commit && git_revparse_single(&blob, limits->scanner.repo->git, revision.data) == 0;
    const int64_t at_commit = has_commit ? number_in(limits, limit, git_object_id(blob)) : UNKNOWN;

    git_object_free(blob);
    buf_free(&revision);
    if (has_commit)
        return at_commit;
    /* Without a time to trust, only a setting that never changed can be told. */
    if (!place_has_own_time(&run->place))
        return limit->changes.count == 1 ? limit->number : UNKNOWN;
    for (size_t i = 0; i < limit->changes.count; i++) {
        if (limit->changes.items[i].time_ms <= run->place.time_ms)
            return limit->changes.items[i].after;
    }
    return UNKNOWN;
}

int64_t configured_at(struct configured_limits *limits, const struct configured_limit *limit,
                      const struct run *run)
{
    const int64_t number = number_at(limits, limit, run);

    /* Zero turns a limit off. */
    return number > 0 ? number : UNKNOWN;
}
