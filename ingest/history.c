/* What git knows: the versions of files that workflows overwrite and delete, and the commits. */
#include "base/hash.h"
#include "ingest/git/search.h"

struct history {
    const struct reading *reading;
    struct ingest_summary *summary;
    struct arena *arena;
    ARRAY(struct search) searches;
    struct map unopened; /* the tops of repositories that libgit2 cannot open */
};

/* Kept as the record of its .git until it is read, so that later reports say it too. */
static void tell_unread(const struct history *history, const struct origin *origin,
                        const char *cause)
{
    struct arena *arena = history->arena;
    struct file_record *record = arena_alloc(arena, sizeof *record);
    const char *message =
        arena_printf(arena, "the history of '%s' was not read: %s", origin->project, cause);

    *record = (struct file_record){ path_join(arena, origin->top, ".git"), ".git", origin->project,
                                    .signature = UNKNOWN, .content_hash = UNKNOWN };
    reading_reject(record, arena, FILE_FAILED, 0, message);
    writer_finish(history->reading->writer, &(struct batch){ 0 }, true, record);
    strings_add(arena, &history->summary->history_problems, message);
}

/* It looks first, so that an import with nothing new need not wait for another writer. */
static void forget_unread(struct search *search)
{
    const char *path = path_join(search->arena, search->origin->top, ".git");
    struct file_records records = { 0 };

    if (files_load(search->writer->db, search->arena, path, &records, &search->err) < 0 ||
        (records.count > 0 && files_forget(search->writer->db, path, &search->err) < 0))
        writer_fail(search->writer, &search->err);
}

/* NULL if the folder lies in no readable repository. It holds until the next call. */
static struct search *search_in(struct history *history, const char *folder)
{
    const struct reading *reading = history->reading;
    const struct origin *origin = origins_find(reading->origins, folder);
    struct arena *arena = history->arena;

    if (!origin->repo) {
        const char *top = repo_find_top(arena, folder);
        const bool is_new = top && map_add(arena, &history->unopened, top);
        const char *cause = is_new ? repo_open_problem(arena, top) : NULL;

        if (cause)
            tell_unread(history, origins_find(reading->origins, top), cause);
        return NULL;
    }
    for (size_t i = 0; i < history->searches.count; i++) {
        if (history->searches.items[i].origin == origin)
            return &history->searches.items[i];
    }
    struct search *search = ARRAY_PUSH(arena, &history->searches);

    *search =
        (struct search){ reading, origin, origin->repo, reading->writer, history->summary, arena };
    search->head = (struct branch){ "HEAD", .tip = repo_resolve(origin->repo, arena, "HEAD") };
    search->head_commit = repo_look_up(origin->repo, search->head.tip);
    return search;
}

static void want_file(struct history *history, const struct ingested_file *file)
{
    const struct file_record *record = &file->record;
    const struct importer *importer = importer_named(record->format);
    const struct settings *settings = history->reading->settings;
    const bool is_workflow = commits_matter_to(record);
    /* A workflow's files may be kept outside the repository that --repo names. */
    struct search *search = is_workflow && settings->is_repo_named && settings->repo_top
                                ? search_in(history, settings->repo_top)
                                : NULL;

    if (search && text_equal(record->project, search->origin->project))
        search->has_workflow = true;
    if (!importer || !text_starts_with(record->path, "/"))
        return;
    const bool is_overwritten = importer->upkeep == UPKEEP_OVERWRITTEN;
    const bool needs_versions =
        is_overwritten || (importer->upkeep == UPKEEP_APPENDED && record->is_undated);

    search = needs_versions || is_workflow
                 ? search_in(history, path_folder(history->arena, record->path))
                 : NULL;
    if (!search)
        return;
    const char *path = path_inside(record->path, search->origin->top);

    search->has_workflow = search->has_workflow || is_workflow;
    if (needs_versions && !wanted_has(search, path, false)) {
        const git_oid committed = repo_file_in(search->head_commit, path);

        /* A hook may name a new file each time, and no walk would find that one. */
        if (!git_oid_is_zero(&committed))
            wanted_add_file(search, path);
    }
    if (is_overwritten && !file->is_unchanged)
        working_copy_note_written(search, path);
}

/* "epic-4" for that branch, here or on a remote. NULL for any other ref. */
static const char *epic_name(const char *ref)
{
    const char *local = path_inside(ref, "refs/heads");
    const char *remote = path_inside(ref, "refs/remotes");
    const char *after_remote = remote ? strchr(remote, '/') : NULL;

    if (!text_starts_with(path_base(ref), "epic-"))
        return NULL;
    return after_remote ? after_remote + 1 : local;
}

