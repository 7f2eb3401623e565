#include "ingest/git/snapshot.h"

#include "base/path.h"
#include "base/text.h"

static struct reading reading_into(const struct branch *branch, struct version *version)
{
    struct reading reading = *branch->reading;

    reading.version = version;
    return reading;
}

static bool gave_facts(const struct file_record *record)
{
    return record->outcome == FILE_IMPORTED && record->facts > 0;
}

void snapshot_read_file(const struct branch *branch, const char *path, struct version *version)
{
    const struct reading reading = reading_into(branch, version);
    const struct provenance provenance = { branch->origin, UNKNOWN, "mtime" };
    struct file_record record = { path_join(&version->arena, branch->origin->top, path), path };

    reading_stream(&reading, &provenance, &record, &version->arena);
    version->is_readable = gave_facts(&record);
}

int snapshot_read_blob(const struct branch *branch, const git_oid *id, int64_t time_ms,
                       struct file_record *record, struct version *version, struct error *err)
{
    const struct reading reading = reading_into(branch, version);
    const struct provenance provenance = { branch->origin, time_ms, "commit" };
    git_blob *blob = NULL;

    version->is_too_large = repo_blob_is_too_large(branch->origin->repo->git, id);
    if (version->is_too_large)
        return 0;
    if (git_blob_lookup(&blob, branch->origin->repo->git, id) < 0) {
        repo_error(err, "cannot read a committed file");
        version->is_missing = repo_is_partial(branch->origin->repo);
        return version->is_missing ? 0 : -1;
    }
    reading_version(&reading, &provenance, git_blob_rawcontent(blob),
                    (size_t)git_blob_rawsize(blob), record, &version->arena);
    version->is_readable = gave_facts(record);
    git_blob_free(blob);
    return 0;
}

/* Frees the commit. NULL at the end of history. */
static git_commit *step_back(git_commit *commit)
{
    git_commit *parent = NULL;

    git_commit_parent(&parent, commit, 0);
    git_commit_free(commit);
    return parent;
}

struct version snapshot_last_readable(const struct branch *branch, const git_oid *commit_id,
                                      const char *path)
{
    struct version version = { 0 };
    git_commit *commit = NULL;
    git_oid tried = { { 0 } };

    git_commit_lookup(&commit, branch->origin->repo->git, commit_id);
    for (; commit; commit = step_back(commit)) {
        const git_oid id = repo_file_in(commit, path);
        struct file_record record = { .label = path };
        struct error ignored;

        if (git_oid_is_zero(&id))
            break;
        if (git_oid_equal(&id, &tried))
            continue;
        tried = id;
        arena_free(&version.arena);
        version = (struct version){ .is_only_compared = true };
        snapshot_read_blob(branch, &id, UNKNOWN, &record, &version, &ignored);
        if (version.is_readable || version.is_missing)
            break;
    }
    git_commit_free(commit);
    return version;
}
