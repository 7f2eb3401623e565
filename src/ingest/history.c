#include "ingest/history.h"

#include "base/hash.h"
#include "base/path.h"
#include "base/repo_diff.h"
#include "base/repo_log.h"
#include "base/text.h"
#include "ingest/git/commits.h"

/* What is wanted of one repository. Paths are from its top. */
struct search {
    const struct reading *reading;
    const struct origin *origin;
    struct ingest_summary *summary;
    struct strings files;
    struct map file_set;
    struct strings folders;
    struct map leading_folders; /* those on the way to a wanted file or folder */
    int64_t commit_time_ms;
    bool has_workflow;
};

struct searches {
    struct search *items;
    size_t count;
    size_t capacity;
};

static struct search *search_in(struct searches *searches, const struct reading *reading,
                                const struct origin *origin, struct ingest_summary *summary)
{
    for (size_t i = 0; i < searches->count; i++) {
        if (searches->items[i].origin == origin)
            return &searches->items[i];
    }
    struct search *search = ARRAY_PUSH(&summary->arena, searches);

    *search = (struct search){ reading, origin, summary };
    return search;
}

/* Notes the folders that lead to it, and gives its path from the top. */
static const char *open_way_to(struct search *search, const char *absolute_path)
{
    struct arena *arena = &search->summary->arena;
    const char *path = path_inside(absolute_path, search->origin->top);

    for (const char *folder = path; strchr(folder, '/');) {
        folder = path_folder(arena, folder);
        map_add(arena, &search->leading_folders, folder);
    }
    return path;
}

static void want_file(struct search *search, const char *absolute_path)
{
    const char *path = open_way_to(search, absolute_path);

    if (map_add(&search->summary->arena, &search->file_set, path))
        strings_add(&search->summary->arena, &search->files, path);
}

static void want_folder(struct search *search, const char *absolute_path)
{
    strings_add(&search->summary->arena, &search->folders, open_way_to(search, absolute_path));
}

static bool wants(void *context, const char *path, bool is_folder)
{
    const struct search *search = context;

    if (map_get(is_folder ? &search->leading_folders : &search->file_set, path))
        return true;
    for (size_t i = 0; i < search->folders.count; i++) {
        if (path_inside(path, search->folders.items[i]))
            return is_folder || importer_knows_name(path_base(path));
    }
    return false;
}

/* A version that is broken or foreign is passed over in silence: nobody can mend history. */
static int read_version(void *context, const struct repo_change *change, struct error *err)
{
    struct search *search = context;
    struct arena arena = { 0 };
    git_blob *blob = NULL;

    if (git_oid_is_zero(&change->after))
        return 0;
    if (git_blob_lookup(&blob, search->origin->repo->git, &change->after) < 0)
        return repo_error(err, "cannot read a committed file");
    const struct provenance provenance = { search->origin, search->commit_time_ms, "commit" };
    struct file_record record = { .label = change->path };

    reading_version(search->reading, &provenance, git_blob_rawcontent(blob),
                    (size_t)git_blob_rawsize(blob), &record, &arena);
    search->summary->versions_read += record.outcome == FILE_IMPORTED;
    git_blob_free(blob);
    arena_free(&arena);
    return 0;
}

static int read_commits(struct search *search, const struct repo_log *log, struct error *err)
{
    const struct repo_diff diff = { wants, read_version, search };

    for (size_t i = log->count; i-- > 0;) {
        const struct repo_commit *commit = &log->items[i];

        /* Commits within one second still come one after the other. */
        search->commit_time_ms = larger(commit->time_ms, search->commit_time_ms + 1);
        /* A merge brings in versions that its other parent's commits have already given. */
        if (!commit->is_merge &&
            repo_diff(search->origin->repo, &commit->parent_tree, &commit->tree, &diff, err) < 0)
            return -1;
    }
    return 0;
}

