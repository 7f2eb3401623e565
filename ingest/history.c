#include "ingest/history.h"

#include "base/bounds.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/text.h"
#include "ingest/git/checkpoints.h"
#include "ingest/git/commits.h"
#include "ingest/git/epic_branches.h"
#include "ingest/git/orphans.h"
#include "ingest/git/repeats.h"
#include "ingest/git/uncommitted.h"
#include "ingest/git/withdrawn.h"

/* A change that a squash repeated was kept in its place, and stays. */
static const char orphaned_changes_sql[] =
    WITHDRAWN_SQL("replaces IS NULL AND time_basis = 'commit' AND \"commit\" IN (" ORPHANS_SQL ")");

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
    struct strings unopened; /* the tops of repositories that libgit2 cannot open */
};

/* NULL if the folder lies in no readable repository. It holds until the next call. */
static struct search *search_in(struct history *history, const char *folder)
{
    const struct origin *origin = origins_find(history->reading->origins, folder);

    if (!origin->repo) {
        const char *top = repo_find_top(history->arena, folder);

        if (top)
            strings_add_once(history->arena, &history->unopened, top);
        return NULL;
    }
    for (size_t i = 0; i < history->searches.count; i++) {
        if (history->searches.items[i].head.origin == origin)
            return &history->searches.items[i];
    }
    struct search *search = ARRAY_PUSH(history->arena, &history->searches);

    search->head = (struct branch){ history->reading, origin, "HEAD",
                                    .tip = repo_resolve(origin->repo, history->arena, "HEAD") };
    search->versions.wanted.arena = history->arena;
    search->versions.renames.arena = history->arena;
    search->versions.told.arena = history->arena;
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

/* A workflow's files may be kept outside the repository that --repo names. */
static void want_named_commits(struct history *history, const struct file_record *record)
{
    const struct settings *settings = history->reading->settings;

    if (!settings->is_repo_named || !settings->repo_top || !commits_matter_to(record))
        return;
    struct search *search = search_in(history, settings->repo_top);

    if (search && text_equal(record->project, search->head.origin->project))
        search->versions.has_workflow = true;
}

static void want_file(struct history *history, const struct ingested_file *file)
{
    const struct file_record *record = &file->record;
    const struct importer *importer = importer_named(record->format);

    want_named_commits(history, record);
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
    if (is_overwritten && !file->is_unchanged)
        versions_note_written(versions, path);
}

/* Agents keep many worktrees in the usual places. Their branches are all one. */
static bool looks_at_branches(const struct search *search)
{
    const struct origin *origin = search->head.origin;

    return search->versions.wanted.folders.count > 0 &&
           (!git_repository_is_worktree(origin->repo->git) ||
            text_equal(origin->top, search->head.reading->settings->repo_top));
}

/* A hook that names one file must not wait for them. */
static int read_checkpoints(const struct history *history, struct search *search,
                            struct ingest_summary *summary, struct error *err)
{
    const bool is_here = text_equal(search->head.origin->top, history->reading->settings->repo_top);

    if (!looks_at_branches(search) && !(history->is_default && is_here))
        return 0;
    const int found = checkpoints_import(&search->head, summary, err);

