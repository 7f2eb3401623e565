/* The files as they are now: what they change, and which stored changes they no longer bear out. */
#include "base/file.h"
#include "ingest/git/search.h"

enum {
    NANOSECONDS_PER_MS = 1000000
};

#define WITHDRAWN_SQL(condition)                                              \
    "SELECT id, source_file, fact_type, fact, field, observed_ms FROM change" \
    " WHERE " condition " AND project = :project AND source_file IS NOT NULL" \
    " AND fact_type IN ('epic', 'task') AND fact IS NOT NULL AND field IS NOT NULL ORDER BY 2, 1"

static const char uncommitted_sql[] =
    WITHDRAWN_SQL("id GLOB :prefix || '*' AND id NOT GLOB :prefix || '*:*'"
                  " AND source_file IN (SELECT value FROM json_each(:paths))");

/* A change that a squash repeated was kept in its place, and stays. */
static const char orphaned_sql[] =
    WITHDRAWN_SQL("replaces IS NULL AND time_basis = 'commit' AND \"commit\" IN (" ORPHANS_SQL ")");

struct withdrawn {
    const char *id;
    const char *path;
    const char *fact_type;
    const char *fact;
    const char *field;
    int64_t observed_ms;
};

static struct version read_file(const struct search *search, const char *path)
{
    const struct provenance provenance = { search->origin, UNKNOWN, "mtime" };
    struct version version = { .is_only_compared = true };
    struct file_record record = { path_join(&version.arena, search->origin->top, path), path };
    struct reading reading = *search->reading;

    reading.version = &version;
    reading_stream(&reading, &provenance, &record, &version.arena);
    version.is_readable = record.outcome == FILE_IMPORTED && version.facts.count > 0;
    return version;
}

/* `commit` is that of the change if it was now told again, and else NULL. */
static void withdraw(struct search *search, const struct withdrawn *change, const char *commit,
                     const struct version *working_copy)
{
    /* Just late enough to overrule the change, and nothing that came after it. */
    const int64_t observed_ms = change->observed_ms + (commit ? 2 : 1);
    struct fact fact = fact_new(change->fact_type, change->fact);
    const struct fact *now = version_find(working_copy, &fact);
    const int index =
        fact_field_index(fact.type, text_equal(change->field, "id") ? "status" : change->field);

    if (commit) {
        /* It must overrule an amended commit of the same second, and its own withdrawal. */
        struct fact again = fact_new("change", change->id);

        fact_set_text(&again, "commit", commit);
        fact_observe(&again, observed_ms);
        search_add(search, &again);
    } else {
        changes_delete(search->writer, search->origin->project, change->id);
    }
    if (now && index >= FACT_COMMON_FIELDS) {
        if (text_equal(change->fact_type, "task"))
            fact.values[FACT_ID].text = renames_current(search, change->fact);
        fact.values[index] = now->values[index];
        fact_observe(&fact, observed_ms);
        search_add(search, &fact);
    }
    search_store(search);
}

/* The values that the query's changes had set give way to those of the working copy. */
static void withdraw_all(struct search *search, struct query *query)
{
    struct arena *arena = search->arena;
    ARRAY(struct withdrawn) changes = { 0 };
    struct version working_copy = { 0 };
    const char *path_read = NULL;

    while (query_next(query)) {
        struct withdrawn *change = ARRAY_PUSH(arena, &changes);

        change->id = query_take_text(query, arena);
        change->path = query_take_text(query, arena);
        change->fact_type = query_take_text(query, arena);
        change->fact = query_take_text(query, arena);
        change->field = query_take_text(query, arena);
        change->observed_ms = query_take_integer(query);
    }
    query_close(query, &search->err);
    for (size_t i = 0; i < changes.count && search_goes_on(search); i++) {
        const struct withdrawn *change = &changes.items[i];
        const char *commit = map_get(&search->told, change->id);

        if (commit && !*commit)
            continue;
        if (!text_equal(change->path, path_read)) {
            /* An event can name any path, and only those of the repository are ours to read. */
            const bool is_ours = repo_file_state(search->repo, change->path) != REPO_UNTRACKED;

            arena_free(&working_copy.arena);
            working_copy = is_ours ? read_file(search, change->path) : (struct version){ 0 };
            path_read = change->path;
        }
        withdraw(search, change, commit, &working_copy);
    }
    arena_free(&working_copy.arena);
}

void working_copy_settle_orphans(struct search *search)
{
    struct query query = search_query(search, orphaned_sql);

    withdraw_all(search, &query);
}

static struct occasion occasion_of(const struct search *search, const char *path)
{
    const int64_t mtime_ns = file_mtime_ns(path_join(search->arena, search->origin->top, path));
    const int64_t mtime_ms = known_or(mtime_ns, 0) / NANOSECONDS_PER_MS;
    const int64_t said_ms = known_or(search->reading->settings->import.time_ms, mtime_ms);
    const int64_t committed_ms = git_commit_time(search->head_commit) * SECOND_MS;
    /* The working copy is the newest version, even if it was written before the commit. */
    const int64_t observed_ms = larger(said_ms, committed_ms + SECOND_MS / 2);

    return (struct occasion){ path, NULL, mtime_ms - mtime_ms % SECOND_MS, observed_ms, true };
}

static void compare_with_head(struct search *search, const char *path)
{
    const bool is_modified = repo_is_modified(search->repo, path);
    const bool has_story_keys = text_ends_with(path, ".yaml") || text_ends_with(path, ".yml");

    if (!is_modified && !has_story_keys)
        return;
    struct version now = read_file(search, path);
    const struct occasion occasion = occasion_of(search, path);

    if (now.is_readable && is_modified) {
        struct version earlier = versions_last_readable(search, search->head.tip, path);

        changes_store(search, &occasion, earlier.is_readable ? &earlier : NULL, &now);
        arena_free(&earlier.arena);
    }
    if (now.is_readable && has_story_keys)
        renames_catch_up(search, path, &now, occasion.observed_ms);
    arena_free(&now.arena);
}

void working_copy_note_written(struct search *search, const char *path)
{
    if (path && map_add(search->arena, &search->written_set, path))
        strings_add(search->arena, &search->written, arena_strdup(search->arena, path));
}

void working_copy_import(struct search *search)
{
    if (search->written.count == 0)
        return;
    for (size_t i = 0; i < search->written.count && search_goes_on(search); i++)
        compare_with_head(search, search->written.items[i]);
    struct query query = search_query(search, uncommitted_sql);

    query_bind_text(&query, ":prefix", changes_uncommitted_prefix(search, search->arena));
    search_bind_list(search, &query, ":paths", &search->written);
    withdraw_all(search, &query);
}