/* A mark holds only for the same paths and options, and until a shallow clone is deepened. */
static int64_t scope_of(struct search *search)
{
    uint64_t hash = reading_options_hash(search->reading, search->origin);

    ARRAY_SORT(&search->files, text_order_naturally);
    hash = hash_text(hash, search->origin->top);
    hash = hash_text(hash, strings_join(&search->summary->arena, &search->files, "\n"));
    hash = hash_text(hash, strings_join(&search->summary->arena, &search->folders, "\n"));
    return (int64_t)hash_integer(hash, git_repository_is_shallow(search->origin->repo->git));
}

static int read_history(struct search *search, struct arena *arena, struct error *err)
{
    const struct repo *repo = search->origin->repo;
    struct writer *writer = search->reading->writer;
    const int64_t scope = scope_of(search);
    const char *head = repo_resolve(repo, arena, "HEAD");
    const char *mark = NULL;
    struct repo_range range = { .since_ms = UNKNOWN };
    struct repo_log log = { 0 };

    if (files_load_mark(writer->db, arena, scope, &mark, err) < 0)
        return -1;
    if (!head || text_equal(head, mark))
        return 0;
    strings_add(arena, &range.tips, head);
    if (mark)
        strings_add(arena, &range.hidden, mark);
    if (repo_log(repo, arena, &range, &log, err) < 0 || read_commits(search, &log, err) < 0)
        return -1;
    return writer->has_failed ? 0 : files_save_mark(writer->db, scope, head, err);
}

static bool needs_history(const struct file_record *record)
{
    const struct importer *importer = importer_named(record->format);

    if (!importer || !text_starts_with(record->path, "/"))
        return false;
    return importer->upkeep == UPKEEP_OVERWRITTEN ||
           (importer->upkeep == UPKEEP_APPENDED && record->is_undated);
}

static bool is_of_workflow(const struct file_record *record)
{
    static const char *const families[] = { "epic-",         "sprint-",      "task-",
                                            "gate-",         "findings-",    "github-reviews",
                                            "agent-verdict", "codex-review", "guardkit-feature" };

    for (size_t i = 0; record->outcome == FILE_IMPORTED && i < COUNT_OF(families); i++) {
        if (text_starts_with(record->format, families[i]))
            return text_starts_with(record->path, "/");
    }
    return false;
}

static int read_repository(struct search *search, bool is_default, struct error *err)
{
    struct arena *arena = &search->summary->arena;
    const struct branch head = { search->reading, search->origin, "HEAD",
                                 .tip = repo_resolve(search->origin->repo, arena, "HEAD") };
    const enum commits_reach reach = search->folders.count ? COMMITS_ALL : COMMITS_RECENT;

    if (read_history(search, arena, err) < 0)
        return -1;
    if (!head.tip || (!search->has_workflow && !is_default))
        return 0;
    return commits_import(&head, search->has_workflow ? reach : COMMITS_IF_REVIEWED, arena, err);
}

void history_import(const struct reading *reading, const struct strings *folders, bool is_default,
                    struct ingest_summary *summary)
{
    struct arena *arena = &summary->arena;
    struct searches searches = { 0 };
    struct error err;

    for (size_t i = 0; i < summary->files.count; i++) {
        const struct file_record *record = &summary->files.items[i].record;
        const struct origin *origin =
            needs_history(record) || is_of_workflow(record)
                ? origins_find(reading->origins, path_folder(arena, record->path))
                : NULL;

        if (!origin || !origin->repo)
            continue;
        struct search *search = search_in(&searches, reading, origin, summary);

        search->has_workflow |= is_of_workflow(record);
        if (needs_history(record))
            want_file(search, record->path);
    }
    for (size_t i = 0; i < folders->count; i++) {
        const struct origin *origin = origins_find(reading->origins, folders->items[i]);

        if (origin->repo)
            want_folder(search_in(&searches, reading, origin, summary), folders->items[i]);
    }
    for (size_t i = 0; i < searches.count && !reading->writer->has_failed; i++) {
        if (read_repository(&searches.items[i], is_default, &err) < 0)
            strings_add(arena, &summary->history_problems,
                        arena_printf(arena, "the history of '%s' was not read: %s",
                                     searches.items[i].origin->project, err.message));
    }
}