/* Oldest first, so that a branch that was begun on another is not given the other's commits. */
static void read_unmerged(struct search *search, const struct strings *tips, const struct map *refs)
{
    struct arena *arena = search->arena;
    ARRAY(struct branch) branches = { 0 };
    struct strings hidden = { 0 };
    struct repo_log log = { 0 };

    strings_add(arena, &hidden, search->head.tip);
    repo_walk(search->repo, arena, tips, &hidden, SIZE_MAX, &log, &search->err);
    for (size_t i = log.count; i-- > 0;) {
        const char *tip = repo_hash(arena, &log.items[i].id);
        const char *ref = map_get(refs, tip);

        if (ref) {
            *ARRAY_PUSH(arena, &branches) = (struct branch){ ref, epic_name(ref), tip, hidden };
            strings_add(arena, &hidden, tip);
        }
    }
    for (size_t i = 0; i < branches.count; i++)
        versions_import(search, &branches.items[i]);
    for (size_t i = branches.count; search->has_workflow && i-- > 0;)
        commits_import(search, &branches.items[i]);
}

/* An epic's metrics are committed on its branch first. */
static void read_epic_branches(struct search *search)
{
    struct arena *arena = search->arena;
    const struct strings names = repo_refs(search->repo, arena);
    struct strings tips = { 0 };
    struct map refs = { 0 }; /* by tip; a local branch stands for a remote one that is level */
    uint64_t hash = 0;

    for (size_t i = 0; i < names.count; i++) {
        const char *ref = names.items[i];
        const char *tip = epic_name(ref) ? repo_resolve(search->repo, arena, ref) : NULL;

        if (!tip || map_get(&refs, tip))
            continue;
        map_put(arena, &refs, tip, arena_strdup(arena, ref));
        strings_add(arena, &tips, tip);
        hash = hash_text(hash_text(hash, ref), tip);
    }
    if (tips.count == 0)
        return;
    /* One mark for them all spares the walk while none of them moves. */
    const struct ref_mark mark =
        mark_load(search, "epic-*", hash_integer(search->purpose, search->has_workflow));

    if (!text_equal(mark.tip, hash_label(arena, hash)))
        read_unmerged(search, &tips, &refs);
    mark_move(search, &mark, hash_label(arena, hash));
}

static void read_repository(struct search *search, bool is_default)
{
    const bool is_here = text_equal(search->origin->top, search->reading->settings->repo_top);
    /* Agents keep many worktrees in the usual places. Their branches are all one. */
    const bool looks_at_branches =
        search->folders.count > 0 && (is_here || !git_repository_is_worktree(search->repo->git));

    /* A hook that names one file must not wait for them. */
    if (looks_at_branches || (is_default && is_here))
        checkpoints_import(search);
    if (!search->head_commit)
        return;
    ARRAY_SORT(&search->files, text_order_naturally);
    search->purpose = reading_options_hash(search->reading, search->origin);
    search->purpose = hash_text(search->purpose, strings_join(search->arena, &search->files, "\n"));
    search->purpose =
        hash_text(search->purpose, strings_join(search->arena, &search->folders, "\n"));
    versions_import(search, &search->head);
    working_copy_import(search);
    /* Those of a commit that has returned, while it still counts as an orphan. */
    if (search->told.count > 0)
        working_copy_settle_orphans(search);
    if (!search->has_workflow && is_default && looks_at_branches)
        search->has_workflow = commits_are_reviewed(search);
    if (looks_at_branches)
        read_epic_branches(search);
    if (search->has_workflow)
        commits_import(search, &search->head);
    if (search->told.count > 0 && search_goes_on(search))
        repeats_drop(search->writer);
    if (search->has_workflow)
        orphans_drop(search);
}

void history_import(const struct reading *reading, const struct strings *folders, bool is_default,
                    struct ingest_summary *summary)
{
    struct history history = { reading, summary, &summary->arena };
    bool has_new_events = false;

    if (is_default && reading->settings->repo_top)
        search_in(&history, reading->settings->repo_top);
    for (size_t i = 0; i < folders->count; i++) {
        struct search *search = search_in(&history, folders->items[i]);

        if (search)
            wanted_add_folder(search, path_inside(folders->items[i], search->origin->top));
    }
    for (size_t i = 0; i < summary->files.count; i++) {
        const struct ingested_file *file = &summary->files.items[i];

        want_file(&history, file);
        if (!file->is_unchanged && text_equal(file->record.format, "events"))
            has_new_events = true;
    }
    for (size_t i = 0; i < history.searches.count; i++) {
        struct search *search = &history.searches.items[i];

        if (search_goes_on(search))
            read_repository(search, is_default);
        if (search_goes_on(search))
            forget_unread(search);
        else if (!reading->writer->has_failed)
            tell_unread(&history, search->origin, search->err.message);
        git_commit_free(search->head_commit);
    }
    /* Two exports may each hold one telling of a change. */
    if (has_new_events)
        repeats_drop(reading->writer);
}
