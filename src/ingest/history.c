#include "ingest/history.h"

#include "base/bounds.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/text.h"
#include "ingest/git/commits.h"
#include "ingest/git/epic_branches.h"
#include "ingest/git/uncommitted.h"

/* What is wanted of one repository. */
struct search {
    struct branch head;
    struct versions versions;
};

struct history {
    const struct reading *reading;
    struct arena *arena;
    bool is_default;
    ARRAY(struct search) searches;
};

/* NULL if the folder lies in no repository. It holds until the next call. */
static struct search *search_in(struct history *history, const char *folder)
{
    const struct origin *origin = origins_find(history->reading->origins, folder);

    if (!origin->repo)
        return NULL;
    for (size_t i = 0; i < history->searches.count; i++) {
        if (history->searches.items[i].head.origin == origin)
            return &history->searches.items[i];
    }
    struct search *search = ARRAY_PUSH(history->arena, &history->searches);

    search->head = (struct branch){ history->reading, origin, "HEAD",
                                    .tip = repo_resolve(origin->repo, history->arena, "HEAD") };
    search->versions.wanted.arena = history->arena;
    return search;
}

static void want_folder(struct history *history, const char *folder)
{
    struct search *search = search_in(history, folder);

    if (search)
        wanted_add_folder(&search->versions.wanted, path_inside(folder, search->head.origin->top));
}

static bool is_tracked(const struct repo *repo, const char *path)
{
    git_commit *head = repo_head(repo);
    const git_oid id = repo_file_in(head, path);

    git_commit_free(head);
    return !git_oid_is_zero(&id);
}

static void want_file(struct history *history, const struct ingested_file *file)
{
    const struct file_record *record = &file->record;
    const struct importer *importer = importer_named(record->format);

    if (!importer || !text_starts_with(record->path, "/"))
        return;
    const bool is_overwritten = importer->upkeep == UPKEEP_OVERWRITTEN;
    const bool needs_versions =
        is_overwritten || (importer->upkeep == UPKEEP_APPENDED && record->is_undated);
    struct search *search = needs_versions || commits_matter_to(record)
                                ? search_in(history, path_folder(history->arena, record->path))
                                : NULL;

    if (!search)
        return;
    struct versions *versions = &search->versions;
    const char *path = path_inside(record->path, search->head.origin->top);

    versions->has_workflow = versions->has_workflow || commits_matter_to(record);
    /* A hook may name a new file each time, and no walk would find that one. */
    if (needs_versions && !wanted_has(&versions->wanted, path, false) &&
        is_tracked(search->head.origin->repo, path))
        wanted_add_file(&versions->wanted, path);
    if (is_overwritten && !file->is_unchanged && wanted_has(&versions->wanted, path, false))
        versions_note_written(versions, path);
}

/* Agents keep many worktrees in the usual places. Their branches and old commits are all one. */
static bool is_read_in_full(const struct search *search)
{
    const struct origin *origin = search->head.origin;

    return search->versions.wanted.folders.count > 0 &&
           (!git_repository_is_worktree(origin->repo->git) ||
            text_equal(origin->top, search->head.reading->settings->repo_top));
}

static int read_commits(const struct history *history, struct search *search, struct error *err)
{
    struct versions *versions = &search->versions;
    const bool is_full = is_read_in_full(search);

    if (!versions->has_workflow && history->is_default && is_full) {
        const int wanted = commits_import(&search->head, COMMITS_IF_REVIEWED, history->arena, err);

        if (wanted < 0)
            return -1;
        versions->has_workflow = wanted;
    }
    if (is_full && epic_branches_import(versions, &search->head, err) < 0)
        return -1;
    if (!versions->has_workflow)
        return 0;
    return commits_import(&search->head, is_full ? COMMITS_ALL : COMMITS_RECENT, history->arena,
                          err);
}

static int read_repository(const struct history *history, struct search *search, struct error *err)
{
    struct versions *versions = &search->versions;
    const uint64_t options = reading_options_hash(history->reading, search->head.origin);

    if (!search->head.tip)
        return 0;
    /* The word keeps marks from before there were change facts from holding. */
    versions->purpose = wanted_hash(&versions->wanted, hash_text(options, "changes"));
    if (versions_import(versions, &search->head, err) < 0 ||
        uncommitted_import(&search->head, &versions->written, history->arena, err) < 0)
        return -1;
    return read_commits(history, search, err);
}

static void tell_too_large(const struct strings *paths, struct ingest_summary *summary)
{
    for (size_t i = 0; i < paths->count; i++)
        strings_add(&summary->arena, &summary->history_problems,
                    arena_printf(&summary->arena,
                                 "a committed version of '%s' was not read: more than %d MB",
                                 paths->items[i], BOUND_COMMITTED_MB));
}

void history_import(const struct reading *reading, const struct strings *folders, bool is_default,
                    struct ingest_summary *summary)
{
    struct arena *arena = &summary->arena;
    struct history history = { reading, arena, is_default };
    struct error err;

    for (size_t i = 0; i < folders->count; i++)
        want_folder(&history, folders->items[i]);
    for (size_t i = 0; i < summary->files.count; i++)
        want_file(&history, &summary->files.items[i]);
    for (size_t i = 0; i < history.searches.count && !reading->writer->has_failed; i++) {
        struct search *search = &history.searches.items[i];

        if (read_repository(&history, search, &err) < 0)
            strings_add(arena, &summary->history_problems,
                        arena_printf(arena, "the history of '%s' was not read: %s",
                                     search->head.origin->project, err.message));
        tell_too_large(&search->versions.too_large, summary);
        summary->versions_read += search->versions.read;
    }
}
