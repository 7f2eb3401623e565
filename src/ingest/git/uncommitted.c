#include "ingest/git/uncommitted.h"

#include <sys/stat.h>

#include "base/member.h"
#include "base/path.h"
#include "ingest/git/changes.h"
#include "ingest/git/snapshot.h"

/* To the second, which is all that a commit's time tells. */
static int64_t written_ms(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 ? (int64_t)status.st_mtim.tv_sec * SECOND_MS : 0;
}

static void compare_with_commit(const struct branch *head, const git_commit *commit,
                                const char *path, json_t *ids)
{
    const int64_t committed_ms = (int64_t)git_commit_time(commit) * SECOND_MS;
    struct version later = { .is_only_compared = true };
    struct version earlier = { 0 };
    const struct occasion occasion = { path, .mtime_ms = written_ms(path_join(
                                                 &later.arena, head->origin->top, path)) };

    snapshot_read_file(head, path, &later);
    if (later.is_readable && later.facts.count > 0)
        earlier = snapshot_last_readable(head, git_commit_id(commit), path);
    if (earlier.is_readable) {
        const struct strings put = changes_put(head->reading->writer, &occasion, &earlier, &later);

        for (size_t i = 0; i < put.count; i++)
            json_array_append_new(ids, json_string(put.items[i]));
        /* The working copy is the newest version, even if it was written before the commit. */
        if (occasion.mtime_ms < committed_ms)
            snapshot_store(head, &later, &earlier, committed_ms + SECOND_MS - 1);
    }
    arena_free(&earlier.arena);
    arena_free(&later.arena);
}

int uncommitted_import(const struct branch *head, const struct strings *paths, struct arena *arena,
                       struct error *err)
{
    const struct repo *repo = head->origin->repo;
    struct writer *writer = head->reading->writer;
    git_commit *commit = paths->count > 0 ? repo_head(repo) : NULL;

    if (!commit)
        return 0;
    json_t *labels = value_from_texts(paths);
    json_t *ids = json_array();
    int result = 0;

    for (size_t i = 0; i < paths->count; i++) {
        if (repo_is_modified(repo, paths->items[i]))
            compare_with_commit(head, commit, paths->items[i], ids);
    }
    if (!writer->has_failed)
        result = files_drop_uncommitted(writer->db, head->origin->project,
                                        value_canonical(arena, labels), value_canonical(arena, ids),
                                        err);
    json_decref(ids);
    json_decref(labels);
    git_commit_free(commit);
    return result < 0 ? writer_fail(writer, err) : 0;
}