    search->versions.has_workflow = search->versions.has_workflow || found > 0;
    return found;
}

static int read_commits(const struct history *history, struct search *search, struct error *err)
{
    struct versions *versions = &search->versions;

    if (!versions->has_workflow && history->is_default && looks_at_branches(search)) {
        const int wanted = commits_import(&search->head, COMMITS_IF_REVIEWED, history->arena, err);

        if (wanted < 0)
            return -1;
        versions->has_workflow = wanted;
    }
    if (looks_at_branches(search) && epic_branches_import(versions, &search->head, err) < 0)
        return -1;
    if (!versions->has_workflow)
        return 0;
    return commits_import(&search->head, COMMITS_ALL, history->arena, err);
}

static int settle_orphaned_changes(struct search *search, struct error *err)
{
    if (renames_load(&search->versions.renames, &search->head, err) < 0)
        return -1;
    struct query query = branch_query(&search->head, orphaned_changes_sql);

    return withdrawn_drop(&search->versions, &search->head, &query, err);
}

static int count_once(const struct history *history, struct search *search, struct error *err)
{
    const struct versions *versions = &search->versions;
    struct writer *writer = history->reading->writer;

    if (versions->told.commits.count > 0 && repeats_drop(writer, err) < 0)
        return -1;
    if (!versions->has_workflow || writer->has_failed)
        return 0;
    const int dropped = orphans_drop(&search->head, history->arena, err);

    return dropped > 0 ? settle_orphaned_changes(search, err) : dropped;
}

static int read_repository(const struct history *history, struct search *search, struct error *err)
{
    struct versions *versions = &search->versions;
    const uint64_t options = reading_options_hash(history->reading, search->head.origin);

    if (!search->head.tip)
        return 0;
    versions->purpose = wanted_hash(&versions->wanted, options);
    if (versions_import(versions, &search->head, err) < 0 ||
        uncommitted_import(versions, &search->head, err) < 0)
        return -1;
    /* Those of a commit that has returned, while it still counts as an orphan. */
    if (versions->told.commits.count > 0 && settle_orphaned_changes(search, err) < 0)
        return -1;
    if (read_commits(history, search, err) < 0)
        return -1;
    return count_once(history, search, err);
}

static void tell_gaps(const struct search *search, struct ingest_summary *summary)
{
    const struct strings *too_large = &search->versions.too_large;
    struct arena *arena = &summary->arena;

    for (size_t i = 0; i < too_large->count; i++)
        strings_add(arena, &summary->history_problems,
                    arena_printf(arena, "a committed version of '%s' was not read: more than %d MB",
                                 too_large->items[i], BOUND_COMMITTED_MB));
    if (search->versions.lacks_some)
        strings_add(arena, &summary->history_problems,
                    arena_printf(arena,
                                 "some committed versions in '%s' were not read: this partial "
                                 "clone lacks them",
                                 search->head.origin->project));
}

/* Kept as the record of its .git until it is read, so that later reports say it too. */
static void tell_unread(const struct reading *reading, const struct origin *origin,
                        const char *cause, struct ingest_summary *summary)
{
    struct arena *arena = &summary->arena;
    struct file_record *record = arena_alloc(arena, sizeof *record);
    const char *message =
        arena_printf(arena, "the history of '%s' was not read: %s", origin->project, cause);

    *record = (struct file_record){ path_join(arena, origin->top, ".git"), ".git", origin->project,
                                    .signature = UNKNOWN, .content_hash = UNKNOWN };
    reading_reject(record, arena, FILE_FAILED, 0, message);
    writer_finish(reading->writer, &(struct batch){ 0 }, true, record);
    strings_add(arena, &summary->history_problems, message);
}

/* It looks first, so that an import with nothing new need not wait for another writer. */
static int forget_unread(sqlite3 *db, const struct origin *origin, struct arena *arena,
                         struct error *err)
{
    const char *path = path_join(arena, origin->top, ".git");
    struct file_records records = { 0 };

    if (files_load(db, arena, path, &records, err) < 0)
        return -1;
    return records.count > 0 ? files_forget(db, path, err) : 0;
}

static void read_and_tell(const struct history *history, struct search *search,
                          struct ingest_summary *summary)
{
    const struct origin *origin = search->head.origin;
    struct writer *writer = history->reading->writer;
    struct error err;

    if (read_checkpoints(history, search, summary, &err) < 0 ||
        read_repository(history, search, &err) < 0)
        tell_unread(history->reading, origin, err.message, summary);
    else if (!writer->has_failed && forget_unread(writer->db, origin, history->arena, &err) < 0)
        writer_fail(writer, &err);
    tell_gaps(search, summary);
    summary->versions_read += search->versions.read;
}

/* Two exports may each hold one telling of a change. */
static bool has_new_events(const struct ingest_summary *summary)
{
    for (size_t i = 0; i < summary->files.count; i++) {
        const struct ingested_file *file = &summary->files.items[i];

        if (!file->is_unchanged && text_equal(file->record.format, "events"))
            return true;
    }
    return false;
}

void history_import(const struct reading *reading, const struct strings *folders, bool is_default,
                    struct ingest_summary *summary)
{
    struct history history = { reading, &summary->arena, is_default };
    struct error err;

    if (is_default && reading->settings->repo_top)
        search_in(&history, reading->settings->repo_top);
    for (size_t i = 0; i < folders->count; i++)
        want_folder(&history, folders->items[i]);
    for (size_t i = 0; i < summary->files.count; i++)
        want_file(&history, &summary->files.items[i]);
    for (size_t i = 0; i < history.unopened.count; i++) {
        const char *top = history.unopened.items[i];
        const char *cause = repo_open_problem(history.arena, top);

        if (cause)
            tell_unread(reading, origins_find(reading->origins, top), cause, summary);
    }
    for (size_t i = 0; i < history.searches.count && !reading->writer->has_failed; i++)
        read_and_tell(&history, &history.searches.items[i], summary);
    if (has_new_events(summary) && repeats_drop(reading->writer, &err) < 0)
        writer_fail(reading->writer, &err);
}
