#include "ingest/git/uncommitted.h"

#include <sys/stat.h>

#include "base/hash.h"
#include "base/member.h"
#include "base/path.h"
#include "base/text.h"
#include "ingest/git/news.h"
#include "ingest/git/snapshot.h"
#include "ingest/git/withdrawn.h"

enum {
    NANOSECONDS_PER_MS = 1000000
};

static const char ours_sql[] =
    WITHDRAWN_SQL("id GLOB :prefix || '*' AND id NOT GLOB :prefix || '*:*'"
                  " AND source_file IN (SELECT value FROM json_each(:paths))");

static int64_t written_ms(const char *path)
{
    struct stat status;

    if (stat(path, &status) < 0)
        return 0;
    return (int64_t)status.st_mtim.tv_sec * SECOND_MS + status.st_mtim.tv_nsec / NANOSECONDS_PER_MS;
}

static const char *id_prefix(const struct repo *repo, struct arena *arena)
{
    if (!git_repository_is_worktree(repo->git))
        return "uncommitted:";
    return arena_printf(arena, "uncommitted:%s:", hash_label(arena, hash_text(0, repo->top)));
}

static struct occasion occasion_of(const struct branch *head, const git_commit *commit,
                                   const char *path, struct arena *arena)
{
    const int64_t mtime_ms = written_ms(path_join(arena, head->origin->top, path));
    const int64_t said_ms = known_or(head->reading->settings->import.time_ms, mtime_ms);
    /* The working copy is the newest version, even if it was written before the commit. */
    const int64_t committed_ms = (int64_t)git_commit_time(commit) * SECOND_MS;
    const int64_t observed_ms = larger(said_ms, committed_ms + SECOND_MS / 2);

    return (struct occasion){ path, .mtime_ms = mtime_ms - mtime_ms % SECOND_MS,
                              .observed_ms = observed_ms,
                              .id_prefix = id_prefix(head->origin->repo, arena) };
}

static int compare_with_commit(struct versions *versions, const struct branch *head,
                               const git_commit *commit, const struct occasion *occasion,
                               struct version *later, struct error *err)
{
    struct version earlier = snapshot_last_readable(head, git_commit_id(commit), occasion->path);
    const struct news news = { later, occasion->observed_ms, earlier.is_readable ? &earlier : NULL,
                               .is_last = true };
    int result = 0;

    if (earlier.is_readable) {
        result =
            renames_follow(&versions->renames, head, &earlier, later, occasion->observed_ms, err);
        changes_put(head->reading->writer, occasion, &earlier, later, &versions->told);
    }
    news_store(head, &versions->renames, &news);
    arena_free(&earlier.arena);
    return result;
}

static int read_working_copy(struct versions *versions, const struct branch *head,
                             const git_commit *commit, const char *path, struct error *err)
{
    const bool is_modified = repo_is_modified(head->origin->repo, path);
    const bool has_story_keys = text_ends_with(path, ".yaml") || text_ends_with(path, ".yml");
    struct version now = { .is_only_compared = true };
    int result = 0;

    if (is_modified || has_story_keys)
        snapshot_read_file(head, path, &now);
    if (now.is_readable && now.facts.count > 0) {
        const struct occasion occasion = occasion_of(head, commit, path, &now.arena);

        if (is_modified)
            result = compare_with_commit(versions, head, commit, &occasion, &now, err);
        now.renamed = (struct map){ 0 };
        if (result == 0 && has_story_keys)
            result =
                renames_catch_up(&versions->renames, head, path, &now, occasion.observed_ms, err);
    }
    arena_free(&now.arena);
    return result;
}

int uncommitted_import(struct versions *versions, const struct branch *head, struct error *err)
{
    const struct repo *repo = head->origin->repo;
    const struct strings *paths = &versions->written;
    struct arena *arena = versions->wanted.arena;

    if (paths->count == 0)
        return 0;
    if (renames_load(&versions->renames, head, err) < 0)
        return -1;
    git_commit *commit = repo_head(repo);
    int result = 0;

    for (size_t i = 0; commit && i < paths->count && result == 0; i++)
        result = read_working_copy(versions, head, commit, paths->items[i], err);
    git_commit_free(commit);
    if (result < 0 || head->reading->writer->has_failed)
        return result;
    struct query query = branch_query(head, ours_sql);
    json_t *labels = value_from_texts(paths);

    query_bind_text(&query, ":prefix", id_prefix(repo, arena));
    query_bind_text(&query, ":paths", value_canonical(arena, labels));
    json_decref(labels);
    return withdrawn_drop(versions, head, &query, err);
}
