#include "ingest/git/commits.h"

#include "base/hash.h"
#include "base/member.h"
#include "base/repo.h"
#include "base/text.h"
#include "ingest/git/lines.h"
#include "ingest/git/markers.h"
#include "ingest/git/orphans.h"
#include "ingest/importer.h"

enum {
    COMMITS_SEARCHED_FOR_MARKERS = 50
};

bool commits_matter_to(const struct file_record *record)
{
    const struct importer *importer = importer_named(record->format);

    return record->outcome == FILE_IMPORTED && importer && importer->wants_commits;
}

/* They stay unknown where a tree is missing, as in a partial clone. */
static void set_files(struct fact *fact, const struct repo *repo, const struct repo_commit *entry,
                      struct arena *arena)
{
    struct repo_changes changes = { 0 };
    struct error ignored;

    if (repo_list_changes(repo, arena, &entry->parent_tree, &entry->tree, &changes, &ignored) < 0)
        return;
    const struct strings paths = repo_changed_paths(arena, &changes);

    fact_set_list(fact, "files", arena, value_from_texts(&paths));
    if (fact_text(fact, "branch") || lines_matter_for(arena, fact_text(fact, "subject")))
        fact_set_integer(fact, "lines_changed", lines_count(repo, arena, &changes));
}

static struct fact describe(const struct branch *branch, const struct repo_commit *entry,
                            const git_commit *commit, struct arena *arena)
{
    const struct strings markers = markers_find(arena, git_commit_message(commit));
    const struct strings checkpoints = markers_find_checkpoints(arena, git_commit_message(commit));
    const bool lacks_parent = !entry->is_root && git_oid_is_zero(&entry->parent_tree);
    struct fact fact = fact_new("commit", repo_hash(arena, &entry->id));

    fact_set_text(&fact, "project", branch->origin->project);
    fact_set_integer(&fact, "time", entry->authored_ms);
    fact_set_text(&fact, "time_basis", "recorded");
    fact_set_integer(&fact, "order", entry->sequence_ms - entry->time_ms);
    fact_set_text(&fact, "subject", import_title_in(arena, git_commit_message(commit)));
    fact_set_text(&fact, "branch", branch->name);
    fact_set_integer(&fact, "is_merge", entry->is_merge);
    fact_set_integer(&fact, "is_root", entry->is_root);
    fact_set_list(&fact, "review_markers", arena, value_from_texts(&markers));
    if (checkpoints.count > 0)
        fact_set_list(&fact, "checkpoints", arena, value_from_texts(&checkpoints));
    /* The files of a merge are those of the commits that it brings in. */
    if (!entry->is_merge && !lacks_parent)
        set_files(&fact, branch->origin->repo, entry, arena);
    fact_observe(&fact, entry->time_ms);
    return fact;
}

static int put_commits(const struct branch *branch, const struct repo_log *log, struct error *err)
{
    struct writer *writer = branch->reading->writer;
    struct batch batch = { 0 };
    struct arena scratch = { 0 };
    int result = 0;

    for (size_t i = 0; i < log->count; i++) {
        git_commit *commit = NULL;

        if (git_commit_lookup(&commit, branch->origin->repo->git, &log->items[i].id) < 0) {
            result = repo_error(err, "cannot read a commit");
            break;
        }
        const struct fact fact = describe(branch, &log->items[i], commit, &scratch);

        writer_add(writer, &batch, &fact);
        git_commit_free(commit);
        arena_reset(&scratch);
    }
    writer_finish(writer, &batch, true, NULL);
    arena_free(&scratch);
    return result;
}

/* A history that cannot be read shows no markers: nobody has asked for it. */
static bool is_reviewed(const struct branch *branch, struct arena *arena)
{
    const struct repo *repo = branch->origin->repo;
    const struct strings none = { 0 };
    struct strings tips = { 0 };
    struct repo_log log = { 0 };
    struct error ignored;
    bool is_marked = false;

    strings_add(arena, &tips, branch->tip);
    repo_walk(repo, arena, &tips, &none, COMMITS_SEARCHED_FOR_MARKERS, &log, &ignored);
    for (size_t i = 0; i < log.count && !is_marked; i++) {
        git_commit *commit = NULL;

        is_marked = git_commit_lookup(&commit, repo->git, &log.items[i].id) == 0 &&
                    markers_find(arena, git_commit_message(commit)).count > 0;
        git_commit_free(commit);
    }
    return is_marked;
}

int commits_import(const struct branch *branch, enum commits_reach reach, struct arena *arena,
                   struct error *err)
{
    struct stretch stretch;

    if (stretch_open(&stretch, branch, hash_text(0, "commits"), arena, err) < 0)
        return -1;
    if (reach == COMMITS_IF_REVIEWED && !stretch.shared_mark && !is_reviewed(branch, arena))
        return 0;
    if (stretch_list(&stretch, branch, arena, err) < 0 ||
        orphans_revive(branch, &stretch.log, arena, err) < 0 ||
        put_commits(branch, &stretch.log, err) < 0 || stretch_finish(&stretch, branch, err) < 0)
        return -1;
    return 1;
}
