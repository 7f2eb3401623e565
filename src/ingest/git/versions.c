#include "ingest/git/versions.h"

#include "base/text.h"
#include "ingest/git/changes.h"
#include "ingest/git/commits.h"
#include "ingest/git/edits.h"
#include "ingest/git/snapshot.h"

enum {
    MOST_COMMITS = 50000,
    MOST_COMMITS_FOR_NAMED_FILES = 5000
};

/* Like changes, tasks are dated by the author date, which a rebase leaves alone. */
static void date_by_author(struct version *version, const struct repo_commit *commit)
{
    for (size_t i = 0; i < version->facts.count; i++) {
        if (text_equal(fact_text(version->facts.items[i], "time_basis"), "commit"))
            fact_set_integer(version->facts.items[i], "time", commit->authored_ms);
    }
}

static void compare_and_store(const struct branch *branch, const struct repo_commit *commit,
                              const git_oid *parent, const struct edit *edit, struct version *later)
{
    const struct occasion occasion = { edit->path, commit };
    struct version earlier = { 0 };

    if (edit->earlier_path && !commit->is_merge)
        earlier = snapshot_last_readable(branch, parent, edit->earlier_path);
    /* Two files of one name may have nothing to do with each other. */
    const bool follows = earlier.is_readable && (text_equal(edit->earlier_path, edit->path) ||
                                                 version_shares_fact(&earlier, later));

    if (follows)
        changes_put(branch->reading->writer, &occasion, &earlier, later);
    date_by_author(later, commit);
    /* What an epic branch merely carries along must not undo what HEAD has done meanwhile. */
    snapshot_store(branch, later, branch->name && follows ? &earlier : NULL, commit->sequence_ms);
    arena_free(&earlier.arena);
}

void versions_note_written(struct versions *versions, const char *path)
{
    struct arena *arena = versions->wanted.arena;

    if (path && map_add(arena, &versions->written_set, path))
        strings_add(arena, &versions->written, arena_strdup(arena, path));
}

/* A merge gives no versions or changes of its own. It only settles which side's values hold. */
static int read_edit(struct versions *versions, const struct branch *branch,
                     const struct repo_commit *commit, const git_oid *parent,
                     const struct edit *edit, struct error *err)
{
    struct version version = { .is_only_compared = commit->is_merge };
    struct file_record record = { .label = edit->path };

    if (snapshot_read_blob(branch, &edit->blob, commit->sequence_ms, &record, &version, err) < 0)
        return -1;
    if (version.is_too_large) {
        struct arena *arena = versions->wanted.arena;

        strings_add_once(arena, &versions->too_large, arena_strdup(arena, edit->path));
        return 0;
    }
    versions->read += record.outcome == FILE_IMPORTED && !commit->is_merge;
    versions->has_workflow = versions->has_workflow || commits_matter_to(&record);
    if (version.is_readable && version.facts.count > 0)
        compare_and_store(branch, commit, parent, edit, &version);
    if (!branch->name && version.facts.count > 0) {
        versions_note_written(versions, edit->path);
        versions_note_written(versions, edit->earlier_path);
    }
    arena_free(&version.arena);
    return 0;
}

static int read_commit(struct versions *versions, const struct branch *branch,
                       const struct repo_commit *commit, struct error *err)
{
    struct arena arena = { 0 };
    struct edits edits = { 0 };
    int result = edits_find(branch->origin->repo, commit, &versions->wanted, &arena, &edits, err);

    for (size_t i = 0; result == 0 && i < edits.files.count; i++)
        result = read_edit(versions, branch, commit, &edits.parent, &edits.files.items[i], err);
    arena_free(&arena);
    return result;
}

int versions_import(struct versions *versions, const struct branch *branch, struct error *err)
{
    const struct wanted *wanted = &versions->wanted;
    const size_t most = wanted->folders.count ? MOST_COMMITS : MOST_COMMITS_FOR_NAMED_FILES;
    struct stretch stretch;

    if (wanted->files.count + wanted->folders.count == 0)
        return 0;
    if (stretch_open(&stretch, branch, versions->purpose, wanted->arena, err) < 0 ||
        stretch_list(&stretch, branch, most, wanted->arena, err) < 0)
        return -1;
    for (size_t i = 0; i < stretch.log.count; i++) {
        const struct repo_commit *commit = &stretch.log.items[i];

        /* What is merged into an epic branch is as a rule HEAD's, and older than HEAD by now. */
        if (!(branch->name && commit->is_merge) && read_commit(versions, branch, commit, err) < 0)
            return -1;
    }
    return stretch_finish(&stretch, branch, err);
}
